/* outage.h - times in which the lab accepts that a product was down, and does not score it. */
#ifndef LAB_OFFICIAL_OUTAGE_H
#define LAB_OFFICIAL_OUTAGE_H

#include "lab/lab.h"
#include "page/listing.h"
#include "store/signature.h"

struct outage_request {
    const char *product;   /* NULL for all */
    const char *from, *to; /* as a user types them; a date alone as to takes in that day */
};

bool lab_outage_add(lab_t *lab, const struct outage_request *request, struct signature who,
                    document_t *result, GError **error);
bool lab_outage_revoke(lab_t *lab, const char *number, struct signature who, document_t *result,
                       GError **error);

/* Also those that were revoked. Adds the numbers of the others, as uint64_t, to in_force unless
 * that is NULL. */
bool lab_outages(lab_t *lab, listing_t *listing, GArray *in_force, GError **error);

#endif
