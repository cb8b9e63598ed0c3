/* live.h - mail that arrives while serve runs, by SMTP or in a Maildir. */
#ifndef INTAKE_LIVE_H
#define INTAKE_LIVE_H

#include "base/ip.h"
#include "intake/intake.h"
#include "run/runner.h"
#include "run/track.h"

#include <event2/event.h>

/* The live feeds of serve. They have no products and never finish. */

extern const struct track_ops feeds_ops;

/* A live mail's way in: stored, then tested at once, in its turn, or not at all. recipients are
 * those of the envelope, or NULL for a file. False if the mail has looped: it is, or has attached,
 * one that this lab sent to a product. */
bool admit(txn_t *txn, const settings_t *settings, const struct feed *feed,
           const struct arrival *arrival, const char *const *recipients);

/* Taking new mail from the Maildirs of live feeds. */

struct maildir_watch;

struct maildir_watch *maildir_watch_new(struct runner *runner);

/* Once the writer has called back for its jobs. */
void maildir_watch_free(struct maildir_watch *watch);

/* Whether the feed's folder is a Maildir that can be used. */
bool maildir_check(const struct feed *feed, GError **error);

/* The name of a connecting client. */

struct reverse_dns;

/* name is NULL if there is none, or none was given within a few seconds. A name is confirmed if it
 * leads back to the address, and the lack of one if the DNS said so. */
typedef void reverse_dns_fn(const char *name, bool confirmed, void *context);

/* resolvers holds struct endpoint; NULL takes the system's. */
struct reverse_dns *reverse_dns_new(struct event_base *base, const GArray *resolvers);

/* Other resolvers, at which the open questions go on. */
void reverse_dns_use(struct reverse_dns *dns, const GArray *resolvers);

/* Calls back for what is open. Accepts NULL. */
void reverse_dns_free(struct reverse_dns *dns);

/* Calls back once, perhaps before it returns. */
void reverse_dns_ask(struct reverse_dns *dns, const struct ip *ip, reverse_dns_fn *done,
                     void *context);

#endif
