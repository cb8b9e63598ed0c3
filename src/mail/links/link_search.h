/* link_search.h - what may be a link in a text or a page, both in valid UTF-8. */
#ifndef MAIL_LINKS_LINK_SEARCH_H
#define MAIL_LINKS_LINK_SEARCH_H

#include "base/span.h"

/* Is given each candidate, for url_parse to judge; a bare name comes with "//" before it. */
struct link_sink {
    void (*found)(struct span url, void *context);
    void *context;
};

void search_text_for_links(const char *text, const struct link_sink *sink);
/* A mail client runs no script, but a browser that opens an attached page does. */
void search_page_for_links(struct span page, bool runs_scripts, const struct link_sink *sink);

enum {
    ATTACHED_MAX_BYTES = 64 << 20, /* that all the zip files of a mail may expand to */
    ATTACHED_MAX_MEMBERS = 10000,
    PDF_MAX_PAGES = 1000,
    PDF_MAX_TEXT_PAGES = 3, /* laying out text is slow, and a lure is on the first */
};

/* Starts as zeros, and is shared by all the files of a mail. */
struct file_budget {
    size_t bytes, members;
    bool exceeded;
};

/* For any bytes: a PDF, an Office or Outlook file, a page, a text, a picture in SVG, or a zip file
 * of those. name is the file's, or NULL. */
void search_file_for_links(struct span file, const char *name, struct file_budget *budget,
                           const struct link_sink *sink);

/* The bodies that Outlook writes: RTF, which may wrap a page, and TNEF (winmail.dat). The latter
 * gives each of its attachments to attached. */
void search_rtf_for_links(struct span rtf, const struct link_sink *sink);
void search_tnef_for_links(struct span file, const struct link_sink *sink,
                           void (*attached)(struct span file, struct span name, void *context),
                           void *context);

/* The links that can be clicked. False if there were more pages than the limit. */
bool search_pdf_for_links(struct span pdf, const struct link_sink *sink);

/* Loads Poppler, unless that was done. False comes with an error. */
bool pdf_library_load(GError **error);

#endif
