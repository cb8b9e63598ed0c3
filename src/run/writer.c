/* writer.c - jobs go to the threads in queues, and come back to the loop in another. */
#include "run/writer.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define RETRY_PAUSE SECOND
#define LONGEST_DEFERRAL (50 * MILLISECOND)

/* One without a write_fn carries news of trouble to the loop, in order with the jobs. */
struct job {
    write_fn *prepare, *write;
    written_fn *written;
    void *data;
    bool insists, stored;
};

struct writer {
    store_t *store;
    steady_fn *steady;
    trouble_fn *trouble;
    void *context;
    GThread *thread, *preparer;
    GAsyncQueue *to_prepare, *waiting, *done;
    gint preparer_is_busy; /* atomic */
    int done_fd;           /* an eventfd, by which the thread wakes the loop */
    struct event *on_done, *on_submit;

    /* The loop's own. */
    GQueue submitted; /* handed over together, to share a commit */
    unsigned unanswered;
    usec_t heard_at; /* steady */

    bool in_trouble; /* the thread's own */
};

/* Ends the thread that takes it. */
static struct job last_job;

static struct job *job_new(struct job job)
{
    return g_memdup2(&job, sizeof job);
}

/* The other side finds all of them, or none. */
static void pass_on(GAsyncQueue *to, GQueue *jobs)
{
    g_async_queue_lock(to);
    for (struct job *job; (job = g_queue_pop_head(jobs));)
        g_async_queue_push_unlocked(to, job);
    g_async_queue_unlock(to);
}

/* Passes on as done all but the jobs that are to be tried again. */
static void commit(struct writer *writer, GQueue *batch, bool last_try)
{
    g_autoptr(txn_t) txn = store_write(writer->store);
    g_autoptr(GError) error = NULL;
    GQueue done = G_QUEUE_INIT;

    for (GList *link = batch->head; link && txn_check(txn, NULL); link = link->next) {
        struct job *job = link->data;

        job->write(txn, job->data);
    }
    bool stored = txn_finish(txn, &error);
    if (stored == writer->in_trouble)
        g_queue_push_tail(&done, job_new((struct job){ .data = g_steal_pointer(&error) }));
    writer->in_trouble = !stored;

    for (guint left = batch->length; left > 0; left--) {
        struct job *job = g_queue_pop_head(batch);

        job->stored = stored;
        g_queue_push_tail(stored || last_try || !job->insists ? &done : batch, job);
    }
    pass_on(writer->done, &done);
    eventfd_write(writer->done_fd, 1);
}

static void *work(void *argument)
{
    struct writer *writer = argument;
    GQueue batch = G_QUEUE_INIT;

    for (bool closing = false; !closing;) {
        struct job *job = batch.length > 0 ? g_async_queue_timeout_pop(writer->waiting, RETRY_PAUSE)
                                           : g_async_queue_pop(writer->waiting);

        for (; job && job != &last_job; job = g_async_queue_try_pop(writer->waiting))
            g_queue_push_tail(&batch, job);
        closing = job == &last_job;
        if (batch.length > 0)
            commit(writer, &batch, closing);
    }
    return NULL;
}

/* Works while a commit waits for the disk. */
static void *prepare_jobs(void *argument)
{
    struct writer *writer = argument;

    for (struct job *job; (job = g_async_queue_pop(writer->to_prepare)) != &last_job;) {
        txn_t *txn = store_read(writer->store);

        job->prepare(txn, job->data);
        txn_free(txn);
        g_atomic_int_set(&writer->preparer_is_busy, false);
        g_async_queue_push(writer->waiting, job);
    }
    return NULL;
}

static void call_back(struct writer *writer)
{
    for (struct job *job; (job = g_async_queue_try_pop(writer->done)); g_free(job)) {
        if (job->write) {
            writer->unanswered--;
            writer->heard_at = writer->steady();
            job->written(job->stored, job->data);
        } else {
            g_autoptr(GError) news = job->data;

            writer->trouble(news, writer->context);
        }
    }
}

