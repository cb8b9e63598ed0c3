/* codes.h - what a list's reply means, by its settings. */
#ifndef DNSQ_CODES_H
#define DNSQ_CODES_H

#include "conf/partial_product.h"

/* For a test point, any code that is no refusal counts as a listing. */
struct finding judge_dns(const struct partial_product *product, const struct reply *reply,
                         bool is_test);

/* Whether a code alone means a listing: in the sub-list of that number or, if it is negative, in
 * the product. */
bool dns_code_lists(const struct partial_product *product, int sublist, uint32_t code);

#endif
