/* partial.c - a trial's lookups, and the test points that made it void. */
#include "report/explain/explain.h"

#include "partial/judge.h"
#include "partial/lookup_types.h"
#include "store/mail/mail.h"

#include <math.h>

char *reply_describe(const struct reply *reply)
{
    if (reply->failure == CAUSE_NONE)
        return lookup_ops_of(reply->type)->describe(reply);

    g_autofree char *words = reply_excerpt(reply->bytes);
    return g_strconcat(cause_text(reply->failure), *words ? ": " : "", words, NULL);
}

char *reason_describe(const struct lookup *lookup)
{
    const struct lookup_ops *ops = lookup_ops_of(lookup->reply.type);

    return lookup->reason.len > 0 && ops->describe_reason ? ops->describe_reason(lookup->reason)
                                                          : NULL;
}

char *finding_describe(const struct finding *finding, const struct product *product)
{
    const struct partial_product *partial = product ? product->partial : NULL;
    GString *text = g_string_new(answer_words[finding->answer]);
    const char *separator = " (";

    if (finding->answer == ANSWER_NONE)
        g_string_append_printf(text, ": %s", cause_text(finding->cause));
    for (unsigned i = 0; partial && i < partial->sublist_count; i++) {
        if (finding->sublists & (UINT32_C(1) << i)) {
            g_string_append_printf(text, "%s%s", separator, partial->sublists[i].name);
            separator = ", ";
        }
    }
    if (*separator == ',')
        g_string_append_c(text, ')');
    if (!isnan(finding->score))
        g_string_append_printf(text, ", score %g", finding->score);
    return g_string_free(text, false);
}

static void put_reply(page_t *page, const struct lookup *lookup)
{
    const struct reply *reply = &lookup->reply;
    g_autofree char *when = time_format(lookup->asked_at);
    g_autofree char *latency = duration_format(reply->latency);
    g_autofree char *tries = g_strdup_printf(" for the last of %u tries", lookup->tries);
    g_autofree char *line = reply_describe(reply);
    g_autofree char *reason = reason_describe(lookup);

    page_put(page, BLOCK_DETAIL, "%s %s; %s%s",
             lookup->reused ? "reused from a lookup at" : "asked at", when, latency,
             lookup->tries > 1 ? tries : "");
    if (reply->failure == CAUSE_NONE || reply->bytes.len > 0)
        page_put(page, BLOCK_DETAIL, "%s", line);
    if (lookup_ops_of(reply->type)->replies_in_text && reply->bytes.len > REPLY_EXCERPT_BYTES)
        page_quote(page, reply->bytes);
    if (reason)
        page_put(page, BLOCK_DETAIL, "TXT %s", reason);
}

static void put_lookup(page_t *page, const struct lookup *lookup, const char *role,
                       const struct product *product)
{
    g_autofree char *finding = finding_describe(&lookup->finding, product);

    page_put(page, BLOCK_LINE, "%s (%s): %s", lookup->item, role, finding);
    if (lookup->tries > 0)
        put_reply(page, lookup);
}

static void put_outcome(page_t *page, const struct partial_row *row, bool is_item)
{
    g_autoptr(GString) line = g_string_new(partial_outcome_words[row->outcome]);
    g_autofree char *wait = duration_format(row->time_to_list * SECOND);

    if (row->outcome == PARTIAL_UNANSWERED)
        g_string_append_printf(line, ": %s", cause_text(row->cause));
    if (row->flags & PARTIAL_UNKNOWN_ORIGIN)
        g_string_append(
            line, is_item ? ": it is not of this product's kind, so it is left out of the rates"
                          : ": its origin is unknown, so it is left out of the rates");
    if (row->outcome == PARTIAL_LISTED)
        g_string_append_printf(line, ": %u of %u %s%s", row->listed_items, row->items,
                               row->items == 1 ? "item" : "items",
                               row->flags & PARTIAL_ALLOWLIST ? ", on an allowlist, so not blocked"
                                                              : "");
    if (row->flags & PARTIAL_LISTED_LATER)
        g_string_append_printf(line, "; listed when asked again after %s", wait);
    page_put(page, BLOCK_LINE, "%s", line->str);
}

/* Shows the first check around the trial that found a fault. */
static void put_failed_check(page_t *page, txn_t *txn, struct trial trial,
                             const struct partial_row *row)
{
    static const char *const roles[] = { "test point, must be listed",
                                         "test point, must be clear" };
    struct health_check check;

    for (uint32_t number = MAX(row->asked.first, 1);
         health_get(txn, trial.run, trial.product, number, &check); number++) {
        if (check.health == CAUSE_NONE)
            continue;
        for (int i = 0; i < TEST_POINT_COUNT; i++)
            if (check.points[i].item)
                put_lookup(page, &check.points[i], roles[i], NULL);
        return;
    }
}

static void put_gaps(page_t *page, const struct evidence *evidence)
{
    if (evidence->problem)
        page_put(page, BLOCK_LINE, "its links could not be read: %s", evidence->problem);
    if (evidence->over_limit > 0)
        page_put(page, BLOCK_LINE, "%u more not asked: the limit on items (max_items) was reached",
                 evidence->over_limit);
    if (evidence->parser_limits != 0)
        page_put(page, BLOCK_LINE,
                 "it may hold more items: a limit on reading its links was reached");
}

/* A vendor is not told what lay behind a hash that it was asked about. */
static void put_trial(page_t *page, txn_t *txn, struct trial trial, const struct product *product,
                      bool for_vendor)
{
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    struct partial_row row;

    partial_row_get(txn, trial, &row);
    put_outcome(page, &row, mail_row_get(txn, trial.mail).flags & MAIL_ITEM);

    const struct evidence *evidence = evidence_read(reader, txn, trial.mail, &row);
    for (size_t i = 0; i < evidence->count; i++) {
        const struct lookup *lookup = &evidence->lookups[i];
        g_autofree char *role = lookup->round == 0 ? g_strdup(source_words[lookup->source])
                                                   : g_strdup_printf("recheck %u", lookup->round);

        put_lookup(page, lookup, role, product);
        if (lookup->plain && !for_vendor)
            page_put(page, BLOCK_DETAIL, "the hash of %s", lookup->plain);
    }
    put_gaps(page, evidence);
    if (row.flags & PARTIAL_VOIDED)
        put_failed_check(page, txn, trial, &row);
}

void explain_partial_trial(page_t *page, txn_t *txn, struct trial trial,
                           const struct product *product)
{
    put_trial(page, txn, trial, product, false);
}

void explain_partial_to_vendor(page_t *page, txn_t *txn, struct trial trial,
                               const struct product *product)
{
    put_trial(page, txn, trial, product, true);
}
