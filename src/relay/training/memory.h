/* memory.h - the folders in which commands keep what they learn: one for each run and product. */
#ifndef RELAY_TRAINING_MEMORY_H
#define RELAY_TRAINING_MEMORY_H

#include "conf/settings.h"
#include "store/trials/run.h"

/* An absolute path, which may not exist yet. The caller frees it. */
char *memory_folder(const settings_t *settings, const run_t *run, uint16_t product);

/* Removes what all the products of the run have learnt, as far as it can. */
void memory_forget_run(const settings_t *settings, const run_t *run);

/* The same for any folder, with all that is in it. No link is followed. */
void memory_remove(const char *folder);

#endif
