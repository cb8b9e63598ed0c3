/* withdrawal.h - taking a product out of the public results, as far as the method allows. */
#ifndef LAB_OFFICIAL_WITHDRAWAL_H
#define LAB_OFFICIAL_WITHDRAWAL_H

#include "lab/lab.h"
#include "page/listing.h"
#include "store/signature.h"

struct withdrawal_request {
    const char *product;
    const char *from;   /* as typed; NULL for now */
    const char *method; /* which say how much notice is due; NULL for the usual ones */
    bool technical;     /* trouble has stopped its test, so any date will do */
    bool undo;
};

bool lab_withdraw(lab_t *lab, const struct withdrawal_request *request, struct signature who,
                  document_t *result, GError **error);

/* A line for each decision. */
bool lab_withdrawals(lab_t *lab, listing_t *listing, GError **error);

#endif
