/* history.h - a mail's labels over time, and its disputes. */
#ifndef REPORT_EXPLAIN_HISTORY_H
#define REPORT_EXPLAIN_HISTORY_H

#include "page/page.h"
#include "store/mail/mail.h"
#include "store/official/dispute.h"

/* Whole sections, each under its own heading. */
void explain_history(page_t *page, txn_t *txn, mail_id mail);

/* One section: who opened and decided it, and the names of its logs. */
void explain_dispute_course(page_t *page, txn_t *txn, const struct dispute *dispute);
void explain_dispute(GString *out, txn_t *txn, const struct dispute *dispute);

#endif
