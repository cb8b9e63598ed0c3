/* text.c - a page as plain text that fits a terminal of 100 columns. */
#include "base/text.h"
#include "page/writer.h"

#include <string.h>

#define INDENT "    "

enum {
    PAGE_WIDTH = 100,
    GAP = 2,
    NARROWEST_TEXT = 20, /* a column of text is not squeezed below this */
};

static const char *const tone_codes[] = {
    [TONE_PLAIN] = NULL, [TONE_GREEN] = "32",   [TONE_YELLOW] = "33", [TONE_ORANGE] = "38;5;208",
    [TONE_RED] = "31",   [TONE_AWARD] = "1;32", [TONE_STRONG] = "1",  [TONE_FAINT] = "2",
};

static int character_width(const char *at)
{
    return g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
}

int width_of(const char *text)
{
    int width = 0;

    for (; text != NULL && *text != '\0'; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

/* Adds the text's lines, broken at spaces where there are any, to an array that owns them. */
static void wrap(GPtrArray *lines, const char *text, int width)
{
    while (text != NULL && *text != '\0') {
        const char *end = text, *space = NULL;

        for (int used = 0; *end != '\0' && (used += character_width(end)) <= width;) {
            end = g_utf8_next_char(end);
            if (*end == ' ' && end[1] != '%')
                space = end;
        }
        if (*end != '\0' && space != NULL)
            end = space;
        g_ptr_array_add(lines, g_strndup(text, (gsize)(end - text)));
        text = end + strspn(end, " ");
    }
}

static void put_toned(page_t *page, enum tone tone, const char *text)
{
    if (page->colour && tone != TONE_PLAIN && *text != '\0')
        g_string_append_printf(page->out, "\033[%sm%s\033[0m", tone_codes[tone], text);
    else
        g_string_append(page->out, text);
}

static void end_line(GString *out)
{
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void put_wrapped(page_t *page, enum tone tone, const char *bullet, const char *text)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    int indent = width_of(bullet);

    wrap(lines, text, PAGE_WIDTH - indent);
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_printf(page->out, "%*s", indent, i == 0 ? bullet : "");
        put_toned(page, tone, lines->pdata[i]);
        end_line(page->out);
    }
}

static void put_heading(page_t *page, const char *text, char rule)
{
    g_autofree char *line = g_strnfill((gsize)MIN(width_of(text), PAGE_WIDTH), rule);

    put_wrapped(page, TONE_STRONG, "", text);
    put_wrapped(page, TONE_FAINT, "", line);
}

static void put_title(page_t *page, const char *title, const char *subtitle)
{
    put_heading(page, title, '=');
    put_wrapped(page, TONE_PLAIN, "", subtitle);
}

static void put_space(page_t *page)
{
    if (page->last != BLOCK_SECTION && page->last != BLOCK_SUBSECTION)
        end_line(page->out);
}

static void put_block(page_t *page, enum block block, const char *text)
{
    bool is_evidence = block == BLOCK_LINE || block == BLOCK_DETAIL;

    if (!is_evidence && (block != BLOCK_WARNING || page->last != BLOCK_WARNING))
        put_space(page);
    switch (block) {
    case BLOCK_SECTION:
        put_heading(page, text, '-');
        break;
    case BLOCK_SUBSECTION:
        put_wrapped(page, TONE_STRONG, "> ", text);
        break;
    case BLOCK_TEXT:
        put_wrapped(page, TONE_PLAIN, "", text);
        break;
    case BLOCK_NOTE:
        put_wrapped(page, TONE_FAINT, "", text);
        break;
    case BLOCK_WARNING:
        put_wrapped(page, TONE_YELLOW, "! ", text);
        break;
    case BLOCK_LINE:
        g_string_append_printf(page->out, INDENT "%s\n", text);
        break;
    case BLOCK_DETAIL:
        g_string_append_printf(page->out, INDENT INDENT "%s\n", text);
        break;
    }
}

static void put_field(page_t *page, const char *name, const char *text)
{
    g_string_append_printf(page->out, "  %-9s %s", name, text);
    end_line(page->out);
}

static void put_quote(page_t *page, struct span text)
{
    g_autofree char *safe = text_printable_lines(text, INDENT INDENT);

    g_string_append(page->out, safe);
}

/* A column as it is printed. */
struct text_column {
    guint index;
    int width;
    bool number;
    int folded; /* its width with the title on two lines */
};

static int width_on_two_lines(const char *title)
{
    int whole = width_of(title), least = whole;

    for (const char *space = title; (space = strchr(space, ' ')); space++)
        least = MIN(least, MAX(whole - width_of(space), width_of(space + 1)));
    return least;
}

static GArray *measure(const struct grid *grid)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(struct text_column));

    for (guint c = 0; c < grid->columns->len; c++) {
        const struct column *column = grid_column_at(grid, c);
        struct text_column shown = { c, .number = column->kind == COLUMN_NUMBER };

        for (guint row = 0; row < grid_rows(grid); row++) {
            const struct cell *cell = grid_cell_at(grid, row, c);

            shown.width = MAX(shown.width, MAX(width_of(cell->text), width_of(cell->detail)));
        }
        shown.folded = MAX(shown.width, width_on_two_lines(column->title));
        shown.width = MAX(shown.width, width_of(column->title));
        if (column->kind != COLUMN_GRAPHIC)
            g_array_append_val(columns, shown);
    }
    return columns;
}

