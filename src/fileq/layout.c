/* layout.c - tries each separator on a sample, and counts the entries in each column. */

#include "fileq/layout.h"

#include "base/error.h"
#include "base/sheet.h"
#include "base/text.h"
#include "fileq/syntax.h"
#include "mail/scan.h"

enum {
    SAMPLE_ROWS = 100,
    SAMPLE_COMMENTS = 200,
    MAX_COLUMNS = 256,
};

#define SEPARATORS ",;\t|"

struct sample {
    struct entry_reader reader;
    GArray *lines;  /* of struct span: the rows, and the comments, which may hold the header */
    GArray *rows;   /* of struct span */
    unsigned plain; /* rows that start with an entry */
};

/* For one separator. */
struct census {
    char separator;
    unsigned entries[MAX_COLUMNS];
    unsigned best; /* the column with the most */
};

bool layout_name_suits(const struct partial_product *product, const char *name)
{
    static const char *const names[INPUT_COUNT][8] = {
        [INPUT_IP] = { "ip", "cidr", "network", "address", "ip_address", "ip address",
                       "ipaddress" },
        [INPUT_DOMAIN] = { "domain" },
        [INPUT_HOST] = { "host", "hostname" },
        [INPUT_URL] = { "url", "uri" },
        [INPUT_EMAIL] = { "email", "e-mail", "address" },
        [INPUT_ATTACHMENT] = { "hash" },
    };

    return words_find(names[entry_takes_urls(product) ? INPUT_URL : product->input], name) >= 0 ||
           (product->hash != HASH_NONE &&
            span_starts(span_of(name), item_hash_words[product->hash]));
}

static enum syntax syntax_of_line(struct span line)
{
    if (span_starts(line, "$ORIGIN") || zone_is_record(line))
        return SYNTAX_ZONE;
    if (span_starts(line, "[Adblock") || adblock_is_filter(line))
        return SYNTAX_ADBLOCK;
    if (setting_is_known(line))
        return SYNTAX_SETTINGS;
    if (line_is_of_hosts_file(line))
        return SYNTAX_HOSTS;
    return line_is_directive(line) ? SYNTAX_RBLDNSD : SYNTAX_PLAIN;
}

/* The later syntax wins: a zone begins with $TTL as rbldnsd's data does, and AdGuard also takes
 * the lines of a hosts file. */
enum syntax syntax_find(struct span text)
{
    enum syntax syntax = SYNTAX_PLAIN;

    for (unsigned rows = 0; text.len > 0 && rows < SAMPLE_ROWS;) {
        struct span line = line_take(&text);

        if (line.len > 0 && !char_in(line.data[0], "#;!/")) {
            enum syntax shown = syntax_of_line(line);

            syntax = MAX(syntax, shown);
            rows++;
        }
    }
    return syntax;
}

static void take_sample(struct sample *sample, struct span text)
{
    while (text.len > 0 && sample->rows->len < SAMPLE_ROWS) {
        struct span line = line_take(&text);

        if (line.len > LIST_LINE_MAX_BYTES)
            continue;
        if (line_is_comment(&sample->reader, line)) {
            line = span_after(line, span_count_in(line, "# "));
            if (line.len > 0 && sample->lines->len < SAMPLE_COMMENTS)
                g_array_append_val(sample->lines, line);
        } else {
            sample->plain += line_read(&sample->reader, line) > ENTRY_IDLE;
            if (span_at(line, 0) == '{')
                line = span_of("");
            g_array_append_val(sample->lines, line);
            g_array_append_val(sample->rows, line);
        }
    }
}

static char **cells_of(const GArray *lines, guint index, char separator)
{
    struct sheet sheet = sheet_start(g_array_index(lines, struct span, index));

    return sheet_next(&sheet, separator);
}

static struct census take_census(const struct sample *sample, char separator)
{
    struct census census = { .separator = separator };

    for (guint i = 0; i < sample->rows->len; i++) {
        g_auto(GStrv) cells = cells_of(sample->rows, i, separator);

        for (unsigned column = 0; cells && cells[1] && cells[column] && column < MAX_COLUMNS;
             column++)
            census.entries[column] +=
                !strchr(cells[column], ' ') &&
                entry_read(&sample->reader, span_of(cells[column])) > ENTRY_IDLE;
    }
    for (unsigned column = 1; column < MAX_COLUMNS; column++)
        if (census.entries[column] > census.entries[census.best])
            census.best = column;
    return census;
}

/* The column under that name or, with NULL, under one that suits the input; -1 if there is none.
 * The last such line counts, as prose may stand above the header. */
