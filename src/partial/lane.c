/* lane.c - which of a product's trials begin when, and when its work is done. */
#include "partial/lane.h"

#include "base/log.h"
#include "partial/judge.h"
#include "run/queue.h"
#include "store/names.h"

#include <inttypes.h>

#define RECHECK_PATIENCE MINUTE /* how long a run waits for a recheck */

enum {
    TRIALS_PER_TURN = 256, /* before the loop's other work gets its turn */
    MAX_PARSING = 32,
};

static bool next_recheck(const struct partial_lane *lane, txn_t *txn, struct recheck *recheck)
{
    return recheck_next(txn, lane->place.run, lane->place.product, recheck);
}

/* Live mail does not wait for tomorrow's quota: it is passed over. */
static bool must_rest(struct partial_lane *lane)
{
    return asker_is_cut_off(lane->asker) ||
           (!runner_run(lane->runner)->live && asker_is_spent(lane->asker));
}

static bool has_room(struct partial_lane *lane)
{
    bool parsers_busy =
        lane->parsing >= MAX_PARSING || (lane->parsing > 0 && link_source_is_busy(lane->links));

    return !parsers_busy && asker_has_room(lane->asker) && !outbox_is_full(lane->outbox) &&
           !must_rest(lane);
}

static void begin_rechecks(struct partial_lane *lane, txn_t *txn)
{
    usec_t now = wall_now();

    if (asker_is_spent(lane->asker))
        return;
    /* With none under way, start from the first again: some may have been put aside. */
    if (lane->rechecking == 0 && outbox_is_empty(lane->outbox))
        lane->last_recheck = (struct recheck){ 0 };
    for (struct recheck next = lane->last_recheck;
         next_recheck(lane, txn, &next) && next.due <= now && has_room(lane);) {
        lane->last_recheck = next;
        trial_begin_recheck(lane, txn, next);
        runner_set_aside(lane->runner, txn, next.mail);
    }
}

static bool next_mail(struct partial_lane *lane, txn_t *txn, mail_id *mail)
{
    struct trial trial;

    if (lane->put_aside->len > 0) {
        *mail = g_array_index(lane->put_aside, mail_id, 0);
        g_array_remove_index(lane->put_aside, 0);
        return true;
    }
    lane->exhausted = !queue_next(lane->queue, txn, &trial);
    *mail = lane->exhausted ? 0 : trial.mail;
    return !lane->exhausted;
}

static void begin_trials(struct partial_lane *lane, txn_t *txn)
{
    mail_id mail;

    for (int turn = 0; turn < TRIALS_PER_TURN; turn++) {
        if (!has_room(lane) || steady_now() < lane->resting_until || !next_mail(lane, txn, &mail))
            return;
        trial_begin(lane, txn, mail);
        runner_set_aside(lane->runner, txn, mail);
    }
    runner_wake(lane->runner);
}

static void send_results(struct partial_lane *lane, bool more_is_coming)
{
    if (lane->product->partial->daily_limit > 0)
        outbox_set_quota(lane->outbox, asker_quota(lane->asker));
    outbox_send(lane->outbox, more_is_coming);
}

void partial_lane_pump(struct partial_lane *lane, txn_t *txn)
{
    if (!lane->retired) {
        health_watch_poll(lane->watch);
        begin_rechecks(lane, txn);
        begin_trials(lane, txn);
    }
    send_results(lane, lane->open.length > 0 || !lane->exhausted);
}

static bool has_work(struct partial_lane *lane, txn_t *txn)
{
    struct recheck first = { 0 };

    if (lane->retired || must_rest(lane))
        return false;
    return !lane->exhausted || lane->put_aside->len > 0 ||
           (!asker_is_spent(lane->asker) && next_recheck(lane, txn, &first) &&
            first.due <= wall_now() + RECHECK_PATIENCE);
}

bool partial_lane_finished(struct partial_lane *lane, txn_t *txn)
{
    if (lane->open.length > 0 || has_work(lane, txn) || !health_watch_conclude(lane->watch))
        return false;
    send_results(lane, false);
    return outbox_is_empty(lane->outbox);
}

static uint64_t backlog(struct partial_lane *lane, txn_t *txn)
{
    return queue_length(lane->queue, txn) + lane->put_aside->len + lane->open.length -
           lane->rechecking + outbox_length(lane->outbox);
}

void partial_lane_status(struct partial_lane *lane, txn_t *txn, struct product_status *status)
{
    status->backlog = backlog(lane, txn);
    status->backlog_kind = BACKLOG_WHOLE;
    if (lane->asker)
        asker_status(lane->asker, status);
    health_watch_status(lane->watch, status);
}

