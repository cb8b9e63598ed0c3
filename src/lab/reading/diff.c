/* diff.c - comparing two runs, two periods, or two products of one track. */
#include "lab/reading/results.h"

#include "base/wording.h"
#include "conf/calendar.h"
#include "lab/official/freeze.h"
#include "report/figure.h"
#include "report/period_diff.h"
#include "score/results/diff.h"
#include "store/names.h"

#include <inttypes.h>

#define USUAL_DROP 1.0
#define ROUNDING 1e-9

/* What is compared with what. */
struct sides {
    struct query query[2];
    char *product[2][2]; /* the list that each query may point to */
};

static bool is_run(txn_t *txn, const char *name)
{
    g_autoptr(run_t) run = run_find(txn, name, NULL);

    return run != NULL;
}

static bool names_are_products(txn_t *txn, const struct query *query, const char *const *names)
{
    const char *a = names[0], *b = names[1];

    return b != NULL && query->products == NULL && !(is_run(txn, a) && is_run(txn, b)) &&
           (name_find(txn, NAME_PRODUCT, a) != 0 || name_find(txn, NAME_PRODUCT, b) != 0 ||
            query->run != NULL);
}

static bool choose_sides(struct sides *sides, txn_t *txn, const struct query *query,
                         const char *const *names, GError **error)
{
    guint named = query->products ? g_strv_length(query->products) : 0;
    bool of_products = names_are_products(txn, query, names);
    const char *run = query->run;

    if (named > 2 || (names[1] == NULL && named < 2))
        return fail_usage(error, "diff needs two runs or two products; see spamlab diff --help");
    if (!of_products && names[0] != NULL && run != NULL)
        return fail_usage(error, "name the runs either as operands or with --run, not both");
    for (int i = 0; i < 2; i++) {
        sides->query[i] = *query;
        sides->query[i].run = run = names[i] && !of_products ? names[i] : run;
        sides->product[i][0] = of_products ? (char *)names[i]
                               : named > 0 ? query->products[i % named]
                                           : NULL;
        sides->query[i].products = sides->product[i][0] ? sides->product[i] : NULL;
    }
    return true;
}

/* Two products are compared within one run, if any has both. */
static void share_run(struct sides *sides, txn_t *txn, const settings_t *settings)
{
    struct query both = sides->query[0];

    both.products = (char *[]){ sides->product[0][0], sides->product[1][0], NULL };

    g_autoptr(scope_t) scope = both.run ? NULL : scope_resolve(txn, settings, &both, NULL);

    if (scope)
        sides->query[0].run = sides->query[1].run = g_intern_string(scope->run->name);
}

/* Bit i: the side has a product of track i. 0 comes with an error. */
static unsigned tracks_of(txn_t *txn, const settings_t *settings, struct query query,
                          GError **error)
{
    unsigned tracks = 0;

    query.track = NULL;
    for (int track = 0; track < TRACK_COUNT; track++) {
        query.usual_track = track_words[track];

        g_autoptr(scope_t) scope = scope_resolve(txn, settings, &query, error);

        if (!scope)
            return 0;
        tracks |= 1U << scope->track;
    }
    return tracks;
}

static bool choose_track(struct sides *sides, txn_t *txn, const settings_t *settings,
                         GError **error)
{
    unsigned a = tracks_of(txn, settings, sides->query[0], error);
    unsigned b = a ? tracks_of(txn, settings, sides->query[1], error) : 0;

    if (b == 0)
        return false;
    if ((a & b) == 0)
        return fail_usage(
            error, "a full solution and a partial one are never compared: one sees the whole "
                   "mail, the other only its IP or its links, so they are in two tracks");
    for (int track = 0; track < TRACK_COUNT && !sides->query[0].track; track++)
        if ((a & b) == 1U << track)
            sides->query[0].track = sides->query[1].track = track_words[track];
    if (!sides->query[0].track)
        sides->query[0].track = sides->query[1].track = sides->query[0].usual_track;
    return sides->query[0].track ||
           fail_usage(error, "both runs have both tracks; choose one with --track full or partial");
}

