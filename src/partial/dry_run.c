/* dry_run.c - counts the lookups that a run would make, and makes none. */
#include "partial/offline.h"

#include "base/fingerprints.h"
#include "partial/items.h"
#include "partial/link_source.h"
#include "store/names.h"

#include <inttypes.h>

struct costing {
    const struct partial_product *product;
    struct item_finder *finder;
    uint64_t mails, lookups, distinct;
    fingerprints_t *seen;
    unsigned parsing;
    char *trouble; /* with the parsers */
};

struct counted_mail {
    struct costing *costing;
    struct mail_items items;
};

static void count_and_free(struct counted_mail *mail)
{
    struct costing *costing = mail->costing;

    costing->mails++;
    costing->lookups += mail->items.inquiry.count;
    for (size_t i = 0; i < mail->items.inquiry.count; i++)
        costing->distinct += fingerprints_add(costing->seen, mail->items.inquiry.lookups[i].item);
    mail_items_clear(&mail->items);
    g_free(mail);
}

static void on_links(enum parse_result result, const struct links *links, const char *problem,
                     void *context)
{
    struct counted_mail *mail = context;
    struct costing *costing = mail->costing;

    costing->parsing--;
    if (result == PARSE_DONE)
        items_add_links(costing->finder, &mail->items, links);
    else if (result == PARSE_OUR_FAULT && !costing->trouble)
        costing->trouble = g_strdup(problem);
    count_and_free(mail);
}

static void count_mails(struct costing *costing, txn_t *txn, const run_t *run, uint16_t number)
{
    struct event_base *base = event_base_new();
    struct link_source *links = link_source_new(base, NULL);

    for (mail_id id = 1, last = mail_last(txn); !costing->trouble && id <= last;
         id++, txn_yield(txn)) {
        struct mail_row row = mail_row_get(txn, id);
        if (!run_covers(run, id, &row) || (row.flags & MAIL_PRUNED) ||
            partial_row_exists(txn, (struct trial){ run->number, number, id }))
            continue;

        struct counted_mail *mail = g_new0(struct counted_mail, 1);
        mail->costing = costing;
        items_add_envelope(costing->finder, &mail->items, txn, id);
        if (mail->items.needs_links) {
            costing->parsing++;
            link_source_get(links, txn, id, on_links, mail);
        } else {
            count_and_free(mail);
        }
        g_free(txn_take_damage(txn)); /* the run will set that mail aside */
        while (costing->parsing > 0 && link_source_is_busy(links))
            event_base_loop(base, EVLOOP_ONCE);
    }
    while (costing->parsing > 0)
        event_base_loop(base, EVLOOP_ONCE);
    link_source_free(links);
    event_base_free(base);
}

static void print_cost(FILE *out, const char *name, const struct costing *costing)
{
    const struct partial_product *product = costing->product;
    uint64_t cost = product->reuse > 0 ? costing->distinct : costing->lookups;
    uint64_t tests = cost > 0 ? test_point_count(product) * (2 + cost / product->test_every) : 0;

    fprintf(out, "%s: %" PRIu64 " lookups for %" PRIu64 " mails", name, cost, costing->mails);
    if (product->reuse > 0)
        fprintf(out, " (%" PRIu64 " without reuse)", costing->lookups);
    else if (costing->distinct < cost)
        fprintf(out, " (%" PRIu64 " with reuse)", costing->distinct);
    if (tests > 0)
        fprintf(out, ", and about %" PRIu64 " of test points", tests);
    if (product->daily_limit > 0 && cost + tests > product->daily_limit) {
        fprintf(out, "; %" PRIu64 " days at its daily limit",
                (cost + tests + product->daily_limit - 1) / product->daily_limit);
    } else if (product->interval > 0 && cost > 0) {
        g_autofree char *time = duration_format((usec_t)(cost + tests) * product->interval);

        fprintf(out, "; %s at its rate", time);
    }
    fputc('\n', out);
}

bool partial_dry_run(FILE *out, txn_t *txn, const settings_t *settings, const run_t *run,
                     const struct product *product, GError **error)
{
    struct costing costing = {
        .product = product->partial,
        .finder = item_finder_new(settings, product),
        .seen = fingerprints_new(),
    };

    count_mails(&costing, txn, run, name_find(txn, NAME_PRODUCT, product->name));
    fingerprints_free(costing.seen);
    item_finder_free(costing.finder);

    g_autofree char *trouble = costing.trouble;
    if (trouble)
        return fail(error, "%s", trouble);
    if (!txn_check(txn, error))
        return false;
    print_cost(out, product->name, &costing);
    return true;
}
