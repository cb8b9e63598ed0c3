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
#include "fileq/syntax.h"
#include "mail/encoding.h"
#include "mail/links/url.h"
#include "mail/scan.h"

enum {
    NAMED_LINES = 10, /* bad ones; the rest are counted */
    COUNTED_SUBDOMAINS = 1000,
    QUOTED_BYTES = 80,
    KEY_BLOCK = 1 << 16,
};

#define STALE (7 * DAY)

struct place {
    uint32_t offset;
    uint32_t number;
    int8_t sense; /* enum sense */
};

struct loading {
    struct list_file *list;
    struct layout layout;
    struct entry_reader reader;
    struct place place; /* of the line at hand */
    bool is_placed;
    GHashTable *cancelled; /* an ad blocker's filters */
    struct zone zone;
    GPtrArray *items; /* of text; or NULL if they are not wanted */
};

static guint hash_key(const void *key)
{
    uint64_t hash = fingerprint(span_of(key));

    return (guint)(hash ^ hash >> 32);
}

static struct place place_at(const struct list_file *list, guint number)
{
    return g_array_index(list->places, struct place, number - 1);
}

/* Of two lines with one key and one sense, the first counts. */
static void add_key(const char *key, enum sense sense, void *context)
{
    struct loading *loading = context;
    struct list_file *list = loading->list;
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(list->keys, key));

    if (known && place_at(list, known).sense >= sense)
        return;
    loading->place.sense = (int8_t)sense;
    list->overrules |= sense >= SENSE_OVERRULES;
    if (!loading->is_placed)
        g_array_append_val(list->places, loading->place);
    loading->is_placed = true;
    g_hash_table_insert(list->keys, g_string_chunk_insert(list->key_text, key),
                        GUINT_TO_POINTER(list->places->len));
}

static void add_item(const char *item, void *context)
{
    g_ptr_array_add(((struct loading *)context)->items, g_strdup(item));
}

/* As "whitelisted": true and "action": "allow" do. */
static bool member_allows(const char *name, struct span value)
{
    static const char *const marks[] = { "white*list",   "white*listed", "allow*list",
                                         "allow*listed", "allow",        "allowed",
                                         "permit",       "accept",       NULL };
    static const char *const judging[] = { "action", "policy", "verdict",  "status", "state",
                                           "type",   "list",   "category", NULL };
    static const char *const yes[] = { "true", "yes", "1", NULL };
    struct span flag = span_of(name);

    if (span_listed(flag, judging))
        return span_listed(value, marks) || (span_is(flag, "action") && span_is(value, "OK"));
    if (!span_skip(&flag, "is_"))
        span_skip(&flag, "is");
    return span_listed(flag, marks) && span_listed(value, yes);
}

/* One object on each line, as Spamhaus publishes DROP. That ends with one about the list itself. */
static enum entry_kind read_object(struct loading *loading, struct span line)
{
    const struct partial_product *product = loading->reader.product;
    const char *column = product->file->columns[0];
    g_autofree char *text = span_dup(line);
    json_object *object = json_tokener_parse(text);
    struct entry_reader reader = loading->reader;
    enum entry_kind kind = ENTRY_BAD;

    if (json_object_is_type(object, json_type_object)) {
        json_object_object_foreach(object, key, mark)
        {
            if (!product->allowlist && member_allows(key, span_of(json_object_get_string(mark))))
                reader.sense = SENSE_EXCEPTS;
        }
        json_object_object_foreach(object, name, value)
        {
            struct span word = span_of(json_object_get_string(value));

            if (g_str_equal(name, "type") && span_is(word, "metadata"))
                kind = ENTRY_OTHER;
            if (kind == ENTRY_BAD &&
                (column ? g_ascii_strcasecmp(name, column) == 0 : layout_name_suits(product, name)))
                kind = entry_read(&reader, word);
        }
    }
    json_object_put(object);
    return kind;
}

/* A title or a header: it stands above the entries, and looks like none. */
static bool is_heading(const struct loading *loading, struct span text)
{
    return loading->list->places->len == 0 && span_count_until(text, ".:@") == text.len &&
           span_count_in(text, "0123456789abcdefABCDEF") < 8;
}

