/* query.h - the terms that choose mails and trials, for options and for URLs alike. */
#ifndef LAB_READING_QUERY_H
#define LAB_READING_QUERY_H

#include <glib.h>
#include <stdbool.h>

#include "base/outcome.h"

/* As typed. NULL sets no limit. */
struct search {
    const char *feed, *category, *period, *from, *to;
    const char *text; /* any part of the sender, the subject or a link's host, in any letter case */
    const char *sender, *subject; /* any part of it, in any letter case */
    const char *domain;           /* of the sender or of a link, or any above that */
    const char *ip;               /* the sending one; an address or a network */
    const char *campaign, *id;

    /* These choose trials. */
    const char *run, *track, *outcome, *cause, *step, *rule, *item, *sublist;
    char **products, **blocked_by, **passed_by;
    gboolean scored, misjudged;

    bool prefer_full; /* where both tracks would match */
    mail_id latest;   /* only so many of the mails that were stored last; 0 for all */
};

/* Each takes in those before it. */
enum search_terms {
    TERMS_OF_MAIL,
    TERMS_OF_RUN,
    TERMS_OF_TRIALS,
};

enum term_kind {
    TERM_TEXT, /* const char * */
    TERM_LIST, /* char ** */
    TERM_FLAG, /* gboolean */
};

struct search_term {
    const char *name;
    size_t offset; /* in struct search */
    enum term_kind kind;
    enum search_terms group;
    const char *placeholder, *help;
};

/* Ends with an entry of zeros. */
extern const struct search_term search_terms[];

static inline void *search_field(const struct search *search, const struct search_term *term)
{
    return (char *)search + term->offset;
}

/* Whether it has any term that chooses trials. */
bool search_names_trials(const struct search *search);

/* One that owns the values of its terms. Declare it as g_auto(searching_t) search = { 0 }. */
typedef struct search searching_t;

void searching_clear(searching_t *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(searching_t, searching_clear)

#endif
