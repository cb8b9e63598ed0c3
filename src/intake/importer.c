#include "intake/importer.h"

#include "store/mail/history.h"
#include "store/official/guard.h"

enum {
    BATCH_MAILS = 2048,
    BATCH_BYTES = 8 << 20,
    MOST_THREADS = 8,
};

struct job {
    struct arrival arrival; /* owns its content, source and from_line until it is prepared */
    intake_t *intake;
    GAsyncQueue *prepared;
};

struct batch {
    GPtrArray *jobs;
    size_t bytes;
    GAsyncQueue *prepared; /* gets each job as its thread ends it */
};

/* One batch is prepared while the one before it is written. */
struct importer {
    store_t *store;
    const settings_t *settings;
    GAsyncQueue *work;  /* jobs, and at the end the importer itself for each thread */
    GPtrArray *threads; /* not a GThreadPool, whose threads would outlive the libraries they used */
    struct batch filling, waiting;
    struct import_counts counts;
    GArray *unlabelled; /* of mail_id */
};

static void prepare(struct job *job, const settings_t *settings)
{
    job->intake = intake_prepare(settings, &job->arrival);
    g_free((void *)job->arrival.content.data);
    g_free((void *)job->arrival.source);
    g_free((void *)job->arrival.from_line);
    g_async_queue_push(job->prepared, job);
}

static void *prepare_all(void *data)
{
    importer_t *importer = data;
    void *job;

    while ((job = g_async_queue_pop(importer->work)) != importer)
        prepare(job, importer->settings);
    return NULL;
}

static void job_free(void *data)
{
    struct job *job = data;

    intake_free(job->intake);
    g_free(job);
}

static struct batch batch_new(void)
{
    return (struct batch){ g_ptr_array_new_with_free_func(job_free), 0, g_async_queue_new() };
}

static void batch_clear(struct batch *batch)
{
    g_ptr_array_unref(batch->jobs);
    g_async_queue_unref(batch->prepared);
}

importer_t *importer_new(store_t *store, const settings_t *settings)
{
    importer_t *importer = g_new0(importer_t, 1);

    importer->store = store;
    importer->settings = settings;
    importer->work = g_async_queue_new();
    importer->threads = g_ptr_array_new();
    while (importer->threads->len < MIN(g_get_num_processors(), MOST_THREADS))
        g_ptr_array_add(importer->threads, g_thread_new("import", prepare_all, importer));
    importer->filling = batch_new();
    importer->waiting = batch_new();
    importer->unlabelled = g_array_new(FALSE, FALSE, sizeof(mail_id));
    return importer;
}

void importer_free(importer_t *importer)
{
    for (guint i = 0; i < importer->threads->len; i++)
        g_async_queue_push(importer->work, importer);
    for (guint i = 0; i < importer->threads->len; i++)
        g_thread_join(importer->threads->pdata[i]);
    g_ptr_array_unref(importer->threads);
    g_async_queue_unref(importer->work);
    batch_clear(&importer->filling);
    batch_clear(&importer->waiting);
    g_array_unref(importer->unlabelled);
    g_free(importer);
}

static void note_duplicate(txn_t *txn, mail_id mail, const struct arrival *arrival,
                           struct import_counts *counts)
{
    struct mail_row row = mail_row_get(txn, mail);
    struct label given = { arrival->categories, arrival->by_folder ? LABEL_FOLDER : LABEL_IMPORT,
                           label_of(&row).excluded };

    counts->duplicates++;
    if (given.categories == 0 || given.categories == row.categories ||
        guard_keeps_mail(txn, mail, &row))
        return;
    if (row.categories == 0) {
        counts->first_label +=
            label_set(txn, mail, given,
                      &(struct signature){ g_get_user_name(), wall_now(), "imported again" }, 0);
    } else if (categories_have(given.categories ^ row.categories, CATEGORY_SPAM) &&
               row.source != LABEL_PERSON) {
        mail_set_flag(txn, mail, MAIL_GIVEN_BOTH, true);
        mail_compare_twins(txn, mail);
    } else {
        counts->other_label++;
    }
}

