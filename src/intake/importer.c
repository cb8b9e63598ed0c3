/* importer.c - one batch of mail is prepared while the one before it is written. */
#include "intake/importer.h"

#include <zlib.h>

#include "mail/header.h"
#include "mail/scan.h"
#include "mail/traits.h"
#include "store/mail/history.h"
#include "store/names.h"
#include "store/official/guard.h"

enum {
    BATCH_MAILS = 2048,
    BATCH_BYTES = 8 << 20,
    MOST_THREADS = 8,
};

struct job {
    struct arrival arrival; /* owns its source; its content and from_line until it is prepared */
    struct sighting sighting;
    struct copy_key copy; /* zeros unless its folder may label it */
    intake_t *intake;
    bool is_prepared; /* as far as the writing thread knows */
};

struct importer {
    store_t *store;
    const settings_t *settings;
    bool is_dry_run;
    struct import_counts *counts;
    GAsyncQueue *work;     /* jobs, and at the end the importer itself for each thread */
    GAsyncQueue *prepared; /* gets each job as its thread ends it */
    GPtrArray *threads; /* not a GThreadPool, whose threads would outlive the libraries they used */
    GPtrArray *jobs;    /* a full batch that waits, and then the one that is being filled */
    guint waiting;      /* jobs in the first */
    size_t bytes;       /* in the second */
};

static struct copy_key copy_key_of(struct span mail)
{
    struct span header = header_within_limit(mail), body = header_body(mail);
    uint64_t message = mail_message(spam_report_original(mail));

    while (body.len > 0 && is_white(body.data[body.len - 1]))
        body.len--;

    uint64_t delivery = crc32_z(0, (const Bytef *)body.data, body.len) | (uint64_t)body.len << 32;

    for (struct field field; header_next(&header, &field);)
        if (!field_is_bookkeeping(field.name))
            delivery = span_hash(delivery, field.whole);
    return (struct copy_key){ message ? message : delivery | 1, delivery };
}

static void prepare(struct job *job, const importer_t *importer)
{
    const struct folder *folder = job->sighting.folder;

    job->intake = intake_prepare(importer->settings, &job->arrival);
    if (importer->is_dry_run) {
        g_bytes_unref(job->intake->compressed);
        job->intake->compressed = g_bytes_new_static("", 0);
    }
    if (!job->arrival.categories && (folder->categories || folder->filing->by_names))
        job->copy = copy_key_of(job->arrival.content);
    g_free((void *)job->arrival.content.data);
    g_free((void *)job->arrival.from_line);
    g_async_queue_push(importer->prepared, job);
}

static void *prepare_all(void *data)
{
    importer_t *importer = data;
    void *job;

    while ((job = g_async_queue_pop(importer->work)) != importer)
        prepare(job, importer);
    return NULL;
}

static void job_free(void *data)
{
    struct job *job = data;

    g_free((void *)job->arrival.source);
    intake_free(job->intake);
    g_free(job);
}

importer_t *importer_new(store_t *store, const settings_t *settings, bool is_dry_run,
                         struct import_counts *counts)
{
    importer_t *importer = g_new(importer_t, 1);

    *importer = (importer_t){ store,
                              settings,
                              is_dry_run,
                              counts,
                              .work = g_async_queue_new(),
                              .prepared = g_async_queue_new(),
                              .threads = g_ptr_array_new(),
                              .jobs = g_ptr_array_new_with_free_func(job_free) };
    while (importer->threads->len < MIN(g_get_num_processors(), MOST_THREADS))
        g_ptr_array_add(importer->threads, g_thread_new("import", prepare_all, importer));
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
    g_async_queue_unref(importer->prepared);
    g_ptr_array_unref(importer->jobs);
    g_free(importer);
}

/* Returns whether its label has changed. */
static bool label_duplicate(txn_t *txn, mail_id mail, unsigned categories,
                            struct import_counts *counts)
{
    struct mail_row row = mail_row_get(txn, mail);
    struct label given = { categories, LABEL_IMPORT, label_of(&row).excluded };

