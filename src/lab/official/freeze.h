/* freeze.h - closing a period, and checking a closed one against the store as it is now. */
#ifndef LAB_OFFICIAL_FREEZE_H
#define LAB_OFFICIAL_FREEZE_H

#include "conf/calendar.h"
#include "conf/settings.h"
#include "store/official/closing.h"

struct freeze_request {
    const struct period *period;
    const char *run, *method; /* NULL for the usual ones */
    bool again;               /* after an earlier closing */
    bool force;               /* despite pending trials and open disputes */
    struct signature signature;
};

/* Stores the seals, and each track's private and public report in every format. */
bool period_freeze(store_t *store, const settings_t *settings, const struct freeze_request *request,
                   GError **error);

/* Appends who closed it, when and how, and a line with the digest of each report. */
void closing_describe(GString *out, const struct closing *closing);

/* Makes every seal and report again, appends the findings, and sets *unchanged. */
bool closing_verify(GString *out, txn_t *txn, const settings_t *settings,
                    const struct closing *closing, bool *unchanged, GError **error);

#endif
