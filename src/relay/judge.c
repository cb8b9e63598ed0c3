/* judge.c - the answer, or the first return within the deadline, decides; without one, the last
 * attempt does. */
#include "relay/judge.h"

#include "base/data.h"
#include "base/text.h"
#include "mail/returned.h"
#include "relay/answer.h"

#include <math.h>

/* What happened since the trial was last reopened, apart from its returns. */
struct history {
    guint start;                          /* the index of its first event */
    const struct full_event *begun;       /* the last attempt's start */
    const struct full_event *first, *end; /* how the first attempt ended, and the last if it has */
    bool expired;
};

/* Without the addresses that it quotes: <spamtrap@lab.test> says nothing of the cause. */
static char *own_words(const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_auto(GStrv) words = g_strsplit(lower, " ", -1);
    GString *kept = g_string_new(NULL);

    for (char **word = words; *word; word++)
        if (**word && !strchr(*word, '@'))
            g_string_append_printf(kept, "%s ", *word);
    return g_string_free(kept, FALSE);
}

static enum rejection_cause by_code(enum smtp_step step, int code)
{
    if (code <= 504 || code == 555)
        return REJECTION_SYNTAX;
    if (code == 530 || code == 535 || code == 538)
        return REJECTION_RELAYING;
    /* An unexplained refusal of the recipient must not pass for a catch. */
    if (step == SMTP_STEP_RCPT)
        return REJECTION_RECIPIENT;
    return code == 552 ? REJECTION_SIZE : REJECTION_POLICY;
}

enum rejection_cause rejection_cause(enum smtp_step step, int code, const char *text)
{
    const struct data_table *table = data_table(DATA_REFUSALS);
    g_autofree char *words = own_words(text);

    /* Whatever status follows it, this code asks for a login or for TLS. */
    for (size_t i = 0; code != 530 && i < table->count; i++) {
        char **row = table->rows[i];
        int cause = words_find(rejection_cause_words, row[0]);

        for (char **clue = row + 2; cause >= 0 && *clue; clue++)
            if (g_str_equal(row[1], "status") ? g_str_has_prefix(words, *clue)
                                              : strstr(words, *clue) != NULL)
                return cause;
    }
    return by_code(step, code);
}

bool attempt_is_answered(enum smtp_result result, enum smtp_step step, bool origin_told)
{
    return result == SMTP_ACCEPTED ||
           (result == SMTP_REFUSED && (step >= SMTP_STEP_MAIL || origin_told));
}

char *attempt_describe_end(const struct full_event *end)
{
    if (end->code)
        return g_strdup_printf("%s: %d %s", smtp_step_words[end->step], end->code, end->reply);
    return g_strdup_printf("%s: %s", smtp_step_words[end->step], end->reply);
}

static bool is_final(const struct full_event *end)
{
    return end && (attempt_is_answered(end->result, end->step, end->origin_told) || end->last_try);
}

static struct history read_attempts(const GPtrArray *events, struct full_row *row)
{
    struct history history = { 0 };

    for (guint i = 0; i < events->len; i++) {
        const struct full_event *event = events->pdata[i];

        if (event->kind == EVENT_REOPENED) {
            history = (struct history){ .start = i + 1 };
            *row = (struct full_row){ .flags = row->flags };
        } else if (event->kind == EVENT_BEGUN) {
            row->started = history.begun ? row->started : event->at.wall;
            history.begun = event;
            history.end = NULL;
        } else if (event->kind == EVENT_ENDED) {
            history.first = history.first ? history.first : event;
            history.end = event;
            row->attempts += event->result != SMTP_OUR_FAULT;
            row->code = event->code;
            row->step = event->step;
        } else if (event->kind == EVENT_EXPIRED) {
            history.expired = true;
        } else {
            row->flags |= FULL_HAS_RETURN;
        }
    }
    return history;
}

/* Pending for a return that says nothing of the mail's fate. */
static struct reading read_return(const struct full_event *back, struct span sent,
                                  const struct full_product *product)
{
    struct reading notice = { back->notice == NOTICE_OTHER ? FULL_PENDING : FULL_BOUNCED,
                              .score = NAN };

    if (back->notice == NOTICE_FAILURE || back->notice == NOTICE_OTHER)
        return notice;
    struct reading reading = read_returned_header(back->text, sent, product);
    return back->notice == NOTICE_HELD && reading.outcome != FULL_MARKED ? notice : reading;
}

static void take_reading(struct full_verdict *verdict, const struct full_event *decider,
                         const struct reading *reading)
{
    *verdict = (struct full_verdict){ verdict->row, decider, reading->condition, reading->reason };
    verdict->row.outcome = reading->outcome;
    if (!isnan(reading->score)) {
        verdict->row.score = reading->score;
        verdict->row.flags |= FULL_HAS_SCORE;
    }
}

