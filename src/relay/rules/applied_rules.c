/* applied_rules.c - the first place that names rules gives them, and later ones may add points. */
#include "relay/rules/rule_list.h"

#include "http/reply.h"
#include "mail/header.h"
#include "mail/marks.h"
#include "mail/recorded.h"
#include "mail/returned.h"
#include "mail/scan.h"
#include "relay/answer.h"

#include <json.h>

/* For a product without rules_from: where rspamd and SpamAssassin write them. */
static const struct header_condition usual_headers[] = {
    { .header = "X-Spamd-Result" },
    { .header = "X-Spam-Status" },
    { .header = "X-Spam-Report" },
};

static void read_field(rule_list_t *list, struct span header, struct span sent,
                       const struct header_condition *source)
{
    g_autofree char *value = new_mark(header, sent, source);

    if (value && !list->is_known) {
        rule_list_read(list, value, source->match);
    } else if (value) {
        g_auto(rule_list_t) more = rule_list_new();

        rule_list_read(&more, value, source->match);
        rule_list_complete(list, &more);
    }
}

static void read_header(rule_list_t *list, struct span header, struct span sent,
                        const GArray *named)
{
    const struct header_condition *sources =
        named->len > 0 ? (const void *)named->data : usual_headers;
    size_t count = named->len > 0 ? named->len : G_N_ELEMENTS(usual_headers);

    for (size_t i = 0; i < count; i++)
        read_field(list, header, sent, &sources[i]);
}

/* A server that appends replaces only its own filter's fields, so any other may be the sender's. */
static void read_recorded(rule_list_t *list, struct span excerpt,
                          const struct full_product *product)
{
    struct span marks = recorded_marks(excerpt, product->given.appended_by);
    struct span above = recorded_marks(excerpt, NULL);

    if (product->rules_from->len > 0) {
        read_header(list, marks, span_of(""), product->rules_from);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(usual_headers); i++)
        read_field(list, is_mark_field(product, usual_headers[i].header) ? marks : above,
                   span_of(""), &usual_headers[i]);
}

/* A number, or an object's "score". */
static double points_in(json_object *value)
{
    if (json_object_is_type(value, json_type_object))
        value = json_object_object_get(value, "score");
    return json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int)
               ? json_object_get_double(value)
               : NAN;
}

/* rspamd calls a rule's weight its "metric_score". */
static void add_json_rule(rule_list_t *list, const char *name, json_object *value)
{
    json_object *weight = json_object_object_get(value, "metric_score");

    rule_list_add(list, (struct rule_hit){ span_of(name), points_in(value),
                                           points_in(weight ? weight : value) });
}

/* An object by name, an array of names or of objects with a "name", or a list in a string. */
static void read_json_rules(rule_list_t *list, json_object *rules)
{
    struct json_object_iter member;

    if (json_object_is_type(rules, json_type_object)) {
        list->is_known = true;
        json_object_object_foreachC(rules, member)
        {
            add_json_rule(list, member.key, member.val);
        }
    } else if (json_object_is_type(rules, json_type_array)) {
        list->is_known = true;
        for (size_t i = 0; i < json_object_array_length(rules); i++) {
            json_object *rule = json_object_array_get_idx(rules, i);
            bool is_object = json_object_is_type(rule, json_type_object);
            json_object *name = is_object ? json_object_object_get(rule, "name") : rule;

            add_json_rule(list, json_object_get_string(name), is_object ? rule : NULL);
        }
    } else if (json_object_is_type(rules, json_type_string)) {
        rule_list_read(list, json_object_get_string(rules), NULL);
    }
}

static void read_json(rule_list_t *list, struct span text, const char *pointer)
{
    struct http_reply reply = { .body = text };
    json_object *rules;

    reply_parse_json(&reply);
    if (reply.json && json_pointer_get(reply.json, pointer, &rules) == 0)
        read_json_rules(list, rules);
    if (reply.json && json_pointer_get(reply.json, "/required_score", &rules) == 0)
        list->threshold = points_in(rules);
    json_object_put(reply.json);
}

static void read_spamd(rule_list_t *list, struct span answer)
{
    g_autofree char *text = span_dup(answer);

    span_take_line(&answer);

    g_autofree char *verdict = header_unfold(header_find(answer, "Spam"));
    const char *slash = strchr(verdict, '/');

    rule_list_read_lines(list, text);
    list->threshold = slash ? g_ascii_strtod(slash + 1, NULL) : NAN;
}

/* What a command printed, or an HTTP body. */
static void read_output(rule_list_t *list, struct span output, struct span sent,
                        const struct full_product *product)
{
    const struct text_conditions *places = &product->text_conditions;
    g_autoptr(GArray) ids = returned_header_ids(output);
    g_autofree char *text = span_dup(output);

    if (places->rules_pointer)
        read_json(list, output, places->rules_pointer);
    else if (places->rules_match)
        rule_list_read(list, text, places->rules_match);
    else
        read_header(list, output, sent, product->rules_from);
    /* In a mail that it printed, any other line is the sender's. */
    if (list->is_known || ids->len > 0 || places->rules_pointer || places->rules_match)
        return;
    read_json(list, output, "/symbols");
    if (!list->is_known)
        rule_list_read_lines(list, text);
}

rule_list_t applied_rules(const struct full_verdict *verdict, struct span sent,
                          const struct full_product *product)
{
    const struct full_event *decider = verdict->decider;
    rule_list_t list = rule_list_new();

    if (!decider || verdict->row.outcome == FULL_UNSCANNED ||
        verdict->row.outcome == FULL_UNDELIVERED)
        return list;
    if (decider->kind == EVENT_RETURNED)
        read_header(&list, decider->text, sent, product->rules_from);
    else if (decider->transport == TRANSPORT_SPAMD)
        read_spamd(&list, decider->answer);
    else if (decider->transport == TRANSPORT_RSPAMD)
        read_json(&list, decider->answer, "/symbols");
    else if (decider->transport == TRANSPORT_MILTER)
        read_header(&list, answer_text(decider), sent, product->rules_from);
    else if (transport_is_given(decider->transport))
        read_recorded(&list, decider->text, product);
    else if (decider->transport != TRANSPORT_SMTP)
        read_output(&list, answer_text(decider), sent, product);
    if (!isnan(product->threshold))
        list.threshold = product->threshold;
    return list;
}