/* In the console, a mail that two runs differ on opens with the evidence of both. */
static char *link_terms(const char *terms, const scope_t *a, const scope_t *b)
{
    GString *both = g_string_new(terms);

    if (a->run->number != b->run->number) {
        g_string_append(both, both->len > 0 ? "&versus=" : "versus=");
        g_string_append_uri_escaped(both, a->run->name, NULL, FALSE);
    }
    if (!g_str_has_prefix(terms, "run=")) {
        g_string_append(both, both->len > 0 ? "&run=" : "run=");
        g_string_append_uri_escaped(both, b->run->name, NULL, FALSE);
    }
    return g_string_free(both, FALSE);
}

static bool is_gate(const struct diff_request *request)
{
    return request->fail_if_worse || request->most_new[SIDE_SPAM] >= 0 ||
           request->most_new[SIDE_LEGITIMATE] >= 0;
}

/* On the same mail, what one product has lost between two runs is a fact and needs no test. */
static void check_drop(document_t *result, const struct diff_request *request,
                       const struct diff_pair *pair)
{
    double most = request->most_drop ? *request->most_drop : USUAL_DROP;
    struct estimate drop = as_exact_as(-pair->gain, pair->b.results->scores.final_score);
    if (!pair->is_rerun && request->most_drop)
        document_warn(result, "--allow-drop is for one product in two runs, and was not used");
    else if (pair->is_rerun && request->fail_if_worse && -pair->gain > most + ROUNDING)
        g_ptr_array_add(result->failures,
                        g_strdup_printf("the final score of %s has fallen by %s, and --allow-drop "
                                        "allows %g",
                                        pair->b.label, figure_beside(drop, most).str, most));
}

static void check_pair(GPtrArray *failures, const struct diff_request *request,
                       const struct diff_pair *pair, const struct comparison *comparison)
{
    static const char *const mistakes[] = { "misses", "false positives" };
    const struct results *b = pair->b.results;
    const struct diff_side *unfair = b->against_claims ? &pair->b : &pair->a;

    for (int side = 0; side < SIDE_COUNT; side++) {
        if (request->most_new[side] >= 0 &&
            comparison->on[side].only_a > (uint64_t)request->most_new[side])
            g_ptr_array_add(failures, g_strdup_printf("%s has %" PRIu64 " new %s, and %" PRId64
                                                      " are allowed",
                                                      pair->b.label, comparison->on[side].only_a,
                                                      mistakes[side], request->most_new[side]));
    }
    if (request->fail_if_worse && diff_is_worse(comparison))
        g_ptr_array_add(failures, g_strdup_printf("%s is significantly worse than %s",
                                                  pair->b.label, pair->a.label));
    /* What was not tested cannot have passed. */
    if (is_gate(request) &&
        (b->trials > slice_mails(&b->all) ||
         slice_mails(&b->all) * 100 < slice_mails(&pair->a.results->all) * LEAST_COVERAGE))
        g_ptr_array_add(failures,
                        g_strdup_printf(b->left_out[COUNTING_OUTAGE] > 0
                                            ? "%s was tested on too little, with its outage"
                                            : "%s is unfinished",
                                        pair->b.label));
    else if (is_gate(request) && !(b->reliable && pair->a.results->reliable))
        g_ptr_array_add(failures, g_strdup_printf("%s is unreliable",
                                                  b->reliable ? pair->a.label : pair->b.label));
    else if (is_gate(request) && unfair->results->against_claims)
        g_ptr_array_add(failures, g_strdup_printf("the result of %s is %s", unfair->label,
                                                  unfair->results->against_claims->bar));
}

/* A run or a product of the same name comes first. */
static bool is_period(txn_t *txn, const settings_t *settings, const char *name)
{
    g_autofree struct closing *closing = name ? closing_find(txn, name) : NULL;

    return name && !is_run(txn, name) && name_find(txn, NAME_PRODUCT, name) == 0 &&
           (closing || calendar_find(settings->calendar, name, NULL));
}

