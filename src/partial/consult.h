/* consult.h - partial products asked here and now, with no run and no store. */
#ifndef PARTIAL_CONSULT_H
#define PARTIAL_CONSULT_H

#include "conf/partial_product.h"
#include "partial/inquiry.h"
#include "store/trials/partial.h"

/* The caller sets product, adds to items, and leaves the rest as zeros. */
struct consultation {
    const struct product *product;
    struct inquiry items;

    char *account; /* as in struct lookup_ops; or NULL */
    bool has_lost_lines;
    GError *error; /* why it could not be asked at all */
    struct health_check check;
    struct inquiry points;
    struct asker *asker; /* while it is being asked */
};

/* Asks all their test points and items side by side, and waits. Where the test points show a
 * fault, the items are unanswered. */
void consult(struct consultation *consultations, size_t count);

void consultation_clear(struct consultation *consultation);

#endif