    if (categories == 0 || categories == row.categories || guard_keeps_mail(txn, mail, &row))
        return false;
    if (row.categories == 0) {
        counts->first_label +=
            label_set(txn, mail, given,
                      &(struct signature){ g_get_user_name(), wall_now(), "imported again" }, 0);
    } else if (categories_have(categories ^ row.categories, CATEGORY_SPAM) &&
               row.source != LABEL_PERSON) {
        mail_set_flag(txn, mail, MAIL_GIVEN_BOTH, true);
        mail_compare_twins(txn, mail);
    } else {
        counts->other_label++;
    }
    return row.categories == 0;
}

static void store_job(txn_t *txn, struct job *job, struct import_counts *counts)
{
    struct sighting *sighting = &job->sighting;
    const struct arrival *arrival = &job->arrival;
    bool is_new = false;

    sighting->message = job->copy.message;
    if (sighting->message)
        sighting->mail =
            message_find_copy(txn, job->copy, name_register(txn, NAME_FEED, arrival->feed));
    if (!sighting->mail) {
        sighting->mail = intake_store(txn, job->intake, &is_new);
        if (sighting->message)
            message_add_copy(txn, job->copy, sighting->mail);
    }
    sighting->is_new = is_new;
    if (!is_new) {
        bool is_restored = intake_restore(txn, job->intake, sighting->mail);

        counts->restored += is_restored;
        sighting->is_changed =
            label_duplicate(txn, sighting->mail, arrival->categories, counts) || is_restored;
    }
    filing_note(txn, sighting, arrival->source, arrival->categories, arrival->is_unchecked);
}

static bool commit_waiting(importer_t *importer, GError **error)
{
    struct job **jobs = (struct job **)importer->jobs->pdata;
    struct import_counts counts = *importer->counts;
    guint durable = 0;

    /* Wait first, so that a running lab is not kept from writing meanwhile. */
    for (guint i = 0; i < importer->waiting; i++)
        while (!jobs[i]->is_prepared)
            ((struct job *)g_async_queue_pop(importer->prepared))->is_prepared = true;

    g_autoptr(txn_t) txn = store_write(importer->store);
    bool is_shared = store_has_runner(importer->store);

    for (guint i = 0; i < importer->waiting; i++) {
        store_job(txn, jobs[i], &counts);
        if (is_shared && txn_yield(txn) && txn_check(txn, NULL))
            durable = i + 1;
    }

    bool is_whole = txn_finish(txn, error);

    for (guint i = 0; i < (is_whole ? importer->waiting : durable); i++)
        filing_count(&jobs[i]->sighting);
    if (is_whole)
        *importer->counts = counts;
    return is_whole;
}

static bool turn_over(importer_t *importer, GError **error)
{
    if (importer->waiting > 0 && !commit_waiting(importer, error))
        return false;
    g_ptr_array_remove_range(importer->jobs, 0, importer->waiting);
    importer->waiting = importer->jobs->len;
    importer->bytes = 0;
    return true;
}

bool importer_add(importer_t *importer, const struct arrival *arrival,
                  const struct sighting *sighting, GError **error)
{
    struct job *job = g_new(struct job, 1);

    *job = (struct job){ *arrival, .sighting = *sighting };
    job->arrival.content.data = g_memdup2(arrival->content.data, arrival->content.len);
    job->arrival.source = g_strdup(arrival->source);
    job->arrival.from_line = g_strdup(arrival->from_line);
    g_ptr_array_add(importer->jobs, job);
    importer->bytes += arrival->content.len;
    importer->counts->rebuilt += arrival->rebuilt;
    g_async_queue_push(importer->work, job);
    return (importer->jobs->len - importer->waiting < BATCH_MAILS &&
            importer->bytes < BATCH_BYTES) ||
           turn_over(importer, error);
}

bool importer_commit(importer_t *importer, GError **error)
{
    while (importer->jobs->len > 0)
        if (!turn_over(importer, error))
            return false;
    return true;
}
