/* A client's whole side of a connection. The first byte chooses options and the size of reads. */
#include "../lib/fuzz.h"
#include "smtp/server.h"
#include "smtp/session.h"

static void settle(struct smtp_server *server, size_t max_size)
{
    for (;; smtp_server_feed(server, span_of(""))) {
        struct smtp_incoming mail;

        if (smtp_server_state(server) == SMTP_SERVER_WANTS_TLS) {
            g_bytes_unref(smtp_server_take_backlog(server));
            smtp_server_secured(server);
        } else if (smtp_server_state(server) == SMTP_SERVER_HAS_MAIL) {
            smtp_server_take_mail(server, &mail);
            g_assert_true(mail.sender && mail.recipients[0]);
            g_assert_cmpuint(g_bytes_get_size(mail.content), <=, max_size);
            smtp_incoming_clear(&mail);
            smtp_server_answer(server, 250, "Ok");
        } else {
            return;
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;

    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GArray) trusted = g_array_new(FALSE, FALSE, sizeof(struct ip_net));
    struct ip_net peer = { { 4, { 127, 0, 0, 1 } }, 32 };
    struct smtp_listener_options options = {
        .hostname = "lab.test",
        .trusted = g_array_append_val(trusted, peer),
        .proxy = data[0] & 1,
        .max_size = 200,
        .max_recipients = 3,
    };
    struct smtp_terms *terms = smtp_terms_new(&options, NULL);
    struct span input = { (const char *)data + 1, size - 1 };
    size_t piece = data[0] & 8 ? 1U + data[0] / 16U : size;

    terms->options.tls = (data[0] >> 1) & 3;

    struct smtp_server *server =
        smtp_server_new(&terms->options, &(struct endpoint){ peer.base, 1024 }, NULL, NULL, out);

    while (input.len > 0 && smtp_server_state(server) != SMTP_SERVER_CLOSING) {
        struct span read = { input.data, MIN(piece, input.len) };

        span_advance(&input, read.len);
        smtp_server_feed(server, read);
        settle(server, options.max_size);
    }
    smtp_server_free(server);
    smtp_terms_release(terms);
    return 0;
}
