/* mbox.c - finds where mails end, in a window on the source that holds one mail at a time. */
#include "mail/mailbox/formats.h"

#include "mail/encoding.h"
#include "mail/header.h"
#include "mail/scan.h"

#include <stdlib.h>

enum {
    READ_SIZE = 64 << 10,
    EMLX_DELETED = 1 << 1,
    EMLX_JUNK = 1 << 24,
    EMLX_NOT_JUNK = 1 << 25,
    TITLE_MAX_LINES = 8,
    SEPARATOR_MAX = 2048,          /* a From line and the name of the field after it */
    CONTENT_LENGTH_MAX = 16 << 20, /* how far ahead a Content-Length is checked */
};

struct mbox {
    mbox_read_fn *read;
    void *source;
    size_t max_size;
    bool single;

    GString *window;
    size_t start; /* of the current mail in the window; all offsets below count from here */
    bool drained, failed, finished;
    bool cr_ends_lines;
    size_t emlx_len; /* of the mail in an .emlx file; else 0 */
    uint64_t count;
    GString *from_line;
    GString *mended; /* a mail that had to be given the end of its header */
};

struct mbox *mbox_new(mbox_read_fn *read, void *source, size_t max_size, bool single)
{
    struct mbox *mbox = g_new(struct mbox, 1);

    *mbox = (struct mbox){ .read = read,
                           .source = source,
                           .max_size = max_size,
                           .single = single,
                           .window = g_string_new(NULL),
                           .from_line = g_string_new(NULL),
                           .mended = g_string_new(NULL) };
    return mbox;
}

void mbox_free(struct mbox *mbox)
{
    g_string_free(mbox->window, TRUE);
    g_string_free(mbox->from_line, TRUE);
    g_string_free(mbox->mended, TRUE);
    g_free(mbox);
}

static void turn_cr_into_lf(GString *window, size_t from)
{
    for (size_t i = from; i < window->len; i++)
        if (window->str[i] == '\r')
            window->str[i] = '\n';
}

static void read_more(struct mbox *mbox)
{
    GString *window = mbox->window;

    /* Moving at most as many bytes as were consumed keeps the time linear. */
    if (mbox->start >= window->len - mbox->start) {
        g_string_erase(window, 0, (gssize)mbox->start);
        mbox->start = 0;
    }

    size_t had = window->len;

    g_string_set_size(window, had + READ_SIZE);

    ssize_t got = mbox->read(mbox->source, window->str + had, READ_SIZE);

    g_string_truncate(window, had + (size_t)MAX(got, 0));
    mbox->drained = got <= 0;
    mbox->failed = got < 0;
    if (mbox->cr_ends_lines)
        turn_cr_into_lf(window, had);
}

/* All that is in the window from offset on: at least len bytes, unless the source ends first.
 * Earlier spans become invalid. */
static struct span look(struct mbox *mbox, size_t offset, size_t len)
{
    while (!mbox->drained && mbox->window->len - mbox->start < offset + len)
        read_more(mbox);
    return span_after(span_of_string(mbox->window), mbox->start + offset);
}

static bool starts_with_from(struct span text)
{
    return span_equal(span_head(text, strlen("From ")), span_of("From "));
}

bool mbox_line_is_from(struct span line)
{
    return starts_with_from(span_after(line, span_count_in(line, ">")));
}

/* Tells "From alice@a.example Mon Mar 9 14:05:00 2026" and "From -" from a sentence. */
static bool is_from_line(struct span line)
{
    if (!starts_with_from(line))
        return false;

    struct span rest = span_trim(span_after(line, strlen("From ")));
    struct span sender = span_take(&rest, span_count_until(rest, " \t"));

    for (size_t i = 1; i + 1 < rest.len; i++)
        if (rest.data[i] == ':' && g_ascii_isdigit(rest.data[i - 1]) &&
            g_ascii_isdigit(rest.data[i + 1]))
            return true;
    return !span_starts(sender, ":") && (rest.len == 0 || span_has(sender, '@') ||
                                         span_is(sender, "-") || span_is(sender, "MAILER-DAEMON"));
}

