/* partial_items.c - counts distinct items, and the wanted mail that each listed one cost. */
#include "score/partial_items.h"

#include "base/category.h"
#include "base/fingerprints.h"
#include "store/trials/evidence.h"

struct side {
    fingerprints_t *answered, *listed;
    struct item_coverage coverage;
};

struct item_tally {
    txn_t *txn;
    evidence_reader_t *reader;
    struct side spam, wanted;
    GHashTable *costly; /* by item */
};

static void costly_free(void *data)
{
    struct costly_item *costly = data;

    g_free(costly->item);
    g_free(costly);
}

item_tally_t *item_tally_new(txn_t *txn)
{
    item_tally_t *tally = g_new(item_tally_t, 1);

    *tally = (item_tally_t){
        .txn = txn,
        .reader = evidence_reader_new(),
        .spam = { .answered = fingerprints_new(), .listed = fingerprints_new() },
        .wanted = { .answered = fingerprints_new(), .listed = fingerprints_new() },
        .costly = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, costly_free),
    };
    return tally;
}

void item_tally_free(item_tally_t *tally)
{
    evidence_reader_free(tally->reader);
    fingerprints_free(tally->spam.answered);
    fingerprints_free(tally->spam.listed);
    fingerprints_free(tally->wanted.answered);
    fingerprints_free(tally->wanted.listed);
    g_hash_table_unref(tally->costly);
    g_free(tally);
}

static void add_cost(item_tally_t *tally, const char *item, mail_id mail, bool is_newsletter,
                     bool is_alone)
{
    struct costly_item *costly = g_hash_table_lookup(tally->costly, item);

    if (!costly) {
        costly = g_new(struct costly_item, 1);
        *costly = (struct costly_item){ .item = g_strdup(item), .example = mail };
        g_hash_table_insert(tally->costly, costly->item, costly);
    }
    costly->newsletters += is_newsletter;
    costly->ham += !is_newsletter;
    costly->alone += is_alone;
}

void item_tally_add(item_tally_t *tally, mail_id mail, const struct partial_row *row,
                    unsigned categories)
{
    bool is_spam = categories_have(categories, CATEGORY_SPAM);
    struct side *side = is_spam ? &tally->spam : &tally->wanted;
    const struct evidence *evidence = evidence_read(tally->reader, tally->txn, mail, row);

    for (size_t i = 0; i < evidence->count && evidence->lookups[i].round == 0; i++) {
        const struct lookup *lookup = &evidence->lookups[i];

        if (lookup->finding.answer != ANSWER_NONE)
            side->coverage.answered += fingerprints_add(side->answered, lookup->item);
        if (lookup->finding.answer != ANSWER_LISTED)
            continue;
        side->coverage.listed += fingerprints_add(side->listed, lookup->item);
        if (!is_spam && partial_is_blocked(row))
            add_cost(tally, lookup->item, mail, categories_have(categories, CATEGORY_NEWSLETTER),
                     row->listed_items == 1);
    }
}

struct item_coverage item_tally_spam(const item_tally_t *tally)
{
    return tally->spam.coverage;
}

struct item_coverage item_tally_wanted(const item_tally_t *tally)
{
    return tally->wanted.coverage;
}

static bool costs_more(const struct costly_item *first, const struct costly_item *second,
                       double newsletter_weight)
{
    double first_cost = (double)first->ham + newsletter_weight * (double)first->newsletters;
    double second_cost = (double)second->ham + newsletter_weight * (double)second->newsletters;

    return first_cost != second_cost ? first_cost > second_cost
                                     : strcmp(first->item, second->item) < 0;
}

GPtrArray *item_tally_costly(const item_tally_t *tally, double newsletter_weight, unsigned most)
{
    GPtrArray *top = g_ptr_array_new_with_free_func(costly_free);
    GHashTableIter items;

    g_hash_table_iter_init(&items, tally->costly);
    for (void *item; g_hash_table_iter_next(&items, NULL, &item);) {
        guint place = top->len;

        while (place > 0 && costs_more(item, top->pdata[place - 1], newsletter_weight))
            place--;
        if (place == most)
            continue;

        struct costly_item *copy = g_memdup2(item, sizeof *copy);

        copy->item = g_strdup(copy->item);
        g_ptr_array_insert(top, (gint)place, copy);
        g_ptr_array_set_size(top, (gint)MIN(top->len, most));
    }
    return top;
}
