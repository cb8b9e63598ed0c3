/* answer.c - from a product's own words and its settings to an outcome and a score. */
#include "relay/answer.h"

#include "base/text.h"
#include "http/reply.h"
#include "mail/header.h"
#include "mail/marks.h"
#include "mail/recorded.h"
#include "mail/returned.h"
#include "mail/scan.h"

#include <json.h>
#include <math.h>

static struct reading no_verdict(const char *reason)
{
    return (struct reading){ FULL_PENDING, NAN, .reason = reason };
}

/* Where the first number starts, with its sign; else the end of the text. */
static const char *first_number(const char *text)
{
    const char *start = text + strcspn(text, G_CSET_DIGITS);

    if (start > text && start[-1] == '.' && (start - 1 == text || !g_ascii_isalpha(start[-2])))
        start--;
    return start > text && start[-1] == '-' ? start - 1 : start;
}

/* A pattern such as ([0-9.]+) must not make 3 of -3, nor 1 of 1e-05. */
static struct span whole_number(struct span found, struct span text)
{
    size_t start = (size_t)(found.data - text.data), end = start + found.len;
    size_t digits = end + 1 + char_in(span_at(text, end + 1), "+-");

    if (start > 0 && text.data[start - 1] == '-' &&
        (start == 1 || !g_ascii_isalnum(text.data[start - 2])))
        start--;
    if (char_in(span_at(text, end), "eE") && g_ascii_isdigit(span_at(text, digits)))
        end = digits + span_count_in(span_after(text, digits), G_CSET_DIGITS);
    return span_after(span_head(text, end), start);
}

static bool is_comma_between_digits(struct span text, size_t at)
{
    return at > 0 && span_at(text, at) == ',' && g_ascii_isdigit(span_at(text, at - 1)) &&
           g_ascii_isdigit(span_at(text, at + 1));
}

/* Whether a pattern that says nothing of commas has taken only the 0 or the 97 of "0,97". */
static bool is_cut_at_comma(struct span found, struct span text, const struct pattern *match)
{
    size_t start = (size_t)(found.data - text.data);

    return match && !strchr(pattern_source(match), ',') && !span_contains(found, ".") &&
           (is_comma_between_digits(text, start + found.len) ||
            (start > 0 && is_comma_between_digits(text, start - 1)));
}

/* Reads a decimal comma too. NAN where commas may part thousands, or the items of a list. */
static double leading_number(char *digits)
{
    size_t whole = (*digits == '-') + strspn(digits + (*digits == '-'), G_CSET_DIGITS ".");
    char *end;

    if (is_comma_between_digits(span_of(digits), whole)) {
        if (g_regex_match_simple(
                "^-?([1-9]\\d{0,2}(,\\d{3}(?!\\d)|(\\.\\d{3})+,)|\\d+,\\d+[.,]\\d)", digits,
                G_REGEX_RAW, 0))
            return NAN;
        digits[whole] = '.';
    }
    double number = g_ascii_strtod(digits, &end);
    return end != digits && isfinite(number) ? number : NAN;
}

/* The first number in what the pattern finds, or without one in the text; else NAN. */
static double number_in(struct span printed, const struct pattern *match)
{
    static const char *const minus_signs[] = { "\u2212", "\u2010", "\u2011", "\u2012",
                                               "\u2013", "\ufe63", "\uff0d" };
    g_autoptr(GString) plain = g_string_new_len(printed.data, (gssize)printed.len);

    for (size_t i = 0; i < G_N_ELEMENTS(minus_signs); i++) {
        g_auto(GStrv) parts =
            strstr(plain->str, minus_signs[i]) ? g_strsplit(plain->str, minus_signs[i], -1) : NULL;
        g_autofree char *joined = parts ? g_strjoinv("-", parts) : NULL;

        if (joined)
            g_string_assign(plain, joined);
    }
    struct span text = span_of_string(plain), found = text;
    if (match && (!pattern_match(match, text, &found) ||
                  (found.len > 0 && is_cut_at_comma(found, text, match))))
        return NAN;
    g_autofree char *copy = span_dup(found.len > 0 ? whole_number(found, text) : found);
    return leading_number(copy + (first_number(copy) - copy));
}

static double score_in_header(struct span header, struct span sent, const GArray *conditions)
{
    double score = NAN;

    for (guint i = 0; i < conditions->len && isnan(score); i++) {
        const struct header_condition *condition =
            &g_array_index(conditions, struct header_condition, i);
        g_autofree char *mark = new_mark(header, sent, condition);

        if (mark)
            score = number_in(span_of(mark), condition->match);
    }
    return score;
}