static bool take_suffix(struct span *line, const char *suffix)
{
    bool found = span_ends(*line, suffix);

    line->len -= found ? strlen(suffix) : 0;
    return found;
}

static bool is_separator(struct mbox *mbox, size_t offset)
{
    struct span text = span_head(look(mbox, offset, SEPARATOR_MAX), SEPARATOR_MAX);
    struct field field;

    if (!starts_with_from(text))
        return false;

    struct span line = span_take_line(&text);
    struct span words = span_trim(line);

    take_suffix(&words, MBOX_NO_LINE_END);
    return is_from_line(line) && (header_next(&text, &field) || span_ends(words, MBOX_NO_HEADER));
}

static unsigned count_mail_fields(struct span text, unsigned enough)
{
    static const char *const names[] = { "Received",     "From",         "To",
                                         "Subject",      "Message-ID",   "Return-Path",
                                         "Delivered-To", "MIME-Version", NULL };
    unsigned count = 0;

    for (struct field field; count < enough && header_next(&text, &field);)
        count += span_listed(field.name, names);
    return count;
}

/* Some writers put no empty line between mails. More must then speak for a separator, since a
 * body may quote one: a header of several fields, and a whole date, unless this writer gives none.
 */
static bool is_bare_separator(struct mbox *mbox, size_t offset)
{
    if (!starts_with_from(look(mbox, offset, strlen("From "))) || !is_separator(mbox, offset))
        return false;

    struct span text = span_head(look(mbox, offset, READ_SIZE), READ_SIZE);
    struct span line = span_take_line(&text);

    return (span_has(line, ':') || !span_has(span_of_string(mbox->from_line), ':')) &&
           count_mail_fields(text, 3) == 3;
}

/* An .emlx file opens with the length of its mail, on a line of its own. */
static size_t take_emlx_length(struct span *text)
{
    struct span rest = *text;
    g_autofree char *line = span_dup(span_trim(span_take_line(&rest)));
    guint64 len = 0;

    if (g_ascii_string_to_unsigned(line, 10, 1, UINT32_MAX, &len, NULL))
        *text = rest;
    return len;
}

static bool begins_header(struct mbox *mbox, size_t offset, unsigned mail_fields)
{
    struct span text = look(mbox, offset, READ_SIZE);
    struct field field;

    return header_next(&text, &field) && !span_is(field.name, FIELD_STRAY_LINE) &&
           count_mail_fields(look(mbox, offset, mbox->max_size), mail_fields) == mail_fields;
}

/* Passes over a few lines of text above the first mail, such as the title that Outlook puts there.
 * More must speak for a header below them. */
static enum mbox_status pass_title(struct mbox *mbox)
{
    size_t offset = 0;

    for (unsigned lines = 0; lines <= TITLE_MAX_LINES; lines++) {
        bool is_mbox = is_separator(mbox, offset);

        if (is_mbox || begins_header(mbox, offset, lines == 0 ? 1 : 3)) {
            mbox->single |= !is_mbox;
            mbox->start += offset;
            return MBOX_MAIL;
        }

        struct span text = span_head(look(mbox, offset, SEPARATOR_MAX), SEPARATOR_MAX);
        struct span line = span_take_line(&text);

        if (!span_ends(line, "\n") || span_has(line, '\0'))
            break;
        offset += line.len;
    }
    return MBOX_NOT_MAIL;
}

/* Passes over what editors put before the first line, and sees what kind of file this is. */
static enum mbox_status begin(struct mbox *mbox)
{
    struct span text = look(mbox, 0, READ_SIZE);

    if (span_starts(text, "\xff\xfe") || span_starts(text, "\xfe\xff"))
        return MBOX_UTF16;
    mbox->cr_ends_lines = span_has(text, '\r') && !span_has(span_trim(text), '\n');
    if (mbox->cr_ends_lines)
        turn_cr_into_lf(mbox->window, 0);
    span_skip(&text, UTF8_BOM);
    span_take(&text, span_count_in(text, " \t\r\n"));
    mbox->emlx_len = take_emlx_length(&text);
    mbox->start = mbox->window->len - text.len;
    return pass_title(mbox);
}