static int find_heading(const struct sample *sample, char separator, const char *name)
{
    int found = -1;

    for (guint i = 0; i < sample->lines->len; i++) {
        g_auto(GStrv) cells = cells_of(sample->lines, i, separator);

        for (int column = 0; cells && cells[column] && column < MAX_COLUMNS; column++) {
            if (name ? g_ascii_strcasecmp(cells[column], name) == 0
                     : layout_name_suits(sample->reader.product, cells[column])) {
                found = column;
                break;
            }
        }
    }
    return found;
}

static int find_column(const struct sample *sample, char separator, const char *column)
{
    guint64 number;

    if (g_ascii_string_to_unsigned(column, 10, 1, MAX_COLUMNS, &number, NULL))
        return (int)number - 1;
    return find_heading(sample, separator, column);
}

/* Takes the separator under which the named columns hold the most entries. */
static bool use_named_columns(const struct sample *sample, struct layout *layout, GError **error)
{
    const char *const *names = sample->reader.product->file->columns;
    int most = -1;

    for (const char *separator = SEPARATORS " "; *separator; separator++) {
        int first = find_column(sample, *separator, names[0]);
        int last = names[1] ? find_column(sample, *separator, names[1]) : first;
        int entries =
            first < 0 || last < 0 ? -1 : (int)take_census(sample, *separator).entries[first];

        if (entries > most) {
            most = entries;
            *layout = (struct layout){ .separator = *separator,
                                       .columns = { (unsigned)first, (unsigned)last } };
        }
    }
    if (most == 0 && layout->columns[1] == 0) /* a table of one column has no separator */
        layout->separator = 0;
    return most >= 0 || fail(error, "no header has the column \"%s\"%s%s", names[0],
                             names[1] ? " and the column " : "", names[1] ? names[1] : "");
}

/* A table's rows have equally many cells. */
static bool rows_are_even(const struct sample *sample, char separator)
{
    guint count = 0;

    for (guint i = 0; i < sample->rows->len; i++) {
        g_auto(GStrv) cells = cells_of(sample->rows, i, separator);
        guint own = cells ? g_strv_length(cells) : 0;

        if (i > 0 && own != count)
            return false;
        count = own;
    }
    return true;
}

/* Whether each row, taken whole, is a URL. */
static bool rows_could_be_urls(const struct sample *sample)
{
    for (guint i = 0; i < sample->rows->len; i++) {
        struct span row = g_array_index(sample->rows, struct span, i);

        if (span_count_until(row, " \t\"") < row.len)
            return false;
    }
    return sample->reader.product->input == INPUT_URL && sample->plain == sample->rows->len;
}

static bool guess_column(const struct sample *sample, struct layout *layout, GError **error)
{
    struct census best = { 0 };

    for (const char *separator = SEPARATORS; *separator; separator++) {
        struct census census = take_census(sample, *separator);

        if (census.entries[census.best] > best.entries[best.best])
            best = census;
    }

    /* A comma in one URL does not make a table. */
    unsigned most = best.entries[best.best];
    if (most == 0 || most < sample->plain || (most == sample->plain && sample->rows->len == 1))
        return true;

    int headed = find_heading(sample, best.separator, NULL);
    if (headed >= 0 && 2 * best.entries[headed] > most) {
        best.best = (unsigned)headed;
    } else {
        for (unsigned other = 0; other < MAX_COLUMNS; other++)
            if (other != best.best && 2 * best.entries[other] > most)
                return fail(error, "columns %u and %u could both be the list; name one with column",
                            MIN(other, best.best) + 1, MAX(other, best.best) + 1);
    }

    bool may_be_whole = headed < 0 && best.best == 0 && rows_could_be_urls(sample);
    if (!may_be_whole || rows_are_even(sample, best.separator))
        *layout =
            (struct layout){ SYNTAX_PLAIN, best.separator, { best.best, best.best }, may_be_whole };
    return true;
}

bool layout_find(const struct partial_product *product, struct span text, struct layout *layout,
                 GError **error)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct span));
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct span));
    struct sample sample = { { .product = product }, lines, rows, 0 };

    *layout =
        (struct layout){ .syntax = product->file->is_rbldnsd ? SYNTAX_RBLDNSD : syntax_find(text) };
    if (layout->syntax != SYNTAX_PLAIN && !product->file->columns[0])
        return true;
    take_sample(&sample, text);
    if (rows->len == 0 || span_at(span_trim(text), 0) == '{')
        return true;
    return product->file->columns[0] ? use_named_columns(&sample, layout, error)
                                     : guess_column(&sample, layout, error);
}
