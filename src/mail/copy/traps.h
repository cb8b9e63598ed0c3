/* traps.h - the names to hide, as a table that is built once and grows with the lab. */
#ifndef MAIL_COPY_TRAPS_H
#define MAIL_COPY_TRAPS_H

#include "conf/settings.h"
#include "store/store.h"

/* What the table says of a host. */
enum trap_host {
    HOST_IS_NO_TRAP,
    HOST_HAS_TRAPS, /* some of its addresses are */
    HOST_IS_TRAP,   /* with all its addresses and the names under it */
};

typedef struct traps traps_t;

/* An entry is an address or a domain. entries ends with NULL, or is NULL. */
traps_t *traps_new(const char *const *entries);
void traps_add(traps_t *traps, const char *const *entries);
void traps_free(traps_t *traps); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(traps_t, traps_free)

/* Names are in lower case. */
bool traps_are_none(const traps_t *traps); /* accepts NULL */
enum trap_host traps_find_host(const traps_t *traps, const char *host);
bool traps_have_address(const traps_t *traps, const char *address);

/* Of text: the domains and addresses that also have a spelling in UTF-8, in that spelling. */
const GPtrArray *traps_international(const traps_t *traps);

/* How far someone has been told of the lab's traps. Starts as zeros. */
struct trap_mark {
    uint64_t settings, count, last;
};

/* The lab's traps since the mark: those of the settings and all that were ever hidden, less
 * "unhide". If *afresh is set they are all of them, and replace what was known. The caller frees
 * the result; it is NULL if nothing is new. */
char **traps_since(struct trap_mark *mark, txn_t *txn, const settings_t *settings, bool *afresh);

/* Brings *traps, which may be NULL, up to date in that way. Returns whether it changed. */
bool traps_catch_up(traps_t **traps, struct trap_mark *mark, txn_t *txn,
                    const settings_t *settings);

/* Stores the settings' traps, so that they stay hidden once they have left the settings. */
void traps_remember(txn_t *txn, const settings_t *settings);

/* Stores a recipient of a spam feed's live mail, unless its whole domain is hidden. */
void traps_remember_recipient(txn_t *txn, const settings_t *settings, const struct feed *feed,
                              const char *address);

/* Stores the recipients of imported spam, less those that legitimate mail has too. */
void traps_remember_imported(txn_t *txn, const settings_t *settings);

#endif
