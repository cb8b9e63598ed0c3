/* list_file.c - the file's text, and a table from keys to its lines. */

#include "fileq/list_file.h"

#include <errno.h>
#include <inttypes.h>
#include <json.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/fingerprints.h"
#include "base/sheet.h"
#include "fileq/layout.h"
#include "mail/encoding.h"
#include "mail/scan.h"

enum {
    NAMED_LINES = 10, /* bad ones; the rest are counted */
    COUNTED_SUBDOMAINS = 1000,
    QUOTED_BYTES = 80,
    MAX_ROW_BYTES = 1 << 16, /* of a row whose quoted cell goes on over several lines */
    KEY_BLOCK = 1 << 16,
};

struct place {
    uint32_t offset;
    uint32_t number : 31;
    bool is_exception : 1;
};

struct list_index {
    const struct partial_product *product;
    GString *text;
    GArray *places;
    GStringChunk *key_text;
    GHashTable *keys; /* to an index in places, from 1 */
};

struct loading {
    struct list_file *list;
    struct layout layout;
    struct entry_reader reader;
    struct place place; /* of the line at hand */
    bool is_placed;
    uint64_t lines[ENTRY_GOOD + 1];
};

static guint hash_key(const void *key)
{
    uint64_t hash = fingerprint(span_of(key));

    return (guint)(hash ^ hash >> 32);
}

/* Of two lines with one key the first counts, but an exception wins. */
static bool add_key(const char *key, void *context)
{
    struct loading *loading = context;
    struct list_index *index = loading->list->index;

    if (!loading->place.is_exception && g_hash_table_contains(index->keys, key))
        return false;
    if (!loading->is_placed)
        g_array_append_val(index->places, loading->place);
    loading->is_placed = true;
    g_hash_table_insert(index->keys, g_string_chunk_insert(index->key_text, key),
                        GUINT_TO_POINTER(index->places->len));
    return false;
}

/* One object on each line, as Spamhaus publishes DROP. That ends with one about the list itself. */
static enum entry_kind read_object(struct loading *loading, struct span line)
{
    const struct partial_product *product = loading->reader.product;
    const char *column = product->file->columns[0];
    g_autofree char *text = span_dup(line);
    json_object *object = json_tokener_parse(text);
    enum entry_kind kind = ENTRY_BAD;

    if (json_object_is_type(object, json_type_object)) {
        json_object_object_foreach(object, name, value)
        {
            struct span word = span_of(json_object_get_string(value));

            if (g_str_equal(name, "type") && span_is(word, "metadata"))
                kind = ENTRY_IDLE;
            if (kind == ENTRY_BAD &&
                (column ? g_ascii_strcasecmp(name, column) == 0 : layout_name_suits(product, name)))
                kind = entry_read(&loading->reader, word);
        }
    }
    json_object_put(object);
    return kind;
}

/* A title or a header: it stands above the entries, and looks like none. */
static bool is_heading(const struct loading *loading, struct span text)
{
    return loading->list->index->places->len == 0 && span_count_until(text, ".:@") == text.len &&
           span_count_in(text, "0123456789abcdefABCDEF") < 8;
}

/* from starts at the row. If that takes more than its line, *rest is moved on. */
static enum entry_kind read_row(struct loading *loading, struct span from, struct span *rest,
                                unsigned *number)
{
    const unsigned *columns = loading->layout.columns;
    struct sheet sheet = sheet_start(span_head(from, MAX_ROW_BYTES));
    g_auto(GStrv) cells = sheet_next(&sheet, loading->layout.separator);

    if (!cells || sheet.open_quote)
        return ENTRY_BAD;
    if (sheet.rest.data > rest->data) {
        *rest = span_between(sheet.rest.data, span_end(from));
        *number += sheet.next_line - 2;
    }
    if (MAX(columns[0], columns[1]) >= g_strv_length(cells))
        return is_heading(loading, span_of(cells[0])) ? ENTRY_IDLE : ENTRY_BAD;

    g_autofree char *range = columns[0] != columns[1]
                                 ? g_strconcat(cells[columns[0]], "-", cells[columns[1]], NULL)
                                 : NULL;
    struct span cell = span_of(range ? range : cells[columns[0]]);
    enum entry_kind kind = line_read(&loading->reader, cell);
    return kind == ENTRY_BAD && is_heading(loading, cell) ? ENTRY_IDLE : kind;
}

static void count_line(struct loading *loading, enum entry_kind kind, struct span line)
{
    if (loading->place.is_exception && kind != ENTRY_BAD)
        return;
    if (loading->lines[ENTRY_SUBDOMAIN] >= COUNTED_SUBDOMAINS && loading->lines[ENTRY_GOOD] > 0)
        loading->reader.finds_subdomains = false;
    if (++loading->lines[kind] <= NAMED_LINES && kind == ENTRY_BAD)
        g_ptr_array_add(loading->list->warnings,
                        g_strdup_printf(":%u: skipped, as it does not name one %s: %.*s",
                                        loading->place.number, entry_noun(loading->reader.product),
                                        (int)MIN(line.len, QUOTED_BYTES), line.data));
}