/* Tabs between an entry and its action make an access table look like any other. Beside a URL, OK
 * is how its server answered. */
static bool is_exception(const struct loading *loading, struct span row)
{
    const struct partial_product *product = loading->reader.product;

    return loading->layout.columns[1] == 0 && product->input != INPUT_URL &&
           !entry_takes_urls(product) && line_lets_pass(row);
}

/* text starts at the row, and *taken becomes all of it, which may be several lines. */
static enum entry_kind read_row(struct loading *loading, struct span text, struct span *taken)
{
    const unsigned *columns = loading->layout.columns;
    struct sheet sheet = sheet_start(span_head(text, LIST_LINE_MAX_BYTES));
    g_auto(GStrv) cells = sheet_next(&sheet, loading->layout.separator);
    struct entry_reader reader = loading->reader;

    if (!cells || sheet.open_quote)
        return ENTRY_BAD;
    if (is_exception(loading, *taken))
        reader.sense = SENSE_EXCEPTS;
    if (loading->layout.may_be_whole)
        line_read(&loading->reader, *taken);
    *taken = span_between(text.data, sheet.rest.data);
    if (MAX(columns[0], columns[1]) >= g_strv_length(cells))
        return is_heading(loading, span_of(cells[0])) ? ENTRY_OTHER : ENTRY_BAD;

    g_autofree char *range = columns[0] != columns[1]
                                 ? g_strconcat(cells[columns[0]], "-", cells[columns[1]], NULL)
                                 : NULL;
    struct span cell = span_of(range ? range : cells[columns[0]]);
    enum entry_kind kind = line_read(&reader, cell);
    return kind == ENTRY_BAD && is_heading(loading, cell) ? ENTRY_OTHER : kind;
}

static bool is_comment(const struct loading *loading, struct span line)
{
    const struct layout *layout = &loading->layout;

    if (layout->separator == ';' && layout->columns[0] > 0 && span_at(line, 0) == ';')
        return span_count_in(line, "; ") == line.len; /* else its first cell is empty */
    if (layout->syntax == SYNTAX_ADBLOCK && span_at(line, 0) == '!')
        return true;
    return (layout->syntax != SYNTAX_ZONE && line_is_directive(line)) ||
           line_is_comment(&loading->reader, line);
}

/* Postfix's "if NETWORK", up to its "endif". The lines within hold only for that network. */
static struct span condition_at(struct span text)
{
    struct span rest = text, line;
    int depth = 0;

    do {
        line = line_take(&rest);
        depth += span_starts(line, "if ") - span_starts(line, "endif");
    } while (depth > 0 && rest.len > 0);
    return span_between(text.data, span_end(line));
}

static bool is_condition(const struct loading *loading, struct span line)
{
    struct entry_reader trying = { .product = loading->reader.product };

    return trying.product->input == INPUT_IP && span_skip(&line, "if ") &&
           line_read(&trying, span_trim(line)) != ENTRY_BAD;
}

/* *line is the first line of text, and grows if what it begins takes more. */
static enum entry_kind read_line(struct loading *loading, struct span text, struct span *line)
{
    const struct entry_reader *reader = &loading->reader;
    enum syntax syntax = loading->layout.syntax;
    struct span first = *line, from_word = span_between(line->data, span_end(text));

    if (line->len > LIST_LINE_MAX_BYTES)
        return ENTRY_BAD;
    if (is_comment(loading, *line))
        return ENTRY_OTHER;
    if (syntax == SYNTAX_SETTINGS && span_starts(*line, "/*")) {
        *line = span_head(from_word, span_find(from_word, "*/") + 1);
        return ENTRY_OTHER;
    }
    if (is_condition(loading, *line)) {
        *line = condition_at(from_word);
        return ENTRY_BAD;
    }
    if (line->data[0] == '{')
        return read_object(loading, *line);
    if (syntax == SYNTAX_PLAIN && line_passes_below(text, line)) {
        struct entry_reader excepting = *reader;

        excepting.sense = SENSE_EXCEPTS;
        return line_read(&excepting, first);
    }
    if (loading->layout.separator)
        return read_row(loading, text, line);
    if (syntax == SYNTAX_ZONE)
        return zone_read(reader, &loading->zone, *line = statement_at(from_word));
    if (syntax == SYNTAX_SETTINGS && setting_is_known(*line))
        return setting_read(reader, *line = statement_at(from_word));
    if (syntax == SYNTAX_ADBLOCK ? !line_is_of_hosts_file(*line) : adblock_is_filter(*line))
        return adblock_read(reader, loading->cancelled, *line);

