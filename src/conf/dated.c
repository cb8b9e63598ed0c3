/* dated.c - a product's "dated" list. Its own conditions hold outside the entries. */
#include "conf/parts.h"

#include "base/text.h"
#include "conf/calendar.h"
#include "conf/partial_product.h"

#define FOREVER INT64_MAX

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
const char *const judging_keys[] = {
    "from",       "to",        "dated",     "spam_if",      "scanned_if", "score_from",
    "rules_from", "threshold", "spam_exit", "ham_exit",     "deadline",   "unscanned_exit",
    "listed",     "mask",      "refused",   "refused_mask", "ignored",    "ignored_mask",
    "listed_if",  "clear_if",  "error_if",  "quota_if",     "sublists",   "clear_status",
    NULL,
};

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

const struct product *dated_product_read(struct section *section, const settings_t *settings,
                                         product_reader_fn *read)
{
    GArray *list = section_array(section, sizeof(struct dated_entry));

    for (struct section *const *each = section_groups(section, "dated"); *each; each++) {
        struct dated_entry entry = read_dates(*each);

        g_array_append_val(list, entry);
    }
    if (list->len == 0)
        return read(section, settings);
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
        entry->product = read(entry->section, settings);
        entry->product->dated = dated;
    }
    struct product *own =
        entries->from == INT64_MIN && last->to == FOREVER ? last->product : read(section, settings);
    for (const struct dated_entry *entry = entries; entry <= last; entry++)
        check_sublists(entry, own);
    own->dated = dated;
    *dated = (struct dated_conditions){ list, own };
    /* Today's entry gives the fingerprint, so stored rows are judged again when the next begins. */
    return product_at(own, wall_now());
}
