/* journal.h - the full track's evidence: what was sent, what was said and what came back. */
#ifndef STORE_TRIALS_JOURNAL_H
#define STORE_TRIALS_JOURNAL_H

#include "base/smtp_options.h"
#include "base/span.h"
#include "store/trials/full.h"

/* The numbers are stored. */
enum event_kind {
    EVENT_BEGUN,    /* an attempt; one that never ended was cut short by the lab's stop */
    EVENT_ENDED,    /* the attempt before it */
    EVENT_RETURNED, /* a mail with the trial's id reached the back end */
    EVENT_EXPIRED,  /* the deadline passed */
    EVENT_REOPENED, /* by run --redo: what came before is history */
};

/* A moment of the lab. Its clock stands still between two sessions. */
struct moment {
    usec_t wall, clock;
    uint32_t session;
};

struct full_event {
    enum event_kind kind;
    struct moment at;

    /* Begun: the headers put on top. Ended: the transcript. Returned: the header, or the whole
     * mail where only its body holds the id. */
    struct span text;

    /* Ended. */
    usec_t took;
    enum smtp_result result;
    enum smtp_step step;
    int code;
    const char *reply;
    bool origin_told;
    bool last_try;
    bool spans_outage;  /* of the lab */
    struct span answer; /* of a product that gives its verdict on the spot, as it came */
    uint8_t transport;  /* enum transport_kind */
    bool discarded;

    /* Returned. */
    const char *sender, *recipient;
    struct ip peer;
    bool side_door;
    uint8_t id_place; /* enum id_place */
    uint8_t notice;   /* what kind of return it was found to be; 0 if that was not stored */
};

/* With its text, in one block for g_free. */
struct full_event *full_event_copy(const struct full_event *event);

/* Chains it after row->last_event, and updates that. header is the stored mail's own. */
void journal_add(txn_t *txn, struct trial trial, struct full_row *row,
                 const struct full_event *event, struct span header);

/* The trial's events, oldest first, as an array of pointers that owns them and their text. */
GPtrArray *journal_read(txn_t *txn, const struct full_row *row, struct span header);

/* Takes all text out of the trial's events. Their times and results stay. */
void journal_blank(txn_t *txn, const struct full_row *row, struct span header);

/* Empties the events of these runs, a set of numbers, once their rows have gone. It yields. */
void journal_erase(txn_t *txn, GHashTable *runs);

/* The last moment on record; zeros in a new store. */
struct moment journal_clock(txn_t *txn);
void journal_set_clock(txn_t *txn, struct moment now);

/* The key from which the ids in Received headers are made. */
enum {
    ID_SECRET_SIZE = 16
};
void journal_secret(txn_t *txn, uint8_t secret[ID_SECRET_SIZE]);

/* How a mail was changed for all the products of a run, packed by src/mail. Borrowed. */
bool copy_record_get(txn_t *txn, uint32_t run, mail_id mail, struct span *record);
void copy_record_put(txn_t *txn, uint32_t run, mail_id mail, struct span record);

/* A return that matched no trial, whole, kept under the run during which it came. */
void stray_add(txn_t *txn, uint32_t run, const struct full_event *event);
uint64_t stray_count(txn_t *txn, uint32_t run);

/* Number counts from 1. NULL if there is none; else free it with g_free. */
struct full_event *stray_get(txn_t *txn, uint32_t run, uint64_t number);

/* The id in the lab's Received header: 20 digits, a dot, the product's 3 digits. */

struct trial_id {
    char text[sizeof "01234567890123456789.012"];
};

struct trial_id trial_id_make(const uint8_t secret[ID_SECRET_SIZE], struct trial trial);

/* The same with the lab's own secret, which differs on each of its branches. */
struct trial_id trial_id_of(txn_t *txn, struct trial trial);

/* A made-up id gives false, or a trial that almost surely does not exist. */
bool trial_id_read(const uint8_t secret[ID_SECRET_SIZE], const char *text, struct trial *trial);

/* Whether text is the id of a trial that has begun, in any run. */
bool trial_find(txn_t *txn, const char *text, struct trial *trial);

#endif
