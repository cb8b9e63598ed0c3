/* check.c - puts what became of the probes into words, and proposes conditions. */
#include "relay/check/check.h"

#include "base/text.h"
#include "mail/header.h"
#include "mail/marks.h"
#include "mail/scan.h"
#include "relay/answer.h"

enum {
    QUOTE_MAX_BYTES = 4000
};

#define INDENT "    "

void check_note(GString *notes, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *printable = text_printable(span_of(line));
    g_string_append_printf(notes, "%s\n", printable);
}

static void quote(GString *notes, struct span text)
{
    g_autofree char *lines = text_printable_lines(text, INDENT);

    g_string_append(notes, lines);
}

static enum full_outcome outcome_of(const struct probe *probe)
{
    return probe->verdict.row.outcome;
}

static bool came_back(const struct probe *probe)
{
    return full_came_back(outcome_of(probe));
}

static struct round_trip round_trip_of(const struct probe *probe)
{
    return (struct round_trip){ span_of_bytes(probe->content),
                                answer_text(probe->verdict.decider) };
}

static char *describe_return(const struct probe *probe)
{
    const struct header_condition *condition = probe->verdict.condition;
    struct round_trip trip = round_trip_of(probe);
    g_autofree char *delay = duration_format(probe->verdict.row.delay);
    g_autofree char *mark = condition ? new_mark(trip.returned, trip.sent, condition) : NULL;

    if (mark)
        return g_strdup_printf("back after %s with %s: %.80s", delay, condition->header, mark);
    return g_strdup_printf("back after %s", delay);
}

static char *describe_answer(const struct probe *probe)
{
    const struct full_verdict *verdict = &probe->verdict;
    g_autofree char *took = duration_format(probe->attempt->took);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "answered after %s", took);
    if (verdict->row.flags & FULL_HAS_SCORE)
        g_string_append_printf(text, ", score %g", verdict->row.score);
    if (verdict->condition)
        g_string_append_printf(text, ", with %s", verdict->condition->header);
    else if (verdict->reason)
        g_string_append_printf(text, "; %s", verdict->reason);
    return g_string_free(text, FALSE);
}

static void note_outcome(GString *notes, enum probe_kind kind, const struct probe *probe)
{
    g_autofree char *failure = attempt_describe_end(probe->attempt);
    g_autofree char *how = NULL;

    if (probe->attempt->answer.len > 0 && outcome_of(probe) != FULL_UNDELIVERED)
        how = describe_answer(probe);
    else if (came_back(probe))
        how = describe_return(probe);
    else if (outcome_of(probe) == FULL_BOUNCED)
        how = g_strdup("accepted, then a failure notice came back");
    else if (outcome_of(probe) == FULL_VANISHED)
        how = g_strdup(probe->lost_id ? "back without the lab's id" : "accepted, and not back");
    else
        how = g_strconcat("at ", failure, NULL);
    check_note(notes, "%-10s%-13s%s", probe_words[kind], full_outcome_words[outcome_of(probe)],
               how);
}

static void note_added_fields(GString *notes, const struct probe *probe)
{
    struct round_trip trip = round_trip_of(probe);

    for (struct field field; header_next(&trip.returned, &field);)
        if (!span_is(field.name, "Received") &&
            !memmem(trip.sent.data, trip.sent.len, field.whole.data, field.whole.len))
            quote(notes, field.whole);
}

/* What the product wrote; of a mail, only its own part. */
static void note_evidence(GString *notes, const struct probe *probe)
{
    struct span answer = answer_text(probe->attempt);

    if (came_back(probe) &&
        (probe->attempt->answer.len == 0 ||
         (probe->attempt->transport == TRANSPORT_COMMAND && span_contains(answer, probe->id.text))))
        note_added_fields(notes, probe);
    else
        quote(notes, span_head(answer, QUOTE_MAX_BYTES));
}

/* Whether the harmless mail passed, as it must. */
static bool check_harmless(const struct probe *harmless, GString *notes)
{
    const struct full_row *row = &harmless->verdict.row;
    const char *reason = harmless->verdict.reason;

    if (reason && (row->outcome == FULL_MARKED || row->outcome == FULL_VANISHED)) {
        check_note(notes, "it takes the harmless mail for spam: %s", reason);
        return false;
    }
    switch (row->outcome) {
    case FULL_PASSED:
        return true;
    case FULL_UNSCANNED:
        note_evidence(notes, harmless);
        check_note(notes, "%s",
                   reason ? reason
                          : "scanned_if fits nothing that it added: its scanner is "
                            "down, or the rule is wrong");
        break;
    case FULL_MARKED:
        check_note(notes,
                   "spam_if fits the harmless mail: make the rule narrower, or try another --from");
        break;
    case FULL_REJECTED:
    case FULL_BOUNCED:
        if (row->cause == REJECTION_POLICY)
            check_note(notes,
                       "it refuses the harmless mail; if it checks senders, try another --from");
        else
            check_note(notes, "it refuses the harmless mail, for a cause that is not spam: %s",
                       rejection_cause_words[row->cause]);
        break;
    case FULL_VANISHED:
        check_note(notes,
                   harmless->lost_id
                       ? "it must keep the lab's Received header, by which mail is recognised"
                       : "the harmless mail is not back: it must relay to the lab's back end, "
                         "from an address that is allowed there; if it is slow, raise --wait");
        break;
    default:
        note_evidence(notes, harmless);
        check_note(notes, harmless->attempt->answer.len > 0
                              ? "its answer to the harmless mail holds no verdict"
                              : "the harmless mail could not be delivered");
    }
    return false;
}

