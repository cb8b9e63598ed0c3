/* header.c - fields (RFC 5322) and their encoded words (RFC 2047). */
#include "mail/header.h"

#include "mail/encoding.h"
#include "mail/scan.h"

enum {
    STRAY_MAX_LINES = 3, /* from a stray line to the next well-known field */
    STRAY_MAX_BYTES = 1000,
    CHARSET_MAX = 40,
    CHARSET_CHANGES_MAX = 1000 /* in a value; each opens a converter, which is slow */
};

/* Sets the name, and returns where the value starts; 0 if the line opens no field. */
static size_t read_name(struct span line, struct span *name)
{
    size_t len = 0;

    while (len < line.len && line.data[len] > ' ' && line.data[len] < 127 && line.data[len] != ':')
        len++;
    *name = span_head(line, len);

    size_t colon = len + span_count_in(span_after(line, len), " \t");

    if (len > 0 && span_at(line, colon) == ':')
        return colon + 1;
    if (span_at(line, len) != ' ' ||
        !span_equal(span_after(*name, span_at(line, 0) == '>'), span_of("From")))
        return 0;
    *name = (struct span){ line.data + len - strlen("From"), strlen(FIELD_MAILBOX_LINE) };
    return len;
}

/* Whether text starts with a line that is no field, but stands among the fields of a header. */
static bool is_stray_line(struct span text)
{
    static const char *const known[] = {
        "Received",     "Return-Path", "Delivered-To",   "From",
        "To",           "Subject",     "Date",           "Message-ID",
        "MIME-Version", "Content-T*",  "DKIM-Signature", "Authentication-Results",
        "X-*",          NULL
    };
    struct span name;

    text = span_head(text, STRAY_MAX_BYTES);
    for (unsigned lines = 0; lines < STRAY_MAX_LINES; lines++) {
        struct span line = span_take_line(&text);

        if (span_trim(line).len == 0 || span_starts(line, "--"))
            return false;
        if (read_name(text, &name) > 0 && span_listed(name, known))
            return true;
    }
    return false;
}

bool header_next(struct span *rest, struct field *field)
{
    const char *start = rest->data;
    size_t value_at = read_name(*rest, &field->name);

    if (value_at == 0) {
        if (!is_stray_line(*rest))
            return false;
        field->name = span_of(FIELD_STRAY_LINE);
    }
    do
        span_take_line(rest);
    while (span_at(*rest, 0) == ' ' || span_at(*rest, 0) == '\t');
    field->whole = span_between(start, rest->data);
    field->value = span_trim(span_after(field->whole, value_at));
    return true;
}

struct span header_find(struct span mail, const char *name)
{
    struct field field;

    while (header_next(&mail, &field))
        if (span_is(field.name, name))
            return field.value;
    return (struct span){ 0 };
}

struct span header_body(struct span mail)
{
    struct field field;

    while (header_next(&mail, &field))
        continue;

    struct span rest = mail;

    return is_empty_line(span_take_line(&rest)) ? rest : mail;
}

struct span header_section(struct span mail)
{
    return span_head(mail, mail.len - header_body(mail).len);
}

struct span header_within_limit(struct span mail)
{
    struct span rest = span_head(mail, HEADER_MAX_BYTES + 1);
    struct field field;

    while (mail.len > HEADER_MAX_BYTES && header_next(&rest, &field))
        if (rest.len == 0)
            return span_between(mail.data, field.whole.data);
    return mail;
}

char *header_unfold(struct span value)
{
    char *line = g_malloc(value.len + 1);
    size_t len = 0;

    for (size_t i = 0; i < value.len; i++)
        if (value.data[i] != '\0' && value.data[i] != '\r' && value.data[i] != '\n')
            line[len++] = value.data[i];
    line[len] = '\0';
    return line;
}

struct encoded_word {
    struct span charset, text;
    bool base64;
};

/* Takes =?charset?B?text?= off the front of *rest, if that is what it starts with. */
static bool take_word(struct span *rest, struct encoded_word *word)
{
    struct span left = *rest;

    if (!span_skip(&left, "=?"))
        return false;
    word->charset = span_take(&left, span_index(span_head(left, CHARSET_MAX), '?'));
    word->charset.len = span_index(word->charset, '*'); /* a language may follow */
    word->base64 = span_skip(&left, "?B?");
    if (!word->base64 && !span_skip(&left, "?Q?"))
        return false;
    word->text = span_take(&left, span_index(left, '?'));
    if (!span_skip(&left, "?="))
        return false;
    *rest = left;
    return true;
}

bool header_find_encoded(struct span text, struct span *run)
{
    struct encoded_word word;

    for (; text.len > 0; span_take(&text, 1)) {
        span_take(&text, span_index(text, '='));
        *run = span_head(text, 0);
        while (take_word(&text, &word)) {
            *run = span_between(run->data, text.data);
            span_take(&text, span_count_in(text, " \t\r\n"));
        }
        if (run->len > 0)
            return true;
    }
    return false;
}

static void append_word_bytes(GString *bytes, const struct encoded_word *word)
{
    g_autoptr(GString) buffer = g_string_new(NULL);

    if (word->base64) {
        span_append(bytes, transfer_decode(TRANSFER_BASE64, word->text, buffer));
    } else {
        span_append(buffer, word->text);
        g_strdelimit(buffer->str, "_", ' ');
        unescape_append(bytes, span_of_string(buffer), '=');
    }
}

/* Words of one charset are converted together, since senders split characters between them. */
static void append_run(GString *out, struct span run, unsigned *changes)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    struct encoded_word word;
    bool more = take_word(&run, &word);

    while (more) {
        g_autofree char *charset = span_dup(word.charset);

        g_string_truncate(bytes, 0);
        do {
            append_word_bytes(bytes, &word);
            run = span_trim(run);
            more = take_word(&run, &word);
        } while (more && span_is(word.charset, charset));
        charset_append_utf8(out, span_of_string(bytes),
                            ++*changes <= CHARSET_CHANGES_MAX ? charset : "utf-8");
    }
}

char *header_decode(struct span value)
{
    g_autofree char *raw = header_unfold(value);
    g_autoptr(GString) line = g_string_new(NULL);
    GString *out = g_string_new(NULL);
    unsigned changes = 0;
    struct span run;

    charset_append_utf8(line, span_of(raw), NULL);

    struct span rest = span_of_string(line);

    while (header_find_encoded(rest, &run)) {
        span_append(out, span_between(rest.data, run.data));
        append_run(out, run, &changes);
        rest = span_between(span_end(run), span_end(rest));
    }
    span_append(out, rest);
    return g_strdelimit(g_string_free(out, FALSE), "\r\n", ' ');
}
