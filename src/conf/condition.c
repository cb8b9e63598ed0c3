/* condition.c - reads conditions on HTTP replies. */
#include "conf/condition.h"

#include <json.h>
#include <math.h>

enum {
    MAX_DEPTH = 8
};

static const struct condition *read_one(struct section *group, unsigned depth);

const char *section_pointer(struct section *section, const char *key)
{
    const char *pointer = section_text(section, key, NULL);

    if (pointer && !g_regex_match_simple("^(/([^~/]|~[01])*)*$", pointer, 0, 0))
        section_error(section, key, "\"%s\" is no JSON pointer, such as \"/data/score\"", pointer);
    return pointer;
}

static void free_json(void *value)
{
    json_object_put(value);
}

static json_object *read_equals(struct section *group)
{
    switch (section_type(group, "equals")) {
    case VALUE_ABSENT:
        return NULL;
    case VALUE_BOOL:
        return json_object_new_boolean(section_bool(group, "equals", false));
    case VALUE_NUMBER:
        return json_object_new_double(section_number(group, "equals", 0, -INFINITY, INFINITY));
    default:
        return json_object_new_string(section_text(group, "equals", ""));
    }
}

static const struct condition *read_parts(struct section *section, const char *key,
                                          enum condition_kind kind, unsigned depth)
{
    struct condition *whole = section_new0(section, struct condition);
    struct section *const *groups = section_groups(section, key);

    whole->kind = kind;
    whole->parts = section_list(section, NULL);
    if (!groups[0])
        section_error(section, key, "%s needs at least one condition", key);
    else if (depth >= MAX_DEPTH)
        section_error(section, key, "conditions nest at most %d deep", MAX_DEPTH);
    else
        for (; *groups; groups++)
            g_ptr_array_add(whole->parts, (void *)read_one(*groups, depth + 1));
    return whole;
}

/* Returns how many tests the group names. */
static unsigned read_tests(struct section *group, struct condition *condition)
{
    const bool named[] = {
        [CONDITION_RANGE] = section_has(group, "at_least") || section_has(group, "at_most"),
        [CONDITION_EQUALS] = section_has(group, "equals"),
        [CONDITION_MATCH] = section_has(group, "match"),
        [CONDITION_EXISTS] = section_has(group, "exists"),
    };
    unsigned count = 0;

    condition->least = section_number(group, "at_least", -INFINITY, -INFINITY, INFINITY);
    condition->most = section_number(group, "at_most", INFINITY, -INFINITY, INFINITY);
    condition->equals = section_keep(group, read_equals(group), free_json);
    condition->match = section_pattern(group, "match");
    condition->exists = section_bool(group, "exists", true);

    condition->kind = CONDITION_STATUS;
    for (unsigned kind = CONDITION_RANGE; kind < G_N_ELEMENTS(named); kind++) {
        if (named[kind]) {
            condition->kind = kind;
            count++;
        }
    }
    return count;
}

static const struct condition *read_one(struct section *group, unsigned depth)
{
    if (section_has(group, "all"))
        return read_parts(group, "all", CONDITION_ALL, depth);
    if (section_has(group, "any"))
        return read_parts(group, "any", CONDITION_ANY, depth);

    struct condition *condition = section_new0(group, struct condition);
    unsigned tests = read_tests(group, condition);

    condition->status = (unsigned)section_int(group, "status", 0, 200, 599);
    condition->pointer = section_pointer(group, "pointer");
    if (tests > 1)
        section_error(group, NULL, "a condition takes one test; join several with all = ( ... )");
    else if (tests == 0 && (condition->pointer || !condition->status))
        section_error(group, NULL, "a condition needs at_least, at_most, equals, match or exists");
    else if (tests == 1 && !condition->pointer && condition->kind != CONDITION_MATCH)
        section_error(group, NULL, "this condition needs a pointer, such as \"/data/score\"");
    else if (condition->least > condition->most)
        section_error(group, "at_most", "at_most is below at_least");
    return condition;
}

const struct condition *condition_read(struct section *group)
{
    return read_one(group, 1);
}

const struct condition *section_condition(struct section *section, const char *key)
{
    return section_has(section, key) ? read_parts(section, key, CONDITION_ANY, 0) : NULL;
}
