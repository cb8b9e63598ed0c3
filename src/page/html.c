/* html.c - a page as one HTML file, which runs nothing and fetches nothing. */
#include "base/data.h"
#include "base/text.h"
#include "page/writer.h"

void markup_append(GString *out, const char *text)
{
    g_autofree char *printable = text_printable(span_of(text));
    g_autofree char *escaped = g_markup_escape_text(printable, -1);

    g_string_append(out, escaped);
}

static void put_element(GString *out, const char *open, const char *text, const char *close)
{
    g_string_append(out, open);
    markup_append(out, text);
    g_string_append(out, close);
}

static void put_head(GString *out, const char *title)
{
    g_string_append(out,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                    "'none'; style-src 'unsafe-inline'; img-src data:\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<link rel=\"icon\" href=\"data:,\">\n");
    put_element(out, "<title>", title, "</title>\n");
    g_string_append_printf(out, "<style>\n%s</style>\n</head>\n<body>\n", page_style);
}

static void put_masthead(GString *out, const struct masthead *masthead)
{
    if (!masthead->name && !masthead->logo)
        return;
    g_string_append(out, "<p class=\"brand\">");
    if (masthead->logo)
        put_element(out, "<img alt=\"\" src=\"", masthead->logo, "\">");
    if (masthead->name && masthead->link)
        put_element(out, "<a href=\"", masthead->link, "\">");
    if (masthead->name)
        put_element(out, "", masthead->name, masthead->link ? "</a>" : "");
    g_string_append(out, "</p>\n");
}

static void put_title(page_t *page, const char *title, const char *subtitle)
{
    GString *out = page->out;

    /* A page of the console has a title of its own. */
    if (page->terms) {
        g_string_append(out, "<header class=\"document\">\n");
    } else {
        put_head(out, title);
        put_masthead(g_string_append(out, "<header>\n"), &page->masthead);
        put_element(out, "<h1>", title, "</h1>\n");
    }
    put_element(out, "<p>", subtitle, "</p>\n<nav>");
    page->contents_at = out->len;
    g_string_append(out, page->terms ? "</nav>\n</header>\n" : "</nav>\n</header>\n<main>\n");
}

static void end(page_t *page)
{
    g_string_append(page->out, page->sections > 0 ? "</section>\n" : "");
    g_string_append(page->out,
                    page->contents_at > 0 && !page->terms ? "</main>\n</body>\n</html>\n" : "");
}

static void put_section(page_t *page, const char *text)
{
    g_autoptr(GString) link = g_string_new(NULL);

    if (page->sections++ > 0)
        g_string_append(page->out, "</section>\n");
    g_string_append_printf(page->out, "<section id=\"s%u\">\n", page->sections);
    put_element(page->out, "<h2>", text, "</h2>\n");

    if (page->contents_at == 0)
        return;
    g_string_printf(link, "<a href=\"#s%u\">", page->sections);
    put_element(link, "", text, "</a> ");
    g_string_insert(page->out, (gssize)page->contents_at, link->str);
    page->contents_at += link->len;
}

/* In the console, a sentence that names one of these pages links to it. */
static void put_sentences(page_t *page, const char *opening, const char *text)
{
    static const char *const links[][2] = {
        { "Compare page", "<a href=\"/compare\">Compare page</a>" },
        { "Tune page", "<a href=\"/tune\">Tune page</a>" },
        { "Rules page", "<a href=\"/rules\">Rules page</a>" },
        { "Review page", "<a href=\"/review\">Review page</a>" },
    };
    g_autoptr(GString) html = g_string_new(NULL);

    put_element(html, opening, text, "</p>\n");
    for (size_t i = 0; page->terms && i < G_N_ELEMENTS(links); i++)
        g_string_replace(html, links[i][0], links[i][1], 0);
    g_string_append(page->out, html->str);
}

static void put_block(page_t *page, enum block block, const char *text)
{
    static const char *const openings[] = {
        [BLOCK_TEXT] = "<p>",
        [BLOCK_NOTE] = "<p class=\"note\">",
        [BLOCK_WARNING] = "<p class=\"warning\">",
        [BLOCK_LINE] = "<p class=\"line\">",
        [BLOCK_DETAIL] = "<p class=\"line detail\">",
    };

    if (block == BLOCK_SECTION)
        put_section(page, text);
    else if (block == BLOCK_SUBSECTION)
        put_element(page->out, "<h3>", text, "</h3>\n");
    else if (block < BLOCK_LINE)
        put_sentences(page, openings[block], text);
    else
        put_element(page->out, openings[block], text, "</p>\n");
}

static void put_field(page_t *page, const char *name, const char *text)
{
    put_element(page->out, "<p class=\"line field\"><b>", name, "</b>");
    put_element(page->out, "<span>", text, "</span></p>\n");
}

