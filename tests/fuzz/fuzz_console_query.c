/* fuzz_console_query.c - a search that is read from a URL comes back the same from its own URL, and
 * stays text on a page. */
#include "../lib/fuzz.h"
#include "web/markup.h"
#include "web/url.h"

/* The query that the search gives; NULL if this one is refused. */
static char *read_and_write(const char *query)
{
    g_auto(visit_t) visit = visit_begin(NULL, "/mails", query);

    return query_read(&visit, query, "before after", QUERY_TRIALS, NULL)
               ? query_text(&visit.query, QUERY_TRIALS)
               : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *query = g_strndup(size > 0 ? (const char *)data : "", size);
    g_autofree char *tidy = query_without(query, "token");
    g_autofree char *token = query_find(query, "token");
    g_autofree char *first = read_and_write(tidy);
    g_autofree char *second = first ? read_and_write(first) : NULL;
    g_autoptr(GString) html = g_string_new(NULL);

    g_assert_cmpstr(first, ==, second);
    g_assert_true(!first || !strpbrk(first, "\"'<># \r\n"));
    put(html, "%s%s", query, token ? token : "");
    g_assert_true(g_utf8_validate(html->str, -1, NULL));
    g_assert_null(strpbrk(html->str, "\"'<>"));
    return 0;
}
