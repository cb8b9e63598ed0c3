/* report.c - scoring one track's products. */
#include "lab/reading/results.h"

#include "lab/official/freeze.h"
#include "report/figure.h"
#include "score/assessment.h"

static void check_scores(GPtrArray *failures, const scope_t *scope, double least)
{
    g_autoptr(assessment_t) assessment = assessment_new(scope, scope->products, DEPTH_RANKS);

    for (guint i = 0; i < assessment->products->len; i++) {
        const struct results *results = assessment->products->pdata[i];
        double score = results->scores.final_score.value;

        if (results->product->shape.is_allowlist)
            continue;
        if (results_doubt(results))
            g_ptr_array_add(failures, g_strdup_printf("the result of %s is %s", results->name,
                                                      results_doubt(results)));
        else if (!(score >= least))
            g_ptr_array_add(
                failures,
                g_strdup_printf("the final score of %s is %s, which is under %g", results->name,
                                figure_beside(results->scores.final_score, least).str, least));
    }
    if (assessment->products->len == 0)
        g_ptr_array_add(failures, g_strdup("there is no product to reach that score"));
}

bool lab_report(lab_t *lab, const struct query *query, struct report_options options,
                const double *least_score, document_t *result, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    struct query asked = *query;

    if (options.summary && (options.format == REPORT_JSON || options.format == REPORT_CSV))
        return fail_usage(error,
                          "--summary is text or html, or markdown; for json and csv use --public");
    if (query->products && query->products[1])
        return fail_usage(error, "a vendor's own report is on one product; diff compares two");
    asked.public_only |= options.summary;

    g_autoptr(scope_t) scope = scope_new(txn, lab_settings(lab), &asked, error);

    if (scope == NULL)
        return false;

    g_autofree char *closing = closing_note(scope, &options.closing_changed);

    document_init(result);
    options.query = query;
    options.closing = closing;
    if (options.closing_changed && options.format == REPORT_CSV)
        g_ptr_array_add(result->warnings, g_strdup(closing));
    if (least_score)
        check_scores(result->failures, scope, *least_score);
    return report_write(result->text, scope, &options, error);
}
