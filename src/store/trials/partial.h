/* partial.h - the partial track's results: one small row for each settled trial.
 * The lookups behind a row are in evidence.h. */
#ifndef STORE_TRIALS_PARTIAL_H
#define STORE_TRIALS_PARTIAL_H

#include "base/lookup.h"
#include "base/outcome.h"
#include "store/store.h"

enum partial_flag {
    PARTIAL_ITEM_LIMIT = 1 << 0,   /* the mail had more items than were asked */
    PARTIAL_ALLOWLIST = 1 << 1,    /* listed means vouched for, and never blocked */
    PARTIAL_HAS_LATENCY = 1 << 2,  /* a reply came for this trial's own sake */
    PARTIAL_LISTED_LATER = 1 << 3, /* by a recheck */
    PARTIAL_RECHECKED = 1 << 4,    /* a recheck has been answered */
    PARTIAL_VOIDED = 1 << 5,       /* unanswered, because the product was unwell at the time */

    /* There was nothing to ask because the lab knows no public sender of the mail, or because an
     * imported item is of another kind. That says nothing of the product, so the trial is in none
     * of its rates. */
    PARTIAL_UNKNOWN_ORIGIN = 1 << 6,
    PARTIAL_WITHOUT_QUERIES = 1 << 7, /* the product was shown URLs only up to their query */
};

/* Those in which lookups took place; see struct health_check. Zeros for a product without test
 * points. */
struct stretches {
    uint32_t first, last;
};

struct partial_row {
    usec_t asked_at;       /* by the calendar; less the mail's arrival, that is its age */
    uint64_t evidence;     /* where the lookups are */
    float score;           /* the highest of its items; NAN if there is none */
    uint32_t sublists;     /* bit i: the product's sub-list i holds one of its items */
    uint32_t latency;      /* of its slowest reply, in microseconds */
    uint32_t time_to_list; /* in seconds after asked_at, with PARTIAL_LISTED_LATER */

    struct stretches asked, rechecked;

    uint16_t items, listed_items;
    uint8_t outcome; /* enum partial_outcome */
    uint8_t cause;   /* enum cause, if unanswered */
    uint8_t flags;
    uint8_t passed_over; /* enum cause: why the lab took no verdict on a live mail; or none */

    uint64_t decider; /* see evidence_decider; 0 also in the rows of formats 1 and 2 */
};

static inline bool partial_is_blocked(const struct partial_row *row)
{
    return row->outcome == PARTIAL_LISTED && !(row->flags & PARTIAL_ALLOWLIST);
}

/* Rows are read as they count: one from a void stretch is unanswered, whatever was put. */

/* False, and a row of zeros, which is pending, if the trial is not settled. */
bool partial_row_get(txn_t *txn, struct trial trial, struct partial_row *row);
bool partial_row_exists(txn_t *txn, struct trial trial);

/* The row as it was put, for whoever will put it again. */
bool partial_row_get_raw(txn_t *txn, struct trial trial, struct partial_row *row);

/* One product's rows in a run, by rising mail id from first. Free it before its transaction. */
typedef struct partial_scan partial_scan_t;
partial_scan_t *partial_scan_new(txn_t *txn, uint32_t run, uint16_t product, mail_id first);
bool partial_scan_next(partial_scan_t *scan, mail_id *mail, struct partial_row *row);
void partial_scan_free(partial_scan_t *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(partial_scan_t, partial_scan_free)

/* Does nothing to a row that a closed period rests on. */
void partial_row_put(txn_t *txn, struct trial trial, const struct partial_row *row);

/* A trial that is to be asked about again. */
struct recheck {
    usec_t due;
    mail_id mail;
};

void recheck_add(txn_t *txn, uint32_t run, uint16_t product, struct recheck recheck);
void recheck_delete(txn_t *txn, uint32_t run, uint16_t product, struct recheck recheck);

/* Moves *recheck, which starts as zeros, on to the next in order of time. */
bool recheck_next(txn_t *txn, uint32_t run, uint16_t product, struct recheck *recheck);

/* The requests sent to a product, in all runs, on a day; days count from 1970, in UTC. */
uint64_t quota_used(txn_t *txn, uint16_t product, uint32_t day);
void quota_put(txn_t *txn, uint16_t product, uint32_t day, uint64_t used);

/* A mail's links, packed by src/mail, so that it is parsed only once. Getting appends. */
bool links_record_get(txn_t *txn, mail_id mail, GString *record);
void links_record_put(txn_t *txn, mail_id mail, struct span record);

/* A partial product's test points over a run.
 *
 * Its checks are numbered from 1, and stretch n is the time from check n to check n + 1. A trial
 * that has a lookup in a void stretch is unanswered. */

enum test_point {
    TEST_LISTED,
    TEST_CLEAR,
    TEST_POINT_COUNT
};

struct health_check {
    uint32_t number;
    usec_t at;
    enum cause health;
    bool concludes;                         /* it was meant as the last of its session */
    struct lookup points[TEST_POINT_COUNT]; /* item is NULL for one that was not asked */
    uint64_t target; /* the fingerprint of the zone or URL that was asked; 0 if unknown */
};

/* The number of the last check; 0 if there is none. */
uint32_t health_last(txn_t *txn, uint32_t run, uint16_t product);

/* The lookups are borrowed from the transaction. */
bool health_get(txn_t *txn, uint32_t run, uint16_t product, uint32_t number,
                struct health_check *check);
void health_put(txn_t *txn, uint32_t run, uint16_t product, const struct health_check *check);

struct void_stretch {
    uint32_t number;
    enum cause cause;
};

/* Of struct void_stretch, in order. The caller frees it. */
GArray *void_stretches(txn_t *txn, uint32_t run, uint16_t product);

/* That of the first void one among them, or CAUSE_NONE. */
enum cause stretches_cause(txn_t *txn, uint32_t run, uint16_t product, struct stretches range);

void stretches_make_void(txn_t *txn, uint32_t run, uint16_t product, struct stretches range,
                         enum cause cause);
void stretches_make_all_sound(txn_t *txn, uint32_t run, uint16_t product);

#endif
