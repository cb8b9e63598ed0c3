/* classifier.c - the figures by which classifiers are known, for people and as JSON. */
#include "report/formats.h"

#include "base/wording.h"
#include "relay/answer.h"
#include "relay/dossier.h"
#include "report/figure.h"
#include "report/sections.h"

/* A mail that was put to it twice was paid for twice. NAN if its answers name no tokens. */
static double tokens_per_mail(const struct results *results)
{
    const struct product *product = results->product->settings;
    const entry_t *entry = results->product->entry;
    double tokens = 0;
    uint64_t mails = 0;

    if (!product || !product->full || !product->full->tokens_pointer)
        return NAN;

    g_autoptr(scope_walk_t) walk = scope_walk_new(results->scope, results->product);

    for (struct scope_trial trial; scope_walk_next(walk, &trial);) {
        g_auto(dossier_t) dossier = dossier_read(
            results->scope->txn, (struct trial){ entry->run, entry->product, trial.id });
        double used = answers_tokens(dossier.events, product->full);

        tokens += used;
        mails += used > 0;
    }
    return mails > 0 ? tokens / (double)mails : NAN;
}

struct retrieval retrieval_of(const struct results *results, double spam_share)
{
    struct tally tally = verdicts_tally(results->scope, results->judged, results->blocked);

    return tally_retrieval(&tally, spam_share);
}

static void put_retrieval(page_t *page, const GPtrArray *products, double spam_share)
{
    struct grid *grid = products_grid();

    number_columns(grid, "Share of spam", "Precision", "Recall", "F1", NULL);
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];
        struct retrieval figures = retrieval_of(results, spam_share);
        uint64_t spam = tally_spam(&results->all.tally).total;

        if (isnan(figures.f1))
            continue;
        grid_text(grid, results->name);
        grid_text(grid, figure_percent_of(figures.spam_share, spam).str);
        grid_text(grid, figure_percent_of(figures.precision, spam).str);
        grid_text(grid, figure_percent_of(figures.recall, spam).str);
        grid_text(grid, figure_percent_of(figures.f1, spam).str);
    }
    page_section(
        page, BLOCK_SECTION, "Precision and recall", grid,
        worded(
            "Every mail weighs the same here. Precision and F1 hold only at this share of "
            "spam; --spam-share gives them at another.",
            "Every mail weighs the same here. Precision and F1 hold only at this share of spam."));
}

static void put_equal_rates(page_t *page, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    for (int level = 0; level < ROC_LEVELS; level++) {
        g_autofree char *title = g_strdup_printf("At %g %%", roc_fp_levels[level]);

        grid_column(grid, COLUMN_NUMBER, title);
    }
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];

        if (!results->roc)
            continue;
        grid_text(grid, results->name);
        for (int level = 0; level < ROC_LEVELS; level++)
            grid_text(grid, figure_percent_of(results->roc->catch_at[level],
                                              tally_spam(&results->all.tally).total)
                                .str);
    }
    page_section(page, BLOCK_SUBSECTION, "Spam caught at equal false positive rates", grid,
                 "Each takes the best threshold for this very mail. A rate that is less than one "
                 "legitimate mail has no figure.");
}

void put_classifiers(page_t *page, const GPtrArray *products, double spam_share)
{
    put_retrieval(page, products, spam_share);
    put_equal_rates(page, products);
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];
        double tokens = tokens_per_mail(results);

        if (!isnan(tokens))
            page_put(page, BLOCK_NOTE, "%s used %.0f tokens for each mail, on average.",
                     results->name, tokens);
    }
}

void put_classifier(json_object *product, const struct results *results, double spam_share)
{
    struct retrieval figures = retrieval_of(results, spam_share);
    json_object *object = put_object(product, "classifier");
    json_object *levels = put_array(object, "catch_at");

    put_number(object, "spam_share", figures.spam_share);
    put_number(object, "precision", figures.precision);
    put_number(object, "recall", figures.recall);
    put_number(object, "f1", figures.f1);
    put_number(object, "tokens_per_mail", tokens_per_mail(results));
    for (int level = 0; results->roc && level < ROC_LEVELS; level++) {
        json_object *entry = put_object(levels, NULL);

        put_number(entry, "fp_rate", roc_fp_levels[level]);
        put_number(entry, "catch_rate", results->roc->catch_at[level]);
    }
}
