/* filters.h - the forms that choose mail, with the lab's own names to pick from. */
#ifndef WEB_FILTERS_H
#define WEB_FILTERS_H

#include "lab/reading/mails.h"
#include "web/visit.h"

/* The visit's query: each term with a link that drops it, and a form for all that the route takes.
 * Both stay on the page if the query turns out to be faulty. */
void put_search(visit_t *visit);

/* A set of the query's fields, inside an open form. */
void put_query_fields(visit_t *visit, unsigned fields);

#endif