static void measure_delay(struct full_row *row, const struct history *history,
                          const struct full_event *back)
{
    const struct full_event *first = history->first;

    if (!first || first->result == SMTP_OUR_FAULT || first->spans_outage ||
        first->at.session != back->at.session)
        return;
    row->delay = back->at.clock - (first->at.clock - first->took);
    if (row->delay >= 0)
        row->flags |= FULL_HAS_DELAY;
    else /* a copy from before a redo */
        row->delay = 0;
}

static void read_returns(struct full_verdict *verdict, const GPtrArray *events,
                         const struct history *history, struct span sent,
                         const struct full_product *product)
{
    usec_t deadline =
        is_final(history->end) ? history->end->at.clock + product->deadline : INT64_MAX;
    struct full_row *row = &verdict->row;

    for (guint i = history->start; i < events->len; i++) {
        const struct full_event *back = events->pdata[i];

        if (back->kind != EVENT_RETURNED)
            continue;
        struct reading reading = read_return(back, sent, product);
        enum full_outcome outcome = reading.outcome;
        if (outcome == FULL_PENDING)
            continue;
        /* Word that a mail is held stands only until the mail itself comes. */
        bool overrides = verdict->decider && row->outcome == FULL_BOUNCED &&
                         verdict->decider->notice == NOTICE_HELD && outcome != FULL_BOUNCED &&
                         back->at.clock <= deadline;

        if (back->notice == NOTICE_HELD && verdict->decider)
            continue;
        if (!overrides && (verdict->decider || row->flags & FULL_LATE)) {
            row->flags |= FULL_DUPLICATE;
            return;
        }
        if (back->at.clock > deadline) {
            row->flags |= FULL_LATE;
            continue;
        }
        take_reading(verdict, back, &reading);
        row->flags |= back->side_door ? FULL_SIDE_DOOR : 0;
        if (outcome != FULL_BOUNCED)
            measure_delay(row, history, back);
    }
}

/* An answer that was a failure under the conditions of its day may be a verdict under mended ones.
 */
static void judge_by_answer(struct full_verdict *verdict, const struct history *history,
                            struct span sent, const struct full_product *product)
{
    const struct full_event *end = history->end;
    struct reading reading = read_answer(end, sent, product);

    if (reading.outcome == FULL_PENDING && end->result != SMTP_ACCEPTED)
        return;
    if (reading.outcome == FULL_PENDING)
        reading.outcome = FULL_UNDELIVERED;
    take_reading(verdict, end, &reading);
    if (full_came_back(reading.outcome) && !transport_is_given(end->transport))
        measure_delay(&verdict->row, history, end);
}

static void judge_by_attempt(struct full_verdict *verdict, const struct history *history,
                             const struct full_product *product)
{
    const struct full_event *end = history->end;
    struct full_row *row = &verdict->row;

    if (!end) {
        row->wait = history->begun ? WAIT_REPLY : WAIT_RETRY;
    } else if (end->result == SMTP_OUR_FAULT && end->last_try) {
        row->wait = WAIT_NOTHING; /* set aside */
    } else if (!is_final(end)) {
        row->wait = WAIT_RETRY;
        row->due = end->at.clock + (end->result == SMTP_OUR_FAULT ? 0 : product->retry_delay);
    } else if (end->result == SMTP_REFUSED &&
               attempt_is_answered(end->result, end->step, end->origin_told)) {
        verdict->decider = end;
        row->outcome = FULL_REJECTED;
        row->cause = rejection_cause(end->step, end->code, end->reply);
    } else if (end->result != SMTP_ACCEPTED) {
        verdict->decider = end;
        row->outcome = FULL_UNDELIVERED;
    } else if (history->expired || row->flags & FULL_LATE) {
        row->outcome = FULL_VANISHED;
    } else {
        row->wait = WAIT_RETURN;
        row->due = end->at.clock + product->deadline;
    }
}

struct full_verdict judge_full(const GPtrArray *events, struct span sent,
                               const struct full_product *product)
{
    struct full_verdict verdict = { 0 };
    struct history history = read_attempts(events, &verdict.row);

    bool has_answer =
        history.end && (history.end->answer.len > 0 || transport_is_given(history.end->transport));

    if (has_answer || verdict.row.flags & FULL_HAS_RETURN) {
        g_autoptr(GString) whole = g_string_new(NULL);

        if (history.begun)
            span_append(whole, history.begun->text);
        span_append(whole, sent);
        if (has_answer)
            judge_by_answer(&verdict, &history, span_of_string(whole), product);
        else
            read_returns(&verdict, events, &history, span_of_string(whole), product);
    }
    if (!verdict.decider)
        judge_by_attempt(&verdict, &history, product);
    return verdict;
}
