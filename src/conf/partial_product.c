/* partial_product.c - reads the settings that all types of partial product share. */
#include "conf/parts.h"

#include "base/fingerprints.h"
#include "base/pack.h"
#include "base/text.h"

#include <json.h>

enum {
    MAX_LOOKUP_RETRIES = 20,
    MAX_RECHECKS = 16,
};

const char *const input_words[] = { "ip", "domain", "host", "url", "email", "attachment", NULL };

#define NAME_SOURCES                                                                               \
    (SOURCE_BIT(SOURCE_SENDER) | SOURCE_BIT(SOURCE_FROM) | SOURCE_BIT(SOURCE_REPLY_TO) |           \
     SOURCE_BIT(SOURCE_HELO) | SOURCE_BIT(SOURCE_RDNS) | SOURCE_BIT(SOURCE_DKIM))

const struct input_traits input_traits[INPUT_COUNT] = {
    [INPUT_IP] = { SOURCE_BIT(SOURCE_CLIENT), 0, "192.0.2.1" },
    [INPUT_DOMAIN] = { SOURCE_BIT(SOURCE_LINK), NAME_SOURCES, "example.com" },
    [INPUT_HOST] = { SOURCE_BIT(SOURCE_LINK), NAME_SOURCES, "example.com" },
    [INPUT_URL] = { SOURCE_BIT(SOURCE_LINK), 0, "http://example.com/" },
    [INPUT_EMAIL] = { SOURCE_BIT(SOURCE_SENDER) | SOURCE_BIT(SOURCE_CONTENT), 0,
                      "nobody@example.com" },
    [INPUT_ATTACHMENT] = { SOURCE_BIT(SOURCE_ATTACHMENT), 0, "no attachment" },
};

static const char *const type_words[] = { "dns", "http", "file", NULL };

static const struct type {
    type_read_fn *read;
    unsigned concurrency, retries, test_every;
    usec_t timeout, test_interval;
} types[LOOKUP_TYPE_COUNT] = {
    [LOOKUP_DNS] = { dns_product_read, 64, 3, 100, 2 * SECOND, 5 * MINUTE },
    [LOOKUP_HTTP] = { http_product_read, 8, 2, 1000, 10 * SECOND, 6 * HOUR },
    [LOOKUP_FILE] = { file_product_read, 64, 0, 1000, 10 * SECOND, 5 * MINUTE },
};

unsigned section_check_template(struct section *section, const char *key, const char *text,
                                unsigned allowed, const struct partial_product *partial)
{
    g_autoptr(GError) error = NULL;
    unsigned found;

    if (!template_check(text, &found, &error))
        section_error(section, key, "%s", error->message);
    else if (found & ~allowed & PLACEHOLDER_ITEM)
        section_error(section, key, "{item} cannot stand in %s", key);
    else if ((found & PLACEHOLDER_KEY) && !partial->key_env)
        section_error(section, key, "{key} needs key_env, the variable that holds the key");
    return found;
}

struct section *const *sublists_read(struct section *section, struct partial_product *partial)
{
    struct section *const *groups = section_groups(section, "sublists");

    for (unsigned i = 0; groups[i]; i++) {
        const char *name = section_name(groups[i], "name");

        if (i >= MAX_SUBLISTS) {
            section_error(groups[i], NULL, "a product has at most %d sub-lists", MAX_SUBLISTS);
            section_excuse_unknown(groups[i]);
            continue;
        }
        for (unsigned earlier = 0; earlier < i; earlier++)
            if (strcmp(partial->sublists[earlier].name, name) == 0)
                section_error(groups[i], "name", "two sub-lists are named \"%s\"", name);
        partial->sublists[partial->sublist_count++].name = name;
    }
    return groups;
}

