/* warnings.c - what a reader must know before trusting a report's figures. */
#include "report/formats.h"

#include "base/wording.h"
#include "report/figure.h"
#include "report/sections.h"
#include "score/results/ranking.h"

static void warning_free(void *data)
{
    struct warning *warning = data;

    g_free(warning->text);
    g_free(warning);
}

GPtrArray *warnings_empty(void)
{
    return g_ptr_array_new_with_free_func(warning_free);
}

void warn(GPtrArray *warnings, const char *code, const struct results *about, const char *format,
          ...)
{
    struct warning *warning = g_new(struct warning, 1);
    va_list args;

    va_start(args, format);
    *warning = (struct warning){ code, about ? about->name : NULL, g_strdup_vprintf(format, args) };
    va_end(args);
    g_ptr_array_add(warnings, warning);
}

GPtrArray *warnings_joined(const GPtrArray *warnings, const scope_t *scope)
{
    GPtrArray *joined = warnings_empty();
    g_autofree bool *given = g_new0(bool, warnings->len);

    for (guint i = 0; i < warnings->len; i++) {
        const struct warning *warning = warnings->pdata[i];
        g_autoptr(GString) names = g_string_new(warning->product);
        guint sharing = 1;

        if (given[i])
            continue;
        for (guint j = i + 1; j < warnings->len && warning->product != NULL; j++) {
            const struct warning *other = warnings->pdata[j];

            if (other->product != NULL && g_str_equal(other->text, warning->text)) {
                g_string_append_printf(names, ", %s", other->product);
                given[j] = true;
                sharing++;
            }
        }
        if (sharing == scope->products->len && sharing > 3)
            g_string_assign(names, "All products");
        warn(joined, warning->code, NULL, "%s%s%s", names->str, names->len > 0 ? ": " : "",
             warning->text);
    }
    return joined;
}

static void warn_of_missing_mail(GPtrArray *warnings, const scope_t *scope)
{
    uint64_t ham = scope->categories[CATEGORY_HAM];

    if (scope->method->newsletters_are_ham)
        ham += scope->categories[CATEGORY_NEWSLETTER];
    if (scope->counts[STANDING_SCORED] == 0 && scope->counts[STANDING_UNLABELLED] > 0)
        warn(
            warnings, "no_mail", NULL,
            worded("No mail was scored: %s had no label. Give labels with spamlab label or review.",
                   "No mail was scored: %s had no label. Give labels on the Review page."),
            figure_counted(scope->counts[STANDING_UNLABELLED], "mail").str);
    else if (scope->counts[STANDING_SCORED] == 0)
        warn(warnings, "no_mail", NULL, "No mail was scored in this run and these dates.");
    else if (ham == 0 || scope->categories[CATEGORY_SPAM] == 0)
        warn(warnings, "one_sided", NULL, "There is no %s, and so no final score.",
             ham == 0 ? "ham" : "spam");
}

static void warn_of_untested(GPtrArray *warnings, const scope_t *scope)
{
    const run_t *run = scope->run;
    g_autofree char *name = g_shell_quote(run->name);
    g_autofree char *resume = g_strdup_printf(
        worded("spamlab run --name %s takes in new mail%s.",
               "The run %s takes in new mail%s when it is started again."),
        name, run->training == TRAIN_ONLINE ? " that arrived after the run's own" : "");

    warn(warnings, "untested", NULL, "This run has not tested %s. %s",
         figure_counted(scope->untested, scope->of_items ? "labelled item" : "labelled mail").str,
         run->live ? "serve tests only live mail; test imported mail with spamlab run."
         : run->training == TRAIN_SPLIT
             ? worded("Its split is fixed; begin a new run with spamlab run --name.",
                      "Its split is fixed; begin a new run.")
             : resume);
}

GPtrArray *warnings_new(const scope_t *scope, const struct report_options *options)
{
    GPtrArray *warnings = warnings_empty();

    if (options->closing_changed)
        warn(warnings, "period_changed", NULL, "%s", options->closing);
    if (scope->products->len == 0)
        warn(warnings, "no_products", NULL, "The run has no %s%s product.",
             scope->public_only ? "public " : "", track_words[scope->track]);
    warn_of_missing_mail(warnings, scope);
    if (scope->voted > 0)
        warn(warnings, "voted", NULL,
             "By these rules, the products' shared verdict is the label of %s. A mistake that "
             "they all made counts as right.",
             figure_counted(scope->voted, "mail").str);
    if (scope->untested > 0)
        warn_of_untested(warnings, scope);
    if (scope->run->is_narrowed)
        warn(warnings, "other_times", NULL,
             "To train fairly, the run took only the mail from %s to %s, when the lab has both "
             "kinds. Mail of other times is in no figure.",
             figure_day(scope->run->scatter.from).str, figure_day(scope->run->scatter.to - 1).str);
    if (scope->by_folder > 0)
        warn(warnings, "folder_labels", NULL,
             "%s got an automatic label by folder. That is an earlier filter's opinion, and "
             "its mistakes count against the products here. %s finds the doubtful ones.",
             figure_counted(scope->by_folder, "mail").str,
             worded("spamlab review", "The Review page"));
    if (scope->counts[STANDING_CONTESTED] > 0)
        warn(warnings, "contested", NULL,
             "%s labelled both spam and legitimate, and left out until %s decides.",
             figure_counted(scope->counts[STANDING_CONTESTED], "mail").str,
             worded("spamlab label or review", "a person on the Review page"));
    if (scope->counts[STANDING_DAMAGED] > 0)
        warn(warnings, "damaged", NULL,
             "%s damaged in the store, and left out; spamlab status names them.",
             figure_counted(scope->counts[STANDING_DAMAGED], "mail").str);
    if (scope->campaigns->counts[SIDE_SPAM] < LEAST_CAMPAIGNS &&
        scope->categories[CATEGORY_SPAM] >= 2 * (uint64_t)LEAST_CAMPAIGNS)
        warn(warnings, "few_campaigns", NULL,
             "The spam holds only %s. With too few campaigns the lab cannot tell which product "
             "catches more.",
             figure_counted(scope->campaigns->counts[SIDE_SPAM], "campaign").str);
    return warnings;
}

