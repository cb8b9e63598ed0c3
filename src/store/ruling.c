#include "store/ruling.h"

#include "store/dispute.h"
#include "store/ledger.h"

void outage_put(txn_t *txn, struct outage *outage)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, outage->product);
    pack_int(packed, outage->from);
    pack_int(packed, outage->to);
    pack_signature(packed, &outage->accepted);
    pack_signature(packed, &outage->revoked);
    outage->number = ledger_put(txn, LEDGER_OUTAGES, outage->number, packed);
}

static void unpack_outage(struct unpack *in, uint64_t number, void *record)
{
    struct outage *outage = record;

    outage->number = number;
    outage->product = unpack_text(in);
    outage->from = unpack_int(in);
    outage->to = unpack_int(in);
    outage->accepted = unpack_signature(in);
    outage->revoked = unpack_signature(in);
    in->damaged |= !outage->product;
}

GPtrArray *outages_all(txn_t *txn)
{
    return ledger_read(txn, LEDGER_OUTAGES, sizeof(struct outage), unpack_outage);
}

GPtrArray *outages_standing(txn_t *txn, const char *product)
{
    GPtrArray *outages = outages_all(txn);

    for (guint i = outages->len; i-- > 0;) {
        const struct outage *outage = outages->pdata[i];

        if (outage->revoked.when != 0 ||
            (product && g_ascii_strcasecmp(outage->product, product) != 0))
            g_ptr_array_remove_index(outages, i);
    }
    return outages;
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
    g_autoptr(GPtrArray) disputes = disputes_all(txn);
    mail_id last = 0;

    g_ptr_array_sort(disputes, by_mail);
    for (guint i = 0; i < disputes->len; i++) {
        const struct dispute *dispute = disputes->pdata[i];
        struct correction correction = { dispute->mail, dispute->verdict, dispute->number };

        if (dispute->state == DISPUTE_TRIAL_CORRECTED && dispute->mail != last &&
            g_str_equal(dispute->run, run) && g_str_equal(dispute->product, product)) {
            g_ptr_array_add(corrections, g_memdup2(&correction, sizeof correction));
            last = dispute->mail;
        }
    }
    return corrections;
}

void withdrawal_add(txn_t *txn, const struct withdrawal *withdrawal)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, withdrawal->product);
    pack_int(packed, withdrawal->effective);
    pack_uint(packed, withdrawal->technical);
    pack_signature(packed, &withdrawal->decided);
    ledger_put(txn, LEDGER_WITHDRAWALS, 0, packed);
}

static void unpack_withdrawal(struct unpack *in, G_GNUC_UNUSED uint64_t number, void *record)
{
    struct withdrawal *withdrawal = record;

    withdrawal->product = unpack_text(in);
    withdrawal->effective = unpack_int(in);
    withdrawal->technical = unpack_uint(in) != 0;
    withdrawal->decided = unpack_signature(in);
    in->damaged |= !withdrawal->product;
}

GPtrArray *withdrawals_all(txn_t *txn)
{
    return ledger_read(txn, LEDGER_WITHDRAWALS, sizeof(struct withdrawal), unpack_withdrawal);
}

bool withdrawal_get(txn_t *txn, const char *product, struct withdrawal *withdrawal)
{
    g_autoptr(GPtrArray) all = withdrawals_all(txn);

    for (guint i = all->len; i-- > 0;) {
        const struct withdrawal *each = all->pdata[i];

        if (g_ascii_strcasecmp(each->product, product) == 0) {
            *withdrawal = *each;
            return each->effective != WITHDRAWAL_UNDONE;
        }
    }
    return false;
}