    enum entry_kind kind = syntax == SYNTAX_SETTINGS ? ENTRY_BAD : line_read(reader, *line);
    return kind == ENTRY_BAD && is_heading(loading, *line) ? ENTRY_OTHER : kind;
}

static void count_line(struct loading *loading, enum entry_kind kind, struct span line)
{
    uint64_t *lines = loading->list->lines;

    if (lines[ENTRY_SUBDOMAIN] >= COUNTED_SUBDOMAINS && lines[ENTRY_GOOD] > 0)
        loading->reader.finds_subdomains = false;
    if (++lines[kind] > NAMED_LINES || kind != ENTRY_BAD)
        return;

    g_autofree char *why =
        line.len > LIST_LINE_MAX_BYTES
            ? g_strdup_printf("is longer than %d kB", LIST_LINE_MAX_BYTES >> 10)
            : g_strconcat("does not name one ", entry_noun(loading->reader.product), NULL);
    g_ptr_array_add(loading->list->warnings,
                    g_strdup_printf(":%u: skipped, as it %s: %.*s", loading->place.number, why,
                                    (int)MIN(line.len, QUOTED_BYTES), line.data));
}

static void read_lines(struct loading *loading, struct span text)
{
    const char *start = loading->list->text->str;

    loading->cancelled = adblock_cancelled(text);
    for (unsigned number = 1; text.len > 0; number++) {
        struct span from = text, line = line_take(&text), taken = line;

        loading->place = (struct place){ (uint32_t)(line.data - start), .number = number };
        loading->is_placed = false;
        count_line(loading, read_line(loading, from, &taken), line);
        for (; text.len > 0 && text.data < span_end(taken); number++) {
            line_take(&text);
            loading->list->lines[ENTRY_OTHER]++;
        }
    }
    g_hash_table_unref(loading->cancelled);
    zone_clear(&loading->zone);
}

static void warn_if_stale(struct list_file *list)
{
    usec_t age = wall_now() - list->changed;

    if (age > STALE)
        g_ptr_array_add(list->warnings,
                        g_strdup_printf(": it is %" PRId64
                                        " days old, and lacks what has been listed since",
                                        age / DAY));
}

static bool holds_urls_instead(const struct loading *loading)
{
    const struct partial_product *product = loading->reader.product;
    const struct list_file *list = loading->list;

    return (product->input == INPUT_DOMAIN || product->input == INPUT_HOST) &&
           !product->file->from_urls && list->lines[ENTRY_BAD] > 0 &&
           strstr(list->warnings->pdata[list->warnings->len > 1], "://");
}

/* An error page, or a list of another kind, may hold a few entries by chance. */
static bool sum_up(const struct loading *loading, GError **error)
{
    const uint64_t *lines = loading->list->lines;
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
    if (lines[ENTRY_GOOD] == 0 && holds_urls_instead(loading))
        return fail(error, "it holds no %s, but URLs; from_urls = true lists their hosts", noun);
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
    list->changed = status.st_mtime * SECOND;
    list->digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, len);
    charset_append_utf8(list->text, (struct span){ bytes, len }, NULL);
    return true;
}

