/* partial_lane.c - takes a product's trials from mail to items to lookups to the store. */
#include "run/partial_lane.h"

#include "base/category.h"
#include "base/log.h"
#include "judge/partial.h"
#include "run/health_watch.h"
#include "run/mail_items.h"
#include "run/partial_outbox.h"
#include "run/queue.h"
#include "store/names.h"

#include <inttypes.h>

#define RECHECK_PATIENCE MINUTE /* how long a run waits for a recheck */

enum {
    TRIALS_PER_TURN = 256, /* before the loop's other work gets its turn */
    MAX_PARSING = 64,
};

struct partial_lane {
    struct runner *runner;
    settings_t *settings;
    const struct product *product;
    struct trial place; /* its run and product */
    struct link_source *links;

    struct queue *queue;
    struct item_finder *finder;
    struct asker *asker;
    struct health_watch *watch;
    struct outbox *outbox;
    evidence_reader_t *reader;

    GQueue open; /* of struct open_trial */
    unsigned parsing, rechecking;
    GArray *put_aside; /* of mail_id: given by the queue, but kept back by the quota or the lab */
    usec_t resting_until;
    struct recheck last_recheck;
    bool exhausted, retired;
};

struct open_trial {
    GList link;
    struct partial_lane *lane;
    mail_id mail;
    bool is_spam;
    struct recheck recheck; /* zeros in the first round */
    size_t first;           /* of this round's lookups */
    struct inquiry inquiry;
    struct evidence evidence;
    struct partial_row row;
};

static void trial_close(struct open_trial *trial)
{
    struct partial_lane *lane = trial->lane;

    lane->rechecking -= trial->recheck.mail != 0;
    g_queue_unlink(&lane->open, &trial->link);
    inquiry_clear(&trial->inquiry);
    g_free(trial);
}

static void put_aside(struct open_trial *trial)
{
    if (trial->recheck.mail == 0) /* a recheck is still in the store */
        g_array_append_val(trial->lane->put_aside, trial->mail);
    trial_close(trial);
}

/* How many of the product's rechecks have come due for a trial that was asked so long ago. */
static unsigned rounds_due(const GArray *waits, usec_t elapsed)
{
    unsigned round = 0;

    while (round < waits->len && g_array_index(waits, usec_t, round) <= elapsed)
        round++;
    return round;
}

static void plan_recheck(const struct open_trial *trial)
{
    const struct partial_product *product = trial->lane->product->partial;
    const struct partial_row *row = &trial->row;

    if (!trial->is_spam || product->allowlist || row->outcome != PARTIAL_CLEAR ||
        (row->flags & PARTIAL_LISTED_LATER))
        return;

    unsigned round = trial->inquiry.lookups[trial->first].round;
    if (round < product->recheck->len)
        outbox_add_recheck(trial->lane->outbox,
                           (struct recheck){
                               row->asked_at + g_array_index(product->recheck, usec_t, round),
                               trial->mail,
                           });
}

static void settle(struct open_trial *trial)
{
    struct partial_lane *lane = trial->lane;
    bool is_new = trial->recheck.mail == 0;

    trial->evidence.count = trial->inquiry.count;
    trial->evidence.lookups = trial->inquiry.lookups;
    judge_partial_trial(lane->product->partial, &trial->evidence, &trial->row);
    outbox_add_trial(lane->outbox, trial->mail, &trial->row, &trial->evidence, is_new);
    if (!is_new)
        outbox_drop_recheck(lane->outbox, trial->recheck);
    plan_recheck(trial);
    trial_close(trial);
}

static void on_answered(struct inquiry *inquiry)
{
    struct open_trial *trial = inquiry->context;
    struct stretches stretches = { UINT32_MAX, health_watch_stretch(trial->lane->watch) };
    usec_t asked_at = wall_now();

    runner_wake(trial->lane->runner);
    for (size_t i = trial->first; i < inquiry->count; i++) {
        const struct lookup *lookup = &inquiry->lookups[i];

        if (lookup->finding.cause == CAUSE_OVER_QUOTA) {
            put_aside(trial);
            return;
        }
        stretches.first = MIN(stretches.first, lookup->stretch);
        if (!lookup->reused)
            asked_at = MIN(asked_at, lookup->asked_at);
    }
    if (trial->first > 0) {
        trial->row.rechecked = stretches;
    } else {
        trial->row.asked = stretches;
        trial->row.asked_at = asked_at;
    }
    settle(trial);
}

