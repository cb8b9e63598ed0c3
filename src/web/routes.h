/* routes.h - from a request to its reply: the gate, the choice of view, and the frame round it. */
#ifndef WEB_ROUTES_H
#define WEB_ROUTES_H

#include "web/visit.h"

/* Always fills in a reply. The lab is open only meanwhile. */
void routes_answer(visit_t *visit, struct evkeyvalq *headers, const char *form);

/* Puts the head, the menu and any notice round what the view wrote. A problem goes beside its
 * form; without one, it is all that the page says. */
void frame_page(visit_t *visit, const char *problem);

#endif
