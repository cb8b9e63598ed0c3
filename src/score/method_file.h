/* method_file.h - rule sets from their files. */
#ifndef SCORE_METHOD_FILE_H
#define SCORE_METHOD_FILE_H

#include "score/method.h"

#define RULES_DEFAULT "2.0"

/* name is that of a rule set that comes with spamlab, or a path; NULL is RULES_DEFAULT. */
rules_t *rules_load(const char *name, GError **error);
void rules_free(rules_t *rules); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rules_t, rules_free)

#endif