static void read_lines(struct loading *loading, struct span text)
{
    const char *start = loading->list->index->text->str;

    for (unsigned number = 1; text.len > 0; number++) {
        struct span from = text, line = line_take(&text);
        bool starts_with_cell = loading->layout.separator == ';' &&
                                loading->layout.columns[0] > 0 && span_at(line, 0) == ';' &&
                                span_count_in(line, "; ") < line.len;
        enum entry_kind kind;

        if (line_is_directive(line) ||
            (line_is_comment(&loading->reader, line) && !starts_with_cell))
            continue;
        loading->place =
            (struct place){ (uint32_t)(line.data - start), number, line.data[0] == '!' };
        loading->is_placed = false;
        if (line.data[0] == '{')
            kind = read_object(loading, line);
        else if (loading->layout.separator)
            kind = read_row(loading, from, &text, &number);
        else if ((kind = line_read(&loading->reader, line)) == ENTRY_BAD &&
                 is_heading(loading, line))
            kind = ENTRY_IDLE;
        count_line(loading, kind, line);
    }
}

/* An error page, or a list of another kind, may hold a few entries by chance. */
static bool sum_up(const struct loading *loading, GError **error)
{
    const uint64_t *lines = loading->lines;
    const char *noun = entry_noun(loading->reader.product);
    struct list_file *list = loading->list;

    list->entries = lines[ENTRY_GOOD] + lines[ENTRY_SUBDOMAIN];
    if (lines[ENTRY_BAD] > NAMED_LINES)
        g_ptr_array_add(list->warnings, g_strdup_printf(": %" PRIu64 " more lines skipped",
                                                        lines[ENTRY_BAD] - NAMED_LINES));
    if (lines[ENTRY_SUBDOMAIN] > 0)
        g_ptr_array_add(
            list->warnings,
            g_strdup_printf(
                ": hosts below their domain, which only input = \"host\" asks about: %" PRIu64 "%s",
                lines[ENTRY_SUBDOMAIN], loading->reader.finds_subdomains ? "" : " or more"));
    if (lines[ENTRY_GOOD] == 0)
        return fail(error, "it holds no %s that could be asked about", noun);
    if (lines[ENTRY_BAD] > MAX(list->entries, NAMED_LINES))
        return fail(error, "most of its lines name no %s", noun);
    return true;
}

static bool read_text(struct list_file *list, const char *path, GError **error)
{
    g_autofree char *bytes = NULL;
    struct stat status;
    size_t len;

    if (stat(path, &status) != 0)
        return fail(error, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "it is no regular file");
    if (status.st_size > LIST_FILE_MAX_BYTES)
        return fail(error, "it is larger than %d MB", LIST_FILE_MAX_BYTES >> 20);
    if (!g_file_get_contents(path, &bytes, &len, error))
        return false;
    if (g_str_has_prefix(bytes, "\x1f\x8b") || g_str_has_prefix(bytes, "PK\3\4"))
        return fail(error, "it is packed, or a spreadsheet; save it as text");
    list->digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, len);
    charset_append_utf8(list->index->text, (struct span){ bytes, len }, NULL);
    return true;
}

static bool load(struct list_file *list, const struct partial_product *product, GError **error)
{
    struct loading loading = { .list = list };

    if (!read_text(list, product->file->path, error))
        return false;

    struct span text = span_of_string(list->index->text);
    span_skip(&text, UTF8_BOM);
    if (!layout_find(product, text, &loading.layout, error))
        return false;
    loading.reader = (struct entry_reader){ product, loading.layout.is_rbldnsd, add_key, &loading,
                                            product->input == INPUT_DOMAIN };
    read_lines(&loading, text);
    return sum_up(&loading, error);
}

struct list_file *list_file_read(const struct partial_product *product)
{
    struct list_file *list = g_new0(struct list_file, 1);

    list->warnings = g_ptr_array_new_with_free_func(g_free);
    list->index = g_new(struct list_index, 1);
    *list->index = (struct list_index){
        .product = product,
        .text = g_string_new(NULL),
        .places = g_array_new(false, false, sizeof(struct place)),
        .key_text = g_string_chunk_new(KEY_BLOCK),
        .keys = g_hash_table_new(hash_key, g_str_equal),
    };
    load(list, product, &list->error);
    return list;
}

void list_file_free(struct list_file *list)
{
    if (!list)
        return;
    g_string_free(list->index->text, true);
    g_array_unref(list->index->places);
    g_string_chunk_free(list->index->key_text);
    g_hash_table_unref(list->index->keys);
    g_free(list->index);
    g_ptr_array_unref(list->warnings);
    g_clear_error(&list->error);
    g_free(list->digest);
    g_free(list);
}

struct search {
    GHashTable *keys;
    guint found;
};

static bool try_key(const char *key, void *context)
{
    struct search *search = context;

    search->found = GPOINTER_TO_UINT(g_hash_table_lookup(search->keys, key));
    return search->found != 0;
}

struct list_match list_file_find(const struct list_file *list, const char *item)
{
    const struct list_index *index = list->index;
    struct search search = { index->keys, 0 };

    item_keys(index->product, item, try_key, &search);
    if (search.found == 0)
        return (struct list_match){ 0 };

    struct place place = g_array_index(index->places, struct place, search.found - 1);
    struct span rest = span_after(span_of_string(index->text), place.offset);
    return (struct list_match){ place.number, line_take(&rest), place.is_exception };
}
