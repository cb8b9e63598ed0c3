/* product.c - the settings that every product has, with its preset and their changes by date. */
#include "conf/parts.h"

#include "base/text.h"
#include "conf/presets.h"

#define FOREVER INT64_MAX

/* An entry of the "dated" list. Outside its entries, the product's own conditions hold. */
struct dated_entry {
    usec_t from, to;
    struct section *section;
    struct product *product;
};

struct dated_conditions {
    GArray *entries;           /* of struct dated_entry, in order of time */
    const struct product *own; /* for all other times */
};

/* What is sent or asked cannot change by a date, so an entry holds only these. */
static const char *const judging_keys[] = {
    "from",        "to",        "dated",     "spam_if",      "scanned_if", "score_from",
    "rules_from",  "threshold", "spam_exit", "ham_exit",     "deadline",   "unscanned_exit",
    "listed",      "mask",      "refused",   "refused_mask", "ignored",    "ignored_mask",
    "listed_if",   "clear_if",  "error_if",  "quota_if",     "sublists",   "clear_status",
    "appended_by", NULL,
};

static const char *const type_words[] = { "smtp",     "spamd",       "rspamd", "milter",
                                          "command",  "dns",         "http",   "file",
                                          "recorded", "predictions", NULL };

static const char *apply_preset(struct section *section)
{
    const char *typed = section_text(section, "preset", NULL);

    if (!typed)
        return NULL;
    g_auto(GStrv) names = preset_names();
    int index = words_find((const char *const *)names, typed);
    if (index < 0) {
        const char *nearest = words_nearest((const char *const *)names, typed);

        if (nearest)
            section_error(section, "preset", "unknown preset \"%s\"; did you mean \"%s\"?", typed,
                          nearest);
        else
            section_error(section, "preset", "no presets are installed");
        return NULL;
    }
    g_autofree char *path = preset_path(names[index]);
    section_inherit(section, path);
    return section_keep(section, g_strdup(names[index]), g_free);
}

static enum track_kind track_of(struct section *section, const char *type)
{
    if (g_str_equal(type, "http"))
        return g_ascii_strcasecmp(section_text(section, "input", ""), "mail") == 0 ? TRACK_FULL
                                                                                   : TRACK_PARTIAL;
    return words_find(transport_words, type) >= 0 ? TRACK_FULL : TRACK_PARTIAL;
}

static struct product *read_undated(struct section *section, const settings_t *settings)
{
    struct product *product = section_new0(section, struct product);

    product->name = section_name(section, "name");
    product->was = section_text(section, "was", NULL);
    product->preset = apply_preset(section);
    product->title = section_has(section, "title") ? section_name(section, "title") : NULL;
    product->vendor = section_has(section, "vendor") ? section_name(section, "vendor") : NULL;
    product->description = section_text(section, "description", NULL);
    product->contact = section_text(section, "contact", NULL);
    product->changes = section_texts(section, "changes");
    product->is_public = section_bool(section, "public", false);
    product->hosted = section_bool(section, "hosted", false);
    product->concurrency = section_int(section, "concurrency", 0, 1, 4096);
    product->timeout = section_duration(section, "timeout", 0);
    if (section_has(section, "timeout") && product->timeout == 0)
        section_error(section, "timeout", "must be more than 0");
    product->digest = section_digest(section);
    product->fingerprint = section_fingerprint(section, judging_keys);
    product->shape = section_list(section, g_free);

    int type = section_choice(section, "type", type_words, -1);
    if (!section_require(section, "type") || type < 0) {
        section_excuse_unknown(section);
        return product;
    }
    product->type = type_words[type];
    product->track = track_of(section, product->type);
    shape_add(product->shape, "type", "%s", product->type);
    if (product->track == TRACK_FULL)
        product->full = full_product_read(section, settings, product);
    else
        product->partial = partial_product_read(section, settings, product);
    return product;
}

const struct product *product_at(const struct product *product, usec_t when)
{
    const struct dated_conditions *dated = product->dated;

    for (guint i = 0; dated && i < dated->entries->len; i++) {
        const struct dated_entry *entry = &g_array_index(dated->entries, struct dated_entry, i);

        if (entry->from <= when && when < entry->to)
            return entry->product;
    }
    return dated ? dated->own : product;
}

