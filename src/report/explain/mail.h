/* mail.h - what the lab knows of a mail itself. */
#ifndef REPORT_EXPLAIN_MAIL_H
#define REPORT_EXPLAIN_MAIL_H

#include "base/origin.h"
#include "page/page.h"
#include "store/trials/run.h"

#include <stdio.h>

void explain_particulars(page_t *page, txn_t *txn, mail_id mail, const struct origin *origin);
void explain_mail(FILE *out, txn_t *txn, mail_id mail, const struct origin *origin);

/* How it was changed for the run's full products; nothing if it was sent to none. */
void explain_copy(page_t *page, txn_t *txn, uint32_t run, mail_id mail);
void explain_changes(FILE *out, txn_t *txn, uint32_t run, mail_id mail);

#endif
