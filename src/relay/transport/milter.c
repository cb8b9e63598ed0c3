/* milter.c - the mail server's side of the milter protocol, version 6. It shows a filter what
 * Postfix would. A packet is a 32-bit length, a letter and data; libmilter/mfdef.h has the numbers.
 */
#include "relay/transport/exchange.h"

#include "config.h"
#include "mail/header.h"
#include "mail/scan.h"
#include "relay/answer.h"

enum {
    PROTOCOL_VERSION = 6,
    ALL_ACTIONS = 0x1ff,
    ALL_OPTIONS = 0x1fffff,
    OPTION_LEADING_SPACE = 0x100000,
    CHUNK_MAX_BYTES = 65535,
    PACKET_MAX_BYTES = ANSWER_MAX_BYTES,
    WORD = sizeof(uint32_t),
};

enum stage {
    STAGE_OPTIONS,
    STAGE_CONNECT,
    STAGE_HELO,
    STAGE_MAIL,
    STAGE_RCPT,
    STAGE_DATA,
    STAGE_FIELD,
    STAGE_END_OF_HEADER,
    STAGE_BODY,
    STAGE_END,
};

static const struct {
    char letter;
    uint8_t version;               /* the first that has it */
    uint32_t unwanted, unanswered; /* the options by which a filter says so */
    enum smtp_step step;
} stages[] = {
    [STAGE_OPTIONS] = { 'O', 2, 0, 0, SMTP_STEP_GREETING },
    [STAGE_CONNECT] = { 'C', 2, 0x1, 0x1000, SMTP_STEP_GREETING },
    [STAGE_HELO] = { 'H', 2, 0x2, 0x2000, SMTP_STEP_HELO },
    [STAGE_MAIL] = { 'M', 2, 0x4, 0x4000, SMTP_STEP_MAIL },
    [STAGE_RCPT] = { 'R', 2, 0x8, 0x8000, SMTP_STEP_RCPT },
    [STAGE_DATA] = { 'T', 4, 0x200, 0x10000, SMTP_STEP_DATA },
    [STAGE_FIELD] = { 'L', 2, 0x20, 0x80, SMTP_STEP_END_OF_DATA },
    [STAGE_END_OF_HEADER] = { 'N', 2, 0x40, 0x40000, SMTP_STEP_END_OF_DATA },
    [STAGE_BODY] = { 'B', 2, 0x10, 0x80000, SMTP_STEP_END_OF_DATA },
    [STAGE_END] = { 'E', 2, 0, 0, SMTP_STEP_END_OF_DATA },
};

struct milter {
    struct dialogue dialogue;
    uint32_t version, options;
    enum stage stage;                /* whose reply is awaited */
    struct span stamp, header, body; /* what is still to be sent */
};

static void put_word(GString *out, uint32_t word)
{
    word = g_htonl(word);
    g_string_append_len(out, (const char *)&word, WORD);
}

static uint32_t take_word(struct span *data)
{
    struct span bytes = span_take(data, WORD);
    uint32_t word = 0;

    for (size_t i = 0; i < bytes.len; i++)
        word = word << 8 | (uint8_t)bytes.data[i];
    return word;
}

