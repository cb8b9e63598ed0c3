/* summary.c - a mail's sender, subject and hosts as one small record. */
#include "mail/summary.h"

#include "mail/address.h"
#include "mail/header.h"
#include "mail/mime.h"
#include "mail/scan.h"
#include "mail/traits.h"
#include "store/mail/catalogue.h"

enum {
    NAME_READ_BYTES = 400,
    FILES_MAX_BYTES = 16 << 10,
};

static char *display_name(struct span from)
{
    size_t end = span_has(from, '<') ? span_index(from, '<') : 0;

    return g_strstrip(
        g_strdelimit(header_decode(span_head(from, MIN(end, NAME_READ_BYTES))), "\"", ' '));
}

static void append_hosts(GString *out, char *const *hosts)
{
    for (; *hosts; hosts++)
        g_string_append_c(g_string_append(out, *hosts), ' ');
}

static bool append_file(const struct mime_part *part, void *files)
{
    g_autofree char *name = part->kind == MIME_CONTAINER ? NULL : mime_file_name(part);

    if ((name || part->kind == MIME_OTHER) && ((GString *)files)->len < FILES_MAX_BYTES) {
        g_autofree char *type = header_decode(span_head(part->type, NAME_READ_BYTES));

        g_string_append_printf(files, "%s %.*s\n", type, NAME_READ_BYTES, name ? name : "");
    }
    return true;
}

void summary_pack(GString *out, struct span mail, const struct links *links)
{
    struct span header = header_within_limit(mail);
    g_autofree char *sender = address_in_field(header, "From");
    g_autofree char *name = display_name(header_find(header, "From"));
    g_autofree char *subject = mail_subject(header);
    g_autoptr(GString) hosts = g_string_new(NULL);
    g_autoptr(GString) files = g_string_new(NULL);

    if (links) {
        append_hosts(hosts, links->hosts);
        append_hosts(hosts, links->reply_to_hosts);
        mime_walk_all(mail, &(struct mime_budget){ 0 }, append_file, files);
    }
    pack_text(out, sender ? sender : "");
    pack_text(out, name);
    pack_text(out, subject);
    pack_text(out, hosts->str);
    pack_text(out, files->str);
}

bool summary_next_host(const char **hosts, struct span *host)
{
    const char *end = strchr(*hosts, ' ');

    if (!end)
        return false;
    *host = (struct span){ *hosts, end - *hosts };
    *hosts = end + 1;
    return true;
}

struct mail_summary summary_of(txn_t *txn, mail_id mail)
{
    struct mail_summary summary;
    struct unpack in = { 0 };

    summary_get(txn, mail, &in.rest);
    summary.sender = unpack_string(&in);
    summary.name = unpack_string(&in);
    summary.subject = unpack_string(&in);
    summary.hosts = unpack_string(&in);
    summary.files = unpack_string(&in);
    return in.damaged ? (struct mail_summary){ "", "", "", "", "" } : summary;
}
