/* record.h - what the settings alone cannot change: a begun period's dates, and whose history a
 * name has. */
#ifndef LAB_OFFICIAL_RECORD_H
#define LAB_OFFICIAL_RECORD_H

#include "lab/lab.h"

/* Stores the dates of each official period, unless it has begun by those that were stored. */
void record_note_dates(txn_t *txn, const settings_t *settings);

/* Gives each product and feed the history of the name in its "was". Only while no other process
 * tests, since that would know them by their old names. */
bool record_follow_names(txn_t *txn, const settings_t *settings, GError **error);

/* For a lab that is being opened: follows the names, and gives the calendar the stored dates of
 * each period that has begun. */
bool record_open(store_t *store, const settings_t *settings, GError **error);

/* Lets a period that has begun take the dates that the settings give it now, or leave. */
bool lab_period_redate(lab_t *lab, const char *period, struct signature who, document_t *result,
                       GError **error);

#endif
