/* run.c - chooses the tracks of a run, and hands them to the loop. */
#include "lab/testing/run.h"

#include "base/log.h"
#include "base/text.h"
#include "intake/catalogue.h"
#include "intake/intake.h"
#include "intake/live.h"
#include "lab/testing/enrol.h"
#include "lab/testing/training.h"

bool run_request_check(const struct run_request *request, const settings_t *settings,
                       GError **error)
{
    static const char *const flagged[] = { "unscanned",  "rejected", "undelivered",
                                           "unanswered", "pending",  NULL };

    if (!name_is_valid(request->name))
        return fail_usage(error, "a run's name must be 1 to 64 bytes of printable text");
    if (g_ascii_strcasecmp(request->name, RUN_LIVE) == 0)
        return fail_usage(error, "the run \"%s\" belongs to spamlab serve", RUN_LIVE);
    if (request->redo && words_choose(flagged, request->redo, "flagged outcome", error) < 0)
        return false;
    for (char **name = request->products; name && *name; name++)
        if (!settings_product(settings, *name, error))
            return false;
    return settings->products->len > 0 ||
           fail_usage(error, "there is no product to test; add one to %s", SETTINGS_FILE);
}

/* Checked after the run, which so still finishes the mail that it has. */
static bool check_nothing_left_out(lab_t *lab, const struct run_request *request, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(run_t) run = run_find(txn, request->name, error);

    return run && training_admits_new_mail(txn, run, request->feeds, error) &&
           txn_finish(txn, error);
}

bool lab_run(lab_t *lab, const struct run_request *request, struct run_summary *summary,
             GError **error)
{
    static const struct track_ops *const tracks[] = { &full_track_ops, &partial_track_ops, NULL };

    if (!run_request_check(request, lab_settings(lab), error))
        return false;
    g_auto(GStrv) products = training_choose_products(lab_store(lab), lab_settings(lab), request);
    struct run_request chosen = *request;

    chosen.products = products;
    return store_lock_runner(lab_store(lab), error) &&
           intake_catch_up(lab_store(lab), lab_settings(lab), error) &&
           runner_execute(lab_store(lab), lab_settings(lab),
                          &(struct run_plan){ &chosen, tracks, enrol, steady_now }, summary,
                          error) &&
           check_nothing_left_out(lab, request, error);
}

static bool has_live_feed(const settings_t *settings)
{
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (feed->listen || feed->maildir)
            return true;
    }
    return false;
}

bool lab_serve(lab_t *lab, GError **error)
{
    /* The feeds come last, so that the back ends listen before any mail can go out. */
    static const struct track_ops *const tracks[] = { &full_track_ops, &partial_track_ops,
                                                      &catalogue_ops, &feeds_ops, NULL };
    static const struct run_request request = { .name = RUN_LIVE, .live = true };
    struct run_summary summary;

    if (!has_live_feed(lab_settings(lab)))
        log_warning("no feed has \"listen\" or \"maildir\", so no new mail can arrive");
    return store_lock_runner(lab_store(lab), error) &&
           runner_execute(lab_store(lab), lab_settings(lab),
                          &(struct run_plan){ &request, tracks, enrol, steady_now }, &summary,
                          error);
}
