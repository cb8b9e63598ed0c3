/* report.c - everything that a report says of full solutions, before it has a format. */
#include "report/full/report.h"

#include <math.h>

#include "conf/shape.h"
#include "report/figure.h"
#include "report/full/learning.h"
#include "store/trials/journal.h"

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

static struct candidate candidate_of(const struct full_result *result)
{
    const char *obstacle = results_obstacle(&result->results);

    if (!obstacle && result->learning.is_trained)
        obstacle = "that of a trained filter";
    return (struct candidate){ &result->results.all.tally, &result->delay, obstacle };
}

static struct full_result *result_new(const scope_t *scope, const struct scope_product *product,
                                      usec_t *delays)
{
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
    result->results.barred = learning_obstacle(&result->learning, &result->results);

    struct candidate candidate = candidate_of(result);

    result->award = award_earned(scope->method, &candidate);
    return result;
}

static void result_free(void *data)
{
    results_clear(data);
    g_free(data);
}

char **full_result_lacks(const struct full_result *result, const struct award *award)
{
    struct candidate candidate = candidate_of(result);

    return award_lacks(award, result->results.scope->method, &candidate);
}

static char *flag_causes(const struct full_result *result)
{
    GString *causes = g_string_new(NULL);

    causes_add(causes, result->outcomes[FULL_UNDELIVERED], "undelivered");
    causes_add(causes, result->outcomes[FULL_UNSCANNED], "unscanned");
    for (int cause = REJECTION_POLICY + 1; cause < REJECTION_CAUSE_COUNT; cause++) {
        g_autofree char *text =
            g_strdup_printf("rejected with a reply that blames %s", rejection_cause_words[cause]);
        uint64_t count = 0;

        for (int step = 0; step < REJECTION_STEPS; step++)
            count += result->rejections[step][cause];
        causes_add(causes, count, text);
    }
    causes_add(causes, result->outcomes[FULL_PENDING], "pending");
    return g_string_free(causes, FALSE);
}

static void warn_of_marks(GPtrArray *warnings, const struct full_result *result)
{
    const struct results *results = &result->results;
    const struct tally *tally = &results->all.tally;
    const uint64_t *outcomes = result->outcomes;
    uint64_t unmarked = outcomes[FULL_PASSED] + outcomes[FULL_UNSCANNED];
    const struct product *settings = results->product->settings;
    bool blocks_otherwise =
        outcomes[FULL_REJECTED] + outcomes[FULL_BOUNCED] + outcomes[FULL_VANISHED] > 0;
    bool should_mark = !blocks_otherwise || (settings && settings->full->spam_if->len > 0);

    if (settings && full_gives_own_verdict(settings->full) && isnan(settings->full->threshold))
        return;
    if (outcomes[FULL_MARKED] == 0 && unmarked > 0 && should_mark &&
        tally_spam(tally).blocked < tally_spam(tally).total)
        warn(warnings, "marked_nothing", results,
             "Marked nothing as spam. If its spam_if rule is wrong, mend it; nothing needs to be "
             "sent again.");
    if (outcomes[FULL_MARKED] > 0 && unmarked == 0 && tally_legitimate(tally).total > 0)
        warn(warnings, "marked_everything", results,
             "Marked everything that came back as spam. If its spam_if rule is wrong, mend it; "
             "nothing needs to be sent again.");
    if (outcomes[FULL_PASSED] > 0 && settings != NULL && !full_shows_scan(settings->full))
        warn(warnings, "no_scanned_if", results,
             "No scanned_if rule is set, so mail that was let through unscanned counts as passed.");
}

static void warn_of_product(GPtrArray *warnings, const struct full_result *result)
{
    const struct results *results = &result->results;
    g_autofree char *causes = flag_causes(result);

    warn_of_results(warnings, results, causes);
    if (result->legitimate_vanished > 0)
        warn(warnings, "ham_vanished", results,
             "%s vanished, which counts as blocked. A quarantine does that, but so does a broken "
             "route from the product to the back end.",
             figure_counted(result->legitimate_vanished, "legitimate mail").str);
    if (result->late > 0)
        warn(warnings, "late", results, "%s came back only after the deadline.",
             figure_counted(result->late, "mail").str);
    if (result->old_mail > 0 &&
        g_strcmp0(shape_value(results->scope->run->shape, "renew_date"), "true") != 0)
        warn(warnings, "old_mail", results,
             "Was sent mail that was more than a day old. The copy bears the time of its first "
             "arrival, but a filter that goes by its own clock may still hold its age against it.");
    warn_of_learning(warnings, result);
    if (!results->barred)
        warn_of_marks(warnings, result);
}

static void warn_of_little_ham(full_report_t *report)
{
    const method_t *method = report->scope->method;
    uint64_t needed = award_ham_needed(method);

    for (guint i = 0; i < report->ranking.products->len; i++) {
        const struct results *results = report->ranking.products->pdata[i];
        uint64_t ham = tally_ham(&results->all.tally, method).total;

        if (ham > 0 && ham < needed)
            warn(report->warnings, "too_little_ham", results,
                 "Too little ham to support an award: %s, where even a faultless product needs %s "
                 "to show that its false positive rate is low enough.",
                 figure_counted(ham, "mail").str, figure_count(needed).str);
    }
}

static void add_warnings(full_report_t *report)
{
    for (guint i = 0; i < report->ranking.products->len; i++)
        warn_of_product(report->warnings, report->ranking.products->pdata[i]);
    if (report->unmatched > 0)
        warn(report->warnings, "unmatched", NULL,
             "%s at the back end matched no trial. A product may be removing the Received header "
             "that holds the id.",
             figure_counted(report->unmatched, "mail").str);
    warn_of_little_ham(report);
}

full_report_t *full_report_new(const scope_t *scope, const struct report_options *options)
{
    full_report_t *report = g_new0(full_report_t, 1);
    g_autofree usec_t *delays = g_new(usec_t, scope->counts[STANDING_SCORED] + 1);

    report->scope = scope;
    report->ranking = ranking_new(result_free);
    for (guint i = 0; i < scope->products->len; i++)
        g_ptr_array_add(report->ranking.products,
                        result_new(scope, scope->products->pdata[i], delays));
    ranking_settle(&report->ranking);
    if (!scope_is_for_outsiders(scope))
        report->unmatched = stray_count(scope->txn, scope->run->number);
    report->warnings = warnings_new(scope, options);
    add_warnings(report);
    return report;
}

void full_report_free(full_report_t *report)
{
    ranking_clear(&report->ranking);
    g_ptr_array_unref(report->warnings);
    g_free(report);
}
