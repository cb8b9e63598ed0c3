/* combine.c - the score of a weighted vote, as it was typed or as it was fitted. */

#include "page/csv.h"
#include "report/advice/advice.h"
#include "report/figure.h"
#include "report/formats.h"
#include "report/sections.h"
#include "score/mail_set.h"

#include <math.h>

struct account {
    const combination_t *combination;
    const struct fit *fit;
    bool has_weights; /* false after a fit that gives no advice */
    struct results results;
    char *finding;
    GPtrArray *settings;
};

static bool has_votes(const combination_t *combination)
{
    for (unsigned i = 0; i < combination->count; i++)
        if (mail_set_count(combination->scope, combination->voters[i].votes) > 0)
            return true;
    return false;
}

static char *name_alone(const struct voter *voter)
{
    return voter ? g_strconcat(voter->name, " alone", NULL) : g_strdup("blocking nothing");
}

static char *describe_fit(const struct account *account)
{
    const struct held_out *held = &account->fit->held;
    const char *vote = account->results.name, *matter = advice_matter(account->results.scope);
    g_autofree char *other = name_alone(account->fit->rival);
    struct figure advised = score_beside(&held->advised, &held->before, held->is_gain),
                  before = score_beside(&held->before, &held->advised, held->is_gain);
    int threshold = account->combination->weights.threshold;

    if (!held->is_known)
        return why_no_advice(account->results.scope, held);
    if (!has_votes(account->combination))
        return g_strdup("There is no advice, since no product has a vote that counts.");
    if (*vote == '\0')
        return g_strdup_printf("There is no real gain: on the earlier %s, no weights did better "
                               "than blocking nothing.",
                               matter);
    if (held->is_gain)
        return g_strdup_printf("Choose \"%s\" with a threshold of %d. On later %s its final score "
                               "is %s, a real gain over the %s of %s.",
                               vote, threshold, matter, advised.str, before.str, other);

    g_autofree char *best = name_alone(account->fit->best);
    g_autofree char *caution = g_strdup_printf(
        " That is no advice for %s: on all the %s, %s is better.", other, matter, best);

    return g_strdup_printf(
        "There is no real gain over %s, which scores %s on later %s. The weights that were fitted, "
        "\"%s\" with a threshold of %d, score %s there.%s",
        other, before.str, matter, vote, threshold, advised.str,
        account->fit->best != account->fit->rival ? caution : "");
}

static char *describe_typed(const struct account *account)
{
    const struct results *results = &account->results;
    struct count spam = tally_spam(&results->all.tally);

    return g_strdup_printf(
        "With a threshold of %d, this blocks %s of %s spam and %s of %s legitimate %ss.",
        account->combination->weights.threshold, figure_count(spam.blocked).str,
        figure_count(spam.total).str,
        figure_count(results_mistake_count(results, SIDE_LEGITIMATE)).str,
        figure_count(tally_legitimate(&results->all.tally).total).str, scope_unit(results->scope));
}

/* On the mail that the results are of. */
static void count_votes(const struct account *account, const struct voter *voter,
                        uint64_t counts[SIDE_COUNT])
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        counts[side] = 0;
        for (size_t w = 0; w < mail_set_words(account->results.scope); w++)
            counts[side] += mails_in(results_side(&account->results, side, w) & voter->votes[w]);
    }
}

static void put_voters(page_t *page, const struct account *account)
{
    const combination_t *combination = account->combination;
    struct grid *grid = products_grid();

    number_columns(grid, "Weight", "Votes on spam", "Votes on legitimate", NULL);
    for (unsigned i = 0; i < combination->count; i++) {
        uint64_t counts[SIDE_COUNT];

        count_votes(account, &combination->voters[i], counts);
        grid_text(grid, combination->voters[i].name);
        grid_printf(grid, "%d", combination->weights.of[i]);
        count_cell(grid, counts[SIDE_SPAM]);
        count_cell(grid, counts[SIDE_LEGITIMATE]);
    }
    page_section(page, BLOCK_SECTION, account->fit ? "The votes on the later half" : "The votes",
                 grid,
                 "The vote blocks when the weights of the products that block or list add up to "
                 "the threshold.");
}

