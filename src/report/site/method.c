/* method.c - the page that tells a reader how the lab tests, and how it scores. */
#include "report/site/parts.h"

#include <inttypes.h>

#include "score/method_file.h"

static void put_award(const struct website *site, struct grid *facts, const struct award *award)
{
    g_autoptr(GString) needs = g_string_new(NULL);

    if (award->least_final_score != NO_LIMIT)
        g_string_append_printf(needs, "A final score of at least %g. ",
                               (double)award->least_final_score / MILLI);
    if (award->least_catch_rate != NO_LIMIT)
        g_string_append_printf(needs, "At least %g %% of spam caught. ",
                               (double)award->least_catch_rate / MILLI);
    if (award->most_false_positives == 0)
        g_string_append(needs, "No ham blocked. ");
    else if (award->most_false_positives != NO_LIMIT)
        g_string_append_printf(needs, "At most %" PRId64 " ham blocked. ",
                               award->most_false_positives);
    if (award->most_newsletter_rate != NO_LIMIT)
        g_string_append_printf(needs, "At most %g %% of newsletters blocked. ",
                               (double)award->most_newsletter_rate / MILLI);
    for (int p = 0; p < PERCENTILE_COUNT; p++)
        if (award->slowest[p] != COLOUR_RED)
            g_string_append_printf(
                needs, "Speed %s%s for %s %% of ham. ", colour_names[award->slowest[p]],
                award->slowest[p] == COLOUR_GREEN ? "" : " or better", percentile_names[p] + 1);
    grid_fact(facts, site_award(site, award->name), "%s", needs->str);
}

/* A closing before release 1.2.0 only names its file of rules, which may have changed since. */
static void put_rules(struct website *site, page_t *page, const struct review *review)
{
    g_autoptr(method_t) method =
        method_restore(review->closing->method, review->closing->method_text, NULL);
    const char *digest = member_text(review->report, "method.rules_digest");
    struct grid *facts = grid_new(GRID_FACTS);

    if (method && g_str_equal(method->digest, digest)) {
        put_method_fact(facts, method);
        grid_fact(facts, "Final score",
                  "The percentage of spam caught, less %g times that of false positives.",
                  (double)method->fp_penalty / MILLI);
        grid_fact(facts, "Speed",
                  "Green is up to %s, yellow up to %s, orange up to %s, and red beyond.",
                  figure_duration(method->delay_limits[COLOUR_GREEN]).str,
                  figure_duration(method->delay_limits[COLOUR_YELLOW]).str,
                  figure_duration(method->delay_limits[COLOUR_ORANGE]).str);
        for (size_t i = 0; i < method->award_count; i++)
            put_award(site, facts, &method->awards[i]);
    }
    grid_fact(facts, "Rules digest", "%s", digest);
    page_section(page, BLOCK_SECTION,
                 site_text(site, "Scores and awards, as last used in %s", review->closing->period),
                 facts, NULL);
}

void write_method(struct website *site)
{
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    GString *out = site_file(site, "method.html");
    page_t *page = frame_begin(site, out, "Method", "How the products are tested and scored.");

    page_put(page, BLOCK_SECTION, "The test");
    page_put(page, BLOCK_TEXT,
             "Products are tested side by side on the mail of a period. Ham is legitimate mail, "
             "mostly written by one person; newsletters are bulk mail that was subscribed to. To "
             "block either is a false positive.");
    page_put(page, BLOCK_TEXT,
             "A full solution is given each mail whole. Mail that it marks, refuses or does not "
             "return in time counts as blocked. A partial solution, such as a blocklist, is asked "
             "about a part of each mail. The two kinds are never compared.");
    page_put(page, BLOCK_TEXT,
             "A product may have scores but no rank or award, as when it saw too little of the "
             "mail, or too many of its trials failed. The review then says why.");
    for (guint i = 0; i < site->reviews->len; i++) {
        const struct review *review = site->reviews->pdata[i];

        if (g_hash_table_add(told, (char *)member_text(review->report, "method.rules_digest")))
            put_rules(site, page, review);
    }
    page_put(page, BLOCK_SECTION, "The record");
    page_put(page, BLOCK_TEXT,
             "Every figure here was frozen when its period was closed. Each review gives a SHA-256 "
             "digest of the mail, labels, verdicts and evidence on which it rests. A period that "
             "was closed again says so, with the reason.");
    g_string_append(out, "<p class=\"actions\"><a href=\"" SITE_DIGESTS
                         "\">Digests of all files</a></p>\n");
    frame_end(site, out, page);
}
