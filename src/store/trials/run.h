/* run.h - runs, the mail that each covers, and the products entered in it. */
#ifndef STORE_TRIALS_RUN_H
#define STORE_TRIALS_RUN_H

#include "store/mail/mail.h"

#define RUN_DEFAULT "default"
#define RUN_LIVE "live"

/* Stands for a key in the changes of a run, where its stored answers were judged again. */
#define CHANGE_OF_CONDITIONS "conditions"

/* How filters that learn are taught in a run. The numbers are stored. */
enum training {
    TRAIN_NONE,
    TRAIN_SPLIT,  /* on the earlier mail, which is then not tested */
    TRAIN_ONLINE, /* on each mail, after its trial */
};

typedef struct run {
    uint32_t number; /* from 1, in the order of creation */
    char *name;
    bool live;
    usec_t created;
    GArray *last_mail;  /* of mail_id, by feed number: how far a run that is not live reaches */
    GPtrArray *shape;   /* "key = value": the lab's settings that shape what it sends */
    GPtrArray *changes; /* of text: when serve took other settings, and which */
    char *digest;       /* of the settings that it took last */
    GPtrArray *facts;   /* of text: those settings, key by key; only a live run keeps them */

    uint8_t training; /* enum training */
    usec_t split_at;  /* with split_mail, the first mail by arrival that a split run tests */
    mail_id split_mail;
    struct scatter scatter; /* of a run that trains */
    bool is_narrowed;       /* it takes only the mail of that time, which has both kinds */

    bool deleted; /* it stays for its number, which the ids of its trials hold; nothing lists it */
} run_t;

/* Not stored until run_put. */
run_t *run_new(txn_t *txn, const char *name);
void run_put(txn_t *txn, const run_t *run);
void run_free(run_t *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_t, run_free)

/* NULL names the run created last. A NULL result comes with an error for the user. */
run_t *run_find(txn_t *txn, const char *name, GError **error);
GPtrArray *run_list(txn_t *txn);             /* of run_t, oldest first */
run_t *run_get(txn_t *txn, uint32_t number); /* also a deleted one; NULL if there is none */

/* Makes this copy of a run that is not live cover only these feeds. NULL leaves it whole. */
void run_narrow(txn_t *txn, run_t *run, char *const *feeds);

static inline bool run_reaches(const run_t *run, mail_id mail, const struct mail_row *row)
{
    if (run->live)
        return (row->flags & (MAIL_LIVE | MAIL_HELD)) == MAIL_LIVE;
    return row->feed < run->last_mail->len &&
           mail <= g_array_index(run->last_mail, mail_id, row->feed);
}

/* The mail's place in the order of teaching. */
static inline usec_t run_moment(const run_t *run, mail_id mail, const struct mail_row *row)
{
    return (row->flags & MAIL_UNDATED) && run->scatter.from < run->scatter.to
               ? scatter_moment(&run->scatter, mail)
               : row->arrived;
}

/* Whether the run neither teaches nor tests a mail that it reaches. */
static inline bool run_passes_over(const run_t *run, const struct mail_row *row)
{
    return run->is_narrowed && !(row->flags & (MAIL_UNDATED | MAIL_ITEM)) &&
           (row->arrived < run->scatter.from || row->arrived >= run->scatter.to);
}

static inline bool run_teaches(const run_t *run, mail_id mail, const struct mail_row *row)
{
    if (run->training != TRAIN_SPLIT || !track_takes(TRACK_FULL, row) || run_passes_over(run, row))
        return false;

    usec_t moment = run_moment(run, mail, row);

    return moment < run->split_at || (moment == run->split_at && mail < run->split_mail);
}

/* Whether the run tests the mail. */
static inline bool run_covers(const run_t *run, mail_id mail, const struct mail_row *row)
{
    return run_reaches(run, mail, row) && !run_teaches(run, mail, row) &&
           !run_passes_over(run, row);
}

/* The number of the run that a runner took up last, and so is at work on if there is one.
 * Taking it up may add trials, so no backlog that was noted before counts as whole. */
uint32_t run_current(txn_t *txn);
void run_set_current(txn_t *txn, const run_t *run);

struct mail_range {
    mail_id first, last;
};

/* A product in a run. It has a trial for each mail that both the run and the entry cover, and a
 * trial without a result row is pending. */
typedef struct entry {
    uint32_t run;
    enum track_kind track;
    uint16_t product;
    char *name;
    usec_t entered;
    GArray *ranges; /* of struct mail_range: all mail, or in serve that of its time in the lab */
    GPtrArray *shape;
    bool abandoned; /* nobody waits for its pending trials, so they keep no mail from pruning */
} entry_t;

entry_t *entry_new(uint32_t run, enum track_kind track, uint16_t product, const char *name);
entry_t *entry_find(txn_t *txn, uint32_t run, enum track_kind track, uint16_t product); /* NULL */
GPtrArray *entry_list(txn_t *txn, uint32_t run, enum track_kind track); /* by product number */
GPtrArray *entries_of_run(txn_t *txn, const run_t *run);                /* of both tracks */
void entry_put(txn_t *txn, const entry_t *entry);
void entry_free(entry_t *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(entry_t, entry_free)

static inline bool entry_covers(const entry_t *entry, mail_id mail)
{
    for (guint i = 0; i < entry->ranges->len; i++) {
        struct mail_range range = g_array_index(entry->ranges, struct mail_range, i);

        if (range.first <= mail && mail <= range.last)
            return true;
    }
    return false;
}

/* What a run still waits for, and its removal. */

/* Whether the entry's trial of this mail needs the mail no more. */
bool entry_has_settled(txn_t *txn, const entry_t *entry, mail_id mail);

struct entry_count {
    uint64_t settled, pending;
};

/* Of the trials that the entry has in the run, less those of mail that was pruned before its turn.
 * It yields. */
struct entry_count entry_count(txn_t *txn, const run_t *run, const entry_t *entry);

/* The same number of pending trials, at once where the runner has noted it; else it counts. */
uint64_t entry_pending(txn_t *txn, const run_t *run, const entry_t *entry, bool is_running);

/* For a runner that has stopped. It spares readers the counting. */
bool run_note_finished(store_t *store, const run_t *run, GError **error);

/* From this commit on, nothing lists the run, and its name is free. */
void run_delete(txn_t *txn, run_t *run);
bool run_is_deleted(txn_t *txn, uint32_t number);

/* Drops the trials and the evidence of every deleted run. It yields. */
void runs_purge(txn_t *txn);

#endif
