/* views.h - what the routes lead to. A view fills the visit's reply, and changes nothing. */
#ifndef WEB_VIEWS_H
#define WEB_VIEWS_H

#include "web/visit.h"

/* In overview.c. The second is all under the heading, which a script keeps fresh. */
bool view_overview(visit_t *visit, GError **error);
bool view_progress(visit_t *visit, GError **error);

/* In lists.c. */
bool view_mails(visit_t *visit, GError **error);
bool view_campaigns(visit_t *visit, GError **error);

/* In mail.c. */
bool view_mail(visit_t *visit, GError **error);
bool view_mail_html(visit_t *visit, GError **error);

/* In reports.c. */
bool view_report(visit_t *visit, GError **error);
bool view_compare(visit_t *visit, GError **error);
bool view_rules(visit_t *visit, GError **error);
bool view_tune(visit_t *visit, GError **error);

/* In review.c. */
bool view_review(visit_t *visit, GError **error);

/* In labelling.c. Each change ends in a redirect, so that loading a page again repeats nothing. */
bool decide_mail(visit_t *visit, GError **error);
bool decide_campaign(visit_t *visit, GError **error);
bool decide_review(visit_t *visit, GError **error);
bool decide_undo(visit_t *visit, GError **error);

/* In disputes.c. */
bool view_disputes(visit_t *visit, GError **error);
bool view_dispute(visit_t *visit, GError **error);
bool open_dispute(visit_t *visit, GError **error);
bool decide_dispute(visit_t *visit, GError **error);

/* In outages.c. */
bool view_outages(visit_t *visit, GError **error);
bool add_outage(visit_t *visit, GError **error);
bool revoke_outage(visit_t *visit, GError **error);

#endif
