/* erasure.h - what erasing a mail does to the closed periods that hold it.
 *
 * A seal is published, and stays. The digest of the evidence that an erasure leaves is kept beside
 * it, but only if the evidence was whole before, so that an erasure covers up nothing. */
#ifndef LAB_OFFICIAL_ERASURE_H
#define LAB_OFFICIAL_ERASURE_H

#include "lab/lab.h"
#include "store/official/closing.h"

/* The seal that the store must fit today. */
struct seal seal_after_erasures(txn_t *txn, const struct closing *closing, enum track_kind track,
                                bool is_public);

/* Before and after erasing the mail and its twins. Each reads all the evidence of their periods,
 * and holds up no writer meanwhile. The caller frees the array. */
GPtrArray *erasure_find_whole(lab_t *lab, const char *mail);
bool erasure_reseal(lab_t *lab, const GPtrArray *whole, GError **error);

/* Takes out the frozen reports that may quote the mail's subject. */
void erasure_withdraw_reports(txn_t *txn, mail_id mail);

#endif
