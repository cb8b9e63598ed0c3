#include "store/official/closing.h"

#include "store/official/ledger.h"

#include <json.h>

static void unpack_part(struct unpack *in, struct seal *seal, enum seal_part part)
{
    const char *digest = unpack_text(in);

    g_strlcpy(seal->parts[part], digest ? digest : "", sizeof seal->parts[part]);
}

static void unpack_closing(struct unpack *in, uint64_t number, void *record)
{
    struct closing *closing = record;

    closing->number = number;
    closing->period = unpack_text(in);
    closing->run = unpack_text(in);
    closing->method = unpack_text(in);
    closing->from = unpack_int(in);
    closing->to = unpack_int(in);
    closing->closed = unpack_signature(in);
    for (enum seal_part part = 0; part < SEAL_PART_COUNT; part++)
        for (enum track_kind track = 0; track < TRACK_COUNT; track++)
            for (int is_public = 0; is_public <= 1; is_public++)
                unpack_part(in, &closing->seals[track][is_public], part);
    closing->release = unpack_text(in);
    closing->reach = unpack_span(in);
    closing->entrants = unpack_span(in);
    closing->method_text = unpack_text(in);
    for (enum track_kind track = 0; track < TRACK_COUNT; track++)
        closing->controls[track] = unpack_span(in);
    closing->memories = unpack_span(in);
    in->damaged |= !closing->period || !closing->run || !closing->method;
}

static const struct ledger closings = { LEDGER_CLOSINGS, "closing", sizeof(struct closing),
                                        unpack_closing };

void closing_add(txn_t *txn, struct closing *closing, const run_t *run)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    g_autoptr(GString) reach = g_string_new(NULL);
    g_autoptr(GString) entrants = g_string_new(NULL);
    g_autoptr(GPtrArray) entries = entries_of_run(txn, run);

    pack_text(packed, closing->period);
    pack_text(packed, closing->run);
    pack_text(packed, closing->method);
    pack_int(packed, closing->from);
    pack_int(packed, closing->to);
    pack_signature(packed, &closing->closed);
    for (enum seal_part part = 0; part < SEAL_PART_COUNT; part++)
        for (enum track_kind track = 0; track < TRACK_COUNT; track++)
            for (int is_public = 0; is_public <= 1; is_public++)
                pack_text(packed, closing->seals[track][is_public].parts[part]);
    for (guint feed = 0; feed < run->last_mail->len; feed++)
        pack_uint(reach, g_array_index(run->last_mail, mail_id, feed));
    for (guint i = 0; i < entries->len; i++)
        pack_uint(entrants, ((const entry_t *)entries->pdata[i])->product);
    pack_text(packed, closing->release);
    pack_span(packed, span_of_string(reach));
    pack_span(packed, span_of_string(entrants));
    pack_text(packed, closing->method_text);
    for (enum track_kind track = 0; track < TRACK_COUNT; track++)
        pack_span(packed, closing->controls[track]);
    pack_span(packed, closing->memories);
    closing->number = ledger_put(txn, &closings, 0, packed);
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

static bool is_closing_of(const void *closing, const void *period)
{
    return g_ascii_strcasecmp(((const struct closing *)closing)->period, period) == 0;
}

GPtrArray *closings_of(txn_t *txn, const char *period)
{
    return ledger_read(txn, &closings, is_closing_of, period);
}

GPtrArray *closings_in_force(txn_t *txn)
{
    GPtrArray *all = closings_all(txn);

    for (guint later = all->len; later-- > 0;) {
        const char *period = ((const struct closing *)all->pdata[later])->period;

        for (guint i = later; i-- > 0;) {
            if (is_closing_of(all->pdata[i], period)) {
                g_ptr_array_remove_index(all, i);
                later--;
            }
        }
    }
    return all;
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

static void unpack_report(struct unpack *in, uint64_t number, void *record)
{
    struct frozen_report *report = record;

    report->number = number;
    report->closing = unpack_uint(in);
    report->track = (enum track_kind)unpack_uint(in);
    report->is_public = unpack_uint(in) != 0;
    report->format = unpack_text(in);
    report->content = unpack_span(in);
}

static const struct ledger reports = { LEDGER_FROZEN_REPORTS, "frozen report",
                                       sizeof(struct frozen_report), unpack_report };

void frozen_report_add(txn_t *txn, const struct frozen_report *report)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_uint(packed, report->closing);
    pack_uint(packed, report->track);
    pack_uint(packed, report->is_public);
    pack_text(packed, report->format);
    pack_span(packed, report->content);
    ledger_put(txn, &reports, report->number, packed);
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
