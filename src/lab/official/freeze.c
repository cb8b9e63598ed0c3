/* freeze.c - closing a period, and checking a closed one against the store as it is now. */
#include "lab/official/freeze.h"

#include "base/text.h"
#include "config.h"
#include "intake/intake.h"
#include "lab/official/erasure.h"
#include "lab/official/official.h"
#include "lab/testing/testing.h"
#include "report/report.h"
#include "score/method_file.h"
#include "score/trials.h"
#include "store/mail/history.h"
#include "store/names.h"
#include "store/official/dispute.h"
#include "store/official/guard.h"
#include "store/trials/live.h"

#include <inttypes.h>

enum {
    EDITION_COUNT = 2 * TRACK_COUNT,
    LABEL_CHANGES_SHOWN = 20,
};

/* One of a period's reports. */
struct edition {
    enum track_kind track;
    bool is_public;
};

static struct edition edition_at(int index)
{
    return (struct edition){ index / 2, index % 2 };
}

static const struct seal *seal_of(const struct closing *closing, struct edition edition)
{
    return &closing->seals[edition.track][edition.is_public];
}

static void append_edition(GString *out, struct edition edition, const char *text)
{
    g_autofree char *name = g_strdup_printf("%s, %s:", track_words[edition.track],
                                            edition.is_public ? "public" : "private");

    g_string_append_printf(out, "  %-17s %s\n", name, text);
}

static scope_t *open_edition(txn_t *txn, const settings_t *settings, struct query query,
                             struct edition edition, GError **error)
{
    query.track = track_words[edition.track];
    query.public_only = edition.is_public;
    return scope_new(txn, settings, &query, error);
}

static bool render(GString *out, const scope_t *scope, const struct closing *closing,
                   enum report_format format, GError **error)
{
    const struct seal *seal = &closing->seals[scope->track][scope->public_only];
    g_autofree char *sentence = closing_sentence(closing, seal, NULL);
    struct report_options options = { .format = format, .closing = sentence };

    return report_write(out, scope, &options, error);
}

/* A closing before it is stored. */
typedef struct draft {
    struct closing closing;
    struct query query;
    run_t *run;
    GArray *reports;    /* of struct frozen_report */
    GStringChunk *kept; /* the bytes of the closing and its reports */
} draft_t;

static void draft_clear(draft_t *draft)
{
    g_clear_pointer(&draft->run, run_free);
    g_clear_pointer(&draft->reports, g_array_unref);
    g_clear_pointer(&draft->kept, g_string_chunk_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(draft_t, draft_clear)

static bool check_settled(const scope_t *scope, GError **error)
{
    for (guint i = 0; i < scope->products->len; i++) {
        const struct scope_product *product = scope->products->pdata[i];
        g_autoptr(scope_walk_t) walk = scope_walk_new(scope, product);
        struct scope_trial trial;

        while (scope_walk_next(walk, &trial))
            if (trial.counting == COUNTING_PENDING)
                return fail(error,
                            "%s still has pending trials, such as that of mail %u; let them "
                            "settle, or close with --force",
                            product->name, trial.id);
    }
    return true;
}

static bool check_undisputed(txn_t *txn, const struct period *period, GError **error)
{
    g_autoptr(GPtrArray) disputes = disputes_all(txn);

    for (guint i = 0; i < disputes->len; i++) {
        const struct dispute *dispute = disputes->pdata[i];

        if (dispute->state == DISPUTE_OPEN &&
            period_holds(period, mail_row_get(txn, dispute->mail).arrived))
            return fail(error,
                        "dispute %" PRIu64 " is still open; decide it, or close with --force",
                        dispute->number);
    }
    return true;
}

/* Each vendor's time runs from the period's end, or from its first feedback if that came later. */
static bool check_uncontestable(const scope_t *scope, usec_t now, GError **error)
{
    g_autoptr(GPtrArray) entries = entries_of_run(scope->txn, scope->run);
    usec_t limit = scope->to;

    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];
        usec_t given = feedback_first_given(scope->txn, scope->run->name, entry->name, scope->from);

        limit = MAX(limit, given);
    }
    limit += scope->method->procedure.dispute_limit;

    g_autofree char *end = time_format(limit);

    return now >= limit ||
           fail(error, "vendors can contest the period until %s; wait, or close with --force", end);
}

