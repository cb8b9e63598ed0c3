/* trial.c - takes one trial from mail to items to lookups to the outbox. */
#include "partial/lane.h"

#include "base/category.h"
#include "base/log.h"
#include "partial/judge.h"
#include "partial/lookup_types.h"
#include "partial/sample.h"
#include "store/names.h"

#include <math.h>

struct open_trial {
    GList link;
    struct partial_lane *lane;
    mail_id mail;
    bool is_spam;
    usec_t deadline;        /* for the first lookups about a live mail; else 0 */
    struct recheck recheck; /* zeros in the first round */
    size_t first;           /* of this round's lookups */
    struct mail_items items;
    struct partial_row row;
};

static void trial_close(struct open_trial *trial)
{
    struct partial_lane *lane = trial->lane;

    lane->rechecking -= trial->recheck.mail != 0;
    g_queue_unlink(&lane->open, &trial->link);
    mail_items_clear(&trial->items);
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

/* Until when a cache on the way may repeat one of this round's replies. Counted in whole seconds,
 * a lifetime may be up to one longer than it says. */
static usec_t cached_until(const struct open_trial *trial)
{
    const struct lookup_ops *ops = lookup_ops_of(trial->lane->product->partial->type);
    const struct inquiry *inquiry = &trial->items.inquiry;
    usec_t longest = 0;

    for (size_t i = trial->first; ops->lifetime && i < inquiry->count; i++) {
        usec_t lifetime = ops->lifetime(&inquiry->lookups[i].reply);

        longest = MAX(longest, lifetime);
    }
    return longest > 0 ? wall_now() + longest + SECOND : 0;
}

/* An answer that may be the cached one would show nothing of the list, so a recheck waits for it
 * to expire. */
static void plan_recheck(const struct open_trial *trial)
{
    const struct partial_product *product = trial->lane->product->partial;
    const struct partial_row *row = &trial->row;

    if (!trial->is_spam || product->allowlist || row->outcome != PARTIAL_CLEAR ||
        (row->flags & PARTIAL_LISTED_LATER))
        return;

    unsigned round = trial->items.inquiry.lookups[trial->first].round;
    if (round >= product->recheck->len)
        return;

    usec_t due = row->asked_at + g_array_index(product->recheck, usec_t, round);
    usec_t fresh = cached_until(trial);
    outbox_add_recheck(trial->lane->outbox, (struct recheck){ MAX(due, fresh), trial->mail });
}

static void settle(struct open_trial *trial)
{
    struct partial_lane *lane = trial->lane;
    bool is_new = trial->recheck.mail == 0;

    trial->items.evidence.count = trial->items.inquiry.count;
    trial->items.evidence.lookups = trial->items.inquiry.lookups;
    judge_partial_trial(lane->product->partial, &trial->items.evidence, &trial->row);
    outbox_add_trial(lane->outbox, trial->mail, &trial->row, &trial->items.evidence, is_new);
    if (!is_new)
        outbox_drop_recheck(lane->outbox, trial->recheck);
    plan_recheck(trial);
    trial_close(trial);
}

/* Lists grow by the minute, so a later answer would be to another question. */
static void pass_over(struct open_trial *trial, enum cause cause)
{
    trial->row.passed_over = (uint8_t)cause;
    trial->row.asked_at = wall_now();
    settle(trial);
}

static void on_answered(struct inquiry *inquiry)
{
    struct open_trial *trial = inquiry->context;
    struct stretches stretches = { UINT32_MAX, health_watch_stretch(trial->lane->watch) };
    enum cause kept_back = inquiry_kept_back(inquiry, trial->first);
    usec_t asked_at = wall_now();

    runner_wake(trial->lane->runner);
    if (kept_back == CAUSE_OVER_QUOTA && trial->deadline) {
        pass_over(trial, CAUSE_NOT_SAMPLED);
        return;
    }
    if (kept_back != CAUSE_NONE) {
        put_aside(trial);
        return;
    }
    for (size_t i = trial->first; i < inquiry->count; i++) {
        const struct lookup *lookup = &inquiry->lookups[i];

        stretches.first = MIN(stretches.first, lookup->stretch);
        if (!lookup->reused)
            asked_at = MIN(asked_at, lookup->asked_at);
        if (trial->deadline && lookup->asked_at > trial->deadline)
            trial->row.passed_over = CAUSE_TOO_LATE;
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

    if (trial->items.inquiry.count == 0) {
        trial->row.asked_at = wall_now();
        settle(trial);
        return;
    }
    health_watch_expect(lane->watch, trial->items.inquiry.count - trial->first);
    asker_ask(lane->asker, &trial->items.inquiry, trial->first,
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
        items_add_links(lane->finder, &trial->items, links);
    else
        trial->items.evidence.problem = inquiry_keep(&trial->items.inquiry, span_of(problem)).data;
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
        .items.inquiry = { .done = on_answered, .context = trial },
    };
    g_queue_push_tail_link(&lane->open, &trial->link);
    return trial;
}

/* A feed with a pace holds its mail back from all products alike, which makes none of them late. */
static usec_t deadline_of(const struct partial_lane *lane, txn_t *txn, mail_id mail)
{
    struct mail_row row = mail_row_get(txn, mail);
    const struct feed *feed =
        settings_feed(runner_settings(lane->runner), name_of(txn, NAME_FEED, row.feed));

    return (feed->pace > 0 ? wall_now() : row.arrived) + lane->product->partial->ask_within;
}

/* What a mail costs is taken from what the product was sent, with its retries and test points. */
static bool is_in_sample(struct partial_lane *lane, txn_t *txn, mail_id mail)
{
    const struct partial_product *product = lane->product->partial;
    usec_t now = wall_now();

    if (asker_is_spent(lane->asker))
        return false;
    if (isinf(requests_per_day(product)))
        return true;

    double cost =
        (double)(asker_requests(lane->asker) + lane->open.length) / (double)(lane->sampled + 1);
    double share =
        sample_share(product, cost * mails_per_day(txn, now), asker_quota(lane->asker).used, now);
    bool is_in = sample_holds(runner_settings(lane->runner)->seed, mail, share);

    lane->sampled += is_in;
    return is_in;
}

/* False if that has ended the trial. */
static bool admit_live(struct open_trial *trial, txn_t *txn)
{
    struct partial_lane *lane = trial->lane;

    trial->deadline = deadline_of(lane, txn, trial->mail);

    enum cause cause = wall_now() > trial->deadline            ? CAUSE_TOO_LATE
                       : !is_in_sample(lane, txn, trial->mail) ? CAUSE_NOT_SAMPLED
                                                               : CAUSE_NONE;
    if (cause == CAUSE_NONE)
        return true;
    /* A failure that is being redone stands, if no verdict can take its place. */
    if (!txn_check(txn, NULL) ||
        partial_row_exists(txn,
                           (struct trial){ lane->place.run, lane->place.product, trial->mail }))
        trial_close(trial);
    else
        pass_over(trial, cause);
    return false;
}

void trial_begin(struct partial_lane *lane, txn_t *txn, mail_id mail)
{
    struct open_trial *trial = trial_open(lane, txn, mail);

    if (runner_run(lane->runner)->live && !admit_live(trial, txn))
        return;
    items_add_envelope(lane->finder, &trial->items, txn, mail);
    trial->row.flags = trial->items.flags;
    if (!txn_check(txn, NULL)) {
        trial_close(trial);
    } else if (trial->items.needs_links) {
        lane->parsing++;
        link_source_get(lane->links, txn, mail, on_links, trial);
    } else {
        ask(trial);
    }
}

void trial_begin_recheck(struct partial_lane *lane, txn_t *txn, struct recheck recheck)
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
    trial->items.evidence.over_limit = old->over_limit;
    trial->items.evidence.parser_limits = old->parser_limits;
    for (size_t i = 0; i < old->count; i++)
        inquiry_add(&trial->items.inquiry, &old->lookups[i]);
    for (size_t i = 0; i < old->count && old->lookups[i].round == 0; i++)
        inquiry_add(&trial->items.inquiry, &(struct lookup){ .item = old->lookups[i].item,
                                                             .plain = old->lookups[i].plain,
                                                             .source = old->lookups[i].source,
                                                             .round = round });
    ask(trial);
}

void trials_drop(struct partial_lane *lane)
{
    while (lane->open.head)
        trial_close(lane->open.head->data);
}