static void check_origin(const struct probed *probed, GString *notes)
{
    const struct full_event *attempt = probed->probes[PROBE_HARMLESS].attempt;
    enum smtp_tell tell = probed->product->full->server.tell;

    if ((tell == SMTP_TELL_XCLIENT && !attempt->origin_told) ||
        (tell == SMTP_TELL_XFORWARD && !strstr(attempt->text.data, "\n> XFORWARD ")))
        check_note(notes, "warning: it does not offer %s to the lab, so it is not told the origin",
                   smtp_tell_words[tell]);
}

static void check_scanned_if(const struct probed *probed, GString *notes)
{
    if (full_shows_scan(probed->product->full))
        return;

    g_autofree char *condition =
        propose_scanned_condition(round_trip_of(&probed->probes[PROBE_HARMLESS]));

    check_note(notes, "warning: without scanned_if, mail that it fails to scan counts as passed%s",
               condition ? "; this would fit:" : "");
    if (condition)
        check_note(notes, INDENT "scanned_if = ( %s );", condition);
}

/* From spam that came back unmarked. GTUBE is asked last, since filters treat it apart. */
static char *propose_spam_if(const struct probed *probed, bool *plain)
{
    struct round_trip ham = round_trip_of(&probed->probes[PROBE_HARMLESS]);
    char *best = NULL;

    *plain = false;
    for (size_t kind = PROBE_SPAMMY; kind > PROBE_HARMLESS && !*plain; kind--) {
        const struct probe *probe = &probed->probes[kind];
        char *condition = came_back(probe) && outcome_of(probe) != FULL_MARKED
                              ? propose_spam_condition(ham, round_trip_of(probe), plain)
                              : NULL;

        if (condition) {
            g_free(best);
            best = condition;
        }
    }
    return best;
}

static bool is_caught(const struct probe *probe)
{
    return full_is_blocked(outcome_of(probe)) &&
           !full_is_flagged(outcome_of(probe), probe->verdict.row.cause);
}

/* A product that catches nothing can be tested. One whose marks the lab misreads cannot. */
static bool check_spam_if(const struct probed *probed, GString *notes)
{
    const struct probe *gtube = &probed->probes[PROBE_GTUBE];
    const struct probe *spammy = &probed->probes[PROBE_SPAMMY];
    bool proven = outcome_of(gtube) == FULL_MARKED || outcome_of(spammy) == FULL_MARKED;
    bool caught = is_caught(gtube) || is_caught(spammy);
    bool plain = false;
    const struct full_product *product = probed->product->full;
    bool goes_by_marks = !full_gives_own_verdict(product) && isnan(product->threshold) &&
                         !product->command.judges_by_exit;
    g_autofree char *condition = goes_by_marks ? propose_spam_if(probed, &plain) : NULL;

    if (gtube->lost_id || spammy->lost_id) {
        check_note(
            notes,
            "spam comes back without the lab's Received header, and would count as vanished");
        return false;
    }
    if (condition && (plain || !proven)) {
        bool fit = proven || (caught && !plain);

        check_note(notes, "%sspam came back with a mark that no spam_if rule fits; this one does:",
                   fit ? "warning: " : "");
        check_note(notes, INDENT "spam_if = ( %s );", condition);
        return fit;
    }
    if (!caught)
        check_note(notes,
                   "warning: it caught neither kind of spam, and gave them no mark of its own");
    else if (!proven && !is_caught(spammy) && goes_by_marks)
        check_note(notes, "warning: it marked nothing, so spam_if is not proven");
    else if (!proven && goes_by_marks && product->spam_if->len == 0 &&
             product->text_conditions.spam_if->len == 0)
        check_note(notes, "warning: without spam_if, any spam that it only marks counts as passed");
    return true;
}

/* spamd and rspamd name a BAYES_ rule only once they have learnt enough. */
static void check_bayes(const struct probed *probed, GString *notes)
{
    for (size_t kind = 0; kind < probed->sent; kind++)
        if (span_contains(probed->probes[kind].attempt->answer, "BAYES_"))
            return;
    check_note(notes,
               "its Bayes filter had no opinion: its memory is empty, or short of 200 mails of "
               "each kind, or it is turned off");
}

bool full_check(const struct probed *probed, bool details, GString *notes)
{
    const struct probe *harmless = &probed->probes[PROBE_HARMLESS];

    if (probed->obstacle) {
        check_note(notes, "%s", probed->obstacle);
        return false;
    }
    for (size_t kind = 0; kind < probed->sent; kind++) {
        const struct probe *probe = &probed->probes[kind];

        note_outcome(notes, kind, probe);
        if (details) {
            quote(notes, probe->attempt->text);
            note_evidence(notes, probe);
        }
    }
    const struct full_product *product = probed->product->full;

    if (product->learns && product->transport == TRANSPORT_COMMAND && came_back(harmless)) {
        check_note(notes, "it learns, and its memory is empty at the start of each run, so these "
                          "verdicts mean nothing; test it with spamlab run --train");
        return true;
    }
    if (!check_harmless(harmless, notes))
        return false;
    if (product->learns && !full_has_own_memory(product))
        check_bayes(probed, notes);
    check_origin(probed, notes);
    check_scanned_if(probed, notes);
    return check_spam_if(probed, notes);
}
