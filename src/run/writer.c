/* writer.c - jobs go to the thread in one list and come back to the loop in another. */
#include "run/writer.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define RETRY_PAUSE SECOND
#define LONGEST_DEFERRAL (50 * MILLISECOND)

/* One without a write_fn carries news of trouble to the loop, in order with the jobs. */
struct job {
    GList link;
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
    int done_fd; /* an eventfd, by which the thread wakes the loop */
    struct event *on_done, *on_submit;

    /* The loop's own. */
    GQueue submitted; /* handed over together, to share a commit */
    unsigned unanswered;
    usec_t heard_at; /* steady */

    GMutex lock; /* for all below */
    GCond wake, wake_preparer;
    GQueue waiting, done;
    struct job *preparing;
    bool closing;

    bool in_trouble; /* the thread's own */
};

static struct job *job_new(write_fn *write, written_fn *written, void *data, bool insists)
{
    struct job *job = g_new(struct job, 1);

    *job = (struct job){ { .data = job }, NULL, write, written, data, insists, false };
    return job;
}

static void move_all(GQueue *to, GQueue *from)
{
    for (GList *link; (link = g_queue_pop_head_link(from));)
        g_queue_push_tail_link(to, link);
}

/* Moves to done all but the jobs that are to be tried again. */
static void commit(struct writer *writer, GQueue *batch, GQueue *done, bool last_try)
{
    g_autoptr(txn_t) txn = store_write(writer->store);
    g_autoptr(GError) error = NULL;

    for (GList *link = batch->head; link && txn_check(txn, NULL); link = link->next) {
        struct job *job = link->data;

        job->write(txn, job->data);
    }
    bool stored = txn_finish(txn, &error);
    if (stored == writer->in_trouble)
        g_queue_push_tail_link(done, &job_new(NULL, NULL, g_steal_pointer(&error), false)->link);
    writer->in_trouble = !stored;

    for (guint left = batch->length; left > 0; left--) {
        struct job *job = g_queue_pop_head_link(batch)->data;

        job->stored = stored;
        g_queue_push_tail_link(stored || last_try || !job->insists ? done : batch, &job->link);
    }
}

/* False when the writer is closing. */
static bool wait_for_work(struct writer *writer, GQueue *batch)
{
    gint64 retry_at = g_get_monotonic_time() + RETRY_PAUSE;

    g_mutex_lock(&writer->lock);
    while (!writer->closing && writer->waiting.length == 0) {
        if (batch->length == 0)
            g_cond_wait(&writer->wake, &writer->lock);
        else if (!g_cond_wait_until(&writer->wake, &writer->lock, retry_at))
            break;
    }
    move_all(batch, &writer->waiting);
    bool open = !writer->closing;
    g_mutex_unlock(&writer->lock);
    return open;
}

static void *work(void *argument)
{
    struct writer *writer = argument;
    GQueue batch = G_QUEUE_INIT, done = G_QUEUE_INIT;

    for (bool open = true; open;) {
        open = wait_for_work(writer, &batch);
        if (batch.length > 0)
            commit(writer, &batch, &done, !open);
        g_mutex_lock(&writer->lock);
        move_all(&writer->done, &done);
        g_mutex_unlock(&writer->lock);
        eventfd_write(writer->done_fd, 1);
    }
    return NULL;
}

/* Works while a commit waits for the disk. */
static void *prepare_jobs(void *argument)
{
    struct writer *writer = argument;

    g_mutex_lock(&writer->lock);
    while (!writer->closing || writer->preparing) {
        struct job *job = writer->preparing;

        if (!job) {
            g_cond_wait(&writer->wake_preparer, &writer->lock);
            continue;
        }
        g_mutex_unlock(&writer->lock);
        txn_t *txn = store_read(writer->store);
        job->prepare(txn, job->data);
        txn_free(txn);
        g_mutex_lock(&writer->lock);
        g_queue_push_tail_link(&writer->waiting, &job->link);
        writer->preparing = NULL;
        g_cond_signal(&writer->wake);
    }
    g_mutex_unlock(&writer->lock);
    return NULL;
}

