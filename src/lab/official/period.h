/* period.h - the calendar's periods, and what a user can do with an official one. */
#ifndef LAB_OFFICIAL_PERIOD_H
#define LAB_OFFICIAL_PERIOD_H

#include "conf/calendar.h"
#include "lab/lab.h"
#include "page/listing.h"
#include "report/report.h"

enum period_state {
    PERIOD_COMING,
    PERIOD_RUNNING,
    PERIOD_ENDED,
    PERIOD_CLOSED,
};

/* Fills dates, unless that is NULL: a closed period keeps those that it was closed with. */
enum period_state period_state(txn_t *txn, const struct period *period, struct period *dates);

/* A row for each official period, holiday and maintenance. */
bool lab_calendar(lab_t *lab, listing_t *listing, GError **error);

struct close_request {
    const char *period;
    const char *run, *method; /* NULL for the usual ones */
    bool again;               /* after an earlier closing */
    bool force;               /* despite pending trials and open disputes */
};

/* Freezes its reports, and gives what lab_period_closings does. */
bool lab_period_close(lab_t *lab, const struct close_request *request, struct signature who,
                      document_t *result, GError **error);

/* Who closed it, when and how, with the digest of each report. */
bool lab_period_closings(lab_t *lab, const char *period, document_t *result, GError **error);

struct frozen_request {
    const char *period;
    int closing; /* from 1; 0 for the latest */
    enum track_kind track;
    bool is_public;
    enum report_format format;
};

/* A report, exactly as it was frozen. */
bool lab_period_show(lab_t *lab, const struct frozen_request *request, document_t *result,
                     GError **error);

/* Works the latest closing out again. Any change is among the result's failures. */
bool lab_period_verify(lab_t *lab, const char *period, document_t *result, GError **error);

#endif
