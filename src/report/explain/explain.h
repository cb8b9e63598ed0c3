/* explain.h - what the lab knows of one mail: its particulars, its history and each trial's
 * evidence. */
#ifndef REPORT_EXPLAIN_EXPLAIN_H
#define REPORT_EXPLAIN_EXPLAIN_H

#include "base/lookup.h"
#include "base/origin.h"
#include "conf/settings.h"
#include "page/page.h"
#include "relay/dossier.h"
#include "store/mail/mail.h"
#include "store/official/dispute.h"
#include "store/store.h"
#include "store/trials/lesson.h"
#include "store/trials/run.h"

void explain_particulars(page_t *page, txn_t *txn, mail_id mail, const struct origin *origin);

/* How it was changed for the run's full products; nothing if it was sent to none. */
void explain_copy(page_t *page, txn_t *txn, uint32_t run, mail_id mail);

/* Whole sections, each under its own heading. */
void explain_history(page_t *page, txn_t *txn, mail_id mail);

/* One section: who opened and decided it, and the names of its logs. */
void explain_dispute_course(page_t *page, txn_t *txn, const struct dispute *dispute);
void explain_dispute(GString *out, txn_t *txn, const struct dispute *dispute);

/* Lines under the caller's own heading: the outcome and why, then each event. A return shows the
 * fields that the product added or changed; with whole, all that was kept of it. product is NULL if
 * it has left the settings. HTML has the rules that were applied, and folds the events away. */
void explain_full_trial(page_t *page, txn_t *txn, const dossier_t *dossier,
                        const struct full_product *product, bool whole);

/* A line on what the product was taught of the mail; nothing if it was not. */
void explain_lesson(page_t *page, txn_t *txn, struct trial trial);

/* A return that matched no trial. */
void explain_unmatched(page_t *page, const struct full_event *stray, bool whole);

/* Lines under the caller's own heading: the outcome, then each lookup. They name no product.
 * product only gives the sub-lists their names, and may be NULL. */
void explain_partial_trial(page_t *page, txn_t *txn, struct trial trial,
                           const struct product *product);
/* The same for the product's vendor. */
void explain_partial_to_vendor(page_t *page, txn_t *txn, struct trial trial,
                               const struct product *product);

/* One line, for a table or an export: "NXDOMAIN", "A 127.0.0.2", "HTTP 200 {...}", "no reply in
 * time". The caller frees it. */
char *reply_describe(const struct reply *reply);

/* The TXT records in a lookup's reason, or NULL. The caller frees it. */
char *reason_describe(const struct lookup *lookup);

/* "listed (sbl, xbl)", "clear, score 3", "unanswered: no reply in time". The caller frees it. */
char *finding_describe(const struct finding *finding, const struct product *product);

#endif
