/* full.h - the full track's results: one small row for each trial that has begun. */
#ifndef STORE_TRIALS_FULL_H
#define STORE_TRIALS_FULL_H

#include "base/clock.h"
#include "base/outcome.h"
#include "base/smtp_options.h"
#include "store/store.h"

/* What a pending trial waits for. The numbers are stored. */
enum full_wait {
    WAIT_NOTHING,
    WAIT_REPLY,  /* an attempt is under way */
    WAIT_RETRY,  /* the next attempt is due */
    WAIT_RETURN, /* the deadline is due */
};

enum full_flag {
    FULL_HAS_DELAY = 1 << 0, /* it came back, and the lab did not stop in between */
    FULL_HAS_SCORE = 1 << 1,
    FULL_SIDE_DOOR = 1 << 2,  /* the return that decided came by a side door */
    FULL_DUPLICATE = 1 << 3,  /* it came back more than once */
    FULL_LATE = 1 << 4,       /* it came back, but only after the deadline */
    FULL_HAS_RETURN = 1 << 5, /* something with its id came, be it only a notice or before a redo */
    FULL_STOCK_THRESHOLD = 1 << 6, /* its mark was excused, by a threshold that the lab assumed */
};

/* The code of an answer from a filter that had learnt the mail by itself, from an earlier scan. */
enum {
    CODE_SELF_TAUGHT = 208
};

struct full_row {
    usec_t started; /* the first attempt, by the calendar */
    usec_t delay;
    usec_t due; /* by the lab clock */
    uint64_t last_event;
    double score;
    uint16_t code;    /* code and step are those of the last attempt that ended */
    uint8_t step;     /* enum smtp_step */
    uint8_t outcome;  /* enum full_outcome */
    uint8_t cause;    /* enum rejection_cause, if rejected */
    uint8_t wait;     /* enum full_wait */
    uint8_t attempts; /* not counting those that the lab cut short */
    uint8_t flags;
};

/* False, and a row of zeros, which is pending, if the trial has not begun. */
bool full_row_get(txn_t *txn, struct trial trial, struct full_row *row);

bool full_rows_equal(const struct full_row *a, const struct full_row *b);

/* Also moves the trial in the index of due work, from where old had it. */
void full_row_put(txn_t *txn, struct trial trial, const struct full_row *old,
                  const struct full_row *row);

/* Takes a pending trial out of the index of due work, even if its row cannot be read, and gives the
 * row as it should then be put. False if the trial is settled. */
bool full_stop_waiting(txn_t *txn, struct trial trial, struct full_row *row);

/* One product's rows in a run, by rising mail id from first. Free it before its transaction. */
typedef struct full_scan full_scan_t;
full_scan_t *full_scan_new(txn_t *txn, uint32_t run, uint16_t product, mail_id first);
bool full_scan_next(full_scan_t *scan, mail_id *mail, struct full_row *row);
void full_scan_free(full_scan_t *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(full_scan_t, full_scan_free)

/* The product's trial that has waited for this the longest; false if there is none. */
bool full_first_due(txn_t *txn, uint32_t run, uint16_t product, enum full_wait wait, mail_id *mail,
                    usec_t *due);

/* Of mail_id: its trials that have begun and are not settled. */
GArray *full_list_waiting(txn_t *txn, uint32_t run, uint16_t product);

/* For src/store alone: where that index has the trial while it waits. */
struct key full_due_key(struct trial trial, const struct full_row *row);

#endif