static bool check_released(txn_t *txn, const struct period *period, GError **error)
{
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    struct mail_row row;

    for (mail_id mail; live_next_held_feed(txn, 0) && mail_scan_next(scan, &mail, &row);)
        if ((row.flags & MAIL_HELD) && period_holds(period, row.arrived) &&
            live_is_waiting(txn, row.feed, mail))
            return fail(error,
                        "mail %u is still pending, held back by its feed's pace; let it be tested, "
                        "or close with --force",
                        mail);
    return true;
}

static struct span draft_keep(draft_t *draft, const GString *bytes)
{
    return (struct span){ g_string_chunk_insert_len(draft->kept, bytes->str, (gssize)bytes->len),
                          bytes->len };
}

static void draft_memories(draft_t *draft, const scope_t *scope)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    for (guint i = 0; i < scope->products->len; i++) {
        const struct scope_product *product = scope->products->pdata[i];

        pack_uint(packed, product->entry->product);
        pack_int(packed, product->learnt_until);
    }
    draft->closing.memories = draft_keep(draft, packed);
}

/* Relays in doubt can be named in a minute, so no period is closed over them. */
static bool draft_controls(draft_t *draft, const scope_t *scope, GError **error)
{
    g_autoptr(assessment_t) assessment = assessment_new(scope, scope->products, DEPTH_RANKS);
    const struct control *relays = fairness_failed(assessment->fairness, "relays");
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_fairness(packed, assessment->fairness);
    draft->closing.controls[scope->track] = draft_keep(draft, packed);
    if (scope->track == TRACK_FULL)
        draft_memories(draft, scope);
    return !relays || fail(error, "the period cannot be closed yet. %s", relays->text);
}

static bool check_open(txn_t *txn, const struct close_request *request, GError **error)
{
    g_autoptr(GPtrArray) earlier = closings_of(txn, request->query->period);

    return earlier->len == 0 || request->again ||
           fail(error,
                "the period \"%s\" is closed already; --again --reason TEXT freezes it anew "
                "and keeps the earlier results",
                request->query->period);
}

static bool draft_edition(draft_t *draft, txn_t *txn, const settings_t *settings,
                          struct edition edition, bool force, GError **error)
{
    g_autoptr(scope_t) scope = open_edition(txn, settings, draft->query, edition, error);

    if (!scope || (!force && !check_settled(scope, error)) ||
        (!edition.is_public && !draft_controls(draft, scope, error)))
        return false;
    if (scope->counts[STANDING_SCORED] == 0)
        return fail(error, "the run \"%s\" has no mail to score in the period \"%s\"",
                    draft->closing.run, draft->closing.period);
    if (scope->products->len == 0)
        return true;
    scope->is_frozen = true;
    draft->closing.seals[edition.track][edition.is_public] = seal_make(scope, true);
    for (enum report_format format = 0; format <= REPORT_HTML; format++) {
        g_autoptr(GString) text = g_string_new(NULL);
        struct frozen_report report = { 0, edition.track, edition.is_public,
                                        .format = report_format_words[format] };

        if (!render(text, scope, &draft->closing, format, error))
            return false;
        report.content = draft_keep(draft, text);
        g_array_append_val(draft->reports, report);
    }
    return true;
}

/* A closing rests on one run, which must not lose a track that the period's report has had. */
static bool check_tracks(const scope_t *scope, struct query query, GError **error)
{
    g_autoptr(GPtrArray) own = scope_roster(scope, TRACK_PARTIAL);

    query.usual_track = track_words[TRACK_PARTIAL];

    g_autoptr(scope_t) other = scope_resolve(scope->txn, scope->settings, &query, error);

    return other &&
           (own->len > 0 || other->run->number == scope->run->number ||
            fail(error,
                 "the latest run with filters is \"%s\", and the lists and APIs are in \"%s\"; "
                 "a period is closed on one run, so name it with --run",
                 scope->run->name, other->run->name));
}

