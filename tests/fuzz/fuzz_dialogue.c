/* fuzz_dialogue.c - any bytes as the reply of spamd and of a milter, whole and in small pieces. */
#include "../lib/fuzz.h"
#include "../lib/scratch.h"
#include "mail/scan.h"
#include "relay/transport/exchange.h"

#define MAIL "Subject: a\r\n folded\r\n\r\nbody\r\n"

static void on_done(const struct transport_end *end, G_GNUC_UNUSED void *context)
{
    g_assert_null(strpbrk(end->reply, "\033\n"));
    g_assert_true(end->result != SMTP_REFUSED || end->answer.len == 0);
}

/* The loop never runs, so the dialogue hears only what is put in here. */
static void converse(const struct transport_options *options, bool is_lesson, struct span reply,
                     size_t piece)
{
    const struct transport_ops *ops = transport_of(options->product->full);
    g_autoptr(GBytes) content = g_bytes_new_static(MAIL, strlen(MAIL));
    struct transport_mail mail = { "1",
                                   "a@a.test",
                                   "b@b.test",
                                   &(struct origin){ .helo = "a.test" },
                                   span_of("Received: by b\r\n"),
                                   content };
    struct calls *calls = ops->open(options, NULL);

    if (is_lesson)
        ops->learn(calls, &mail, true, on_done, NULL);
    else
        ops->send(calls, &mail, on_done, NULL);
    struct dialogue *dialogue = calls->open.head->data;
    while (!dialogue->call.ended && !dialogue->closed) {
        dialogue->closed = reply.len == 0;
        span_append(dialogue->in, span_take(&reply, piece));
        dialogue->hear(dialogue);
    }
    if (dialogue->call.ended)
        call_finish(&dialogue->call);
    ops->close(calls);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static settings_t *settings;
    static struct event_base *base;
    struct span reply = { (const char *)data, size };

    if (!settings) {
        settings = settings_from(
            "products = ({ name = \"a\"; type = \"spamd\"; server = \"/dev/null/none\"; },"
            "{ name = \"t\"; type = \"spamd\"; server = \"/dev/null/none\"; trainable = true; },"
            "{ name = \"b\"; type = \"milter\"; server = \"/dev/null/none\"; preset = \"rspamd\"; "
            "});",
            NULL);
        base = event_base_new();
    }
    for (guint i = 0; i < settings->products->len; i++) {
        struct transport_options options = { base, settings, settings->products->pdata[i], 0,
                                             NULL };

        converse(&options, false, reply, size);
        converse(&options, transport_of(options.product->full)->learn != NULL, reply,
                 1 + size / 50);
    }
    return 0;
}
