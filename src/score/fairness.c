/* fairness.c - runs the controls, and marks the results from which they withhold something. */
#include "score/fairness.h"

#include "score/results/catches.h"

static const struct {
    enum track_kind track;
    void (*run)(fairness_t *);
} all_controls[] = {
    { TRACK_FULL, control_lessons },
    { TRACK_FULL, control_own_memory },
    { TRACK_FULL, control_fools },
    { TRACK_PARTIAL, control_relays },
    { TRACK_PARTIAL, control_paths },
    { TRACK_PARTIAL, control_shared_senders },
    { TRACK_FULL, control_tables },
    /* Last, so that a comparison by disagreement sees any other that has failed. */
    { TRACK_FULL, control_own_folders },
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

static void pack_control(GString *out, const struct control *control)
{
    char figure[G_ASCII_DTOSTR_BUF_SIZE];

    pack_text(out, control->name);
    pack_text(out, control->product);
    pack_text(out, g_ascii_dtostr(figure, sizeof figure, control->figure));
    pack_text(out, control->bar);
    pack_text(out, control->text);
    pack_text(out, control->plain);
    pack_uint(out, control->withheld->len);
    for (guint i = 0; i < control->withheld->len; i++) {
        pack_uint(out, g_array_index(control->withheld, struct withholding, i).product);
        pack_uint(out, g_array_index(control->withheld, struct withholding, i).conclusions);
    }
}

void pack_fairness(GString *out, const fairness_t *fairness)
{
    pack_uint(out, fairness->controls->len);
    for (guint i = 0; i < fairness->controls->len; i++)
        pack_control(out, fairness->controls->pdata[i]);
}

static bool is_shown(const fairness_t *fairness, const char *product)
{
    for (guint i = 0; i < fairness->products->len; i++)
        if (g_str_equal(((const struct results *)fairness->products->pdata[i])->name, product))
            return true;
    return false;
}

static void unpack_control(struct unpack *in, fairness_t *fairness)
{
    struct control *control = control_add(fairness, unpack_string(in), NULL, 0);

    control->product = unpack_text(in);
    control->figure = g_ascii_strtod(unpack_string(in), NULL);
    control->bar = unpack_text(in);
    control->text = g_strdup(unpack_text(in));
    control->plain = g_strdup(unpack_text(in));
    for (size_t left = unpack_count(in); left > 0; left--) {
        struct withholding withholding = { .product = (uint16_t)unpack_uint(in) };

        withholding.conclusions = (unsigned)unpack_uint(in);
        g_array_append_val(control->withheld, withholding);
    }
    in->damaged |= !control->bar != !control->text;
    if (in->damaged || (control->product && !is_shown(fairness, control->product)))
        g_ptr_array_remove(fairness->controls, control);
}

/* Releases that kept none had only the control of lessons, whose evidence cannot change. */
static void restore_controls(fairness_t *fairness)
{
    const scope_t *scope = fairness->scope;
    struct unpack in = { .rest = scope->closing->controls[scope->track] };

    if (in.rest.len == 0 && scope->track == TRACK_FULL)
        control_lessons(fairness);
    for (size_t left = unpack_count(&in); left > 0; left--)
        unpack_control(&in, fairness);
    if (in.damaged)
        txn_damaged(scope->txn, "the controls of the period %s cannot be read", scope->period);
}

fairness_t *fairness_new(const scope_t *scope, const GPtrArray *products)
{
    fairness_t *fairness = g_new(fairness_t, 1);

    *fairness =
        (fairness_t){ scope, products, .controls = g_ptr_array_new_with_free_func(control_free) };
    if (scope->closing)
        restore_controls(fairness);
    for (size_t i = 0; i < G_N_ELEMENTS(all_controls) && !scope->closing; i++)
        if (all_controls[i].track == scope->track)
            all_controls[i].run(fairness);
    for (guint p = 0; p < products->len; p++)
        for (guint i = 0; i < fairness->controls->len; i++)
            mark(products->pdata[p], fairness->controls->pdata[i]);
    return fairness;
}

const struct control *fairness_failed(const fairness_t *fairness, const char *name)
{
    for (guint i = 0; i < fairness->controls->len; i++) {
        const struct control *control = fairness->controls->pdata[i];

        if (!control_passed(control) && g_str_equal(control->name, name))
            return control;
    }
    return NULL;
}

void fairness_free(fairness_t *fairness)
{
    g_ptr_array_unref(fairness->controls);
    g_clear_pointer(&fairness->fools, g_ptr_array_unref);
    g_free(fairness);
}
