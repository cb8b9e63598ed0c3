#include "store/official/closing.h"

#include "store/official/ledger.h"

#include <json.h>

static void closing_fields(coder_t *coder, void *record)
{
    struct closing *closing = record;

    closing->number = coder->number;
    CODE(coder, text, closing->period);
    CODE(coder, text, closing->run);
    CODE(coder, text, closing->method);
    CODE(coder, int, closing->from);
    CODE(coder, int, closing->to);
    code_signature(coder, &closing->closed);
    for (enum seal_part part = 0; part < SEAL_PART_COUNT; part++)
        for (enum track_kind track = 0; track < TRACK_COUNT; track++)
            for (int is_public = 0; is_public <= 1; is_public++)
                code_chars(coder, closing->seals[track][is_public].parts[part],
                           sizeof closing->seals[0][0].parts[0]);
    CODE(coder, text, closing->release);
    CODE(coder, span, closing->reach);
    CODE(coder, span, closing->entrants);
    CODE(coder, text, closing->method_text);
    for (enum track_kind track = 0; track < TRACK_COUNT; track++)
        CODE(coder, span, closing->controls[track]);
    CODE(coder, span, closing->memories);
    coder->in.damaged |= !closing->period || !closing->run || !closing->method;
}

static const struct ledger closings = { LEDGER_CLOSINGS, "closing", closing_fields,
                                        sizeof(struct closing), offsetof(struct closing, period) };

void closing_add(txn_t *txn, struct closing *closing, const run_t *run)
{
    g_autoptr(GString) reach = g_string_new(NULL), entrants = g_string_new(NULL);
    g_autoptr(GPtrArray) entries = entries_of_run(txn, run);
    struct closing whole = *closing;

    for (guint feed = 0; feed < run->last_mail->len; feed++)
        pack_uint(reach, g_array_index(run->last_mail, mail_id, feed));
    for (guint i = 0; i < entries->len; i++)
        pack_uint(entrants, ((const entry_t *)entries->pdata[i])->product);
    whole.reach = span_of_string(reach);
    whole.entrants = span_of_string(entrants);
    ledger_put(txn, &closings, 0, &whole);
    closing->number = whole.number;
}

usec_t closing_learnt_until(const struct closing *closing, const entry_t *entry)
{
    for (struct unpack in = { .rest = closing->memories }; in.rest.len > 0 && !in.damaged;) {
        uint64_t product = unpack_uint(&in);
        usec_t until = unpack_int(&in);

        if (product == entry->product && entry->track == TRACK_FULL)
            return until;
    }
    return 0;
}

GPtrArray *closings_all(txn_t *txn)
{
    return ledger_read(txn, &closings, NULL, NULL);
}

GPtrArray *closings_of(txn_t *txn, const char *period)
{
    return ledger_named(txn, &closings, (const char *[]){ period, NULL });
}

GPtrArray *closings_in_force(txn_t *txn)
{
    return ledger_latest(txn, &closings);
}

struct closing *closing_find(txn_t *txn, const char *period)
{
    g_autoptr(GPtrArray) all = closings_of(txn, period);

    return all->len > 0 ? g_ptr_array_steal_index(all, all->len - 1) : NULL;
}

static mail_id last_mail_stored_by(txn_t *txn, usec_t moment)
{
    mail_id low = 0;

    for (mail_id high = mail_last(txn); low < high;) {
        mail_id middle = high - (high - low) / 2;

        if (mail_record_get(txn, middle).stored <= moment)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

run_t *closing_run(txn_t *txn, const struct closing *closing, GError **error)
{
    run_t *run = run_find(txn, closing->run, error);
    struct unpack reach = { .rest = closing->reach };

    if (!run || run->live)
        return run;

    mail_id stored = closing->release ? 0 : last_mail_stored_by(txn, closing->closed.when);
    for (guint feed = 0; feed < run->last_mail->len; feed++) {
        mail_id *last = &g_array_index(run->last_mail, mail_id, feed);
        mail_id then = closing->release ? (mail_id)unpack_uint(&reach) : stored;

        *last = MIN(*last, then);
    }
    return run;
}

bool closing_holds_entry(const struct closing *closing, const entry_t *entry)
{
    for (struct unpack entrants = { .rest = closing->entrants };
         entrants.rest.len > 0 && !entrants.damaged;)
        if (unpack_uint(&entrants) == entry->product)
            return true;
    return !closing->release && entry->entered <= closing->closed.when;
}

static void report_fields(coder_t *coder, void *record)
{
    struct frozen_report *report = record;

    report->number = coder->number;
    CODE(coder, uint, report->closing);
    CODE(coder, uint, report->track);
    CODE(coder, uint, report->is_public);
    CODE(coder, text, report->format);
    CODE(coder, span, report->content);
}

static const struct ledger reports = { LEDGER_FROZEN_REPORTS, "frozen report", report_fields,
                                       .size = sizeof(struct frozen_report) };

void frozen_report_add(txn_t *txn, const struct frozen_report *report)
{
    struct frozen_report numbered = *report;

    ledger_put(txn, &reports, report->number, &numbered);
}

static bool is_same_report(const void *record, const void *key)
{
    const struct frozen_report *a = record, *b = key;

    return a->closing == b->closing && a->track == b->track && a->is_public == b->is_public &&
           g_strcmp0(a->format, b->format) == 0;
}

struct frozen_report *frozen_report_find(txn_t *txn, const struct frozen_report *wanted)
{
    g_autoptr(GPtrArray) found = ledger_read(txn, &reports, is_same_report, wanted);

    return found->len > 0 ? g_ptr_array_steal_index(found, 0) : NULL;
}

char **closing_products(txn_t *txn, const struct closing *closing, enum track_kind track,
                        bool is_public)
{
    struct frozen_report wanted = { closing->number, track, is_public, .format = "json" };
    g_autofree struct frozen_report *frozen = frozen_report_find(txn, &wanted);
    g_autofree char *text = frozen ? g_strndup(frozen->content.data, frozen->content.len) : NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    json_object *report = text ? json_tokener_parse(text) : NULL, *name;

    if (text && !report)
        txn_damaged(txn, "a frozen report of the period %s is unreadable", closing->period);
    for (int i = 0; report && json_pointer_getf(report, &name, "/products/%d/name", i) == 0; i++)
        g_strv_builder_add(names, json_object_get_string(name));
    json_object_put(report);
    return g_strv_builder_end(names);
}