static unsigned read_sources(struct section *section, enum input input)
{
    const char *const *words = section_texts(section, "sources");
    bool links = section_bool(section, "links", true);
    unsigned sources = links ? input_traits[input].sources : 0;

    if (input_traits[input].more_sources == 0) {
        if ((words && *words) || !links)
            section_error(section, links ? "sources" : "links",
                          "sources and links are for the inputs domain and host");
        return input_traits[input].sources;
    }
    const char *choices[SOURCE_DKIM - SOURCE_LINK + 2] = { NULL };
    memcpy(choices, source_words + SOURCE_LINK, sizeof choices - sizeof *choices);
    for (; words && *words; words++) {
        g_autofree char *word = g_strdelimit(g_strdup(*words), "-", '_');
        g_autoptr(GError) error = NULL;
        const char *singular = g_ascii_strcasecmp(word, "links") == 0 ? "link" : word;
        int choice = words_choose(choices, singular, "source", &error);

        if (choice < 0)
            section_error(section, "sources", "%s", error->message);
        else
            sources |= SOURCE_BIT(SOURCE_LINK + choice);
    }
    if (sources == 0)
        section_error(section, "links", "without links, a product needs sources");
    return sources;
}

static const char *group_name(struct section *section, const struct partial_product *partial)
{
    GString *name = g_string_new(input_words[partial->input]);

    for (unsigned source = SOURCE_SENDER; source < SOURCE_COUNT; source++)
        if (partial->sources & input_traits[partial->input].more_sources & SOURCE_BIT(source))
            g_string_append_printf(name, "+%s", source_words[source]);
    if (!(partial->sources & input_traits[partial->input].sources))
        g_string_append(name, ", no links");
    return section_keep(section, g_string_free(name, false), g_free);
}

static bool is_for_input(struct section *section, const char *key, bool fits, const char *inputs)
{
    bool is_set = section_type(section, key) != VALUE_ABSENT;

    if (is_set && !fits)
        section_error(section, key, "%s is for the %s", key, inputs);
    return is_set;
}

static void read_url_forms(struct section *section, struct partial_product *partial,
                           GPtrArray *shape)
{
    partial->url_forms = section_array(section, sizeof(struct url_form));
    is_for_input(section, "url_forms", partial->input == INPUT_URL, "input url");
    for (struct section *const *group = section_groups(section, "url_forms"); *group; group++) {
        struct url_form form = { section_pattern(*group, "match"),
                                 section_bool(*group, "decode", false),
                                 section_bool(*group, "lowercase", false) };

        if (!section_require(*group, "match") || !form.match)
            continue;
        g_array_append_val(partial->url_forms, form);
        shape_add(shape, "url_form", "%s%s%s", pattern_source(form.match),
                  form.decode ? ", decoded" : "", form.lowercase ? ", in lower case" : "");
    }
}

/* Only what is set goes into the shape, so that a run from before these keys can go on. */
static void read_forms(struct section *section, struct partial_product *partial, GPtrArray *shape)
{
    bool is_file = partial->input == INPUT_ATTACHMENT;

    is_for_input(section, "hash", partial->input >= INPUT_URL, "inputs url, email and attachment");
    partial->hash = (enum item_hash)section_choice(section, "hash", item_hash_words,
                                                   is_file ? HASH_SHA256 : HASH_NONE);
    if (is_file && partial->hash == HASH_NONE)
        section_error(section, "hash", "an attachment is only ever asked about by its hash");
    if (partial->hash != HASH_NONE)
        shape_add(shape, "hash", "%s", item_hash_words[partial->hash]);

    partial->normalize = section_bool(section, "normalize", partial->hash != HASH_NONE);
    if (is_for_input(section, "normalize", partial->input == INPUT_EMAIL, "input email"))
        shape_add_bool(shape, "normalize", partial->normalize);

    partial->url_queries = QUERIES_UNLESS_OUTSIDE;
    if (is_for_input(section, "url_queries",
                     partial->input == INPUT_URL || partial->input == INPUT_HOST,
                     "inputs url and host")) {
        bool always = section_bool(section, "url_queries", false);

        partial->url_queries = always ? QUERIES_ALWAYS : QUERIES_NEVER;
        shape_add_bool(shape, "url_queries", always);
    }
    read_url_forms(section, partial, shape);
}