static void store_job(txn_t *txn, const struct job *job, struct import_counts *counts,
                      GArray *unlabelled)
{
    bool is_new = false;
    mail_id mail = intake_store(txn, job->intake, &is_new);

    if (!is_new)
        note_duplicate(txn, mail, &job->arrival, counts);

    struct mail_row row = mail_row_get(txn, mail);

    counts->stored += is_new;
    counts->unlabelled += is_new && row.categories == 0;
    counts->contested += (row.flags & MAIL_CONTESTED) != 0;
    if (job->arrival.categories == 0 && (row.categories == 0 || row.source == LABEL_FOLDER))
        g_array_append_val(unlabelled, mail);
}

static bool commit(importer_t *importer, const struct batch *batch, GError **error)
{
    struct import_counts counts = importer->counts;
    g_autoptr(txn_t) txn = NULL;

    if (batch->jobs->len == 0)
        return true;

    /* Wait first, so that a running lab is not kept from writing meanwhile. */
    for (guint i = 0; i < batch->jobs->len; i++)
        g_async_queue_pop(batch->prepared);
    txn = store_write(importer->store);
    bool is_shared = store_has_runner(importer->store);

    for (guint i = 0; i < batch->jobs->len; i++) {
        store_job(txn, batch->jobs->pdata[i], &counts, importer->unlabelled);
        if (is_shared && txn_yield(txn) && txn_check(txn, NULL))
            importer->counts = counts;
    }
    if (!txn_finish(txn, error))
        return false;
    importer->counts = counts;
    return true;
}

static bool turn_over(importer_t *importer, GError **error)
{
    if (!commit(importer, &importer->waiting, error))
        return false;
    batch_clear(&importer->waiting);
    importer->waiting = importer->filling;
    importer->filling = batch_new();
    return true;
}

bool importer_add(importer_t *importer, const struct arrival *arrival, GError **error)
{
    struct batch *batch = &importer->filling;
    struct job *job = g_new(struct job, 1);

    *job = (struct job){ *arrival, NULL, batch->prepared };
    job->arrival.content.data = g_memdup2(arrival->content.data, arrival->content.len);
    job->arrival.source = g_strdup(arrival->source);
    job->arrival.from_line = g_strdup(arrival->from_line);
    g_ptr_array_add(batch->jobs, job);
    batch->bytes += arrival->content.len;
    g_async_queue_push(importer->work, job);
    return (batch->jobs->len < BATCH_MAILS && batch->bytes < BATCH_BYTES) ||
           turn_over(importer, error);
}

bool importer_commit(importer_t *importer, GError **error)
{
    for (int batches = 0; batches < 2; batches++)
        if (!turn_over(importer, error))
            return false;
    return true;
}

bool importer_label_the_rest(importer_t *importer, GError **error)
{
    const struct arrival as_ham = { .categories = category_bit(CATEGORY_HAM), .by_folder = true };
    g_autoptr(txn_t) txn = store_write(importer->store);
    struct import_counts *counts = &importer->counts;

    for (guint i = 0; i < importer->unlabelled->len; i++, txn_yield(txn)) {
        mail_id mail = g_array_index(importer->unlabelled, mail_id, i);
        struct mail_row row = mail_row_get(txn, mail);

        if (row.categories != 0) {
            note_duplicate(txn, mail, &as_ham, &(struct import_counts){ 0 });
        } else if (!guard_keeps_mail(txn, mail, &row)) {
            row.categories = (uint8_t)as_ham.categories;
            row.source = LABEL_FOLDER;
            mail_row_put(txn, mail, &row);
            mail_compare_twins(txn, mail);
            counts->unlabelled -= counts->unlabelled > 0;
        }
        counts->contested +=
            !(row.flags & MAIL_CONTESTED) && (mail_row_get(txn, mail).flags & MAIL_CONTESTED);
    }
    return txn_finish(txn, error);
}

struct import_counts importer_counts(const importer_t *importer)
{
    return importer->counts;
}
