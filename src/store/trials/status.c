/* status.c - the status of each product in a run, and the conditions that judged its rows. */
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

enum {
    CONDITIONS_NONE,
    CONDITIONS_MIXED
};

/* Stored under this name for both tracks. */
static char *name_of_entry(uint32_t run, uint16_t product)
{
    return g_strdup_printf("partial rules %u %u", run, product);
}

static bool has_rows(txn_t *txn, enum table table, uint32_t run, uint16_t product)
{
    struct key prefix = key_product(run, product);
    g_auto(cursor_t) rows = cursor_open(txn, table, &prefix);

    return cursor_next(&rows);
}

void judging_note(txn_t *txn, uint32_t run, uint16_t product, uint64_t conditions)
{
    g_autofree char *name = name_of_entry(run, product);
    uint64_t known = meta_get(txn, name);

    if (known != conditions && known != (conditions ^ 1) && known != CONDITIONS_MIXED)
        meta_put(txn, name,
                 known == CONDITIONS_NONE && !has_rows(txn, TABLE_FULL_RESULTS, run, product)
                     ? conditions
                     : CONDITIONS_MIXED);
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

    return known == conditions ||
           (known == CONDITIONS_NONE && !has_rows(txn, TABLE_FULL_RESULTS, run, product));
}
