/* table.c - values and cursors. */
#include "store/lmdb/env.h"

static MDB_val val_of_key(const struct key *key)
{
    return (MDB_val){ key->len, (void *)key->bytes };
}

static bool can_read(const txn_t *txn, enum table table)
{
    return !txn->error && txn->store->tables[table] != 0;
}

/* A reader keeps a cursor on each table, which finds a key near the last without a descent. */
static int get(txn_t *txn, enum table table, MDB_val *key, MDB_val *value)
{
    MDB_dbi dbi = txn->store->tables[table];

    if (txn->writes)
        return mdb_get(txn->mdb, dbi, key, value);
    int status = txn->getters[table] ? 0 : mdb_cursor_open(txn->mdb, dbi, &txn->getters[table]);
    MDB_val next = { 0, "" };

    if (status != 0)
        return status;
    /* Keys are mostly asked for in their order, and a step costs far less than a search. */
    if (mdb_cursor_get(txn->getters[table], &next, value, MDB_NEXT) == 0 &&
        next.mv_size == key->mv_size && memcmp(next.mv_data, key->mv_data, key->mv_size) == 0)
        return 0;
    return mdb_cursor_get(txn->getters[table], key, value, MDB_SET);
}

bool table_get(txn_t *txn, enum table table, struct key key, struct span *value)
{
    MDB_val wanted = val_of_key(&key), found = { 0, "" };
    struct overlay *overlay = txn->store->overlay;
    struct span changed;

    *value = span_of("");
    if (overlay && !txn->error && overlay_get(overlay, table, key_span(&key), &changed)) {
        if (changed.data)
            *value = changed;
        return changed.data != NULL;
    }
    if (!can_read(txn, table) || !txn_note(txn, get(txn, table, &wanted, &found)))
        return false;
    *value = (struct span){ found.mv_data, found.mv_size };
    return true;
}

static void put(txn_t *txn, enum table table, const struct key *key, struct span value,
                unsigned flags)
{
    MDB_val name = val_of_key(key), content = { value.len, (void *)(value.data ? value.data : "") };

    if (txn->store->overlay)
        overlay_put(txn, table, key, (struct span){ content.mv_data, content.mv_size });
    else if (!txn->error)
        txn_note(txn, mdb_put(txn->mdb, txn->store->tables[table], &name, &content, flags));
}

void table_put(txn_t *txn, enum table table, struct key key, struct span value)
{
    put(txn, table, &key, value, 0);
}

void table_append(txn_t *txn, enum table table, struct key key, struct span value)
{
    put(txn, table, &key, value, MDB_APPEND);
}

void table_delete(txn_t *txn, enum table table, struct key key)
{
    MDB_val name = val_of_key(&key);

    if (txn->store->overlay)
        overlay_put(txn, table, &key, (struct span){ 0 });
    else if (!txn->error)
        txn_note(txn, mdb_del(txn->mdb, txn->store->tables[table], &name, NULL));
}

uint64_t table_size(txn_t *txn, enum table table)
{
    const struct overlay *overlay = txn->store->overlay;
    MDB_stat stat = { 0 };

    if (can_read(txn, table))
        txn_note(txn, mdb_stat(txn->mdb, txn->store->tables[table], &stat));
    return txn->error ? 0 : stat.ms_entries + (overlay ? overlay_growth(overlay, table) : 0);
}

uint64_t table_last_number(txn_t *txn, enum table table, struct key prefix, size_t width)
{
    g_auto(cursor_t) cursor = cursor_open(txn, table, prefix);

    return cursor_previous(&cursor) ? key_read(cursor.key, prefix.len, width) : 0;
}

bool table_has_any(txn_t *txn, enum table table, struct key prefix)
{
    g_auto(cursor_t) cursor = cursor_open(txn, table, prefix);

    return cursor_next(&cursor);
}

void table_clear(txn_t *txn, enum table table, struct key prefix)
{
    g_auto(cursor_t) cursor = cursor_open(txn, table, prefix);

    while (cursor_next(&cursor))
        cursor_delete(&cursor);
}

uint64_t meta_get(txn_t *txn, const char *name)
{
    return unpack_uint(&(struct unpack){ .rest = table_value(txn, TABLE_META, key_text(name)) });
}

void meta_put(txn_t *txn, const char *name, uint64_t value)
{
    g_autoptr(GString) record = g_string_new(NULL);

    pack_uint(record, value);
    table_put(txn, TABLE_META, key_text(name), span_of_string(record));
}

cursor_t cursor_open(txn_t *txn, enum table table, struct key prefix)
{
    cursor_t cursor = { .txn = txn, .table = table, .prefix = prefix };

    if (can_read(txn, table))
        txn->open_cursors +=
            txn_note(txn, mdb_cursor_open(txn->mdb, txn->store->tables[table], &cursor.mdb));
    return cursor;
}

/* Whether there is an entry there, inside the prefix or not. */
static bool move(cursor_t *cursor, MDB_cursor_op how, const struct key *to)
{
    MDB_val key = to ? val_of_key(to) : (MDB_val){ 0 };
    MDB_val value = { 0, "" }; /* on a damaged page, LMDB may leave it unset */

    cursor->placed = true;
    if (cursor->txn->store->overlay && !cursor->txn->error)
        return overlay_move(cursor, how, to ? key_span(to) : cursor->key);
    if (cursor->txn->error || !cursor->mdb)
        return false;
    int status = mdb_cursor_get(cursor->mdb, &key, &value, how);
    if (status != 0)
        return txn_note(cursor->txn, status);
    cursor->key = (struct span){ key.mv_data, key.mv_size };
    cursor->value = (struct span){ value.mv_data, value.mv_size };
    return true;
}

static bool is_inside(const cursor_t *cursor)
{
    return cursor->key.len >= cursor->prefix.len &&
           memcmp(cursor->key.data, cursor->prefix.bytes, cursor->prefix.len) == 0;
}

bool cursor_seek(cursor_t *cursor, struct key key)
{
    return move(cursor, key.len ? MDB_SET_RANGE : MDB_FIRST, &key) && is_inside(cursor);
}

bool cursor_next(cursor_t *cursor)
{
    if (!cursor->placed)
        return cursor_seek(cursor, cursor->prefix);
    return move(cursor, MDB_NEXT, NULL) && is_inside(cursor);
}

bool cursor_previous(cursor_t *cursor)
{
    MDB_cursor_op how = MDB_PREV;

    if (!cursor->placed) {
        struct key beyond = cursor->prefix;

        while (beyond.len > 0 && ++beyond.bytes[beyond.len - 1] == 0)
            beyond.len--;
        if (beyond.len == 0 || !move(cursor, MDB_SET_RANGE, &beyond))
            how = MDB_LAST;
    }
    return move(cursor, how, NULL) && is_inside(cursor);
}

void cursor_delete(cursor_t *cursor)
{
    if (cursor->txn->store->overlay)
        table_delete(cursor->txn, cursor->table, key_bytes(cursor->key));
    else if (!cursor->txn->error)
        txn_note(cursor->txn, mdb_cursor_del(cursor->mdb, 0));
}

void cursor_close(cursor_t *cursor)
{
    if (!cursor->mdb)
        return;
    /* The end of a writing transaction has freed its cursors. */
    if (cursor->txn->mdb || !cursor->txn->writes)
        mdb_cursor_close(cursor->mdb);
    cursor->txn->open_cursors--;
    cursor->mdb = NULL;
}
