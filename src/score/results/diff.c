/* diff.c - the mails on which two runs, or two products of one track, disagree. */
#include "score/results/diff.h"

#include <math.h>

#include "base/wording.h"
#include "score/results/shared_mail.h"
#include "store/trials/first_row.h"

G_GNUC_PRINTF(2, 3) static void diff_warn(diff_t *diff, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_ptr_array_add(diff->warnings, g_strdup_vprintf(format, args));
    va_end(args);
}

static struct diff_side side_for(diff_t *diff, const assessment_t *assessment,
                                 const struct scope_product *product)
{
    struct diff_side side = { assessment_results(assessment, product->entry->product),
                              diff->a->run->number == diff->b->run->number
                                  ? g_strdup(product->name)
                                  : g_strdup_printf("%s in %s", product->name,
                                                    assessment->scope->run->name) };

    results_warn(diff->warnings, side.results, side.label);
    if (diff->a->run->number != diff->b->run->number &&
        first_rows_exist(diff->a->txn, product->entry->run, product->entry->product))
        diff_warn(
            diff,
            assessment->scope->as_made
                ? "%s is judged by the settings that the run was made with, which have changed."
                : worded("%s is judged by today's settings, which have changed since the run; with "
                         "--fail-if-worse it is judged by its own.",
                         "%s is judged by today's settings, which have changed since the run."),
            side.label);
    return side;
}

static void pair_free(void *data)
{
    struct diff_pair *pair = data;

    g_free(pair->a.label);
    g_free(pair->b.label);
    g_free(pair);
}

static bool groups_allow(diff_t *diff, const struct scope_product *a, const struct scope_product *b)
{
    if (a->shape.is_allowlist || b->shape.is_allowlist) {
        diff_warn(diff, "%s is an allowlist, which blocks nothing, and so is not compared.",
                  a->shape.is_allowlist ? a->name : b->name);
        return false;
    }
    if (!g_str_equal(a->shape.group, b->shape.group))
        diff_warn(diff, "The two see different parts of a mail (%s and %s), so this is no ranking.",
                  a->shape.group, b->shape.group);
    return true;
}

static void add_pair(diff_t *diff, const struct scope_product *a, const struct scope_product *b)
{
    if (diff->a->track == TRACK_PARTIAL && !groups_allow(diff, a, b))
        return;

    struct diff_pair *pair = g_new0(struct diff_pair, 1);

    pair->a = side_for(diff, diff->of_a, a);
    pair->b = side_for(diff, diff->of_b, b);
    pair->is_rerun = a->entry->product == b->entry->product && a->entry->run != b->entry->run;
    pair->gain = shared_lead(pair->b.results, pair->a.results);

    struct comparison comparison = comparison_of(pair->a.results, pair->b.results);

    if (comparison_has_mail(&comparison)) {
        g_ptr_array_add(diff->pairs, pair);
        g_array_append_val(diff->comparisons, comparison);
    } else {
        diff_warn(diff, "No labelled mail has a verdict from both %s and %s.", pair->a.label,
                  pair->b.label);
        pair_free(pair);
    }
}

static void warn_of_lone_products(diff_t *diff, const scope_t *scope, const assessment_t *other)
{
    for (guint i = 0; i < scope->products->len; i++) {
        const struct scope_product *product = scope->products->pdata[i];

        if (!assessment_results(other, product->entry->product))
            diff_warn(diff, "%s is only in the run %s.", product->name, scope->run->name);
    }
}

static void pair_by_name(diff_t *diff)
{
    for (guint i = 0; i < diff->a->products->len; i++) {
        const struct scope_product *product = diff->a->products->pdata[i];
        const struct results *namesake = assessment_results(diff->of_b, product->entry->product);

        if (namesake)
            add_pair(diff, product, namesake->product);
    }
    warn_of_lone_products(diff, diff->a, diff->of_b);
    warn_of_lone_products(diff, diff->b, diff->of_a);
}

