/* status.c - the status of each product in a run, and the conditions that judged its rows. */
#include "store/trials/status.h"

#include "store/fields.h"

static void status_fields(coder_t *coder, void *record)
{
    struct product_status *status = record;

    CODE(coder, uint, status->backlog);
    CODE(coder, uint, status->failing);
    CODE(coder, int, status->last_answer_at);
    CODE(coder, int, status->last_error_at);
    code_chars(coder, status->last_error, sizeof status->last_error);
    CODE(coder, uint, status->backlog_kind);
}

struct product_status status_get(txn_t *txn, uint32_t run, uint16_t product)
{
    struct product_status status = { 0 };

    fields_unpack(status_fields, &status,
                  table_value(txn, TABLE_STATUS, key_product(run, product)));
    return status;
}

void status_put(txn_t *txn, uint32_t run, uint16_t product, const struct product_status *status)
{
    fields_put(txn, TABLE_STATUS, key_product(run, product), status_fields, status);
}

void status_set_backlog_kind(txn_t *txn, uint32_t run, uint16_t product, enum backlog_kind kind)
{
    struct product_status status = status_get(txn, run, product);

    if (status.backlog_kind == kind)
        return;
    status.backlog_kind = kind;
    status_put(txn, run, product, &status);
}

enum {
    CONDITIONS_NONE,
    CONDITIONS_MIXED
};

/* Stored under this name for both tracks. */
static char *name_of_entry(uint32_t run, uint16_t product)
{
    return g_strdup_printf("partial rules %u %u", run, product);
}

/* Release 1.0.0 noted nothing for filters, so only their lack of rows shows that none was judged.
 */
static bool is_unjudged(txn_t *txn, uint32_t run, uint16_t product, uint64_t known)
{
    return known == CONDITIONS_NONE &&
           !table_has_any(txn, TABLE_FULL_RESULTS, key_product(run, product));
}

void judging_note(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions)
{
    g_autofree char *name = name_of_entry(run, product);
    uint64_t known = meta_get(txn, name);

    if (known != conditions && known != (conditions ^ 1) && known != CONDITIONS_MIXED)
        meta_put(txn, name, is_unjudged(txn, run, product, known) ? conditions : CONDITIONS_MIXED);
}

void judging_begin(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions)
{
    g_autofree char *name = name_of_entry(run, product);

    meta_put(txn, name, conditions ^ 1);
}

void judging_end(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions)
{
    g_autofree char *name = name_of_entry(run, product);

    if (meta_get(txn, name) == (conditions ^ 1))
        meta_put(txn, name, conditions);
}

bool judging_agrees(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions)
{
    g_autofree char *name = name_of_entry(run, product);
    uint64_t known = meta_get(txn, name);

    return known == conditions || is_unjudged(txn, run, product, known);
}
