#include "store/closing.h"

#include "store/ledger.h"

void closing_add(txn_t *txn, struct closing *closing)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, closing->period);
    pack_text(packed, closing->run);
    pack_text(packed, closing->rules);
    pack_int(packed, closing->from);
    pack_int(packed, closing->to);
    pack_signature(packed, &closing->closed);
    for (enum seal_part part = 0; part < SEAL_PART_COUNT; part++)
        for (enum track_kind track = 0; track < TRACK_COUNT; track++)
            for (int is_public = 0; is_public <= 1; is_public++)
                pack_text(packed, closing->seals[track][is_public].parts[part]);
    closing->number = ledger_put(txn, LEDGER_CLOSINGS, 0, packed);
}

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
    closing->rules = unpack_text(in);
    closing->from = unpack_int(in);
    closing->to = unpack_int(in);
    closing->closed = unpack_signature(in);
    for (enum seal_part part = 0; part < SEAL_PART_COUNT; part++)
        for (enum track_kind track = 0; track < TRACK_COUNT; track++)
            for (int is_public = 0; is_public <= 1; is_public++)
                unpack_part(in, &closing->seals[track][is_public], part);
    in->damaged |= !closing->period || !closing->run || !closing->rules;
}

GPtrArray *closings_all(txn_t *txn)
{
    return ledger_read(txn, LEDGER_CLOSINGS, sizeof(struct closing), unpack_closing);
}

GPtrArray *closings_of(txn_t *txn, const char *period)
{
    GPtrArray *closings = closings_all(txn);

    for (guint i = closings->len; i-- > 0;)
        if (g_ascii_strcasecmp(((const struct closing *)closings->pdata[i])->period, period) != 0)
            g_ptr_array_remove_index(closings, i);
    return closings;
}

void frozen_report_add(txn_t *txn, const struct frozen_report *report)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_uint(packed, report->closing);
    pack_uint(packed, report->track);
    pack_uint(packed, report->is_public);
    pack_text(packed, report->format);
    pack_span(packed, report->content);
    ledger_put(txn, LEDGER_FROZEN_REPORTS, 0, packed);
}

static void unpack_report(struct unpack *in, G_GNUC_UNUSED uint64_t number, void *record)
{
    struct frozen_report *report = record;

    report->closing = unpack_uint(in);
    report->track = (enum track_kind)unpack_uint(in);
    report->is_public = unpack_uint(in) != 0;
    report->format = unpack_text(in);
    report->content = unpack_span(in);
}

bool frozen_report_get(txn_t *txn, struct frozen_report *report)
{
    g_autoptr(GPtrArray) all =
        ledger_read(txn, LEDGER_FROZEN_REPORTS, sizeof *report, unpack_report);

    for (guint i = 0; i < all->len; i++) {
        const struct frozen_report *each = all->pdata[i];

        if (each->closing == report->closing && each->track == report->track &&
            each->is_public == report->is_public && g_strcmp0(each->format, report->format) == 0) {
            report->content = each->content;
            return true;
        }
    }
    return false;
}