static struct dated_entry read_dates(struct section *section)
{
    struct dated_entry entry = { section_moment(section, "from", 0, INT64_MIN),
                                 section_moment(section, "to", DAY, FOREVER), .section = section };

    if (!section_has(section, "from") && !section_has(section, "to"))
        section_error(section, NULL, "a dated rule needs \"from\" or \"to\"");
    if (entry.to <= entry.from)
        section_error(section, "to", "a dated rule must end after it begins");
    section_allow_only(section, judging_keys,
                       "cannot hold from a date: only the rules that read an "
                       "answer can");
    return entry;
}

static int by_start(const void *a, const void *b)
{
    const struct dated_entry *x = a, *y = b;

    return (x->from > y->from) - (x->from < y->from);
}

/* An entry without an end lasts until the next begins. */
static void join(struct dated_entry *earlier, const struct dated_entry *later)
{
    g_autofree char *place = section_place(earlier->section);

    if (earlier->to == FOREVER && earlier->from < later->from)
        earlier->to = later->from;
    if (earlier->to == later->from)
        return;

    const char *key = section_has(later->section, "from") ? "from" : "to";
    if (earlier->from == later->from) {
        section_error(later->section, key,
                      "this dated rule overlaps the one at %s: both begin at the same time", place);
        return;
    }
    g_autofree char *end = time_format(earlier->to);
    section_error(later->section, key, "this dated rule %s the one at %s, which holds until %s",
                  earlier->to > later->from ? "overlaps" : "leaves a gap after", place, end);
}

/* Without any condition, a filter would pass all mail of that time. */
static void check_own_conditions(struct section *section, const struct dated_entry *entry,
                                 const char *key)
{
    static const char *const needed[] = { "spam_if", "listed_if" };
    g_autofree char *place = section_place(section);

    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (section_has(entry->section, needed[i]) && !section_has(section, needed[i]))
            section_error(entry->section, key,
                          "this leaves a gap %s it, since the product at %s has no %s of its own",
                          g_str_equal(key, "from") ? "before" : "after", place, needed[i]);
}

/* A trial stores its sub-lists by their places. */
static void check_sublists(const struct dated_entry *entry, const struct product *own)
{
    const struct partial_product *a = entry->product->partial, *b = own->partial;
    bool same = !a || !b || a->sublist_count == b->sublist_count;

    for (unsigned i = 0; same && a && b && i < a->sublist_count; i++)
        same = g_str_equal(a->sublists[i].name, b->sublists[i].name);
    if (!same)
        section_error(entry->section, "sublists",
                      "must have the same names, in the same order, "
                      "at all times");
}

const struct product *product_read(struct section *section, const settings_t *settings)
{
    GArray *list = section_array(section, sizeof(struct dated_entry));

    apply_preset(section); /* first, as an entry may take what it lacks from the preset */
    for (struct section *const *each = section_groups(section, "dated"); *each; each++) {
        struct dated_entry entry = read_dates(*each);

        g_array_append_val(list, entry);
    }
    if (list->len == 0)
        return read_undated(section, settings);
    g_array_sort(list, by_start);

    struct dated_entry *entries = (void *)list->data, *last = &entries[list->len - 1];
    for (struct dated_entry *entry = entries; entry < last; entry++)
        join(entry, entry + 1);
    if (entries->from != INT64_MIN)
        check_own_conditions(section, entries, "from");
    if (last->to != FOREVER)
        check_own_conditions(section, last, "to");

    struct dated_conditions *dated = section_new0(section, struct dated_conditions);
    for (struct dated_entry *entry = entries; entry <= last; entry++) {
        section_lay_over(entry->section, section);
        entry->product = read_undated(entry->section, settings);
        entry->product->dated = dated;
    }
    struct product *own = entries->from == INT64_MIN && last->to == FOREVER
                              ? last->product
                              : read_undated(section, settings);
    for (const struct dated_entry *entry = entries; entry <= last; entry++)
        check_sublists(entry, own);
    own->dated = dated;
    *dated = (struct dated_conditions){ list, own };
    /* Today's entry gives the fingerprint, so stored rows are judged again when the next begins. */
    return product_at(own, wall_now());
}
