/* page.c - a document for people, written as text, HTML or Markdown. */
#include "page/page.h"

#include "base/text.h"
#include "page/writer.h"

page_t *page_begin(GString *out, enum page_format format)
{
    page_t *page = g_new(page_t, 1);

    *page = (page_t){
        .out = out,
        .writer = format == PAGE_HTML       ? &html_writer
                  : format == PAGE_MARKDOWN ? &markdown_writer
                                            : &text_writer,
        .colour = format == PAGE_COLOUR,
        .last = BLOCK_SECTION, /* nothing needs setting off from the top */
    };
    return page;
}

page_t *page_begin_in_console(GString *out, const char *terms)
{
    page_t *page = page_begin(out, PAGE_HTML);

    page->terms = terms;
    return page;
}

void page_end(page_t *page)
{
    if (page->writer->end != NULL)
        page->writer->end(page);
    g_free(page);
}

bool page_is_html(const page_t *page)
{
    return page->writer == &html_writer;
}

void page_masthead(page_t *page, struct masthead masthead)
{
    page->masthead = masthead;
}

void page_title(page_t *page, const char *title, const char *subtitle)
{
    g_autofree char *safe_title = text_printable(span_of(title));
    g_autofree char *safe_subtitle = text_printable(span_of(subtitle));

    page->writer->title(page, safe_title, safe_subtitle);
    page->last = BLOCK_TEXT;
}

void page_put(page_t *page, enum block block, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    if (block != BLOCK_LINE && block != BLOCK_DETAIL)
        g_strdelimit(text, "\t\r\n", ' ');

    g_autofree char *safe = text_printable(span_of(text));

    page->writer->block(page, block, safe);
    page->last = block;
}

void page_field(page_t *page, const char *name, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *safe_name = text_printable(span_of(name));
    g_autofree char *safe_text = text_printable(span_of(text));

    page->writer->field(page, safe_name, safe_text);
    page->last = BLOCK_LINE;
}

void page_quote(page_t *page, struct span text)
{
    if (text.len > 0)
        page->writer->quote(page, text);
    page->last = BLOCK_DETAIL;
}

void page_grid(page_t *page, struct grid *grid)
{
    if (grid_rows(grid) > 0) {
        page->writer->grid(page, grid);
        page->last = BLOCK_TEXT;
    }
    grid_free(grid);
}

void page_section(page_t *page, enum block heading, const char *title, struct grid *grid,
                  const char *note)
{
    bool filled = grid_rows(grid) > 0;

    if (filled)
        page_put(page, heading, "%s", title);
    page_grid(page, grid);
    if (filled && note != NULL)
        page_put(page, BLOCK_NOTE, "%s", note);
}
