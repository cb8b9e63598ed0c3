/* feed.c - each feed's flow of mail, its IMAP folders, and the names of the traps. */
#include "store/mail/feed.h"

#include "base/fingerprints.h"
#include "store/lmdb/table.h"

enum {
    MINUTES = 60
};

/* One for each feed, with a ring of minutes. */
struct flow_row {
    uint64_t total;
    usec_t last;
    uint32_t minutes[MINUTES]; /* up to that of last */
};

/* With the minutes from its last mail until now emptied. */
static struct flow_row row_at(txn_t *txn, const struct key *key, usec_t now)
{
    struct flow_row row;

    table_get_row(txn, TABLE_FLOW, key, &row, sizeof row);
    for (int64_t i = 1; i <= MINUTES && row.last / MINUTE + i <= now / MINUTE; i++)
        row.minutes[(uint64_t)(row.last / MINUTE + i) % MINUTES] = 0;
    return row;
}

void flow_count(txn_t *txn, uint16_t feed, usec_t now)
{
    struct key key = key_number(feed, sizeof feed);
    struct flow_row row = row_at(txn, &key, now);

    row.total++;
    row.last = now;
    row.minutes[(uint64_t)(now / MINUTE) % MINUTES]++;
    table_put(txn, TABLE_FLOW, &key, ROW_SPAN(&row));
}

struct flow flow_get(txn_t *txn, uint16_t feed, usec_t now)
{
    struct key key = key_number(feed, sizeof feed);
    struct flow_row row = row_at(txn, &key, now);
    struct flow flow = { row.total, 0, row.last };

    for (size_t i = 0; i < MINUTES; i++)
        flow.last_hour += row.minutes[i];
    return flow;
}

/* Fingerprints, since a URL may be longer than a key. */
static struct key imap_key(const char *feed, const char *folder)
{
    g_autofree char *folded = g_ascii_strdown(feed, -1);
    struct key key = key_number(fingerprint(span_of(folded)), 8);

    key_add_number(&key, fingerprint(span_of(folder)), 8);
    return key;
}

/* The missing UIDs follow it. */
struct imap_row {
    uint32_t validity, last_uid;
    uint64_t terms;
    usec_t since;
};

struct imap_mark imap_mark_get(txn_t *txn, const char *feed, const char *folder)
{
    struct key key = imap_key(feed, folder);
    struct span value;
    struct imap_row row;
    GArray *missing = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    if (!table_get(txn, TABLE_IMAP_MARKS, &key, &value))
        value = span_of("");
    row_read(&row, sizeof row, value);
    if (value.len > sizeof row)
        g_array_append_vals(missing, value.data + sizeof row,
                            (guint)((value.len - sizeof row) / sizeof(uint32_t)));
    return (struct imap_mark){ row.validity, row.last_uid, row.terms, row.since, missing };
}

void imap_mark_put(txn_t *txn, const char *feed, const char *folder, struct imap_mark mark)
{
    struct key key = imap_key(feed, folder);
    struct imap_row row = { mark.validity, mark.last_uid, mark.terms, mark.since };
    g_autoptr(GString) value = g_string_new(NULL);

    span_append(value, ROW_SPAN(&row));
    span_append(value, (struct span){ mark.missing->data, mark.missing->len * sizeof(uint32_t) });
    table_put(txn, TABLE_IMAP_MARKS, &key, span_of_string(value));
}

/* A trap's name is kept under its number, and its fingerprint marks it as known. */
#define META_TRAPS "traps"

static struct key trap_key(char kind, uint64_t number)
{
    struct key key = key_number((uint8_t)kind, 1);

    key_add_number(&key, number, 8);
    return key;
}

void trap_remember(txn_t *txn, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    struct key known = trap_key('f', fingerprint(span_of(lower)));

    if (table_has(txn, TABLE_TRAPS, &known))
        return;

    uint64_t number = trap_count(txn) + 1;
    struct key numbered = trap_key('n', number);

    table_put(txn, TABLE_TRAPS, &known, span_of(""));
    table_put(txn, TABLE_TRAPS, &numbered, (struct span){ lower, strlen(lower) + 1 });
    meta_put(txn, META_TRAPS, number);
}

uint64_t trap_count(txn_t *txn)
{
    return meta_get(txn, META_TRAPS);
}

const char *trap_at(txn_t *txn, uint64_t number)
{
    struct key key = trap_key('n', number);
    struct span name;

    return table_get(txn, TABLE_TRAPS, &key, &name) && name.len > 0 && !name.data[name.len - 1]
               ? name.data
               : "";
}