static void read_items(struct section *section, struct partial_product *partial, GPtrArray *shape)
{
    section_require(section, "input");
    partial->input = (enum input)section_choice(section, "input", input_words, INPUT_IP);
    partial->sources = read_sources(section, partial->input);
    partial->ipv4 = section_bool(section, "ipv4", true);
    partial->ipv6 = section_bool(section, "ipv6", true);
    partial->ip_hosts = section_bool(section, "ip_hosts", false);
    partial->max_items = (unsigned)section_int(section, "max_items", MAX_ITEMS, 1, MAX_ITEMS);
    partial->allowlist = section_bool(section, "allowlist", false);
    if (partial->input == INPUT_IP && !partial->ipv4 && !partial->ipv6)
        section_error(section, "ipv4", "a list of addresses needs ipv4 or ipv6");

    const char *shown = group_name(section, partial);
    partial->group = partial->allowlist ? "allowlist" : shown;
    shape_add(shape, "input", "%s", shown);
    shape_add(shape, "group", "%s", partial->group);
    shape_add_bool(shape, "ipv4", partial->ipv4);
    shape_add_bool(shape, "ipv6", partial->ipv6);
    shape_add_bool(shape, "ip_hosts", partial->ip_hosts);
    shape_add(shape, "max_items", "%u", partial->max_items);
}

/* For a list of hashes, an address or a part of a URL stands for its hash. */
static const char *read_test_point(struct section *section, const char *key, const char *standard,
                                   enum item_hash hash)
{
    const char *item = section_type(section, key) != VALUE_BOOL
                           ? section_text(section, key, standard)
                       : section_bool(section, key, false) ? standard
                                                           : NULL;

    if (item && hash != HASH_NONE && strpbrk(item, "@/"))
        return section_keep(section, item_hash_of(hash, item), g_free);
    return item && *item ? item : NULL;
}

/* The standard ones are those of RFC 5782, section 5. */
static void read_test_points(struct section *section, struct partial_product *partial)
{
    bool dns = partial->type == LOOKUP_DNS;
    const char *listed = NULL;
    const char *clear = NULL;

    if (dns && partial->input == INPUT_IP) {
        listed = partial->ipv4 ? "127.0.0.2" : "::ffff:7f00:2";
        clear = partial->ipv4 ? "127.0.0.1" : "::ffff:7f00:1";
    } else if (dns && partial->hash != HASH_NONE) {
        clear = "invalid@invalid";
    } else if (dns) {
        listed = "test";
        clear = "invalid";
    }
    partial->test_listed = read_test_point(section, "test_listed", listed, partial->hash);
    partial->test_clear = read_test_point(section, "test_clear", clear, partial->hash);
}

static GArray *read_recheck(struct section *section)
{
    GArray *waits = section_array(section, sizeof(usec_t));
    usec_t before = 0;

    for (const char *const *text = section_texts(section, "recheck"); text && *text; text++) {
        g_autoptr(GError) error = NULL;
        usec_t wait = 0;

        if (!duration_parse(*text, &wait, &error))
            section_error(section, "recheck", "%s", error->message);
        else if (wait <= before || waits->len == MAX_RECHECKS)
            section_error(section, "recheck", "recheck takes up to %d rising times", MAX_RECHECKS);
        g_array_append_val(waits, wait);
        before = wait;
    }
    return waits;
}

static void read_pace(struct section *section, struct partial_product *partial,
                      const struct product *product)
{
    const struct type *defaults = &types[partial->type];

    partial->concurrency = product->concurrency ? product->concurrency : defaults->concurrency;
    partial->timeout = product->timeout ? product->timeout : defaults->timeout;
    partial->retries =
        (unsigned)section_int(section, "retries", defaults->retries, 0, MAX_LOOKUP_RETRIES);
    partial->give_up_after = section_duration(section, "give_up_after", 20 * SECOND);
    partial->interval = section_rate(section, "rate");
    partial->daily_limit = (uint64_t)section_int(section, "daily_limit", 0, 0, INT32_MAX);
    partial->ask_within = section_duration(section, "ask_within", 2 * MINUTE);
    if (partial->ask_within < SECOND)
        section_error(section, "ask_within", "ask_within is at least 1s");
    partial->reuse = section_duration(section, "reuse", 0);
    partial->recheck = read_recheck(section);
    partial->test_every =
        (unsigned)section_int(section, "test_every", defaults->test_every, 1, INT32_MAX);
    partial->test_interval = section_duration(section, "test_interval", defaults->test_interval);
    if (partial->test_interval < SECOND)
        section_error(section, "test_interval", "test_interval is at least 1s");
}

