/* spamd.c - SpamAssassin's own protocol (spamd/PROTOCOL in its source). It has no field for the
 * envelope or the origin: spamd reads them from the lab's Return-Path and Received fields. */
#include "relay/transport/exchange.h"

#include "mail/header.h"
#include "mail/scan.h"
#include "relay/answer.h"

#include <sysexits.h>

/* spamd learns nothing from it. Split, so that no filter takes this file for spam. */
#define GTUBE_MAIL                                                                                 \
    "Subject: A test\r\n\r\nXJS*C4JDBQADN1.NSBN3*2IDNEN*"                                          \
    "GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X\r\n"

/* Asks whether spamd learns by itself, while a mail waits. */
struct vetting {
    struct dialogue dialogue;
    transport_done_fn *done;
    void *context;
};

struct response {
    struct span head; /* the status line and the fields, with the empty line after them */
    struct span status, fields, body;
};

/* Whether all of a response that says EX_OK is in. Any other ends the call. */
static bool take_response(struct dialogue *dialogue, struct response *response)
{
    struct span all = span_of_string(dialogue->in), rest = all, line = span_take_line(&rest);
    struct span words = response->status = span_chomp(line);

    if (all.len > ANSWER_MAX_BYTES) {
        call_end(&dialogue->call, SMTP_NO_REPLY, "the reply is longer than %d bytes",
                 ANSWER_MAX_BYTES);
        return false;
    }
    if (words.len == line.len && (!dialogue->closed || line.len == 0))
        return false;
    span_take(&words, span_index(words, ' '));
    if (!span_starts(line, "SPAMD/") || !span_starts(words, " 0 ")) {
        call_log(&dialogue->call, '<', line);
        call_end(&dialogue->call, SMTP_NO_REPLY, "it replied: %.*s", (int)response->status.len,
                 line.data);
        return false;
    }

    response->fields = rest;
    while (rest.len > 0 && !is_empty_line(line))
        line = span_take_line(&rest);
    if (!is_empty_line(line))
        return false;
    response->head = span_between(all.data, all.data + (all.len - rest.len));
    response->fields.len -= rest.len;
    response->body = rest;

    g_autofree char *length = span_dup(header_find(response->fields, "Content-length"));
    return rest.len >= g_ascii_strtoull(length, NULL, 10);
}

/* The prose above the table quotes the mail, and its sender could put a table of his own there. */
static struct span table_of_rules(struct span report)
{
    struct span table = { 0 };

    for (struct span rest = report; rest.len > 0; span_take_line(&rest))
        if (span_starts(rest, "---- ----"))
            table = rest;
    return table;
}

static void hear_report(struct dialogue *dialogue)
{
    struct response response;

    if (!take_response(dialogue, &response))
        return;
    g_autofree char *verdict = header_unfold(header_find(response.fields, "Spam"));
    span_append(dialogue->call.answer, response.head);
    span_append(dialogue->call.answer, table_of_rules(response.body));
    call_end(&dialogue->call, SMTP_ACCEPTED, "Spam: %s", verdict);
}

/* Without DidSet it had learnt the mail before, or has Bayes turned off. */
static void hear_lesson(struct dialogue *dialogue)
{
    struct response response;

    if (!take_response(dialogue, &response)) {
        if (dialogue->call.ended &&
            span_contains(response.status, " " G_STRINGIFY(EX_UNAVAILABLE) " "))
            g_string_append(dialogue->call.reply, " (start spamd with --allow-tell)");
    } else if (header_find(response.fields, "DidSet").data) {
        call_end(&dialogue->call, SMTP_ACCEPTED, "learnt");
    } else {
        call_end(&dialogue->call, SMTP_REFUSED, "not learnt: it knows the mail, or Bayes is off");
    }
}

static void request_about(struct dialogue *dialogue, const char *head, struct span stamp,
                          struct span content)
{
    const char *user = dialogue->call.calls->product->server.user;
    GString *out = g_string_assign(dialogue->out, head);

    if (user)
        g_string_append_printf(out, "User: %s\r\n", user);
    g_string_append_printf(out, "Content-length: %zu\r\n\r\n", stamp.len + content.len);
    call_log(&dialogue->call, '>', span_of_string(out));
    span_append(out, stamp);
    span_append(out, content);
}

static void request(struct dialogue *dialogue, const char *head)
{
    const struct transport_mail *mail = dialogue->call.mail;

    request_about(dialogue, head, mail->stamp, span_of_bytes(mail->content));
}

static void ask_for_report(void *stream, const struct transport_mail *mail, transport_done_fn *done,
                           void *context)
{
    struct dialogue *dialogue = dialogue_new(stream, sizeof *dialogue, mail, done, context);

    dialogue->hear = hear_report;
    request(dialogue, "REPORT SPAMC/1.5\r\n");
}

static void hear_vetting(struct dialogue *dialogue)
{
    struct response response;

    if (!take_response(dialogue, &response))
        return;
    if (span_contains(response.body, "autolearn=disabled")) {
        call_end(&dialogue->call, SMTP_ACCEPTED, "it does not learn by itself");
        return;
    }
    dialogue->call.end.code = CODE_FORBIDDEN;
    call_end(&dialogue->call, SMTP_OUR_FAULT,
             "it would learn from the lab's mail%s. Leave out server, set bayes_auto_learn 0, or "
             "allow it with trainable = true",
             span_contains(response.body, "autolearn=") ? "" : ", for all that its header says");
}

static void on_vetted(const struct transport_end *end, void *context)
{
    const struct vetting *vetting = context;
    const struct call *call = &vetting->dialogue.call;

    if (end->result != SMTP_ACCEPTED) {
        vetting->done(end, vetting->context);
        return;
    }
    call->calls->vetted = true;
    ask_for_report(call->calls, call->mail, vetting->done, vetting->context);
}

/* A stock spamd takes each mail that it is sure of as a lesson, missed spam included. */
static void spamd_send(void *stream, const struct transport_mail *mail, transport_done_fn *done,
                       void *context)
{
    const struct calls *calls = stream;

    if (calls->vetted || calls->product->learns || calls->product->daemon.kind == DAEMON_OWN) {
        ask_for_report(stream, mail, done, context);
        return;
    }
    struct vetting *vetting = dialogue_new(stream, sizeof *vetting, mail, on_vetted, NULL);
    vetting->dialogue.call.context = vetting;
    vetting->dialogue.hear = hear_vetting;
    vetting->done = done;
    vetting->context = context;
    request_about(&vetting->dialogue, "HEADERS SPAMC/1.5\r\n", span_of(""), span_of(GTUBE_MAIL));
}

/* "Set: remote" would report the mail to outside services. */
static void spamd_learn(void *stream, const struct transport_mail *mail, bool spam,
                        transport_done_fn *done, void *context)
{
    struct dialogue *dialogue = dialogue_new(stream, sizeof *dialogue, mail, done, context);

    dialogue->hear = hear_lesson;
    request(dialogue, spam ? "TELL SPAMC/1.5\r\nMessage-class: spam\r\nSet: local\r\n"
                           : "TELL SPAMC/1.5\r\nMessage-class: ham\r\nSet: local\r\n");
}

const struct transport_ops spamd_transport = {
    .open = stream_open,
    .send = spamd_send,
    .learn = spamd_learn,
    .close = stream_close,
};
