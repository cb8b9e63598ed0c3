/* learning.c - a product's lessons beside its verdicts. */
#include "score/results/full_result.h"

#include "conf/daemon.h"

#include <math.h>

struct survey {
    const struct results *results;
    struct learning *learning;
    usec_t last_trial;
    GHashTable *taught, *campaigns; /* sets of mail_id */
};

static bool is_judged(const struct results *results, mail_id mail)
{
    return mail <= results->scope->last && mail_set_has(results->judged, mail);
}

static void count_lesson(mail_id mail, const struct lesson *lesson, void *context)
{
    struct survey *survey = context;

    survey->learning->results[lesson->result]++;
    if (lesson->result == LESSON_FAILED)
        return;
    survey->learning->is_trained = true; /* one that declines may have known the mail */
    if (lesson->result == LESSON_DECLINED)
        return;
    mail_id campaign = mail_row_get(survey->results->scope->txn, mail).campaign;
    survey->learning->taught[lesson->spam ? SIDE_SPAM : SIDE_LEGITIMATE]++;
    g_hash_table_add(survey->taught, GUINT_TO_POINTER(mail));
    if (campaign)
        g_hash_table_add(survey->campaigns, GUINT_TO_POINTER(campaign));
}

static void count_earlier_lesson(mail_id mail, const struct lesson *lesson, void *context)
{
    struct survey *survey = context;

    if (lesson->result == LESSON_FAILED || lesson->at > survey->last_trial)
        return;
    survey->learning->is_trained = true;
    if (is_judged(survey->results, mail) &&
        g_hash_table_add(survey->taught, GUINT_TO_POINTER(mail)))
        survey->learning->foreknown++;
}

/* Commands and the lab's own daemons do. The lab cannot make any other daemon forget. */
static bool begins_afresh(const entry_t *entry)
{
    return product_shape_read(entry->shape).is_command || daemon_shape_read(entry->shape).is_own;
}

static void read_other_runs(struct survey *survey)
{
    const scope_t *scope = survey->results->scope;
    uint16_t product = survey->results->product->entry->product;
    g_autoptr(GPtrArray) runs = run_list(scope->txn);

    for (guint i = 0; i < runs->len; i++) {
        const run_t *run = runs->pdata[i];
        g_autoptr(entry_t) entry = entry_find(scope->txn, run->number, TRACK_FULL, product);

        if (run->number != scope->run->number && entry && !begins_afresh(entry))
            lessons_walk(scope->txn, run->number, product, count_earlier_lesson, survey);
    }
}

static double area_above(const struct results *results, const uint64_t *mails)
{
    struct roc *roc = roc_new(results->scope, mails, results->points, results->blocked, 100);
    double area = roc ? roc->area_above : NAN;

    roc_free(roc);
    return area;
}

static void draw_curve(const struct survey *survey)
{
    const struct results *results = survey->results;
    const scope_t *scope = results->scope;
    struct learning *learning = survey->learning;
    g_autoptr(GArray) arrivals = run_arrivals(scope->txn, scope->run);
    g_autofree uint64_t *so_far = mail_set_new(scope);
    uint64_t total = slice_mails(&results->all), seen = 0, taught = 0, part_start = 0;
    uint64_t parts = MIN(CURVE_PARTS, total);

    for (guint i = 0; i < arrivals->len && seen < total; i++) {
        mail_id mail = g_array_index(arrivals, struct mail_arrival, i).mail;
        struct curve_point *point = &learning->curve[learning->parts];

        if (is_judged(results, mail)) {
            mail_id campaign = mail_row_get(scope->txn, mail).campaign;
            enum side side = side_of(scope_mail(scope, mail));

            if (scope->run->training == TRAIN_SPLIT)
                learning->familiar[side] +=
                    g_hash_table_contains(survey->campaigns, GUINT_TO_POINTER(campaign));
            if (seen++ == part_start)
                point->taught = taught;
            count_verdict(&point->mails[side], mail_set_has(results->blocked, mail));
            mail_set_put(so_far, mail, true);
            if (seen == total * (learning->parts + 1) / parts) {
                point->area_above = area_above(results, so_far);
                learning->parts++;
                part_start = seen;
            }
        }
        taught += g_hash_table_contains(survey->taught, GUINT_TO_POINTER(mail));
    }
}

struct learning learning_read(const struct results *results, usec_t last_trial)
{
    const entry_t *entry = results->product->entry;
    struct learning learning = { 0 };
    g_autoptr(GHashTable) taught = g_hash_table_new(NULL, NULL),
                          campaigns = g_hash_table_new(NULL, NULL);
    struct survey survey = { results, &learning, last_trial, taught, campaigns };

    lessons_walk(results->scope->txn, entry->run, entry->product, count_lesson, &survey);
    if (learning.is_trained)
        draw_curve(&survey);
    g_hash_table_remove_all(taught);
    if (!begins_afresh(entry))
        read_other_runs(&survey);
    return learning;
}