static void fail_for_want_of_pairs(const diff_t *diff, GError **error)
{
    g_autoptr(GString) why = g_string_new(NULL);

    for (guint i = 0; i < diff->warnings->len; i++)
        g_string_append_printf(why, " %s", (const char *)diff->warnings->pdata[i]);
    if (why->len == 0)
        g_string_printf(why, " Neither run has a %s product.", track_words[diff->a->track]);
    fail(error, "there is nothing to compare.%s", why->str);
}

/* The report corrects the test of two products for all the pairs of their ranking. The same pair
 * must have the same finding here. */
static void adopt_ranked_test(const assessment_t *assessment, struct comparison *comparison)
{
    const struct comparison *ranked = assessment_pair(assessment, comparison->a, comparison->b);

    for (int side = 0; ranked && side < SIDE_COUNT; side++)
        comparison->on[side].adjusted_p = ranked->on[side].adjusted_p;
}

static void compare_by_disagreement(diff_t *diff)
{
    const struct diff_pair *pair = diff->pairs->pdata[0];
    const struct results *a = pair->a.results, *b = pair->b.results;

    if (diff->a->track == TRACK_FULL &&
        (diff->a->by_folder > 0 || a->product->is_recorded || b->product->is_recorded))
        diff->disagreement = disagreement_new(a, b);
}

diff_t *diff_new(const scope_t *a, const scope_t *b, GError **error)
{
    g_autoptr(diff_t) diff = g_new(diff_t, 1);
    bool are_rivals = a->by_name && b->by_name && a->run->number == b->run->number;
    assessment_t *of_a = are_rivals ? assessment_new(a, a->roster, DEPTH_PAIRS)
                                    : assessment_new(a, a->products, DEPTH_RANKS);

    *diff = (diff_t){
        .a = a,
        .b = b,
        .of_a = of_a,
        .of_b = are_rivals ? of_a : assessment_new(b, b->products, DEPTH_RANKS),
        .pairs = g_ptr_array_new_with_free_func(pair_free),
        .comparisons = g_array_new(FALSE, FALSE, sizeof(struct comparison)),
        .warnings = g_ptr_array_new_with_free_func(g_free),
    };
    if (a->by_name && b->by_name)
        add_pair(diff, a->products->pdata[0], b->products->pdata[0]);
    else
        pair_by_name(diff);
    if (!txn_check(a->txn, error))
        return NULL;
    if (diff->pairs->len == 0) {
        fail_for_want_of_pairs(diff, error);
        return NULL;
    }
    comparisons_adjust((struct comparison *)(void *)diff->comparisons->data,
                       diff->comparisons->len);
    if (are_rivals) {
        adopt_ranked_test(of_a, &g_array_index(diff->comparisons, struct comparison, 0));
        compare_by_disagreement(diff);
    }
    return g_steal_pointer(&diff);
}

void diff_free(diff_t *diff)
{
    g_ptr_array_unref(diff->pairs);
    g_array_unref(diff->comparisons);
    g_ptr_array_unref(diff->warnings);
    g_clear_pointer(&diff->disagreement, disagreement_free);
    if (diff->of_b != diff->of_a)
        assessment_free(diff->of_b);
    assessment_free(diff->of_a);
    g_free(diff);
}

bool diff_is_worse(const struct comparison *comparison)
{
    return contest_winner(&comparison->on[SIDE_SPAM]) > 0 ||
           contest_winner(&comparison->on[SIDE_LEGITIMATE]) > 0;
}

GArray *diff_changes(const struct diff_pair *pair)
{
    const struct results *a = pair->a.results, *b = pair->b.results;
    g_autofree uint64_t *shared = shared_mail(a, b);
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));

    for (mail_id mail = 0; mail_set_next(a->scope, shared, &mail);)
        if (mail_set_has(a->blocked, mail) != mail_set_has(b->blocked, mail))
            g_array_append_val(mails, mail);
    return mails;
}