void partial_lane_tell_rest(struct partial_lane *lane, txn_t *txn)
{
    uint64_t pending = backlog(lane, txn);
    struct recheck first = { 0 };

    if (pending > 0 && asker_is_cut_off(lane->asker)) {
        GError *error = NULL;

        fail(&error, "%s: %s; %" PRIu64 " trials stay pending for a later run", lane->product->name,
             cause_text(CAUSE_NO_RESOLVER), pending);
        runner_fail_in_the_end(lane->runner, error);
    } else if (pending > 0) {
        log_warning("%s: its quota is used up; %" PRIu64 " trials stay pending for a later run",
                    lane->product->name, pending);
    }
    if (next_recheck(lane, txn, &first)) {
        g_autofree char *when = time_format(first.due);

        log_note("%s: run again from %s on, to recheck the spam that it missed",
                 lane->product->name, when);
    }
}

/* The answers of this run's earlier sessions may still serve. */
static void recall_answers(struct partial_lane *lane, txn_t *txn)
{
    g_autoptr(partial_scan_t) scan = partial_scan_new(txn, lane->place.run, lane->place.product, 0);
    const struct partial_product *product = lane->product->partial;
    usec_t oldest = wall_now() - product->reuse;
    struct partial_row row;

    for (mail_id mail; partial_scan_next(scan, &mail, &row);) {
        if (row.asked_at < oldest || (row.flags & PARTIAL_VOIDED))
            continue;

        struct evidence *evidence = evidence_read(lane->reader, txn, mail, &row);
        for (size_t i = 0; i < evidence->count && evidence->lookups[i].round == 0; i++) {
            struct lookup *lookup = &evidence->lookups[i];

            lookup->stretch = row.asked.first;
            lookup->finding = judge_reply(product, &lookup->reply);
            asker_remember(lane->asker, lookup);
        }
    }
}

static bool is_answered(txn_t *txn, struct trial trial)
{
    struct partial_row row;

    return partial_row_get(txn, trial, &row) && row.outcome != PARTIAL_UNANSWERED;
}

/* Under a quota the mail that gets its turn must be a fair sample; otherwise order is free. */
static struct queue *open_queue(struct runner *runner, txn_t *txn, const struct product *product)
{
    const char *redo = runner_request(runner)->redo;
    bool redoes = redo && g_ascii_strcasecmp(redo, partial_outcome_words[PARTIAL_UNANSWERED]) == 0;
    bool is_slow = product->partial->daily_limit > 0 || product->partial->interval > 0;

    return queue_new(runner, txn, product, is_slow ? QUEUE_SHUFFLED : QUEUE_BY_ID,
                     redoes ? is_answered : partial_row_exists);
}

struct partial_lane *partial_lane_new(struct runner *runner, txn_t *txn,
                                      const struct product *product, struct link_source *links,
                                      GError **error)
{
    uint16_t number = name_find(txn, NAME_PRODUCT, product->name);
    uint32_t today = (uint32_t)(wall_now() / DAY);
    struct quota quota = { today, quota_used(txn, number, today) };
    struct asker *asker = asker_new(runner_base(runner), product, quota, error);

    if (!asker)
        return NULL;

    struct partial_lane *lane = g_new(struct partial_lane, 1);
    *lane = (struct partial_lane){
        .settings = settings_ref(runner_settings(runner)),
        .queue = open_queue(runner, txn, product),
        .runner = runner,
        .product = product,
        .place = { runner_run(runner)->number, number, 0 },
        .links = links,
        .finder = item_finder_new(runner_settings(runner), product),
        .asker = asker,
        .watch = health_watch_new(runner, txn, product, number, asker),
        .outbox = outbox_new(runner, number, product->fingerprint),
        .reader = evidence_reader_new(),
        .put_aside = g_array_new(false, false, sizeof(mail_id)),
    };
    if (product->partial->reuse > 0)
        recall_answers(lane, txn);
    return lane;
}

void partial_lane_stop(struct partial_lane *lane)
{
    send_results(lane, false);
    g_clear_pointer(&lane->asker, asker_free);
}

void partial_lane_free(struct partial_lane *lane)
{
    asker_free(lane->asker);
    trials_drop(lane);
    health_watch_free(lane->watch);
    outbox_free(lane->outbox);
    queue_free(lane->queue);
    item_finder_free(lane->finder);
    evidence_reader_free(lane->reader);
    g_array_unref(lane->put_aside);
    settings_unref(lane->settings);
    g_free(lane);
}
