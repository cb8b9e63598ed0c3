/* next_step.c - the one thing to do after reading a report: mend the test, or else use it. */
#include "report/formats.h"

#include "base/wording.h"
#include "report/figure.h"
#include "report/sections.h"
#include "store/mail/mail.h"

enum {
    LABELS_LOOKED_AT = 1000
};

static void append_word(GString *command, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    bool is_plain = g_regex_match_simple("^[\\w.:/+-]+$", word, G_REGEX_RAW, 0);

    g_string_append_printf(command, " %s", is_plain ? word : quoted);
}

/* The words of a command end with NULL. It repeats those fields of the query, so that it speaks of
 * the same mail as the report. It takes over the URL. */
static struct step step_with(const char *text, char *url, const char *const *words,
                             const struct query *query, unsigned fields)
{
    GString *command = g_string_new("spamlab");

    for (; *words; words++)
        append_word(command, *words);
    for (const struct query_field *field = query_fields; field->name; field++) {
        g_autofree const char **values = query_values(query, field);

        if (!(field->set & fields) || !values[0])
            continue;
        g_string_append_printf(command, " --%s", field->name);
        if (field->kind != FIELD_FLAG)
            append_word(command, values[0]);
    }
    return (struct step){ text, g_string_free(command, FALSE), url };
}

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* For what the console cannot do. There the text must stand alone. */
static struct step step_of_run(const char *text, const scope_t *scope, const char *redo)
{
    return step_with(text, NULL,
                     WORDS("run", "--name", scope->run->name, redo ? "--redo" : NULL, redo),
                     &(struct query){ 0 }, 0);
}

/* The outcome of most of its failed trials. */
static const char *failure_of(const struct results *results)
{
    if (results->scope->track == TRACK_PARTIAL)
        return partial_outcome_words[PARTIAL_UNANSWERED];

    const uint64_t *outcomes = ((const struct full_result *)results)->outcomes;
    enum full_outcome most =
        outcomes[FULL_UNSCANNED] > outcomes[FULL_UNDELIVERED] ? FULL_UNSCANNED : FULL_UNDELIVERED;

    return full_outcome_words[outcomes[most] * 2 >= results->flagged ? most : FULL_REJECTED];
}

/* Nothing else can be judged while trials are pending, or too many have failed. */
static struct step finish_run(const assessment_t *assessment)
{
    const scope_t *scope = assessment->scope;
    const struct results *failed = NULL;

    for (guint i = 0; i < assessment->products->len && !scope->run->live; i++) {
        const struct results *results = assessment->products->pdata[i];

        if (results->reliable)
            continue;
        if (results->trials > slice_mails(&results->all))
            return step_of_run("Trials are pending. Let the run finish, or start it again; it says "
                               "why if it cannot go on.",
                               scope, NULL);
        if (results->product->is_recorded)
            return step_with("Some mail bears no mark of the recorded filter, and no run can add "
                             "one. Exclude that mail, or mend the product's marks:",
                             NULL,
                             WORDS("list", "--run", scope->run->name, "--product", results->name,
                                   "--outcome", full_outcome_words[FULL_UNSCANNED]),
                             &(struct query){ 0 }, 0);
        failed = results;
    }
    if (!failed || scope->run->training == TRAIN_ONLINE)
        return (struct step){ 0 };
    return step_of_run("Mend the cause of the failed trials, which spamlab check looks for. Then "
                       "let the run redo them.",
                       scope, failure_of(failed));
}

static struct step skip_learnt_mail(const scope_t *scope, struct query query)
{
    usec_t end = scope_end_of_learning(scope);
    struct figure from = figure_time(end);

    if (end <= scope->earliest || end > scope->latest)
        return (struct step){ 0 };
    query.from = from.str;
    return step_with("Score all products on the mail that none may have learnt.", NULL,
                     WORDS("report", track_words[scope->track]), &query, QUERY_SCOPE);
}

/* The step that a warning calls for; one without text if it calls for none. */
static struct step mend_warning(const struct warning *warning, const scope_t *scope,
                                const struct query *query)
{
    static const char wrong_settings[] =
        "A product's settings are probably wrong. Try them with spamlab check.";
    static const struct {
        const char *code, *text, *command;
    } mends[] = {
        { "no_products", "Name a product of this track in spamlab.conf. Most have a preset.",
          "presets" },
        { "no_mail", "Import labelled mail, and run again.", "help import" },
        { "one_sided", "Import mail of the other kind, and run again.", "help import" },
        { "unhealthy", "Find out with spamlab check why the list fails its test points.", "check" },
        { "marked_nothing", wrong_settings, "check" },
        { "marked_everything", wrong_settings, "check" },
        { "nothing_to_ask", wrong_settings, "check" },
        { "listed_nothing", wrong_settings, "check" },
        { "listed_everything", wrong_settings, "check" },
    };
    const char *code = warning->code;

    if (g_str_equal(code, "period_changed") && scope->products->len == 0)
        return step_with(
            "The period's own run has no such product. Try its dates in the latest run:", NULL,
            WORDS("report", track_words[scope->track], "--from", figure_time(scope->from).str,
                  "--to", figure_time(scope->to).str),
            query, QUERY_METHOD | QUERY_FEED);
    if (g_str_equal(code, "period_changed"))
        return step_with("See what has changed since the period was closed.", NULL,
                         WORDS("period", "verify", scope->period), query, 0);
    if (g_str_equal(code, "other_mail") && !scope->period)
        return skip_learnt_mail(scope, *query);
    if (g_str_equal(code, "unreliable"))
        return step_with("Find out with spamlab status why trials failed or are pending.", NULL,
                         WORDS("status", "--run", scope->run->name), query, 0);
    if (g_str_equal(code, "untested") && !scope->run->live && scope->run->training == TRAIN_NONE)
        return step_of_run("Start the run again, to test the new mail.", scope, NULL);
    if ((g_str_equal(code, "one_sided") || g_str_equal(code, "no_mail")) &&
        (query->feed || query->from || query->to))
        return step_with("This feed or these dates hold too little. Take more of the mail.", NULL,
                         WORDS("report", track_words[scope->track]), query,
                         QUERY_RUN | QUERY_METHOD | QUERY_ITEMS);
    for (size_t i = 0; i < G_N_ELEMENTS(mends); i++)
        if (g_str_equal(code, mends[i].code))
            return (struct step){ mends[i].text, g_strconcat("spamlab ", mends[i].command, NULL),
                                  NULL };
    return (struct step){ 0 };
}

