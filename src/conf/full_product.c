/* full_product.c - the settings of a full solution. */
#include "conf/parts.h"

#include "base/data.h"
#include "base/text.h"

enum {
    TEMPLATE_MAX = 300,
    JUDGE_VERSION = 2, /* raise it to have all stored trials judged again */
};

/* The method's long wait is for an outage, which the lab itself would mend at once. */
#define DAEMON_RETRY_DELAY (5 * SECOND)

static const char *const layout_words[] = { "method", "postfix", NULL };
static const char *const layouts[] = {
    "from {rdns} (HELO {helo} [{ip}]) by {hostname} ({software}) with {protocol} id {id}; {date}",
    "from {helo} ({client} [{ip_literal}])\n\tby {hostname} ({software}) with {protocol} id {id}\n"
    "\tfor <{recipient}>; {date}",
};

const char *const stamp_field_words[] = {
    "{rdns}",     "{client}", "{helo}",   "{ip}",        "{ip_literal}", "{hostname}", "{software}",
    "{protocol}", "{id}",     "{sender}", "{recipient}", "{date}",       NULL,
};

int stamp_field_at(const char *text)
{
    for (int field = 0; *text == '{' && field < STAMP_FIELD_COUNT; field++)
        if (!g_ascii_strncasecmp(text, stamp_field_words[field], strlen(stamp_field_words[field])))
            return field;
    return -1;
}

static void check_template(struct section *section, const char *template)
{
    g_autofree char *fields = g_strjoinv(" ", (char **)stamp_field_words);
    const char *id = strcasestr(template, "id {id}");

    if (!id || (id > template && g_ascii_isalnum(id[-1])))
        section_error(section, "received",
                      "must be \"method\", \"postfix\" or a template that holds \"id {id}\"");
    if (strlen(template) > TEMPLATE_MAX)
        section_error(section, "received", "is longer than %d bytes", TEMPLATE_MAX);
    for (const char *c = template; *c; c++) {
        if (*c == '{' && stamp_field_at(c) < 0)
            section_error(section, "received", "has an unknown field; use %s", fields);
        if (*c == '\r' || (*c == '\n' && c[1] != ' ' && c[1] != '\t'))
            section_error(section, "received", "a line break must be followed by a space or tab");
    }
}

/* The method's layout is for SMTP. Filters read Postfix's better, and rspamd holds a "for" clause
 * against a mail. */
static const char *usual_layout(enum transport_kind transport)
{
    if (transport == TRANSPORT_SMTP || transport == TRANSPORT_SPAMD)
        return transport == TRANSPORT_SMTP ? "method" : "postfix";
    return "from {helo} ({client} [{ip_literal}])\n\tby {hostname} ({software}) with {protocol} id "
           "{id};\n\t{date}";
}

static const char *received_read(struct section *section, enum transport_kind transport)
{
    const char *template = section_text(section, "received", usual_layout(transport));
    int layout = words_find(layout_words, template);

    if (layout >= 0)
        return layouts[layout];
    if (g_ascii_strncasecmp(template, "Received:", strlen("Received:")) == 0)
        template += strlen("Received:");
    check_template(section, template);
    return template + strspn(template, " ");
}

/* Returns the conditions on headers. Those that name none go to conditions, if it is not NULL. */
static GArray *marks_read(struct section *section, const char *key, GPtrArray *conditions)
{
    GArray *marks = section_array(section, sizeof(struct header_condition));

    for (struct section *const *each = section_groups(section, key); *each; each++) {
        if (conditions && !section_has(*each, "header")) {
            g_ptr_array_add(conditions, (void *)condition_read(*each));
        } else {
            struct header_condition mark = header_condition_read(*each);

            g_array_append_val(marks, mark);
        }
    }
    return marks;
}

/* Where to find a value. Returns the headers; a pointer or pattern reads the whole answer, if the
 * product gives one as text. */