static void on_done(evutil_socket_t done_fd, G_GNUC_UNUSED short what, void *writer)
{
    eventfd_read(done_fd, &(eventfd_t){ 0 });
    call_back(writer);
}

static void hand_over(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *context)
{
    struct writer *writer = context;

    pass_on(writer->waiting, &writer->submitted);
}

struct writer *writer_new(struct event_base *base, store_t *store, steady_fn *steady,
                          trouble_fn *trouble, void *context, GError **error)
{
    int done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    if (done_fd < 0) {
        fail(error, "cannot start the writer: %s", g_strerror(errno));
        return NULL;
    }
    struct writer *writer = g_new(struct writer, 1);
    *writer = (struct writer){
        .store = store, .steady = steady, .trouble = trouble, .context = context, .done_fd = done_fd
    };
    writer->to_prepare = g_async_queue_new();
    writer->waiting = g_async_queue_new();
    writer->done = g_async_queue_new();
    writer->on_submit = event_new(base, -1, 0, hand_over, writer);
    writer->on_done = event_new(base, done_fd, EV_READ | EV_PERSIST, on_done, writer);
    event_add(writer->on_done, NULL);
    writer->thread = g_thread_new("writer", work, writer);
    writer->preparer = g_thread_new("preparer", prepare_jobs, writer);
    return writer;
}

void writer_free(struct writer *writer)
{
    g_async_queue_push(writer->to_prepare, &last_job);
    g_thread_join(writer->preparer);
    writer->preparer_is_busy = true; /* for the jobs that the callbacks below submit */
    g_async_queue_push(writer->waiting, &last_job);
    g_thread_join(writer->thread);

    call_back(writer);
    while (writer->submitted.length > 0) {
        commit(writer, &writer->submitted, true);
        call_back(writer);
    }
    event_free(writer->on_submit);
    event_free(writer->on_done);
    close(writer->done_fd);
    g_async_queue_unref(writer->to_prepare);
    g_async_queue_unref(writer->waiting);
    g_async_queue_unref(writer->done);
    g_free(writer);
}

usec_t writer_silence(const struct writer *writer)
{
    return writer->unanswered > 0 ? writer->steady() - writer->heard_at : 0;
}

static struct job *take_on(struct writer *writer, write_fn *write, written_fn *written, void *data,
                           bool insists)
{
    if (writer->unanswered++ == 0)
        writer->heard_at = writer->steady();
    return job_new((struct job){ NULL, write, written, data, insists, false });
}

void writer_submit(struct writer *writer, write_fn *write, written_fn *written, void *job)
{
    g_queue_push_tail(&writer->submitted, take_on(writer, write, written, job, true));
    event_active(writer->on_submit, 0, 0);
}

void writer_defer(struct writer *writer, write_fn *write, written_fn *written, void *job)
{
    struct timeval delay = timeval_of(LONGEST_DEFERRAL);

    if (writer->submitted.length == 0)
        evtimer_add(writer->on_submit, &delay);
    g_queue_push_tail(&writer->submitted, take_on(writer, write, written, job, true));
}

void writer_prepare(struct writer *writer, write_fn *prepare, write_fn *write, written_fn *written,
                    void *job)
{
    if (!g_atomic_int_compare_and_exchange(&writer->preparer_is_busy, false, true)) {
        writer_submit(writer, write, written, job);
        return;
    }
    struct job *taken = take_on(writer, write, written, job, true);

    taken->prepare = prepare;
    pass_on(writer->waiting, &writer->submitted); /* so that it overtakes none itself */
    g_async_queue_push(writer->to_prepare, taken);
}

void writer_offer(struct writer *writer, write_fn *write, written_fn *written, void *job)
{
    g_queue_push_tail(&writer->submitted, take_on(writer, write, written, job, false));
    event_active(writer->on_submit, 0, 0);
}

void writer_free_job(G_GNUC_UNUSED bool stored, void *job)
{
    g_free(job);
}
