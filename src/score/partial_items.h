/* partial_items.h - one partial product's results counted by distinct item, not by mail. */
#ifndef SCORE_PARTIAL_ITEMS_H
#define SCORE_PARTIAL_ITEMS_H

#include "store/trials/partial.h"

/* Distinct items that were answered, and those among them that were ever listed. */
struct item_coverage {
    uint64_t answered, listed;
};

/* A listed item in ham or newsletters. It comes from mail: keep it out of public reports. */
struct costly_item {
    char *item;
    uint64_t ham, newsletters; /* the mails in which it was listed */
    uint64_t alone;            /* of those, the ones with no other listed item */
    mail_id example;
};

typedef struct item_tally item_tally_t;

item_tally_t *item_tally_new(txn_t *txn);
void item_tally_free(item_tally_t *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(item_tally_t, item_tally_free)

/* Call it for each scored trial, by rising mail id. It reads the evidence, so it costs far more
 * than the scan of the rows; memory grows by some 20 bytes for each distinct item. */
void item_tally_add(item_tally_t *tally, mail_id mail, const struct partial_row *row,
                    unsigned categories);

struct item_coverage item_tally_spam(const item_tally_t *tally);
struct item_coverage item_tally_wanted(const item_tally_t *tally); /* ham and newsletters */

/* Of struct costly_item, most costly first; a newsletter weighs newsletter_weight of a ham. The
 * caller frees the array, which owns its entries. */
GPtrArray *item_tally_costly(const item_tally_t *tally, double newsletter_weight, unsigned most);

#endif
