/* rescore.c - today's settings, applied to the stored replies. */
#include "partial/offline.h"

#include "conf/shape.h"
#include "partial/judge.h"
#include "store/names.h"
#include "store/official/guard.h"

#include <math.h>

enum {
    TRIALS_PER_COMMIT = 1024
};

struct rescoring {
    uint32_t run;
    uint16_t number;
    const struct product *product;
    GArray *before; /* of struct known */
    evidence_reader_t *reader;
};

struct known {
    mail_id mail;
    uint8_t outcome;
};

static void note_outcomes(txn_t *txn, struct rescoring *work)
{
    g_autoptr(partial_scan_t) scan = partial_scan_new(txn, work->run, work->number, 0);
    struct partial_row row;

    for (struct known known; partial_scan_next(scan, &known.mail, &row);) {
        known.outcome = row.outcome;
        g_array_append_val(work->before, known);
    }
}

/* A point that the settings no longer name stays in the evidence, but has no say. */
static void rejudge_check(const struct partial_product *product, struct health_check *check)
{
    const char *named[TEST_POINT_COUNT] = { product->test_listed, product->test_clear };
    struct lookup valid[TEST_POINT_COUNT] = { 0 };

    for (int i = 0; i < TEST_POINT_COUNT; i++) {
        struct lookup *point = &check->points[i];

        if (!point->item)
            continue;
        point->finding = judge_test_point(product, &point->reply);
        if (g_strcmp0(point->item, named[i]) == 0)
            valid[i] = *point;
    }
    check->health = judge_health(valid);
}

static void rescore_health(txn_t *txn, const struct rescoring *work)
{
    struct health_trend trend = { 0 };
    struct health_check check;

    stretches_make_all_sound(txn, work->run, work->number);
    for (uint32_t number = 1; health_get(txn, work->run, work->number, number, &check); number++) {
        struct stretches voided;

        if (check.at > guard_last_closing(txn, work->run)) {
            rejudge_check(product_at(work->product, check.at)->partial, &check);
            health_put(txn, work->run, work->number, &check);
        }

        trend_follow_target(&trend, &check);

        enum cause cause = judge_stretches(&trend, number, check.health, &voided);
        if (cause != CAUSE_NONE)
            stretches_make_void(txn, work->run, work->number, voided, cause);
    }
}

static bool findings_equal(const struct finding *a, const struct finding *b)
{
    return a->answer == b->answer && a->cause == b->cause && a->sublists == b->sublists &&
           (a->score == b->score || (isnan(a->score) && isnan(b->score)));
}

static void rescore_trial(txn_t *txn, const struct rescoring *work, mail_id mail,
                          partial_batch_t *batch)
{
    struct trial trial = { work->run, work->number, mail };
    struct partial_row row;

    if (!partial_row_get_raw(txn, trial, &row) || guard_keeps_trial(txn, trial))
        return;

    struct partial_product product = *product_at(work->product, row.asked_at)->partial;
    if (row.asked.last == 0) /* a test point that was never asked vouches for nothing */
        product.test_listed = NULL;

    struct evidence *evidence = evidence_read(work->reader, txn, mail, &row);
    bool differs = product.allowlist != ((row.flags & PARTIAL_ALLOWLIST) != 0);
    for (size_t i = 0; i < evidence->count; i++) {
        struct lookup *lookup = &evidence->lookups[i];
        struct finding finding = judge_reply(&product, &lookup->reply);

        differs |= !findings_equal(&finding, &lookup->finding);
        lookup->finding = finding;
    }
    if (differs) {
        judge_partial_trial(&product, evidence, &row);
        partial_batch_add(batch, mail, &row, evidence);
    }
}

static bool rescore_some(store_t *store, const struct rescoring *work, guint first,
                         uint64_t *changed, GError **error)
{
    const struct known *known = &g_array_index(work->before, struct known, first);
    guint count = MIN(work->before->len - first, TRIALS_PER_COMMIT);
    g_autoptr(partial_batch_t) batch = partial_batch_new(work->run, work->number);
    g_autoptr(txn_t) txn = store_write(store);

    for (guint i = 0; i < count; i++)
        rescore_trial(txn, work, known[i].mail, batch);
    partial_batch_write(txn, batch);
    for (guint i = 0; i < count; i++) {
        struct partial_row row;

        partial_row_get(txn, (struct trial){ work->run, work->number, known[i].mail }, &row);
        *changed += row.outcome != known[i].outcome;
    }
    return txn_finish(txn, error);
}

/* Replies of DNS mean nothing by the conditions of HTTP, nor the other way round. */
static bool has_same_type(txn_t *txn, const struct rescoring *work, const struct product *product)
{
    g_autoptr(entry_t) entry = entry_find(txn, work->run, TRACK_PARTIAL, work->number);

    return entry && g_str_equal(product_shape_read(entry->shape).type, product->type);
}

bool partial_rescore(store_t *store, uint32_t run, const struct product *product, uint64_t *trials,
                     uint64_t *changed, GError **error)
{
    g_autoptr(GArray) before = g_array_new(false, false, sizeof(struct known));
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    g_autoptr(txn_t) reading = store_read(store);
    struct rescoring work = { run, name_find(reading, NAME_PRODUCT, product->name), product, before,
                              reader };
    bool is_readable = has_same_type(reading, &work, product);

    if (is_readable)
        note_outcomes(reading, &work);
    if (!txn_finish(reading, error))
        return false;

    g_autoptr(txn_t) txn = store_write(store);

    if (is_readable)
        rescore_health(txn, &work);
    if (!txn_finish(txn, error))
        return false;
    for (guint first = 0; first < before->len; first += TRIALS_PER_COMMIT)
        if (!rescore_some(store, &work, first, changed, error))
            return false;
    *trials += before->len;
    return true;
}
