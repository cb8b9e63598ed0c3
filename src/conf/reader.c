/* reader.c - files and their groups, and which of several errors the user is told. */
#include "conf/reader.h"

#include "base/fingerprints.h"
#include "base/text.h"
#include "conf/shape.h"

#include <libconfig.h>

enum {
    FILE_MAX_SIZE = 4 << 20,
    TYPO_MAX_EDITS = 2
};

#define SYNTAX_HINT                                                                                \
    "; here or just above, look for a missing comma or bracket, or for text that is not in "       \
    "straight double quotes"

struct reader {
    char *folder;
    GPtrArray *sections;
    GArray *kept;
    GError *wrong, *missing; /* the first of each kind */
};

struct section {
    reader_t *reader;
    const config_setting_t *own, *inherited; /* either may be NULL */
    const config_setting_t *place;           /* what an error points at for want of a key */
    GPtrArray *keys;                         /* those asked for; ends with NULL */
    struct section *base;                    /* or NULL */
    bool excused;
};

struct kept {
    void *object;
    GDestroyNotify destroy;
};

struct file {
    config_t config;
    char *path;
};

static void *keep(reader_t *reader, void *object, GDestroyNotify destroy)
{
    struct kept kept = { object, destroy };

    if (object)
        g_array_append_val(reader->kept, kept);
    return object;
}

void *section_keep(struct section *section, void *object, GDestroyNotify destroy)
{
    return keep(section->reader, object, destroy);
}

GArray *section_array(struct section *section, guint element_size)
{
    return section_keep(section, g_array_new(FALSE, TRUE, element_size),
                        (GDestroyNotify)g_array_unref);
}

GPtrArray *section_list(struct section *section, GDestroyNotify destroy)
{
    return section_keep(section, g_ptr_array_new_null_terminated(1, destroy, TRUE),
                        (GDestroyNotify)g_ptr_array_unref);
}

static void file_free(void *object)
{
    struct file *file = object;

    config_destroy(&file->config);
    g_free(file->path);
    g_free(file);
}

static char *read_text(const char *path, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, &problem);

    if (!mapped) {
        fail_usage(error, "%s", problem->message);
        return NULL;
    }
    const char *text = g_mapped_file_get_contents(mapped);
    size_t size = g_mapped_file_get_length(mapped);
    if (size > FILE_MAX_SIZE)
        fail_usage(error, "%s is larger than %d MB", path, FILE_MAX_SIZE >> 20);
    else if (size > 0 && memchr(text, '\0', size))
        fail_usage(error, "%s is not UTF-8 text (is it UTF-16?); save it as UTF-8", path);
    else /* libconfig wants a line end after a final comment. */
        return g_strdup_printf("%.*s\n", (int)size, size ? text : "");
    return NULL;
}

static bool check_encoding(const char *path, const char *text, GError **error)
{
    const char *bad;
    int line = 1;

    if (g_utf8_validate(text, -1, &bad))
        return true;
    for (; text < bad; text++)
        line += *text == '\n';
    return fail_usage(error, "%s:%d: this line is not UTF-8; save the file as UTF-8", path, line);
}

/* libconfig 1.5 refuses a comma at the end of a list, and silently cuts a number without an L to
 * 32 bits. Lines keep their numbers. */
