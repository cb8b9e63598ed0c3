/* disputes.h - the method's rules for contesting a result, and what a decision changes.
 *
 * Each operation gives the dispute as it then stands. A number is as a user typed it, and logs are
 * the paths of files to keep a copy of, or NULL. */
#ifndef LAB_OFFICIAL_DISPUTES_H
#define LAB_OFFICIAL_DISPUTES_H

#include "conf/calendar.h"
#include "lab/lab.h"
#include "page/listing.h"
#include "store/mail/mail.h"
#include "store/official/dispute.h"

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
