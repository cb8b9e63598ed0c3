/* filters.c - the forms that choose mail, with the lab's own names to pick from. */
#include "web/parts.h"

#include "base/text.h"
#include "web/markup.h"
#include "web/url.h"

static char *caption_of(const char *term)
{
    char *caption = g_strdelimit(g_strdup(g_str_equal(term, "ip") ? "IP" : term), "-", ' ');

    *caption = g_ascii_toupper(*caption);
    return caption;
}

static void put_field(visit_t *visit, const char *term, const char *value)
{
    static const char *const dates[] = { "from", "to", NULL };
    g_autoptr(GPtrArray) choices = lab_choices(visit->lab, term);
    g_autofree char *caption = caption_of(term);

    if (!choices)
        put_input(visit->out, caption, term, value,
                  words_find(dates, term) >= 0 ? "YYYY-MM-DD" : "");
    else if (choices->len > 0 || value)
        put_select(visit->out, caption, term, value,
                   g_str_equal(term, "run")     ? "latest"
                   : g_str_equal(term, "rules") ? "usual"
                                                : "any",
                   g_steal_pointer(&choices));
}

static void put_term(visit_t *visit, const struct query_field *term)
{
    /* These come from a report's links, and would only crowd an empty form. */
    static const char *const rare[] = { "cause", "step", "sublist", "scored", "versus", NULL };
    g_autofree const char **values = query_values(&visit->query, term);
    g_autofree char *caption = caption_of(term->name);

    if (!*values && words_find(rare, term->name) >= 0)
        return;
    if (term->kind == FIELD_FLAG)
        put_checkbox(visit->out, caption, term->name, *values != NULL);
    else
        for (size_t i = 0; i == 0 || values[i]; i++)
            put_field(visit, term->name, values[i]);
}

static void put_chips(visit_t *visit, const struct query_field *term)
{
    g_autofree const char **values = query_values(&visit->query, term);
    g_autofree char *caption = caption_of(term->name);

    for (size_t i = 0; values[i]; i++) {
        g_autofree char *query =
            query_text_without(&visit->query, visit->query_fields, term, values[i]);
        g_autofree char *url = url_of(visit->path, query, NULL, NULL);

        put(visit->out,
            "<a class=\"chip\" href=\"%s\" title=\"%s. Click to drop this.\">%s <b>%s</b></a>\n",
            url, term->help, caption, term->kind == FIELD_FLAG ? "" : values[i]);
    }
}

void put_query_fields(visit_t *visit, unsigned fields)
{
    for (const struct query_field *field = query_fields; field->name; field++)
        if (field->set & fields)
            put_term(visit, field);
}

void put_search(visit_t *visit)
{
    put(visit->out, "<div class=\"search\">\n");
    for (const struct query_field *term = query_fields; term->name; term++)
        put_chips(visit, term);
    put(visit->out,
        "<details><summary data-key=\"f\">Filter <kbd>f</kbd></summary>\n"
        "<form action=\"%s\" class=\"fields\">\n",
        visit->path);
    put_query_fields(visit, visit->query_fields);
    put(visit->out, "<button class=\"primary\">Search</button></form></details></div>\n");
    visit->kept = visit->out->len;
}
