/* flow.c - one row for each feed, with a ring of minutes. */
#include "store/mail/flow.h"

#include "store/lmdb/table.h"

enum {
    MINUTES = 60
};

struct flow_row {
    uint64_t total;
    usec_t last;
    uint32_t minutes[MINUTES]; /* up to that of last */
};

/* With the minutes from its last mail until now emptied. */
static struct flow_row row_at(txn_t *txn, const struct key *key, usec_t now)
{
    struct flow_row row;
    struct span value;

    table_get(txn, TABLE_FLOW, key, &value);
    row_read(&row, sizeof row, value);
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
