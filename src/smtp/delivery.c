/* delivery.c - one attempt's mail and transcript. */
#include "smtp/client.h"

struct smtp_delivery *smtp_delivery_new(const struct smtp_outgoing *mail)
{
    struct smtp_delivery *delivery = g_new0(struct smtp_delivery, 1);

    delivery->sender = g_strdup(mail->sender);
    delivery->recipients = g_strdupv((char **)mail->recipients);
    if (mail->origin)
        delivery->origin = *mail->origin;
    delivery->prefix = g_bytes_new(mail->prefix.data, mail->prefix.len);
    delivery->content = g_bytes_ref(mail->content);
    delivery->transcript = g_string_sized_new(500);
    return delivery;
}

void smtp_delivery_free(struct smtp_delivery *delivery)
{
    if (!delivery)
        return;
    g_free(delivery->sender);
    g_strfreev(delivery->recipients);
    g_bytes_unref(delivery->prefix);
    g_bytes_unref(delivery->content);
    g_free(delivery->text);
    g_string_free(delivery->transcript, TRUE);
    g_free(delivery);
}

void smtp_delivery_log(struct smtp_delivery *delivery, char mark, const char *line)
{
    g_string_append_c(delivery->transcript, mark);
    g_string_append_c(delivery->transcript, ' ');
    g_string_append(delivery->transcript, line);
    g_string_append_c(delivery->transcript, '\n');
}

void smtp_delivery_end(struct smtp_delivery *delivery, enum smtp_result result, int code,
                       const char *text)
{
    if (code == 0)
        smtp_delivery_log(delivery, '*', text);
    delivery->ended = true;
    delivery->text = g_strdup(text);
    delivery->attempt.result = result;
    delivery->attempt.code = code;
    delivery->attempt.text = delivery->text;
    delivery->attempt.transcript = span_of_string(delivery->transcript);
}

void smtp_delivery_restart(struct smtp_delivery *delivery)
{
    g_clear_pointer(&delivery->text, g_free);
    delivery->ended = delivery->stale = false;
    delivery->attempt = (struct smtp_attempt){ 0 };
}

static bool is_ascii(struct span text)
{
    uint64_t bits = 0;

    for (uint64_t word; text.len >= sizeof word; span_advance(&text, sizeof word)) {
        memcpy(&word, text.data, sizeof word);
        bits |= word;
    }
    for (size_t i = 0; i < text.len; i++)
        bits |= (uint8_t)text.data[i];
    return (bits & UINT64_C(0x8080808080808080)) == 0;
}

static bool is_utf8(struct span text)
{
    return !is_ascii(text) && g_utf8_validate_len(text.data, text.len, NULL);
}

static struct span header_of(struct span mail)
{
    const char *end = mail.len > 0 ? memmem(mail.data, mail.len, "\r\n\r\n", 4) : NULL;

    return (struct span){ mail.data, end ? (size_t)(end - mail.data) : mail.len };
}

bool smtp_delivery_is_8bit(const struct smtp_delivery *delivery)
{
    return !is_ascii(span_of_bytes(delivery->prefix)) ||
           !is_ascii(span_of_bytes(delivery->content));
}

bool smtp_delivery_is_utf8(const struct smtp_delivery *delivery)
{
    for (char **recipient = delivery->recipients; *recipient; recipient++)
        if (is_utf8(span_of(*recipient)))
            return true;
    return is_utf8(span_of(delivery->sender)) ||
           is_utf8(header_of(span_of_bytes(delivery->content)));
}
