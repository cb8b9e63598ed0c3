/* health_watch.h - asks a product's test points before, between and after its lookups, and stores
 * what they show. For a product without test points it does nothing. */
#ifndef PARTIAL_HEALTH_WATCH_H
#define PARTIAL_HEALTH_WATCH_H

#include "partial/asker.h"
#include "run/runner.h"
#include "store/trials/partial.h"

struct health_watch;

/* Borrows product and asker; free the asker first, and the watch when it is idle or the writer has
 * gone. number is the product's in the store. */
struct health_watch *health_watch_new(struct runner *runner, txn_t *txn,
                                      const struct product *product, uint16_t number,
                                      struct asker *asker);
void health_watch_free(struct health_watch *watch);

/* Before lookups go to the asker. The first ones are held until the first check has ended. */
void health_watch_expect(struct health_watch *watch, size_t lookups);

/* The last stretch that a lookup which has just ended may belong to. */
uint32_t health_watch_stretch(const struct health_watch *watch);

/* Begins a check if its time has come. */
void health_watch_poll(struct health_watch *watch);

/* For when no lookup is open: begins the last check, and is true once nothing is left to do. */
bool health_watch_conclude(struct health_watch *watch);

void health_watch_status(const struct health_watch *watch, struct product_status *status);

/* Adds the product's test points to an empty inquiry; and reads them off it once it is done. */
void test_points_add(struct inquiry *inquiry, const struct partial_product *product);
struct health_check test_points_read(const struct inquiry *inquiry,
                                     const struct partial_product *product);

#endif
