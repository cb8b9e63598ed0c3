/* traits.c - envelope, date, subject and the two groupings that the method needs. */
#include "mail/traits.h"

#include "mail/address.h"
#include "mail/header.h"
#include "mail/scan.h"

#include <gmime/gmime.h>

enum {
    DATE_MAX_BYTES = 100,
    SUBJECT_MAX_CHARACTERS = 200,
    SUBJECT_READ_BYTES = 8192,
};

char *mail_default_sender(struct span mail)
{
    mail = header_within_limit(mail);

    struct span path = header_find(mail, "Return-Path");

    if (span_skip(&path, "<") && span_starts(span_trim(path), ">"))
        return g_strdup("");

    char *sender = address_in_field(mail, "Return-Path");

    if (!sender)
        sender = address_in_field(mail, "From");
    return sender ? sender : g_strdup("");
}

char *mail_default_recipient(struct span mail)
{
    static const char *const names[] = { "X-Original-To", "Envelope-To", "Delivered-To", "To",
                                         "Cc" };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        char *recipient = address_in_field(header_within_limit(mail), names[i]);

        if (recipient)
            return recipient;
    }
    return g_strdup("");
}

/* GMime's date parser is flat, and here its input is short. */
static usec_t parse_date(struct span text)
{
    g_autofree char *line = header_unfold(span_head(span_trim(text), DATE_MAX_BYTES));
    g_autoptr(GDateTime) date = g_mime_utils_header_decode_date(line);

    return date ? MAX(g_date_time_to_unix(date), 0) * SECOND : 0;
}

usec_t mail_arrival(struct span mail)
{
    struct span header = header_within_limit(mail);
    struct span rest = header;
    struct field field;

    while (header_next(&rest, &field)) {
        if (!span_is(field.name, "Received") || !span_has(field.value, ';'))
            continue;

        usec_t moment = parse_date(span_after_last(field.value, ';'));

        if (moment)
            return moment;
    }
    return parse_date(header_find(header, "Date"));
}

char *mail_subject(struct span mail)
{
    char *subject = header_decode(span_head(header_find(mail, "Subject"), SUBJECT_READ_BYTES));

    if (g_utf8_strlen(subject, -1) > SUBJECT_MAX_CHARACTERS)
        *g_utf8_offset_to_pointer(subject, SUBJECT_MAX_CHARACTERS) = '\0';
    return subject;
}

uint64_t mail_subscription(struct span mail)
{
    mail = header_within_limit(mail);

    /* The description before the brackets may change from one mail to the next (RFC 2919). */
    struct span list = span_after_last(header_find(mail, "List-Id"), '<');

    list = span_trim(span_head(list, span_index(list, '>')));
    if (list.len > 0)
        return span_hash('L', list) | 1;

    g_autofree char *from = address_in_field(mail, "From");

    return from ? span_hash('F', span_of(from)) | 1 : 0;
}

uint64_t mail_message(struct span mail)
{
    mail = header_within_limit(mail);

    struct span id = header_find(mail, "Message-ID");
    g_autofree char *from = address_in_field(mail, "From");

    /* Spam may use one Message-ID again and again. */
    return id.len == 0
               ? 0
               : span_hash(span_hash(span_hash(0, id), span_of(from)), header_find(mail, "Date")) |
                     1;
}

static struct span take_until_equals(struct span *rest)
{
    struct span word = span_take(rest, span_index(*rest, '='));

    span_take(rest, 1);
    return word;
}

/* SRS0=HASH=TIME=domain=local, which a second forwarder turns into SRS1=HASH=first==HASH=... */
static bool undo_srs(struct span *local, struct span *domain)
{
    struct span rest = span_after(*local, strlen("SRS0="));

    if (!char_in(span_at(*local, strlen("SRS0")), "=+-"))
        return false;
    if (span_starts(*local, "SRS1")) {
        take_until_equals(&rest);
        take_until_equals(&rest);
        span_take(&rest, 1);
    } else if (!span_starts(*local, "SRS0")) {
        return false;
    }
    take_until_equals(&rest);
    take_until_equals(&rest);

    struct span original = take_until_equals(&rest);

    if (rest.len == 0)
        return false;
    *domain = original;
    *local = rest;
    return true;
}

/* Ten characters, of which the first four are digits: a key's number and a day. */
static bool is_batv_tag(struct span word)
{
    return word.len == 10 && span_count_in(word, "0123456789") >= 4;
}

/* prvs=TAG=local, its older form prvs=local=TAG, msprvs1=TAG=local and btv1==TAG==local. */
static bool undo_batv(struct span *local)
{
    struct span rest = *local;
    bool doubled = span_skip(&rest, "btv1==");

    if (!doubled && !span_skip(&rest, "prvs=") && !span_skip(&rest, "msprvs1="))
        return false;

    struct span first = take_until_equals(&rest);

    span_take(&rest, doubled);
    if (rest.len == 0)
        return false;
    *local = is_batv_tag(rest) && !is_batv_tag(first) ? first : rest;
    return true;
}

static void append_without_digits(GString *out, struct span text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!g_ascii_isdigit(text.data[i]))
            g_string_append_c(out, text.data[i]);
        else if (!g_ascii_isdigit(span_at(text, i + 1)))
            g_string_append_c(out, '0');
}

uint64_t sender_likeness(const char *sender, const struct ip *origin)
{
    g_autofree char *valid = g_utf8_make_valid(sender, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    g_autoptr(GString) key = g_string_new(NULL);
    struct span local = span_of(folded);
    struct span domain = address_domain(local);
    struct ip net = *origin;

    if (domain.len > 0)
        local.len -= domain.len + 1;
    while (undo_srs(&local, &domain) || undo_batv(&local))
        continue;
    append_without_digits(key, span_head(local, span_index(local, '+')));
    g_string_append_c(key, '@');
    append_without_digits(key, domain);

    size_t kept = net.version == 6 ? 8 : 3;

    memset(net.bytes + kept, 0, sizeof net.bytes - kept);
    g_string_append_printf(key, " %s", ip_text(&net).str);
    return span_hash(0, span_of_string(key)) | 1;
}

bool mail_claims_domain(struct span mail, const char *sender, const char *domain)
{
    struct field field;
    struct span address;

    if (host_is_within(address_domain(span_of(sender)), domain))
        return true;
    mail = header_within_limit(mail);
    while (header_next(&mail, &field))
        while (span_is(field.name, "From") && address_next(&field.value, &address))
            if (host_is_within(address_domain(address), domain))
                return true;
    return false;
}
