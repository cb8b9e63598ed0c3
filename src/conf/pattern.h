/* pattern.h - a PCRE2 pattern that ignores case. Any thread may match with it. */
#ifndef CONF_PATTERN_H
#define CONF_PATTERN_H

#include "base/error.h"
#include "base/span.h"

struct pattern;

struct pattern *pattern_new(const char *source, GError **error);
void pattern_free(struct pattern *pattern);
const char *pattern_source(const struct pattern *pattern);

/* text may be any bytes. If found is not NULL, it is set to the first group, or without groups
 * to the whole match. */
bool pattern_match(const struct pattern *pattern, struct span text, struct span *found);

/* The same for each match in turn. *from starts at 0. */
bool pattern_next(const struct pattern *pattern, struct span text, size_t *from,
                  struct span *found);

/* A header of that name is there and, if there is a pattern, its decoded value matches. */
struct header_condition {
    const char *header;
    const struct pattern *match;
};

#endif
