/* full_result.c - one walk over a full solution's trials. */
#include "score/results/full_result.h"

#include "base/text.h"
#include "store/trials/copies.h"

#include <math.h>

/* Pace is measured within slots of time, so that a pause between two sittings does not count. */
#define PACE_SLOT (10 * MINUTE)
#define PACE_SLOTS (1 << 19)

struct pace_slot {
    usec_t first, last;
    uint64_t attempts;
};

static void pace_add(GArray *slots, usec_t since_entry)
{
    guint index = (guint)(ABS(since_entry) / PACE_SLOT % PACE_SLOTS);

    if (index >= slots->len)
        g_array_set_size(slots, index + 1);

    struct pace_slot *slot = &g_array_index(slots, struct pace_slot, index);

    if (slot->attempts++ == 0)
        slot->first = slot->last = since_entry;
    slot->first = MIN(slot->first, since_entry);
    slot->last = MAX(slot->last, since_entry);
}

static double pace_of(const GArray *slots)
{
    uint64_t gaps = 0;
    usec_t time = 0;

    for (guint i = 0; i < slots->len; i++) {
        const struct pace_slot *slot = &g_array_index(slots, struct pace_slot, i);

        gaps += slot->attempts - (slot->attempts > 0);
        time += slot->last - slot->first;
    }
    return time > 0 ? (double)gaps * SECOND / (double)time : NAN;
}

static void count_row(struct full_result *result, const struct scope_trial *trial,
                      const struct full_row *row)
{
    result->outcomes[row->outcome]++;
    if (row->outcome == FULL_REJECTED)
        result->rejections[row->step][row->cause]++;
    if (row->outcome == FULL_VANISHED && !stratum_is_spam(trial->mail->stratum))
        result->legitimate_vanished += trial->blocked;
    result->old_mail += row->started - trial->mail->arrived > OLD_MAIL && row->started != 0;
    result->by_stock_threshold += (row->flags & FULL_STOCK_THRESHOLD) != 0;
    result->late += (row->flags & FULL_LATE) != 0;
    result->duplicates += (row->flags & FULL_DUPLICATE) != 0;
    result->side_door += (row->flags & FULL_SIDE_DOOR) != 0;
}

static bool shows_delay(const struct scope_trial *trial, const struct full_row *row,
                        const method_t *method)
{
    enum stratum stratum = trial->mail->stratum;
    bool is_ham =
        stratum == STRATUM_HAM || (stratum == STRATUM_NEWSLETTER && method->newsletters_are_ham);

    /* A failure notice is not the mail coming back. */
    return is_ham && (row->flags & FULL_HAS_DELAY) && full_came_back(row->outcome);
}

struct full_result *full_result_read(const scope_t *scope, const struct scope_product *product)
{
    g_autofree usec_t *delays = g_new(usec_t, scope->counts[STANDING_SCORED] + 1);
    struct full_result *result = g_new0(struct full_result, 1);
    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, product);
    g_autoptr(GArray) pace = g_array_new(FALSE, TRUE, sizeof(struct pace_slot));
    struct scope_trial trial;
    size_t delay_count = 0;
    usec_t last_trial = 0;

    results_start(&result->results, scope, product);
    while (scope_walk_next(walk, &trial)) {
        const struct full_row *row = trial.full;

        if (!results_add(&result->results, &trial))
            continue;
        count_row(result, &trial, row);
        last_trial = MAX(last_trial, row->started);
        if (row->started != 0)
            pace_add(pace, row->started - product->entry->entered);
        delays[delay_count] = row->delay;
        delay_count += shows_delay(&trial, row, scope->method);
    }
    results_finish(&result->results);
    result->delay = delay_summarise(delays, delay_count, scope->method->delay_limits);
    result->pace = pace_of(pace);
    result->learning = learning_read(&result->results, last_trial);
    if (shape_renews_dates(scope->run->shape))
        result->old_mail = 0;
    return result;
}

void full_result_free(struct full_result *result)
{
    results_clear(&result->results);
    g_free(result);
}

struct gap_tally {
    const scope_t *scope;
    uint64_t *counts;
};

static void count_gaps(mail_id mail, unsigned gaps, void *context)
{
    struct gap_tally *tally = context;

    if (scope_mail(tally->scope, mail)->standing == STANDING_SCORED)
        for (enum gap gap = 0; gap < GAP_COUNT; gap++)
            tally->counts[gap] += gaps_have(gaps, gap);
}

void gaps_count(const scope_t *scope, uint64_t counts[GAP_COUNT])
{
    memset(counts, 0, GAP_COUNT * sizeof *counts);
    gaps_walk(scope->txn, scope->run->number, count_gaps, &(struct gap_tally){ scope, counts });
}

static struct candidate candidate_of(const struct full_result *result)
{
    const char *obstacle = results_doubt(&result->results);

    if (!obstacle && result->learning.is_trained)
        obstacle = "that of a trained filter";
    if (!obstacle &&
        transport_is_given(words_find(transport_words, result->results.product->shape.type)))
        obstacle = "that of a filter which the lab did not run";
    return (struct candidate){ &result->results.all.tally, &result->delay, obstacle };
}

const struct award *full_result_award(const struct full_result *result)
{
    struct candidate candidate = candidate_of(result);

    return award_earned(result->results.scope->method, &candidate);
}

char **full_result_lacks(const struct full_result *result, const struct award *award)
{
    struct candidate candidate = candidate_of(result);

    return award_lacks(award, result->results.scope->method, &candidate);
}
