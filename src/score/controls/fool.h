/* fool.h - a judge that knows one thing about a mail, and nothing of what it says.
 *
 * It sorts mail into that which it takes for spam, that which it takes for legitimate, and the
 * rest. It takes a side only on strong evidence, so in a fair test there is no fool at all. */
#ifndef SCORE_CONTROLS_FOOL_H
#define SCORE_CONTROLS_FOOL_H

#include "score/grouping.h"

/* What it knows. */
enum clue {
    CLUE_TIME,
    CLUE_COLLECTOR,
    CLUE_FIELD,
    CLUE_TAG,
    CLUE_COUNT
};

struct fool {
    enum clue clue;
    char *name; /* of the field, tag or host; safe to print. NULL for the time. */

    /* Sets of mail: what it was tried on, and what of that it takes for each side. */
    uint64_t *tried, *takes[SIDE_COUNT];
};

/* It has been tried on these mails, of which it keeps a copy, and takes none of them. */
struct fool *fool_new(const scope_t *scope, enum clue clue, const uint64_t *tried);
void fool_free(struct fool *fool);

/* The log of how much likelier these counts are if the odds of that side are ten times those among
 * all the mail. */
double fool_evidence(const uint64_t counts[SIDE_COUNT], const uint64_t all[SIDE_COUNT],
                     enum side side);

/* In calendar_fool.c. NULL if the days of these mails tell nothing. */
struct fool *fool_of_calendar(const scope_t *scope, const uint64_t *mails);

/* The plan of a mail's fair copy, which the caller frees; NULL if there is none. */
typedef struct copy_plan *plan_source(const scope_t *scope, mail_id mail);

/* In header_fools.c. Adds the fools that read the copies of a sample of these mails. */
void fools_of_headers(GPtrArray *fools, const scope_t *scope, const uint64_t *mails,
                      plan_source *plan_of);

/* In fools.c. For mail that has not been tested yet: a sentence for each control that it would
 * fail. The caller frees the result with g_strfreev. */
char **fools_foretell(const scope_t *scope, plan_source *plan_of);

#endif