/* Where a mail's bytes end, and where the next From line, or the end of the source, is. */
struct extent {
    size_t len, next;
    bool too_big;
};

/* The length of the line at offset, with its end. A line that passes the size limit is cut. */
static size_t line_length(struct mbox *mbox, size_t offset)
{
    size_t len = 0;

    for (;;) {
        struct span text = look(mbox, offset + len, 1);
        size_t end = span_index(text, '\n');

        if (end < text.len)
            return len + end + 1;
        len += text.len;
        if (text.len == 0 || offset + len > mbox->max_size + READ_SIZE)
            return len;
    }
}

/* Where the body ends by the Content-Length of the dialects that do not quote From lines. That is
 * believed only if the next mail, or the end, is right there; otherwise this returns 0. */
static size_t declared_end(struct mbox *mbox, size_t header_len)
{
    struct span header = span_head(look(mbox, 0, 0), header_len);
    g_autofree char *value = span_dup(header_find(header, "Content-Length"));
    guint64 len;

    if (!g_ascii_string_to_unsigned(value, 10, 1, CONTENT_LENGTH_MAX, &len, NULL))
        return 0;

    size_t end = header_len + len;
    struct span after = span_head(look(mbox, end - 1, 4), 4);

    if (span_take(&after, 1).len == 0)
        return 0;
    if (after.len == 0)
        return end;

    struct span line = span_take_line(&after);

    return is_empty_line(line) && (after.len == 0 || is_separator(mbox, end + line.len)) ? end : 0;
}

static struct extent find_extent(struct mbox *mbox)
{
    struct extent extent = { 0 };
    size_t body_end = 0;
    bool in_header = true;
    bool in_line = false;

    for (size_t len; (len = line_length(mbox, extent.next)) > 0;) {
        struct span line = span_head(look(mbox, extent.next, 0), len);
        bool empty = !in_line && is_empty_line(line);

        in_line = line.data[len - 1] != '\n';
        extent.len = extent.next + (empty ? 0 : len);
        extent.next += len;
        if (empty && in_header && !extent.too_big)
            body_end = declared_end(mbox, extent.next);
        in_header = in_header && !empty;
        extent.too_big = extent.too_big || extent.len > mbox->max_size;
        if (extent.next > body_end &&
            (empty ? is_separator(mbox, extent.next)
                   : !in_header && !in_line && is_bare_separator(mbox, extent.next)))
            break;
        if (extent.len > mbox->max_size) {
            mbox->start += extent.next;
            extent = (struct extent){ .too_big = true };
            body_end = 0;
        }
    }
    return extent;
}

/* Takes one ">" off each quoted From line, in place. A mail with an unquoted one is left alone:
 * its writer does not quote. Returns the new length. */
static size_t unquote(char *mail, size_t len)
{
    struct span rest = { mail, len };
    size_t kept = 0;

    if (!memmem(mail, len, ">From ", 6) || memmem(mail, len, "\nFrom ", 6))
        return len;
    while (rest.len > 0) {
        struct span line = span_take_line(&rest);

        if (line.data[0] == '>' && mbox_line_is_from(line))
            span_take(&line, 1);
        memmove(mail + kept, line.data, line.len);
        kept += line.len;
    }
    return kept;
}

/* Returns whether the mail's last line end was added by mbox_append. */
static bool take_from_line(struct mbox *mbox)
{
    g_string_truncate(mbox->from_line, 0);
    if (!is_separator(mbox, 0))
        return false;

    struct span text = look(mbox, 0, 0);
    struct span line = span_take_line(&text);

    mbox->start += line.len;
    line = span_trim(line);

    bool added = take_suffix(&line, MBOX_NO_LINE_END);

    take_suffix(&line, MBOX_NO_HEADER);
    span_append(mbox->from_line, line);
    return added;
}

