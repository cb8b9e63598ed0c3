/* catches.h - what a list's catches rest on: which items, and whether others use those too.
 *
 * Listing a mailbox provider's servers, or a link shortener, catches spam. What it costs shows only
 * in a lab that has legitimate mail from that same sender. */
#ifndef SCORE_RESULTS_CATCHES_H
#define SCORE_RESULTS_CATCHES_H

#include "score/scope.h"

/* It comes from mail: keep it out of public reports. */
struct catching_item {
    char *item;
    const char *owner; /* of a shared one; else NULL */
    uint64_t mails;    /* that it decided */
    mail_id example;
};

typedef struct catches {
    /* Of caught spam. It is shared if all its listed items are, and then unproven unless the lab's
     * legitimate mail shows that the list spares one of their owners. */
    uint64_t dedicated, shared, unproven;
    uint64_t *unproven_mail; /* a set */
    char *unproven_owners;   /* the first few, for people; or "" */

    /* The unproven ones on an owner of whose mail the list is known to hold more than a little. */
    uint64_t sweeping;
    uint64_t *sweeping_mail; /* a set */

    GArray *items; /* of struct catching_item: those that decided most */
    GHashTable *owners;
} catches_t;

/* Reads the evidence of the product's catches and, if some are shared, of all its mail. */
catches_t *catches_read(const scope_t *scope, const struct scope_product *product);

/* The same in steps, for a caller that reads the evidence of each trial with a verdict anyway. */
struct catch_reading;
struct evidence;
struct scope_trial;
struct catch_reading *catches_begin(const scope_t *scope, const struct scope_product *product);
void catches_add(struct catch_reading *reading, const struct scope_trial *trial,
                 const struct evidence *evidence);
catches_t *catches_end(struct catch_reading *reading); /* frees reading */

void catches_free(catches_t *catches); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(catches_t, catches_free)

/* Whether enough of a list's catches are shared to be worth reading them all. */
struct results;
bool may_rest_on_shared(const struct results *results);

/* A control, as in fairness.h: no rank for a list whose catches are mostly unproven, or that
 * passes a rival only by sweeping ones. */
struct fairness;
void control_shared_senders(struct fairness *fairness);

#endif
