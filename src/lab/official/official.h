/* official.h - what a lab does in an official test: periods, outages, withdrawals, feedback and
 * disputes. */
#ifndef LAB_OFFICIAL_OFFICIAL_H
#define LAB_OFFICIAL_OFFICIAL_H

#include "conf/calendar.h"
#include "lab/lab.h"
#include "page/listing.h"
#include "report/report.h"
#include "score/scope.h"
#include "store/mail/mail.h"
#include "store/official/dispute.h"
#include "store/signature.h"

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
    const struct query *query; /* the period, and perhaps the run and the method */
    bool again;                /* after an earlier closing */
    bool force;                /* despite pending trials, open disputes and the time for them */
    struct signature who;
};

/* Stores the seals, and each track's private and public report in every format. It gives what
 * lab_period_closings does. */
bool lab_period_close(lab_t *lab, const struct close_request *request, document_t *result,
                      GError **error);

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

/* Writes the public site. The folder must be new, empty, or an untouched earlier site. It ends up
 * whole, or as it was. */
bool lab_publish(lab_t *lab, const char *folder, document_t *result, GError **error);

struct outage_request {
    const char *product;       /* NULL for all */
    const char *from, *to;     /* as a user types them; a date alone as to takes in that day */
    const char *public_reason; /* or NULL */
};

bool lab_outage_add(lab_t *lab, const struct outage_request *request, struct signature who,
                    document_t *result, GError **error);
bool lab_outage_revoke(lab_t *lab, const char *number, struct signature who, document_t *result,
                       GError **error);

/* Also those that were revoked. Adds the numbers of the others, as uint64_t, to in_force unless
 * that is NULL. */
bool lab_outages(lab_t *lab, listing_t *listing, GArray *in_force, GError **error);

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

struct feedback_request {
    const char *folder; /* new or empty; it is written whole or not at all */
    bool with_ham;      /* a partial product gets legitimate mail too, not only what it was asked */
    bool if_due;        /* a time without feedback is no error */
};

/* For the query's one product, or else for all, each in a folder of its name. Without dates it
 * covers a live test's last week; for all products, all since each one's last bundle. Gives a line
 * for each bundle. The time for a dispute runs from this. */
bool lab_feedback(lab_t *lab, const struct query *query, const struct feedback_request *request,
                  document_t *result, GError **error);

/* Each operation gives the dispute as it then stands. A number is as a user typed it, and logs are
 * the paths of files to keep a copy of, or NULL. */

enum {
    DISPUTE_LOG_MAX = 16 << 20
};

struct complaint {
    const char *run; /* NULL for the official one */
    const char *product;
    const char *mail; /* its id, as typed */
    bool admit_late;
    char *const *logs;
};

struct decision {
    const char *number;
    bool accepts;
    /* Exactly one of these says what an accepted dispute corrects. */
    const char *categories;
    bool exclude;
    const char *verdict; /* one of corrected_verdict_words */

    char *const *logs;
};

/* "passed", "blocked" and "left-out", by enum corrected_verdict; ends with NULL. */
extern const char *const corrected_verdict_words[];

bool lab_dispute_open(lab_t *lab, const struct complaint *complaint, struct signature who,
                      document_t *result, GError **error);
bool lab_dispute_decide(lab_t *lab, const struct decision *decision, struct signature who,
                        document_t *result, GError **error);
bool lab_dispute_attach(lab_t *lab, const char *number, char *const *paths, struct signature who,
                        document_t *result, GError **error);

/* With the text of its logs. */
bool lab_dispute_show(lab_t *lab, const char *number, document_t *result, GError **error);

/* The same on a page of the console. The caller frees the result; NULL comes with an error. */
struct dispute *lab_dispute_page(lab_t *lab, const char *number, page_t *page, GError **error);

/* A row for each, the oldest first. */
bool lab_disputes(lab_t *lab, bool only_open, listing_t *listing, GError **error);

#endif
