/* label_file.c - finds a file's separator and columns by trying each on its first rows. */
#include "intake/label_file.h"

#include "base/sheet.h"

#include <errno.h>
#include <stdio.h>

enum {
    ABSENT = -1,
    TITLE_ROWS_MAX = 20,
    LINE_MAX_BYTES = 1 << 20,
};

/* What a header may call each column, the most specific name first. */
static const char *const path_names[] = { "path",  "filepath", "file", "filename", "source", "mail",
                                          "email", "message",  "name", "id",       NULL };
static const char *const item_names[] = { "item",     "indicator", "ioc",     "url",
                                          "ip",       "ipaddress", "domain",  "host",
                                          "hostname", "email",     "address", "hash",
                                          "sha256",   "sha1",      "md5",     NULL };
static const char *const id_names[] = { "id", "mailid", "mail", NULL };
static const char *const label_names[] = { "categories", "category", "labels", "label",
                                           "class",      "type",     NULL };
static const char *const reason_names[] = { "reason", "why", "comment", "note", NULL };

struct layout {
    char separator; /* a blank stands for the words of a line */
    int mail, label, reason;
    int width;        /* the number of columns; 0 without a header */
    bool has_remarks; /* what stands in the place of a label need not be one */
};

/* In a spreadsheet, where the comma is taken, people join categories in other ways. */
static bool parse_named(const char *cell, unsigned *set, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(cell, ",;+|/ \n\r", -1);
    g_autoptr(GString) joined = g_string_new(NULL);

    for (char **word = words; *word; word++)
        if (**word)
            g_string_append_printf(joined, "%s%s", joined->len ? "," : "", *word);
    *set = 0;
    return joined->len == 0 || categories_parse_named(joined->str, set, error);
}

static bool is_category_list(const char *cell)
{
    unsigned set;

    return parse_named(cell, &set, NULL) && set != 0;
}

static bool is_number(const char *cell)
{
    return *cell && cell[strspn(cell, "0123456789")] == '\0';
}

/* A comma joins words, as in "spam, phishing". */
static size_t word_length(const char *line)
{
    size_t len = strcspn(line, " \t");

    while (len > 0 && line[len - 1] == ',' && line[len]) {
        len += strspn(line + len, " \t");
        len += strcspn(line + len, " \t");
    }
    return len;
}

/* Splits off count - 1 words; the last cell is the rest of the line. */
static char **split_words(const char *line, int count)
{
    GPtrArray *cells = g_ptr_array_new();

    while (*line) {
        size_t len = (int)cells->len + 1 < count ? word_length(line) : strlen(line);

        g_ptr_array_add(cells, g_strndup(line, len));
        line += len + strspn(line + len, " \t");
    }
    g_ptr_array_add(cells, NULL);
    return (char **)g_ptr_array_free(cells, FALSE);
}

static char **next_row(struct sheet *sheet, const struct layout *layout)
{
    g_auto(GStrv) line = NULL;

    if (layout->separator != ' ')
        return sheet_next(sheet, layout->separator);
    line = sheet_next(sheet, '\n');
    return line ? split_words(line[0], layout->reason == ABSENT ? 2 : 3) : NULL;
}

static const char *cell_at(char **row, int column)
{
    return column != ABSENT && column < (int)g_strv_length(row) ? row[column] : "";
}

/* "File name", "file_name" and "FILENAME" are one. */
static bool is_named(const char *cell, const char *name)
{
    for (; *cell; cell++)
        if (!strchr(" _-#", *cell) && g_ascii_tolower(*cell) != *name++)
            return false;
    return *name == '\0';
}

static int find_column(char **row, const char *const *names)
{
    for (; *names; names++)
        for (int column = 0; row[column]; column++)
            if (is_named(row[column], *names))
                return column;
    return ABSENT;
}

