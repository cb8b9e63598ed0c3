/* mails.h - the mails and trials that a query finds: listed, grouped, paged or exported. */
#ifndef LAB_READING_MAILS_H
#define LAB_READING_MAILS_H

#include "lab/lab.h"
#include "lab/reading/explain.h"
#include "page/listing.h"

/* A row for each trial; or for each mail, if only_mails is set or the lab has no run yet. */
bool lab_list(lab_t *lab, const struct query *query, bool only_mails, listing_t *listing,
              GError **error);

/* A row for each trial, and for each lookup of a partial trial. */
bool lab_list_trials(lab_t *lab, const struct query *query, listing_t *listing, GError **error);
bool lab_list_lookups(lab_t *lab, const struct query *query, listing_t *listing, GError **error);

/* A part of a long listing. */
struct excerpt {
    size_t first, most; /* rows; with most 0, all from the first */
    size_t total;       /* is set to the rows of the whole */
};

/* A row for each campaign, the largest first. */
bool lab_list_campaigns(lab_t *lab, const struct query *query, struct excerpt *excerpt,
                        listing_t *listing, GError **error);

enum {
    FIND_COUNTED_UP_TO = 10000
};

struct find_request {
    mail_id before; /* the page ends before this mail; 0 for the first page */
    mail_id after;  /* or else it begins after this one */
    mail_id at;     /* or else it holds this one */
    guint size;
};

/* Declare it as g_auto(found_t) found = { 0 }. */
typedef struct found {
    GArray *mails; /* of mail_view_t without content, the last stored first */
    bool has_newer, has_older;
    uint64_t total; /* on all pages; past FIND_COUNTED_UP_TO, only a lower bound */
    char *run;      /* whose trials of this track were searched; or NULL */
    enum track_kind track;
} found_t;

void found_clear(found_t *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(found_t, found_clear)

/* One page of mails. A mail is found once, however many of its trials fit. */
bool lab_find(lab_t *lab, const struct query *query, const struct find_request *request,
              found_t *found, GError **error);

/* A closed period that holds any of the mail that the query finds; or NULL. It is interned. */
const char *lab_closed_period(lab_t *lab, const struct query *query);

enum need {
    NEED_NOTHING,
    NEED_VERDICTS,
    NEED_SCORES,
    NEED_RULES,
};

/* Whether the query's scope has what is needed. */
bool lab_has(lab_t *lab, struct query query, enum need need);

/* These give names, in an array that owns them. The first: the products that have given what is
 * needed in the query's scope. The second: the runs that share a product with another, beginning
 * with an earlier and a later one that do. */
GPtrArray *lab_products(lab_t *lab, const struct query *within, enum need need);
GPtrArray *lab_comparable_runs(lab_t *lab);

/* What a field can be beside the rest of the query; NULL for free text. A tab sets off a caption.
 */
GPtrArray *lab_choices(lab_t *lab, const struct query *within, const char *field);

enum mailbox_format {
    EXPORT_MBOX,
    EXPORT_MAILDIR,
    EXPORT_JSON, /* a line for each mail, without its label */
};

struct export_request {
    enum mailbox_format format;
    const char *path; /* or NULL, for an mbox on stream */
    FILE *stream;
    const char *labels; /* a file for import --labels, or NULL */
    bool fair;          /* the fair copies, which needs a lab that can be written */
};

/* Overwrites nothing, and leaves its files whole or absent. Shows progress. */
bool lab_export_mail(lab_t *lab, const struct query *query, const struct export_request *request,
                     uint64_t *written, uint64_t *pruned, GError **error);

#endif
