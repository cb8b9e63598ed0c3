/* grid.h - a table for a page, filled cell by cell and row by row. */
#ifndef PAGE_GRID_H
#define PAGE_GRID_H

#include <glib.h>

enum column_kind {
    COLUMN_TEXT,
    COLUMN_NUMBER,
    COLUMN_GRAPHIC, /* left out of text */
};

/* Only ever an emphasis: the cell's words carry the meaning. The colours are in the order of enum
 * colour. */
enum tone {
    TONE_PLAIN,
    TONE_GREEN,
    TONE_YELLOW,
    TONE_ORANGE,
    TONE_RED,
    TONE_AWARD,
    TONE_STRONG,
    TONE_FAINT,
};

enum grid_shape {
    GRID_RECORDS, /* on a narrow screen, each row becomes a card */
    GRID_MATRIX,  /* scrolls instead */
    GRID_FACTS,   /* a name and a value in each row, under no header */
};

struct column {
    char *title;
    enum column_kind kind;
};

/* The text of titles and cells has been through text_printable. */
struct cell {
    char *text;
    char *detail;    /* a lesser second line, or NULL */
    char *svg;       /* or NULL */
    GString *search; /* for the mails that it counts, as the query of a URL; or NULL */
    char *view;      /* the console's, in which the search is shown; NULL for the list of mails */
    enum tone tone;
};

struct grid {
    enum grid_shape shape;
    GArray *columns, *cells;
};

/* page_grid frees it. */
struct grid *grid_new(enum grid_shape shape);
void grid_free(struct grid *grid);

void grid_column(struct grid *grid, enum column_kind kind, const char *title);

/* Each fills the next cell. grid_graphic takes over the SVG, which may be NULL. */
void grid_text(struct grid *grid, const char *text);
void grid_printf(struct grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);
void grid_graphic(struct grid *grid, char *svg);

/* These change the cell that was filled last. */
void grid_detail(struct grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);
void grid_tone(struct grid *grid, enum tone tone);

/* Adds a term to the search that finds the cell's mails; the keys are the options of spamlab list.
 * The console links to it, or with "id" as the only key, to that mail. */
void grid_link(struct grid *grid, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Makes it lead to another view of the console than the list. */
void grid_view(struct grid *grid, const char *path);

/* A whole row of GRID_FACTS. */
void grid_fact(struct grid *grid, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline guint grid_rows(const struct grid *grid)
{
    return grid->columns->len > 0 ? grid->cells->len / grid->columns->len : 0;
}

static inline const struct column *grid_column_at(const struct grid *grid, guint column)
{
    return &g_array_index(grid->columns, struct column, column);
}

static inline const struct cell *grid_cell_at(const struct grid *grid, guint row, guint column)
{
    return &g_array_index(grid->cells, struct cell, row * grid->columns->len + column);
}

#endif
