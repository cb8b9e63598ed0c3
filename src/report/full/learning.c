/* learning.c - transports, lessons and learning curves, for people and as JSON. */
#include "report/formats.h"

#include "base/text.h"
#include "conf/daemon.h"
#include "conf/full_product.h"
#include "page/grid.h"
#include "report/chart/chart.h"
#include "report/figure.h"
#include "report/sections.h"
#include <math.h>

/* SpamAssassin's bayes_min_spam_num and bayes_min_ham_num, and rspamd's min_learns. */
#define LEAST_FOR_BAYES 200

static const char *reached_how(const struct scope_product *product)
{
    static const char *const ways[] = {
        [TRANSPORT_SMTP] = "by SMTP",
        [TRANSPORT_SPAMD] = "by spamd's protocol",
        [TRANSPORT_RSPAMD] = "by rspamd's protocol",
        [TRANSPORT_MILTER] = "as a milter",
        [TRANSPORT_COMMAND] = "as a command",
        [TRANSPORT_HTTP] = "by HTTP",
        [TRANSPORT_RECORDED] = "not at all, but read from the mail as it was delivered",
        [TRANSPORT_PREDICTIONS] = "not at all, but read from a file of predictions",
    };
    int transport = words_find(transport_words, product->shape.type);

    return transport < 0 ? "in an unknown way" : ways[transport];
}

static uint64_t both_sides(const uint64_t counts[SIDE_COUNT])
{
    return counts[SIDE_SPAM] + counts[SIDE_LEGITIMATE];
}

static void put_transports(page_t *page, const GPtrArray *products)
{
    g_autoptr(GString) ways = g_string_new(NULL);
    bool all_smtp = true;

    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];

        g_string_append_printf(ways, "%s%s %s", i > 0 ? ", " : "", results->name,
                               reached_how(results->product));
        all_smtp &= g_str_equal(results->product->shape.type, transport_words[TRANSPORT_SMTP]);
    }
    if (!all_smtp)
        page_put(page, BLOCK_NOTE, "Reached: %s. The method itself uses SMTP.", ways->str);
}

static void warn_of_training(GPtrArray *notes, const struct full_result *result, const char *so)
{
    const struct learning *learning = &result->learning;
    enum training training = result->results.scope->run->training;
    const char *name = result->results.name;
    uint64_t learnt = both_sides(learning->taught), declined = learning->results[LESSON_DECLINED];
    uint64_t familiar = both_sides(learning->familiar);
    int transport = words_find(transport_words, result->results.product->shape.type);

    if (learnt == 0 && declined > 0)
        warn(notes, "training", NULL,
             "%s learnt none of the %s that it was given. It may have known them%s.", name,
             figure_counted(declined, "mail").str, so);
    else if (learning->parts > 0 && training == TRAIN_SPLIT)
        warn(notes, "training", NULL,
             "%s learnt %s that came earlier%s. Of the mail that was scored, %s (%s) had a "
             "campaign among them.",
             name, figure_counted(learnt, "mail").str, so, figure_count(familiar).str,
             figure_share(familiar, slice_mails(&result->results.all)).str);
    else if (learning->parts > 0)
        warn(notes, "training", &result->results, "Learnt %s, each after its trial%s.",
             figure_counted(learnt, "mail").str, so);
    else if (learning->is_trained)
        warn(notes, "training", NULL, "%s has been trained%s.", name, so);
    else if (training != TRAIN_NONE)
        warn(notes, "training", NULL,
             "%s was taught nothing in this run, and is tested as it stands.", name);
    if (learnt > 0 &&
        MIN(learning->taught[SIDE_SPAM], learning->taught[SIDE_LEGITIMATE]) < LEAST_FOR_BAYES &&
        (transport == TRANSPORT_SPAMD || transport == TRANSPORT_RSPAMD))
        warn(notes, "training", &result->results,
             "By its stock settings it uses nothing that it learns until it has %d mails of each "
             "kind.",
             LEAST_FOR_BAYES);
}

void warn_of_conditions(GPtrArray *warnings, const struct full_result *result, bool tells_of_award)
{
    g_autofree char *daemon = daemon_shape_describe(result->results.product->entry->shape);

    if (daemon)
        warn(warnings, "own_daemon", NULL, "The lab ran %s itself: %s.", result->results.name,
             daemon);
    warn_of_training(warnings, result, tells_of_award ? ", so it gets no award" : "");
}

void put_conditions(page_t *page, const struct ranking *ranking)
{
    g_autoptr(GPtrArray) notes = warnings_empty();

    put_transports(page, ranking->products);
    for (guint i = 0; i < ranking->products->len; i++)
        warn_of_conditions(notes, ranking->products->pdata[i], true);

    g_autoptr(GPtrArray) joined = warnings_joined(notes, ranking->scope);

    for (guint i = 0; i < joined->len; i++)
        page_put(page, BLOCK_NOTE, "%s", ((const struct warning *)joined->pdata[i])->text);
}

