/* url.h - the fields of a URL or a form, and a search as the query of a URL. */
#ifndef WEB_URL_H
#define WEB_URL_H

#include "web/visit.h"

/* The value of the first field of that name, or NULL. The caller frees it. */
char *query_find(const char *query, const char *name);

/* Without the empty fields, and those of that name, which may be NULL. The caller frees it. */
char *query_without(const char *query, const char *name);

/* Reads into the visit the fields that own names between blanks, and if terms is not NULL, that
 * group of a search's terms. Any other field is an error, so that no misspelt term is ignored. */
bool query_read(visit_t *visit, const char *query, const char *own, const enum search_terms *terms,
                GError **error);

/* Does nothing if value is NULL. */
void query_add(GString *query, const char *name, const char *value);

/* The values that the search has for a term; "yes" for a flag. Free the array alone. */
const char **term_values(const struct search *search, const struct search_term *term);

/* The caller frees these. The second leaves out one value of a term, as term_values gave it. */
char *query_of_search(const struct search *search);
char *query_of_search_without(const struct search *search, const struct search_term *term,
                              const char *value);

/* The path, the query, and one more field unless its value is NULL. The caller frees it. */
char *url_of(const char *path, const char *query, const char *name, const char *value);
char *url_with_id(const char *path, const char *query, const char *name, mail_id id);

#endif
