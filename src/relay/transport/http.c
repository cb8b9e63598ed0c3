/* http.c - any classifier behind a URL. It is posted the raw mail, or the product's own body. */
#include "relay/transport/exchange.h"

static void on_reply(struct call *call, unsigned status, struct span body)
{
    if (status < 200 || status > 299) {
        post_fail(call, status, body);
        return;
    }
    g_string_printf(call->answer, "HTTP %u\n", status);
    call_keep_output(call, body);
    call_end(call, SMTP_ACCEPTED, "HTTP %u", status);
}

static void http_send(void *poster, const struct transport_mail *mail, transport_done_fn *done,
                      void *context)
{
    const struct full_product *product = product_of(poster);
    const char *socket = product->server.host[0] == '/' ? product->server.host : NULL;
    struct post *post = post_new(poster, product->url, socket, on_reply, mail, done, context);
    g_autofree char *sender = g_strconcat("<", mail->sender, ">", NULL);
    g_autofree char *recipient = g_strconcat("<", mail->recipient, ">", NULL);

    for (guint i = 0; i < product->headers->len; i++)
        post_add_secret(post, product->headers->pdata[i]);
    if (product->body)
        return; /* it gets only what the body names */
    post_add_field(post, "Spamlab-Id", mail->id);
    post_add_field(post, "Spamlab-Sender", sender);
    post_add_field(post, "Spamlab-Recipient", recipient);
    post_add_field(post, "Spamlab-Client-Address", ip_text(&mail->origin->ip).str);
    post_add_field(post, "Spamlab-Client-Name", client_name(mail->origin));
    post_add_field(post, "Spamlab-Client-Helo", mail->origin->helo);
}

const struct transport_ops http_transport = {
    .open = post_open,
    .send = http_send,
    .close = post_close,
};
