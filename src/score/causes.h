/* causes.h - the unit of evidence. Trials with one cause tend to share their fate, so they say less
 * than as many that are unrelated. Intervals, tests and splits all take their clusters from here.
 *
 * A mail's source is the item that decided a list's trial of it or, for a filter, the sender of
 * legitimate mail. The mail of one source is one cause, and so is a campaign. A source joins the
 * campaign that holds most of its mail and no other, so that causes cannot form a chain. */
#ifndef SCORE_CAUSES_H
#define SCORE_CAUSES_H

#include "score/grouping.h"
#include "store/trials/evidence.h"

typedef struct causes {
    const scope_t *scope;
    struct grouping *clusters;
    struct grouping *sources; /* NULL if campaigns are all that is known */
    mail_id sole_sender;      /* a mail of the sender of nearly all ham, who is no source; or 0 */
} causes_t;

/* The cluster of a trial, among those of its side. */
static inline mail_id cause_of(const causes_t *causes, mail_id mail)
{
    return causes->clusters->of[mail];
}

/* Those that a scope holds, and all its filters share. senders has each mail's by id, and is
 * changed; with NULL, the causes are the campaigns. */
causes_t *causes_of_senders(const scope_t *scope, uint64_t *senders);

/* A list's. deciders has each trial's by mail; with NULL, these are the scope's own. */
causes_t *causes_of_items(const scope_t *scope, const uint64_t *deciders);

void causes_unref(causes_t *causes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(causes_t, causes_unref)

/* As evidence_decider gives it. The reader is used only for rows of an earlier format. */
uint64_t trial_decider(const scope_t *scope, const struct scope_trial *trial,
                       evidence_reader_t *reader);

/* Kish's design effect less one: how many others of a set an average mail of it only repeats. By
 * feed, and at 0 for all feeds together. blocked lies within judged. The caller frees the array. */
struct crowding *causes_repeats(const causes_t *causes, const uint64_t *judged,
                                const uint64_t *blocked);

/* What one side of a product's figures rests on. */
struct basis {
    uint64_t mails, causes;

    /* The source that makes up most, if that is much: one of its mails, or 0. */
    mail_id heaviest;
    uint64_t part, whole; /* its mails, of so many */
    bool of_blocked;      /* those two count only what was blocked */
};

struct basis causes_basis(const causes_t *causes, enum side side, const uint64_t *judged,
                          const uint64_t *blocked);

/* Parts the judged mail of the common time into an earlier half, to fit on, and a later one, to
 * judge on, with no cause in both. The caller frees the two sets. */
void causes_split(const causes_t *causes, const uint64_t *judged, uint64_t **earlier,
                  uint64_t **later);

#endif
