/* scratch.h - a temporary lab for unit tests. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include "conf/settings.h"
#include "store/store.h"

/* Declare it with g_auto: the folder goes with it. */
typedef struct scratch {
    char *folder;
    store_t *store;
} scratch_t;

scratch_t scratch_new(void);
void scratch_clear(scratch_t *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scratch_t, scratch_clear)

/* What a spamlab.conf with this text gives. */
settings_t *settings_from(const char *text, GError **error);

#endif
