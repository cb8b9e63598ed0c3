/* page.h - a document for people, written as text, HTML or Markdown.
 *
 * Any bytes may be put on a page. This module alone escapes them. */
#ifndef PAGE_PAGE_H
#define PAGE_PAGE_H

#include "base/span.h"
#include "page/grid.h"

enum page_format {
    PAGE_TEXT,
    PAGE_COLOUR, /* text with a terminal's escape codes */
    PAGE_HTML,
    PAGE_MARKDOWN,
};

enum block {
    BLOCK_SECTION, /* a heading */
    BLOCK_SUBSECTION,
    BLOCK_TEXT, /* a paragraph */
    BLOCK_NOTE, /* a lesser one */
    BLOCK_WARNING,

    /* Evidence, which text never wraps, so that it can be searched and copied. */
    BLOCK_LINE,
    BLOCK_DETAIL, /* belongs to the line above it */
};

typedef struct page page_t;

/* The page appends to out, which is complete after page_end has freed the page. */
page_t *page_begin(GString *out, enum page_format format);
void page_end(page_t *page);

/* HTML that goes inside a page of the console, where figures link to their mails. terms, which it
 * borrows, are those that every link's search has: "run=live&feed=traps", or "". */
page_t *page_begin_in_console(GString *out, const char *terms);

/* Who speaks, for the head of a whole HTML document; call it before page_title. Any of the three
 * may be NULL, and the logo is a data: URL. They are borrowed until then. */
struct masthead {
    const char *name, *logo, *link;
};
void page_masthead(page_t *page, struct masthead masthead);

/* Put first, this makes the page a whole document. Without it, the page can go inside another. */
void page_title(page_t *page, const char *title, const char *subtitle);

void page_put(page_t *page, enum block block, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A named line of evidence. With the name "", it adds to the one above. */
void page_field(page_t *page, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Lines as they stand, such as a header or a transcript, under the line that introduces them. */
void page_quote(page_t *page, struct span text);

/* Frees the grid. One without rows leaves no mark. */
void page_grid(page_t *page, struct grid *grid);

/* A grid under a heading and over a note, which may be NULL; without rows, none of the three. */
void page_section(page_t *page, enum block heading, const char *title, struct grid *grid,
                  const char *note);

bool page_is_html(const page_t *page);

/* For HTML only. A figure takes over its SVG, and a link is to a page of the console. */
void page_link(page_t *page, const char *url, const char *text);
void page_figure(page_t *page, char *svg, const char *caption);

/* In HTML, hides what follows until page_unfold. */
void page_fold(page_t *page, const char *summary);
void page_unfold(page_t *page);

/* Appends any text so that it stays text, in HTML or SVG, and in a quoted attribute. */
void markup_append(GString *out, const char *text);

#endif
