/* call.c - what the transports other than SMTP share. */
#include "relay/transport/exchange.h"

#include "base/text.h"
#include "mail/header.h"
#include "mail/scan.h"
#include "relay/answer.h"

enum {
    LINE_MAX_BYTES = 300,
    TRANSCRIPT_MAX_BYTES = 16 << 10,
};

void *call_new(struct calls *calls, size_t size, const struct transport_mail *mail,
               transport_done_fn *done, void *context)
{
    struct call *call = g_malloc0(size);

    *call = (struct call){ .mail = mail,
                           .end.transport = calls->product->transport,
                           .reply = g_string_new(NULL),
                           .transcript = g_string_new(NULL),
                           .answer = g_string_new(NULL),
                           .link.data = call,
                           .calls = calls,
                           .done = done,
                           .context = context };
    g_queue_push_tail_link(&calls->open, &call->link);
    return call;
}

static void call_free(struct call *call)
{
    g_queue_unlink(&call->calls->open, &call->link);
    call->calls->release(call);
    g_string_free(call->reply, TRUE);
    g_string_free(call->transcript, TRUE);
    g_string_free(call->answer, TRUE);
    g_free(call);
}

static char *first_line(struct span text)
{
    return text_printable(span_head(span_chomp(span_take_line(&text)), LINE_MAX_BYTES));
}

void call_log(struct call *call, char mark, struct span text)
{
    while (text.len > 0 && call->transcript->len < TRANSCRIPT_MAX_BYTES) {
        g_autofree char *line = first_line(span_take_line(&text));

        if (*line)
            g_string_append_printf(call->transcript, "%c %s\n", mark, line);
    }
}

void call_keep_output(struct call *call, struct span output)
{
    struct span rest = output;
    struct field first;

    if (header_next(&rest, &first) && span_contains(output, call->mail->id))
        output = header_section(span_is(first.name, FIELD_MAILBOX_LINE) ? rest : output);
    span_append(call->answer, output);
}

void call_end(struct call *call, enum smtp_result result, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *line = first_line(span_of(text));
    g_string_assign(call->reply, line);
    call->end.result = result;
    call->ended = true;
}

static void check_answer(struct call *call)
{
    struct full_event end = { .answer = span_of_string(call->answer),
                              .transport = call->end.transport,
                              .discarded = call->end.discarded };
    g_autoptr(GString) sent = g_string_new(NULL);

    span_append(sent, call->mail->stamp);
    span_append(sent, header_section(span_of_bytes(call->mail->content)));
    struct reading reading = read_answer(&end, span_of_string(sent), call->calls->product);
    if (reading.outcome == FULL_PENDING)
        call_end(call, SMTP_NO_REPLY, "%s; %s", call->reply->str, reading.reason);
}

void call_finish(struct call *call)
{
    if (call->answer->len > ANSWER_MAX_BYTES)
        call_end(call, SMTP_NO_REPLY, "the answer is longer than %d bytes", ANSWER_MAX_BYTES);
    if (call->end.result != SMTP_ACCEPTED)
        g_string_truncate(call->answer, 0);
    else if (call->answer->len > 0)
        check_answer(call);

    call->end.reply = call->reply->str;
    call->end.transcript = span_of_string(call->transcript);
    call->end.answer = span_of_string(call->answer);
    call->done(&call->end, call->context);
    call_free(call);
}

void calls_drop(struct calls *calls)
{
    while (calls->open.head)
        call_free(calls->open.head->data);
}
