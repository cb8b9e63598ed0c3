/* full.c - a full trial told in order. */
#include "report/explain/explain.h"

#include "base/wording.h"
#include "mail/header.h"
#include "mail/marks.h"
#include "mail/returned.h"
#include "relay/answer.h"
#include "store/trials/rule_hits.h"

#include <math.h>

static void put_reason(page_t *page, const dossier_t *dossier, const struct full_product *product)
{
    struct full_verdict verdict = dossier_judge(dossier, product);
    const struct full_event *decider = verdict.decider;

    if (verdict.row.outcome != dossier->row.outcome) {
        page_put(page, BLOCK_LINE,
                 "today's settings would make it %s; spamlab rescore applies them",
                 full_outcome_words[verdict.row.outcome]);
    } else if (verdict.reason) {
        page_put(page, BLOCK_LINE, "%s", verdict.reason);
    } else if (verdict.condition && dossier->sent) {
        const struct pattern *match = verdict.condition->match;
        g_autofree char *mark =
            new_mark(answer_text(decider), span_of_bytes(dossier->sent), verdict.condition);

        page_put(page, BLOCK_LINE, "it came back with \"%s: %s\", which fits spam_if%s%s",
                 verdict.condition->header, mark ? mark : "", match ? " " : "",
                 match ? pattern_source(match) : "");
    } else if (verdict.row.outcome == FULL_PASSED || verdict.row.outcome == FULL_UNSCANNED) {
        page_put(page, BLOCK_LINE, "it came back, and no new header fits spam_if%s",
                 verdict.row.outcome == FULL_UNSCANNED ? " or scanned_if" : "");
    }
}

static void put_outcome(page_t *page, const struct full_row *row)
{
    static const char *const waits[] = { "not tried yet", "an attempt is under way",
                                         "waiting for a retry", "waiting for it to come back" };
    g_autoptr(GString) line = g_string_new(full_outcome_words[row->outcome]);
    g_autofree char *delay = duration_format(row->delay);

    if (row->outcome == FULL_PENDING)
        g_string_append_printf(line, ": %s", waits[row->wait]);
    if (row->outcome == FULL_REJECTED)
        g_string_append_printf(line, " at %s, cause: %s", smtp_step_words[row->step],
                               rejection_cause_words[row->cause]);
    if (row->flags & FULL_HAS_SCORE)
        g_string_append_printf(line, ", score %g", row->score);
    if (row->flags & FULL_HAS_DELAY)
        g_string_append_printf(line, ", delay %s", delay);
    if (row->flags & FULL_LATE)
        g_string_append(line, ", back only after the deadline");
    if (row->flags & FULL_DUPLICATE)
        g_string_append(line, ", back more than once");
    page_put(page, BLOCK_LINE, "%s", line->str);
}

static void put_end(page_t *page, const char *when, const struct full_event *end)
{
    static const char *const results[] = {
        [SMTP_ACCEPTED] = "accepted",
        [SMTP_DEFERRED] = "deferred",
        [SMTP_REFUSED] = "refused",
        [SMTP_NO_REPLY] = "failed",
        [SMTP_OUR_FAULT] = "cut short by the lab, at no cost to the product",
    };
    g_autofree char *code = end->code ? g_strdup_printf("%d ", end->code) : g_strdup("");
    bool answered = end->answer.len > 0 && end->result == SMTP_ACCEPTED;

    page_put(page, BLOCK_LINE, "%s %s: %s%s", when,
             transport_is_given(end->transport) ? "found"
             : answered                         ? "answered"
                                                : results[end->result],
             code, end->reply);
    page_quote(page, end->text);
}

static void put_new_fields(page_t *page, struct span returned, struct span sent, struct span stamp)
{
    g_autoptr(GHashTable) old =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct field field;

    while (header_next(&sent, &field) || header_next(&stamp, &field))
        g_hash_table_add(old, g_bytes_new_static(field.whole.data, field.whole.len));
    while (header_next(&returned, &field)) {
        g_autoptr(GBytes) bytes = g_bytes_new_static(field.whole.data, field.whole.len);

        if (!g_hash_table_remove(old, bytes))
            page_quote(page, field.whole);
    }
}

static void put_answer(page_t *page, const dossier_t *dossier, const struct full_event *end,
                       struct span stamp, bool whole)
{
    g_autoptr(GArray) ids = returned_header_ids(answer_text(end));

    if (ids->len > 0 && dossier->sent && !whole)
        put_new_fields(page, answer_text(end), span_of_bytes(dossier->sent), stamp);
    else
        page_quote(page, answer_text(end));
}

