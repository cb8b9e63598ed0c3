/* rescore.h - verdicts derived again from the evidence, by today's settings. Nothing is sent. */
#ifndef LAB_TESTING_RESCORE_H
#define LAB_TESTING_RESCORE_H

#include "lab/lab.h"

/* Of the query's run and products; without products, of the automatic labels too. Gives a line for
 * each product. Closed periods keep their verdicts and labels. The lab must have been opened as it
 * is. */
bool lab_rescore(lab_t *lab, const struct query *query, bool dry_run, document_t *result,
                 GError **error);

/* Whether any product's rows, in any run, were judged by other conditions than today's. */
bool verdicts_are_stale(txn_t *txn, const settings_t *settings);

/* Judges those again; with every_row, the others too. */
bool verdicts_refresh(store_t *store, const settings_t *settings, bool every_row, GError **error);

#endif
