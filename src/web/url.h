/* url.h - the fields of a URL or a form, and a query as a URL has it. */
#ifndef WEB_URL_H
#define WEB_URL_H

#include "web/visit.h"

/* The value of the first field of that name, or NULL. The caller frees it. */
char *query_find(const char *query, const char *name);

/* Without the empty fields, and those of that name, which may be NULL. The caller frees it. */
char *query_without(const char *query, const char *name);

/* Reads into the visit the fields that own names between blanks, and that set of a query's. Any
 * other field is an error, so that no misspelt one is ignored. */
bool query_read(visit_t *visit, const char *text, const char *own, unsigned fields, GError **error);

/* Does nothing if value is NULL. */
void query_add(GString *query, const char *name, const char *value);

/* A set of the query's fields, as a URL has them. The caller frees it. */
char *query_text(const struct query *query, unsigned fields);

/* The path, the query, and one more field unless its value is NULL. The caller frees it. */
char *url_of(const char *path, const char *query, const char *name, const char *value);
char *url_with_id(const char *path, const char *query, const char *name, mail_id id);
char *mail_url(mail_id mail, const char *query);

#endif
