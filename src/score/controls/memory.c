/* memory.c - whether a filter has met the mail before its test. */
#include "score/fairness.h"

#include "mail/scan.h"
#include "score/results/full_result.h"

#include <inttypes.h>
#include <math.h>

bool rule_shows_memory(struct span name)
{
    static const char *const rules[] = { "BAYES_*", "NEURAL_*",      "TXREP",
                                         "AWL",     "LOCAL_FUZZY_*", NULL };

    return span_listed(name, rules);
}

static void check_lessons(fairness_t *fairness, const struct full_result *result)
{
    const struct results *results = &result->results;
    const struct learning *learning = &result->learning;
    struct product_shape shape = results->product->shape;
    struct control *control;

    if (shape.is_command && shape.learns && !learning->is_trained) {
        control = control_add(fairness, "empty_memory", results, NAN);
        control_fail(control, "without training",
                     "Is a filter that learns, and was taught nothing. Begin a new run with "
                     "--train.");
        control_withhold(control, results, CONCLUSION_RANK);
    }
    if (shape.is_command || !learning->is_trained)
        return;
    control = control_add(fairness, "taught_before", results, (double)learning->foreknown);
    if (learning->foreknown == 0)
        return;
    control_fail(control, "on mail that it was taught",
                 "Had been taught %" PRIu64 " mail%s of this test by another run, and a daemon "
                 "keeps what it learns. Empty its memory, and test it under a new name.",
                 learning->foreknown, learning->foreknown == 1 ? "" : "s");
    control_withhold(control, results, CONCLUSIONS_ALL);
}

void control_lessons(fairness_t *fairness)
{
    for (guint i = 0; i < fairness->products->len; i++)
        check_lessons(fairness, fairness->products->pdata[i]);
}