static char *forgive(const char *text)
{
#define COMMENT "(?:#|//).*+|/\\*(?s:.*?)\\*/"
#define SKIP_TEXT "(?:\"(?:[^\"\\\\]++|\\\\(?s:.))*+\"|" COMMENT ")(*SKIP)(*FAIL)|"
    g_autoptr(GRegex) last_comma =
        g_regex_new(SKIP_TEXT ",(?=(?:\\s|" COMMENT ")*+[])])", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) big_number =
        g_regex_new(SKIP_TEXT "(?<![\\w.])(?:\\d{10,}+|0[xX][[:xdigit:]]{8,}+)(?![\\w.])",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *trimmed = g_regex_replace_literal(last_comma, text, -1, 0, " ", 0, NULL);

    return trimmed ? g_regex_replace(big_number, trimmed, -1, 0, "\\0L", 0, NULL) : NULL;
}

/* Takes over read, which is NULL after an error. */
static const config_setting_t *parse_text(reader_t *reader, const char *path, char *read,
                                          GError **error)
{
    static const char bom[] = "\xef\xbb\xbf";
    g_autofree char *text = read;

    if (!text || !check_encoding(path, text, error))
        return NULL;
    /* Where lines end in CR alone, the first comment would swallow the whole file. */
    for (char *cr = text; (cr = strchr(cr, '\r')); cr++)
        if (cr[1] != '\n')
            *cr = '\n';
    g_autofree char *forgiven = forgive(text + (g_str_has_prefix(text, bom) ? strlen(bom) : 0));
    struct file *file = keep(reader, g_new0(struct file, 1), file_free);
    file->path = g_strdup(path);
    config_init(&file->config);
    config_set_include_dir(&file->config, reader->folder);
    if (!config_read_string(&file->config, forgiven ? forgiven : text)) {
        const char *included = config_error_file(&file->config);
        const char *problem = config_error_text(&file->config);

        fail_usage(error, "%s:%d: %s%s", included ? included : path,
                   config_error_line(&file->config), problem,
                   g_str_equal(problem, "syntax error") ? SYNTAX_HINT : "");
        return NULL;
    }
    config_setting_set_hook(config_root_setting(&file->config), file);
    return config_root_setting(&file->config);
}

static char *place_of(const config_setting_t *setting)
{
    const struct file *file = config_setting_get_hook(config_root_setting(setting->config));
    const char *included = config_setting_source_file(setting);

    return g_strdup_printf("%s:%u", included ? included : file->path,
                           MAX(config_setting_source_line(setting), 1));
}

static void note(GError **first, const config_setting_t *setting, const char *message)
{
    g_autofree char *place = place_of(setting);

    if (!*first)
        fail_usage(first, "%s: %s", place, message);
}

static struct section *section_new(reader_t *reader, const config_setting_t *own,
                                   const config_setting_t *place)
{
    struct section *section = keep(reader, g_new0(struct section, 1), g_free);

    *section = (struct section){ .reader = reader, .own = own, .place = own ? own : place };
    section->keys = section_list(section, g_free);
    g_ptr_array_add(reader->sections, section);
    return section;
}

static reader_t *reader_new(const char *path, char *text, GError **error)
{
    g_autoptr(reader_t) reader = g_new0(reader_t, 1);

    reader->folder = g_path_get_dirname(path);
    reader->sections = g_ptr_array_new();
    reader->kept = g_array_new(FALSE, FALSE, sizeof(struct kept));

    const config_setting_t *root = parse_text(reader, path, text, error);
    if (!root)
        return NULL;
    section_new(reader, root, NULL);
    return g_steal_pointer(&reader);
}

reader_t *reader_open(const char *path, GError **error)
{
    return reader_new(path, read_text(path, error), error);
}

reader_t *reader_of_text(const char *path, const char *text, GError **error)
{
    return reader_new(path, g_strdup(text), error);
}

char *reader_text(reader_t *reader)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        g_error("out of memory");
    config_write(reader_root(reader)->own->config, out);
    fclose(out);
    return text;
}

struct section *reader_root(reader_t *reader)
{
    return reader->sections->pdata[0];
}

void reader_free(reader_t *reader)
{
    for (guint i = reader->kept->len; i-- > 0;) {
        const struct kept *kept = &g_array_index(reader->kept, struct kept, i);

        kept->destroy(kept->object);
    }
    g_array_unref(reader->kept);
    g_ptr_array_unref(reader->sections);
    g_clear_error(&reader->wrong);
    g_clear_error(&reader->missing);
    g_free(reader->folder);
    g_free(reader);
}

const char *section_path(struct section *section, const char *key)
{
    const char *path = section_text(section, key, NULL);

    if (!path || g_path_is_absolute(path))
        return path;
    return section_keep(section, g_build_filename(section->reader->folder, path, NULL), g_free);
}

static const config_setting_t *member(const config_setting_t *group, const char *key)
{
    for (int i = 0; group && i < config_setting_length(group); i++)
        if (g_ascii_strcasecmp(config_setting_name(config_setting_get_elem(group, i)), key) == 0)
            return config_setting_get_elem(group, i);
    return NULL;
}

static const char *const *valid_keys(const struct section *section)
{
    return (const char *const *)section->keys->pdata;
}