static struct step mend_test(const assessment_t *assessment, const GPtrArray *warnings,
                             const struct query *query)
{
    struct step step = finish_run(assessment);

    for (guint i = 0; i < warnings->len && !step.text; i++) {
        const struct warning *warning = warnings->pdata[i];

        step = mend_warning(warning, assessment->scope, query);
        if (fairness_failed(assessment->fairness, warning->code))
            step.text =
                assessment->scope->by_name
                    ? "Make the test fair. The report on all products says what mends it."
                    : "Make the test fair. The limits above give the cause, and what mends it.";
    }
    return step;
}

/* Whether a false positive rests on nothing but the folder in which the mail was found. */
static bool is_blamed_by_folders(const struct results *results)
{
    g_autoptr(GArray) mails = results_mistakes(results, SIDE_LEGITIMATE, LABELS_LOOKED_AT);

    for (guint i = 0; i < mails->len && results->scope->by_folder > 0; i++)
        if (mail_row_get(results->scope->txn, g_array_index(mails, mail_id, i)).source ==
            LABEL_FOLDER)
            return true;
    return false;
}

static bool can_be_fitted(const struct results *results)
{
    return !results->against_advice && fills_halves(&results->all.tally, results->scope->method, 2);
}

/* Then a fit would give it no vote. */
static bool sweeps(const struct results *results, const GPtrArray *warnings)
{
    for (guint i = 0; i < warnings->len; i++) {
        const struct warning *warning = warnings->pdata[i];

        if (warning->product == results->name && g_str_equal(warning->code, "shared_catches"))
            return true;
    }
    return false;
}

static char *url_of_pair(const struct comparison *pair)
{
    g_autofree char *a = g_uri_escape_string(pair->a->name, NULL, FALSE);
    g_autofree char *b = g_uri_escape_string(pair->b->name, NULL, FALSE);

    return g_strconcat("/compare?a=", a, "&b=", b, NULL);
}

static struct step use_ranking(const struct ranking *ranking, const GPtrArray *warnings,
                               const struct query *query)
{
    const struct results *first = ranking->products->pdata[0];
    const struct comparison *pair = ranking_challenge(ranking);
    const char *track = track_words[ranking->scope->track];
    g_autofree char *a = g_uri_escape_string(first->name, NULL, FALSE);
    uint64_t mistakes =
        results_mistake_count(first, SIDE_SPAM) + results_mistake_count(first, SIDE_LEGITIMATE);

    if (is_blamed_by_folders(first))
        return step_with("Some false positives may be spam that was left in an inbox. Check the "
                         "labels in doubt:",
                         g_strconcat("/review?track=", track, NULL),
                         WORDS("review", "--track", track), query, QUERY_SCOPE & ~QUERY_ITEMS);
    if (pair && !comparison_has_mail(pair))
        return (struct step){ .text = "Test the two on the same mail." };
    if (pair && comparison_is_tie(pair))
        return step_with("This mail cannot tell the two apart. Test both on more, or "
                         "choose by cost and speed. To see where they differ:",
                         url_of_pair(pair), WORDS("diff", first->name, pair->b->name), query,
                         QUERY_SCOPE);
    if (mistakes == 0)
        return (struct step){ .text = "The first made no mistake on this mail. More mail, and "
                                      "newer mail, would show how far that holds." };
    if (pair && ranking->scope->track == TRACK_PARTIAL && can_be_fitted(first) &&
        !sweeps(first, warnings))
        return step_with(worded("See whether the lists do better together than the best one alone:",
                                "See on which mail the two differ:"),
                         url_of_pair(pair), WORDS("combine", "--fit"), query, QUERY_SCOPE);
    if (first->roc && can_be_fitted(first))
        return step_with("See whether another threshold would do better:",
                         g_strconcat("/tune?product=", a, NULL),
                         WORDS("tune", "--product", first->name), query, QUERY_SCOPE);
    return step_with("Look at the mistakes:", g_strconcat("/mails?misjudged=yes&product=", a, NULL),
                     WORDS("list", "--misjudged", "--product", first->name), query, QUERY_SCOPE);
}

struct step next_step(const assessment_t *assessment, const GPtrArray *warnings,
                      const struct query *query)
{
    const char *track = track_words[assessment->scope->track];
    struct step step = mend_test(assessment, warnings, query);
    const struct ranking *largest = NULL;

    if (step.text)
        return step;
    for (guint i = 0; i < assessment->rankings->len; i++) {
        const struct ranking *ranking = assessment->rankings->pdata[i];

        if (ranking->ranked > (largest ? largest->ranked : 0))
            largest = ranking;
    }
    if (largest)
        return use_ranking(largest, warnings, query);
    return step_with("Look at the trials:", g_strconcat("/mails?track=", track, NULL),
                     WORDS("list", "--track", track), query, QUERY_SCOPE);
}
