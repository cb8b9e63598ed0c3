/* table.h - keys, values and cursors, for src/store alone. */
#ifndef STORE_LMDB_TABLE_H
#define STORE_LMDB_TABLE_H

#include "base/outcome.h"
#include "base/pack.h"
#include "store/store.h"

#include <lmdb.h>

/* Each with the name under which it is stored. */
#define TABLES(ROW)                                                                                \
    ROW(TABLE_META, "meta")                                                                        \
    ROW(TABLE_FEEDS, "feeds")                                                                      \
    ROW(TABLE_FLOW, "flow")                                                                        \
    ROW(TABLE_MAILS, "mails")                                                                      \
    ROW(TABLE_LABELS, "labels")                                                                    \
    ROW(TABLE_BODIES, "bodies")                                                                    \
    ROW(TABLE_DIGESTS, "digests")                                                                  \
    ROW(TABLE_HISTORY, "history")                                                                  \
    ROW(TABLE_RULINGS, "rulings")                                                                  \
    ROW(TABLE_PRODUCTS, "products")                                                                \
    ROW(TABLE_RUNS, "runs")                                                                        \
    ROW(TABLE_ENTRIES, "entries")                                                                  \
    ROW(TABLE_LIVE, "live")                                                                        \
    ROW(TABLE_HELD, "held")                                                                        \
    ROW(TABLE_STATUS, "status")                                                                    \
    ROW(TABLE_COPIES, "copies")                                                                    \
    ROW(TABLE_GAPS, "gaps")                                                                        \
    ROW(TABLE_ADDITIONS, "additions")                                                              \
    ROW(TABLE_FULL_RESULTS, "full_results")                                                        \
    ROW(TABLE_FULL_EVENTS, "full_events")                                                          \
    ROW(TABLE_FULL_DUE, "full_due")                                                                \
    ROW(TABLE_FULL_STRAYS, "full_strays")                                                          \
    ROW(TABLE_LINKS, "links")                                                                      \
    ROW(TABLE_PARTIAL_RESULTS, "partial_results")                                                  \
    ROW(TABLE_PARTIAL_EVIDENCE, "partial_evidence")                                                \
    ROW(TABLE_PARTIAL_DUE, "partial_due")                                                          \
    ROW(TABLE_PARTIAL_HEALTH, "partial_health")                                                    \
    ROW(TABLE_PARTIAL_VOID, "partial_void")                                                        \
    ROW(TABLE_PARTIAL_QUOTA, "partial_quota")                                                      \
    ROW(TABLE_IMAP_MARKS, "imap_marks")                                                            \
    ROW(TABLE_TRAPS, "traps")                                                                      \
    ROW(TABLE_CAMPAIGNS, "campaigns")                                                              \
    ROW(TABLE_SKETCHES, "sketches")                                                                \
    ROW(TABLE_LESSONS, "lessons")                                                                  \
    ROW(TABLE_SUMMARIES, "summaries")                                                              \
    ROW(TABLE_DAMAGE, "damage")                                                                    \
    ROW(TABLE_RULE_HITS, "rule_hits")                                                              \
    ROW(TABLE_PLACES, "places")                                                                    \
    ROW(TABLE_MESSAGES, "messages")                                                                \
    ROW(TABLE_FIRST_ROWS, "first_rows")                                                            \
    ROW(TABLE_BOILERPLATE, "boilerplate")                                                          \
    ROW(TABLE_SPECIMENS, "specimens")

#define TABLE_NUMBER(table, name) table,

enum table {
    TABLES(TABLE_NUMBER) TABLE_COUNT
};

/* Numbers are big-endian, so that keys sort by them. */
struct key {
    size_t len;
    uint8_t bytes[120];
};

/* The empty key, with which every other starts. */
#define ALL_KEYS ((struct key){ 0 })

enum {
    KEY_PRODUCT_SIZE = 6
};

static inline struct key key_plus(struct key key, uint64_t number, size_t width)
{
    g_assert(width <= sizeof key.bytes - key.len);
    for (size_t i = width; i-- > 0; number >>= 8)
        key.bytes[key.len + i] = (uint8_t)number;
    key.len += width;
    return key;
}

static inline struct key key_number(uint64_t number, size_t width)
{
    return key_plus(ALL_KEYS, number, width);
}

static inline struct key key_bytes(struct span bytes)
{
    struct key key = { .len = bytes.len };

    g_assert(bytes.len <= sizeof key.bytes);
    memcpy(key.bytes, bytes.data, bytes.len);
    return key;
}

static inline struct key key_text(const char *text)
{
    return key_bytes(span_of(text));
}

static inline struct key key_mail(mail_id mail)
{
    return key_number(mail, sizeof mail);
}

static inline struct key key_run(uint32_t run)
{
    return key_number(run, sizeof run);
}

/* The start of key_trial. */
static inline struct key key_product(uint32_t run, uint16_t product)
{
    return key_number((uint64_t)run << 16 | product, KEY_PRODUCT_SIZE);
}

static inline struct key key_trial(struct trial trial)
{
    return key_plus(key_product(trial.run, trial.product), trial.mail, sizeof trial.mail);
}

static inline struct span key_span(const struct key *key)
{
    return (struct span){ (const char *)key->bytes, key->len };
}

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

bool table_get(txn_t *txn, enum table table, struct key key, struct span *value);
void table_put(txn_t *txn, enum table table, struct key key, struct span value);
void table_delete(txn_t *txn, enum table table, struct key key);

/* Empty if the key is missing. */
static inline struct span table_value(txn_t *txn, enum table table, struct key key)
{
    struct span value;

    table_get(txn, table, key, &value);
    return value;
}

static inline bool table_has(txn_t *txn, enum table table, struct key key)
{
    return table_get(txn, table, key, &(struct span){ 0 });
}

/* Reads a fixed-size row, which is all zeros if the key is missing. */
static inline bool table_get_row(txn_t *txn, enum table table, struct key key, void *row,
                                 size_t size)
{
    struct span value;
    bool found = table_get(txn, table, key, &value);

    row_read(row, size, value);
    return found;
}

/* For a key above all others: faster, and fills its pages. */
void table_append(txn_t *txn, enum table table, struct key key, struct span value);

uint64_t table_size(txn_t *txn, enum table table);

/* These go by the keys that start with a prefix. The first gives the number that follows it in the
 * last of them, or 0. */
uint64_t table_last_number(txn_t *txn, enum table table, struct key prefix, size_t width);
bool table_has_any(txn_t *txn, enum table table, struct key prefix);
void table_clear(txn_t *txn, enum table table, struct key prefix);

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

cursor_t cursor_open(txn_t *txn, enum table table, struct key prefix);
bool cursor_next(cursor_t *cursor);
bool cursor_previous(cursor_t *cursor);             /* starts at the last */
bool cursor_seek(cursor_t *cursor, struct key key); /* to the first at or after key */
void cursor_delete(cursor_t *cursor);               /* cursor_next then gives the next */
void cursor_close(cursor_t *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cursor_t, cursor_close)

#endif