static bool try_header(struct sheet *sheet, enum label_file_kind kind, struct layout *layout)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        struct sheet after = *sheet;
        g_auto(GStrv) row = sheet_next(&after, *separator);

        if (!row)
            continue;
        *layout = (struct layout){
            .separator = *separator,
            .mail = find_column(row, kind == LABELS_BY_PATH   ? path_names
                                     : kind == LABELS_BY_ITEM ? item_names
                                                              : id_names),
            .label = kind == IDS_ALONE ? ABSENT : find_column(row, label_names),
            .reason = find_column(row, reason_names),
            .width = (int)g_strv_length(row),
        };
        if (layout->mail != ABSENT &&
            (layout->label != ABSENT || kind == IDS_ALONE || kind == LABELS_BY_ITEM)) {
            *sheet = after;
            return true;
        }
    }
    return false;
}

/* Whether a row was split at a blank that only pads its real separator. */
static bool is_split_at_padding(char **row)
{
    return g_str_has_suffix(row[0], ",") || g_str_has_suffix(row[0], ";") ||
           (row[1] && strspn(row[1], ",;") > 0);
}

static bool row_fits(char **row, enum label_file_kind kind, const struct layout *layout)
{
    const char *mail = cell_at(row, layout->mail);

    if (is_split_at_padding(row) || (kind < LABELS_BY_ID ? !*mail : !is_number(mail)))
        return false;
    return kind == IDS_ALONE || is_category_list(cell_at(row, layout->label));
}

static bool try_data(struct sheet sheet, enum label_file_kind kind, struct layout *layout)
{
    for (const char *separator = "\t ;,"; *separator; separator++) {
        for (int label = 0; label <= 1; label++) {
            struct sheet copy = sheet;
            g_auto(GStrv) row = NULL;

            *layout = (struct layout){ *separator, 1 - label, label, .reason = ABSENT };
            if (kind == IDS_ALONE)
                *layout = (struct layout){ *separator, 0, ABSENT, .reason = ABSENT };
            else if (kind == LABELS_BY_ID)
                layout->reason = 2;
            row = next_row(&copy, layout);
            if (row && row_fits(row, kind, layout))
                return true;
        }
    }
    return false;
}

/* Leaves the sheet at the first row of data. Only a header may have titles above it: without one,
 * a row that does not fit could be a mail. */
static bool find_layout(struct sheet *sheet, enum label_file_kind kind, struct layout *layout)
{
    struct sheet below = *sheet;

    for (int i = 0; i <= TITLE_ROWS_MAX; i++) {
        if (try_header(&below, kind, layout)) {
            *sheet = below;
            return true;
        }
        g_strfreev(sheet_next(&below, '\n'));

        /* "Spam of March" may be a title, but two such lines are an index. */
        if (try_data(below, kind, layout) && try_data(*sheet, kind, layout))
            break;
    }
    if (try_data(*sheet, kind, layout))
        return true;
    *layout = (struct layout){ ' ', 0, 1, ABSENT, .has_remarks = true };
    return kind == LABELS_BY_ITEM;
}

/* Takes in the categories that an unquoted comma has split off, and says how many they were. */
static char *label_cell(char **row, const struct layout *layout, int *split)
{
    GString *label = g_string_new(cell_at(row, layout->label));
    int count = (int)g_strv_length(row);

    *split = 0;
    while (layout->label != ABSENT && layout->separator != ' ' && count - *split > layout->width &&
           is_category_list(cell_at(row, layout->label + *split + 1)))
        g_string_append_printf(label, ",%s", row[layout->label + ++*split]);
    return g_string_free(label, FALSE);
}

static bool read_entry(char **row, const struct layout *layout, struct label_entry *entry,
                       GError **error)
{
    int split;
    g_autofree char *label = label_cell(row, layout, &split);
    const char *reason =
        layout->reason == ABSENT
            ? ""
            : cell_at(row, layout->reason + (layout->reason > layout->label) * split);

    entry->mail = cell_at(row, layout->mail + (layout->mail > layout->label) * split);
    entry->reason = *reason ? reason : NULL;
    if (layout->width > 0)
        for (int i = layout->width + split; i < (int)g_strv_length(row); i++)
            if (*row[i])
                return fail_usage(error,
                                  "more cells than the header has; put a cell that holds "
                                  "\"%c\" in quotes",
                                  layout->separator);
    if (!*entry->mail)
        return fail_usage(error, "this row names no mail");
    if (!parse_named(layout->has_remarks && !is_category_list(label) ? "" : label, &entry->named,
                     error))
        return false;
    entry->categories = entry->named ? categories_amend(0, entry->named) : 0;
    return true;
}

