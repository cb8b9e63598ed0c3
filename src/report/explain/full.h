/* full.h - the evidence of one full trial. */
#ifndef REPORT_EXPLAIN_FULL_H
#define REPORT_EXPLAIN_FULL_H

#include "page/page.h"
#include "relay/dossier.h"
#include "store/trials/lesson.h"

#include <stdio.h>

/* Lines under the caller's own heading: the outcome and why, then each event. Of a return it shows
 * the fields that the product added or changed, or if whole all that is kept. product is NULL if
 * it has left the settings. */
void explain_full_trial(page_t *page, const dossier_t *dossier, const struct full_product *product,
                        bool whole);
void explain_full(FILE *out, const dossier_t *dossier, const struct full_product *product,
                  bool whole);

/* A line on what the product was taught of the mail; nothing if it was not. */
void explain_lesson(page_t *page, txn_t *txn, struct trial trial);

/* A return that matched no trial. */
void explain_unmatched(page_t *page, const struct full_event *stray, bool whole);

#endif
