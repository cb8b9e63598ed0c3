/* backend.h - the lab's back end: the listeners to which filters relay their mail, and the
 * matching of that mail to its trials. */
#ifndef RELAY_BACKEND_H
#define RELAY_BACKEND_H

#include "conf/settings.h"
#include "mail/returned.h"
#include "run/lab_clock.h"
#include "smtp/listener.h"
#include "store/trials/journal.h"

struct backend;

/* back describes incoming, and its text lasts until smtp_incoming_reply, which must follow. */
typedef void backend_fn(const struct full_event *back, struct smtp_incoming *incoming,
                        void *context);

/* It listens nowhere yet. */
struct backend *backend_new(struct event_base *base, struct lab_clock *clock, backend_fn *returned,
                            void *context);
void backend_free(struct backend *backend);

/* Listens where the settings say, or with NULL nowhere. */
bool backend_listen(struct backend *backend, const settings_t *settings, GError **error);

/* Whether the product's mail comes back through it. */
bool backend_is_used_by(const struct product *product);

/* The ids that a returned mail speaks for, as struct returned_id, less those that is_ours refuses.
 * Sets back->notice, and cuts back->text down to what must be kept. txn is as for
 * confined_read_return. */
GArray *return_read(txn_t *txn, struct full_event *back,
                    bool (*is_ours)(const char *id, void *context), void *context);

/* Stores a mail that reached the back end during run; back->text is all of it. Adds the trials that
 * it settles to settled, an array of struct trial. */
void take_back(txn_t *txn, const settings_t *settings, uint32_t run, const struct full_event *back,
               GArray *settled);

#endif