/* A mail that needed more than a day's quota could never be settled. Half is left for retries. */
static void fit_items_to_quota(struct section *section, struct partial_product *partial)
{
    unsigned tests = 2 * test_point_count(partial); /* before and after */

    if (partial->daily_limit == 0)
        return;
    if (partial->daily_limit <= tests)
        section_error(section, "daily_limit", "the test points alone take %u requests", tests);
    else
        partial->max_items =
            (unsigned)MIN(partial->max_items, (partial->daily_limit - tests + 1) / 2);
}

static void pack_codes(GString *out, const struct code_condition *condition)
{
    pack_uint(out, condition->mask);
    pack_uint(out, condition->ranges ? condition->ranges->len : 0);
    for (guint i = 0; condition->ranges && i < condition->ranges->len; i++) {
        pack_uint(out, g_array_index(condition->ranges, struct code_range, i).first);
        pack_uint(out, g_array_index(condition->ranges, struct code_range, i).last);
    }
}

static void pack_condition(GString *out, const struct condition *condition)
{
    pack_uint(out, condition != NULL);
    if (!condition)
        return;
    g_string_append_printf(out, "%d %u %a %a %d", condition->kind, condition->status,
                           condition->least, condition->most, condition->exists);
    pack_text(out, condition->pointer);
    pack_text(out, json_object_to_json_string(condition->equals));
    pack_text(out, condition->match ? pattern_source(condition->match) : NULL);
    pack_uint(out, condition->parts ? condition->parts->len : 0);
    for (guint i = 0; condition->parts && i < condition->parts->len; i++)
        pack_condition(out, condition->parts->pdata[i]);
}

/* One number for all the settings by which replies are read. */
static uint64_t conditions_fingerprint(const struct partial_product *product)
{
    g_autoptr(GString) out = g_string_new(NULL);

    pack_uint(out, product->allowlist);
    pack_text(out, product->score_from);
    pack_text(out, product->test_listed);
    pack_text(out, product->test_clear);
    if (product->dns) {
        pack_codes(out, &product->dns->listed);
        pack_codes(out, &product->dns->refused);
        pack_codes(out, &product->dns->ignored);
    } else if (product->http) {
        pack_condition(out, product->http->listed_if);
        pack_condition(out, product->http->clear_if);
        pack_condition(out, product->http->error_if);
        pack_condition(out, product->http->quota_if);
        for (guint i = 0; i < product->http->clear_status->len; i++)
            pack_uint(out, g_array_index(product->http->clear_status, unsigned, i));
    }
    for (unsigned i = 0; i < product->sublist_count; i++) {
        pack_codes(out, &product->sublists[i].codes);
        pack_condition(out, product->sublists[i].listed_if);
    }
    return fingerprint(span_of_string(out));
}

const struct partial_product *
partial_product_read(struct section *section, const settings_t *settings, struct product *product)
{
    struct partial_product *partial = section_new0(section, struct partial_product);

    partial->type = (enum lookup_type)words_find(type_words, product->type);
    partial->key_env = section_text(section, "key_env", NULL);
    read_items(section, partial, product->shape);
    read_forms(section, partial, product->shape);
    read_test_points(section, partial);
    read_pace(section, partial, product);
    fit_items_to_quota(section, partial);
    types[partial->type].read(section, settings, partial, product->shape);
    product->fingerprint = conditions_fingerprint(partial) +
                           (section_has(section, "dated") ? product->fingerprint : 0);
    return partial;
}

bool partial_product_key(const struct product *product, const char **key, GError **error)
{
    const char *variable = product->partial->key_env;
    bool dns = product->partial->dns != NULL;

    *key = product->partial->typed_key;
    if (*key || !variable)
        return true;
    *key = g_getenv(variable);
    if (!*key || !**key)
        return fail_usage(error, "%s: its key is missing; set the environment variable %s",
                          product->name, variable);
    if (!g_regex_match_simple(dns ? "^[A-Za-z0-9_-]{1,63}\\z" : "^[ -~]+\\z", *key, G_REGEX_RAW, 0))
        return fail_usage(error, "%s: the key in %s %s", product->name, variable,
                          dns ? "is not one DNS label, of up to 63 letters, digits and hyphens"
                              : "holds a line end or another byte that is not printable ASCII");
    return true;
}
