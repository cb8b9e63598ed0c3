/* overlay.h - what a dry run would write, kept in memory and read in front of the store. */
#ifndef STORE_LMDB_OVERLAY_H
#define STORE_LMDB_OVERLAY_H

#include "store/lmdb/table.h"

struct overlay;

struct overlay *overlay_new(void);
void overlay_free(struct overlay *overlay);

/* Whether the dry run has written or deleted this key. If deleted, value->data is NULL. */
bool overlay_get(struct overlay *overlay, enum table table, struct span key, struct span *value);

/* Takes the place of a write. A value whose data is NULL deletes the key. */
void overlay_put(txn_t *txn, enum table table, const struct key *key, struct span value);

/* How many more keys the table has than in the store. */
int64_t overlay_growth(const struct overlay *overlay, enum table table);

/* Takes the place of mdb_cursor_get, and walks the store and the overlay as one table. from is the
 * key to seek, or else the cursor's own. */
bool overlay_move(cursor_t *cursor, MDB_cursor_op how, struct span from);

#endif
