/* mail_items.h - the items of a stored mail that one product is asked about. */
#ifndef PARTIAL_MAIL_ITEMS_H
#define PARTIAL_MAIL_ITEMS_H

#include "conf/partial_product.h"
#include "conf/settings.h"
#include "mail/links/links.h"
#include "partial/inquiry.h"
#include "store/trials/evidence.h"

/* Starts as zeros, but for the inquiry's callback. */
struct mail_items {
    struct inquiry inquiry;
    struct evidence evidence;      /* counts what a limit kept out */
    uint8_t flags;                 /* for the trial's row */
    bool needs_links;              /* more items are in the content, which must be parsed */
    struct recipients *recipients; /* for a list of addresses */
};

void mail_items_clear(struct mail_items *items);

struct item_finder;

/* Borrows both. No item gives a spam trap away: a trap's own names are left out, and in a URL they
 * are replaced as in the mail that full products get. */
struct item_finder *item_finder_new(const settings_t *settings, const struct product *product);
void item_finder_free(struct item_finder *finder);

/* The first takes the items of the connection and the envelope, the second those of the content. */
void items_add_envelope(struct item_finder *finder, struct mail_items *items, txn_t *txn,
                        mail_id mail);
void items_add_links(struct item_finder *finder, struct mail_items *items,
                     const struct links *links);

#endif