void warn_of_controls(GPtrArray *warnings, const fairness_t *fairness)
{
    for (guint i = 0; i < fairness->controls->len; i++) {
        const struct control *control = fairness->controls->pdata[i];

        if (control_passed(control))
            continue;

        struct warning warning = { control->name, control->product,
                                   g_strdup(control_text(control, fairness->scope)) };

        g_ptr_array_add(warnings, g_memdup2(&warning, sizeof warning));
    }
}

void warn_of_order(GPtrArray *warnings, const struct ranking *ranking)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    guint shown = ranking->pairs ? MIN(ranking->ranked, MOST_SIDE_BY_SIDE) : 0;

    for (guint above = 0; above < shown; above++) {
        for (guint below = above + 1; below < shown; below++) {
            const struct comparison *pair = ranking_places(ranking, above, below);
            enum order order = order_of_pair(pair);
            bool is_reversed = order == ORDER_REVERSED;

            if (order != ORDER_PLAIN)
                g_string_append_printf(pairs, "%s%s %s %s", pairs->len > 0 ? "; " : "",
                                       (is_reversed ? pair->b : pair->a)->name,
                                       order == ORDER_UNTESTED ? "cannot be compared with"
                                       : order == ORDER_EQUAL_ON_SHARED_MAIL ? "does as well as"
                                                                             : "does better than",
                                       (is_reversed ? pair->a : pair->b)->name);
        }
    }
    if (pairs->len > 0)
        warn(warnings, "other_mail", NULL,
             "The scores are of different mail%s. On the mail that both judged, %s.",
             scope_is_official(ranking->scope) ? ""
                                               : ", so the ranks go by shared mail where they can",
             pairs->str);
}

void put_fairness(json_object *parent, const fairness_t *fairness)
{
    json_object *list = put_array(parent, "fairness");

    for (guint i = 0; i < fairness->controls->len; i++) {
        const struct control *control = fairness->controls->pdata[i];
        json_object *entry = put_object(list, NULL);

        put_text(entry, "control", control->name);
        put_text(entry, "product", control->product);
        put_number(entry, "figure", control->figure);
        put_bool(entry, "passed", control_passed(control));
        put_text(entry, "text", control_text(control, fairness->scope));
    }
}

void causes_add(GString *causes, uint64_t count, const char *cause)
{
    if (count > 0)
        g_string_append_printf(causes, "%s%s %s", causes->len > 0 ? ", " : "",
                               figure_count(count).str, cause);
}

static void warn_of_rulings(GPtrArray *warnings, const struct results *results)
{
    const struct scope_product *product = results->product;

    for (guint i = 0; i < product->outages->len && results->left_out[COUNTING_OUTAGE] > 0; i++) {
        const struct outage *outage = product->outages->pdata[i];
        const char *reason = outage->accepted.reason;
        g_autofree char *extent = g_strdup_printf(
            "Is scored without %s of %s%s. ", figure_count(results->left_out[COUNTING_OUTAGE]).str,
            figure_counted(results_offered(results), "mail").str,
            product->outages->len > 1 ? ", by all its outages" : "");

        warn(warnings, "outage", results,
             "%sMail %s from %s to %s UTC is left out, as the lab accepted an outage%s%s",
             i == 0 ? extent : "", results->scope->run->live ? "that arrived" : "put to it",
             figure_time(outage->from).str, figure_time(outage->to).str, reason ? ": " : ".",
             reason ? reason : "");
    }
    if (results->left_out[COUNTING_LEARNT] > 0)
        warn(warnings, "learnt", results,
             worded("Is scored without the %s that it may have learnt. --from \"%s\" scores all "
                    "products on the same mail.",
                    "Is scored without the %s that it may have learnt. A report from %s scores all "
                    "products on the same mail."),
             figure_counted(results->left_out[COUNTING_LEARNT], "mail").str,
             figure_time(scope_end_of_learning(results->scope)).str);
    if (product->withdrawn)
        warn(warnings, "withdrawn", results, "Withdrawn, and so absent from the public report.");
}

void warn_of_results(GPtrArray *warnings, const struct results *results, const char *causes)
{
    uint64_t offered = results_offered(results);
    uint64_t scored = results->scope->counts[STANDING_SCORED];

    if (!results->reliable)
        warn(warnings, "unreliable", results,
             "Unreliable: %s of %s (%s) %s flagged, where 1 %% is the limit: %s.",
             figure_count(results->flagged).str, figure_counted(results->trials, "trial").str,
             figure_share(results->flagged, results->trials).str,
             results->flagged == 1 ? "is" : "are", causes);
    if (offered < scored)
        warn(warnings, "part_of_the_mail", results,
             "Was in the test for only %s of the %s, and is scored on those.%s",
             figure_count(offered).str, figure_counted(scored, "mail").str,
             results->took_part ? "" : " A rank or an award needs 95 %, outages aside.");
    warn_of_rulings(warnings, results);
}
