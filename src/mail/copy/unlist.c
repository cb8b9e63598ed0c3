/* unlist.c - the habits of Mailman, ezmlm, Sympa, Majordomo and hosted groups. */
#include "mail/copy/steps.h"

#include "mail/address.h"
#include "mail/encoding.h"
#include "mail/links/url.h"
#include "mail/mime.h"
#include "mail/received.h"
#include "mail/scan.h"

enum {
    TAG_MAX_BYTES = 40,
    FOOTER_MAX_BYTES = 600,
};

static struct span posting_address(struct span mail)
{
    static const char *const names[] = { "List-Post", "X-BeenThere", "X-Mailing-List" };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct span value = header_find(mail, names[i]);
        struct span address;

        if (address_next(&value, &address))
            return span_head(address, span_index(address, '?'));
    }
    return (struct span){ 0 };
}

static bool is_divider(struct span line)
{
    line = span_trim(line);
    return span_is(line, "--") || (line.len >= 20 && span_count_in(line, "_-") == line.len);
}

/* From the last ruled line to the end, if that is short and speaks of the list. */
static struct span footer_of(struct span body)
{
    struct span rest = body;
    struct span footer = { 0 };

    while (rest.len > 0) {
        struct span from_here = rest;

        if (is_divider(span_take_line(&rest)) && from_here.len <= FOOTER_MAX_BYTES &&
            (span_contains(from_here, "listinfo") || span_contains(from_here, "unsubscribe")))
            footer = from_here;
    }
    return footer;
}

static bool note_footer(const struct mime_part *part, void *context)
{
    struct list_traces *traces = context;

    if (part->kind == MIME_TEXT && part->transfer != TRANSFER_BASE64) {
        traces->footer = footer_of(part->body);
    } else if (part->kind == MIME_TEXT) {
        g_autoptr(GString) buffer = g_string_new(NULL);

        traces->encoded_footer_len =
            footer_of(transfer_decode(part->transfer, part->body, buffer)).len;
        if (traces->encoded_footer_len > 0)
            traces->footer = part->body;
    }
    return false;
}

bool list_traces_find(struct span mail, struct list_traces *traces)
{

    *traces = (struct list_traces){ .address = posting_address(mail) };
    if (traces->address.len == 0 && !header_find(mail, "List-Id").data &&
        !header_find(mail, "Mailing-List").data)
        return false;
    mime_walk(mail, &(struct mime_budget){ 0 }, note_footer, traces);
    return true;
}

bool list_wrote_field(const struct list_traces *traces, const struct field *field)
{
    static const char *const names[] = {
        "List-*",
        "X-List-*",
        "Mailing-List",
        "X-Mailing-List",
        "Precedence",
        "Sender",
        "Errors-To",
        "X-BeenThere",
        "X-Mailman-*",
        "X-Loop",
        "Archived-At",
        "X-Sequence",
        "X-Egroups-*",
        "X-Google-Group-Id",
        "Mail-Followup-To",
        "Message-ID-Hash",
        "X-Message-ID-Hash",
        "X-Original-Sender",
        NULL,
    };
    struct span value = field->value;
    struct span address;

    if (!span_is(field->name, "Reply-To"))
        return span_listed(field->name, names);
    return traces->address.len > 0 && address_next(&value, &address) &&
           span_hash(0, address) == span_hash(0, traces->address);
}

struct span list_subject_tag(struct span subject)
{
    while (span_skip(&subject, "Re:") || span_skip(&subject, "Fwd:") || span_skip(&subject, "Fw:"))
        subject = span_trim(subject);

    size_t len = span_index(span_head(subject, TAG_MAX_BYTES), ']');

    if (!span_starts(subject, "[") || span_at(subject, len) != ']' ||
        span_count_until(subject, " \t\r\n") < len)
        return span_head(subject, 0);
    return span_head(subject, len + 1 + span_count_in(span_after(subject, len + 1), " "));
}

static char *domain_of(const char *name)
{
    g_autofree char *host = host_canonical(span_of(name));

    return host ? host_domain(host) : NULL;
}

/* Spam greets a list with the list's own name, and some layouts do not tell that from a reverse
 * name. But a server of the list's got the mail from somewhere, so it has a hop below it. */
static bool is_name_doubtful(struct span mail, struct span hop, const struct origin *client)
{
    struct span below = span_between(span_end(hop), span_end(mail));

    return g_str_equal(client->rdns, client->helo) && !header_find(below, "Received").data;
}

struct span list_author_hop(struct span mail, struct span list_hop, const GArray *trusted,
                            struct origin *origin)
{
    g_autofree char *list_domain = domain_of(origin->rdns[0] ? origin->rdns : origin->helo);
    struct origin client;

    for (struct span hop = list_hop; hop.data;) {
        hop = received_origin(span_between(span_end(hop), span_end(mail)), trusted, &client);

        g_autofree char *domain =
            hop.data && !is_name_doubtful(mail, hop, &client) ? domain_of(client.rdns) : NULL;
        bool is_list_server =
            ip_equal(&client.ip, &origin->ip) || (domain && g_strcmp0(domain, list_domain) == 0);

        if (hop.data && !is_list_server) {
            *origin = client;
            return hop;
        }
    }
    return list_hop;
}