/* Takes the place of any earlier draft. */
static bool draft_closing(draft_t *draft, lab_t *lab, const struct period *period,
                          const struct close_request *request, GError **error)
{
    const settings_t *settings = lab_settings(lab);
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autofree struct closing *earlier = closing_find(txn, period->name);
    g_autoptr(scope_t) scope = NULL;

    draft_clear(draft);
    draft->kept = g_string_chunk_new(0);
    draft->reports = g_array_new(FALSE, FALSE, sizeof(struct frozen_report));
    draft->query = *request->query;
    draft->query.afresh = true;
    draft->query.usual_track = track_words[TRACK_FULL];
    if (!check_open(txn, request, error) ||
        !(scope = scope_resolve(txn, settings, &draft->query, error)) ||
        !check_tracks(scope, draft->query, error) ||
        (!request->force &&
         (!check_undisputed(txn, period, error) ||
          (scope->run->live &&
           (!check_released(txn, period, error) ||
            (!earlier && !check_uncontestable(scope, request->who.when, error)))))))
        return false;
    /* Both tracks rest on this run. */
    draft->run = g_steal_pointer(&scope->run);
    draft->query.run = draft->run->name;

    const char *method = draft->query.method ? draft->query.method
                         : earlier           ? earlier->method
                                             : METHOD_DEFAULT;
    g_autofree char *text = method_text(scope->method);

    draft->closing = (struct closing){ .period = period->name,
                                       .run = draft->run->name,
                                       .method = g_string_chunk_insert(draft->kept, method),
                                       .from = period->from,
                                       .to = period->to,
                                       .closed = request->who,
                                       .release = PACKAGE_VERSION,
                                       .method_text = g_string_chunk_insert(draft->kept, text) };
    for (int i = 0; i < EDITION_COUNT; i++)
        if (!draft_edition(draft, txn, settings, edition_at(i), request->force, error))
            return false;
    return txn_finish(txn, error);
}

static bool judge_afresh(store_t *store, const settings_t *settings, const struct period *period,
                         GError **error)
{
    guard_lift(store, period->name);

    bool done = verdicts_refresh(store, settings, true, error);

    guard_lift(store, NULL);
    return done;
}

/* The long part only reads, so a running lab goes on meanwhile. */
bool lab_period_close(lab_t *lab, const struct close_request *request, document_t *result,
                      GError **error)
{
    const struct period *period =
        calendar_find(lab_settings(lab)->calendar, request->query->period, error);
    g_auto(draft_t) draft = { 0 };
    g_autoptr(txn_t) txn = NULL;

    if (!period || (request->again && !signature_needs_reason(&request->who, error)))
        return false;
    if (request->who.when < period->to) {
        g_autofree char *end = time_format(period->to);

        return fail(error, "the period \"%s\" does not end until %s", request->query->period, end);
    }
    if (!draft_closing(&draft, lab, period, request, error))
        return false;
    /* Only once nothing stands in its way may the period take today's rules. */
    if (request->again && (!judge_afresh(lab_store(lab), lab_settings(lab), period, error) ||
                           !draft_closing(&draft, lab, period, request, error)))
        return false;
    txn = store_write(lab_store(lab));
    if (!check_open(txn, request, error))
        return false;
    closing_add(txn, &draft.closing, draft.run);
    for (guint i = 0; i < draft.reports->len; i++) {
        struct frozen_report *report = &g_array_index(draft.reports, struct frozen_report, i);

        report->closing = draft.closing.number;
        frozen_report_add(txn, report);
    }
    return txn_finish(txn, error) && lab_period_closings(lab, period->name, result, error);
}

