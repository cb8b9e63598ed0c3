/* filters.c - the forms that choose mail, with the lab's own names to pick from. */
#include "web/parts.h"

#include "base/text.h"
#include "web/markup.h"

/* The fields whose names do not say enough. */
static const struct field_spec explained[] = {
    { "Search for", "text", .example = "sender, subject or link" },
    { "IP", "ip", .example = "192.0.2.0/24" },
    { "Label", "category", .example = "any" },
    { "Run", "run", .example = "latest" },
    { "From (UTC)", "from", .example = "YYYY-MM-DD" },
    { "To (UTC)", "to", .example = "YYYY-MM-DD" },
    { "Scoring rules", "rules", .example = "usual" },
    { "Items in place of mail", "items", .example = NULL },
    { "Only mistakes", "misjudged", .example = NULL },
    { "Only scored mail", "scored", .example = NULL },
    { "Decided by the rule", "decided", .example = NULL },
};

/* A page of results has nothing to say of a run, a feed or a period that was not tested. */
static GPtrArray *choices_for(const visit_t *visit, const struct query_field *term)
{
    GPtrArray *choices = lab_choices(visit->lab, &visit->query, term->name);
    struct query query = visit->query;

    if (visit->query_fields & QUERY_MAIL_TERMS ||
        !(term->set & (QUERY_RUN | QUERY_FEED | QUERY_PERIOD)))
        return choices;
    query.from = query.to = NULL;
    for (guint i = choices->len; i-- > 0;) {
        *(const char **)query_member(&query, term) = choices->pdata[i];
        if (!lab_has(visit->lab, query, NEED_VERDICTS))
            g_ptr_array_remove_index(choices, i);
    }
    return choices;
}

static void put_field(visit_t *visit, const struct query_field *term, const char *value)
{
    g_autoptr(GPtrArray) choices = choices_for(visit, term);
    g_autofree char *caption = g_strdelimit(g_strdup(term->name), "-", ' ');
    struct field_spec field = { caption, term->name, .example = choices ? "any" : NULL };

    *caption = g_ascii_toupper(*caption);
    for (size_t i = 0; i < G_N_ELEMENTS(explained); i++)
        if (g_str_equal(explained[i].name, term->name))
            field = explained[i];
    field.value = value;
    /* The only run, feed or track is no choice. */
    if (term->kind == FIELD_FLAG)
        put_checkbox(visit, field);
    else if (!choices)
        put_input(visit, field);
    else if (value || choices->len > (term->set & (QUERY_RUN | QUERY_FEED | QUERY_TRACK) ? 1 : 0))
        put_select(visit, field, choices);
}

static void put_fields(visit_t *visit, unsigned fields, const char *common, bool in_sight)
{
    /* These come from a report's links, and would only crowd an empty form. */
    static const char *const rare[] = { "cause",  "step",    "sublist",   "scored",
                                        "versus", "decided", "judged-by", NULL };
    g_auto(GStrv) names = g_strsplit(common, " ", -1);

    for (const struct query_field *term = query_fields; term->name; term++) {
        g_autofree const char **values = query_values(&visit->query, term);
        bool is_in_sight = *values || g_strv_contains((const char *const *)names, term->name);

        if (!(term->set & fields) || is_in_sight != in_sight)
            continue;
        if (!*values && words_find(rare, term->name) < 0)
            put_field(visit, term, NULL);
        for (size_t i = 0; values[i]; i++)
            put_field(visit, term, values[i]);
    }
}

void open_search(visit_t *visit)
{
    put(visit->out, "<form action=\"%s\" class=\"fields search\">\n", visit->path);
}

void close_search(visit_t *visit, unsigned fields, const char *common, const char *verb)
{
    struct query of_items = visit->query;

    of_items.items = true;
    if (!lab_has_run(visit->lab))
        fields &= QUERY_MAIL;
    if (!visit->query.items && fields & QUERY_ITEMS &&
        !lab_has(visit->lab, of_items, NEED_VERDICTS))
        fields &= ~QUERY_ITEMS;
    put_fields(visit, fields, common, true);
    put(visit->out, "<button class=\"primary\">%s</button>\n", verb);
    visit->form_end = visit->out->len;
    put(visit->out, "<details><summary data-key=\"f\">More choices <kbd>f</kbd></summary>\n"
                    "<div class=\"fields\">\n");
    put_fields(visit, fields, common, false);
    put(visit->out, "</div></details></form>\n");
    visit->kept = visit->out->len;
}
