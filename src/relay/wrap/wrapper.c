/* wrapper.c - takes a mail, pipes it through the command, and passes it on. */
#include "relay/wrap/wrapper.h"

#include "base/log.h"
#include "mail/header.h"
#include "mail/scan.h"
#include "relay/pipe_command.h"
#include "smtp/listener.h"
#include "smtp/sender.h"

#include <signal.h>

enum {
    LAST_VERDICT_STATUS = 2, /* bogofilter exits with 0 for spam, 1 for ham and 2 for unsure */
    TAIL_SIZE = 64,
};

struct wrapper {
    const struct wrapper_options *options;
    struct event_base *base;
    struct smtp_sender *sender;
    GQueue waiting; /* of struct smtp_incoming */
    GQueue jobs;
};

struct job {
    struct wrapper *wrapper;
    struct smtp_incoming *incoming;
    GString *input;
    struct pipe_command *command;
};

static void job_end(struct job *job, int code, const char *text)
{
    smtp_incoming_reply(job->incoming, code, text);
    g_queue_remove(&job->wrapper->jobs, job);
    pipe_command_free(job->command);
    g_string_free(job->input, TRUE);
    g_free(job);
}

/* Always a 4xx, since a 5xx would count as the filter's verdict. */
static void job_fail(struct job *job, const char *culprit, const char *failure)
{
    g_autofree char *text = g_strdup_printf("4.3.0 %s %s", culprit, failure);

    log_warning("%s %s", culprit, failure);
    job_end(job, 451, text);
}

static void start_jobs(struct wrapper *wrapper);

static void on_sent(const struct smtp_attempt *attempt, void *context)
{
    struct job *job = context;
    struct wrapper *wrapper = job->wrapper;

    if (attempt->result == SMTP_ACCEPTED)
        job_end(job, 250, "2.0.0 Filtered and passed on");
    else
        job_fail(job, "the next hop did not take the mail:", attempt->text);
    start_jobs(wrapper);
}

static void pass_on(struct job *job, struct span mail)
{
    /* It was for the command alone: the envelope goes on by SMTP. */
    if (span_starts(mail, "Return-Path:") &&
        !header_find(span_of_bytes(job->incoming->content), "Return-Path").data)
        span_take_line(&mail);
    g_autoptr(GBytes) content = g_bytes_new(mail.data, mail.len);
    struct smtp_outgoing outgoing = {
        .sender = job->incoming->sender,
        .recipients = (const char *const *)job->incoming->recipients,
        .content = content,
    };

    smtp_sender_send(job->wrapper->sender, &outgoing, on_sent, job);
}

/* Without the mbox line that some filters put on top. Empty if it does not start with a field. */
static struct span mail_in(struct span output)
{
    struct span rest = output;
    struct field first;

    if (!header_next(&rest, &first))
        return (struct span){ 0 };
    return span_is(first.name, FIELD_MAILBOX_LINE) ? rest : output;
}

/* A script that crashes also exits with 1, but not after it has printed the mail's end. */
static bool is_verdict(const struct pipe_result *result, const GString *input)
{
    size_t tail = MIN(input->len, TAIL_SIZE);

    return result->status <= LAST_VERDICT_STATUS && result->output.len >= tail &&
           memcmp(result->output.data + result->output.len - tail, input->str + input->len - tail,
                  tail) == 0;
}

static void on_filtered(const struct pipe_result *result, void *context)
{
    struct job *job = context;
    struct wrapper *wrapper = job->wrapper;
    const char *name = wrapper->options->argv[0];
    struct span mail = mail_in(result->output);
    g_autofree char *exited = g_strdup_printf("exited with %d", result->status);

    if (result->failure)
        job_fail(job, name, result->failure);
    else if (result->status == wrapper->options->reject_status)
        job_end(job, 550, "5.7.1 Refused as spam");
    else if (result->status != 0 && !is_verdict(result, job->input))
        job_fail(job, name, exited);
    else if (mail.len == 0)
        job_fail(job, name, "printed no mail");
    else
        pass_on(job, mail);
    start_jobs(wrapper);
}

/* As a mail server's pipe transport would hand it over. */
static GString *as_delivered(const char *sender, struct span mail)
{
    GString *text = g_string_sized_new(mail.len);

    if (!header_find(mail, "Return-Path").data)
        g_string_printf(text, "Return-Path: <%s>\n", sender);

    pipe_append_mail(text, mail);
    return text;
}

static void start_jobs(struct wrapper *wrapper)
{
    const struct wrapper_options *options = wrapper->options;

    while (wrapper->waiting.length > 0 && wrapper->jobs.length < options->jobs) {
        g_autoptr(GError) error = NULL;
        struct job *job = g_new0(struct job, 1);

        job->wrapper = wrapper;
        job->incoming = g_queue_pop_head(&wrapper->waiting);
        job->input = as_delivered(job->incoming->sender, span_of_bytes(job->incoming->content));
        g_queue_push_tail(&wrapper->jobs, job);
        struct pipe_request request = { options->argv, span_of_string(job->input), options->timeout,
                                        .max_output = 2 * (size_t)SMTP_MAX_SIZE };
        job->command = pipe_command_start(wrapper->base, &request, on_filtered, job, &error);
        if (!job->command)
            job_fail(job, options->argv[0], error->message);
    }
}

static void on_mail(struct smtp_incoming *incoming, void *context)
{
    struct wrapper *wrapper = context;

    g_queue_push_tail(&wrapper->waiting, incoming);
    start_jobs(wrapper);
}

static void on_signal(G_GNUC_UNUSED int number, G_GNUC_UNUSED short what, void *base)
{
    event_base_loopbreak(base);
}

static void serve(struct wrapper *wrapper, const struct smtp_listener *listener)
{
    struct endpoint endpoint = smtp_listener_endpoint(listener);

    log_note("filtering mail on %s through %s", endpoint_text(&endpoint).str,
             wrapper->options->argv[0]);
    event_base_dispatch(wrapper->base);
    while (wrapper->jobs.length > 0)
        job_end(g_queue_peek_head(&wrapper->jobs), 421, "4.3.2 Shutting down");
    while (wrapper->waiting.length > 0)
        smtp_incoming_reply(g_queue_pop_head(&wrapper->waiting), 421, "4.3.2 Shutting down");
}

bool wrapper_run(const struct wrapper_options *options, GError **error)
{
    struct wrapper wrapper = { .options = options, .base = event_base_new() };
    struct event *term = evsignal_new(wrapper.base, SIGTERM, on_signal, wrapper.base);
    struct event *interrupt = evsignal_new(wrapper.base, SIGINT, on_signal, wrapper.base);
    struct smtp_listener *listener = NULL;

    event_add(term, NULL);
    event_add(interrupt, NULL);
    wrapper.sender = smtp_sender_new(wrapper.base, &options->to, error);
    if (wrapper.sender)
        listener = smtp_listener_new(wrapper.base, &options->listen,
                                     &(struct smtp_handlers){ .mail = on_mail }, &wrapper, error);

    bool started = listener != NULL;

    if (started)
        serve(&wrapper, listener);
    smtp_listener_free(listener);
    smtp_sender_free(wrapper.sender);
    event_free(term);
    event_free(interrupt);
    event_base_free(wrapper.base);
    return started;
}
