/* attempt.c - the start and the end of an attempt, and of the wait that follows. */
#include "relay/attempt.h"

#include "relay/stamp.h"
#include "store/mail/damage.h"

struct attempt *attempt_new(const settings_t *settings, const struct full_product *product,
                            copy_plan_t *plan, GBytes *content, struct trial_id id)
{
    struct attempt *attempt = g_new(struct attempt, 1);
    struct stamp stamp = { id.text,
                           &plan->origin,
                           plan->sender,
                           plan->recipient,
                           plan->arrived ? plan->arrived : wall_now(),
                           plan->by_tls };

    *attempt = (struct attempt){
        .id = id, .plan = plan, .stamp = stamp_format(settings, product, &stamp), .content = content
    };
    return attempt;
}

static void give_up(txn_t *txn, struct trial trial, struct moment now, const char *why)
{
    struct full_event end = {
        .kind = EVENT_ENDED, .at = now, .result = SMTP_OUR_FAULT, .reply = why, .last_try = true
    };
    struct full_row row;

    if (!full_stop_waiting(txn, trial, &row))
        return;
    journal_add(txn, trial, &row, &end, span_of(""));
    full_row_put(txn, trial, &row, &row);
}

bool attempt_set_aside(txn_t *txn, struct trial trial, struct moment now)
{
    g_autofree char *damage = txn_take_damage(txn);

    if (!damage)
        return false;
    damage_note(txn, trial.mail, damage);
    give_up(txn, trial, now, damage);
    return true;
}

struct transport_mail attempt_mail(const struct attempt *attempt)
{
    const copy_plan_t *plan = attempt->plan;

    return (struct transport_mail){ attempt->id.text,        plan->sender,
                                    plan->recipient,         &plan->origin,
                                    span_of(attempt->stamp), attempt->content };
}

struct attempt *attempt_draft(txn_t *txn, const settings_t *settings,
                              const struct full_product *product, struct trial trial)
{
    g_autoptr(GBytes) stored = mail_content(txn, trial.mail);
    g_autoptr(copy_plan_t) plan = fair_copy_find(txn, trial.run, trial.mail);
    struct trial_id id = trial_id_of(txn, trial);

    if (!plan)
        plan = fair_copy_plan(txn, settings, trial.mail, span_of_bytes(stored));
    if (!txn_check(txn, NULL))
        return NULL;
    GBytes *content = copy_apply(plan, span_of_bytes(stored));
    struct attempt *attempt = attempt_new(settings, product, g_steal_pointer(&plan), content, id);
    attempt->trial = trial;
    return attempt;
}

struct attempt *attempt_of_trial(txn_t *txn, const settings_t *settings,
                                 const struct full_product *product, struct trial trial)
{
    struct attempt *attempt = attempt_draft(txn, settings, product, trial);

    if (attempt)
        fair_copy_keep(txn, trial.run, trial.mail, attempt->plan);
    return attempt;
}

struct attempt *attempt_begin(txn_t *txn, const settings_t *settings,
                              const struct full_product *product, struct trial trial,
                              struct moment now, struct attempt **draft)
{
    g_auto(dossier_t) dossier = dossier_read(txn, trial);
    bool is_pruned = mail_row_get(txn, trial.mail).flags & MAIL_PRUNED;

    if (attempt_set_aside(txn, trial, now) || (dossier.begun && dossier.row.wait != WAIT_RETRY))
        return NULL;
    if (is_pruned) {
        give_up(txn, trial, now, "the mail was pruned while its run was abandoned");
        return NULL;
    }
    /* Since the draft was made, another product's attempt may have stored another copy. */
    struct attempt *attempt = *draft && fair_copy_keep(txn, trial.run, trial.mail, (*draft)->plan)
                                  ? g_steal_pointer(draft)
                                  : attempt_of_trial(txn, settings, product, trial);
    if (!attempt) {
        attempt_set_aside(txn, trial, now);
        return NULL;
    }
    attempt->is_first = !dossier.begun;
    attempt->is_last = dossier.row.attempts >= product->retries;

    struct full_event begun = { .kind = EVENT_BEGUN, .at = now, .text = span_of(attempt->stamp) };
    dossier_update(txn, &dossier, &begun, product);
    return attempt;
}

void attempt_free(struct attempt *attempt)
{
    copy_plan_free(attempt->plan);
    g_free(attempt->stamp);
    g_bytes_unref(attempt->content);
    g_free(attempt);
}

bool attempt_record(txn_t *txn, const struct full_product *product, struct trial trial,
                    const struct full_event *event, struct full_row *row)
{
    struct moment now = event ? event->at : journal_clock(txn);
    g_auto(dossier_t) dossier = dossier_read(txn, trial);
    bool was_pending = dossier.row.outcome == FULL_PENDING;

    dossier_update(txn, &dossier, event, product);
    if (attempt_set_aside(txn, trial, now))
        dossier.row = (struct full_row){ 0 };
    *row = dossier.row;
    return was_pending && row->outcome != FULL_PENDING;
}

bool attempt_expire(txn_t *txn, const struct full_product *product, struct trial trial,
                    struct moment now)
{
    g_auto(dossier_t) dossier = dossier_read(txn, trial);
    struct full_event expired = { .kind = EVENT_EXPIRED, .at = now };

    /* The deadline may have been made longer since. */
    dossier_update(txn, &dossier, NULL, product);
    if (dossier.row.wait == WAIT_RETURN && dossier.row.due <= now.clock)
        dossier_update(txn, &dossier, &expired, product);
    return attempt_set_aside(txn, trial, now) || dossier.row.outcome != FULL_PENDING;
}
