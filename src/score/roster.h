/* roster.h - the products of one track that a run holds, with the rulings on each. */
#ifndef SCORE_ROSTER_H
#define SCORE_ROSTER_H

#include "conf/settings.h"
#include "conf/shape.h"
#include "store/official/ruling.h"
#include "store/trials/run.h"

struct scope_product {
    const char *name;
    entry_t *entry;
    const struct product *settings; /* NULL if it has left them */

    struct product_shape shape; /* as the run recorded it, since the settings may have changed */

    GPtrArray *outages; /* of struct outage: those that may touch its trials */
    GPtrArray *corrections;
    usec_t learnt_until; /* earlier mail is left out of its results; or 0 */
    bool is_public, withdrawn;
    bool is_recorded; /* its verdicts are the marks with which the mail was delivered */
};

/* The key in the store of its trial of a mail. */
static inline struct trial product_trial(const struct scope_product *product, mail_id mail)
{
    return (struct trial){ product->entry->run, product->entry->product, mail };
}

bool outage_holds(const struct scope_product *product, usec_t moment);
const struct correction *correction_for(const struct scope_product *product, mail_id mail);

#endif
