/* dossier.c - every change to a full trial is an event, and its row is what the judge makes of
 * all of them. So run and rescore cannot disagree. */
#include "relay/dossier.h"

#include "mail/header.h"
#include "parser/confined.h"
#include "relay/fair_copy.h"
#include "relay/rules/excused.h"
#include "relay/rules/rule_list.h"
#include "store/official/guard.h"
#include "store/trials/copies.h"

static struct span span_or_empty(GBytes *bytes)
{
    return bytes ? span_of_bytes(bytes) : span_of("");
}

static GBytes *header_as_sent(txn_t *txn, const dossier_t *dossier, const copy_plan_t *plan)
{
    if (!copy_is_unwrapped(plan))
        return copy_apply(plan, span_of_bytes(dossier->header));

    g_autoptr(GBytes) content = mail_content(txn, dossier->trial.mail);
    g_autoptr(GBytes) copy = copy_apply(plan, span_of_bytes(content));
    bool is_pruned = mail_row_get(txn, dossier->trial.mail).flags & MAIL_PRUNED;

    return g_bytes_new_from_bytes(copy, 0, is_pruned ? 0 : header_section(span_of_bytes(copy)).len);
}

static void read_headers(txn_t *txn, dossier_t *dossier)
{
    g_autoptr(copy_plan_t) plan = fair_copy_find(txn, dossier->trial.run, dossier->trial.mail);

    dossier->header = mail_header(txn, dossier->trial.mail);
    if (!plan)
        txn_damaged(txn, "mail %u was sent, but how is not on record", dossier->trial.mail);
    else if (txn_check(txn, NULL))
        dossier->sent = header_as_sent(txn, dossier, plan);
}

/* Release 1.0.0 did not store what kind of return each was. */
static void read_notices(txn_t *txn, const GPtrArray *events)
{
    for (guint i = 0; i < events->len; i++) {
        struct full_event *event = events->pdata[i];
        enum notice notice = NOTICE_NONE;

        if (event->kind != EVENT_RETURNED || event->notice != NOTICE_UNREAD)
            continue;
        if (event->id_place != ID_IN_HEADER)
            g_array_unref(confined_read_return(txn, event->text, event->sender, &notice));
        event->notice = notice;
    }
}

/* Such an answer is judged beside the header that was sent. */
static bool may_hold_mail(const struct full_event *event)
{
    return event->answer.len > 0 && event->transport != TRANSPORT_SPAMD &&
           event->transport != TRANSPORT_RSPAMD;
}

dossier_t dossier_read(txn_t *txn, struct trial trial)
{
    dossier_t dossier = { .trial = trial, .gaps = gaps_get(txn, trial.run, trial.mail) };

    dossier.begun = full_row_get(txn, trial, &dossier.row);
    if (dossier.row.flags & FULL_HAS_RETURN)
        read_headers(txn, &dossier);
    dossier.events = journal_read(txn, &dossier.row, span_or_empty(dossier.header));
    read_notices(txn, dossier.events);
    for (guint i = 0; i < dossier.events->len && !dossier.header; i++)
        if (may_hold_mail(dossier.events->pdata[i]))
            read_headers(txn, &dossier);
    return dossier;
}

void dossier_clear(dossier_t *dossier)
{
    g_clear_pointer(&dossier->events, g_ptr_array_unref);
    g_clear_pointer(&dossier->header, g_bytes_unref);
    g_clear_pointer(&dossier->sent, g_bytes_unref);
}

struct full_verdict dossier_judge(const dossier_t *dossier, const struct full_product *product)
{
    struct full_verdict verdict =
        judge_full(dossier->events, span_or_empty(dossier->sent), product);

    verdict_excuse(&verdict, dossier->gaps, span_or_empty(dossier->sent), product);
    verdict.row.last_event = dossier->row.last_event;
    return verdict;
}

bool dossier_is_closed(txn_t *txn, struct trial trial)
{
    struct full_row row;

    return guard_keeps_trial(txn, trial) && full_row_get(txn, trial, &row) &&
           row.outcome != FULL_PENDING;
}

static void store_rules(txn_t *txn, const dossier_t *dossier, struct full_verdict verdict,
                        const struct full_product *product)
{
    g_auto(rule_list_t) list = applied_rules(&verdict, span_or_empty(dossier->sent), product);
    g_autoptr(GString) packed = g_string_new(NULL);

    for (guint i = 0; i < list.hits->len; i++) {
        struct rule_hit hit = g_array_index(list.hits, struct rule_hit, i);

        if (!(hit.points > 0 && rule_is_excused(dossier->gaps, hit.name)))
            rule_hit_pack(packed, hit);
    }
    rule_hits_put(txn, dossier->trial,
                  list.is_known ? &(struct rule_hits){ list.threshold, span_of_string(packed) }
                                : NULL);
}

void dossier_update(txn_t *txn, dossier_t *dossier, const struct full_event *event,
                    const struct full_product *product)
{
    struct full_row old = dossier->row;

    if (dossier_is_closed(txn, dossier->trial)) {
        /* A filter's rule hits change no official figure, so missing ones may be added. */
        if (product && !event && !rule_hits_get(txn, dossier->trial, &(struct rule_hits){ 0 }))
            store_rules(txn, dossier, dossier_judge(dossier, product), product);
        return;
    }
    if (event) {
        if (event->kind == EVENT_RETURNED)
            dossier->row.flags |= FULL_HAS_RETURN;
        if (!dossier->header && (event->kind == EVENT_RETURNED || may_hold_mail(event)))
            read_headers(txn, dossier);
        journal_add(txn, dossier->trial, &dossier->row, event, span_or_empty(dossier->header));
        g_ptr_array_add(dossier->events, g_memdup2(event, sizeof *event));
    }
    if (product) {
        struct full_verdict verdict = dossier_judge(dossier, product);

        dossier->row = verdict.row;
        if (verdict.decider || old.outcome != FULL_PENDING)
            store_rules(txn, dossier, verdict, product);
    }
    if (!full_rows_equal(&old, &dossier->row))
        full_row_put(txn, dossier->trial, &old, &dossier->row);
}

GBytes *dossier_as_sent(txn_t *txn, const dossier_t *dossier)
{
    g_autoptr(copy_plan_t) plan = fair_copy_find(txn, dossier->trial.run, dossier->trial.mail);
    g_autoptr(GBytes) content = mail_content(txn, dossier->trial.mail);

    for (guint i = dossier->events->len; plan && txn_check(txn, NULL) && i-- > 0;) {
        const struct full_event *event = dossier->events->pdata[i];

        if (event->kind == EVENT_BEGUN) {
            g_autoptr(GBytes) copy = copy_apply(plan, span_of_bytes(content));
            GString *whole = g_string_new(NULL);

            span_append(whole, event->text);
            span_append(whole, span_of_bytes(copy));
            return g_string_free_to_bytes(whole);
        }
    }
    return NULL;
}
