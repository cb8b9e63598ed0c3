/* overlay.c - a sorted tree of changes for each table. */
#include "store/lmdb/env.h"

struct record {
    struct span key, value;
};

struct overlay {
    GTree *changes[TABLE_COUNT]; /* of struct record, each its own key */
    int64_t growth[TABLE_COUNT];
    GStringChunk *bytes; /* of their keys and values */
};

/* LMDB's order. */
static int by_key(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    struct span x = ((const struct record *)a)->key, y = ((const struct record *)b)->key;
    int order = memcmp(x.data, y.data, MIN(x.len, y.len));

    return order ? order : (x.len > y.len) - (x.len < y.len);
}

struct overlay *overlay_new(void)
{
    struct overlay *overlay = g_new0(struct overlay, 1);

    for (enum table table = 0; table < TABLE_COUNT; table++)
        overlay->changes[table] = g_tree_new_full(by_key, NULL, g_free, NULL);
    overlay->bytes = g_string_chunk_new(1 << 16);
    return overlay;
}

void overlay_free(struct overlay *overlay)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        g_tree_unref(overlay->changes[table]);
    g_string_chunk_free(overlay->bytes);
    g_free(overlay);
}

bool overlay_get(struct overlay *overlay, enum table table, struct span key, struct span *value)
{
    const struct record *change =
        g_tree_lookup(overlay->changes[table], &(struct record){ .key = key });

    if (change)
        *value = change->value;
    return change != NULL;
}

static struct span keep(struct overlay *overlay, struct span bytes)
{
    if (bytes.data)
        bytes.data = g_string_chunk_insert_len(overlay->bytes, bytes.data, (gssize)bytes.len);
    return bytes;
}

void overlay_put(txn_t *txn, enum table table, const struct key *key, struct span value)
{
    struct overlay *overlay = txn->store->overlay;
    struct span old;
    bool existed = table_get(txn, table, *key, &old), exists = value.data != NULL;

    if (existed == exists && (!exists || span_equal(old, value)))
        return;

    struct record *change = g_new(struct record, 1);

    *change = (struct record){ keep(overlay, key_span(key)), keep(overlay, value) };
    g_tree_replace(overlay->changes[table], change, change);
    overlay->growth[table] += exists - existed;
}

int64_t overlay_growth(const struct overlay *overlay, enum table table)
{
    return overlay->growth[table];
}

static bool get_stored(cursor_t *cursor, MDB_cursor_op how, struct record *record)
{
    MDB_val key = { record->key.len, (void *)record->key.data }, value;

    if (!cursor->mdb || !txn_note(cursor->txn, mdb_cursor_get(cursor->mdb, &key, &value, how)))
        return false;
    *record = (struct record){ { key.mv_data, key.mv_size }, { value.mv_data, value.mv_size } };
    return true;
}

/* LMDB's cursor is placed anew for each step, since the last key may have been the overlay's. */
static bool step_in_store(cursor_t *cursor, MDB_cursor_op how, struct record *record)
{
    struct span from = record->key;

    if (how != MDB_NEXT && how != MDB_PREV)
        return get_stored(cursor, how, record);

    bool found = get_stored(cursor, MDB_SET_RANGE, record);

    if (how == MDB_PREV)
        return get_stored(cursor, found ? MDB_PREV : MDB_LAST, record);
    return found && (!span_equal(record->key, from) || get_stored(cursor, MDB_NEXT, record));
}

static GTreeNode *step_in_tree(GTree *changes, MDB_cursor_op how, const struct record *from)
{
    if (how == MDB_NEXT)
        return g_tree_upper_bound(changes, from);
    if (how == MDB_FIRST)
        return g_tree_node_first(changes);

    GTreeNode *next = how == MDB_LAST ? NULL : g_tree_lower_bound(changes, from);

    if (how == MDB_SET_RANGE)
        return next;
    return next ? g_tree_node_previous(next) : g_tree_node_last(changes);
}

bool overlay_move(cursor_t *cursor, MDB_cursor_op how, struct span from)
{
    GTree *changes = cursor->txn->store->overlay->changes[cursor->table];
    int direction = how == MDB_PREV || how == MDB_LAST ? -1 : 1;
    struct record record = { .key = from };

    /* A record without a value was deleted, and is stepped over. */
    for (; !record.value.data; how = direction > 0 ? MDB_NEXT : MDB_PREV) {
        GTreeNode *node = step_in_tree(changes, how, &record);
        const struct record *change = node ? g_tree_node_key(node) : NULL;
        bool is_stored = step_in_store(cursor, how, &record);

        if (change && (!is_stored || direction * by_key(change, &record, NULL) <= 0))
            record = *change;
        else if (!is_stored)
            return false;
    }
    cursor->key = record.key;
    cursor->value = record.value;
    return true;
}
