/* asker.h - puts lookups to one partial product, of any type: in turn, at its pace, again after
 * a failure, and not at all where an earlier answer will do. */
#ifndef PARTIAL_ASKER_H
#define PARTIAL_ASKER_H

#include "partial/inquiry.h"
#include "partial/throttle.h"
#include "store/trials/status.h"

struct asker;
struct event_base;

enum ask_kind {
    ASK_ITEMS,
    ASK_AFRESH,      /* with no reuse */
    ASK_TEST_POINTS, /* with no reuse, and before all others */
};

/* Borrows product. Fails if its key is missing. */
struct asker *asker_new(struct event_base *base, const struct product *product, struct quota quota,
                        GError **error);

/* Drops open inquiries without calling back; not from within a callback. Accepts NULL. */
void asker_free(struct asker *asker);

/* Fills in the lookups from first on, of which there must be some, and then calls inquiry->done,
 * never from within this call. One that the quota kept back ends as CAUSE_OVER_QUOTA, and one that
 * the lab's resolver did as CAUSE_NO_RESOLVER. */
void asker_ask(struct asker *asker, struct inquiry *inquiry, size_t first, enum ask_kind kind);

/* Whether more lookups would be begun soon. More are accepted, but cost memory. */
bool asker_has_room(const struct asker *asker);

bool asker_is_spent(struct asker *asker);

/* Whether it rests, since the lab's resolver has been silent for too long. */
bool asker_is_cut_off(const struct asker *asker);

/* From now on it does not wait for a silent resolver. */
void asker_be_brief(struct asker *asker);

uint64_t asker_requests(const struct asker *asker);                   /* that it has sent */
char *asker_account(const struct asker *asker, bool *has_lost_lines); /* as in lookup_ops */
struct quota asker_quota(const struct asker *asker);

/* Only test points are sent from now until asker_enter_stretch. */
void asker_hold(struct asker *asker);

/* Lookups are marked with this stretch, and answers from before oldest_sound are not reused. */
void asker_enter_stretch(struct asker *asker, uint32_t stretch, uint32_t oldest_sound);

/* Offers an answer of an earlier session for reuse. */
void asker_remember(struct asker *asker, const struct lookup *lookup);

/* Brings all but the backlog up to date. */
void asker_status(const struct asker *asker, struct product_status *status);

#endif
