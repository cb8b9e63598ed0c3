/* fuzz_html.c - the tokenizer, character references, and the search for links in page and text. */
#include "../lib/fuzz.h"

#include "mail/encoding.h"
#include "mail/links/link_search.h"

static void check_link(struct span url, G_GNUC_UNUSED void *context)
{
    g_assert(g_utf8_validate_len(url.data, url.len, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct link_sink sink = { check_link, NULL };
    g_autoptr(GString) text = g_string_new(NULL);

    charset_append_utf8(text, (struct span){ (const char *)data, size }, "utf-8");
    search_page_for_links(span_of_string(text), true, &sink);
    search_text_for_links(text->str, &sink);
    return 0;
}
