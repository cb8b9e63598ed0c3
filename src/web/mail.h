/* mail.h - the parts of a mail's page, which the review shows too. */
#ifndef WEB_MAIL_H
#define WEB_MAIL_H

#include "lab/reading/explain.h"
#include "web/visit.h"

/* Its subject, its sender and its label. */
void put_mail_heading(visit_t *visit, const mail_view_t *mail);

/* What each product made of it, its content, and the evidence. */
bool put_mail_body(visit_t *visit, mail_view_t *mail, GError **error);

#endif