/* items may be NULL. */
static bool load(struct list_file *list, GPtrArray *items, GError **error)
{
    const struct partial_product *product = list->product;
    struct loading loading = { .list = list, .items = items };
    struct span text = span_of_string(list->text);

    span_skip(&text, UTF8_BOM);
    if (!layout_find(product, text, &loading.layout, error))
        return false;
    loading.reader = (struct entry_reader){
        .product = product,
        .is_rbldnsd = loading.layout.syntax == SYNTAX_RBLDNSD,
        .add = add_key,
        .add_item = items ? add_item : NULL,
        .context = &loading,
        .finds_subdomains = product->input == INPUT_DOMAIN,
    };
    read_lines(&loading, text);
    return sum_up(&loading, error);
}

static struct list_file *list_file_new(const struct partial_product *product)
{
    struct list_file *list = g_new(struct list_file, 1);

    *list = (struct list_file){
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .product = product,
        .text = g_string_new(NULL),
        .places = g_array_new(false, false, sizeof(struct place)),
        .key_text = g_string_chunk_new(KEY_BLOCK),
        .keys = g_hash_table_new(hash_key, g_str_equal),
    };
    return list;
}

struct list_file *list_file_read(const struct partial_product *product)
{
    struct list_file *list = list_file_new(product);

    if (read_text(list, product->file->path, &list->error) && load(list, NULL, &list->error))
        warn_if_stale(list);
    return list;
}

char *list_file_account(const struct list_file *list)
{
    static const char *const titles[ENTRY_SUBDOMAIN] = {
        [ENTRY_EXCEPTION] = "exceptions",
        [ENTRY_IDLE] = "private or of another kind",
        [ENTRY_NARROW] = "rules that block no whole item",
        [ENTRY_OTHER] = "comments and the like",
        [ENTRY_BAD] = "not understood",
    };
    GString *text = g_string_new(NULL);
    uint64_t total = list->entries;

    for (int kind = ENTRY_EXCEPTION; kind >= 0; kind--) {
        total += list->lines[kind];
        if (list->lines[kind] > 0)
            g_string_append_printf(text, "; %s: %" PRIu64, titles[kind], list->lines[kind]);
    }

    g_autofree char *rest = g_string_free(text, false);
    return g_strdup_printf("lines: %" PRIu64 "; entries: %" PRIu64 "%s", total, list->entries,
                           rest);
}

GPtrArray *list_text_items(struct span text, char **problem)
{
    static const struct file_product file = { 0 };
    static const struct partial_product product = { .input = INPUT_HOST,
                                                    .ip_hosts = true,
                                                    .file = &file };

    *problem = NULL;
    if (syntax_find(text) < SYNTAX_HOSTS)
        return NULL;

    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    struct list_file *list = list_file_new(&product);

    span_append(list->text, text);
    load(list, named, NULL);
    if (list->lines[ENTRY_BAD] > 0)
        *problem = g_strdup(list->warnings->pdata[0]);
    for (guint i = 0; i < named->len; i++)
        if (!list_file_find(list, named->pdata[i]).is_exception && !host_is_inner(named->pdata[i]))
            g_ptr_array_add(items, g_steal_pointer(&named->pdata[i]));
    list_file_free(list);
    return items;
}

void list_file_free(struct list_file *list)
{
    if (!list)
        return;
    g_string_free(list->text, true);
    g_array_unref(list->places);
    g_string_chunk_free(list->key_text);
    g_hash_table_unref(list->keys);
    g_ptr_array_unref(list->warnings);
    g_clear_error(&list->error);
    g_free(list->digest);
    g_free(list);
}

struct search {
    const struct list_file *list;
    struct place found; /* its number is 0 while there is none */
};

static bool try_key(const char *key, void *context)
{
    struct search *search = context;
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(search->list->keys, key));

    if (!known)
        return false;

    struct place place = place_at(search->list, known);
    if (search->found.number == 0 || place.sense > MAX(search->found.sense, SENSE_EXCEPTS))
        search->found = place;
    return !search->list->overrules;
}

struct list_match list_file_find(const struct list_file *list, const char *item)
{
    struct search search = { .list = list };

    item_keys(list->product, item, try_key, &search);
    if (search.found.number == 0)
        return (struct list_match){ 0 };

    struct span rest = span_after(span_of_string(list->text), search.found.offset);
    return (struct list_match){ search.found.number, line_take(&rest),
                                !sense_lists(search.found.sense) };
}
