/* method_file.h - rule sets from their files. */
#ifndef SCORE_METHOD_FILE_H
#define SCORE_METHOD_FILE_H

#include "score/method.h"

#define METHOD_DEFAULT "2.0"

/* name is that of a rule set that comes with spamlab, or a path; NULL is RULES_DEFAULT. */
method_t *method_load(const char *name, GError **error);
void method_free(method_t *method); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(method_t, method_free)

#endif
