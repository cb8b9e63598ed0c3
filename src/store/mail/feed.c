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
static struct flow_row row_at(txn_t *txn, uint16_t feed, usec_t now)
{
    struct flow_row row;

    table_get_row(txn, TABLE_FLOW, key_number(feed, sizeof feed), &row, sizeof row);
    for (int64_t i = 1; i <= MINUTES && row.last / MINUTE + i <= now / MINUTE; i++)
        row.minutes[(uint64_t)(row.last / MINUTE + i) % MINUTES] = 0;
    return row;
}

void flow_count(txn_t *txn, uint16_t feed, usec_t now)
{
    struct flow_row row = row_at(txn, feed, now);

    row.total++;
    row.last = now;
    row.minutes[(uint64_t)(now / MINUTE) % MINUTES]++;
    table_put(txn, TABLE_FLOW, key_number(feed, sizeof feed), ROW_SPAN(&row));
}

struct flow flow_get(txn_t *txn, uint16_t feed, usec_t now)
{
    struct flow_row row = row_at(txn, feed, now);
    struct flow flow = { row.total, 0, row.last };

    for (size_t i = 0; i < MINUTES; i++)
        flow.last_hour += row.minutes[i];
    return flow;
}

/* Fingerprints, since a URL may be longer than a key. */
static struct key imap_key(const char *feed, const char *folder)
{
    g_autofree char *folded = g_ascii_strdown(feed, -1);

    return key_plus(key_number(fingerprint(span_of(folded)), 8), fingerprint(span_of(folder)), 8);
}

/* A mark is stored as its bytes up to the array, and then the missing UIDs. */
enum {
    IMAP_ROW_SIZE = offsetof(struct imap_mark, missing)
};
G_STATIC_ASSERT(IMAP_ROW_SIZE == 24);

struct imap_mark imap_mark_get(txn_t *txn, const char *feed, const char *folder)
{
    struct span value = table_value(txn, TABLE_IMAP_MARKS, imap_key(feed, folder));
    struct imap_mark mark = { .missing = g_array_new(FALSE, FALSE, sizeof(uint32_t)) };

    row_read(&mark, IMAP_ROW_SIZE, value);
    if (value.len > IMAP_ROW_SIZE)
        g_array_append_vals(mark.missing, value.data + IMAP_ROW_SIZE,
                            (guint)((value.len - IMAP_ROW_SIZE) / sizeof(uint32_t)));
    return mark;
}

void imap_mark_put(txn_t *txn, const char *feed, const char *folder, struct imap_mark mark)
{
    g_autoptr(GString) value = g_string_new_len((const char *)&mark, IMAP_ROW_SIZE);

    span_append(value, (struct span){ mark.missing->data, mark.missing->len * sizeof(uint32_t) });
    table_put(txn, TABLE_IMAP_MARKS, imap_key(feed, folder), span_of_string(value));
}

/* A trap's name is kept under its number, and its fingerprint marks it as known. */
#define META_TRAPS "traps"

static struct key trap_key(char kind, uint64_t number)
{
    return key_plus(key_number((uint8_t)kind, 1), number, 8);
}

void trap_remember(txn_t *txn, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    struct key known = trap_key('f', fingerprint(span_of(lower)));

    if (table_has(txn, TABLE_TRAPS, known))
        return;

    uint64_t number = trap_count(txn) + 1;

    table_put(txn, TABLE_TRAPS, known, span_of(""));
    table_put(txn, TABLE_TRAPS, trap_key('n', number), (struct span){ lower, strlen(lower) + 1 });
    meta_put(txn, META_TRAPS, number);
}

uint64_t trap_count(txn_t *txn)
{
    return meta_get(txn, META_TRAPS);
}

const char *trap_at(txn_t *txn, uint64_t number)
{
    struct span name = table_value(txn, TABLE_TRAPS, trap_key('n', number));

    return name.len > 0 && !name.data[name.len - 1] ? name.data : "";
}
