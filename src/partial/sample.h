/* sample.h - which live mail a product is asked about, if its quota cannot cover all.
 *
 * Each mail draws one lot, the same for all products, and a product takes those whose lots are
 * below its share. So a smaller sample lies within a larger one. The share follows from the mail
 * that came before, and never from the mail at hand. */
#ifndef PARTIAL_SAMPLE_H
#define PARTIAL_SAMPLE_H

#include "conf/partial_product.h"
#include "store/store.h"

/* What its daily limit and its rate allow; INFINITY if it has neither. */
double requests_per_day(const struct partial_product *product);

/* Of live mail, by the last day or as much of it as the lab has seen. */
double mails_per_day(txn_t *txn, usec_t now);

/* How many lookups the product's latest live trials took on average; 1 if there are none. */
double lookups_per_mail(txn_t *txn, const struct product *product);

/* From 0 to 1. demand is the requests that a day's mail would take, and used those of today. */
double sample_share(const struct partial_product *product, double demand, uint64_t used,
                    usec_t now);

bool sample_holds(uint64_t seed, mail_id mail, double share);

#endif
