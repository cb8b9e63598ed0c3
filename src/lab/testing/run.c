/* run.c - hands the tracks of a run to the loop, or counts what they would cost. */
#include "lab/testing/testing.h"

#include "base/log.h"
#include "base/text.h"
#include "intake/catalogue.h"
#include "intake/intake.h"
#include "intake/live.h"
#include "lab/testing/enrol.h"
#include "partial/offline.h"
#include "relay/survey.h"
#include "store/names.h"

#include <inttypes.h>

static bool validate_request(const struct run_request *request, const settings_t *settings,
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

/* This comes after the run, so that the mail which it has is tested all the same. */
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

    if (!validate_request(request, lab_settings(lab), error))
        return false;
    g_auto(GStrv) products = training_choose_products(lab_store(lab), lab_settings(lab), request);
    struct run_request chosen = *request;

    chosen.products = products;
    return store_lock_runner(lab_store(lab), error) &&
           intake_catch_up(lab_store(lab), lab_settings(lab), error) &&
           survey_feeds(lab_store(lab), error) &&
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
    return store_lock_runner(lab_store(lab), error) && survey_feeds(lab_store(lab), error) &&
           runner_execute(lab_store(lab), lab_settings(lab),
                          &(struct run_plan){ &request, tracks, enrol, steady_now }, &summary,
                          error);
}

static void count_deliveries(FILE *out, txn_t *txn, const run_t *run, const struct product *product)
{
    uint16_t number = name_find(txn, NAME_PRODUCT, product->name);
    g_autoptr(entry_t) entry = entry_find(txn, run->number, TRACK_FULL, number);

    if (entry)
        fprintf(out, "%s: %" PRIu64 " mails to send\n", product->name,
                entry_count(txn, run, entry).pending);
}

static bool write_costs(FILE *out, lab_t *lab, const struct run_request *request, GError **error)
{
    const settings_t *settings = lab_settings(lab);
    g_autoptr(GError) left_out = NULL;

    if (!validate_request(request, settings, error))
        return false;
    store_begin_dry_run(lab_store(lab));
    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    g_autoptr(run_t) run = enrol(txn, request, settings, error);
    if (!run)
        return false;
    if (!training_admits_new_mail(txn, run, request->feeds, &left_out))
        log_warning("%s", left_out->message);
    run_narrow(txn, run, request->feeds);
    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        if (!request_selects(request, product))
            continue;
        if (product->full)
            count_deliveries(out, txn, run, product);
        else if (!partial_dry_run(out, txn, settings, run, product, error))
            return false;

        g_autofree char *disclosure = disclosure_of(product);
        g_autofree char *line = text_printable(span_of(disclosure));
        fprintf(out, "  %s\n", line);
    }
    return txn_finish(txn, error);
}

bool lab_dry_run(lab_t *lab, const struct run_request *request, char **text, GError **error)
{
    size_t size;
    FILE *out = open_memstream(text, &size);

    if (!out)
        return fail(error, "out of memory");
    bool counted = write_costs(out, lab, request, error);
    fclose(out);
    return counted;
}
