/* condition.h - a condition on an HTTP reply, as listed_if and its kin give it. */
#ifndef CONF_CONDITION_H
#define CONF_CONDITION_H

#include "conf/reader.h"

struct json_object;

enum condition_kind {
    CONDITION_ANY,
    CONDITION_ALL,
    CONDITION_STATUS, /* only that */
    CONDITION_RANGE,
    CONDITION_EQUALS,
    CONDITION_MATCH,
    CONDITION_EXISTS,
};

struct condition {
    enum condition_kind kind;
    unsigned status;     /* the reply must have it; 0 if none is named */
    const char *pointer; /* RFC 6901, where * is any element; NULL for the body as text */

    GPtrArray *parts; /* of struct condition, for ANY and ALL */
    double least, most;
    struct json_object *equals;
    const struct pattern *match;
    bool exists;
};

/* A group, or a list of groups of which any will do; NULL if the key is absent. */
const struct condition *section_condition(struct section *section, const char *key);

/* The group itself as a condition. */
const struct condition *condition_read(struct section *group);

/* A checked JSON pointer; NULL if the key is absent. */
const char *section_pointer(struct section *section, const char *key);

#endif
