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
};

struct roster_request {
    const run_t *run;
    enum track_kind track;
    usec_t from, to; /* of the mail's arrival; 0 sets no limit */
    bool public_only;
    bool is_period; /* so that each product is as public as it was when its test in it began */
    const struct closing *closing; /* of that period on this run, or NULL */
};

/* Of struct scope_product, in the order of their numbers. The caller frees the array. */
GPtrArray *roster_read(txn_t *txn, const settings_t *settings,
                       const struct roster_request *request);

#endif
