/* grid.c - a table for a page, filled cell by cell and row by row. */
#include "page/grid.h"

#include "base/text.h"

static void column_clear(void *data)
{
    g_free(((struct column *)data)->title);
}

static void cell_clear(void *data)
{
    struct cell *cell = data;

    g_free(cell->text);
    g_free(cell->detail);
    g_free(cell->svg);
    g_free(cell->view);
    if (cell->search)
        g_string_free(cell->search, TRUE);
}

struct grid *grid_new(enum grid_shape shape)
{
    struct grid *grid = g_new(struct grid, 1);

    grid->shape = shape;
    grid->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    grid->cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
    g_array_set_clear_func(grid->columns, column_clear);
    g_array_set_clear_func(grid->cells, cell_clear);
    if (shape == GRID_FACTS) {
        grid_column(grid, COLUMN_TEXT, "");
        grid_column(grid, COLUMN_TEXT, "");
    }
    return grid;
}

void grid_free(struct grid *grid)
{
    g_array_unref(grid->columns);
    g_array_unref(grid->cells);
    g_free(grid);
}

void grid_column(struct grid *grid, enum column_kind kind, const char *title)
{
    struct column column = { text_printable(span_of(title)), kind };

    g_array_append_val(grid->columns, column);
}

void grid_text(struct grid *grid, const char *text)
{
    struct cell cell = { .text = text_printable(span_of(text)) };

    g_array_append_val(grid->cells, cell);
}

static struct cell *last_cell(struct grid *grid)
{
    return &g_array_index(grid->cells, struct cell, grid->cells->len - 1);
}

G_GNUC_PRINTF(2, 0) static void grid_vprintf(struct grid *grid, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);

    grid_text(grid, text);
}

void grid_printf(struct grid *grid, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    grid_vprintf(grid, format, args);
    va_end(args);
}

void grid_graphic(struct grid *grid, char *svg)
{
    grid_text(grid, "");
    last_cell(grid)->svg = svg;
}

void grid_detail(struct grid *grid, const char *format, ...)
{
    va_list args;

    va_start(args, format);

    g_autofree char *text = g_strdup_vprintf(format, args);

    va_end(args);
    if (*text != '\0')
        last_cell(grid)->detail = text_printable(span_of(text));
}

void grid_tone(struct grid *grid, enum tone tone)
{
    last_cell(grid)->tone = tone;
}

void grid_link(struct grid *grid, const char *key, const char *format, ...)
{
    struct cell *cell = last_cell(grid);
    va_list args;

    va_start(args, format);

    g_autofree char *value = g_strdup_vprintf(format, args);

    va_end(args);
    cell->search = cell->search ? g_string_append_c(cell->search, '&') : g_string_new(NULL);
    g_string_append_uri_escaped(g_string_append_c(g_string_append(cell->search, key), '='), value,
                                NULL, FALSE);
}

void grid_view(struct grid *grid, const char *path)
{
    last_cell(grid)->view = g_strdup(path);
}

void grid_fact(struct grid *grid, const char *name, const char *format, ...)
{
    va_list args;

    grid_text(grid, name);
    va_start(args, format);
    grid_vprintf(grid, format, args);
    va_end(args);
}
