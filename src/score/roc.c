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

struct sweep {
    const struct method *method;
    GPtrArray *levels;
    struct tally above;    /* the mail with a score; as blocked, that at or over the threshold */
    struct tally unscored; /* the rest */
};

/* g_double_hash would take all scores between 0 and 1 for one. */
static guint score_hash(const void *score)
{
    uint64_t bits;

    memcpy(&bits, score, sizeof bits);
    return (guint)(bits ^ bits >> 32);
}

static void read_levels(struct sweep *sweep, const scope_t *scope, const uint64_t *mails,
                        const double *points, const uint64_t *blocked)
{
    g_autoptr(GHashTable) by_score = g_hash_table_new(score_hash, g_double_equal);

    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);) {
        enum stratum stratum = scope->mails[mail].stratum;
        double score = points[mail] + 0.0; /* -0 has other bits */

        if (isnan(score)) {
            count_verdict(&sweep->unscored.of[stratum], mail_set_has(blocked, mail));
            continue;
        }

        struct level *level = g_hash_table_lookup(by_score, &score);

        if (!level) {
            level = g_memdup2(&(struct level){ .score = score }, sizeof *level);
            g_ptr_array_add(sweep->levels, level);
            g_hash_table_insert(by_score, &level->score, level);
        }
        level->mails[stratum]++;
        sweep->above.of[stratum].total++;
    }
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

static void try_threshold(struct roc *roc, double threshold, const struct sweep *sweep)
{
    struct tally tally = sweep->unscored;

    tally_add(&tally, &sweep->above);
    note_levels(roc, &tally);

    struct scores scores = tally_scores(&tally, sweep->method);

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

struct roc *roc_new(const scope_t *scope, const uint64_t *mails, const double *points,
                    const uint64_t *blocked, double most_fp)
{
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func(g_free);
    struct sweep sweep = { scope->method, .levels = levels };

    if (points)
        read_levels(&sweep, scope, mails, points, blocked);

    uint64_t ham = tally_legitimate(&sweep.above).total, spam = tally_spam(&sweep.above).total;

    if (ham == 0 || spam == 0)
        return NULL;

    struct roc *roc = g_new0(struct roc, 1);
    double wrong_pairs = 0;

    roc->most_fp = most_fp;
    for (int level = 0; level < ROC_LEVELS; level++)
        roc->catch_at[level] = NAN;
    roc->points = g_array_new(FALSE, FALSE, sizeof(struct roc_point));
    try_threshold(roc, INFINITY, &sweep);
    g_ptr_array_sort(levels, highest_first);
    for (guint i = 0; i < levels->len; i++) {
        const struct level *level = levels->pdata[i];
        double tied_ham = level->mails[STRATUM_HAM] + level->mails[STRATUM_NEWSLETTER];
        double tied_spam = level->mails[STRATUM_SPAM] + level->mails[STRATUM_UNWANTED];

        wrong_pairs += tied_spam * ((double)tally_legitimate(&sweep.above).blocked + tied_ham / 2);
        for (int s = 0; s < STRATUM_COUNT; s++)
            sweep.above.of[s].blocked += level->mails[s];
        try_threshold(roc, level->score, &sweep);
        add_point(roc->points, level->score, &sweep.above, i + 1 == levels->len);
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
