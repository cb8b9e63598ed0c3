/* trial.c - takes one trial from mail to items to lookups to the outbox. */
#include "partial/lane.h"

#include "base/category.h"
#include "base/log.h"
#include "partial/judge.h"
#include "partial/lookup_types.h"

struct open_trial {
    GList link;
    struct trial_pool *pool;
    mail_id mail;
    bool is_spam;
    struct recheck recheck; /* zeros in the first round */
    size_t first;           /* of this round's lookups */
    struct mail_items items;
    struct partial_row row;
};

static void trial_close(struct open_trial *trial)
{
    struct trial_pool *pool = trial->pool;

    pool->rechecking -= trial->recheck.mail != 0;
    g_queue_unlink(&pool->open, &trial->link);
    mail_items_clear(&trial->items);
    g_free(trial);
}

static void put_aside(struct open_trial *trial)
{
    if (trial->recheck.mail == 0) /* a recheck is still in the store */
        g_array_append_val(trial->pool->put_aside, trial->mail);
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
    const struct lookup_ops *ops = lookup_ops_of(trial->pool->product->partial->type);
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
    const struct partial_product *product = trial->pool->product->partial;
    const struct partial_row *row = &trial->row;

    if (!trial->is_spam || product->allowlist || row->outcome != PARTIAL_CLEAR ||
        (row->flags & PARTIAL_LISTED_LATER))
        return;

    unsigned round = trial->items.inquiry.lookups[trial->first].round;
    if (round >= product->recheck->len)
        return;

    usec_t due = row->asked_at + g_array_index(product->recheck, usec_t, round);
    usec_t fresh = cached_until(trial);
    outbox_add_recheck(trial->pool->outbox, (struct recheck){ MAX(due, fresh), trial->mail });
}

static void settle(struct open_trial *trial)
{
    struct trial_pool *pool = trial->pool;
    bool is_new = trial->recheck.mail == 0;

    trial->items.evidence.count = trial->items.inquiry.count;
    trial->items.evidence.lookups = trial->items.inquiry.lookups;
    judge_partial_trial(pool->product->partial, &trial->items.evidence, &trial->row);
    outbox_add_trial(pool->outbox, trial->mail, &trial->row, &trial->items.evidence, is_new);
    if (!is_new)
        outbox_drop_recheck(pool->outbox, trial->recheck);
    plan_recheck(trial);
    trial_close(trial);
}

static void on_answered(struct inquiry *inquiry)
{
    struct open_trial *trial = inquiry->context;
    struct stretches stretches = { UINT32_MAX, health_watch_stretch(trial->pool->watch) };
    usec_t asked_at = wall_now();

    runner_wake(trial->pool->runner);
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
    struct trial_pool *pool = trial->pool;

    if (trial->items.inquiry.count == 0) {
        trial->row.asked_at = wall_now();
        settle(trial);
        return;
    }
    health_watch_expect(pool->watch, trial->items.inquiry.count - trial->first);
    asker_ask(pool->asker, &trial->items.inquiry, trial->first,
              trial->first > 0 ? ASK_AFRESH : ASK_ITEMS);
}

static void on_links(enum parse_result result, const struct links *links, const char *problem,
                     void *context)
{
    struct open_trial *trial = context;
    struct trial_pool *pool = trial->pool;

    pool->parsing--;
    runner_wake(pool->runner);
    if (result == PARSE_OUR_FAULT) {
        if (steady_now() >= pool->resting_until)
            log_warning("%s must wait: %s", pool->product->name, problem);
        pool->resting_until = steady_now() + 2 * SECOND;
        put_aside(trial);
        return;
    }
    if (result == PARSE_DONE)
        items_add_links(pool->finder, &trial->items, links);
    else
        trial->items.evidence.problem = inquiry_keep(&trial->items.inquiry, span_of(problem)).data;
    ask(trial);
}

static struct open_trial *trial_open(struct trial_pool *pool, txn_t *txn, mail_id mail)
{
    struct open_trial *trial = g_new(struct open_trial, 1);

    *trial = (struct open_trial){
        .link.data = trial,
        .pool = pool,
        .mail = mail,
        .is_spam = pool->product->partial->recheck->len > 0 &&
                   categories_have(mail_row_get(txn, mail).categories, CATEGORY_SPAM),
        .items.inquiry = { .done = on_answered, .context = trial },
    };
    g_queue_push_tail_link(&pool->open, &trial->link);
    return trial;
}

void trial_begin(struct trial_pool *pool, txn_t *txn, mail_id mail)
{
    struct open_trial *trial = trial_open(pool, txn, mail);

    items_add_envelope(pool->finder, &trial->items, txn, mail);
    trial->row.flags = trial->items.flags;
    if (!txn_check(txn, NULL)) {
        trial_close(trial);
    } else if (trial->items.needs_links) {
        pool->parsing++;
        link_source_get(pool->links, txn, mail, on_links, trial);
    } else {
        ask(trial);
    }
}

void trial_begin_recheck(struct trial_pool *pool, txn_t *txn, struct recheck recheck)
{
    struct trial key = { pool->place.run, pool->place.product, recheck.mail };
    struct partial_row row;

    partial_row_get(txn, key, &row);
    const struct evidence *old = evidence_read(pool->reader, txn, key.mail, &row);
    unsigned round = rounds_due(pool->product->partial->recheck, wall_now() - row.asked_at);
    if (row.outcome != PARTIAL_CLEAR || old->count == 0 ||
        round <= old->lookups[old->count - 1].round) {
        outbox_drop_recheck(pool->outbox, recheck);
        return;
    }

    struct open_trial *trial = trial_open(pool, txn, key.mail);
    pool->rechecking++;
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

void trials_drop(struct trial_pool *pool)
{
    while (pool->open.head)
        trial_close(pool->open.head->data);
}
