/* file_links.c - the links in an attached file, which is known by its first bytes or its name. */
#include <archive.h>
#include <archive_entry.h>

#include "mail/encoding.h"
#include "mail/links/html.h"
#include "mail/links/link_search.h"
#include "mail/scan.h"

enum {
    SIGNATURE_WITHIN = 1024, /* bytes, as readers of PDF allow */
    ZIP_MAX_NESTING = 2,     /* an Office file in a zip file */
};

struct search {
    struct file_budget *budget;
    const struct link_sink *sink;
    unsigned depth;
};

static void search_relationship(const struct html_token *tag, const struct link_sink *sink)
{
    g_autoptr(GString) target = g_string_new(NULL);
    struct span attributes = tag->content, name, value;

    while (html_next_attribute(&attributes, &name, &value))
        if (span_is(name, "Target") || span_is(name, "xlink:href"))
            entities_decode(g_string_truncate(target, 0), value, true);
    sink->found(span_of_string(target), sink->context);
}

/* One part of an Office or OpenDocument file. A word may be split over runs, but not paragraphs. */
static void search_document_part(struct span xml, const struct link_sink *sink)
{
    static const char *const breaks[] = { "p",   "h", "si",         "c",       "f", "br",
                                          "tab", "s", "line-break", "fldChar", NULL };
    g_autoptr(GString) words = g_string_new(NULL);
    struct html_reader reader = { .rest = xml };
    struct html_token token;

    while (html_next(&reader, &token)) {
        if (token.kind == HTML_TEXT)
            entities_decode(words, token.content, false);
        else if (span_listed(span_after_last(token.name, ':'), breaks))
            g_string_append_c(words, '\n');
        else if (token.kind == HTML_START &&
                 (span_is(token.name, "Relationship") || span_ends(token.name, ":a")))
            search_relationship(&token, sink);
    }
    search_text_for_links(words->str, sink);
}

/* RTF and the older Word format keep a link as a field: HYPERLINK "https://...". */
static void search_fields(struct span bytes, const struct link_sink *sink)
{
    g_autoptr(GString) narrow = g_string_sized_new(bytes.len);

    /* Word keeps some text in UTF-16. */
    for (size_t i = 0; i < bytes.len; i++)
        if (bytes.data[i] != '\0')
            g_string_append_c(narrow, bytes.data[i]);

    struct span file = span_of_string(narrow);
    for (span_take(&file, span_find(file, "HYPERLINK")); span_skip(&file, "HYPERLINK");
         span_take(&file, span_find(file, "HYPERLINK"))) {
        span_take(&file, span_count_in(file, " \""));
        sink->found(span_take(&file, span_count_until(file, "\" }\\\r\n")), sink->context);
    }
}

/* False if it would pass the budget. */
static bool read_member(struct archive *zip, GString *content, struct file_budget *budget)
{
    char block[16 << 10];

    for (la_ssize_t got; (got = archive_read_data(zip, block, sizeof block)) > 0;) {
        if ((budget->bytes += (size_t)got) > ATTACHED_MAX_BYTES)
            return false;
        g_string_append_len(content, block, got);
    }
    return true;
}

static void search_file(struct span file, struct span name, struct search search);

static void search_attached(struct span file, struct span name, void *search)
{
    search_file(file, name, *(struct search *)search);
}

static void search_zip(struct span file, struct search search)
{
    struct archive *zip = archive_read_new();
    struct file_budget *budget = search.budget;
    g_autoptr(GString) content = g_string_new(NULL);
    struct archive_entry *entry;

    search.depth++;
    archive_read_support_format_zip(zip);
    if (archive_read_open_memory(zip, file.data, file.len) == ARCHIVE_OK) {
        /* A warning is about a name that is not in the locale's character set. */
        for (int status; (status = archive_read_next_header(zip, &entry)) == ARCHIVE_OK ||
                         status == ARCHIVE_WARN;) {
            if (++budget->members > ATTACHED_MAX_MEMBERS ||
                !read_member(zip, g_string_truncate(content, 0), budget)) {
                budget->exceeded = true;
                break;
            }
            search_file(span_of_string(content), span_of(archive_entry_pathname(entry)), search);
        }
    }
    archive_read_free(zip);
}

static bool is_document_part(struct span name)
{
    static const char *const parts[] = { "word/document*",    "word/header*",
                                         "word/footer*",      "ppt/slides/*",
                                         "xl/sharedStrings*", "xl/worksheets/*",
                                         "content.xml",       NULL };

    return span_ends(name, ".rels") || span_listed(name, parts);
}

static void search_file(struct span file, struct span name, struct search search)
{
    static const char *const pages[] = { "htm", "html", "shtm", "shtml", "xhtml",
                                         "xht", "hta",  "svg",  NULL };
    static const char *const texts[] = { "txt", "url", "ics", NULL };
    struct span start = span_head(file, SIGNATURE_WITHIN);
    g_autoptr(GString) text = g_string_new(NULL);

    if (span_starts(start, "PK\3\4")) {
        if (search.depth < ZIP_MAX_NESTING)
            search_zip(file, search);
    } else if (span_contains(start, "%PDF-")) {
        search.budget->exceeded |= !search_pdf_for_links(file, search.sink);
    } else if (span_starts(start, "\x78\x9f\x3e\x22")) {
        if (search.depth++ < ZIP_MAX_NESTING)
            search_tnef_for_links(file, search.sink, search_attached, &search);
    } else if (span_starts(start, "{\\rt")) {
        search_fields(file, search.sink);
        search_rtf_for_links(file, search.sink);
    } else if (span_starts(start, "\xd0\xcf\x11\xe0")) {
        search_fields(file, search.sink);
    } else if (search.depth > 0 && is_document_part(name)) {
        charset_append_utf8(text, file, NULL);
        search_document_part(span_of_string(text), search.sink);
    } else if (span_listed(span_after_last(name, '.'), pages)) {
        charset_append_utf8(text, file, NULL);
        search_page_for_links(span_of_string(text), true, search.sink);
    } else if (span_listed(span_after_last(name, '.'), texts)) {
        charset_append_utf8(text, file, NULL);
        search_text_for_links(text->str, search.sink);
    }
}

void search_file_for_links(struct span file, const char *name, struct file_budget *budget,
                           const struct link_sink *sink)
{
    search_file(file, span_of(name), (struct search){ budget, sink, 0 });
}
