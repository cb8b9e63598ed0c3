/* memory.h - the folder that holds what a filter has learnt. */
#ifndef RELAY_TRAINING_MEMORY_H
#define RELAY_TRAINING_MEMORY_H

#include "conf/settings.h"
#include "store/trials/run.h"

#include <sys/types.h>

/* An absolute path, which may not exist yet. The caller frees it. */
char *memory_folder(const settings_t *settings, const run_t *run, uint16_t product);

/* Removes what all the products of the run have learnt, as far as it can. */
void memory_forget_run(const settings_t *settings, const run_t *run);

/* The same for any folder, with all that is in it. No link is followed. */
void memory_remove(const char *folder);

/* Opens the folder with a lock that lasts while any process has it open. -1 leaves errno set. */
int memory_hold(const char *folder);

/* Removes the folder once no process holds it. A learner may outlive a lab that was killed. */
bool memory_empty(const char *folder, GError **error);

/* Copies the plain files of one folder into another, which is made if need be. They become the
 * owner's, unless that is -1. */
bool memory_copy(const char *from, const char *to, uid_t owner, GError **error);

#endif