static void put_text(GString *out, const char *text)
{
    g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

static char *take_text(struct span *data)
{
    char *text = span_dup(span_take(data, span_index(*data, '\0')));

    span_take(data, 1);
    return text;
}

static void put_packet(struct milter *milter, char letter, struct span data)
{
    put_word(milter->dialogue.out, (uint32_t)data.len + 1);
    span_append(g_string_append_c(milter->dialogue.out, letter), data);
}

/* Macros for the stage's next packet: names and values by turns, and then NULL. */
static void put_macros(struct milter *milter, const char *const *macros)
{
    g_autoptr(GString) data = g_string_append_c(g_string_new(NULL), stages[milter->stage].letter);

    for (; *macros; macros++)
        put_text(data, *macros);
    put_packet(milter, 'D', span_of_string(data));
}

static void log_sent(struct milter *milter, const char *what, const char *value)
{
    g_autofree char *line = g_strconcat(what, " ", value, NULL);

    call_log(&milter->dialogue.call, '>', span_of(line));
}

static void write_connect(struct milter *milter, GString *data)
{
    const struct origin *origin = milter->dialogue.call.mail->origin;
    const char *lab = milter->dialogue.hostname,
               *name = *client_name(origin) ? origin->rdns : "unknown";
    struct ip_text ip = ip_text(&origin->ip);
    g_autofree char *literal = g_strdup_printf("[%s]", *ip.str ? ip.str : "unknown");
    g_autofree char *client = g_strconcat(name, " ", literal, NULL);

    put_macros(milter, (const char *[]){ "j", lab, "{daemon_name}", lab, "v", PACKAGE_NAME, "_",
                                         client, NULL });
    if (origin->ip.version) {
        put_text(data, *client_name(origin) ? origin->rdns : literal);
        /* The family, and a port of two zero bytes. */
        g_string_append_len(data, origin->ip.version == 4 ? "4\0" : "6\0", 3);
        put_text(data, ip.str);
    } else {
        /* Mail of unknown origin must not be blamed for a client without a name. */
        put_text(data, lab);
        g_string_append_c(data, 'U');
    }
    log_sent(milter, "connect", client);
}

static void write_address(struct milter *milter, GString *data, const char *what, const char *macro,
                          const char *address)
{
    g_autofree char *path = g_strconcat("<", address, ">", NULL);

    put_macros(milter,
               (const char *[]){ "i", milter->dialogue.call.mail->id, macro, address, NULL });
    put_text(data, path);
    log_sent(milter, what, path);
}

/* Postfix hides its own Received field from a milter, and adds Return-Path only on delivery. A
 * milter that needs them makes its own from the dialogue, and would count the lab's as a relay. */
static bool next_field(struct milter *milter, struct field *field)
{
    while (header_next(&milter->stamp, field))
        if (!span_is(field->name, "Received") && !span_is(field->name, "Return-Path"))
            return true;
    return header_next(&milter->header, field);
}

/* Folded lines are joined by LF alone. False if no field is left. */
static bool write_field(struct milter *milter, GString *data)
{
    struct field field;

    do {
        if (!next_field(milter, &field))
            return false;
    } while (span_is(field.name, FIELD_STRAY_LINE) || span_is(field.name, FIELD_MAILBOX_LINE));

    struct span value = span_chomp(span_after(field.whole, span_index(field.whole, ':') + 1));
    if (!(milter->options & OPTION_LEADING_SPACE))
        span_skip(&value, " ");
    span_append(data, span_head(field.name, CHUNK_MAX_BYTES / 2));
    g_string_append_c(data, '\0');
    for (size_t i = 0; i < value.len && data->len < CHUNK_MAX_BYTES - 1; i++)
        if (value.data[i] != '\r' && value.data[i] != '\0')
            g_string_append_c(data, value.data[i]);
    g_string_append_c(data, '\0');
    return true;
}

/* Fills in the stage's next packet; false if it has no more. */
static bool write_stage(struct milter *milter, GString *data)
{
    const struct transport_mail *mail = milter->dialogue.call.mail;
    const char *helo = *mail->origin->helo        ? mail->origin->helo
                       : mail->origin->ip.version ? "unknown"
                                                  : milter->dialogue.hostname;

    switch (milter->stage) {
    case STAGE_CONNECT:
        write_connect(milter, data);
        return true;
    case STAGE_HELO:
        put_text(data, helo);
        log_sent(milter, "helo", helo);
        return true;
    case STAGE_MAIL:
        write_address(milter, data, "mail", "{mail_addr}", mail->sender);
        return true;
    case STAGE_RCPT:
        write_address(milter, data, "rcpt", "{rcpt_addr}", mail->recipient);
        return true;
    case STAGE_FIELD:
        return write_field(milter, data);
    case STAGE_BODY:
        span_append(data, span_take(&milter->body, CHUNK_MAX_BYTES));
        return data->len > 0;
    default:
        put_macros(milter, (const char *[]){ "i", mail->id, NULL });
        return true;
    }
}

/* Sends packets up to the next that the filter will answer. */
static void go_on(struct milter *milter)
{
    g_autoptr(GString) data = g_string_new(NULL);
    bool repeat = milter->stage == STAGE_FIELD || milter->stage == STAGE_BODY;

    for (;;) {
        milter->stage += !repeat;
        repeat = false;
        if (milter->options & stages[milter->stage].unwanted ||
            milter->version < stages[milter->stage].version ||
            !write_stage(milter, g_string_truncate(data, 0)))
            continue;
        put_packet(milter, stages[milter->stage].letter, span_of_string(data));
        if (!(milter->options & stages[milter->stage].unanswered))
            return;
        repeat = milter->stage == STAGE_FIELD || milter->stage == STAGE_BODY;
    }
}

static void end(struct milter *milter, enum smtp_result result, int code, const char *text)
{
    struct call *call = &milter->dialogue.call;

    call->end.step = stages[milter->stage].step;
    call->end.code = code;
    call->end.origin_told = milter->stage != STAGE_OPTIONS && call->mail->origin->ip.version;
    call_end(call, result, "%s", text);
    if (result == SMTP_ACCEPTED)
        g_string_prepend(g_string_prepend_c(call->answer, '\n'), text);
    put_packet(milter, 'Q', span_of(""));
}

/* Its options are obeyed even if they were not offered: rspamd would hang otherwise. */
static void hear_options(struct milter *milter, char letter, struct span data)
{
    bool is_whole = data.len >= (size_t)3 * WORD;

    milter->version = take_word(&data);
    take_word(&data);
    milter->options = take_word(&data);
    if (letter == 'O' && is_whole && milter->version >= stages[STAGE_OPTIONS].version)
        go_on(milter);
    else
        end(milter, SMTP_NO_REPLY, 0, "it does not speak the milter protocol");
}

/* "554 5.7.1 Spam". */
static void hear_smtp_reply(struct milter *milter, struct span data)
{
    g_autofree char *text = take_text(&data);

    if (strspn(text, G_CSET_DIGITS) != 3 || !char_in(*text, "45"))
        end(milter, SMTP_NO_REPLY, 0, "its SMTP reply has no 4xx or 5xx code");
    else
        end(milter, *text == '5' ? SMTP_REFUSED : SMTP_DEFERRED,
            (int)g_ascii_strtoll(text, NULL, 10), text + 3 + (text[3] != '\0'));
}

/* A change to a field that the mail lacks adds it, and an empty value takes a field away. */
static void hear_field(struct milter *milter, char letter, struct span data)
{
    GString *answer = milter->dialogue.call.answer;

    if (letter != 'h')
        take_word(&data);
    g_autofree char *name = take_text(&data), *value = take_text(&data);
    if (answer->len > ANSWER_MAX_BYTES) {
        end(milter, SMTP_NO_REPLY, 0, "it adds too many header fields");
    } else if (*value || letter != 'm') {
        g_string_append_printf(answer, "%s: ", g_strdelimit(name, "\r\n:", '?'));
        for (const char *c = g_strstrip(value); *c; c++) {
            if (*c != '\r')
                g_string_append_c(answer, *c);
            if (*c == '\n' && !char_in(c[1], " \t"))
                g_string_append_c(answer, '\t');
        }
        g_string_append_c(answer, '\n');
    }
}

static void hear_packet(struct milter *milter, char letter, struct span data)
{
    struct call *call = &milter->dialogue.call;

    if (letter == 's' && milter->stage == STAGE_BODY)
        milter->body.len = 0;
    call->end.discarded |= letter == 'd' || letter == 'q';

    if (char_in(letter, "cs") && milter->stage != STAGE_END)
        go_on(milter);
    else if (char_in(letter, "acd"))
        end(milter, SMTP_ACCEPTED, 0,
            letter == 'd'         ? "discard"
            : call->end.discarded ? "quarantine"
                                  : "accept");
    else if (letter == 'r')
        end(milter, SMTP_REFUSED, 550, "5.7.1 Command rejected");
    else if (letter == 't')
        end(milter, SMTP_DEFERRED, 451, "4.7.1 Service unavailable - try again later");
    else if (letter == 'y')
        hear_smtp_reply(milter, data);
    else if (char_in(letter, "him"))
        hear_field(milter, letter, data);
    /* Word of progress, and changes to the body or the envelope, are no verdict. */
    else if (!char_in(letter, "pqbe+2-"))
        end(milter, SMTP_NO_REPLY, 0, "it sent a packet that is no milter's reply");
}

static void hear(struct dialogue *dialogue)
{
    struct milter *milter = (struct milter *)dialogue;
    struct span in = span_of_string(dialogue->in);

    while (!dialogue->call.ended && in.len >= WORD) {
        struct span rest = in;
        uint32_t len = take_word(&rest);

        if (len == 0 || len > PACKET_MAX_BYTES) {
            end(milter, SMTP_NO_REPLY, 0, "it does not speak the milter protocol");
        } else if (rest.len < len) {
            break;
        } else {
            in = span_after(rest, len);
            (milter->stage == STAGE_OPTIONS ? hear_options : hear_packet)(
                milter, rest.data[0], span_after(span_head(rest, len), 1));
        }
    }
    g_string_erase(dialogue->in, 0, (gssize)(dialogue->in->len - in.len));
}

static void milter_send(void *stream, const struct transport_mail *mail, transport_done_fn *done,
                        void *context)
{
    struct milter *milter = dialogue_new(stream, sizeof *milter, mail, done, context);
    g_autoptr(GString) offer = g_string_new(NULL);

    milter->dialogue.hear = hear;
    milter->stamp = mail->stamp;
    milter->header = span_of_bytes(mail->content);
    milter->body = header_body(milter->header);
    put_word(offer, PROTOCOL_VERSION);
    put_word(offer, ALL_ACTIONS);
    put_word(offer, ALL_OPTIONS);
    put_packet(milter, stages[STAGE_OPTIONS].letter, span_of_string(offer));
}

const struct transport_ops milter_transport = {
    .open = stream_open,
    .send = milter_send,
    .close = stream_close,
};