static const struct header_condition *first_new_mark(struct span header, struct span sent,
                                                     const GArray *conditions)
{
    for (guint i = 0; i < conditions->len; i++) {
        const struct header_condition *condition =
            &g_array_index(conditions, struct header_condition, i);
        g_autofree char *mark = new_mark(header, sent, condition);

        if (mark)
            return condition;
    }
    return NULL;
}

static struct reading read_marks(struct span header, struct span sent,
                                 const struct full_product *product)
{
    struct reading reading = { FULL_PASSED, score_in_header(header, sent, product->score_from),
                               first_new_mark(header, sent, product->spam_if), NULL };

    if (reading.condition)
        reading.outcome = FULL_MARKED;
    else if (product->scanned_if->len > 0 && !first_new_mark(header, sent, product->scanned_if))
        reading.outcome = FULL_UNSCANNED;
    return reading;
}

/* The threshold takes the place of the product's own verdict on a mail that it has scored. */
static struct reading with_threshold(struct reading reading, const struct full_product *product)
{
    if (isnan(product->threshold) || reading.outcome == FULL_PENDING ||
        reading.outcome == FULL_UNSCANNED)
        return reading;
    if (isnan(reading.score))
        return reading.outcome != FULL_PASSED
                   ? reading
                   : (struct reading){ FULL_UNSCANNED, NAN,
                                       .reason =
                                           "there is no score to compare with the threshold" };
    if (reading.score < product->threshold)
        return (struct reading){ FULL_PASSED, reading.score,
                                 .reason = "its score is below the threshold" };
    return (struct reading){ reading.outcome == FULL_PASSED ? FULL_MARKED : reading.outcome,
                             reading.score, .reason = "its score reaches the threshold" };
}

struct reading read_returned_header(struct span header, struct span sent,
                                    const struct full_product *product)
{
    return with_threshold(read_marks(header, sent, product), product);
}

/* "Spam: True ; 6.1 / 5.0". */
static struct reading read_spamd(struct span answer, const struct full_product *product)
{
    static const char *const verdicts[] = { "False", "No", "True", "Yes", NULL };

    span_take_line(&answer);
    struct span rest = header_find(answer, "Spam");
    g_autofree char *word = span_dup(span_trim(span_take(&rest, span_index(rest, ';'))));
    int verdict = words_find(verdicts, word);
    double score = number_in(span_head(rest, span_index(rest, '/')), NULL);

    if (verdict < 0 || isnan(score))
        return no_verdict("the reply has no Spam header with a verdict and a score");
    bool spam = verdict >= words_find(verdicts, "True");
    return with_threshold(
        (struct reading){ spam ? FULL_MARKED : FULL_PASSED, score,
                          .reason = spam ? "spamd calls it spam" : "spamd does not call it spam" },
        product);
}

