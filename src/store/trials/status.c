/* status.c - the health and backlog of products, by (run, product). */
#include "store/trials/status.h"

#include "store/lmdb/table.h"

struct product_status status_get(txn_t *txn, uint32_t run, uint16_t product)
{
    struct key key = key_product(run, product);
    struct product_status status = { 0 };
    struct unpack in = { 0 };

    table_get(txn, TABLE_STATUS, &key, &in.rest);
    status.backlog = unpack_uint(&in);
    status.failing = unpack_uint(&in);
    status.last_answer_at = unpack_int(&in);
    status.last_error_at = unpack_int(&in);
    g_strlcpy(status.last_error, unpack_string(&in), sizeof status.last_error);
    status.backlog_kind = (enum backlog_kind)unpack_uint(&in);
    return status;
}

void status_put(txn_t *txn, uint32_t run, uint16_t product, const struct product_status *status)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct key key = key_product(run, product);

    pack_uint(out, status->backlog);
    pack_uint(out, status->failing);
    pack_int(out, status->last_answer_at);
    pack_int(out, status->last_error_at);
    pack_text(out, status->last_error);
    pack_uint(out, status->backlog_kind);
    table_put(txn, TABLE_STATUS, &key, span_of_string(out));
}

void status_set_backlog_kind(txn_t *txn, uint32_t run, uint16_t product, enum backlog_kind kind)
{
    struct product_status status = status_get(txn, run, product);

    if (status.backlog_kind == kind)
        return;
    status.backlog_kind = kind;
    status_put(txn, run, product, &status);
}
