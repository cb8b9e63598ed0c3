/* parts.h - the parts of pages that several views share. */
#ifndef WEB_PARTS_H
#define WEB_PARTS_H

#include "lab/reading/explain.h"
#include "lab/reading/mails.h"
#include "web/visit.h"

/* The form that chooses what the page shows; it stays there if the query turns out to be faulty.
 * The page's own fields go between the two calls. Of a set of the query's fields, those that common
 * names between blanks and those with a value are in sight, and the others are folded away. */
void open_search(visit_t *visit);
void close_search(visit_t *visit, unsigned fields, const char *common, const char *verb);

/* A warning, if a decision on the mail that the query finds would touch a closed period. */
void warn_if_closed(visit_t *visit, const struct query *mail);

struct label_form {
    const char *action, *caption;
    struct query mail; /* that it may decide */
    bool offers_keep;
    bool is_excluded;       /* so it offers to include the mail again */
    unsigned campaign_size; /* above 1, it offers to decide them all */
    mail_id campaign_last;  /* of those, so that it decides none that came later */
    bool offers_overruling; /* see struct relabel_request */
};

void put_label_form(visit_t *visit, const struct label_form *form);

/* Nothing if there is nothing to undo. */
void put_undo_form(visit_t *visit);

/* Its subject, its sender, its label, and what each product made of it. */
bool put_mail_heading(visit_t *visit, mail_view_t *mail, GError **error);

/* Its content, and the evidence. */
bool put_mail_body(visit_t *visit, const mail_view_t *mail, GError **error);

/* Nothing in a lab without official periods, since only their results can be contested. */
void put_dispute_form(visit_t *visit, const mail_view_t *mail);

#endif
