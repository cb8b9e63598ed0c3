/* roc.c - what a product's numeric scores would give at every threshold. */
#include "score/roc.h"

#include <math.h>
#include <string.h>

/* A point is kept if it is this far from the last, in the logarithm of either error rate. */
#define POINT_SPACING 0.05

const double roc_fp_levels[ROC_LEVELS] = { 0.01, 0.1, 1, 5 };

/* The mails that share a score. Products give few distinct ones, so this beats sorting trials. */
struct level {
    double score;
    uint32_t mails[STRATUM_COUNT];
};

struct roc_builder {
    GPtrArray *levels;
    GHashTable *by_score;
    struct tally scored;
};

/* g_double_hash would take all scores between 0 and 1 for one. */
static guint score_hash(const void *score)
{
    uint64_t bits;

    memcpy(&bits, score, sizeof bits);
    return (guint)(bits ^ bits >> 32);
}

struct roc_builder *roc_builder_new(void)
{
    struct roc_builder *builder = g_new0(struct roc_builder, 1);

    builder->levels = g_ptr_array_new_with_free_func(g_free);
    builder->by_score = g_hash_table_new(score_hash, g_double_equal);
    return builder;
}

void roc_builder_free(struct roc_builder *builder)
{
    g_ptr_array_unref(builder->levels);
    g_hash_table_unref(builder->by_score);
    g_free(builder);
}

void roc_add(struct roc_builder *builder, double score, enum stratum stratum, bool blocked)
{
    score += 0.0; /* -0 has other bits */

    struct level *level = g_hash_table_lookup(builder->by_score, &score);

    if (!level) {
        level = g_new0(struct level, 1);
        level->score = score;
        g_ptr_array_add(builder->levels, level);
        g_hash_table_insert(builder->by_score, &level->score, level);
    }
    level->mails[stratum]++;
    builder->scored.of[stratum].total++;
    builder->scored.of[stratum].blocked += blocked;
}

static int highest_first(const void *a, const void *b)
{
    double x = (*(struct level *const *)a)->score, y = (*(struct level *const *)b)->score;

    return (x < y) - (x > y);
}

static void note_levels(struct roc *roc, const struct tally *tally)
{
    struct count legitimate = tally_legitimate(tally), spam = tally_spam(tally);

    for (int level = 0; level < ROC_LEVELS; level++)
        if ((double)MAX(legitimate.blocked, 1) * 100 / (double)legitimate.total <=
            roc_fp_levels[level])
            roc->catch_at[level] = 100 * (double)spam.blocked / (double)spam.total;
}

/* above holds, as blocked, the scored mail at or over the threshold. */
static void try_threshold(struct roc *roc, double threshold, const struct tally *above,
                          const struct tally *unscored, const struct method *method)
{
    struct tally tally = *unscored;

    tally_add(&tally, above);
    note_levels(roc, &tally);

    struct scores scores = tally_scores(&tally, method);

    if (isinf(threshold) ||
        (scores.final_score > roc->best.final_score && scores.fp_rate <= roc->most_fp)) {
        roc->best_threshold = threshold;
        roc->best = scores;
    }
}

static double distance(const struct roc_point *a, const struct roc_point *b)
{
    const double least = 0.001;

    return fmax(log((b->fp_rate + least) / (a->fp_rate + least)),
                log((100 - a->catch_rate + least) / (100 - b->catch_rate + least)));
}

static void add_point(GArray *points, double threshold, const struct tally *above, bool last)
{
    struct count ham = tally_legitimate(above), spam = tally_spam(above);
    struct roc_point point = { threshold, 100 * (double)ham.blocked / (double)ham.total,
                               100 * (double)spam.blocked / (double)spam.total };

    if (points->len == 0 || last ||
        distance(&g_array_index(points, struct roc_point, points->len - 1), &point) >=
            POINT_SPACING)
        g_array_append_val(points, point);
}

struct roc *roc_finish(struct roc_builder *builder, const struct tally *all,
                       const struct method *method, double most_fp)
{
    uint64_t ham = tally_legitimate(&builder->scored).total;
    uint64_t spam = tally_spam(&builder->scored).total;

    if (ham == 0 || spam == 0)
        return NULL;

    struct roc *roc = g_new0(struct roc, 1);
    struct tally above = { 0 }, unscored = *all;
    double wrong_pairs = 0;

    roc->most_fp = most_fp;
    for (int level = 0; level < ROC_LEVELS; level++)
        roc->catch_at[level] = NAN;
    for (int s = 0; s < STRATUM_COUNT; s++) {
        above.of[s].total = builder->scored.of[s].total;
        unscored.of[s].total -= builder->scored.of[s].total;
        unscored.of[s].blocked -= builder->scored.of[s].blocked;
    }
    roc->points = g_array_new(FALSE, FALSE, sizeof(struct roc_point));
    try_threshold(roc, INFINITY, &above, &unscored, method);
    g_ptr_array_sort(builder->levels, highest_first);
    for (guint i = 0; i < builder->levels->len; i++) {
        const struct level *level = builder->levels->pdata[i];
        double tied_ham = level->mails[STRATUM_HAM] + level->mails[STRATUM_NEWSLETTER];
        double tied_spam = level->mails[STRATUM_SPAM] + level->mails[STRATUM_UNWANTED];

        wrong_pairs += tied_spam * ((double)tally_legitimate(&above).blocked + tied_ham / 2);
        for (int s = 0; s < STRATUM_COUNT; s++)
            above.of[s].blocked += level->mails[s];
        try_threshold(roc, level->score, &above, &unscored, method);
        add_point(roc->points, level->score, &above, i + 1 == builder->levels->len);
    }
    roc->scored = ham + spam;
    roc->area_above = 100 * wrong_pairs / (double)ham / (double)spam;
    return roc;
}

void roc_free(struct roc *roc)
{
    if (roc == NULL)
        return;
    g_array_unref(roc->points);
    g_free(roc);
}
