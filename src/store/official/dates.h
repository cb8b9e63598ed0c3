/* dates.h - the dates of official periods, as the live test has known them. */
#ifndef STORE_OFFICIAL_DATES_H
#define STORE_OFFICIAL_DATES_H

#include "store/signature.h"
#include "store/store.h"

struct period_dates {
    const char *period;
    usec_t from, to;          /* both 0 once it has left the calendar */
    struct signature decided; /* all zeros unless they were changed after it had begun */
};

void period_dates_add(txn_t *txn, const struct period_dates *dates);

/* Of struct period_dates, oldest first: those of one period, and the latest of each period. */
GPtrArray *period_dates_history(txn_t *txn, const char *period);
GPtrArray *period_dates_in_force(txn_t *txn);

#endif