static void call_back(struct writer *writer, GQueue *done)
{
    for (GList *link; (link = g_queue_pop_head_link(done));) {
        g_autofree struct job *job = link->data;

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

static void on_done(evutil_socket_t done_fd, G_GNUC_UNUSED short what, void *context)
{
    struct writer *writer = context;
    GQueue done = G_QUEUE_INIT;
    eventfd_t count;

    eventfd_read(done_fd, &count);
    g_mutex_lock(&writer->lock);
    move_all(&done, &writer->done);
    g_mutex_unlock(&writer->lock);
    call_back(writer, &done);
}

static void hand_over(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *context)
{
    struct writer *writer = context;

    g_mutex_lock(&writer->lock);
    move_all(&writer->waiting, &writer->submitted);
    g_cond_signal(&writer->wake);
    g_mutex_unlock(&writer->lock);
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
    g_mutex_init(&writer->lock);
    g_cond_init(&writer->wake);
    g_cond_init(&writer->wake_preparer);
    writer->on_submit = event_new(base, -1, 0, hand_over, writer);
    writer->on_done = event_new(base, done_fd, EV_READ | EV_PERSIST, on_done, writer);
    event_add(writer->on_done, NULL);
    writer->thread = g_thread_new("writer", work, writer);
    writer->preparer = g_thread_new("preparer", prepare_jobs, writer);
    return writer;
}

void writer_free(struct writer *writer)
{
    g_mutex_lock(&writer->lock);
    writer->closing = true;
    g_cond_signal(&writer->wake);
    g_cond_signal(&writer->wake_preparer);
    g_mutex_unlock(&writer->lock);
    g_thread_join(writer->thread);
    g_thread_join(writer->preparer);

    call_back(writer, &writer->done);
    while (writer->waiting.length + writer->submitted.length > 0) {
        move_all(&writer->waiting, &writer->submitted);
        commit(writer, &writer->waiting, &writer->done, true);
        call_back(writer, &writer->done);
    }
    event_free(writer->on_submit);
    event_free(writer->on_done);
    close(writer->done_fd);
    g_cond_clear(&writer->wake);
    g_cond_clear(&writer->wake_preparer);
    g_mutex_clear(&writer->lock);
    g_free(writer);
}

usec_t writer_silence(const struct writer *writer)
{
    return writer->unanswered > 0 ? writer->steady() - writer->heard_at : 0;
}

static void expect_answer(struct writer *writer)
{
    if (writer->unanswered++ == 0)
        writer->heard_at = writer->steady();
}

static void enqueue(struct writer *writer, struct job *job)
{
    expect_answer(writer);
    g_queue_push_tail_link(&writer->submitted, &job->link);
}

void writer_submit(struct writer *writer, write_fn *write, written_fn *written, void *job)
{
    enqueue(writer, job_new(write, written, job, true));
    event_active(writer->on_submit, 0, 0);
}

void writer_defer(struct writer *writer, write_fn *write, written_fn *written, void *job)
{
    struct timeval delay = timeval_of(LONGEST_DEFERRAL);

    if (writer->submitted.length == 0)
        evtimer_add(writer->on_submit, &delay);
    enqueue(writer, job_new(write, written, job, true));
}

void writer_prepare(struct writer *writer, write_fn *prepare, write_fn *write, written_fn *written,
                    void *job)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);

    if (writer->preparing || writer->closing) {
        writer_submit(writer, write, written, job);
        return;
    }
    expect_answer(writer);
    move_all(&writer->waiting, &writer->submitted); /* so that it overtakes none itself */
    g_cond_signal(&writer->wake);
    writer->preparing = job_new(write, written, job, true);
    writer->preparing->prepare = prepare;
    g_cond_signal(&writer->wake_preparer);
}

void writer_offer(struct writer *writer, write_fn *write, written_fn *written, void *job)
{
    enqueue(writer, job_new(write, written, job, false));
    event_active(writer->on_submit, 0, 0);
}

void writer_free_job(G_GNUC_UNUSED bool stored, void *job)
{
    g_free(job);
}