static void ask(struct open_trial *trial)
{
    struct partial_lane *lane = trial->lane;

    if (trial->inquiry.count == 0) {
        trial->row.asked_at = wall_now();
        settle(trial);
        return;
    }
    health_watch_expect(lane->watch, trial->inquiry.count - trial->first);
    asker_ask(lane->asker, &trial->inquiry, trial->first,
              trial->first > 0 ? ASK_AFRESH : ASK_ITEMS);
}

static void on_links(enum parse_result result, const struct links *links, const char *problem,
                     void *context)
{
    struct open_trial *trial = context;
    struct partial_lane *lane = trial->lane;

    lane->parsing--;
    runner_wake(lane->runner);
    if (result == PARSE_OUR_FAULT) {
        if (steady_now() >= lane->resting_until)
            log_warning("%s must wait: %s", lane->product->name, problem);
        lane->resting_until = steady_now() + 2 * SECOND;
        put_aside(trial);
        return;
    }
    if (result == PARSE_DONE)
        items_add_links(lane->finder, &trial->inquiry, &trial->evidence, links);
    else
        trial->evidence.problem = inquiry_keep(&trial->inquiry, span_of(problem)).data;
    ask(trial);
}

static struct open_trial *trial_open(struct partial_lane *lane, txn_t *txn, mail_id mail)
{
    struct open_trial *trial = g_new(struct open_trial, 1);

    *trial = (struct open_trial){
        .link.data = trial,
        .lane = lane,
        .mail = mail,
        .is_spam = lane->product->partial->recheck->len > 0 &&
                   categories_have(mail_row_get(txn, mail).categories, CATEGORY_SPAM),
        .inquiry = { .done = on_answered, .context = trial },
    };
    g_queue_push_tail_link(&lane->open, &trial->link);
    return trial;
}

static void begin_trial(struct partial_lane *lane, txn_t *txn, mail_id mail)
{
    const struct partial_product *product = lane->product->partial;
    struct open_trial *trial = trial_open(lane, txn, mail);

    items_add_envelope(lane->finder, &trial->inquiry, &trial->evidence, txn, mail);
    if (!txn_check(txn, NULL)) {
        trial_close(trial);
    } else if (items_need_links(product)) {
        lane->parsing++;
        link_source_get(lane->links, txn, mail, on_links, trial);
    } else {
        ask(trial);
    }
}

/* Rounds that the lab slept through are made up for by one. */
static void begin_recheck(struct partial_lane *lane, txn_t *txn, struct recheck recheck)
{
    struct trial key = { lane->place.run, lane->place.product, recheck.mail };
    struct partial_row row;

    partial_row_get(txn, key, &row);
    const struct evidence *old = evidence_read(lane->reader, txn, key.mail, &row);
    unsigned round = rounds_due(lane->product->partial->recheck, wall_now() - row.asked_at);
    if (row.outcome != PARTIAL_CLEAR || old->count == 0 ||
        round <= old->lookups[old->count - 1].round) {
        outbox_drop_recheck(lane->outbox, recheck);
        return;
    }

    struct open_trial *trial = trial_open(lane, txn, key.mail);
    lane->rechecking++;
    trial->recheck = recheck;
    trial->row = row;
    trial->first = old->count;
    trial->evidence.over_limit = old->over_limit;
    trial->evidence.parser_limits = old->parser_limits;
    for (size_t i = 0; i < old->count; i++)
        inquiry_add(&trial->inquiry, &old->lookups[i]);
    for (size_t i = 0; i < old->count && old->lookups[i].round == 0; i++)
        inquiry_add(&trial->inquiry, &(struct lookup){ .item = old->lookups[i].item,
                                                       .source = old->lookups[i].source,
                                                       .round = round });
    ask(trial);
}

