/* frame.c - what stands round every page of the console. */
#include "web/routes.h"

#include "web/markup.h"
#include "web/url.h"

#define ICON                                                                                       \
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"          \
    "%3Cpath fill='%231f5fbf' d='M5 1h6v2h-1v3l5 9H1l5-9V3H5z'/%3E%3C/svg%3E"

static const struct menu_item {
    const char *title, *path, *key;
    const char *covers; /* the start of the paths that belong to it */
    bool is_result;     /* from one such page to another, the run and the mail stay the same */
} menu[] = {
    { "Overview", "/", "1", "/progress", false },
    { "Filters", "/report/full", "2", "/report/full", true },
    { "Blocklists", "/report/partial", "3", "/report/partial", true },
    { "Compare", "/compare", "4", "/compare", true },
    { "Tune", "/tune", "5", "/tune", true },
    { "Rules", "/rules", "6", "/rules", true },
    { "Mail", "/mails", "7", "/mail", false },
    { "Campaigns", "/campaigns", "8", "/campaign", false },
    { "Review", "/review", "9", "/review", false },
    { "Disputes", "/disputes", "D", "/dispute", false },
    { "Outages", "/outages", "O", "/outage", false },
};

static void put_menu(GString *out, const visit_t *visit)
{
    const struct menu_item *here = NULL, *end = menu + G_N_ELEMENTS(menu);

    for (const struct menu_item *item = menu; item < end; item++)
        if (g_str_equal(visit->path, item->path) || g_str_has_prefix(visit->path, item->covers))
            here = item;

    g_autofree char *terms =
        query_text(&visit->query, here && here->is_result ? QUERY_SCOPE & ~QUERY_ITEMS : 0);

    put(out, "<a class=\"skip\" href=\"#main\">To the content</a>\n<div class=\"top\">\n"
             "<a class=\"logo\" href=\"/\">spamlab</a>\n<nav aria-label=\"Console\">");
    for (const struct menu_item *item = menu; item < end; item++) {
        g_autofree char *url =
            url_of(item->path, item->is_result && item != here ? terms : "", NULL, NULL);

        put(out, "<a href=\"%s\" data-key=\"%s\" title=\"Key: %s\" aria-current=\"%s\">%s</a>", url,
            item->key, item->key, item == here ? "page" : "false", item->title);
    }
    put(out, "</nav>\n<form action=\"/mails\" role=\"search\"><input type=\"search\" name=\"text\" "
             "aria-label=\"Search mail\" placeholder=\"Search mail (/)\" "
             "data-key=\"/\"></form>\n</div>\n");
}

/* The lab's messages are clauses, made to follow the program's name on a terminal. */
static void put_sentence(GString *out, const char *attributes, const char *clause)
{
    /* A product's name may come first, so only words that cannot be one get a capital. */
    static const char *const openings = "^(a|both|choose|deciding|dispute|left|mail|no|outage|say|"
                                        "that|the|there|this|two|unknown) ";
    g_autofree char *text = g_strdup(clause);

    if (g_regex_match_simple(openings, text, G_REGEX_RAW, 0))
        *text = g_ascii_toupper(*text);
    g_string_append_printf(out, "<p%s>", attributes);
    put(out, "%s%s</p>\n", text,
        g_str_has_suffix(text, ".") || g_str_has_suffix(text, "?") ? "" : ".");
}

static void put_result(GString *out, const document_t *result)
{
    g_auto(GStrv) lines = g_strsplit(g_strstrip(result->text->str), "\n", -1);

    put(out, "<div class=\"notice\" role=\"status\">");
    for (char **line = lines; *line; line++)
        put_sentence(out, "", *line);
    for (guint i = 0; i < result->warnings->len; i++)
        put_sentence(out, " class=\"warning\"", result->warnings->pdata[i]);
    put(out, "</div>\n");
}

/* Under the field whose value it quotes, else at the end of the form, else on top of the page. */
static void insert_problem(visit_t *visit, const char *problem)
{
    g_autoptr(GString) html = g_string_new(NULL);
    size_t place = visit->form_end;
    GHashTableIter fields;

    g_hash_table_iter_init(&fields, visit->field_ends);
    for (void *quoted, *end; g_hash_table_iter_next(&fields, &quoted, &end);)
        if (strstr(problem, quoted))
            place = MIN(place, GPOINTER_TO_SIZE(end));
    put_sentence(html, " class=\"problem\" id=\"problem\" role=\"alert\" tabindex=\"-1\" autofocus",
                 problem);
    g_string_insert(visit->out, (gssize)place, html->str);
}

static void put_error_page(visit_t *visit, const char *problem)
{
    visit_title(visit, "%s",
                visit->status == HTTP_NOTFOUND      ? "Not found"
                : visit->status == HTTP_SERVUNAVAIL ? "The lab cannot be opened"
                : visit->method == HTTP_POST        ? "Nothing was changed"
                                                    : "That cannot be shown");
    put(visit->out, "<section class=\"error\" role=\"alert\"><h1>%s</h1>\n", visit->title);
    put_sentence(visit->out, "", problem);
    put(visit->out, "</section>\n");
}

void frame_page(visit_t *visit, const char *problem)
{
    if (problem)
        g_string_truncate(visit->out, visit->kept);
    if (problem && visit->kept == 0)
        put_error_page(visit, problem);
    else if (problem || visit->reaction.problem)
        insert_problem(visit, problem ? problem : visit->reaction.problem);

    g_autoptr(GString) top = g_string_new(NULL);

    put(top,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<link rel=\"icon\" href=\"%s\">\n<link rel=\"stylesheet\" href=\"/console.css\">\n"
        "<script src=\"/console.js\" defer></script>\n<title>%s - "
        "spamlab</title>\n</head>\n<body>\n",
        ICON, visit->title);
    put_menu(top, visit);
    put(top, "<main id=\"main\">\n");
    if (visit->reaction.result.text)
        put_result(top, &visit->reaction.result);
    g_string_prepend(visit->out, top->str);
    put(visit->out, "</main>\n</body>\n</html>\n");
}
