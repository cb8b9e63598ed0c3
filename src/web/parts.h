/* parts.h - the parts of pages that several views share. */
#ifndef WEB_PARTS_H
#define WEB_PARTS_H

#include "lab/reading/explain.h"
#include "lab/reading/mails.h"
#include "web/visit.h"

/* The visit's query: each term with a link that drops it, and a form for all that the route takes.
 * Both stay on the page if the query turns out to be faulty. */
void put_search(visit_t *visit);

/* A set of the query's fields, inside an open form. */
void put_query_fields(visit_t *visit, unsigned fields);

struct label_form {
    const char *action, *caption;
    bool offers_keep;
    bool is_excluded;       /* so it offers to include the mail again */
    unsigned campaign_size; /* above 1, it offers to decide them all */
    mail_id campaign_last;  /* of those, so that it decides none that came later */
    bool offers_overruling; /* see struct relabel_request */
};

void put_label_form(visit_t *visit, const struct label_form *form);

/* Nothing if there is nothing to undo. */
void put_undo_form(visit_t *visit);

/* Its subject, its sender and its label. */
void put_mail_heading(visit_t *visit, const mail_view_t *mail);

/* What each product made of it, its content, and the evidence. */
bool put_mail_body(visit_t *visit, mail_view_t *mail, GError **error);

/* Nothing in a lab without official periods, since only their results can be contested. */
void put_dispute_form(visit_t *visit, mail_id mail);

#endif