static bool next_recheck(const struct partial_lane *lane, txn_t *txn, struct recheck *recheck)
{
    return recheck_next(txn, lane->place.run, lane->place.product, recheck);
}

static bool has_room(struct partial_lane *lane)
{
    bool parsers_busy =
        lane->parsing >= MAX_PARSING || (lane->parsing > 0 && link_source_is_busy(lane->links));

    return !parsers_busy && asker_has_room(lane->asker) && !outbox_is_full(lane->outbox) &&
           !asker_is_spent(lane->asker);
}

static void begin_rechecks(struct partial_lane *lane, txn_t *txn)
{
    usec_t now = wall_now();

    /* Those before the last one are now either gone from the store, or were put aside. */
    if (lane->rechecking == 0 && outbox_is_empty(lane->outbox))
        lane->last_recheck = (struct recheck){ 0 };
    for (struct recheck next = lane->last_recheck;
         next_recheck(lane, txn, &next) && next.due <= now && has_room(lane);) {
        lane->last_recheck = next;
        begin_recheck(lane, txn, next);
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
        begin_trial(lane, txn, mail);
    }
    runner_wake(lane->runner);
}

static void send_results(struct partial_lane *lane, bool at_once)
{
    if (lane->product->partial->daily_limit > 0)
        outbox_set_quota(lane->outbox, asker_quota(lane->asker));
    outbox_send(lane->outbox, at_once);
}

void partial_lane_pump(struct partial_lane *lane, txn_t *txn)
{
    if (!lane->retired) {
        health_watch_poll(lane->watch);
        begin_rechecks(lane, txn);
        begin_trials(lane, txn);
    }
    send_results(lane, false);
}

static bool has_work(struct partial_lane *lane, txn_t *txn)
{
    struct recheck first = { 0 };

    if (lane->retired || asker_is_spent(lane->asker))
        return false;
    return !lane->exhausted || lane->put_aside->len > 0 ||
           (next_recheck(lane, txn, &first) && first.due <= wall_now() + RECHECK_PATIENCE);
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
    if (lane->asker)
        asker_status(lane->asker, status);
    health_watch_status(lane->watch, status);
}

void partial_lane_tell_rest(struct partial_lane *lane, txn_t *txn)
{
    uint64_t pending = backlog(lane, txn);
    struct recheck first = { 0 };

    if (pending > 0) {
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
    const char *redo = runner->request->redo;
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
    struct asker *asker = asker_new(runner->base, product, quota, error);

    if (!asker)
        return NULL;

    struct partial_lane *lane = g_new(struct partial_lane, 1);
    *lane = (struct partial_lane){
        .runner = runner,
        .settings = settings_ref(runner->settings),
        .product = product,
        .place = { runner->run->number, number, 0 },
        .links = links,
        .queue = open_queue(runner, txn, product),
        .finder = item_finder_new(runner->settings, product->partial),
        .asker = asker,
        .watch = health_watch_new(runner, txn, product, number, asker),
        .outbox = outbox_new(runner, number),
        .reader = evidence_reader_new(),
        .put_aside = g_array_new(false, false, sizeof(mail_id)),
    };
    if (product->partial->reuse > 0)
        recall_answers(lane, txn);
    return lane;
}

const struct product *partial_lane_product(const struct partial_lane *lane)
{
    return lane->product;
}

void partial_lane_retire(struct partial_lane *lane)
{
    lane->retired = true;
}

void partial_lane_stop(struct partial_lane *lane)
{
    send_results(lane, true);
    g_clear_pointer(&lane->asker, asker_free);
}

void partial_lane_free(struct partial_lane *lane)
{
    asker_free(lane->asker);
    while (lane->open.head)
        trial_close(lane->open.head->data);
    health_watch_free(lane->watch);
    outbox_free(lane->outbox);
    queue_free(lane->queue);
    item_finder_free(lane->finder);
    evidence_reader_free(lane->reader);
    g_array_unref(lane->put_aside);
    settings_unref(lane->settings);
    g_free(lane);
}
