#include "store/hold.h"

#include "store/closing.h"
#include "store/dispute.h"

struct holds {
    GPtrArray *closings; /* only their dates outlast the transaction */
    GHashTable *disputed;
};

struct holds *holds_read(txn_t *txn)
{
    struct holds *holds = g_new(struct holds, 1);
    g_autoptr(GPtrArray) disputes = disputes_all(txn);

    holds->closings = closings_all(txn);
    holds->disputed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < disputes->len; i++) {
        const struct dispute *dispute = disputes->pdata[i];

        if (dispute->state == DISPUTE_OPEN)
            g_hash_table_add(holds->disputed, GUINT_TO_POINTER(dispute->mail));
    }
    return holds;
}

void holds_free(struct holds *holds)
{
    g_ptr_array_unref(holds->closings);
    g_hash_table_unref(holds->disputed);
    g_free(holds);
}

enum hold holds_find(const struct holds *holds, mail_id mail, usec_t arrived)
{
    for (guint i = 0; i < holds->closings->len; i++) {
        const struct closing *closing = holds->closings->pdata[i];

        if (closing->from <= arrived && arrived < closing->to)
            return HOLD_CLOSED_PERIOD;
    }
    return g_hash_table_contains(holds->disputed, GUINT_TO_POINTER(mail)) ? HOLD_OPEN_DISPUTE
                                                                          : HOLD_NONE;
}

bool mail_is_closed(txn_t *txn, mail_id mail)
{
    struct holds *holds = holds_read(txn);
    enum hold hold = holds_find(holds, mail, mail_row_get(txn, mail).arrived);

    holds_free(holds);
    return hold == HOLD_CLOSED_PERIOD;
}
