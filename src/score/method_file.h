/* method_file.h - a method of scoring, from its file. */
#ifndef SCORE_METHOD_FILE_H
#define SCORE_METHOD_FILE_H

#include "score/method.h"

#define METHOD_DEFAULT "2.0"

/* name is that of a method that comes with spamlab, or a path; NULL is METHOD_DEFAULT. */
method_t *method_load(const char *name, GError **error);

/* The text from which method_restore makes the same method without any file. The caller frees it.
 * A closing from before release 1.2.0 has only the name, which is then loaded. */
char *method_text(const method_t *method);
method_t *method_restore(const char *name, const char *text, GError **error);

/* Whether a method of that name comes with spamlab. */
bool method_is_stock(const char *name);

void method_free(method_t *method); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(method_t, method_free)

#endif
