/* outage.c - times in which the lab accepts that a product was down, and does not score it. */
#include "lab/official/official.h"

#include "conf/calendar.h"
#include "report/figure.h"
#include "score/trials.h"
#include "store/names.h"
#include "store/official/closing.h"
#include "store/official/guard.h"
#include "store/official/ruling.h"

#include <inttypes.h>

static char *describe_decisions(const struct outage *outage)
{
    g_autofree char *accepted = signature_format(&outage->accepted);
    g_autofree char *revoked = outage->revoked.when ? signature_format(&outage->revoked) : NULL;

    return g_strconcat("accepted ", accepted, revoked ? "; revoked " : NULL, revoked, NULL);
}

/* In a replay, trials are made between the run's beginning and the closing. */
static void record(txn_t *txn, struct outage *outage, document_t *result)
{
    g_autoptr(GPtrArray) closings = closings_in_force(txn);

    outage_put(txn, outage);
    for (guint i = 0; i < closings->len; i++) {
        const struct closing *closing = closings->pdata[i];
        g_autoptr(run_t) run = closing_run(txn, closing, NULL);

        if (run && (run->live ? closing->from : run->created) < outage->to &&
            outage->from < (run->live ? closing->to : closing->closed.when))
            guard_note(txn, closing);
    }

    g_autofree char *from = time_format(outage->from), *to = time_format(outage->to);
    g_autofree char *decisions = describe_decisions(outage);

    document_init(result);
    g_string_append_printf(result->text, "outage %" PRIu64 ": %s from %s until %s; %s\n",
                           outage->number, outage->product, from, to, decisions);
}

/* Of a live run, also the mail that the product was not sent since it entered. */
static uint64_t count_in_run(txn_t *txn, const run_t *run, const entry_t *entry,
                             const struct period *range)
{
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    struct trial trial = { run->number, entry->product, 0 };
    struct mail_row mail;
    union trial_row row;
    uint64_t count = 0;

    while (mail_scan_next(scan, &trial.mail, &mail)) {
        if (run->live)
            count += run_covers(run, trial.mail, &mail) && period_holds(range, mail.arrived) &&
                     (entry_covers(entry, trial.mail) || mail.arrived >= entry->entered);
        else if (entry->track == TRACK_FULL)
            count += full_row_get(txn, trial, &row.full) && period_holds(range, row.full.started);
        else
            count += partial_row_get(txn, trial, &row.partial) &&
                     period_holds(range, row.partial.asked_at);
    }
    return count;
}

/* product is NULL for all. */
static uint64_t count_trials(txn_t *txn, const char *product, const struct period *range)
{
    g_autoptr(GPtrArray) runs = run_list(txn);
    uint64_t count = 0;

    for (guint r = 0; r < runs->len; r++) {
        g_autoptr(GPtrArray) entries = entries_of_run(txn, runs->pdata[r]);

        for (guint i = 0; i < entries->len; i++) {
            const entry_t *entry = entries->pdata[i];

            if (!product || entry->product == name_find(txn, NAME_PRODUCT, product))
                count += count_in_run(txn, runs->pdata[r], entry, range);
        }
    }
    return count;
}

/* An outage that has not ended may yet cover some trials. */
static bool check_outage(lab_t *lab, const char *product, const struct period *range,
                         uint64_t *covered, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));

    if (product && !name_find(txn, NAME_PRODUCT, product) &&
        !settings_product(lab_settings(lab), product, error))
        return false;
    if (!product && name_count(txn, NAME_PRODUCT) == 0)
        return fail(error, "no product has been tested yet");
    *covered = count_trials(txn, product, range);
    return txn_finish(txn, error) &&
           (*covered > 0 || range->to > wall_now() ||
            fail(error, "that time covers no trial. In a replay, give the time at which the mail "
                        "was tested, not its own date; all times are in UTC"));
}

static bool is_in_force(txn_t *txn, const struct outage *outage)
{
    g_autoptr(GPtrArray) outages = outages_all(txn);

    for (guint i = 0; i < outages->len; i++) {
        const struct outage *other = outages->pdata[i];

        if (!other->revoked.when && other->from == outage->from && other->to == outage->to &&
            g_ascii_strcasecmp(other->product, outage->product) == 0)
            return true;
    }
    return false;
}

bool lab_outage_add(lab_t *lab, const struct outage_request *request, struct signature who,
                    document_t *result, GError **error)
{
    struct period range;
    uint64_t covered = 0;

    if (!signature_needs_reason(&who, error) ||
        !calendar_range(lab_settings(lab)->calendar, NULL, request->from, request->to, &range,
                        error) ||
        !check_outage(lab, request->product, &range, &covered, error))
        return false;

    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    unsigned count = request->product ? 1 : name_count(txn, NAME_PRODUCT);

    for (unsigned number = 1; number <= count; number++) {
        g_autofree char *name = g_strdup(
            request->product ? request->product : name_of(txn, NAME_PRODUCT, (uint16_t)number));
        struct outage outage = {
            0, name, range.from, range.to, .accepted = who, .public_reason = request->public_reason
        };

        if (!is_in_force(txn, &outage))
            record(txn, &outage, result);
    }
    if (!result->text)
        return fail(error, "that outage is accepted already");
    g_string_append_printf(result->text, "That covers %s%s.\n",
                           figure_counted(covered, "trial").str,
                           range.to > wall_now() ? " so far" : "");
    return decision_finish(txn, result, error);
}

bool lab_outage_revoke(lab_t *lab, const char *number, struct signature who, document_t *result,
                       GError **error)
{
    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    g_autofree struct outage *outage = NULL;

    if (!signature_needs_reason(&who, error) || !(outage = outage_choose(txn, number, error)))
        return false;
    if (outage->revoked.when)
        return fail(error, "outage %" PRIu64 " is revoked already", outage->number);
    outage->revoked = who;
    record(txn, outage, result);
    return decision_finish(txn, result, error);
}

static void list_outage(listing_t *listing, const struct outage *outage)
{
    g_autofree char *decisions = describe_decisions(outage);

    listing_count(listing, outage->number);
    listing_text(listing, outage->product);
    listing_time(listing, outage->from);
    listing_say(listing, figure_time(outage->from).str);
    listing_time(listing, outage->to);
    listing_say(listing, figure_time(outage->to).str);
    listing_text(listing, outage->accepted.who);
    listing_text(listing, outage->accepted.reason);
    listing_time(listing, outage->revoked.when);
    listing_text(listing, decisions);
}

bool lab_outages(lab_t *lab, listing_t *listing, GArray *in_force, GError **error)
{
    static const struct listing_column columns[] = {
        { "number", .title = "outage" },
        { "product", .title = "product" },
        { "from", .title = "from (UTC)" },
        { "to", .title = "until" },
        { .key = "by" },
        { .key = "reason" },
        { .key = "revoked" },
        { .title = "decisions" },
        { 0 },
    };
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) outages = outages_all(txn);

    listing_columns(listing, columns);
    for (guint i = 0; i < outages->len; i++) {
        const struct outage *outage = outages->pdata[i];

        list_outage(listing, outage);
        if (in_force && !outage->revoked.when)
            g_array_append_val(in_force, outage->number);
    }
    return txn_finish(txn, error);
}
