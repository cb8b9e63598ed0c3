#include "store/official/dispute.h"

#include "store/names.h"
#include "store/official/ledger.h"

/* Either may be an earlier name. */
static bool is_same_product(txn_t *txn, const char *a, const char *b)
{
    return a && name_find(txn, NAME_PRODUCT, a) == name_find(txn, NAME_PRODUCT, b);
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

static const struct ledger bundles = { LEDGER_FEEDBACK, "feedback", sizeof(struct feedback),
                                       unpack_feedback };

void feedback_add(txn_t *txn, const struct feedback *feedback)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, feedback->run);
    pack_text(packed, feedback->product);
    pack_int(packed, feedback->from);
    pack_int(packed, feedback->to);
    pack_int(packed, feedback->given);
    ledger_put(txn, &bundles, 0, packed);
}

usec_t feedback_first_given(txn_t *txn, const char *run, const char *product, usec_t arrived)
{
    g_autoptr(GPtrArray) all = ledger_read(txn, &bundles, NULL, NULL);

    for (guint i = 0; i < all->len; i++) {
        const struct feedback *feedback = all->pdata[i];

        if (g_strcmp0(feedback->run, run) == 0 &&
            is_same_product(txn, feedback->product, product) && feedback->from <= arrived &&
            arrived < feedback->to)
            return feedback->given;
    }
    return 0;
}

usec_t feedback_covered_until(txn_t *txn, const char *run, const char *product)
{
    g_autoptr(GPtrArray) all = ledger_read(txn, &bundles, NULL, NULL);
    usec_t until = 0;

    for (guint i = 0; i < all->len; i++) {
        const struct feedback *feedback = all->pdata[i];

        if (g_strcmp0(feedback->run, run) == 0 && is_same_product(txn, feedback->product, product))
            until = MAX(until, feedback->to);
    }
    return until;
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

static const struct ledger disputes = { LEDGER_DISPUTES, "dispute", sizeof(struct dispute),
                                        unpack_dispute };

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
    dispute->number = ledger_put(txn, &disputes, dispute->number, packed);
}

GPtrArray *disputes_all(txn_t *txn)
{
    return ledger_read(txn, &disputes, NULL, NULL);
}

struct dispute *dispute_choose(txn_t *txn, const char *number, GError **error)
{
    return ledger_choose(txn, &disputes, number, error);
}

/* By mail, and for one mail the latest first. A trial has one open dispute at a time, so the
 * numbers give the order of the decisions. */
static int by_mail(const void *a, const void *b)
{
    const struct dispute *x = *(const void *const *)a, *y = *(const void *const *)b;

    if (x->mail != y->mail)
        return x->mail < y->mail ? -1 : 1;
    return (x->number < y->number) - (x->number > y->number);
}

GPtrArray *corrections_of(txn_t *txn, const char *run, const char *product)
{
    GPtrArray *corrections = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) all = disputes_all(txn);
    mail_id last = 0;

    g_ptr_array_sort(all, by_mail);
    for (guint i = 0; i < all->len; i++) {
        const struct dispute *dispute = all->pdata[i];
        struct correction correction = { dispute->mail, dispute->verdict, dispute->number };

        if (dispute->state == DISPUTE_TRIAL_CORRECTED && dispute->mail != last &&
            g_str_equal(dispute->run, run) && is_same_product(txn, dispute->product, product)) {
            g_ptr_array_add(corrections, g_memdup2(&correction, sizeof correction));
            last = dispute->mail;
        }
    }
    return corrections;
}

const char *dispute_state_word(enum dispute_state state)
{
    if (state == DISPUTE_OPEN)
        return "open";
    return state == DISPUTE_REJECTED ? "rejected" : "accepted";
}

static void unpack_log(struct unpack *in, G_GNUC_UNUSED uint64_t number, void *record)
{
    struct dispute_log *log = record;

    log->dispute = unpack_uint(in);
    log->name = unpack_text(in);
    log->attached = unpack_signature(in);
    log->content = unpack_span(in);
}

static const struct ledger logs = { LEDGER_DISPUTE_LOGS, "log", sizeof(struct dispute_log),
                                    unpack_log };

void dispute_log_add(txn_t *txn, const struct dispute_log *log)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_uint(packed, log->dispute);
    pack_text(packed, log->name);
    pack_signature(packed, &log->attached);
    pack_span(packed, log->content);
    ledger_put(txn, &logs, 0, packed);
}

static bool is_log_of(const void *log, const void *dispute)
{
    return ((const struct dispute_log *)log)->dispute == *(const uint64_t *)dispute;
}

GPtrArray *dispute_logs(txn_t *txn, uint64_t dispute)
{
    return ledger_read(txn, &logs, is_log_of, &dispute);
}
