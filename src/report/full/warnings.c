/* warnings.c - what a reader must know before trusting the figures of full solutions. */
#include "report/formats.h"

#include "base/wording.h"
#include "report/figure.h"

#include <math.h>

static char *flag_causes(const struct full_result *result)
{
    GString *causes = g_string_new(NULL);

    causes_add(causes, result->outcomes[FULL_UNDELIVERED], "undelivered");
    causes_add(causes, result->outcomes[FULL_UNSCANNED], "unscanned");
    for (int cause = REJECTION_POLICY + 1; cause < REJECTION_CAUSE_COUNT; cause++) {
        g_autofree char *text =
            g_strdup_printf("rejected with a reply that blames %s", rejection_cause_words[cause]);
        uint64_t count = 0;

        for (int step = 0; step < REJECTION_STEPS; step++)
            count += result->rejections[step][cause];
        causes_add(causes, count, text);
    }
    causes_add(causes, result->outcomes[FULL_PENDING], "pending");
    return g_string_free(causes, FALSE);
}

static void warn_of_marks(GPtrArray *warnings, const struct full_result *result)
{
    const struct results *results = &result->results;
    const struct tally *tally = &results->all.tally;
    const uint64_t *outcomes = result->outcomes;
    uint64_t unmarked = outcomes[FULL_PASSED] + outcomes[FULL_UNSCANNED];
    const struct product *settings = results->product->settings;
    bool blocks_otherwise =
        outcomes[FULL_REJECTED] + outcomes[FULL_BOUNCED] + outcomes[FULL_VANISHED] > 0;
    bool should_mark = !blocks_otherwise || (settings && settings->full->spam_if->len > 0);

    if (settings && full_gives_own_verdict(settings->full) && isnan(settings->full->threshold))
        return;
    if (outcomes[FULL_MARKED] == 0 && unmarked > 0 && should_mark &&
        tally_spam(tally).blocked < tally_spam(tally).total)
        warn(warnings, "marked_nothing", results,
             "Marked nothing as spam. If its spam_if rule is wrong, mend it; nothing needs to be "
             "sent again.");
    if (outcomes[FULL_MARKED] > 0 && unmarked == 0 && tally_legitimate(tally).total > 0)
        warn(warnings, "marked_everything", results,
             "Marked everything that came back as spam. If its spam_if rule is wrong, mend it; "
             "nothing needs to be sent again.");
    if (outcomes[FULL_PASSED] > 0 && settings != NULL && !full_shows_scan(settings->full))
        warn(warnings, "no_scanned_if", results,
             "No scanned_if rule is set, so mail that was let through unscanned counts as passed.");
}

static void warn_of_learning(GPtrArray *warnings, const struct full_result *result)
{
    const struct learning *learning = &result->learning;
    const struct results *results = &result->results;
    uint64_t taught = learning->taught[SIDE_SPAM] + learning->taught[SIDE_LEGITIMATE] +
                      learning->results[LESSON_DECLINED];

    if (learning->results[LESSON_FAILED] > 0)
        warn(warnings, "lessons_failed", results,
             worded("%s failed; spamlab explain shows each under its mail.",
                    "%s failed; each is shown under its mail."),
             figure_counted(learning->results[LESSON_FAILED], "lesson").str);
    if (learning->results[LESSON_DECLINED] * 2 > taught)
        warn(warnings, "lessons_declined", results,
             "Declined %s of %s. It knew the mail already, or its Bayes filter is off or has no "
             "store.",
             figure_count(learning->results[LESSON_DECLINED]).str,
             figure_counted(taught, "lesson").str);
}

static void warn_of_product(GPtrArray *warnings, const struct full_result *result)
{
    const struct results *results = &result->results;
    g_autofree char *causes = flag_causes(result);

    warn_of_results(warnings, results, causes);
    if (result->legitimate_vanished > 0)
        warn(warnings, "ham_vanished", results,
             "%s vanished, which counts as blocked. A quarantine does that, but so does a broken "
             "route from the product to the back end.",
             figure_counted(result->legitimate_vanished, "legitimate mail").str);
    if (result->late > 0)
        warn(warnings, "late", results, "%s came back only after the deadline.",
             figure_counted(result->late, "mail").str);
    if (result->old_mail > 0)
        warn(warnings, "old_mail", results,
             "Tests of the date against its own clock could not be put to %s more than a day old.",
             figure_counted(result->old_mail, "mail").str);
    if (result->by_stock_threshold > 0)
        warn(warnings, "stock_threshold", results,
             "%s marked only for age or a missing hop, and passed, if it marks at rspamd's stock "
             "score of 6. If it does not, give the product a threshold.",
             figure_counted(result->by_stock_threshold, "mail").str);
    warn_of_learning(warnings, result);
    if (!results->barred)
        warn_of_marks(warnings, result);
}

static void warn_of_little_ham(GPtrArray *warnings, const struct results *results)
{
    const method_t *method = results->scope->method;
    uint64_t needed = award_ham_needed(method), ham = tally_ham(&results->all.tally, method).total;

    if (ham > 0 && ham < needed)
        warn(warnings, "too_little_ham", results,
             "Too little ham to support an award: %s, where even a faultless product needs %s "
             "to show that its false positive rate is low enough.",
             figure_counted(ham, "mail").str, figure_count(needed).str);
}

static void warn_of_gaps(GPtrArray *warnings, const scope_t *scope)
{
    static const char *const tests[GAP_COUNT] = {
        [GAP_REVERSE_NAME] = "of the reverse name",
        [GAP_HELO] = "of the HELO",
        [GAP_CLIENT] = "of the sending host",
        [GAP_FIELDS] = "of the basic header fields",
    };
    g_autoptr(GString) parts = g_string_new(NULL);
    uint64_t counts[GAP_COUNT];

    gaps_count(scope, counts);
    for (enum gap gap = 0; gap < GAP_COUNT; gap++)
        if (tests[gap] && counts[gap] > 0)
            g_string_append_printf(parts, "%s%s to %s (%s)", parts->len > 0 ? ", " : "", tests[gap],
                                   figure_counted(counts[gap], "mail").str,
                                   figure_share(counts[gap], scope->counts[STANDING_SCORED]).str);
    if (parts->len > 0)
        warn(warnings, "not_recorded", NULL,
             "Some of a filter's tests could not be put, as the mail does not record what they "
             "need: those %s. On live mail it may block more.",
             parts->str);
}

void full_warnings(GPtrArray *warnings, const assessment_t *assessment)
{
    const struct ranking *ranking = assessment->rankings->pdata[0];

    for (guint i = 0; i < ranking->products->len; i++)
        warn_of_product(warnings, ranking->products->pdata[i]);
    warn_of_gaps(warnings, ranking->scope);
    if (assessment->unmatched > 0)
        warn(warnings, "unmatched", NULL,
             "%s at the back end matched no trial. A product may be removing the Received header "
             "that holds the id.",
             figure_counted(assessment->unmatched, "mail").str);
    for (guint i = 0; i < ranking->products->len; i++)
        warn_of_little_ham(warnings, ranking->products->pdata[i]);
}
