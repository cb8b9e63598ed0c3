/* frame.c - what stands round every page of the site. */
#include "report/site/parts.h"

void markup_printf(GString *out, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, args);
    va_end(args);
    g_autofree char *valid = g_utf8_make_valid(markup, -1);
    g_string_append(out, valid);
}

void link_cell(struct grid *grid, const char *target, const char *text)
{
    GString *link = g_string_new(NULL);

    markup_printf(link, "<a href=\"%s\">", target);
    markup_append(link, text);
    grid_graphic(grid, g_string_free(g_string_append(link, "</a>"), FALSE));
}

page_t *frame_begin(struct website *site, GString *out, const char *title, const char *subtitle)
{
    const char *link = site->settings->identity->link;

    markup_printf(out,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "style-src 'self'; img-src 'self' data:\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<link rel=\"icon\" href=\"%s\">\n<link rel=\"stylesheet\" href=\"style.css\">\n"
                  "<title>%s - %s</title>\n</head>\n<body>\n"
                  "<div class=\"masthead\"><a class=\"lab\" href=\"index.html\">",
                  site->logo ? site->logo : "data:,", title, site->title);
    if (site->logo)
        markup_printf(out, "<img src=\"%s\" alt=\"\">", site->logo);
    markup_printf(out,
                  "%s</a>\n<nav><a href=\"index.html#periods\">Periods</a> "
                  "<a href=\"index.html#products\">Products</a> <a href=\"method.html\">Method</a>",
                  site->title);
    if (link)
        markup_printf(out, " <a href=\"%s\">About us</a>", link);
    markup_printf(out, "</nav></div>\n<header><h1>%s</h1>\n<p>%s</p></header>\n<main>\n", title,
                  subtitle);
    return page_begin(out, PAGE_HTML);
}

void frame_end(const struct website *site, GString *out, page_t *page)
{
    page_end(page);
    markup_printf(out, "</main>\n<footer class=\"note\"><b>%s.</b> %s</footer>\n</body>\n</html>\n",
                  site->title, DISCLAIMER);
}
