/* fairness.c - runs the controls, and marks the results from which they withhold something. */
#include "score/fairness.h"

static const struct {
    enum track_kind track;
    void (*run)(fairness_t *);
} all_controls[] = {
    { TRACK_FULL, control_lessons },
    { TRACK_PARTIAL, control_relays },
};

struct control *control_add(fairness_t *fairness, const char *name, const struct results *about,
                            double figure)
{
    struct control *control = g_new(struct control, 1);

    *control =
        (struct control){ name, about ? about->name : NULL, figure,
                          .withheld = g_array_new(FALSE, FALSE, sizeof(struct withholding)) };
    g_ptr_array_add(fairness->controls, control);
    return control;
}

static void control_free(void *data)
{
    struct control *control = data;

    g_array_unref(control->withheld);
    g_free(control->text);
    g_free(control->plain);
    g_free(control);
}

void control_fail(struct control *control, const char *bar, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    control->bar = bar;
    control->text = g_strdup_vprintf(format, args);
    va_end(args);
}

void control_withhold(struct control *control, const struct results *results, unsigned conclusions)
{
    struct withholding withholding = { results->product->entry->product, conclusions };

    g_array_append_val(control->withheld, withholding);
}

const char *control_text(const struct control *control, const scope_t *scope)
{
    return control->plain && scope_is_for_outsiders(scope) ? control->plain : control->text;
}

char *control_describe(const struct control *control, const scope_t *scope)
{
    const char *text = control_text(control, scope);

    return control->product ? g_strconcat(control->product, ": ", text, NULL) : g_strdup(text);
}

/* Where several controls withhold the same, the first is named. */
static void mark(struct results *results, const struct control *control)
{
    for (guint i = 0; i < control->withheld->len; i++) {
        struct withholding withheld = g_array_index(control->withheld, struct withholding, i);

        if (withheld.product != results->product->entry->product)
            continue;
        if (!results->barred && (withheld.conclusions & CONCLUSION_RANK))
            results->barred = control->bar;
        if (!results->against_claims && (withheld.conclusions & CONCLUSION_CLAIMS))
            results->against_claims = control;
        if (!results->against_advice && (withheld.conclusions & CONCLUSION_ADVICE))
            results->against_advice = control;
    }
}

fairness_t *fairness_new(const scope_t *scope, const GPtrArray *products)
{
    fairness_t *fairness = g_new(fairness_t, 1);

    *fairness = (fairness_t){ scope, products, g_ptr_array_new_with_free_func(control_free) };
    for (size_t i = 0; i < G_N_ELEMENTS(all_controls); i++)
        if (all_controls[i].track == scope->track)
            all_controls[i].run(fairness);
    for (guint p = 0; p < products->len; p++)
        for (guint i = 0; i < fairness->controls->len; i++)
            mark(products->pdata[p], fairness->controls->pdata[i]);
    return fairness;
}

void fairness_free(fairness_t *fairness)
{
    g_ptr_array_unref(fairness->controls);
    g_free(fairness);
}