static struct reading read_action(const char *action)
{
    static const struct {
        const char *action;
        enum full_outcome outcome;
        const char *reason;
    } actions[] = {
        { "no action", FULL_PASSED, "rspamd takes no action" },
        /* A real sender would try again, and get through. */
        { "greylist", FULL_PASSED, "rspamd would only greylist it" },
        { "add header", FULL_MARKED, "rspamd would add a spam header" },
        { "rewrite subject", FULL_MARKED, "rspamd would rewrite the subject" },
        { "reject", FULL_REJECTED, "rspamd would reject it" },
        { "discard", FULL_VANISHED, "rspamd would discard it" },
        { "quarantine", FULL_VANISHED, "rspamd would hold it" },
        { "soft reject", FULL_PENDING, "rspamd asks for another try" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        if (g_strcmp0(action, actions[i].action) == 0)
            return (struct reading){ actions[i].outcome, NAN, .reason = actions[i].reason };
    return no_verdict("the reply names no action of rspamd's");
}

static struct reading read_rspamd(const struct http_reply *reply,
                                  const struct full_product *product)
{
    json_object *json = reply->is_json ? reply->json : NULL;
    struct reading reading =
        read_action(json_object_get_string(json_object_object_get(json, "action")));
    bool is_skipped = json_object_get_boolean(json_object_object_get(json, "is_skipped"));

    /* It also says "skipped" when one rule, such as GTUBE's, settles the matter at once. */
    if (is_skipped && reading.outcome == FULL_PASSED)
        return (struct reading){ FULL_UNSCANNED, NAN, .reason = "rspamd skipped it" };
    reading.score = reply_number("/score", reply);
    return is_skipped ? reading : with_threshold(reading, product);
}

static enum truth test_any(const GPtrArray *conditions, const struct http_reply *reply)
{
    enum truth truth = TRUTH_NO;

    for (guint i = 0; i < conditions->len; i++) {
        enum truth own = reply_test(conditions->pdata[i], reply);

        truth = MAX(truth, own);
    }
    return truth;
}

/* The fields that the product added to a mail, so that the sender's cannot fit a condition. */
static GString *own_fields(struct span header, struct span sent)
{
    g_autoptr(GHashTable) old = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GString *own = g_string_new(NULL);
    struct field field;

    while (header_next(&sent, &field))
        g_hash_table_add(old, header_unfold(field.whole));
    while (header_next(&header, &field)) {
        g_autofree char *line = header_unfold(field.whole);

        if (!g_hash_table_remove(old, line))
            g_string_append_printf(own, "%s\n", line);
    }
    return own;
}

/* Adds what the conditions on the whole text say to what those on header fields have said. */
static struct reading read_text(struct reading reading, const struct http_reply *reply,
                                const struct text_conditions *conditions, bool scanned)
{
    enum truth spam = test_any(conditions->spam_if, reply);

    if (isnan(reading.score) && conditions->score_pointer)
        reading.score = reply_number(conditions->score_pointer, reply);
    if (isnan(reading.score) && conditions->score_match)
        reading.score = number_in(reply->body, conditions->score_match);
    if (reading.outcome == FULL_MARKED)
        return reading;
    if (spam == TRUTH_YES)
        return (struct reading){ FULL_MARKED, reading.score, .reason = "its answer fits spam_if" };
    if (!scanned && test_any(conditions->scanned_if, reply) != TRUTH_YES)
        return (struct reading){ FULL_UNSCANNED, NAN,
                                 .reason = "its answer does not fit scanned_if" };
    if (spam == TRUTH_UNKNOWN)
        return no_verdict("the answer lacks the field that spam_if names");
    return (struct reading){ FULL_PASSED, reading.score,
                             .reason = "its answer does not fit spam_if" };
}

/* A command's output or an HTTP body. */
static struct reading read_output(struct span text, unsigned status, struct span sent,
                                  const struct full_product *product)
{
    const struct text_conditions *conditions = &product->text_conditions;
    g_autoptr(GArray) ids = returned_header_ids(text);
    bool is_mail = ids->len > 0;
    g_autoptr(GString) own = is_mail ? own_fields(text, sent) : NULL;
    struct http_reply reply = { status, own ? span_of_string(own) : text, false, NULL };
    struct reading marks = read_marks(text, sent, product);
    bool scanned = product->scanned_if->len > 0 ? marks.outcome != FULL_UNSCANNED
                                                : conditions->scanned_if->len == 0;

    reply_parse_json(&reply);
    struct reading reading = read_text(marks, &reply, conditions, scanned);
    json_object_put(reply.json);

    /* A mail without marks was skipped. Any other text that no condition can read is a failure. */
    if (is_mail || reading.outcome == FULL_MARKED || reading.outcome == FULL_PENDING)
        return reading;
    if (span_trim(text).len == 0)
        return no_verdict("the answer is empty");
    if (reading.outcome == FULL_UNSCANNED)
        return conditions->scanned_if->len > 0
                   ? reading
                   : no_verdict("the answer lacks the header that scanned_if names");
    if (!isnan(product->threshold))
        return isnan(reading.score) ? no_verdict("score_from finds no score in the answer, or only "
                                                 "part of one with a comma")
                                    : reading;
    if (conditions->spam_if->len == 0 &&
        (product->spam_if->len == 0 || !header_next(&text, &(struct field){ 0 })))
        return no_verdict("the answer is no mail, and no spam_if, threshold or spam_exit reads it");
    return reading;
}

static struct reading read_command(struct span text, unsigned status, struct span sent,
                                   const struct full_product *product)
{
    const struct filter_command *command = &product->command;
    enum exit_meaning meaning = status <= UINT8_MAX ? command->exits[status] : EXIT_MEANS_FAILURE;
    struct reading reading = read_output(text, 0, sent, product);

    if (meaning == EXIT_MEANS_FAILURE)
        return no_verdict("this exit status is no verdict, unless spam_exit or ham_exit names it");
    if (meaning == EXIT_MEANS_UNSCANNED)
        return (struct reading){ FULL_UNSCANNED, NAN,
                                 .reason = "its exit status is in unscanned_exit" };
    if (meaning == EXIT_MEANS_SPAM)
        reading = (struct reading){ FULL_MARKED, reading.score,
                                    .reason = "its exit status is in spam_exit" };
    else if (command->judges_by_exit && isnan(product->threshold) &&
             (reading.outcome == FULL_PASSED || reading.outcome == FULL_PENDING))
        reading = (struct reading){ FULL_PASSED, reading.score,
                                    .reason = "its exit status is not in spam_exit" };
    return with_threshold(reading, product);
}

/* Without scanned_if, only a field that spam_if names, or a score, shows that it saw the mail. */
static struct reading read_recorded(struct span excerpt, const struct full_product *product)
{
    struct span marks = recorded_marks(excerpt, product->given.appended_by);
    struct reading reading = read_marks(marks, span_of(""), product);
    bool is_scanned = product->scanned_if->len > 0 || !isnan(reading.score);

    for (guint i = 0; i < product->spam_if->len; i++)
        is_scanned |=
            header_find(marks, g_array_index(product->spam_if, struct header_condition, i).header)
                .data != NULL;
    if (!is_scanned || reading.outcome == FULL_UNSCANNED)
        return (struct reading){ FULL_UNSCANNED, NAN,
                                 .reason = "the receiving side left no mark of a scan" };
    reading.reason = reading.condition ? "a mark of the receiving side fits spam_if"
                                       : "no mark of the receiving side fits spam_if";
    return with_threshold(reading, product);
}

static struct reading read_given(const char *reply, const struct full_product *product)
{
    bool is_spam = g_str_has_prefix(reply, "spam"), is_ham = g_str_has_prefix(reply, "ham");
    const char *number = reply + strspn(reply, G_CSET_a_2_z);
    double score = *number ? g_ascii_strtod(number, NULL) : NAN;
    struct reading reading = { is_spam ? FULL_MARKED : FULL_PASSED, score,
                               .reason = "that is the verdict which it was found with" };

    if (!is_spam && !is_ham && (isnan(score) || isnan(product->threshold)))
        return (struct reading){ FULL_UNSCANNED, NAN, .reason = "no verdict was found for it" };
    return with_threshold(reading, product);
}

struct span answer_text(const struct full_event *end)
{
    struct span text = end->answer;

    if (end->kind == EVENT_RETURNED)
        return end->text;
    if (end->transport != TRANSPORT_SPAMD && end->transport != TRANSPORT_RSPAMD)
        span_take_line(&text);
    return text;
}

/* The number in the lab's first line. */
static unsigned status_of(const struct full_event *end)
{
    double status = number_in(span_head(end->answer, span_index(end->answer, '\n')), NULL);

    return status >= 0 && status <= UINT16_MAX ? (unsigned)status : UINT16_MAX;
}

struct reading read_answer(const struct full_event *end, struct span sent,
                           const struct full_product *product)
{
    struct http_reply reply = { .body = answer_text(end) };
    struct reading reading;

    switch (end->transport) {
    case TRANSPORT_SPAMD:
        return read_spamd(reply.body, product);
    case TRANSPORT_RSPAMD:
        reply_parse_json(&reply);
        reading = read_rspamd(&reply, product);
        json_object_put(reply.json);
        return reading;
    case TRANSPORT_MILTER:
        reading = read_returned_header(reply.body, sent, product);
        if (end->discarded)
            reading = (struct reading){ FULL_VANISHED, reading.score,
                                        .reason = "the milter discards or holds it" };
        return reading;
    case TRANSPORT_COMMAND:
        return read_command(reply.body, status_of(end), sent, product);
    case TRANSPORT_HTTP:
        return with_threshold(read_output(reply.body, status_of(end), sent, product), product);
    case TRANSPORT_RECORDED:
    case TRANSPORT_PREDICTIONS:
        return end->text.len > 0 ? read_recorded(end->text, product)
                                 : read_given(end->reply ? end->reply : "", product);
    default:
        return no_verdict("the answer is of an unknown kind");
    }
}

double answers_tokens(const GPtrArray *events, const struct full_product *product)
{
    double tokens = 0;

    for (guint i = 0; i < events->len; i++) {
        struct http_reply reply = { .body = answer_text(events->pdata[i]) };

        reply_parse_json(&reply);
        tokens += fmax(reply_number(product->tokens_pointer, &reply), 0);
        json_object_put(reply.json);
    }
    return tokens;
}
