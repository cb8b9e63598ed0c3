/* draft.h - a new file or folder that appears whole and synced, or not at all.
 *
 * It is written in a hidden folder beside its place. That goes with the draft, and on Ctrl-C; after
 * a crash, the next draft for the same place clears it. Only its owner can read what is written. */
#ifndef BASE_DRAFT_H
#define BASE_DRAFT_H

#include "base/error.h"

#include <stdio.h>

typedef struct draft draft_t;

/* Nothing is overwritten: a file's place must be new, a folder's new or empty. Missing parents are
 * made. A process has at most four drafts at a time. */
draft_t *draft_file(const char *place, GError **error);
draft_t *draft_folder(const char *place, GError **error);

/* One that takes the place of a folder that is there, in one step. All that it held is then gone.
 */
draft_t *draft_replacement(const char *place, GError **error);

/* Where to write: a file's stream, or a folder's path. Both belong to the draft. */
FILE *draft_stream(const draft_t *draft);
const char *draft_path(const draft_t *draft);

/* Puts it in its place. Only draft_free may follow. */
bool draft_publish(draft_t *draft, GError **error);

/* Removes what was not published. */
void draft_free(draft_t *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(draft_t, draft_free)

#endif
