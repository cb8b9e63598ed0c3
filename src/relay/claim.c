/* claim.c - runs on the writer's thread, so that unpacking a large mail never holds up the loop. */
#include "relay/claim.h"

#include "store/trials/judging.h"

static struct trial trial_at(const struct claim *claim, const GArray *mails, guint index)
{
    return (struct trial){ claim->run, claim->number, g_array_index(mails, mail_id, index) };
}

static usec_t first_due(txn_t *txn, const struct claim *claim, enum full_wait wait,
                        struct trial *trial)
{
    usec_t due;

    *trial = (struct trial){ claim->run, claim->number, 0 };
    return full_first_due(txn, claim->run, claim->number, wait, &trial->mail, &due) ? due : NEVER;
}

/* They are made again at no cost. */
static void end_open_attempts(txn_t *txn, const struct claim *claim)
{
    struct full_event cut = {
        .kind = EVENT_ENDED, .at = claim->now, .result = SMTP_OUR_FAULT, .reply = "the lab stopped"
    };
    struct full_row row;

    for (struct trial trial; first_due(txn, claim, WAIT_REPLY, &trial) != NEVER;)
        attempt_record(txn, claim->product, trial, &cut, &row);
}

static void expire(txn_t *txn, struct claim *claim)
{
    struct trial trial;

    for (unsigned done = 0;; done++) {
        claim->next_deadline = first_due(txn, claim, WAIT_RETURN, &trial);
        if (claim->next_deadline > claim->now.clock || done == CLAIM_MOST_TRIALS)
            return;
        claim->settled += attempt_expire(txn, claim->product, trial, claim->now);
    }
}

/* Returns the size of the mail that is now in memory. */
static size_t begin(txn_t *txn, struct claim *claim, struct trial trial)
{
    struct attempt *attempt =
        attempt_begin(txn, claim->settings, claim->product, trial, claim->now);

    if (!attempt)
        return 0;
    g_queue_push_tail(&claim->attempts, attempt);
    return g_bytes_get_size(attempt->content);
}

static void begin_retries(txn_t *txn, struct claim *claim)
{
    struct trial trial;

    for (struct room used = { 0 };; used.mails++) {
        claim->next_retry = first_due(txn, claim, WAIT_RETRY, &trial);
        if (claim->next_retry > claim->now.clock || used.mails == claim->retries.mails ||
            used.bytes >= claim->retries.bytes)
            return;
        used.bytes += begin(txn, claim, trial);
    }
}

void claim_write(txn_t *txn, void *job)
{
    struct claim *claim = job;
    struct full_row row;

    g_queue_clear_full(&claim->attempts, (GDestroyNotify)attempt_free);
    claim->settled = 0;
    judging_note(txn, claim->run, claim->number, claim->product->rules);
    if (claim->recover)
        end_open_attempts(txn, claim);
    for (guint i = 0; i < claim->revise->len; i++)
        claim->settled +=
            attempt_record(txn, claim->product, trial_at(claim, claim->revise, i), NULL, &row);
    expire(txn, claim);
    begin_retries(txn, claim);
    for (guint i = 0; i < claim->fresh->len; i++)
        begin(txn, claim, trial_at(claim, claim->fresh, i));
}

void claim_free(struct claim *claim)
{
    g_queue_clear_full(&claim->attempts, (GDestroyNotify)attempt_free);
    g_array_unref(claim->revise);
    g_array_unref(claim->fresh);
    settings_unref(claim->settings);
    g_free(claim);
}