static void put_arrival(page_t *page, const struct full_event *back, const char *what)
{
    g_autofree char *when = time_format(back->at.wall);

    page_put(page, BLOCK_LINE, "%s %s from %s%s, <%s> to <%s>", when, what,
             ip_text(&back->peer).str, back->side_door ? " by a side door" : "", back->sender,
             back->recipient);
}

static const char *return_kind(const struct full_event *back)
{
    if (back->id_place == ID_IN_HEADER)
        return "came back";
    switch (returned_notice(back->text, back->sender)) {
    case NOTICE_FAILURE:
        return "a failure notice came";
    case NOTICE_OTHER:
        return "a notice that settles nothing came";
    default:
        return back->id_place == ID_IN_TEXT ? "came back quoted" : "came back as an attachment";
    }
}

static int heaviest_first(const void *left, const void *right)
{
    double a = ((const struct rule_hit *)left)->points,
           b = ((const struct rule_hit *)right)->points;

    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a < b) - (a > b);
}

static void put_rules(page_t *page, txn_t *txn, struct trial trial)
{
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(struct rule_hit));
    g_autoptr(GString) idle = g_string_new(NULL);
    struct grid *grid = grid_new(GRID_FACTS);
    struct rule_hits hits;

    if (rule_hits_get(txn, trial, &hits))
        for (struct rule_hit hit; rule_hit_next(&hits.packed, &hit);)
            g_array_append_val(sorted, hit);
    g_array_sort(sorted, heaviest_first);
    for (guint i = 0; i < sorted->len; i++) {
        const struct rule_hit *hit = &g_array_index(sorted, struct rule_hit, i);

        if (hit->points == 0) {
            span_append(g_string_append(idle, idle->len > 0 ? ", " : ""), hit->name);
            continue;
        }
        grid_printf(grid, "%.*s", (int)hit->name.len, hit->name.data);
        grid_printf(grid, isnan(hit->points) ? "applied" : "%+g", hit->points);
        grid_tone(grid, hit->points > 0 ? TONE_ORANGE : hit->points < 0 ? TONE_GREEN : TONE_FAINT);
    }
    page_grid(page, grid);
    if (idle->len > 0) {
        page_fold(page, "Rules that gave no points");
        page_put(page, BLOCK_NOTE, "%s", idle->str);
        page_unfold(page);
    }
}

void explain_full_trial(page_t *page, txn_t *txn, const dossier_t *dossier,
                        const struct full_product *product, bool whole)
{
    struct span stamp = span_of("");
    unsigned attempts = 0;

    put_outcome(page, &dossier->row);
    if (product && dossier->begun)
        put_reason(page, dossier, product);
    if (page_is_html(page))
        put_rules(page, txn, dossier->trial);
    page_fold(page, "The raw reply");
    for (guint i = 0; i < dossier->events->len; i++) {
        const struct full_event *event = dossier->events->pdata[i];
        g_autofree char *when = time_format(event->at.wall);

        if (event->kind == EVENT_BEGUN) {
            page_put(page, BLOCK_LINE, "%s attempt %u, with this on top:", when, ++attempts);
            page_quote(page, stamp = event->text);
        } else if (event->kind == EVENT_ENDED) {
            put_end(page, when, event);
            if (event->answer.len > 0)
                put_answer(page, dossier, event, stamp, whole);
        } else if (event->kind == EVENT_RETURNED) {
            put_arrival(page, event, return_kind(event));
            if (whole || !dossier->sent)
                page_quote(page, event->text);
            else
                put_new_fields(page, event->text, span_of_bytes(dossier->sent), stamp);
        } else {
            page_put(page, BLOCK_LINE, "%s %s", when,
                     event->kind == EVENT_EXPIRED
                         ? "the deadline passed"
                         : worded("reopened by --redo", "reopened, to be tried again"));
        }
    }
    page_unfold(page);
}

void explain_lesson(page_t *page, txn_t *txn, struct trial trial)
{
    struct lesson lesson;

    if (!lesson_get(txn, trial, &lesson))
        return;
    g_autofree char *when = time_format(lesson.at);
    page_put(page, BLOCK_LINE, "%s taught as %s: %s (%s)", when, lesson.spam ? "spam" : "ham",
             lesson_result_words[lesson.result], lesson.reply);
}

void explain_unmatched(page_t *page, const struct full_event *stray, bool whole)
{
    put_arrival(page, stray, "came");
    page_quote(page, whole ? stray->text : header_section(stray->text));
}