static void write_page(page_t *page, const struct account *account)
{
    page_put(page, BLOCK_TEXT, "%s", account->finding);
    if (!account->has_weights || (account->fit && !has_votes(account->combination)))
        return;
    if (account->fit) {
        section_held_out(page, account->results.scope, &account->fit->held, "fitted",
                         account->fit->rival ? account->fit->rival->name : "blocking nothing");
    } else {
        struct grid *grid = scores_grid("On all the %s", advice_matter(account->results.scope));

        grid_text(grid, account->results.name);
        score_cells(grid, &account->results.scores, AS_SUPPORTED);
        page_grid(page, grid);
        section_ranking_note(page, account->results.scope->method);
    }
    put_voters(page, account);
    if (account->settings->len == 0)
        return;
    page_put(page, BLOCK_SECTION, "The settings");
    page_put(page, BLOCK_TEXT, "In Postfix's main.cf, beside postscreen_dnsbl_action = enforce%s:",
             strstr(account->settings->pdata[0], "{key}") ? ", and with your key in place of {key}"
                                                          : "");
    for (guint i = 0; i < account->settings->len; i++)
        page_put(page, BLOCK_LINE, "%s", (const char *)account->settings->pdata[i]);
}

static void write_json(GString *out, const struct account *account, const GPtrArray *warnings)
{
    const combination_t *combination = account->combination;
    json_object *holder = json_object_new_array();
    json_object *root = json_object_get(put_results(holder, &account->results));

    json_object_put(holder);
    put_advice_scope(root, combination->scope, warnings);
    put_text(root, "finding", account->finding);

    json_object *weights = put_object(root, "weights");
    for (unsigned i = 0; account->has_weights && i < combination->count; i++)
        json_object_object_add(weights, combination->voters[i].name,
                               json_object_new_int(combination->weights.of[i]));
    json_object_object_add(
        root, "threshold",
        account->has_weights ? json_object_new_int(combination->weights.threshold) : NULL);
    if (account->fit) {
        put_held_out(root, &account->fit->held);
        put_text(root, "rival", account->fit->rival ? account->fit->rival->name : NULL);
    }

    json_object *settings = put_array(root, "settings");
    for (guint i = 0; i < account->settings->len; i++)
        put_text(settings, NULL, account->settings->pdata[i]);
    json_finish(out, root);
}

static void write_csv(GString *out, const struct account *account)
{
    static const char *const titles[] = { "name",        "threshold", "catch_rate", "fp_rate",
                                          "final_score", "finding",   NULL };
    const struct score_estimates *scores = account->fit && account->has_weights
                                               ? &account->fit->held.advised
                                               : &account->results.scores;

    g_string_append(out, CSV_BOM);
    csv_header(out, titles);
    csv_text(out, account->results.name);
    csv_number(out, account->has_weights ? (double)account->combination->weights.threshold : NAN);
    csv_number(out, scores->catch_rate.value);
    csv_number(out, scores->fp_rate.value);
    csv_number(out, scores->final_score.value);
    csv_text(out, account->finding);
    csv_end_row(out);
}

void combine_write(GString *out, const combination_t *combination, const struct fit *fit,
                   const GPtrArray *warnings, const struct report_options *options)
{
    const scope_t *scope = combination->scope;
    struct account account = { combination, fit, .has_weights = !fit || fit->held.is_known };
    g_autofree char *name = account.has_weights ? combination_describe(combination) : g_strdup("");
    g_autofree uint64_t *no_mail = mail_set_new(scope);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    const struct scope_product stand_in = { name, .outages = none, .corrections = none };

    combination_results(combination,
                        !fit                  ? combination->judged
                        : account.has_weights ? fit->later
                                              : no_mail,
                        &stand_in, &account.results);
    account.finding = fit ? describe_fit(&account) : describe_typed(&account);
    account.settings =
        !fit || fit->held.is_gain ? postscreen_settings(combination) : g_ptr_array_new();
    if (advice_is_page(options)) {
        page_t *page = advice_page_begin(out, options, scope, warnings, "A vote of %s solutions",
                                         track_words[scope->track]);

        write_page(page, &account);
        page_end(page);
    } else if (options->format == REPORT_JSON) {
        write_json(out, &account, warnings);
    } else {
        write_csv(out, &account);
    }
    g_ptr_array_unref(account.settings);
    g_free(account.finding);
    results_clear(&account.results);
}
