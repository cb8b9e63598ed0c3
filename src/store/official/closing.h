/* closing.h - closed periods: their reports as published, and digests of all that those rest on.
 *
 * What is read belongs to the caller, strings and spans too. */
#ifndef STORE_OFFICIAL_CLOSING_H
#define STORE_OFFICIAL_CLOSING_H

#include "store/signature.h"
#include "store/trials/run.h"

/* The numbers are stored. */
enum seal_part {
    SEAL_MAIL,     /* which mails, by their bytes */
    SEAL_LABELS,   /* their categories and exclusions */
    SEAL_VERDICTS, /* the products, and the outcome of each trial */
    SEAL_RULINGS,  /* outages and corrected trials */
    SEAL_METHOD,
    SEAL_EVIDENCE, /* transcripts, returns and raw answers */
    SEAL_PART_COUNT
};

/* SHA-256 of each part, in hex; all empty where there is no report. */
struct seal {
    char parts[SEAL_PART_COUNT][65];
};

struct closing {
    uint64_t number;
    const char *period, *run;
    const char *method; /* a name or a path, as --rules took it */
    usec_t from, to;
    struct signature closed;

    /* By track, then by whether it is public. A public seal owes nothing to private products. */
    struct seal seals[TRACK_COUNT][2];

    /* Release 1.0.0 kept none of these. */
    const char *release; /* of the program that closed it */
    struct span reach;   /* how far its run went, and with which products; set by closing_add */
    struct span entrants;
    const char *method_text;           /* nor did 1.1.0 keep these */
    struct span controls[TRACK_COUNT]; /* as pack_fairness gives them */
    struct span memories;              /* each filter's number and its learnt_until, or 0 */
};

struct frozen_report {
    uint64_t closing;
    enum track_kind track;
    bool is_public;
    const char *format;
    struct span content;
    uint64_t number; /* of one that was read; else 0 */
};

/* Gives it its number. A period can be closed again, and its earlier closings are kept. */
void closing_add(txn_t *txn, struct closing *closing, const run_t *run);
GPtrArray *closings_all(txn_t *txn);      /* of struct closing, oldest first */
GPtrArray *closings_in_force(txn_t *txn); /* the same, but only each period's latest */

/* Of the period of that name, in any letter case; oldest first, and empty while it is open. */
GPtrArray *closings_of(txn_t *txn, const char *period);

/* The latest of those, or NULL. */
struct closing *closing_find(txn_t *txn, const char *period);

/* Its run, covering no more mail than it did at the closing. NULL comes with an error. */
run_t *closing_run(txn_t *txn, const struct closing *closing, GError **error);

/* Whether the product had entered that run by then. */
bool closing_holds_entry(const struct closing *closing, const entry_t *entry);

/* As the filter's settings had it then; or 0. */
usec_t closing_learnt_until(const struct closing *closing, const entry_t *entry);

/* The products in one of its reports. Never NULL; free it with g_strfreev. */
char **closing_products(txn_t *txn, const struct closing *closing, enum track_kind track,
                        bool is_public);

/* One with a number replaces what was read. */
void frozen_report_add(txn_t *txn, const struct frozen_report *report);

/* The report that equals wanted in all but its content, or NULL. */
struct frozen_report *frozen_report_find(txn_t *txn, const struct frozen_report *wanted);

/* Whether an earlier release than that made it. The first ones noted none. */
static inline bool closing_is_before(const struct closing *closing, const char *release)
{
    return !closing->release || strverscmp(closing->release, release) < 0;
}

#endif
