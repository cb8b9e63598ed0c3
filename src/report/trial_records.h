/* trial_records.h - trials and lookups as records, one a line, for list and export. */
#ifndef REPORT_TRIAL_RECORDS_H
#define REPORT_TRIAL_RECORDS_H

#include "page/records.h"
#include "score/trial_walk.h"
#include "store/trials/evidence.h"

/* Each ends with NULL. */
const char *const *trial_columns(enum track_kind track);
extern const char *const lookup_columns[], *const mail_columns[];

void record_mail(records_t *records, txn_t *txn, mail_id mail, const struct mail_row *row);

void record_trial(records_t *records, txn_t *txn, const struct trial_view *view);

/* One record for each lookup of a partial trial. */
void record_lookups(records_t *records, txn_t *txn, evidence_reader_t *reader,
                    const struct trial_view *view);

#endif