static GArray *places_read(struct section *section, const char *key, bool gives_text,
                           const char **pointer, const struct pattern **match)
{
    GArray *marks = section_array(section, sizeof(struct header_condition));

    if (gives_text && section_type(section, key) == VALUE_TEXT) {
        *pointer = section_pointer(section, key);
        return marks;
    }
    for (struct section *const *each = section_groups(section, key); *each; each++) {
        if (!gives_text || section_has(*each, "header")) {
            struct header_condition mark = header_condition_read(*each);

            g_array_append_val(marks, mark);
        } else if (section_has(*each, "pointer")) {
            *pointer = section_pointer(*each, "pointer");
        } else if (section_require(*each, "match")) {
            *match = section_pattern(*each, "match");
        }
    }
    return marks;
}

/* For a product that gives its verdict and its score in places of their own. */
static void refuse_marks(struct section *section, enum transport_kind transport)
{
    static const char *const keys[] = { "spam_if", "scanned_if", "score_from", "rules_from", NULL };

    for (const char *const *key = keys; *key; key++) {
        if (!section_has_own(section, *key))
            continue;
        if (transport == TRANSPORT_PREDICTIONS)
            section_error(section, *key,
                          "has no use here; score_column and verdict_column name the columns");
        else
            section_error(section, *key,
                          "has no use: %s gives its verdict and score itself. To move the line, "
                          "set threshold",
                          transport_words[transport]);
    }
}

static void conditions_read(struct section *section, struct full_product *full)
{
    bool gives_text = full->transport == TRANSPORT_COMMAND || full->transport == TRANSPORT_HTTP;
    bool gives_score = full_gives_own_verdict(full) || full->transport == TRANSPORT_PREDICTIONS;
    struct text_conditions *text = &full->text_conditions;

    if (gives_score)
        refuse_marks(section, full->transport);
    text->spam_if = section_list(section, NULL);
    text->scanned_if = section_list(section, NULL);
    full->spam_if = marks_read(section, "spam_if", gives_text ? text->spam_if : NULL);
    full->scanned_if = marks_read(section, "scanned_if", gives_text ? text->scanned_if : NULL);
    full->score_from =
        places_read(section, "score_from", gives_text, &text->score_pointer, &text->score_match);
    full->rules_from =
        places_read(section, "rules_from", gives_text, &text->rules_pointer, &text->rules_match);
    full->threshold = section_number(section, "threshold", NAN, -INFINITY, INFINITY);
    if (!isnan(full->threshold) && !gives_score && !section_has(section, "score_from"))
        section_error(section, "threshold", "needs score_from, which says where the score is");
}

const struct full_product *full_product_read(struct section *section, const settings_t *settings,
                                             struct product *product)
{
    struct full_product *full = section_new0(section, struct full_product);

    transport_read(section, settings, product, full);
    conditions_read(section, full);
    full->received = received_read(section, full->transport);
    full->forwarded_for = section_bool(section, "forwarded_for", false);
    full->learnt_until = section_moment(section, "learnt_until", DAY, 0);
    full->interval = section_rate(section, "rate");
    full->deadline = section_duration(section, "deadline", settings->deadline);
    full->retry_delay = section_duration(
        section, "retry_delay",
        full->daemon.kind ? MIN(DAEMON_RETRY_DELAY, settings->retry_delay) : settings->retry_delay);
    full->retries = section_int(section, "retries", settings->retries, 0, MAX_RETRIES);
    if (section_has(section, "deadline") && full->deadline == 0)
        section_error(section, "deadline", "must be more than 0");

    full->fingerprint = product->fingerprint += JUDGE_VERSION * UINT64_C(2) +
                                                (uint64_t)full->deadline +
                                                data_table(DATA_REFUSALS)->fingerprint;
    shape_add(product->shape, "received", "%s", full->received);
    shape_add_bool(product->shape, "forwarded_for", full->forwarded_for);
    shape_add(product->shape, "origin", "%s", smtp_tell_words[full->server.tell]);
    if (full->learns)
        shape_add(product->shape, "learns", "true");
    return full;
}

static bool names_field(const GArray *conditions, const char *name)
{
    for (guint i = 0; i < conditions->len; i++)
        if (span_is(span_of(name), g_array_index(conditions, struct header_condition, i).header))
            return true;
    return false;
}

bool is_mark_field(const struct full_product *product, const char *name)
{
    return names_field(product->spam_if, name) || names_field(product->scanned_if, name) ||
           names_field(product->score_from, name);
}