static bool refuse_layout(struct sheet sheet, const char *name, enum label_file_kind kind,
                          GError **error)
{
    static const char *const expected[] = {
        [LABELS_BY_PATH] = "\"spam FILE\", or a header with the columns \"file\" and \"category\"",
        [LABELS_BY_ID] = "\"ID spam\", or a header with the columns \"id\" and \"category\"",
        [IDS_ALONE] = "an id, or a header with the column \"id\"",
    };
    g_auto(GStrv) line = sheet_next(&sheet, '\n');

    if (!line)
        return true;
    return fail_usage(error, "%s:%u: cannot read \"%.80s\"; expected %s%s", name, sheet.line,
                      line[0], expected[kind],
                      kind == IDS_ALONE ? ""
                                        : ". The categories are ham, newsletter, spam, unwanted, "
                                          "phishing and malware");
}

bool label_text_read(struct span text, const char *name, enum label_file_kind kind,
                     label_entry_fn *visit, void *context, GError **error)
{
    struct sheet sheet = sheet_start(text);
    struct layout layout;

    if (text.len > 0 && memchr(text.data, '\0', text.len))
        return fail_usage(error, "%s is not text; save it as CSV in UTF-8", name);
    if (!find_layout(&sheet, kind, &layout))
        return refuse_layout(sheet_start(text), name, kind, error);
    for (;;) {
        g_auto(GStrv) row = next_row(&sheet, &layout);
        struct label_entry entry;

        if (!row)
            return true;
        if (sheet.open_quote)
            return fail_usage(error, "%s:%u: a quote is not closed", name, sheet.line);
        if (!read_entry(row, &layout, &entry, error) || !visit(&entry, context, error)) {
            g_prefix_error(error, "%s:%u: ", name, sheet.line);
            return false;
        }
    }
}

static GString *read_whole(const char *path, GError **error)
{
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "rbe");
    g_autoptr(GString) text = g_string_new(NULL);
    char block[BUFSIZ];
    size_t line_len = 0;
    bool whole;

    while (file && !feof(file) && !ferror(file) && line_len <= LINE_MAX_BYTES) {
        size_t got = fread(block, 1, sizeof block, file);

        for (size_t i = 0; i < got && line_len <= LINE_MAX_BYTES; i++)
            line_len = block[i] == '\n' || block[i] == '\r' ? 0 : line_len + 1;
        g_string_append_len(text, block, (gssize)got);
    }
    whole = file && !ferror(file) && line_len <= LINE_MAX_BYTES;
    if (line_len > LINE_MAX_BYTES)
        fail_usage(error, "%s has a line past the limit of 1 MB; give each entry a line", path);
    else if (!whole)
        fail(error, "cannot read %s: %s", path, g_strerror(errno));
    if (file && file != stdin)
        (void)fclose(file);
    return whole ? g_steal_pointer(&text) : NULL;
}

GString *label_file_text(const char *path, GError **error)
{
    static const char mark[] = "\ufeff";
    GString *bytes = read_whole(path, error);
    g_autofree char *converted = NULL;

    if (!bytes)
        return NULL;
    if (g_str_has_prefix(bytes->str, mark))
        g_string_erase(bytes, 0, sizeof mark - 1);
    if (g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff"))
        converted = g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, NULL, NULL);
    return converted ? g_string_assign(bytes, converted) : bytes;
}

bool label_file_read(const char *path, enum label_file_kind kind, label_entry_fn *visit,
                     void *context, GError **error)
{
    g_autoptr(GString) text = label_file_text(path, error);

    return text &&
           label_text_read(span_of_string(text), g_str_equal(path, "-") ? "standard input" : path,
                           kind, visit, context, error);
}