static void append_heading(GString *out, const struct closing *closing)
{
    g_autofree char *closed = signature_format(&closing->closed);
    g_autofree char *method = text_printable(span_of(closing->method));

    g_string_append_printf(out, "%s: run %s, rules %s, closed %s\n", closing->period, closing->run,
                           method, closed);
}

void closing_describe(GString *out, const struct closing *closing)
{
    append_heading(out, closing);
    for (int i = 0; i < EDITION_COUNT; i++) {
        const struct seal *seal = seal_of(closing, edition_at(i));
        g_autofree char *digest = seal_digest(seal);

        if (!seal_is_empty(seal))
            append_edition(out, edition_at(i), digest);
    }
}

/* The CSV report holds the figures and nothing of the settings, which may change freely. Another
 * release may draw other intervals from the same evidence, and a renaming changes its text, so then
 * the seal alone decides. */
static char *find_changes(const scope_t *scope, const struct closing *closing,
                          struct edition edition)
{
    struct frozen_report frozen = { closing->number, edition.track, edition.is_public,
                                    .format = report_format_words[REPORT_CSV] };
    struct seal now = seal_make(scope, true);
    struct seal then = seal_after_erasures(scope->txn, closing, edition.track, edition.is_public);
    char *changes = seal_changes(&then, &now);
    g_autoptr(GString) again = g_string_new(NULL);

    if (changes || g_strcmp0(closing->release, PACKAGE_VERSION) != 0 ||
        names_last_changed(scope->txn) > closing->closed.when)
        return changes;
    g_autofree struct frozen_report *found = frozen_report_find(scope->txn, &frozen);
    if (found && render(again, scope, closing, REPORT_CSV, NULL) &&
        span_equal(span_of_string(again), found->content))
        return NULL;
    return g_strdup("the report's figures");
}

static unsigned append_changes_of(GString *out, txn_t *txn, mail_id mail, usec_t since,
                                  unsigned count)
{
    g_autoptr(GArray) history = label_history(txn, mail);

    for (guint i = 0; i < history->len; i++) {
        const struct label_change *change = &g_array_index(history, struct label_change, i);
        g_autofree char *before = label_format(change->before),
                        *after = label_format(change->after);
        g_autofree char *signature = signature_format(&change->signature);

        if (change->signature.when > since && !g_str_equal(before, after) &&
            count++ < LABEL_CHANGES_SHOWN)
            g_string_append_printf(out, "  mail %u: %s -> %s, %s\n", mail, before, after,
                                   signature);
    }
    return count;
}

static void append_label_changes(GString *out, txn_t *txn, const struct closing *closing)
{
    struct period range = { .from = closing->from, .to = closing->to };
    unsigned count = 0;

    for (mail_id mail = 0; (mail = label_next_changed(txn, mail));)
        if (period_holds(&range, mail_row_get(txn, mail).arrived))
            count = append_changes_of(out, txn, mail, closing->closed.when, count);
    if (count > LABEL_CHANGES_SHOWN)
        g_string_append_printf(out, "  and %u more changes of labels\n",
                               count - LABEL_CHANGES_SHOWN);
}

bool closing_verify(txn_t *txn, const settings_t *settings, const struct closing *closing,
                    document_t *result, GError **error)
{
    bool has_changed = false;

    document_init(result);
    append_heading(result->text, closing);
    for (int i = 0; i < EDITION_COUNT; i++) {
        g_autoptr(scope_t) scope = NULL;
        g_autofree char *changes = NULL, *finding = NULL;

        if (seal_is_empty(seal_of(closing, edition_at(i))))
            continue;
        if (!(scope = open_edition(txn, settings, (struct query){ .period = closing->period },
                                   edition_at(i), error)))
            return false;
        changes = find_changes(scope, closing, edition_at(i));
        finding = g_strconcat(changes ? "changed: " : "unchanged", changes, NULL);
        append_edition(result->text, edition_at(i), finding);
        has_changed |= changes != NULL;
    }
    if (has_changed) {
        append_label_changes(result->text, txn, closing);
        g_ptr_array_add(result->failures, g_strdup("the period has changed since it was closed"));
    }
    return true;
}
