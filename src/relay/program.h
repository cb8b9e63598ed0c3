/* program.h - how the lab runs a program that a product's settings name. */
#ifndef RELAY_PROGRAM_H
#define RELAY_PROGRAM_H

#include "conf/settings.h"

/* Whether the first of the words can be run from the lab's folder. Accepts NULL. */
bool program_check(const settings_t *settings, const char *const *words, GError **error);

/* A copy of the words, with the value in place of the placeholder. Free it with g_strfreev. */
char **program_expand(const char *const *words, const char *placeholder, const char *value);

/* The lab's environment, less the keys and passwords of other products. The same. */
char **program_environment(const settings_t *settings, const struct full_product *product,
                           const char *state);

#endif
