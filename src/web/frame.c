/* frame.c - what stands round every page of the console. */
#include "web/routes.h"

#include "web/markup.h"

#define ICON                                                                                       \
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"          \
    "%3Cpath fill='%231f5fbf' d='M5 1h6v2h-1v3l5 9H1l5-9V3H5z'/%3E%3C/svg%3E"

static void put_menu(GString *out, const visit_t *visit)
{
    static const struct {
        const char *title, *path, *key;
        const char *covers; /* the start of the paths that belong to it */
    } items[] = {
        { "Overview", "/", "1", NULL },
        { "Full", "/report/full", "2", "/report/full" },
        { "Partial", "/report/partial", "3", "/report/partial" },
        { "Mail", "/mails", "4", "/mail" },
        { "Campaigns", "/campaigns", "5", "/campaign" },
        { "Review", "/review", "6", "/review" },
        { "Disputes", "/disputes", "7", "/dispute" },
        { "Outages", "/outages", "8", "/outage" },
    };

    put(out, "<a class=\"skip\" href=\"#main\">To the content</a>\n<div class=\"top\">\n"
             "<a class=\"logo\" href=\"/\">spamlab</a>\n<nav aria-label=\"Console\">");
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        bool is_here = items[i].covers ? g_str_has_prefix(visit->path, items[i].covers)
                                       : g_str_equal(visit->path, items[i].path);

        put(out, "<a href=\"%s\" data-key=\"%s\" title=\"Key: %s\" aria-current=\"%s\">%s</a>",
            items[i].path, items[i].key, items[i].key, is_here ? "page" : "false", items[i].title);
    }
    put(out, "</nav>\n<form action=\"/mails\" role=\"search\"><input type=\"search\" name=\"text\" "
             "aria-label=\"Search mail\" placeholder=\"Search mail (/)\" "
             "data-key=\"/\"></form>\n</div>\n");
}

static void put_notice(GString *out, struct console *console)
{
    const document_t *notice = &console->notice;

    g_auto(GStrv) lines = g_strsplit(g_strstrip(notice->text->str), "\n", -1);

    put(out, "<div class=\"notice\" role=\"status\">");
    for (char **line = lines; *line; line++)
        put(out, "<p>%s</p>", *line);
    for (guint i = 0; i < notice->warnings->len; i++)
        put(out, "<p class=\"warning\">%s</p>", (const char *)notice->warnings->pdata[i]);
    put(out, "</div>\n");
    document_clear(&console->notice);
}

void frame_page(visit_t *visit)
{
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
    if (visit->console->notice.text && g_str_equal(visit->console->notice_url, visit->url))
        put_notice(top, visit->console);
    g_string_prepend(visit->out, top->str);
    put(visit->out, "</main>\n</body>\n</html>\n");
}

void frame_error(visit_t *visit, const char *message)
{
    const char *heading = visit->status == HTTP_NOTFOUND      ? "Not found"
                          : visit->status == HTTP_SERVUNAVAIL ? "The lab cannot be opened"
                          : visit->method == HTTP_POST        ? "Nothing was changed"
                                                              : "That cannot be shown";

    g_string_truncate(visit->out, visit->kept);
    visit_title(visit, "%s", heading);
    put(visit->out, "<section class=\"error\" role=\"alert\"><h1>%s</h1>\n<p>%s</p></section>\n",
        heading, message);
}
