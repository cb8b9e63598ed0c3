#include "store/official/dispute.h"

#include "store/names.h"
#include "store/official/ledger.h"

/* Either may be an earlier name. */
static bool is_same_product(txn_t *txn, const char *a, const char *b)
{
    return a && name_find(txn, NAME_PRODUCT, a) == name_find(txn, NAME_PRODUCT, b);
}

static void feedback_fields(coder_t *coder, void *record)
{
    struct feedback *feedback = record;

    CODE(coder, text, feedback->run);
    CODE(coder, text, feedback->product);
    CODE(coder, int, feedback->from);
    CODE(coder, int, feedback->to);
    CODE(coder, int, feedback->given);
}

static const struct ledger bundles = { LEDGER_FEEDBACK, "feedback", feedback_fields,
                                       .size = sizeof(struct feedback) };

void feedback_add(txn_t *txn, const struct feedback *feedback)
{
    ledger_put(txn, &bundles, 0, feedback);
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

static void dispute_fields(coder_t *coder, void *record)
{
    struct dispute *dispute = record;

    dispute->number = coder->number;
    CODE(coder, text, dispute->run);
    CODE(coder, text, dispute->product);
    CODE(coder, uint, dispute->mail);
    CODE(coder, text, dispute->period);
    CODE(coder, uint, dispute->late);
    code_signature(coder, &dispute->opened);
    code_signature(coder, &dispute->decided);
    CODE(coder, uint, dispute->state);
    CODE(coder, uint, dispute->verdict);
    CODE(coder, text, dispute->before);
    CODE(coder, text, dispute->after);
    coder->in.damaged |= !dispute->run || !dispute->product;
}

static const struct ledger disputes = { LEDGER_DISPUTES, "dispute", dispute_fields,
                                        .size = sizeof(struct dispute) };

void dispute_put(txn_t *txn, struct dispute *dispute)
{
    ledger_put(txn, &disputes, dispute->number, dispute);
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

static void log_fields(coder_t *coder, void *record)
{
    struct dispute_log *log = record;

    CODE(coder, uint, log->dispute);
    CODE(coder, text, log->name);
    code_signature(coder, &log->attached);
    CODE(coder, span, log->content);
}

static const struct ledger logs = { LEDGER_DISPUTE_LOGS, "log", log_fields,
                                    .size = sizeof(struct dispute_log) };

void dispute_log_add(txn_t *txn, const struct dispute_log *log)
{
    ledger_put(txn, &logs, 0, log);
}

static bool is_log_of(const void *log, const void *dispute)
{
    return ((const struct dispute_log *)log)->dispute == *(const uint64_t *)dispute;
}

GPtrArray *dispute_logs(txn_t *txn, uint64_t dispute)
{
    return ledger_read(txn, &logs, is_log_of, &dispute);
}
