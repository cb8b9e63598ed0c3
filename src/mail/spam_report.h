/* spam_report.h - the report in which SpamAssassin wraps spam by default (report_safe). */
#ifndef MAIL_SPAM_REPORT_H
#define MAIL_SPAM_REPORT_H

#include "base/span.h"
#include "store/mail/mail.h"

/* The mail inside such a report, borrowed from it; for any other mail, that mail. Nothing is
 * decoded, so this is safe outside the confined parser. */
struct span spam_report_original(struct span mail);

/* The header of a stored mail or, if that is such a report, of the mail in it. */
GBytes *original_header(txn_t *txn, mail_id mail);

#endif
