/* queue.c - a walk over the stored mail, or over the live order, that skips what is known. */
#include "run/queue.h"

#include "base/shuffle.h"
#include "store/mail/damage.h"
#include "store/names.h"
#include "store/trials/live.h"

enum {
    MARK_STEP = 1000
};

struct queue {
    struct runner *runner;
    entry_t *entry;
    trial_known_fn *known;
    uint64_t position; /* how many places have been walked */

    /* A run over stored mail. */
    bool shuffled;
    uint64_t seed, end, left;
    mail_id mails;
    GArray *feeds; /* of bool, by number; NULL for all */

    uint64_t mark; /* of a live run */
};

struct mark {
    enum track_kind track;
    uint16_t product;
    uint64_t place;
};

static struct trial trial_of(const struct queue *queue, mail_id mail)
{
    return (struct trial){ queue->entry->run, queue->entry->product, mail };
}

static mail_id stored_mail_at(const struct queue *queue, uint64_t position)
{
    return 1 + (queue->shuffled ? shuffle(queue->seed, queue->mails, position) : position);
}

static bool is_selected(const struct queue *queue, mail_id mail, const struct mail_row *row)
{
    return run_covers(runner_run(queue->runner), mail, row) && !(row->flags & MAIL_PRUNED) &&
           track_takes(queue->entry->track, row) &&
           (!queue->feeds || g_array_index(queue->feeds, bool, row->feed));
}

static bool is_done(const struct queue *queue, txn_t *txn, mail_id mail)
{
    bool known = queue->known(txn, trial_of(queue, mail));

    return runner_set_aside(queue->runner, txn, mail) || known || damage_is_known(txn, mail);
}

static bool is_wanted(const struct queue *queue, txn_t *txn, mail_id mail)
{
    if (!entry_covers(queue->entry, mail) || is_done(queue, txn, mail))
        return false;
    struct mail_row row = mail_row_get(txn, mail);

    return !runner_set_aside(queue->runner, txn, mail) && is_selected(queue, mail, &row);
}

/* Finds where the limit ends the walk, and how much is to do before that. */
static void survey(struct queue *queue, txn_t *txn, uint64_t limit)
{
    for (uint64_t selected = 0; queue->end < queue->mails && (!limit || selected < limit);) {
        mail_id mail = limit ? stored_mail_at(queue, queue->end) : queue->end + 1;
        struct mail_row row = mail_row_get(txn, mail);

        queue->end++;
        if (is_selected(queue, mail, &row)) {
            selected++;
            queue->left += !is_done(queue, txn, mail);
        }
    }
}

static void plan_walk(struct queue *queue, txn_t *txn, enum queue_order order)
{
    const struct run_request *request = runner_request(queue->runner);
    const GArray *reach = runner_run(queue->runner)->last_mail;

    queue->shuffled = order == QUEUE_SHUFFLED || request->limit;
    queue->seed = runner_settings(queue->runner)->seed;
    for (guint feed = 0; feed < reach->len; feed++)
        queue->mails = MAX(queue->mails, g_array_index(reach, mail_id, feed));
    if (request->feeds) {
        queue->feeds = g_array_new(FALSE, TRUE, sizeof(bool));
        g_array_set_size(queue->feeds, name_count(txn, NAME_FEED) + 1U);
        for (char **name = request->feeds; *name; name++)
            g_array_index(queue->feeds, bool, name_find(txn, NAME_FEED, *name)) = true;
    }
    survey(queue, txn, request->limit);
}

struct queue *queue_new(struct runner *runner, txn_t *txn, const struct product *product,
                        enum queue_order order, trial_known_fn *known)
{
    struct queue *queue = g_new(struct queue, 1);
    uint16_t number = name_find(txn, NAME_PRODUCT, product->name);
    entry_t *entry = entry_find(txn, runner_run(runner)->number, product->track, number);

    if (!entry) {
        txn_damaged(txn, "%s is not entered in the run", product->name);
        entry = entry_new(runner_run(runner)->number, product->track, number, product->name);
    }
    *queue = (struct queue){ .runner = runner, .entry = entry, .known = known };
    if (runner_run(runner)->live)
        queue->position = queue->mark = live_mark_get(txn, product->track, number);
    else
        plan_walk(queue, txn, order);
    return queue;
}

void queue_free(struct queue *queue)
{
    if (!queue)
        return;
    g_clear_pointer(&queue->feeds, g_array_unref);
    entry_free(queue->entry);
    g_free(queue);
}

static void store_mark(txn_t *txn, void *job)
{
    const struct mark *mark = job;

    live_mark_put(txn, mark->track, mark->product, mark->place);
}

/* Stores how far the live order is done, so that a restart need not walk all of it. */
static void advance_mark(struct queue *queue, txn_t *txn)
{
    struct mark mark = { queue->entry->track, queue->entry->product, queue->mark };

    while (mark.place < queue->position &&
           !is_wanted(queue, txn, live_mail_at(txn, mark.place + 1)))
        mark.place++;
    if (mark.place > queue->mark && txn_check(txn, NULL))
        writer_offer(runner_writer(queue->runner), store_mark, writer_free_job,
                     g_memdup2(&mark, sizeof mark));
    queue->mark = mark.place;
}

static void step_live(struct queue *queue, txn_t *txn)
{
    if (++queue->position % MARK_STEP == 0)
        advance_mark(queue, txn);
}

/* Moves up to the next mail that is wanted, but not past it. */
static mail_id peek_live(struct queue *queue, txn_t *txn)
{
    mail_id mail;

    while ((mail = live_mail_at(txn, queue->position + 1)) && !is_wanted(queue, txn, mail))
        step_live(queue, txn);
    return mail;
}

static mail_id next_live(struct queue *queue, txn_t *txn)
{
    mail_id mail = peek_live(queue, txn);

    if (mail)
        step_live(queue, txn);
    return mail;
}

static mail_id next_stored(struct queue *queue, txn_t *txn)
{
    while (queue->left > 0 && queue->position < queue->end) {
        mail_id mail = stored_mail_at(queue, queue->position++);

        if (is_wanted(queue, txn, mail)) {
            queue->left--;
            return mail;
        }
    }
    queue->left = 0;
    return 0;
}

bool queue_next(struct queue *queue, txn_t *txn, struct trial *trial)
{
    *trial =
        trial_of(queue, (runner_run(queue->runner)->live ? next_live : next_stored)(queue, txn));
    return trial->mail != 0;
}

uint64_t queue_length(struct queue *queue, txn_t *txn)
{
    if (!runner_run(queue->runner)->live)
        return queue->left;
    return peek_live(queue, txn) ? live_last_place(txn) - queue->position : 0;
}
