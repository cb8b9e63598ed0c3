/* diff.c - comparing two runs, or two products of one track. */
#include "lab/reading/diff.h"

#include "base/text.h"
#include "report/diff/diff.h"
#include "store/names.h"

#include <inttypes.h>

/* What is compared with what. A NULL run is the one created last; a NULL product, all of them. */
struct sides {
    const char *run[2], *product[2];
};

static bool is_run(txn_t *txn, const char *name)
{
    g_autoptr(run_t) run = run_find(txn, name, NULL);

    return run != NULL;
}

static bool names_are_products(txn_t *txn, const struct diff_request *request)
{
    const char *a = request->names[0], *b = request->names[1];

    return b != NULL && request->products == NULL && !(is_run(txn, a) && is_run(txn, b)) &&
           (name_find(txn, NAME_PRODUCT, a) != 0 || name_find(txn, NAME_PRODUCT, b) != 0 ||
            request->scoring.run != NULL);
}

static bool choose_sides(struct sides *sides, txn_t *txn, const struct diff_request *request,
                         GError **error)
{
    guint named = request->products ? g_strv_length(request->products) : 0;
    const char *const *names = request->names, *run = request->scoring.run;

    if (named > 2 || (names[1] == NULL && named < 2))
        return fail_usage(error, "diff needs two runs or two products; see spamlab diff --help");
    if (names_are_products(txn, request)) {
        *sides = (struct sides){ { run, run }, { names[0], names[1] } };
        return true;
    }
    if (names[0] != NULL && run != NULL)
        return fail_usage(error, "name the runs either as operands or with --run, not both");
    for (int i = 0; i < 2; i++) {
        run = sides->run[i] = names[i] ? names[i] : run;
        sides->product[i] = named > 0 ? request->products[i % named] : NULL;
    }
    return true;
}

/* Bit i: the side has a product of track i. 0 comes with an error. */
static unsigned tracks_of(txn_t *txn, const char *run_name, const char *product, GError **error)
{
    g_autoptr(run_t) run = run_find(txn, run_name, error);
    uint16_t number = run && product ? name_choose(txn, NAME_PRODUCT, product, error) : 0;
    unsigned tracks = 0;

    if (run == NULL || (product != NULL && number == 0))
        return 0;
    for (int track = 0; track < TRACK_COUNT; track++) {
        g_autoptr(GPtrArray) entries = entry_list(txn, run->number, track);

        for (guint i = 0; i < entries->len; i++)
            if (product == NULL || ((const entry_t *)entries->pdata[i])->product == number)
                tracks |= 1U << track;
    }
    if (tracks == 0)
        fail_usage(error, "the run \"%s\" has no product%s%s", run->name, product ? " " : "",
                   product ? product : "");
    return tracks;
}

/* -1 comes with an error. */
static int choose_track(txn_t *txn, const struct sides *sides, const char *typed, GError **error)
{
    unsigned a = tracks_of(txn, sides->run[0], sides->product[0], error);
    unsigned b = a ? tracks_of(txn, sides->run[1], sides->product[1], error) : 0;

    if (b == 0)
        return -1;
    if ((a & b) == 0) {
        fail_usage(error,
                   "a full solution and a partial one are never compared: one sees the whole "
                   "mail, the other only its IP or its links, so they are in two tracks");
        return -1;
    }
    if (typed != NULL)
        return words_choose(track_words, typed, "track", error);
    for (int track = 0; track < TRACK_COUNT; track++)
        if ((a & b) == 1U << track)
            return track;
    fail_usage(error, "both runs have both tracks; choose one with --track full or partial");
    return -1;
}

static scope_t *scope_of_side(const scoring_t *scoring, const struct sides *sides, int side,
                              GError **error)
{
    struct scope_request request = scoring->scope;

    request.run = sides->run[side];
    request.product = sides->product[side];
    return scope_new(scoring->txn, scoring->settings, &request, error);
}

static void check_pair(GPtrArray *failures, const struct diff_request *request,
                       const struct diff_pair *pair, const struct comparison *comparison)
{
    static const char *const mistakes[] = { "misses", "false positives" };
    const struct results *b = &pair->b.results;
    bool is_gate = request->fail_if_worse;

    for (int side = 0; side < SIDE_COUNT; side++) {
        is_gate |= request->most_new[side] >= 0;
        if (request->most_new[side] >= 0 &&
            comparison->on[side].only_a > (uint64_t)request->most_new[side])
            g_ptr_array_add(failures, g_strdup_printf("%s has %" PRIu64 " new %s, and %" PRId64
                                                      " are allowed",
                                                      pair->b.label, comparison->on[side].only_a,
                                                      mistakes[side], request->most_new[side]));
    }
    if (request->fail_if_worse && diff_is_worse(comparison))
        g_ptr_array_add(failures, g_strdup_printf("%s is significantly worse than %s",
                                                  pair->b.label, pair->a.label));
    /* What was not tested cannot have passed. */
    if (is_gate &&
        (b->trials > slice_mails(&b->all) ||
         slice_mails(&b->all) * 100 < slice_mails(&pair->a.results.all) * LEAST_COVERAGE))
        g_ptr_array_add(failures, g_strdup_printf("%s is unfinished", pair->b.label));
    else if (is_gate && !b->reliable)
        g_ptr_array_add(failures, g_strdup_printf("%s is unreliable", pair->b.label));
}

bool lab_diff(lab_t *lab, const struct diff_request *request, document_t *result, GError **error)
{
    g_auto(scoring_t) scoring = { 0 };
    struct sides sides = { 0 };

    if (!scoring_open(&scoring, lab, &request->scoring, error) ||
        !choose_sides(&sides, scoring.txn, request, error))
        return false;

    int track = choose_track(scoring.txn, &sides, request->track, error);

    if (track < 0)
        return false;
    scoring.scope.track = track;

    g_autoptr(scope_t) a = scope_of_side(&scoring, &sides, 0, error);
    g_autoptr(scope_t) b = a ? scope_of_side(&scoring, &sides, 1, error) : NULL;
    g_autoptr(diff_t) diff = b ? diff_new(a, b, error) : NULL;

    if (diff == NULL)
        return false;
    document_init(result);
    for (guint i = 0; i < diff->warnings->len && request->options.format == REPORT_CSV; i++)
        g_ptr_array_add(result->warnings, g_strdup(diff->warnings->pdata[i]));
    diff_write(result->text, diff, &request->options, request->all);
    for (guint i = 0; i < diff->pairs->len; i++)
        check_pair(result->failures, request, diff->pairs->pdata[i],
                   &g_array_index(diff->comparisons, struct comparison, i));
    return txn_check(scoring.txn, error);
}
