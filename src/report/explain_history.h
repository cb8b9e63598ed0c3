/* explain_history.h - the part of "explain" that shows a mail's labels over time and its disputes.
 */
#ifndef REPORT_EXPLAIN_HISTORY_H
#define REPORT_EXPLAIN_HISTORY_H

#include <glib.h>
#include <stdint.h>

struct txn;

/* Appends whole sections, with headings, safe for a terminal; nothing if there is nothing to say.
 */
void explain_history(GString *out, struct txn *txn, uint64_t mail);

#endif
