/* advice.c - hits and tune: one product's results, and what stands in the way of advice. */
#include "lab/advice/advice.h"

#include "base/error.h"
#include "base/wording.h"
#include "lab/advice/parts.h"
#include "lab/official/freeze.h"
#include "report/advice/advice.h"
#include "report/figure.h"

#include <math.h>

/* Declare it as g_auto(subject_t) subject = { .result = result }. */
typedef struct subject {
    txn_t *txn;
    scope_t *scope;
    assessment_t *assessment;
    const struct results *results;
    document_t *result;
} subject_t;

static void subject_clear(subject_t *subject)
{
    g_clear_pointer(&subject->assessment, assessment_free);
    g_clear_pointer(&subject->scope, scope_free);
    txn_free(subject->txn);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(subject_t, subject_clear)

static bool subject_open(subject_t *subject, lab_t *lab, struct query query, GError **error)
{
    query.usual_track = track_words[TRACK_FULL];
    subject->txn = store_read(lab_store(lab));
    subject->scope = scope_new(subject->txn, lab_settings(lab), &query, error);
    if (!subject->scope)
        return false;
    if (subject->scope->products->len != 1) {
        fail_usage(error, "the run \"%s\" has %u %s; %s", subject->scope->run->name,
                   subject->scope->roster->len,
                   subject->scope->track == TRACK_FULL ? "filters" : "lists and APIs",
                   worded("name a product with --product", "choose one"));
        return false;
    }
    subject->assessment = assessment_new(subject->scope, subject->scope->products, DEPTH_RANKS);
    subject->results = subject->assessment->products->pdata[0];
    document_init(subject->result);
    closing_warn(subject->result->warnings, subject->scope);
    results_warn(subject->result->warnings, subject->results, NULL);
    if (!txn_check(subject->txn, error))
        return false;
    return slice_mails(&subject->results->all) > 0 ||
           fail(error, "%s has no verdict on any labelled mail here", subject->results->name);
}

/* A page shows its warnings itself. Lines of JSON and CSV have no place for them. */
static bool subject_finish(subject_t *subject, bool has_warnings, GError **error)
{
    if (has_warnings)
        g_ptr_array_set_size(subject->result->warnings, 0);
    return txn_check(subject->txn, error);
}

static rule_table_t *read_rules(subject_t *subject, GError **error)
{
    const struct results *results = subject->results;

    if (subject->scope->track != TRACK_FULL) {
        fail_usage(error, "%s is a partial solution, which has no rules; %s shows its sub-lists",
                   results->name, worded("spamlab report partial", "the Blocklists page"));
        return NULL;
    }

    g_autoptr(rule_table_t) table = rule_table_new(results, results->judged);
    if (table->mails->len == 0) {
        if (txn_check(subject->txn, error))
            fail(error,
                 "%s named its rules in no trial. Tell where it writes them, as in rules_from = { "
                 "header = \"X-Spam-Status\"; }; nothing needs to be sent again",
                 results->name);
        return NULL;
    }
    if (table->unnamed[SIDE_SPAM] + table->unnamed[SIDE_LEGITIMATE] > 0)
        document_warn(subject->result,
                      "%s named no rules for %s spam and %s legitimate mails, such as those "
                      "that it rejected or did not scan. They are in no rule's counts.",
                      results->name, figure_count(table->unnamed[SIDE_SPAM]).str,
                      figure_count(table->unnamed[SIDE_LEGITIMATE]).str);
    return g_steal_pointer(&table);
}

bool lab_hits(lab_t *lab, const struct query *query, const struct report_options *options,
              document_t *result, GError **error)
{
    g_auto(subject_t) subject = { .result = result };

    if (!subject_open(&subject, lab, *query, error))
        return false;

    g_autoptr(rule_table_t) table = read_rules(&subject, error);
    if (!table)
        return false;
    hits_write(result->text, table, result->warnings, options);
    return subject_finish(&subject, advice_is_page(options), error);
}

static bool add_change(GArray *changes, const rule_table_t *table, const char *name, double points,
                       GError **error)
{
    struct rule_change change = { rule_table_find(table, name, error), points };
    const struct rule *rule = change.rule;

    if (!rule)
        return false;
    for (guint i = 0; i < changes->len; i++)
        if (g_array_index(changes, struct rule_change, i).rule == rule)
            return fail_usage(error, "the rule %s is changed twice", rule->name);
    if (isnan(rule->least))
        return fail(error,
                    "%s never gave the points of %s, so a change cannot be worked out. "
                    "SpamAssassin gives them with tests=_TESTSSCORES(,)_ in its add_header line",
                    table->results->name, rule->name);
    if (points != 0 && !isnormal(rule->weight))
        return fail(error,
                    "the points of %s, from %g to %g, do not show how they follow from its weight, "
                    "so a new one cannot be worked out; --without can. rspamd tells its weights "
                    "with type = \"rspamd\"",
                    rule->name, rule->least, rule->most);
    g_array_append_val(changes, change);
    return true;
}

static bool read_changes(GArray *changes, const rule_table_t *table,
                         const struct tune_request *request, GError **error)
{
    for (char **typed = request->without; typed && *typed; typed++) {
        g_auto(GStrv) names = g_strsplit_set(*typed, ", ", -1);

        for (char **name = names; *name; name++)
            if (**name != '\0' && !add_change(changes, table, *name, 0, error))
                return false;
    }
    for (char **typed = request->scores; typed && *typed; typed++) {
        g_auto(GStrv) parts = g_strsplit(*typed, "=", 2);
        char *end = NULL;
        double points = parts[0] && parts[1] ? g_ascii_strtod(g_strstrip(parts[1]), &end) : NAN;

        if (!end || !(fabs(points) < 1e6) || end == parts[1] || *end != '\0')
            return fail_usage(
                error, "--score takes a rule and its points, such as RDNS_NONE=0.5, not \"%s\"",
                *typed);
        if (!add_change(changes, table, g_strstrip(parts[0]), points, error))
            return false;
    }
    return true;
}

static void warn_of_missing_scores(subject_t *subject)
{
    const struct results *results = subject->results;
    uint64_t missing = results->roc ? slice_mails(&results->all) - results->roc->scored : 0;

    if (missing > 0)
        document_warn(
            subject->result,
            "%s has no score for %s, such as those that it rejected or did not "
            "scan, or that a dispute decided. They keep their verdicts at every threshold.",
            results->name, figure_counted(missing, "mail").str);
}

static bool check_request(const struct tune_request *request, GError **error)
{
    const double *changes = request->changes;

    if (request->most_fp && (*request->most_fp < 0 || *request->most_fp > 100))
        return fail_usage(error, "%s is a percentage, from 0 to 100",
                          worded("--max-fp", "the limit on false positives"));
    if (request->threshold && !(fabs(*request->threshold) < 1e9))
        return fail_usage(error, "%s is beyond any score", worded("--threshold", "that threshold"));
    if (request->fit && (request->threshold || request->without || request->scores))
        return fail_usage(error, "--fit chooses the points and the threshold itself, so it takes "
                                 "no --threshold, --without or --score");
    if (changes && !request->fit)
        return fail_usage(error, "--changes goes with --fit");
    if (changes && !(*changes >= 1 && *changes <= FIT_MOST_CHANGES && *changes == floor(*changes)))
        return fail_usage(error, "--changes is a whole number, from 1 to %d", FIT_MOST_CHANGES);
    return true;
}

static bool check_product(const struct results *results, const struct tune_request *request,
                          GError **error)
{
    const struct dialect *dialect = dialect_of(results);

    if (!results->points && results->scope->track == TRACK_PARTIAL)
        return fail(error,
                    "%s gave no score. An API's is named by score_from; to weigh lists, see "
                    "spamlab combine",
                    results->name);
    if (!results->points)
        return fail(error,
                    "%s gave no score. Tell where it writes one with score_from; nothing needs to "
                    "be sent again",
                    results->name);
    if (results->product->shape.is_allowlist)
        return fail_usage(error, "%s is an allowlist, which blocks nothing", results->name);
    if (request->out && !(dialect && dialect->threshold.file))
        return fail_usage(error,
                          "--out writes settings for SpamAssassin and rspamd; without it, tune "
                          "prints the lines for %s",
                          results->name);
    return true;
}

static rule_table_t *read_rules_to_change(subject_t *subject, bool needs_weights, GError **error)
{
    g_autoptr(rule_table_t) table = read_rules(subject, error);

    if (!table)
        return NULL;
    if (rule_weights_read(table) == 0 && needs_weights) {
        fail(error,
             "%s tells the weight of none of its rules, so there is nothing to fit. SpamAssassin "
             "tells them with type = \"spamd\", and rspamd with type = \"rspamd\"",
             subject->results->name);
        return NULL;
    }
    if (table->is_rounded)
        document_warn(subject->result,
                      "%s rounds its rules' points, so a mail that ends within %g of the "
                      "threshold may get the other verdict. A spamd that the lab starts gives "
                      "exact points; so does your own with \"report tests=_TESTSSCORES(,)_\" "
                      "in local.cf.",
                      subject->results->name, table->slack);
    return g_steal_pointer(&table);
}

static point_fit_t *fit_points(subject_t *subject, rule_table_t *table, const double *changes,
                               double most_fp)
{
    g_autoptr(GString) suspects = g_string_new(NULL);

    rule_table_find_suspects(table, subject->assessment->fairness);
    for (guint i = 0; i < table->rules->len; i++)
        if (rule_at(table, i)->is_suspect && isnormal(rule_at(table, i)->weight))
            g_string_append_printf(suspects, ", %s", rule_at(table, i)->name);
    if (suspects->len > 0)
        document_warn(subject->result,
                      "The fit leaves alone the rules whose hits may follow from "
                      "how the mail was collected: %s.",
                      suspects->str + strlen(", "));
    return point_fit_new(table, changes ? (unsigned)*changes : FIT_USUAL_CHANGES, most_fp);
}

bool lab_tune(lab_t *lab, const struct query *query, const struct tune_request *request,
              document_t *result, GError **error)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct rule_change));
    g_auto(subject_t) subject = { .result = result };
    g_autoptr(rule_table_t) table = NULL;
    double most_fp = request->most_fp ? *request->most_fp : 100;

    if (!check_request(request, error) || !subject_open(&subject, lab, *query, error) ||
        !check_product(subject.results, request, error))
        return false;
    if (request->fit || request->without || request->scores) {
        table = read_rules_to_change(&subject, request->fit, error);
        if (!table || !read_changes(changes, table, request, error))
            return false;
    } else if (subject.scope->track == TRACK_FULL &&
               dialect_step(dialect_of(subject.results)) > 0) {
        /* The points of its rules tell what the rounded scores hide. */
        table = rule_table_new(subject.results, subject.results->judged);
    }

    g_autoptr(point_fit_t) fit =
        request->fit ? fit_points(&subject, table, request->changes, most_fp) : NULL;
    g_auto(tuning_t) tuning = {
        .results = subject.results,
        .most_fp = most_fp,
        .tried = request->threshold ? *request->threshold : NAN,
        .table = table,
        .changes = fit && fit->is_gain ? fit->changes : changes,
        .fit = fit,
    };
    warn_of_missing_scores(&subject);
    tuning_work_out(&tuning);
    tune_write(result->text, &tuning, result->warnings, &request->options);
    return subject_finish(&subject, request->options.format != REPORT_CSV, error) &&
           (!request->out || settings_folder_write(&tuning, request->out, result, error));
}
