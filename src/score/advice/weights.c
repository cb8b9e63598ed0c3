/* weights.c - coordinate ascent: each voter in turn gets its best weight, until none changes. */
#include "score/advice/combination.h"

#include "base/shuffle.h"

#include <stdbool.h>
#include <stdlib.h>

enum {
    PLAIN_STARTS = 2, /* all weights 0, and all 1 */
    MOST_STARTS = 200,
    STEPS_FOR_STARTS = 20 * 1000 * 1000, /* so that many voters on much mail get fewer */
};

/* Of weights that block the same mail, the smallest win. */
#define COST_OF_A_POINT 1e-3

struct climb {
    const struct weights_task *task;
    const struct ballot *ballots;
    struct weights weights;
    int *sums; /* of each ballot */
};

static double cost_of(const struct weights_task *task, int weight)
{
    return weight == 0 ? 0 : task->voter_cost * (1 + COST_OF_A_POINT * abs(weight));
}

/* The weights to try rise in equal steps, to at least the threshold. */
static int weight_at(const struct climb *climb, unsigned voter, int level)
{
    int step = (climb->weights.threshold + MOST_FITTED_WEIGHT - 1) / MOST_FITTED_WEIGHT;

    return level * step * (climb->task->negative >> voter & 1 ? -1 : 1);
}

static void set_weight(struct climb *climb, unsigned voter, int weight)
{
    int shift = weight - climb->weights.of[voter];

    for (guint b = 0; shift != 0 && b < climb->task->ballots->len; b++)
        climb->sums[b] += climb->ballots[b].voters >> voter & 1 ? shift : 0;
    climb->weights.of[voter] = weight;
}

/* False if it has its best weight already. */
static bool improve(struct climb *climb, unsigned voter)
{
    int own = climb->weights.of[voter], best = own, tried[MOST_FITTED_WEIGHT + 1];
    double gains[MOST_FITTED_WEIGHT + 1], best_gain = climb->task->voter_cost * COST_OF_A_POINT / 2;

    for (int level = 0; level <= MOST_FITTED_WEIGHT; level++) {
        tried[level] = weight_at(climb, voter, level);
        gains[level] = cost_of(climb->task, own) - cost_of(climb->task, tried[level]);
    }
    for (guint b = 0; b < climb->task->ballots->len; b++) {
        int lack = climb->weights.threshold - (climb->sums[b] - own);

        for (int level = 0; climb->ballots[b].voters >> voter & 1 && level <= MOST_FITTED_WEIGHT;
             level++)
            gains[level] += ((tried[level] >= lack) - (own >= lack)) * climb->ballots[b].worth;
    }
    for (int level = 0; level <= MOST_FITTED_WEIGHT; level++) {
        if (gains[level] > best_gain) {
            best_gain = gains[level];
            best = tried[level];
        }
    }
    set_weight(climb, voter, best);
    return best != own;
}

/* Returns the score at the top, less the costs. */
static double climb_from(struct climb *climb, unsigned start)
{
    const struct weights_task *task = climb->task;
    double score = -task->voter_cost * COST_OF_A_POINT * climb->weights.threshold;

    for (unsigned voter = 0; voter < task->voter_count; voter++) {
        unsigned levels = MIN(climb->weights.threshold, MOST_FITTED_WEIGHT) + 1;

        set_weight(
            climb, voter,
            weight_at(climb, voter,
                      (int)(start < PLAIN_STARTS ? start : scramble(start, voter) % levels)));
    }
    for (unsigned turn = start, unchanged = 0; unchanged < task->voter_count; turn++)
        unchanged = improve(climb, turn % task->voter_count) ? 1 : unchanged + 1;
    for (guint b = 0; b < task->ballots->len; b++)
        score += climb->sums[b] >= climb->weights.threshold ? climb->ballots[b].worth : 0;
    for (unsigned voter = 0; voter < task->voter_count; voter++)
        score -= cost_of(task, climb->weights.of[voter]);
    return score;
}

struct weights weights_fit(const struct weights_task *task)
{
    g_autofree int *sums = g_new0(int, task->ballots->len + 1);
    struct climb climb = { task, (const void *)task->ballots->data, .sums = sums };
    size_t steps = (size_t)task->ballots->len * task->voter_count * MOST_FITTED_WEIGHT + 1;
    unsigned starts = (unsigned)CLAMP(STEPS_FOR_STARTS / steps, PLAIN_STARTS, MOST_STARTS);
    int last = task->threshold > 0 ? task->threshold : MOST_FITTED_WEIGHT;
    double best_score = -G_MAXDOUBLE;
    struct weights best = { 0 };

    for (climb.weights.threshold = MAX(task->threshold, 1); climb.weights.threshold <= last;
         climb.weights.threshold++) {
        for (unsigned start = 0; start < starts; start++) {
            double score = climb_from(&climb, start);

            if (score > best_score) {
                best_score = score;
                best = climb.weights;
            }
        }
    }
    return best;
}