static void put_quote(page_t *page, struct span text)
{
    g_autofree char *printable = text_printable_lines(text, "");
    g_autofree char *escaped = g_markup_escape_text(printable, -1);

    g_string_append_printf(page->out, "<pre>%s</pre>\n", escaped);
}

static const char *const kind_classes[] = { "text", "number", "graphic" };

/* Whether the query has the key of this term. */
static bool has_key(const char *query, const char *term)
{
    size_t length = strcspn(term, "=") + 1;

    for (const char *at = query; at; at = strchr(at, '&'))
        if (strncmp(at += *at == '&', term, length) == 0)
            return true;
    return false;
}

/* The cell's own terms replace the page's of the same key. */
static void open_link(const page_t *page, const struct cell *cell)
{
    const char *own = cell->search ? cell->search->str : "";
    bool is_mail = g_str_has_prefix(own, "id=") && !strchr(own, '&');
    g_autoptr(GString) url = g_string_new(is_mail ? "/mail/" : cell->view ? cell->view : "/mails");
    g_auto(GStrv) terms = g_strsplit(page->terms, "&", -1);
    const char *separator = is_mail || !*own ? "?" : "&";

    g_string_append_printf(url, "%s%s", is_mail || !*own ? "" : "?",
                           is_mail ? strchr(own, '=') + 1 : own);
    for (char **term = terms; *term; term++)
        if (!has_key(own, *term)) {
            g_string_append_printf(url, "%s%s", separator, *term);
            separator = "&";
        }
    put_element(page->out, "<a href=\"", url->str, "\">");
}

static void put_cell(const page_t *page, const struct cell *cell, const struct column *column,
                     bool first)
{
    static const char *const tone_classes[] = {
        [TONE_PLAIN] = "plain",        [TONE_GREEN] = "pill green", [TONE_YELLOW] = "pill yellow",
        [TONE_ORANGE] = "pill orange", [TONE_RED] = "pill red",     [TONE_AWARD] = "pill award",
        [TONE_STRONG] = "strong",      [TONE_FAINT] = "faint",
    };

    GString *out = page->out;
    bool is_link = page->terms && (cell->search || cell->view) && cell->tone != TONE_FAINT;

    g_string_append_printf(out, "<%s class=\"%s\"", first ? "th scope=\"row\"" : "td",
                           kind_classes[column->kind]);
    put_element(out, " data-label=\"", column->title, "\">");
    if (cell->svg != NULL)
        g_string_append(out, cell->svg);
    if (*cell->text != '\0') {
        if (is_link)
            open_link(page, cell);
        g_string_append_printf(out, "<span class=\"%s\">", tone_classes[cell->tone]);
        put_element(out, "", cell->text, is_link ? "</span></a>" : "</span>");
    }
    if (cell->detail != NULL)
        put_element(out, "<small>", cell->detail, "</small>");
    g_string_append(out, first ? "</th>" : "</td>");
}

static void put_grid(page_t *page, const struct grid *grid)
{
    static const char *const shape_classes[] = { "records", "matrix", "facts" };
    GString *out = page->out;

    g_string_append_printf(out, "<div class=\"%s\"><table>\n", shape_classes[grid->shape]);
    if (grid->shape != GRID_FACTS) {
        g_string_append(out, "<thead><tr>");
        for (guint c = 0; c < grid->columns->len; c++) {
            const struct column *column = grid_column_at(grid, c);

            g_string_append_printf(out, "<th scope=\"col\" class=\"%s\">",
                                   kind_classes[column->kind]);
            put_element(out, "", column->title, "</th>");
        }
        g_string_append(out, "</tr></thead>\n");
    }
    for (guint row = 0; row < grid_rows(grid); row++) {
        g_string_append(out, "<tr>");
        for (guint c = 0; c < grid->columns->len; c++)
            put_cell(page, grid_cell_at(grid, row, c), grid_column_at(grid, c), c == 0);
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></div>\n");
}

const struct page_writer html_writer = {
    put_title, put_block, put_field, put_quote, put_grid, end,
};

void page_link(page_t *page, const char *url, const char *text)
{
    put_element(page->out, "<p><a class=\"button\" href=\"", url, "\">");
    put_element(page->out, "", text, "</a></p>\n");
}

void page_figure(page_t *page, char *svg, const char *caption)
{
    g_string_append_printf(page->out, "<figure>%s", svg);
    put_element(page->out, "<figcaption>", caption, "</figcaption></figure>\n");
    g_free(svg);
}

void page_fold(page_t *page, const char *summary)
{
    if (page_is_html(page))
        put_element(page->out, "<details><summary>", summary, "</summary>\n");
}

void page_unfold(page_t *page)
{
    if (page_is_html(page))
        g_string_append(page->out, "</details>\n");
}
