/* reply.c - JSON pointers, and the conditions that use them. */
#include "http/reply.h"

#include <json.h>
#include <math.h>

enum {
    MAX_JSON_DEPTH = 64
};

/* The values that a pointer leads to. */
struct selection {
    GPtrArray *values; /* of json_object; NULL is JSON's null */
    bool missing;      /* one of its paths broke off */
};

void reply_parse_json(struct http_reply *reply)
{
    json_tokener *tokener = json_tokener_new_ex(MAX_JSON_DEPTH);
    g_autoptr(GString) text = g_string_sized_new(reply->body.len);

    span_append(text, reply->body);
    if (g_str_has_prefix(text->str, "\xef\xbb\xbf"))
        g_string_erase(text, 0, 3);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    /* With its NUL, which ends a bare number. */
    reply->json = json_tokener_parse_ex(tokener, text->str, (int)text->len + 1);
    reply->is_json = reply->json != NULL && json_tokener_get_parse_end(tokener) >= text->len;
    json_tokener_free(tokener);
}

/* An array stands for its elements, so that a condition can ask whether any of them fits. */
static void select_values(json_object *json, const char *pointer, bool open_arrays,
                          struct selection *selection)
{
    const char *star = strstr(pointer, "/*");

    while (star && star[2] != '/' && star[2] != '\0')
        star = strstr(star + 2, "/*");

    g_autofree char *head = g_strndup(pointer, star ? (size_t)(star - pointer) : strlen(pointer));
    json_object *value = json;
    bool found = !*head || json_pointer_get(json, head, &value) == 0;

    if (found && json_object_is_type(value, json_type_array) && (star || open_arrays)) {
        for (size_t i = 0; i < json_object_array_length(value); i++)
            select_values(json_object_array_get_idx(value, i), star ? star + 2 : "", open_arrays,
                          selection);
    } else if (found && !star) {
        g_ptr_array_add(selection->values, value);
    } else {
        selection->missing = true;
    }
}

static double number_of(json_object *value)
{
    bool is_number =
        json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);

    return is_number ? json_object_get_double(value) : NAN;
}

static enum truth truth_of(bool value)
{
    return value ? TRUTH_YES : TRUTH_NO;
}

static enum truth test_equals(json_object *wanted, json_object *value)
{
    if (!isnan(number_of(wanted)))
        return isnan(number_of(value)) ? TRUTH_UNKNOWN
                                       : truth_of(number_of(value) == number_of(wanted));
    if (json_object_get_type(value) != json_object_get_type(wanted))
        return TRUTH_UNKNOWN;
    return truth_of(json_object_equal(value, wanted));
}

static bool holds_something(json_object *value)
{
    return value &&
           !(json_object_is_type(value, json_type_array) && json_object_array_length(value) == 0);
}

static enum truth test_value(const struct condition *condition, json_object *value)
{
    double number = number_of(value);

    switch (condition->kind) {
    case CONDITION_RANGE:
        return isnan(number) ? TRUTH_UNKNOWN
                             : truth_of(condition->least <= number && number <= condition->most);
    case CONDITION_EQUALS:
        return test_equals(condition->equals, value);
    case CONDITION_MATCH:
        if (!value || json_object_is_type(value, json_type_object))
            return TRUTH_UNKNOWN;
        return truth_of(
            pattern_match(condition->match, span_of(json_object_get_string(value)), NULL));
    default:
        return truth_of(holds_something(value));
    }
}

static enum truth test_field(const struct condition *condition, const struct http_reply *reply)
{
    bool is_exists = condition->kind == CONDITION_EXISTS;
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    struct selection selection = { values, false };

    if (!reply->is_json)
        return TRUTH_UNKNOWN;
    select_values(reply->json, condition->pointer, !is_exists, &selection);

    enum truth truth = selection.missing && !is_exists ? TRUTH_UNKNOWN : TRUTH_NO;
    for (guint i = 0; i < values->len; i++) {
        enum truth own = test_value(condition, values->pdata[i]);

        truth = MAX(truth, own);
    }
    return is_exists && !condition->exists ? truth_of(truth == TRUTH_NO) : truth;
}

enum truth reply_test(const struct condition *condition, const struct http_reply *reply)
{
    if (condition->parts) {
        enum truth truth = condition->kind == CONDITION_ALL ? TRUTH_YES : TRUTH_NO;

        for (guint i = 0; i < condition->parts->len; i++) {
            enum truth own = reply_test(condition->parts->pdata[i], reply);

            truth = condition->kind == CONDITION_ALL ? MIN(truth, own) : MAX(truth, own);
        }
        return truth;
    }
    if (condition->status && condition->status != reply->status)
        return TRUTH_NO;
    if (condition->kind == CONDITION_STATUS)
        return TRUTH_YES;
    if (!condition->pointer)
        return truth_of(pattern_match(condition->match, reply->body, NULL));
    return test_field(condition, reply);
}

double reply_number(const char *pointer, const struct http_reply *reply)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    double score = NAN;

    if (reply->is_json)
        select_values(reply->json, pointer, true, &(struct selection){ values, false });
    for (guint i = 0; i < values->len; i++)
        score = fmax(score, number_of(values->pdata[i]));
    return fabs(score) <= FLT_MAX ? score : NAN;
}