static const config_setting_t *value_of(const struct section *section, const char *key)
{
    const config_setting_t *value = NULL;

    for (; section && !value; section = section->base)
        value =
            member(section->own, key) ? member(section->own, key) : member(section->inherited, key);
    return value;
}

const config_setting_t *section_find(struct section *section, const char *key)
{
    for (struct section *each = section; each; each = each->base)
        if (words_find(valid_keys(each), key) < 0)
            g_ptr_array_add(each->keys, g_strdup(key));
    return value_of(section, key);
}

bool section_has_own(const struct section *section, const char *key)
{
    for (; section; section = section->base)
        if (member(section->own, key))
            return true;
    return false;
}

void section_lay_over(struct section *section, struct section *base)
{
    section->base = base;
}

void section_allow_only(struct section *section, const char *const *keys, const char *why)
{
    for (int i = 0; i < config_setting_length(section->own); i++) {
        const char *key = config_setting_name(config_setting_get_elem(section->own, i));

        if (words_find(keys, key) < 0)
            section_error(section, key, "%s", why);
    }
}

char *section_place(const struct section *section)
{
    return place_of(section->place);
}

void section_error(struct section *section, const char *key, const char *format, ...)
{
    const config_setting_t *setting = key ? section_find(section, key) : NULL;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    /* Without the key to point at, the cause may be a misspelt one, which is then told instead. */
    g_autofree char *message = setting ? g_strconcat(key, ": ", problem, NULL) : NULL;
    if (setting)
        note(&section->reader->wrong, setting, message);
    else
        note(&section->reader->missing, section->place, problem);
}

bool section_has(struct section *section, const char *key)
{
    return section_find(section, key) != NULL;
}

bool section_require(struct section *section, const char *key)
{
    if (section_has(section, key))
        return true;
    section_error(section, NULL, "\"%s\" is missing", key);
    return false;
}

void section_excuse_unknown(struct section *section)
{
    section->excused = true;
}

void section_inherit(struct section *section, const char *path)
{
    GError **first = &section->reader->wrong;

    if (section->base)
        section = section->base;
    if (section->inherited)
        return;

    GError **error = *first ? NULL : first;

    section->inherited = parse_text(section->reader, path, read_text(path, error), error);
}

struct section *section_group(struct section *section, const char *key)
{
    const config_setting_t *group = section_find(section, key);

    if (group && !config_setting_is_group(group)) {
        section_error(section, key, "must be a group, as in %s = { ... };", key);
        group = NULL;
    }
    return section_new(section->reader, group, section->place);
}

struct section *const *section_groups(struct section *section, const char *key)
{
    const config_setting_t *list = section_find(section, key);
    bool listed = list && (config_setting_is_list(list) || config_setting_is_array(list));
    int count = listed ? config_setting_length(list) : list != NULL;
    struct section **groups = section_keep(section, g_new0(struct section *, count + 1), g_free);

    for (int i = 0; i < count; i++) {
        const config_setting_t *group = listed ? config_setting_get_elem(list, i) : list;

        if (!config_setting_is_group(group)) {
            section_error(section, key, "must be a list of groups, as in ( { ... }, { ... } )");
            break;
        }
        groups[i] = section_new(section->reader, group, NULL);
    }
    return groups;
}

/* libconfig's own parser has recursed as deep. NOLINTNEXTLINE(misc-no-recursion) */
static void describe(GString *out, const config_setting_t *setting, const config_setting_t *omit)
{
    if (setting == omit)
        return;
    if (config_setting_name(setting)) {
        g_autofree char *key = g_ascii_strdown(config_setting_name(setting), -1);

        g_string_append_printf(out, "%s=", key);
    }
    if (config_setting_is_aggregate(setting)) {
        g_string_append_c(out, '(');
        for (int i = 0; i < config_setting_length(setting); i++)
            describe(out, config_setting_get_elem(setting, i), omit);
        g_string_append_c(out, ')');
    } else if (config_setting_type(setting) == CONFIG_TYPE_STRING) {
        const char *text = config_setting_get_string(setting);

        g_string_append_printf(out, "%zu:%s", strlen(text), text);
    } else {
        /* Each getter gives 0 for the other types. */
        g_string_append_printf(out, "%lld,%a,%d;", config_setting_get_int64(setting),
                               config_setting_get_float(setting), config_setting_get_bool(setting));
    }
}

