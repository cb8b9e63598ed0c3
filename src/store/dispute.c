#include "store/dispute.h"

#include "store/ledger.h"

void feedback_add(txn_t *txn, const struct feedback *feedback)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, feedback->run);
    pack_text(packed, feedback->product);
    pack_int(packed, feedback->from);
    pack_int(packed, feedback->to);
    pack_int(packed, feedback->given);
    ledger_put(txn, LEDGER_FEEDBACK, 0, packed);
}

static void unpack_feedback(struct unpack *in, G_GNUC_UNUSED uint64_t number, void *record)
{
    struct feedback *feedback = record;

    feedback->run = unpack_text(in);
    feedback->product = unpack_text(in);
    feedback->from = unpack_int(in);
    feedback->to = unpack_int(in);
    feedback->given = unpack_int(in);
}

usec_t feedback_first_given(txn_t *txn, const char *run, const char *product, usec_t arrived)
{
    g_autoptr(GPtrArray) all =
        ledger_read(txn, LEDGER_FEEDBACK, sizeof(struct feedback), unpack_feedback);

    for (guint i = 0; i < all->len; i++) {
        const struct feedback *feedback = all->pdata[i];

        if (g_strcmp0(feedback->run, run) == 0 && g_strcmp0(feedback->product, product) == 0 &&
            feedback->from <= arrived && arrived < feedback->to)
            return feedback->given;
    }
    return 0;
}

void dispute_put(txn_t *txn, struct dispute *dispute)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, dispute->run);
    pack_text(packed, dispute->product);
    pack_uint(packed, dispute->mail);
    pack_text(packed, dispute->period);
    pack_uint(packed, dispute->late);
    pack_signature(packed, &dispute->opened);
    pack_signature(packed, &dispute->decided);
    pack_uint(packed, dispute->state);
    pack_uint(packed, dispute->verdict);
    pack_text(packed, dispute->before);
    pack_text(packed, dispute->after);
    dispute->number = ledger_put(txn, LEDGER_DISPUTES, dispute->number, packed);
}

static void unpack_dispute(struct unpack *in, uint64_t number, void *record)
{
    struct dispute *dispute = record;

    dispute->number = number;
    dispute->run = unpack_text(in);
    dispute->product = unpack_text(in);
    dispute->mail = (mail_id)unpack_uint(in);
    dispute->period = unpack_text(in);
    dispute->late = unpack_uint(in) != 0;
    dispute->opened = unpack_signature(in);
    dispute->decided = unpack_signature(in);
    dispute->state = (enum dispute_state)unpack_uint(in);
    dispute->verdict = (enum corrected_verdict)unpack_uint(in);
    dispute->before = unpack_text(in);
    dispute->after = unpack_text(in);
    in->damaged |= !dispute->run || !dispute->product;
}

GPtrArray *disputes_all(txn_t *txn)
{
    return ledger_read(txn, LEDGER_DISPUTES, sizeof(struct dispute), unpack_dispute);
}

const char *dispute_state_word(enum dispute_state state)
{
    if (state == DISPUTE_OPEN)
        return "open";
    return state == DISPUTE_REJECTED ? "rejected" : "accepted";
}

void dispute_log_add(txn_t *txn, const struct dispute_log *log)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_uint(packed, log->dispute);
    pack_text(packed, log->name);
    pack_signature(packed, &log->attached);
    pack_span(packed, log->content);
    ledger_put(txn, LEDGER_DISPUTE_LOGS, 0, packed);
}

static void unpack_log(struct unpack *in, G_GNUC_UNUSED uint64_t number, void *record)
{
    struct dispute_log *log = record;

    log->dispute = unpack_uint(in);
    log->name = unpack_text(in);
    log->attached = unpack_signature(in);
    log->content = unpack_span(in);
}

GPtrArray *dispute_logs(txn_t *txn, uint64_t dispute)
{
    GPtrArray *logs = ledger_read(txn, LEDGER_DISPUTE_LOGS, sizeof(struct dispute_log), unpack_log);

    for (guint i = logs->len; i-- > 0;)
        if (((const struct dispute_log *)logs->pdata[i])->dispute != dispute)
            g_ptr_array_remove_index(logs, i);
    return logs;
}
