/* report.c - scoring one track's products. */
#include "lab/reading/results.h"

#include "lab/official/seal.h"
#include "report/figure.h"
#include "score/results.h"

static void check_score(GPtrArray *failures, const scope_t *scope,
                        const struct scope_product *product, double least)
{
    struct results results;

    if (g_str_equal(product->group, ALLOWLIST_GROUP))
        return;
    results_read(&results, scope, product);
    if (results_obstacle(&results))
        g_ptr_array_add(failures, g_strdup_printf("the result of %s is %s", product->name,
                                                  results_obstacle(&results)));
    else if (!(results.scores.final_score.value >= least))
        g_ptr_array_add(failures,
                        g_strdup_printf("the final score of %s is %s, which is under %g",
                                        product->name,
                                        figure_score(results.scores.final_score.value).str, least));
    results_clear(&results);
}

bool lab_report(lab_t *lab, const struct query *query, struct report_options options,
                const double *least_score, document_t *result, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    struct query asked = *query;

    if (options.summary && options.format != REPORT_TEXT && options.format != REPORT_HTML)
        return fail_usage(error, "--summary is text or html; for other formats use --public");
    if (query->products && query->products[1])
        return fail_usage(error, "a vendor's own report is on one product; diff compares two");
    asked.public_only |= options.summary;

    g_autoptr(scope_t) scope = scope_new(txn, lab_settings(lab), &asked, error);

    if (scope == NULL)
        return false;

    g_autofree char *closing = closing_note(scope, &options.closing_changed);

    document_init(result);
    options.closing = closing;
    if (options.closing_changed && options.format == REPORT_CSV)
        g_ptr_array_add(result->warnings, g_strdup(closing));
    for (guint i = 0; least_score && i < scope->products->len; i++)
        check_score(result->failures, scope, scope->products->pdata[i], *least_score);
    if (least_score && scope->products->len == 0)
        g_ptr_array_add(result->failures, g_strdup("there is no product to reach that score"));
    return report_write(result->text, scope, &options, error);
}
