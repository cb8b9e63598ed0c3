/* choices.c - what a form can offer for each field of a query: only what the lab has. */
#include "lab/reading/mails.h"

#include "base/category.h"
#include "base/text.h"
#include "conf/calendar.h"
#include "store/names.h"
#include "store/trials/rule_hits.h"

#include <math.h>

enum {
    TRIALS_LOOKED_AT = 500
};

static void add_words(GPtrArray *choices, const char *const *words)
{
    for (; *words; words++)
        if (!g_ptr_array_find_with_equal_func(choices, *words, g_str_equal, NULL))
            g_ptr_array_add(choices, g_strdup(*words));
}

static void add_word(GPtrArray *choices, const char *word)
{
    add_words(choices, (const char *[]){ word, NULL });
}

enum facet {
    FACET_RUN,
    FACET_PRODUCT,
    FACET_TRACK,
    FACET_OUTCOME,
};

static bool is_named(const char *wanted, const char *name)
{
    return !wanted || g_ascii_strcasecmp(wanted, name) == 0;
}

/* Adds that facet of the entry, if the rest of it fits the query. */
static void add_facet(GPtrArray *choices, const run_t *run, const entry_t *entry,
                      const struct query *within, enum facet facet)
{
    bool is_full = entry->track == TRACK_FULL;

    if (entry->abandoned || (facet != FACET_RUN && !is_named(within->run, run->name)) ||
        (facet != FACET_TRACK && !is_named(within->track, track_words[entry->track])) ||
        (facet != FACET_PRODUCT && within->products && !is_named(*within->products, entry->name)))
        return;
    if (facet == FACET_OUTCOME)
        add_words(choices, is_full ? full_outcome_words : partial_outcome_words);
    else if (facet == FACET_TRACK)
        add_word(choices, is_full ? "full\tfilters" : "partial\tblocklists");
    else
        add_word(choices, facet == FACET_RUN ? run->name : entry->name);
}

/* Those of the latest run come first. */
static GPtrArray *facets_of(lab_t *lab, const struct query *within, enum facet facet)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) runs = run_list(txn);
    GPtrArray *choices = g_ptr_array_new_with_free_func(g_free);

    for (guint r = runs->len; r-- > 0;) {
        g_autoptr(GPtrArray) entries = entries_of_run(txn, runs->pdata[r]);

        for (guint i = 0; i < entries->len; i++)
            add_facet(choices, runs->pdata[r], entries->pdata[i], within, facet);
    }
    return choices;
}

static bool trial_meets(const scope_t *scope, const struct scope_trial *trial, enum need need)
{
    if (need == NEED_RULES)
        return trial->full && rule_hits_get(scope->txn, trial_key(trial), &(struct rule_hits){ 0 });
    if (need == NEED_SCORES && trial->full)
        return trial->full->flags & FULL_HAS_SCORE;
    if (need == NEED_SCORES)
        return isfinite(trial->partial->score) && !trial->product->shape.is_allowlist;
    return true;
}

/* The latest trials of labelled mail by the scope's first product decide. */
bool lab_has(lab_t *lab, struct query query, enum need need)
{
    query.usual_track = track_words[TRACK_FULL];

    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(scope_t) scope = scope_resolve(txn, lab_settings(lab), &query, NULL);
    unsigned looked_at = 0;
    struct scope_trial trial;
    union trial_row row;

    if (!scope || scope->products->len == 0)
        return false;
    for (mail_id id = mail_last(scope->txn); id > 0 && looked_at < TRIALS_LOOKED_AT; id--) {
        struct mail_row mail = mail_row_get(scope->txn, id);

        if (!mail.categories || !scope_holds(scope, &mail) ||
            !trial_get(scope, scope->products->pdata[0], id, &mail, &row, &trial) ||
            trial.counting == COUNTING_PENDING)
            continue;
        if (trial_meets(scope, &trial, need))
            return true;
        looked_at++;
    }
    return false;
}

GPtrArray *lab_products(lab_t *lab, const struct query *within, enum need need)
{
    GPtrArray *names = facets_of(lab, within, FACET_PRODUCT);
    struct query query = *within;

    for (guint i = names->len; need != NEED_NOTHING && i-- > 0;) {
        query.products = (char *[]){ names->pdata[i], NULL };
        if (!lab_has(lab, query, need))
            g_ptr_array_remove_index(names, i);
    }
    return names;
}

GPtrArray *lab_comparable_runs(lab_t *lab)
{
    g_autoptr(GPtrArray) products = lab_products(lab, &(struct query){ 0 }, NEED_NOTHING);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (guint p = 0; p < products->len; p++) {
        g_autoptr(GPtrArray) runs = facets_of(
            lab, &(struct query){ .products = (char *[]){ products->pdata[p], NULL } }, FACET_RUN);

        if (runs->len < 2)
            continue;
        add_word(names, runs->pdata[1]);
        for (guint i = 0; i < runs->len; i++)
            add_word(names, runs->pdata[i]);
    }
    return names;
}

static void add_feeds(GPtrArray *choices, lab_t *lab)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));

    for (unsigned number = 1; number <= name_count(txn, NAME_FEED); number++)
        add_word(choices, name_of(txn, NAME_FEED, (uint16_t)number));
}

static void add_periods(GPtrArray *choices, const struct calendar *calendar)
{
    const struct period *period;

    for (size_t i = 0; (period = calendar_entry(calendar, i)); i++)
        if (period->kind == PERIOD_OFFICIAL && period->from <= wall_now())
            add_word(choices, period->name);
}

GPtrArray *lab_choices(lab_t *lab, const struct query *within, const char *field)
{
    static const char *const facets[][5] = {
        [FACET_RUN] = { "run", "versus" },
        [FACET_PRODUCT] = { "product", "blocked-by", "passed-by", "judged-by" },
        [FACET_TRACK] = { "track" },
        [FACET_OUTCOME] = { "outcome" },
    };

    for (enum facet facet = 0; facet < G_N_ELEMENTS(facets); facet++)
        if (words_find(facets[facet], field) >= 0)
            return facets_of(lab, within, facet);

    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);

    if (g_str_equal(field, "category")) {
        add_words(choices, category_words);
        add_words(choices, (const char *[]){ "unlabelled", "excluded", "contested", NULL });
    } else if (g_str_equal(field, "feed")) {
        add_feeds(choices, lab);
    } else if (g_str_equal(field, "period")) {
        add_periods(choices, lab_settings(lab)->calendar);
    } else if (g_str_equal(field, "rules")) {
        add_words(choices, (const char *[]){ "2.0", "2010", NULL });
    } else {
        return NULL;
    }
    return g_steal_pointer(&choices);
}
