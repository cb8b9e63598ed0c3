/* own_folders.c - whether a recorded filter is judged by labels that it gave itself. */
#include "score/fairness.h"

#include "base/text.h"
#include "base/wording.h"
#include "mail/scan.h"
#include "store/mail/place.h"
#include "store/names.h"

#include <inttypes.h>

/* Whoever imports Junk as spam passes on the filter's opinion too. */
static bool has_own_label(txn_t *txn, mail_id mail, const struct mail_row *row)
{
    if (row->source != LABEL_IMPORT || !categories_have(row->categories, CATEGORY_SPAM))
        return row->source == LABEL_FOLDER;

    g_autoptr(GArray) places = places_of(txn, mail);

    return places->len > 0 && g_array_index(places, struct place, 0).filed == FILED_JUNK;
}

static bool tests_mark(const struct header_condition *when, const struct product *product)
{
    if (span_is(span_of(when->header), "Subject"))
        return when->match && span_contains(span_of(pattern_source(when->match)), "spam");
    return span_contains(span_of(when->header), "spam") ||
           (product && product->full && is_mark_field(product->full, when->header));
}

/* Whether a mark tells the feed's spam from its legitimate mail. Its default then says only that
 * the mark is missing. */
static bool is_labelled_by_mark(const struct feed *feed, const struct product *product)
{
    for (guint i = 0; feed && i < feed->conditions->len; i++) {
        const struct label_condition *condition =
            &g_array_index(feed->conditions, struct label_condition, i);

        if (condition->test == TEST_HEADER && tests_mark(&condition->when, product) &&
            (!feed->categories ||
             feed_is_trap(feed) != categories_have(condition->categories, CATEGORY_SPAM)))
            return true;
    }
    return false;
}

static uint64_t count_own_labels(const struct results *results)
{
    const scope_t *scope = results->scope;
    g_autoptr(mail_scan_t) scan = mail_scan_new(scope->txn);
    uint64_t count = 0;
    struct mail_row row;
    g_autofree bool *by_mark = g_new0(bool, scope->last_feed + 1);

    for (unsigned feed = 1; feed <= scope->last_feed; feed++)
        by_mark[feed] = is_labelled_by_mark(
            settings_feed(scope->settings, name_of(scope->txn, NAME_FEED, feed)),
            results->product->settings);
    for (mail_id mail; mail_scan_next(scan, &mail, &row) && mail <= scope->last;)
        if (mail_set_has(results->judged, mail))
            count += row.source == LABEL_FEED || row.source == LABEL_RULE
                         ? by_mark[scope->mails[mail].feed]
                         : has_own_label(scope->txn, mail, &row);
    return count;
}

void control_own_folders(fairness_t *fairness)
{
    for (guint i = 0; i < fairness->products->len; i++) {
        const struct results *results = fairness->products->pdata[i];

        if (!results->product->is_recorded)
            continue;

        uint64_t own = count_own_labels(results);
        struct control *control = control_add(fairness, "own_folders", results, (double)own);

        if (own == 0)
            continue;
        control_fail(control, "by its own labels",
                     "Its folders or marks gave %" PRIu64 " of its mails their labels, so its "
                     "mistakes do not show. To compare it with another filter, use %s.",
                     own, worded("spamlab diff", "the Compare page"));
        control_withhold(control, results, CONCLUSIONS_ALL);
    }
}