static void lessons_row(struct grid *grid, const struct full_result *result)
{
    const struct learning *learning = &result->learning;
    const struct roc *roc = result->results.roc;
    double errors[CURVE_PARTS];

    for (unsigned i = 0; i < learning->parts; i++) {
        struct count spam = learning->curve[i].mails[SIDE_SPAM],
                     ham = learning->curve[i].mails[SIDE_LEGITIMATE];

        errors[i] =
            (double)(spam.total - spam.blocked + ham.blocked) / (double)(spam.total + ham.total);
    }
    grid_text(grid, result->results.name);
    count_cell(grid, learning->taught[SIDE_SPAM]);
    count_cell(grid, learning->taught[SIDE_LEGITIMATE]);
    count_cell(grid, learning->results[LESSON_DECLINED]);
    count_cell(grid, learning->results[LESSON_FAILED]);
    if (roc)
        grid_text(grid, figure_percent_of(roc->area_above, roc->scored).str);
    else
        grid_text(grid, "n/a");
    grid_graphic(grid, strip_columns(errors, learning->parts, "Mistakes in each part of the mail"));
}

static void put_curve(page_t *page, const struct full_result *result)
{
    g_autofree char *title = g_strconcat("Learning curve of ", result->results.name, NULL);
    struct grid *grid = grid_new(GRID_MATRIX);
    uint64_t scored = 0;

    grid_column(grid, COLUMN_TEXT, "Scored mail");
    number_columns(grid, "Taught before", "Spam caught", "False positives", "1 - AUC so far", NULL);
    for (unsigned i = 0; i < result->learning.parts; i++) {
        const struct curve_point *point = &result->learning.curve[i];
        uint64_t first = scored + 1;

        scored += point->mails[SIDE_SPAM].total + point->mails[SIDE_LEGITIMATE].total;
        grid_printf(grid, "%s to %s", figure_count(first).str, figure_count(scored).str);
        count_cell(grid, point->taught);
        for (int side = 0; side < SIDE_COUNT; side++)
            grid_printf(grid, "%s of %s", figure_count(point->mails[side].blocked).str,
                        figure_count(point->mails[side].total).str);
        grid_text(grid, figure_percent_of(point->area_above, scored).str);
    }
    page_section(page, BLOCK_SUBSECTION, title, grid, NULL);
}

void put_learning(page_t *page, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    number_columns(grid, "Spam taught", "Ham taught", "Declined", "Failed", "1 - AUC", NULL);
    grid_column(grid, COLUMN_GRAPHIC, "Mistakes over time");
    for (guint i = 0; i < products->len; i++)
        if (((const struct full_result *)products->pdata[i])->learning.parts > 0)
            lessons_row(grid, products->pdata[i]);
    page_section(page, BLOCK_SECTION, "Learning", grid,
                 "1 - AUC, which TREC calls (1-ROCA) %, is the chance that a legitimate mail "
                 "scores above a spam. A curve "
                 "takes the scored mail in the order of its arrival.");
    for (guint i = 0; i < products->len; i++)
        put_curve(page, products->pdata[i]);
}

void put_run_training(json_object *root, const run_t *run)
{
    if (run->training == TRAIN_NONE) {
        put_null(root, "training");
        return;
    }
    json_object *training = put_object(root, "training");
    put_text(training, "mode", run->training == TRAIN_SPLIT ? "split" : "online");
    put_time(training, "split_at", run->split_at);
}

void put_product_training(json_object *product, const struct full_result *result)
{
    const struct learning *learning = &result->learning;

    if (!learning->is_trained) {
        put_null(product, "training");
        return;
    }
    json_object *training = put_object(product, "training");
    put_counts(training, "taught", side_words, learning->taught);
    put_counts(training, "lessons", lesson_result_words, learning->results);
    if (result->results.scope->run->training == TRAIN_SPLIT)
        put_counts(training, "campaign_taught", side_words, learning->familiar);
    else
        put_null(training, "campaign_taught");
    put_count(training, "taught_before", learning->foreknown);

    json_object *curve = put_array(training, "curve");
    for (unsigned i = 0; i < learning->parts; i++) {
        const struct curve_point *point = &learning->curve[i];
        json_object *entry = put_object(curve, NULL);

        put_count(entry, "taught", point->taught);
        put_count(entry, "spam", point->mails[SIDE_SPAM].total);
        put_count(entry, "caught", point->mails[SIDE_SPAM].blocked);
        put_count(entry, "legitimate", point->mails[SIDE_LEGITIMATE].total);
        put_count(entry, "false_positives", point->mails[SIDE_LEGITIMATE].blocked);
        put_number(entry, "one_minus_auc", point->area_above);
    }
}
