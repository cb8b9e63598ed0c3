/* memory.c - whether a filter has met the mail before its test. */
#include "score/fairness.h"

#include "base/shuffle.h"
#include "base/wording.h"
#include "conf/daemon.h"
#include "mail/scan.h"
#include "score/results/full_result.h"

#include <inttypes.h>
#include <math.h>

/* A filter may learn by itself during a run, so only its first trials show what it came with. */
enum {
    FIRST_TRIALS = 50,
    LEAST_PERCENT = 10,
};

struct start {
    usec_t at;
    mail_id mail;
};

static bool trial_shows_memory(const struct results *results, mail_id mail)
{
    static const char *const rules[] = { "BAYES_*", "NEURAL_*",      "TXREP",
                                         "AWL",     "LOCAL_FUZZY_*", NULL };
    struct rule_hits hits = { 0 };

    results_rule_hits(results, mail, &hits);
    for (struct rule_hit hit; rule_hit_next(&hits.packed, &hit);)
        if (span_listed(hit.name, rules))
            return true;
    return false;
}

/* On an even sample, which spares most filters a second walk over their trials. */
static bool ever_shows_memory(const struct results *results)
{
    uint64_t step = slice_mails(&results->all) / (UINT64_C(4) * FIRST_TRIALS) + 1, skip = 0;

    for (mail_id mail = 0; mail_set_next(results->scope, results->judged, &mail); skip--) {
        if (skip > 0)
            continue;
        if (trial_shows_memory(results, mail))
            return true;
        skip = step;
    }
    return false;
}

/* Trials that were claimed together share their start. Ids often go by label, so they must not
 * decide between those. */
static int earliest_first(const void *left, const void *right)
{
    const struct start *a = left, *b = right;
    uint64_t x = scramble(0, a->mail), y = scramble(0, b->mail);

    return a->at != b->at ? (a->at > b->at) - (a->at < b->at) : (x > y) - (x < y);
}

static double percent_remembering(const struct results *results)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(struct start));
    g_autoptr(scope_walk_t) walk = scope_walk_new(results->scope, results->product);
    unsigned remembering = 0;

    for (struct scope_trial trial; scope_walk_next(walk, &trial);)
        if (trial.counting == COUNTING_VERDICT)
            g_array_append_vals(starts, &(struct start){ trial.full->started, trial.id }, 1);
    g_array_sort(starts, earliest_first);
    g_array_set_size(starts, MIN(starts->len, FIRST_TRIALS));
    for (guint i = 0; i < starts->len; i++)
        remembering += trial_shows_memory(results, g_array_index(starts, struct start, i).mail);
    return 100.0 * remembering / starts->len;
}

/* Live mail is new to every filter, as recorded mail was. Other stored mail may be the very mail
 * that it learnt from. */
static void check_own_memory(fairness_t *fairness, const struct full_result *result)
{
    const struct results *results = &result->results;

    if (results->scope->run->live || results->product->is_recorded || result->learning.is_trained ||
        !ever_shows_memory(results))
        return;

    struct control *control =
        control_add(fairness, "own_memory", results, percent_remembering(results));

    if (control->figure < LEAST_PERCENT || results->product->learnt_until != 0)
        return;
    control_fail(control, "on mail that it may have learnt",
                 "Its rules show a memory that the lab did not fill, which may hold this very "
                 "mail; give the last day on which it learnt as learnt_until in its settings, so "
                 "that only later mail counts, or test it on live mail with spamlab serve.");
    control_withhold(control, results, CONCLUSIONS_ALL);
}

/* The judged mails at which it was seen to learn, in this run or an earlier one. */
static uint64_t count_self_taught(const struct results *results)
{
    const scope_t *scope = results->scope;
    g_autofree uint64_t *seen = mail_set_new(scope);
    struct full_row row;

    for (uint32_t run = 1; run <= scope->run->number; run++) {
        g_autoptr(full_scan_t) scan =
            full_scan_new(scope->txn, run, results->product->entry->product, scope->first);

        for (mail_id mail; full_scan_next(scan, &mail, &row) && mail <= scope->last;)
            if (row.code == CODE_SELF_TAUGHT)
                mail_set_put(seen, mail, true);
    }
    return mail_set_count_both(scope, seen, results->judged);
}

static void check_autolearn(fairness_t *fairness, const struct results *results)
{
    bool is_exposed =
        g_str_equal(results->product->shape.type, transport_words[TRANSPORT_RSPAMD]) &&
        !daemon_shape_read(results->product->entry->shape).is_own;
    uint64_t count = is_exposed ? count_self_taught(results) : 0;

    if (count == 0)
        return;
    struct control *control = control_add(fairness, "autolearn", results, (double)count);
    control_fail(control, "on mail that it taught itself",
                 "Learns from the mail that it scans, as its Bayes changed between two scans of "
                 "one mail. Leave out server; or turn its autolearn off, empty its memory, and "
                 "test it under a new name.");
    control_withhold(control, results, CONCLUSIONS_ALL);
}

void control_own_memory(fairness_t *fairness)
{
    for (guint i = 0; i < fairness->products->len; i++) {
        check_own_memory(fairness, fairness->products->pdata[i]);
        check_autolearn(fairness, fairness->products->pdata[i]);
    }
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
                     "Is a filter that learns, and was taught nothing. Begin a new run with %s.",
                     worded("--train", "training"));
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

/* A few mails may upset any learner. More, or a lesson in doubt, and the scores are not its own. */
static void check_lost_lessons(fairness_t *fairness, const struct full_result *result)
{
    const uint64_t *lessons = result->learning.results;
    uint64_t lost = lessons[LESSON_FAILED] + lessons[LESSON_UNCONFIRMED];
    uint64_t all = lost + lessons[LESSON_LEARNT] + lessons[LESSON_DECLINED];

    if (lessons[LESSON_UNCONFIRMED] == 0 && lost * 100 <= all)
        return;
    struct control *control = control_add(fairness, "lost_lessons", &result->results, (double)lost);
    control_fail(control, "with lessons lost",
                 "Of %" PRIu64 " lessons, %" PRIu64 " failed or were cut short by a stop. Mend the "
                 "cause, and begin a new run%s.",
                 all, lost, worded(" with --name", ""));
    control_withhold(control, &result->results, CONCLUSION_RANK);
}

void control_lessons(fairness_t *fairness)
{
    for (guint i = 0; i < fairness->products->len; i++) {
        check_lessons(fairness, fairness->products->pdata[i]);
        check_lost_lessons(fairness, fairness->products->pdata[i]);
    }
}
