/* copy.c - a plan carried out, put into words, and stored. */
#include "mail/copy/copy.h"

#include "base/text.h"
#include "mail/copy/edits.h"
#include "mail/header.h"
#include "mail/scan.h"

#include <inttypes.h>

enum {
    QUOTED_MAX_BYTES = 160
};

static const char *const reason_texts[] = {
    [COPY_COLLECTOR_HOP] = "a hop of the collector",
    [COPY_DROPPED_FIELD] = "left by a mailbox or an earlier filter",
    [COPY_MESSAGE_ID] = "the mail had none",
    [COPY_HIDDEN] = "a hidden name",
    [COPY_UNLISTED] = "the work of a mailing list",
    [COPY_RENEWED_DATE] = "the date is renewed",
    [COPY_MAILBOX_LINE] = "the From line of an mbox",
    [COPY_MERGED] = "too many changes to list one by one",
    [COPY_RECIPIENT] = "the header named the recipient, who is now one of the lab's",
    [COPY_SPAM_REPORT] = "the report in which an earlier filter wrapped the mail",
    [COPY_STRAY_LINE] = "no field, and would end the header",
    [COPY_ON_MANY] = "the receiver's, as it stands on the mail of many unrelated senders",
    [COPY_ON_JUNK] = "the receiver's, as it stands on the feed's junk alone",
    [COPY_STAND_IN] = "stands in for what was not recorded",
};

void copy_plan_free(struct copy_plan *plan)
{
    if (!plan)
        return;
    g_free(plan->sender);
    g_free(plan->recipient);
    g_array_unref(plan->edits);
    g_free(plan);
}

GBytes *copy_apply(const struct copy_plan *plan, struct span stored)
{
    g_autoptr(GString) edited = g_string_sized_new(stored.len);

    edit_list_apply(plan->edits, stored, edited);
    if (plan->mended_ends == 0)
        return g_string_free_to_bytes(g_steal_pointer(&edited));

    GString *sent = g_string_sized_new(edited->len + MIN(plan->mended_ends, edited->len) + 1);

    line_ends_mend(span_of_string(edited), sent);
    return g_string_free_to_bytes(sent);
}

bool copy_is_unwrapped(const struct copy_plan *plan)
{
    return plan->edits->len > 0 &&
           g_array_index(plan->edits, struct copy_edit, 0).reason == COPY_SPAM_REPORT;
}

static char *quote(struct span text)
{
    text = span_trim(text);

    g_autofree char *line = header_unfold(span_head(text, QUOTED_MAX_BYTES));
    g_autofree char *printable = text_printable(span_of(g_strdelimit(line, "\t", ' ')));

    if (text.len > QUOTED_MAX_BYTES)
        return g_strdup_printf("\"%s...\" (%zu bytes)", printable, text.len);
    return g_strdup_printf("\"%s\"", printable);
}

static char *describe_edit(const struct copy_edit *edit, struct span stored)
{
    const char *reason = reason_texts[edit->reason];
    g_autofree char *before = edit_fits(edit, stored.len)
                                  ? quote(span_head(span_after(stored, edit->offset), edit->len))
                                  : g_strdup_printf("%zu bytes of the body", edit->len);
    g_autofree char *after = quote(span_of_bytes(edit->text));

    if (edit->len == 0)
        return g_strdup_printf("added %s: %s", after, reason);
    if (g_bytes_get_size(edit->text) == 0)
        return g_strdup_printf("dropped %s: %s", before, reason);
    return g_strdup_printf("replaced %s at byte %zu by %s: %s", before, edit->offset, after,
                           reason);
}

char **copy_describe(const struct copy_plan *plan, struct span stored)
{
    GPtrArray *lines = g_ptr_array_new();

    for (guint i = 0; i < plan->edits->len; i++)
        g_ptr_array_add(lines,
                        describe_edit(&g_array_index(plan->edits, struct copy_edit, i), stored));
    if (gaps_have(plan->origin.gaps, GAP_REVERSE_NAME))
        g_ptr_array_add(lines, g_strdup("gave a stand-in for the reverse name: none was recorded"));
    if (gaps_have(plan->origin.gaps, GAP_HELO))
        g_ptr_array_add(lines, g_strdup("gave a stand-in for the HELO: none was recorded"));
    if (plan->mended_ends > 0)
        g_ptr_array_add(lines,
                        g_strdup_printf("mended %" PRIu64 " line end%s: SMTP allows only CRLF",
                                        plan->mended_ends, plan->mended_ends == 1 ? "" : "s"));
    if (plan->hiding_cut_short)
        g_ptr_array_add(lines, g_strdup("left encoded parts past the limit on parts or nesting as "
                                        "they were: they may hold a hidden name"));
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

void pack_copy_plan(GString *out, const struct copy_plan *plan)
{
    size_t done = 0;

    pack_text(out, plan->sender);
    pack_text(out, plan->recipient);
    pack_origin(out, &plan->origin);
    pack_uint(out, plan->edits->len);
    for (guint i = 0; i < plan->edits->len; i++) {
        const struct copy_edit *edit = &g_array_index(plan->edits, struct copy_edit, i);

        pack_uint(out, edit->offset - done);
        pack_uint(out, edit->len);
        pack_span(out, span_of_bytes(edit->text));
        pack_uint(out, edit->reason);
        done = edit->offset + edit->len;
    }
    pack_uint(out, plan->mended_ends);
    pack_uint(out, plan->hiding_cut_short);
    pack_int(out, plan->arrived / SECOND);
    pack_uint(out, plan->origin.gaps);
    pack_uint(out, plan->by_tls);
}

static void unpack_edits(struct unpack *in, GArray *edits)
{
    uint64_t done = 0;

    for (size_t left = unpack_count(in); left > 0; left--) {
        uint64_t gap = unpack_uint(in);
        uint64_t len = unpack_uint(in);
        struct span text = unpack_span(in);
        uint64_t reason = unpack_uint(in);

        if (MAX(gap, len) > UINT32_MAX || reason >= G_N_ELEMENTS(reason_texts)) {
            in->damaged = true;
            return;
        }

        struct copy_edit edit = { done + gap, len, g_bytes_new(text.data, text.len), reason };

        g_array_append_val(edits, edit);
        done += gap + len;
    }
}

struct copy_plan *unpack_copy_plan(struct unpack *in)
{
    struct copy_plan *plan = g_new0(struct copy_plan, 1);

    plan->sender = g_strdup(unpack_string(in));
    plan->recipient = g_strdup(unpack_string(in));
    unpack_origin(in, &plan->origin);
    plan->edits = edit_list_new();
    unpack_edits(in, plan->edits);
    plan->mended_ends = unpack_uint(in);
    plan->hiding_cut_short = unpack_uint(in) != 0;
    plan->arrived = (usec_t)(unpack_int(in) % (INT64_MAX / SECOND)) * SECOND;
    plan->origin.gaps = unpack_uint(in) % gap_bit(GAP_COUNT);
    plan->by_tls = unpack_uint(in) != 0;
    return plan;
}
