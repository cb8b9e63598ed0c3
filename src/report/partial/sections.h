/* sections.h - the parts of a report that only lists have. Each has a form for pages, and one that
 * adds to a product's or a group's JSON. */
#ifndef REPORT_PARTIAL_SECTIONS_H
#define REPORT_PARTIAL_SECTIONS_H

#include "page/json_put.h"
#include "report/sections.h"

/* In catches.c. */
void section_catches(page_t *page, const GPtrArray *products);
void put_catches(json_object *object, const struct partial_result *result);

/* In holding.c. */
void section_holding(page_t *page, const struct ranking *group);
void put_holding(json_object *object, const struct partial_result *result);
void put_races(json_object *object, const struct ranking *group);

/* In asking.c: how a product is asked, without its key, and which canaries it lists. */
void section_asking(page_t *page, const GPtrArray *products);
void put_asking(json_object *object, const struct results *results);
void warn_of_canaries(GPtrArray *warnings, const struct results *results);

/* With this in place of each label that is a key, and its dot. The caller frees the result. */
char *zone_without_key(const char *zone, const char *stand_in);

#endif