const char *section_digest(struct section *section)
{
    return section_digest_without(section, NULL);
}

const char *section_digest_without(struct section *section, const char *key)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (section->base)
        section = section->base;
    if (section->own)
        describe(text, section->own, key ? member(section->own, key) : NULL);
    if (section->inherited)
        describe(text, section->inherited, NULL);
    return section_keep(section, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1),
                        g_free);
}

uint64_t section_fingerprint(const struct section *section, const char *const *keys)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (; *keys; keys++)
        if (value_of(section, *keys))
            describe(text, value_of(section, *keys), NULL);
    return fingerprint(span_of_string(text));
}

/* As it could have been typed. NOLINTNEXTLINE(misc-no-recursion) */
static void spell(GString *out, const config_setting_t *setting)
{
    bool is_group = config_setting_is_group(setting);

    if (config_setting_is_aggregate(setting)) {
        g_string_append(out, is_group ? "{ " : "( ");
        for (int i = 0; i < config_setting_length(setting); i++) {
            const config_setting_t *element = config_setting_get_elem(setting, i);

            g_string_append(out, i > 0 && !is_group ? ", " : "");
            if (is_group)
                g_string_append_printf(out, "%s = ", config_setting_name(element));
            spell(out, element);
            g_string_append(out, is_group ? "; " : "");
        }
        g_string_append(out, is_group ? "}" : " )");
    } else if (config_setting_type(setting) == CONFIG_TYPE_STRING) {
        g_string_append_printf(out, "\"%s\"", config_setting_get_string(setting));
    } else if (config_setting_type(setting) == CONFIG_TYPE_BOOL) {
        g_string_append(out, config_setting_get_bool(setting) ? "true" : "false");
    } else {
        g_string_append_printf(out, "%.15g",
                               (double)config_setting_get_int64(setting) +
                                   config_setting_get_float(setting));
    }
}

void section_list_facts(const struct section *section, const char *owner, GPtrArray *facts)
{
    const config_setting_t *groups[] = { section->own, section->inherited };

    for (size_t g = 0; g < G_N_ELEMENTS(groups); g++) {
        for (int i = 0; groups[g] && i < config_setting_length(groups[g]); i++) {
            const config_setting_t *setting = config_setting_get_elem(groups[g], i);
            g_autofree char *key = g_ascii_strdown(config_setting_name(setting), -1);
            g_autoptr(GString) value = g_string_new(NULL);

            spell(value, setting);
            g_autofree char *kept = fact_as_kept(key, value->str);
            if (value_of(section, key) == setting)
                g_ptr_array_add(facts, g_strdup_printf("%s: %s = %s", owner, key, kept));
        }
    }
}

static void check_keys(const struct section *section, const config_setting_t *group)
{
    for (int i = 0; group && i < config_setting_length(group); i++) {
        const config_setting_t *setting = config_setting_get_elem(group, i);
        const char *key = config_setting_name(setting);
        bool is_valid = words_find(valid_keys(section), key) >= 0;
        const char *nearest = is_valid ? NULL : words_nearest(valid_keys(section), key);
        g_autofree char *message = NULL;

        if (member(group, key) != setting)
            message = g_strdup_printf("\"%s\" is set twice", key);
        else if (!nearest)
            continue;
        else if (group == section->inherited && member(section->own, "type"))
            note(&section->reader->wrong, member(section->own, "type"),
                 "type: the preset is for another type of product");
        else if (!section->excused || words_distance(key, nearest) <= TYPO_MAX_EDITS)
            message = g_strdup_printf("unknown key \"%s\"; did you mean \"%s\"?", key, nearest);
        if (message)
            note(&section->reader->wrong, setting, message);
    }
}

bool reader_finish(reader_t *reader, GError **error)
{
    for (guint i = 0; i < reader->sections->len; i++) {
        const struct section *section = reader->sections->pdata[i];

        check_keys(section, section->own);
        check_keys(section, section->inherited);
    }
    const GError *first = reader->wrong ? reader->wrong : reader->missing;
    return !first || fail_usage(error, "%s", first->message);
}
