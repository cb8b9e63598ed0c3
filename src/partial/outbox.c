/* outbox.c - gathers results into jobs for the writer. */
#include "partial/lane.h"

#include "store/trials/status.h"

#define MAX_BYTES ((size_t)2 << 20)
#define LOOKUP_OVERHEAD 64

/* A commit costs as much as a hundred lookups. This is short enough for deferred links to share it.
 */
#define LINGER (45 * MILLISECOND)

struct job {
    struct outbox *outbox;
    partial_batch_t *batch;
    GArray *added, *dropped; /* of struct recheck */
    struct quota quota;      /* day is 0 if there is no news of it */
    uint64_t new_trials;
    size_t bytes;
};

struct outbox {
    struct runner *runner;
    uint32_t run;
    uint16_t product;
    uint64_t fingerprint;
    struct job *open; /* or NULL */
    unsigned sent;    /* jobs that the writer has */
    usec_t sent_at;
    uint64_t new_trials;
    struct quota quota;
};

static struct job *open_job(struct outbox *outbox)
{
    if (!outbox->open) {
        outbox->open = g_new(struct job, 1);
        *outbox->open = (struct job){
            .outbox = outbox,
            .batch = partial_batch_new(outbox->run, outbox->product),
            .added = g_array_new(false, false, sizeof(struct recheck)),
            .dropped = g_array_new(false, false, sizeof(struct recheck)),
        };
    }
    return outbox->open;
}

static void job_free(struct job *job)
{
    partial_batch_free(job->batch);
    g_array_unref(job->added);
    g_array_unref(job->dropped);
    g_free(job);
}

static void write_job(txn_t *txn, void *data)
{
    const struct job *job = data;
    uint32_t run = job->outbox->run;
    uint16_t product = job->outbox->product;

    partial_batch_write(txn, job->batch);
    if (job->bytes > 0)
        judging_note(txn, run, product, job->outbox->fingerprint);
    for (guint i = 0; i < job->dropped->len; i++)
        recheck_delete(txn, run, product, g_array_index(job->dropped, struct recheck, i));
    for (guint i = 0; i < job->added->len; i++)
        recheck_add(txn, run, product, g_array_index(job->added, struct recheck, i));
    if (job->quota.day != 0)
        quota_put(txn, product, job->quota.day, job->quota.used);
}

static void on_written(bool stored, void *data)
{
    struct job *job = data;
    struct outbox *outbox = job->outbox;

    outbox->sent--;
    outbox->new_trials -= job->new_trials;
    if (stored)
        runner_count_settled(outbox->runner, job->new_trials);
    runner_wake(outbox->runner);
    job_free(job);
}

struct outbox *outbox_new(struct runner *runner, uint16_t product, uint64_t fingerprint)
{
    struct outbox *outbox = g_new(struct outbox, 1);

    *outbox = (struct outbox){
        .runner = runner,
        .run = runner_run(runner)->number,
        .product = product,
        .fingerprint = fingerprint,
    };
    return outbox;
}

void outbox_free(struct outbox *outbox)
{
    if (outbox->open)
        job_free(outbox->open);
    g_free(outbox);
}

void outbox_add_trial(struct outbox *outbox, mail_id mail, const struct partial_row *row,
                      const struct evidence *evidence, bool is_new)
{
    struct job *job = open_job(outbox);

    partial_batch_add(job->batch, mail, row, evidence);
    job->new_trials += is_new;
    outbox->new_trials += is_new;
    job->bytes += sizeof *row;
    for (size_t i = 0; i < evidence->count; i++)
        job->bytes += LOOKUP_OVERHEAD + evidence->lookups[i].reply.bytes.len;
}

void outbox_add_recheck(struct outbox *outbox, struct recheck recheck)
{
    g_array_append_val(open_job(outbox)->added, recheck);
}

void outbox_drop_recheck(struct outbox *outbox, struct recheck recheck)
{
    g_array_append_val(open_job(outbox)->dropped, recheck);
}

void outbox_set_quota(struct outbox *outbox, struct quota quota)
{
    if (quota.day != outbox->quota.day || quota.used != outbox->quota.used)
        open_job(outbox)->quota = outbox->quota = quota;
}

void outbox_send(struct outbox *outbox, bool more_is_coming)
{
    usec_t now = steady_now();
    bool may_linger = now - outbox->sent_at < LINGER && !outbox_is_full(outbox);

    if (!outbox->open || (more_is_coming && (outbox->sent > 0 || may_linger)))
        return;
    outbox->sent_at = now;
    outbox->sent++;
    writer_submit(runner_writer(outbox->runner), write_job, on_written,
                  g_steal_pointer(&outbox->open));
}

bool outbox_is_empty(const struct outbox *outbox)
{
    return !outbox->open && outbox->sent == 0;
}

bool outbox_is_full(const struct outbox *outbox)
{
    return outbox->open && outbox->open->bytes >= MAX_BYTES;
}

uint64_t outbox_length(const struct outbox *outbox)
{
    return outbox->new_trials;
}
