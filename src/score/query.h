/* query.h - what a user asks to see, as typed: which run, which mail, by which method.
 *
 * One table of fields gives the options of the commands and the fields of the console's URLs. */
#ifndef SCORE_QUERY_H
#define SCORE_QUERY_H

#include "base/clock.h"
#include "base/outcome.h"

/* A member that is 0 or NULL sets no limit, or takes the usual choice. */
struct query {
    /* These choose the scope. */
    const char *run, *period, *from, *to, *feed, *method, *track;
    char **products;
    gboolean items;     /* imported items in place of mail */
    const char *versus; /* a second run, for the evidence on one mail */

    /* These choose mail within it. */
    const char *text; /* any part of the sender, the subject or a link's host, in any letter case */
    const char *sender, *subject; /* any part of it, in any letter case */
    const char *domain;           /* of the sender or of a link, or any above that */
    const char *ip;               /* the sending one; an address or a network */
    const char *category, *campaign;

    /* These choose trials. */
    const char *outcome, *cause, *step, *rule, *item, *sublist;
    char **blocked_by, **passed_by, **judged_by;
    gboolean scored, misjudged, decided;

    /* The rest is not typed, but set by an operation. */
    const char *usual_track; /* where nothing else decides between the two */
    bool official;           /* the live run comes before later ones, as it does for a period */
    bool public_only;        /* leaves out private products */
    bool afresh;             /* takes a closed period as the calendar and the run have it today */
    usec_t since, until;     /* in place of from and to */
    const char *id;          /* only this mail */
    mail_id latest;          /* only so many of the mails that were stored last */
};

/* A command or a page takes a set of these. */
enum query_fields {
    QUERY_RUN = 1 << 0,
    QUERY_PERIOD = 1 << 1,
    QUERY_DATES = 1 << 2,
    QUERY_FEED = 1 << 3,
    QUERY_METHOD = 1 << 4,
    QUERY_ITEMS = 1 << 5,
    QUERY_TRACK = 1 << 6,
    QUERY_PRODUCT = 1 << 7,
    QUERY_CAMPAIGN = 1 << 8,
    QUERY_MAIL_TERMS = 1 << 9,
    QUERY_TRIAL_TERMS = 1 << 10,
    QUERY_VERSUS = 1 << 11,

    QUERY_SCOPE = QUERY_RUN | QUERY_PERIOD | QUERY_DATES | QUERY_FEED | QUERY_METHOD | QUERY_ITEMS,
    QUERY_MAIL = QUERY_PERIOD | QUERY_DATES | QUERY_FEED | QUERY_CAMPAIGN | QUERY_MAIL_TERMS,
    QUERY_TRIALS = QUERY_SCOPE | QUERY_MAIL | QUERY_TRACK | QUERY_PRODUCT | QUERY_TRIAL_TERMS,
};

enum field_kind {
    FIELD_TEXT, /* const char * */
    FIELD_LIST, /* char ** */
    FIELD_FLAG, /* gboolean */
};

struct query_field {
    const char *name;
    size_t offset; /* in struct query */
    enum field_kind kind;
    enum query_fields set;
    const char *placeholder, *help;
};

/* Ends with an entry of zeros. */
extern const struct query_field query_fields[];

static inline void *query_member(const struct query *query, const struct query_field *field)
{
    return (char *)query + field->offset;
}

/* Adds a copy of a value, as a URL gives it. False comes with a usage error. */
bool query_set(struct query *query, const struct query_field *field, const char *value,
               GError **error);

/* What it has for a field, ending with NULL; "yes" for a flag. Free the array alone. */
const char **query_values(const struct query *query, const struct query_field *field);

/* Whether it has a field that makes sense only of trials, and not of mail alone. */
bool query_names_trials(const struct query *query);

/* Frees the values of its fields. */
void query_clear(struct query *query);

#endif
