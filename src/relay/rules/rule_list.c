/* rule_list.c - one small reader for each layout, chosen by how the text begins. */
#include "relay/rules/rule_list.h"

#include <math.h>

#define BLANKS " \t\r\n"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-/"

rule_list_t rule_list_new(void)
{
    return (rule_list_t){ .threshold = NAN,
                          .hits = g_array_new(FALSE, FALSE, sizeof(struct rule_hit)),
                          .names = g_string_chunk_new(512) };
}

void rule_list_clear(rule_list_t *list)
{
    g_array_unref(list->hits);
    g_string_chunk_free(list->names);
}

struct rule_hit *rule_list_find(const rule_list_t *list, struct span name)
{
    for (guint i = 0; i < list->hits->len; i++)
        if (span_equal(g_array_index(list->hits, struct rule_hit, i).name, name))
            return &g_array_index(list->hits, struct rule_hit, i);
    return NULL;
}

void rule_list_add(rule_list_t *list, struct rule_hit hit)
{
    struct rule_hit *known = rule_list_find(list, hit.name);

    list->is_known = true;
    if (known) {
        known->points += hit.points;
    } else if (hit.name.len > 0 && hit.name.len <= RULE_NAME_MAX && list->hits->len < RULES_MAX) {
        hit.name.data = g_string_chunk_insert_len(list->names, hit.name.data, (gssize)hit.name.len);
        g_array_append_val(list->hits, hit);
    }
}

void rule_list_complete(rule_list_t *list, const rule_list_t *other)
{
    for (guint i = 0; i < other->hits->len; i++) {
        const struct rule_hit *told = &g_array_index(other->hits, struct rule_hit, i);
        struct rule_hit *hit = rule_list_find(list, told->name);

        if (hit && isnan(hit->points))
            *hit = (struct rule_hit){ hit->name, told->points, told->weight };
    }
}

/* Each take_ function skips blanks, and moves *at past what it finds there. */

static bool take_mark(const char **at, const char *marks)
{
    const char *next = *at + strspn(*at, BLANKS);

    if (*next == '\0' || !strchr(marks, *next))
        return false;
    *at = next + 1;
    return true;
}

static struct span take_name(const char **at)
{
    const char *start = *at + strspn(*at, BLANKS);
    size_t len = strspn(start, NAME_CHARACTERS);

    *at = start + len;
    return (struct span){ start, len };
}

/* NAN if there is none. */
static double take_number(const char **at)
{
    const char *start = *at + strspn(*at, BLANKS);
    char *end;
    double number = g_ascii_strtod(start, &end);

    if (end == start || !isfinite(number) || g_ascii_isalpha(*end) || *end == '_')
        return NAN;
    *at = end;
    return number;
}

/* After a name: "=1.5", ":1.5" or "(1.5)". */
static double take_points(const char **at)
{
    const char *next = *at;
    double points = take_mark(&next, "=:(") ? take_number(&next) : NAN;

    if (!isnan(points)) {
        take_mark(&next, ")");
        *at = next;
    }
    return points;
}

static void add_unless_none(rule_list_t *list, struct span name, double points)
{
    list->is_known = true;
    if (!span_is(name, "none"))
        rule_list_add(list, (struct rule_hit){ name, points, .weight = points });
}

/* SpamAssassin and its heirs. Only a comma carries the list on, since other fields follow it. */
static void read_tests(rule_list_t *list, const char *at)
{
    take_mark(&at, "[");
    do {
        struct span name = take_name(&at);
        bool has_value = *at == '=';
        double points = take_points(&at);

        add_unless_none(list, has_value && isnan(points) ? span_of("") : name, points);
    } while (take_mark(&at, ","));
}

/* rspamd. A symbol's options are text from the mail, so only a whole "]; NAME(points)" counts. */
static void read_symbols(rule_list_t *list, const char *text)
{
    const char *at = strchr(text, '/');

    list->is_known = true;
    if (at && take_mark(&at, "/"))
        list->threshold = take_number(&at);
    for (at = text; (at = strstr(at, "];"));) {
        at += strlen("];");

        struct span name = take_name(&at);
        double points = *at == '(' ? take_points(&at) : NAN;

        if (!isnan(points))
            rule_list_add(list, (struct rule_hit){ name, points, .weight = NAN });
    }
}

/* X-Spam-Report. A description goes on after a star too, but further from it than any points. */
static void read_report(rule_list_t *list, const char *at)
{
    while ((at = strchr(at, '*'))) {
        double points = strspn(++at, " ") <= 2 ? take_number(&at) : NAN;

        if (!isnan(points) && *at == ' ')
            add_unless_none(list, take_name(&at), points);
    }
}

static void read_names(rule_list_t *list, const char *at)
{
    list->is_known = true;
    while (*at != '\0') {
        struct span name = take_name(&at);

        if (name.len == 0) {
            at += *at != '\0';
            continue;
        }
        add_unless_none(list, name, take_points(&at));
        if (*at == '[') /* the rule's options */
            at += strcspn(at, "]");
    }
}

static bool begins_as_rspamd(const char *at)
{
    return take_name(&at).len > 0 && take_mark(&at, ":") && take_name(&at).len > 0 &&
           take_mark(&at, "[") && !isnan(take_number(&at));
}

/* "No, score=1.2": a verdict, which must not be taken for a list of names. */
static bool begins_as_status(const char *at)
{
    struct span word = take_name(&at);

    return span_is(word, "yes") || span_is(word, "no");
}

static void read_layout(rule_list_t *list, const char *text)
{
    const char *tests = strstr(text, "tests=");

    if (begins_as_rspamd(text))
        read_symbols(list, text);
    else if (text[strspn(text, BLANKS)] == '*')
        read_report(list, text);
    else if (tests)
        read_tests(list, tests + strlen("tests="));
    else if (!begins_as_status(text))
        read_names(list, text);
}

void rule_list_read(rule_list_t *list, const char *text, const struct pattern *pattern)
{
    const char *required = strstr(text, "required=");
    struct span whole = span_of(text), found;

    if (!pattern)
        read_layout(list, text);
    for (size_t from = 0; pattern && pattern_next(pattern, whole, &from, &found);) {
        g_autofree char *part = g_strndup(found.data, found.len);

        read_layout(list, part);
    }
    if (required) {
        required += strlen("required");
        list->threshold = take_points(&required);
    }
}

void rule_list_read_lines(rule_list_t *list, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool in_table = false;

    for (char **line = lines; *line; line++) {
        const char *at = *line;

        if (g_str_has_prefix(at, "---- ----")) {
            in_table = list->is_known = true;
        } else if (g_str_has_prefix(at, "Symbol: ")) {
            at += strlen("Symbol: ");

            struct span name = take_name(&at);
            rule_list_add(list, (struct rule_hit){ name, take_points(&at), .weight = NAN });
        } else if (in_table && g_str_has_prefix(at, "tests=")) {
            g_array_set_size(list->hits, 0);
            read_tests(list, at + strlen("tests="));
        } else if (in_table && strspn(at, " ") <= 2) { /* a description goes on further right */
            double points = take_number(&at);

            if (!isnan(points))
                add_unless_none(list, take_name(&at), points);
        }
    }
}
