/* explain.h - one mail: what it is, what each product made of it, and all the evidence. */
#ifndef LAB_READING_EXPLAIN_H
#define LAB_READING_EXPLAIN_H

#include "lab/lab.h"
#include "page/page.h"
#include "score/trials.h"

/* What holds now, after any dispute. Its text is interned. */
struct mail_verdict {
    const char *run, *product, *outcome;
    enum track_kind track;
    bool blocked;
};

/* A mail as a person is shown it. Declare it as g_auto(mail_view_t) view = { 0 }. */
typedef struct mail_view {
    mail_id id, campaign;
    usec_t arrived;
    struct ip ip; /* the sending one */
    char *feed, *name, *sender, *subject, *files;

    unsigned categories;
    char *label;
    const char *labelled_by;      /* "the feed's default"; or NULL */
    bool is_excluded, is_decided; /* by a person */
    uint64_t dispute;             /* whose ruling the label is; or 0 */

    bool is_pruned;
    GBytes *content;  /* its bytes, or what is left of them */
    GArray *verdicts; /* of struct mail_verdict, by run and track */
} mail_view_t;

void mail_view_clear(mail_view_t *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(mail_view_t, mail_view_clear)

/* For this folder: a view without content or verdicts, and one more verdict. */
mail_view_t mail_view_read(txn_t *txn, mail_id mail);
void mail_view_add(mail_view_t *view, const scope_t *scope, const struct scope_trial *trial);

/* The mail with that id, as typed. */
bool lab_mail(lab_t *lab, const char *id, mail_view_t *view, GError **error);

/* These take the query's run and the one that it is set against. Without any, they take each
 * track's latest, and also the run of the official period that holds the mail. With whole, the
 * explanation has all that came back, and not only its new headers. */
bool lab_mail_verdicts(lab_t *lab, const struct query *query, mail_view_t *view, GError **error);
bool lab_explain(lab_t *lab, const struct query *query, mail_id mail, bool whole, page_t *page,
                 GError **error);

/* The returns that matched no trial. */
bool lab_explain_unmatched(lab_t *lab, const struct query *query, bool whole, page_t *page,
                           GError **error);

/* The mail's bytes as the query's one product got them. The caller frees the result. */
GBytes *lab_mail_as_sent(lab_t *lab, const struct query *query, mail_id mail, GError **error);

#endif
