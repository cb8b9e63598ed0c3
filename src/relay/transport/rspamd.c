/* rspamd.c - rspamd's own protocol: the mail is the body of a POST, and the envelope its header. */
#include "relay/transport/exchange.h"

#include "mail/scan.h"
#include "relay/rules/excused.h"
#include "store/trials/full.h"

#include <math.h>

static struct post *post_to(void *poster, const struct smtp_sender_options *server,
                            const char *path, post_reply_fn *replied,
                            const struct transport_mail *mail, transport_done_fn *done,
                            void *context)
{
    bool is_socket = server->host[0] == '/', is_ipv6 = strchr(server->host, ':');
    g_autofree char *url = is_socket
                               ? g_strconcat("http://localhost", path, NULL)
                               : g_strdup_printf(is_ipv6 ? "http://[%s]:%u%s" : "http://%s:%u%s",
                                                 server->host, server->port, path);
    struct post *post =
        post_new(poster, url, is_socket ? server->host : NULL, replied, mail, done, context);
    g_autofree char *sender = g_strconcat("<", mail->sender, ">", NULL);
    g_autofree char *recipient = g_strconcat("<", mail->recipient, ">", NULL);
    const struct origin *origin = mail->origin;

    post_add_secret(post, "Content-Type: message/rfc822");
    if (product_of(poster)->password_env)
        post_add_secret(post, "Password: {key}");
    /* rspamd takes this client's mail for a test: no greylisting, rate limit or reputation.
     * Nor do its later releases autolearn from a mail that has no Queue-Id. */
    post_add_field(post, "User-Agent", "rspamc");
    post_add_field(post, "From", sender);
    post_add_field(post, "Rcpt", recipient);
    if (origin->ip.version) {
        /* As a mail server names a client without a reverse name. */
        g_autofree char *literal = g_strdup_printf("[%s]", ip_text(&origin->ip).str);

        post_add_field(post, "IP", ip_text(&origin->ip).str);
        post_add_field(post, "Hostname", *client_name(origin) ? origin->rdns : literal);
        post_add_field(post, "Helo", *origin->helo ? origin->helo : "unknown");
    } else {
        /* Mail of unknown origin must not be blamed for a client without a name. */
        post_add_field(post, "Hostname", product_of(poster)->server.helo);
    }
    return post;
}

static void on_checked(struct call *call, unsigned status, struct span body)
{
    if (status != 200 || body.len == 0) {
        post_fail(call, status, body);
        return;
    }
    span_append(call->answer, body);
    call_end(call, SMTP_ACCEPTED, "HTTP 200");
}

static void forget(G_GNUC_UNUSED const struct transport_end *end, G_GNUC_UNUSED void *context)
{
}

/* The percentage that its Bayes gives for spam. It names none that is close to 50. */
static double bayes_in(struct span reply)
{
    g_autofree char *text = span_dup(reply);
    g_auto(GStrv) parts = g_regex_split_simple(
        "\"BAYES_([HS])P?AM\":{[^}]*\"options\":\\[\"([0-9.]+)", text, G_REGEX_RAW, 0);

    if (g_strv_length(parts) < 3)
        return 50;
    return *parts[1] == 'S' ? g_ascii_strtod(parts[2], NULL) : 100 - g_ascii_strtod(parts[2], NULL);
}

/* No request turns autolearn off, and no reply names it. But a Bayes that has learnt a mail from
 * the first scan thinks otherwise of it in the second. */
static void on_second_reply(struct call *call, unsigned status, struct span body)
{
    on_checked(call, status, body);
    if (call->end.result == SMTP_ACCEPTED && call->calls->product->daemon.kind != DAEMON_OWN &&
        fabs(bayes_in(body) - call->first_bayes) >= 1) {
        call->end.code = CODE_SELF_TAUGHT;
        g_string_append(call->reply, "; its Bayes has learnt since the first scan of this mail");
    }
}

/* Only rspamd knows whether it would mark the mail without an excused rule, so it is asked again.
 * It is not asked so at once, since Settings displaces the user's own rules in settings.conf. */
static void on_first_reply(struct call *call, unsigned status, struct span body)
{
    g_autofree char *settings =
        status == 200 ? excused_in_reply(call->mail->origin->gaps, body) : NULL;

    on_checked(call, status, body);
    if (!settings)
        return;
    struct post *second = post_to(call->calls, &call->calls->product->server, "/checkv2",
                                  on_second_reply, call->mail, call->done, call->context);
    post_add_field(second, "Settings", settings);
    ((struct call *)second)->first_bayes = bayes_in(body);
    call->done = forget;
}

static void rspamd_send(void *poster, const struct transport_mail *mail, transport_done_fn *done,
                        void *context)
{
    post_to(poster, &product_of(poster)->server, "/checkv2", on_first_reply, mail, done, context);
}

/* 204 is a mail that it will not learn. One that it knows gets 208, or with SQLite 404. */
static void on_taught(struct call *call, unsigned status, struct span body)
{
    if (status == 200) {
        call_end(call, SMTP_ACCEPTED, "learnt");
    } else if (status == 204 || status == 208 || span_contains(body, "already learned") ||
               span_contains(body, "less tokens")) {
        call_end(call, SMTP_REFUSED,
                 "not learnt: it knows the mail, finds it too short, or has no Bayes store");
    } else {
        post_fail(call, status, body);
        if (span_contains(body, "invalid command"))
            g_string_append(call->reply,
                            " (set \"controller\" to the address of rspamd's controller)");
    }
}

static void rspamd_learn(void *poster, const struct transport_mail *mail, bool spam,
                         transport_done_fn *done, void *context)
{
    struct post *post = post_to(poster, &product_of(poster)->controller,
                                spam ? "/learnspam" : "/learnham", on_taught, mail, done, context);

    /* Without this, rspamd skips each mail of which it is sure already. */
    post_add_field(post, "Learn-Type", "bulk");
}

const struct transport_ops rspamd_transport = {
    .open = post_open,
    .send = rspamd_send,
    .learn = rspamd_learn,
    .close = post_close,
};
