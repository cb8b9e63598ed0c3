/* scope_mail.h - the half of scope_new that applies the rules to the labels. */
#ifndef REPORT_SCOPE_MAIL_H
#define REPORT_SCOPE_MAIL_H

#include "report/scope.h"

/* Fills in mails, and the members after it. */
void scope_read_mail(scope_t *scope);

#endif