/* Titles give way before text does, since a name that is cut in two cannot be copied. */
static void squeeze(struct text_column *columns, guint count)
{
    int total = -GAP;

    for (guint i = 0; i < count; i++)
        total += columns[i].width + GAP;
    for (guint i = count; i-- > 0 && total > PAGE_WIDTH;) {
        total -= columns[i].width - columns[i].folded;
        columns[i].width = columns[i].folded;
    }
    for (; total > PAGE_WIDTH; total--) {
        struct text_column *widest = NULL;

        for (guint i = 0; i < count; i++)
            if (!columns[i].number && columns[i].width > (widest ? widest->width : NARROWEST_TEXT))
                widest = &columns[i];
        if (widest == NULL)
            return;
        widest->width--;
    }
}

/* Returns whether the cell has more lines. */
static bool put_cell_line(page_t *page, const struct cell *cell, struct text_column shown,
                          guint line_index)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

    wrap(lines, cell->text, shown.width);

    guint main_lines = lines->len;

    wrap(lines, cell->detail, shown.width);

    const char *line = line_index < lines->len ? lines->pdata[line_index] : "";
    int padding = shown.width - width_of(line);

    g_string_append_printf(page->out, "%*s", shown.number ? padding : 0, "");
    put_toned(page, line_index < main_lines ? cell->tone : TONE_FAINT, line);
    g_string_append_printf(page->out, "%*s", (shown.number ? 0 : padding) + GAP, "");
    return line_index + 1 < lines->len;
}

/* Row -1 is the header. */
static void put_row(page_t *page, const struct grid *grid, int row, const GArray *panel)
{
    bool more = true;

    for (guint line = 0; more; line++) {
        more = false;
        for (guint i = 0; i < panel->len; i++) {
            struct text_column shown = g_array_index(panel, struct text_column, i);
            struct cell title = { .text = grid_column_at(grid, shown.index)->title,
                                  .tone = TONE_STRONG };

            more |= put_cell_line(
                page, row < 0 ? &title : grid_cell_at(grid, (guint)row, shown.index), shown, line);
        }
        end_line(page->out);
    }
}

/* A table that is too wide goes on in further panels, each with the first column. */
static void put_grid(page_t *page, const struct grid *grid)
{
    g_autoptr(GArray) measured = measure(grid);
    struct text_column *columns = (struct text_column *)(void *)measured->data;
    guint next = 1;

    squeeze(columns, measured->len);
    put_space(page);
    do {
        g_autoptr(GArray) panel = g_array_new(FALSE, FALSE, sizeof(struct text_column));
        int used = columns[0].width;

        if (next > 1)
            end_line(page->out);
        g_array_append_val(panel, columns[0]);
        for (; next < measured->len; next++) {
            used += GAP + columns[next].width;
            if (used > PAGE_WIDTH && panel->len > 1)
                break;
            g_array_append_val(panel, columns[next]);
        }
        for (int row = grid->shape == GRID_FACTS ? 0 : -1; row < (int)grid_rows(grid); row++)
            put_row(page, grid, row, panel);
    } while (next < measured->len);
}

const struct page_writer text_writer = {
    put_title, put_block, put_field, put_quote, put_grid, NULL,
};
