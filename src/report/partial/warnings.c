/* warnings.c - what a reader must know before trusting the figures of partial solutions. */
#include "report/formats.h"

#include "base/wording.h"
#include "report/figure.h"
#include "report/partial/sections.h"

static char *flag_causes(const struct partial_result *result)
{
    GString *causes = g_string_new(NULL);

    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        if (result->causes[cause] == 0)
            continue;

        g_autofree char *text = g_strdup_printf("unanswered (%s)", cause_text(cause));

        causes_add(causes, result->causes[cause], text);
    }
    causes_add(causes, result->outcomes[PARTIAL_PENDING], "pending");
    return g_string_free(causes, FALSE);
}

static void warn_of_health(GPtrArray *warnings, const struct partial_result *result)
{
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (result->causes[cause] > 0 && cause_is_of_test_points(cause))
            warn(warnings, "unhealthy", &result->results,
                 "Failed its test points: %s. That left %s unanswered.", cause_text(cause),
                 figure_counted(result->causes[cause], "trial").str);
}

static void warn_of_listings(GPtrArray *warnings, const struct partial_result *result)
{
    const struct results *results = &result->results;
    const uint64_t *outcomes = result->outcomes;

    if (outcomes[PARTIAL_NOTHING_TO_ASK] > 0 &&
        outcomes[PARTIAL_NOTHING_TO_ASK] == slice_mails(&results->all))
        warn(warnings, "nothing_to_ask", results, "No mail had an item of its kind.");
    if (outcomes[PARTIAL_LISTED] == 0 && outcomes[PARTIAL_CLEAR] > 0 &&
        (result->allowlist || tally_spam(&results->all.tally).total > 0))
        warn(warnings, "listed_nothing", results, "Listed nothing that it was asked about.");
    if (outcomes[PARTIAL_LISTED] > 0 && outcomes[PARTIAL_CLEAR] == 0 && !result->allowlist &&
        results_mistake_count(results, SIDE_LEGITIMATE) > 0)
        warn(warnings, "listed_everything", results,
             "Listed every %s that it answered for, legitimate ones too.",
             scope_unit(results->scope));
}

static void warn_of_sample(GPtrArray *warnings, const struct results *results)
{
    const uint64_t *left_out = results->left_out;

    if (left_out[COUNTING_NOT_SAMPLED] > 0)
        warn(warnings, "sampled", results,
             "Its quota covered a sample, without %s of the %s. It is ranked against each other "
             "product, and compared with it, on the mail that both were asked about.",
             figure_count(left_out[COUNTING_NOT_SAMPLED]).str,
             figure_counted(results_offered(results), "mail").str);
    if (left_out[COUNTING_TOO_LATE] > 0)
        warn(warnings, "too_late", results,
             "%s could not be asked about in time, which is in none of its rates and is not held "
             "against it.",
             figure_counted(left_out[COUNTING_TOO_LATE], "mail").str);
}

/* A list that has lost its rank over this has the control's warning. */
static void warn_of_sweeping(GPtrArray *warnings, const struct partial_result *result)
{
    const struct results *results = &result->results;

    if (result->may_rest_on_shared && result->catches->sweeping > 0 && !results->barred &&
        !results->scope->of_items)
        warn(warnings, "shared_catches", results,
             "Lists senders or hosts that many people share (%s). It would block much of their "
             "mail, and this test cannot show that cost.",
             result->catches->unproven_owners);
}

static void warn_of_product(GPtrArray *warnings, const struct partial_result *result)
{
    const struct results *results = &result->results;
    g_autofree char *causes = flag_causes(result);

    warn_of_results(warnings, results, causes);
    if (results->left_out[COUNTING_UNKNOWN_ORIGIN] > 0 && results->scope->of_items)
        warn(warnings, "unknown_origin", results,
             "Its rates leave out %s that it is not asked about: of another kind, or private.",
             figure_counted(results->left_out[COUNTING_UNKNOWN_ORIGIN], "item").str);
    else if (results->left_out[COUNTING_UNKNOWN_ORIGIN] > 0)
        warn(warnings, "unknown_origin", results,
             "Its rates leave out %s of unknown origin, with no sender to ask about.",
             figure_counted(results->left_out[COUNTING_UNKNOWN_ORIGIN], "mail").str);
    if (result->without_queries > 0)
        warn(warnings, "without_queries", results,
             "Was shown links without their queries and other parts that may be private. That "
             "hides listings of whole URLs, and of hosts with a token in their name.");
    warn_of_sweeping(warnings, result);
    warn_of_sample(warnings, results);
    warn_of_canaries(warnings, results);
    warn_of_health(warnings, result);
    warn_of_listings(warnings, result);
    if (result->old_mail > 0)
        warn(warnings, "old_mail", results,
             "%s more than a day old when looked up. Lists forget, and addresses change hands, so "
             "fresh mail would give other figures.",
             result->old_mail * 2 > results->trials - result->outcomes[PARTIAL_NOTHING_TO_ASK]
                 ? "Most mail was"
                 : "Some mail was");
    if (result->item_limit > 0)
        warn(warnings, "item_limit", results,
             "%s reached a limit on items or parts, so some items may not have been asked.",
             figure_counted(result->item_limit, "mail").str);
}

void partial_warnings(GPtrArray *warnings, const assessment_t *assessment)
{
    const scope_t *scope = assessment->scope;

    if (scope->items_aside > 0 && !scope_is_for_outsiders(scope))
        warn(warnings, "items_aside", NULL,
             worded(
                 "The run also holds %s without mail, which spamlab report partial --items scores "
                 "apart.",
                 "The run also holds %s without mail. To score them, tick Items under \"More "
                 "choices\" on the Blocklists page."),
             figure_counted(scope->items_aside, "item").str);
    for (guint i = 0; i < assessment->products->len; i++)
        warn_of_product(warnings, assessment->products->pdata[i]);
}