static bool diff_periods(txn_t *txn, const settings_t *settings, const struct query *query,
                         const struct diff_request *request, document_t *result, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    struct query first = *query, second = *query;

    if (is_gate(request))
        return fail_usage(error, "two periods have different mail, so no gate can judge them");
    if (query->period || query->from || query->to)
        return fail_usage(
            error,
            worded("two periods take no --period, --from or --to",
                   "two periods are compared whole, so leave the period and the dates empty"));
    first.period = request->names[0];
    first.usual_track = track_words[TRACK_FULL];

    g_autoptr(scope_t) a = scope_new(txn, settings, &first, error);

    if (!a)
        return false;
    second.period = request->names[1];
    second.track = track_words[a->track];

    g_autoptr(scope_t) b = scope_new(txn, settings, &second, error);

    if (!b)
        return false;
    closing_warn(warnings, a);
    closing_warn(warnings, b);
    document_init(result);
    period_diff_write(result->text, a, b, warnings, &request->options);
    if (request->options.format == REPORT_CSV)
        g_ptr_array_extend_and_steal(result->warnings, g_steal_pointer(&warnings));
    return txn_check(txn, error);
}

/* The name of one of the scope's products that the other run lacks, or NULL. */
static const char *lone_product(const scope_t *scope, const assessment_t *other)
{
    for (guint i = 0; i < scope->products->len; i++) {
        const struct scope_product *product = scope->products->pdata[i];

        if (!assessment_results(other, product->entry->product))
            return product->name;
    }
    return NULL;
}

/* A run may leave products out, or add some. But one that took another's place was not compared. */
static void check_replaced(GPtrArray *failures, const diff_t *diff)
{
    const char *gone = lone_product(diff->a, diff->of_b), *come = lone_product(diff->b, diff->of_a);

    if (gone && come)
        g_ptr_array_add(failures, g_strdup_printf("%s has gone and %s has come, and neither was "
                                                  "compared; name the products with --product",
                                                  gone, come));
}

bool lab_diff(lab_t *lab, const struct query *query, const struct diff_request *request,
              document_t *result, GError **error)
{
    const settings_t *settings = lab_settings(lab);
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    struct report_options options = request->options;
    struct sides sides = { 0 };

    if (request->names[1] && is_period(txn, settings, request->names[0]))
        return diff_periods(txn, settings, query, request, result, error);
    if (!choose_sides(&sides, txn, query, request->names, error))
        return false;
    share_run(&sides, txn, settings);
    if (!choose_track(&sides, txn, settings, error))
        return false;

    g_autoptr(scope_t) a = scope_new(txn, settings, &sides.query[0], error);
    g_autoptr(scope_t) b = a ? scope_new(txn, settings, &sides.query[1], error) : NULL;

    if (b == NULL)
        return false;
    a->as_made = b->as_made = is_gate(request) && a->run->number != b->run->number;

    g_autofree char *terms = options.console ? link_terms(options.console, a, b) : NULL;
    g_autoptr(diff_t) diff = diff_new(a, b, error);

    if (diff == NULL)
        return false;
    options.console = terms;
    closing_warn(diff->warnings, a->closing ? a : b);
    document_init(result);
    for (guint i = 0; i < diff->warnings->len && request->options.format == REPORT_CSV; i++)
        g_ptr_array_add(result->warnings, g_strdup(diff->warnings->pdata[i]));
    diff_write(result->text, diff, &options, request->all);
    if (is_gate(request) && !(a->by_name && b->by_name))
        check_replaced(result->failures, diff);
    for (guint i = 0; i < diff->pairs->len; i++) {
        check_pair(result->failures, request, diff->pairs->pdata[i],
                   &g_array_index(diff->comparisons, struct comparison, i));
        check_drop(result, request, diff->pairs->pdata[i]);
    }
    return txn_check(txn, error);
}
