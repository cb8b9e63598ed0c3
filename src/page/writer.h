/* writer.h - what each format of a page provides. For this folder alone. */
#ifndef PAGE_WRITER_H
#define PAGE_WRITER_H

#include "page/page.h"

struct page {
    GString *out;
    const struct page_writer *writer;
    bool colour;
    const char *terms; /* NULL outside the console */
    enum block last;
    struct masthead masthead;

    unsigned sections;
    size_t contents_at; /* where HTML lists the next section; 0 on a page without a title */
};

/* The text that title, block and field get has been through text_printable. */
struct page_writer {
    void (*title)(page_t *page, const char *title, const char *subtitle);
    void (*block)(page_t *page, enum block block, const char *text);
    void (*field)(page_t *page, const char *name, const char *text);
    void (*quote)(page_t *page, struct span text);
    void (*grid)(page_t *page, const struct grid *grid);
    void (*end)(page_t *page); /* or NULL */
};

extern const struct page_writer text_writer, html_writer, markdown_writer;

/* In the columns of a terminal; 0 for NULL. */
int width_of(const char *text);

#endif
