/* explain_history.h - the part of "explain" that shows a mail's labels over time and its disputes.
 */
#ifndef REPORT_EXPLAIN_HISTORY_H
#define REPORT_EXPLAIN_HISTORY_H

#include "store/mail.h"

/* Appends whole sections, with headings, safe for a terminal; nothing if there is nothing to say.
 */
void explain_history(GString *out, txn_t *txn, mail_id mail);

#endif
