/* disputes.h - where a vendor's objection to a result begins. */
#ifndef WEB_DISPUTES_H
#define WEB_DISPUTES_H

#include "web/visit.h"

/* Nothing in a lab without official periods, since only their results can be contested. */
void put_dispute_form(visit_t *visit, mail_id mail);

#endif
