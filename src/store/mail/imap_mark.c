/* imap_mark.c - keyed by a fingerprint, since a URL may be longer than a key. */
#include "store/mail/imap_mark.h"

#include "base/fingerprints.h"
#include "store/lmdb/table.h"

static struct key key_of(const char *feed, const char *folder)
{
    g_autofree char *folded = g_ascii_strdown(feed, -1);
    struct key key = key_number(fingerprint(span_of(folded)), 8);

    key_add_number(&key, fingerprint(span_of(folder)), 8);
    return key;
}

struct imap_mark imap_mark_get(txn_t *txn, const char *feed, const char *folder)
{
    struct key key = key_of(feed, folder);
    struct imap_mark mark = { 0 };
    struct span value;

    if (table_get(txn, TABLE_IMAP_MARKS, &key, &value))
        row_read(&mark, sizeof mark, value);
    return mark;
}

void imap_mark_put(txn_t *txn, const char *feed, const char *folder, struct imap_mark mark)
{
    struct key key = key_of(feed, folder);

    table_put(txn, TABLE_IMAP_MARKS, &key, ROW_SPAN(&mark));
}
