/* table.h - keys, values and cursors, for src/store alone. */
#ifndef STORE_LMDB_TABLE_H
#define STORE_LMDB_TABLE_H

#include "base/outcome.h"
#include "base/pack.h"
#include "store/store.h"

#include <lmdb.h>

/* Their names are in store.c. */
enum table {
    TABLE_META,
    TABLE_FEEDS,
    TABLE_FLOW,
    TABLE_MAILS,
    TABLE_LABELS,
    TABLE_BODIES,
    TABLE_DIGESTS,
    TABLE_HISTORY,
    TABLE_RULINGS,
    TABLE_PRODUCTS,
    TABLE_RUNS,
    TABLE_ENTRIES,
    TABLE_LIVE,
    TABLE_HELD,
    TABLE_STATUS,
    TABLE_COPIES,
    TABLE_GAPS,
    TABLE_ADDITIONS,
    TABLE_FULL_RESULTS,
    TABLE_FULL_EVENTS,
    TABLE_FULL_DUE,
    TABLE_FULL_STRAYS,
    TABLE_LINKS,
    TABLE_PARTIAL_RESULTS,
    TABLE_PARTIAL_EVIDENCE,
    TABLE_PARTIAL_DUE,
    TABLE_PARTIAL_HEALTH,
    TABLE_PARTIAL_VOID,
    TABLE_PARTIAL_QUOTA,
    TABLE_IMAP_MARKS,
    TABLE_TRAPS,
    TABLE_CAMPAIGNS,
    TABLE_SKETCHES,
    TABLE_LESSONS,
    TABLE_SUMMARIES,
    TABLE_DAMAGE,
    TABLE_RULE_HITS,
    TABLE_PLACES,
    TABLE_MESSAGES,
    TABLE_FIRST_ROWS,
    TABLE_BOILERPLATE,
    TABLE_SPECIMENS,
    TABLE_COUNT
};

/* Numbers are big-endian, so that keys sort by them. Start from { 0 } or key_number. */
struct key {
    size_t len;
    uint8_t bytes[120];
};

void key_add_number(struct key *key, uint64_t number, size_t width);
void key_add_bytes(struct key *key, struct span bytes);
struct key key_number(uint64_t number, size_t width);
struct key key_text(const char *text);
struct key key_product(uint32_t run, uint16_t product); /* the start of key_trial */
struct key key_trial(struct trial trial);

static inline struct span key_span(const struct key *key)
{
    return (struct span){ (const char *)key->bytes, key->len };
}

enum {
    KEY_PRODUCT_SIZE = 6
};

/* The number of that width at offset; 0 if the key is too short. */
static inline uint64_t key_read(struct span key, size_t offset, size_t width)
{
    uint64_t number = 0;

    for (size_t i = offset; offset + width <= key.len && i < offset + width; i++)
        number = number << 8 | (uint8_t)key.data[i];
    return number;
}

/* A fixed-size row is a struct without padding. A shorter one reads as ending in zeros, so a
 * field can be added at the end. */
static inline void row_read(void *row, size_t size, struct span value)
{
    if (value.len >= size) {
        memcpy(row, value.data, size);
    } else {
        memset(row, 0, size);
        memcpy(row, value.data, value.len);
    }
}

#define ROW_SPAN(row) ((struct span){ (const char *)(row), sizeof *(row) })

bool table_get(txn_t *txn, enum table table, const struct key *key, struct span *value);
bool table_has(txn_t *txn, enum table table, const struct key *key);
void table_put(txn_t *txn, enum table table, const struct key *key, struct span value);
void table_delete(txn_t *txn, enum table table, const struct key *key);

/* Reads a fixed-size row, which is all zeros if the key is missing. */
bool table_get_row(txn_t *txn, enum table table, const struct key *key, void *row, size_t size);

/* For a key above all others: faster, and fills its pages. */
void table_append(txn_t *txn, enum table table, const struct key *key, struct span value);

uint64_t table_size(txn_t *txn, enum table table);

/* The number that starts the last key; 0 in an empty table. */
uint64_t table_last_number(txn_t *txn, enum table table, size_t width);

/* A number by name, in TABLE_META; 0 if it was never set. */
uint64_t meta_get(txn_t *txn, const char *name);
void meta_put(txn_t *txn, const char *name, uint64_t value);

/* Walks the keys that start with a prefix: g_auto(cursor_t) c = cursor_open(...), and then
 * while (cursor_next(&c)). Close it before its transaction ends. */
typedef struct cursor {
    struct span key, value;

    txn_t *txn;
    enum table table;
    MDB_cursor *mdb;
    struct key prefix;
    bool placed;
} cursor_t;

cursor_t cursor_open(txn_t *txn, enum table table, const struct key *prefix); /* NULL: all */
bool cursor_next(cursor_t *cursor);
bool cursor_previous(cursor_t *cursor);                    /* starts at the last */
bool cursor_seek(cursor_t *cursor, const struct key *key); /* to the first at or after key */
void cursor_delete(cursor_t *cursor);                      /* cursor_next then gives the next */
void cursor_close(cursor_t *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cursor_t, cursor_close)

#endif
