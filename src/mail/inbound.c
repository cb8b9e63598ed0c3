/* inbound.c - one hop from outside is enough, so no field that a sender adds can hide the mail. */
#include "mail/received.h"

#include "mail/scan.h"

/* The word after the last "with" before the recipient, which only the server can have written. */
static struct span protocol_of(struct span received)
{
    struct span protocol = { 0 }, previous = { 0 };

    for (struct span rest = received; rest.len > 0; rest = span_trim(rest)) {
        struct span word = span_take(&rest, span_count_until(rest, " \t\r\n"));

        if (protocol.len > 0 && (span_is(word, "id") || span_is(word, "for")))
            break;
        if (span_is(previous, "with") || span_is(previous, "via"))
            protocol = span_trim_set(word, ";");
        previous = word;
    }
    return protocol;
}

/* A user who logs in to send or fetch mail is no outsider, from any address (RFC 3848). */
static bool is_by_a_user(struct span received)
{
    static const char *const protocols[] = { "*SMTPA", "*SMTPSA", "ASMTP", "HTTP*", "mapi",
                                             "*POP*",  "IMAP*",   "LMTP*", NULL };

    return span_listed(protocol_of(received), protocols);
}

bool mail_is_inbound(struct span mail, const GArray *trusted)
{
    struct span header = header_within_limit(mail);
    bool is_only_by_exchange = false;
    struct hop hop;

    /* Only delivery adds these, whereas senders write Return-Path and List-Id too. */
    if (!header_find(header, "Received").data)
        return header_find(header, "Delivered-To").data ||
               header_find(header, "Delivery-Date").data ||
               header_find(header, "X-Original-To").data || header_find(header, "Envelope-To").data;
    for (struct span rest = header; received_next(&rest, &hop);) {
        if (!hop.is_garbled &&
            (!hop.client.ip.version || relay_is_trusted(&hop.client.ip, trusted)))
            continue;
        if (is_by_a_user(hop.field.value))
            continue;
        if (!span_contains(hop.field.value, "Microsoft SMTP Server"))
            return true;
        is_only_by_exchange = true;
    }
    /* Exchange's own servers may have public addresses, but it notes who sent the mail. */
    return is_only_by_exchange &&
           !span_is(header_find(header, "X-MS-Exchange-Organization-AuthAs"), "Internal");
}
