/* dossier.h - all the evidence of one full trial, read from the store and ready for the judge. */
#ifndef RELAY_DOSSIER_H
#define RELAY_DOSSIER_H

#include "relay/judge.h"

/* Declare it with g_auto. */
typedef struct dossier {
    struct trial trial;
    bool begun;
    struct full_row row;
    unsigned gaps;     /* of the copy: a set of enum gap */
    GPtrArray *events; /* of struct full_event, oldest first */
    GBytes *header;    /* the stored mail's; NULL unless something came back */
    GBytes *sent;      /* the same, as the product got it */
} dossier_t;

dossier_t dossier_read(txn_t *txn, struct trial trial);
void dossier_clear(dossier_t *dossier);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dossier_t, dossier_clear)

struct full_verdict dossier_judge(const dossier_t *dossier, const struct full_product *product);

/* Whether the trial is settled and in a closed period, so that nothing may change it. */
bool dossier_is_closed(txn_t *txn, struct trial trial);

/* Stores the event, unless that is NULL, and the row that follows from all the events. With a NULL
 * product, one that has left the settings, the outcome stays. Only dossier->row is then current. */
void dossier_update(txn_t *txn, dossier_t *dossier, const struct full_event *event,
                    const struct full_product *product);

/* The bytes of its last attempt, or of a pruned mail their header. NULL if it was never sent. */
GBytes *dossier_as_sent(txn_t *txn, const dossier_t *dossier);

#endif
