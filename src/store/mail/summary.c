/* summary.c - summaries by mail. They are not compressed, so that a search reads millions a second.
 */
#include "store/mail/summary.h"

#include "store/lmdb/table.h"

void summary_put(txn_t *txn, mail_id mail, struct span packed)
{
    struct key key = key_number(mail, sizeof mail);

    table_put(txn, TABLE_SUMMARIES, &key, packed);
}

bool summary_get(txn_t *txn, mail_id mail, struct span *packed)
{
    struct key key = key_number(mail, sizeof mail);

    return table_get(txn, TABLE_SUMMARIES, &key, packed);
}

mail_id summary_last(txn_t *txn)
{
    return (mail_id)table_last_number(txn, TABLE_SUMMARIES, sizeof(mail_id));
}
