/* spam_report.c - SpamAssassin attaches the original unencoded, as the report's last part. */
#include "mail/spam_report.h"

#include "mail/mime.h"
#include "mail/received.h"
#include "mail/scan.h"

/* Whether the header is that of a report, made where the mail was collected. One that came
 * from outside is the sender's own work, and is tested as it stands. */
static bool is_spam_report(struct span header)
{
    header = header_within_limit(header);
    if (!span_starts(header_find(header, "Content-Type"), "multipart/mixed"))
        return false;
    for (struct hop hop; received_next(&header, &hop);) {
        if (hop.client.ip.version && !hop.is_inner && !ip_is_private(&hop.client.ip))
            return false;
        if (span_starts(hop.field.value, "from localhost by ") &&
            span_contains(hop.field.value, "with SpamAssassin"))
            return true;
    }
    return false;
}

/* Takes the text up to the next delimiter line, and that line. */
static struct span take_part(struct span *rest, struct span boundary)
{
    const char *start = rest->data;

    while (rest->len > 0) {
        const char *end = rest->data;
        struct span line = span_take_line(rest);

        if (span_skip(&line, "--") && span_equal(span_take(&line, boundary.len), boundary) &&
            span_count_in(line, "- \t\r\n") == line.len)
            return span_between(start, end);
    }
    return span_between(start, rest->data);
}

struct span spam_report_original(struct span mail)
{
    if (!is_spam_report(mail))
        return mail;

    g_autofree char *boundary = mime_parameter(header_find(mail, "Content-Type"), "boundary");

    for (struct span rest = header_body(mail); rest.len > 0;) {
        struct span part = take_part(&rest, span_of(boundary));
        struct span original = header_body(part);

        /* The last line end is the delimiter's, unless the mail would be left without one. */
        if (span_ends(span_chomp(original), "\n"))
            original = span_chomp(original);
        if (span_contains(header_find(part, "Content-Type"), "x-spam-type=original") &&
            original.len > 0)
            return original;
    }
    return mail;
}

GBytes *original_header(txn_t *txn, mail_id mail)
{
    g_autoptr(GBytes) header = mail_header(txn, mail);

    if (!is_spam_report(span_of_bytes(header)))
        return g_steal_pointer(&header);

    g_autoptr(GBytes) content = mail_content(txn, mail);
    struct span inner = header_section(spam_report_original(span_of_bytes(content)));

    return g_bytes_new(inner.data, inner.len);
}