static void read_emlx_flags(struct span properties, struct mbox_entry *entry)
{
    span_take(&properties, span_find(properties, "<key>flags</key>"));
    span_take(&properties, span_find(properties, "<integer>") + strlen("<integer>"));

    g_autofree char *number = span_dup(span_head(properties, span_index(properties, '<')));
    uint64_t flags = strtoull(number, NULL, 10);

    entry->deleted = flags & EMLX_DELETED;
    entry->keywords =
        (flags & EMLX_JUNK ? KEYWORD_JUNK : 0) | (flags & EMLX_NOT_JUNK ? KEYWORD_NOT_JUNK : 0);
}

/* The stated length is wrong once something has changed the file's line ends, so the start of the
 * property list is surer. */
static size_t emlx_mail_length(struct span file, size_t stated)
{
    if (!span_ends(span_trim(file), "</plist>"))
        return stated;
    for (size_t at = file.len; at-- > 0;)
        if (span_starts(span_after(file, at), "<?xml"))
            return at;
    return stated;
}

/* Some corpora keep only a subject, and begin the body on the next line. Its lines would pass for
 * fields. */
static struct span with_end_of_header(struct span mail, GString *mended)
{
    struct span rest = mail;
    struct span subject = span_take_line(&rest);
    struct span name = span_head(rest, span_count_until(rest, ": \t\r\n"));
    bool goes_on =
        name.len == 0 || (span_at(rest, name.len) == ':' && span_at(rest, name.len + 1) != '/');

    if (!span_starts(subject, "Subject:") || goes_on ||
        span_contains(header_section(mail), "\nReceived: "))
        return mail;
    span_append(mended, subject);
    g_string_append(mended, span_ends(subject, "\r\n") ? "\r\n" : "\n");
    span_append(mended, rest);
    return span_of_string(mended);
}

static enum mbox_status next_single(struct mbox *mbox, struct mbox_entry *entry)
{
    mbox->finished = true;
    entry->bytes = look(mbox, 0, mbox->max_size + 1);
    if (mbox->failed)
        return MBOX_FAILED;
    if (entry->bytes.len > mbox->max_size)
        return MBOX_TOO_BIG;
    if (mbox->emlx_len > 0)
        mbox->emlx_len = emlx_mail_length(entry->bytes, mbox->emlx_len);
    if (mbox->emlx_len > entry->bytes.len)
        return MBOX_FAILED;
    if (mbox->emlx_len > 0) {
        read_emlx_flags(span_after(entry->bytes, mbox->emlx_len), entry);
        entry->bytes.len = mbox->emlx_len;
    }
    if (entry->from_line.len == 0)
        entry->bytes = with_end_of_header(entry->bytes, mbox->mended);
    return MBOX_MAIL;
}

enum mbox_status mbox_next(struct mbox *mbox, struct mbox_entry *entry)
{
    *entry = (struct mbox_entry){ 0 };
    if (mbox->finished)
        return MBOX_END;

    enum mbox_status status = mbox->count++ == 0 ? begin(mbox) : MBOX_MAIL;

    if (status != MBOX_MAIL) {
        mbox->finished = true;
        return mbox->failed ? MBOX_FAILED : status;
    }

    bool line_end_added = take_from_line(mbox);

    entry->from_line = span_of_string(mbox->from_line);
    if (mbox->single)
        return next_single(mbox, entry);

    struct extent extent = find_extent(mbox);

    mbox->finished = look(mbox, extent.next, 1).len == 0;
    if (mbox->finished && mbox->failed)
        return MBOX_FAILED;

    char *mail = mbox->window->str + mbox->start;

    mbox->start += extent.next;
    entry->position = mbox->finished && mbox->count == 1 ? 0 : mbox->count;
    if (extent.too_big)
        return MBOX_TOO_BIG;
    entry->bytes = (struct span){ mail, unquote(mail, extent.len) };
    if (line_end_added && span_ends(entry->bytes, "\n"))
        entry->bytes.len--;
    return MBOX_MAIL;
}
