/* markdown.c - a page as GitHub's Markdown, for a pull request. */
#include "base/text.h"
#include "page/writer.h"

/* An empty comment shows nothing, and keeps what is around it from becoming a link or a mention. */
#define BREAK "<!---->"

static void put_escaped(GString *out, const char *text)
{
    for (const char *c = text; c && *c; c++) {
        bool is_inner = c > text && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]);
        bool starts_list =
            *c == '-' ? c == text
                      : *c == '.' && c == text + strspn(text, G_CSET_DIGITS) && c[1] == ' ';

        if (starts_list || (strchr("\\`*_[]<>|&~#!$+", *c) && !(*c == '_' && is_inner)))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c);
        if ((strchr("@#:", *c) && c[1] != ' ' && c[1] != '\0' &&
             !(*c == ':' && g_ascii_isdigit(c[1]))) ||
            (g_ascii_tolower(*c) == 'w' && g_ascii_strncasecmp(c + 1, "ww.", 3) == 0))
            g_string_append(out, BREAK);
    }
}

static void put_paragraph(GString *out, const char *start, const char *text)
{
    put_escaped(g_string_append(out, start), text + strspn(text, " "));
    g_string_append(out, "\n\n");
}

static void put_title(page_t *page, const char *title, const char *subtitle)
{
    put_paragraph(page->out, "## ", title);
    put_paragraph(page->out, "", subtitle);
}

static void put_block(page_t *page, enum block block, const char *text)
{
    static const char *const starts[] = {
        [BLOCK_SECTION] = "### ", [BLOCK_SUBSECTION] = "#### ",        [BLOCK_TEXT] = "",
        [BLOCK_NOTE] = "",        [BLOCK_WARNING] = "> **Warning:** ", [BLOCK_LINE] = "- ",
        [BLOCK_DETAIL] = "  - ",
    };

    put_paragraph(page->out, starts[block], text);
}

static void put_field(page_t *page, const char *name, const char *text)
{
    put_escaped(g_string_append(page->out, "- "), name);
    put_paragraph(page->out, " ", text);
}

static void put_quote(page_t *page, struct span text)
{
    g_autofree char *code = text_printable_lines(text, "    ");

    g_string_append_printf(page->out, BREAK "\n\n%s\n", code);
}

static void put_cell(GString *out, const struct cell *cell)
{
    put_escaped(g_string_append_c(out, ' '), cell->text);
    if (cell->detail && *cell->detail) {
        put_escaped(g_string_append(out, "<br><sub>"), cell->detail);
        g_string_append(out, "</sub>");
    }
    g_string_append(out, " |");
}

static void put_grid(page_t *page, const struct grid *grid)
{
    g_autoptr(GString) rule = g_string_new("\n|");
    GString *out = g_string_append_c(page->out, '|');

    for (guint c = 0; c < grid->columns->len; c++) {
        const struct column *column = grid_column_at(grid, c);

        if (column->kind == COLUMN_GRAPHIC)
            continue;
        put_cell(out, &(struct cell){ .text = column->title });
        g_string_append(rule, column->kind == COLUMN_NUMBER ? "--:|" : "---|");
    }
    g_string_append(out, rule->str);
    for (guint row = 0; row < grid_rows(grid); row++) {
        g_string_append(out, "\n|");
        for (guint c = 0; c < grid->columns->len; c++)
            if (grid_column_at(grid, c)->kind != COLUMN_GRAPHIC)
                put_cell(out, grid_cell_at(grid, row, c));
    }
    g_string_append(out, "\n\n");
}

const struct page_writer markdown_writer = {
    put_title, put_block, put_field, put_quote, put_grid, NULL,
};
