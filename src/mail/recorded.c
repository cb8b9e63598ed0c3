/* recorded.c - parts a header at the hop by which its mail came in. */
#include "mail/recorded.h"

#include "mail/header.h"
#include "mail/received.h"
#include "mail/scan.h"
#include "mail/spam_report.h"

#define BOUNDARY "Received: by"

enum {
    UNWANTED_FIELD_MAX = 1000
};

static struct span server_of(struct span received)
{
    for (struct span word = { 0 }, before; (received = span_trim(received)).len > 0;) {
        before = word;
        word = span_take(&received, span_count_until(received, " \t\r\n"));
        if (span_is(before, "by"))
            return span_trim_set(word, ".;");
    }
    return received;
}

/* Takes the receiving side's part off the header, and appends the servers that it names. Mail that
 * never left that side begins at its lowest hop. */
static struct span take_own_part(struct span *header, const GArray *trusted, GString *servers)
{
    const char *entry = received_origin(*header, trusted, &(struct origin){ 0 }).data;
    struct span rest = *header;
    size_t len = 0;
    struct hop hop = { 0 };

    while (!hop.is_garbled && received_next(&rest, &hop)) {
        span_append(g_string_append_c(servers, ' '), server_of(hop.field.value));
        len = header->len - rest.len;
        if (hop.field.whole.data == entry)
            break;
    }
    return span_take(header, len);
}

static bool is_kept(const struct field *field, const char *const *wanted)
{
    /* Nothing shows who put a tag in the subject. */
    static const char *const never[] = { "Received", "Subject", FIELD_MAILBOX_LINE,
                                         FIELD_STRAY_LINE, NULL };

    if (span_listed(field->name, never))
        return false;
    return span_listed(field->name, wanted) ||
           (field->whole.len <= UNWANTED_FIELD_MAX &&
            (span_contains(field->name, "spam") || !span_has(field->value, '@')));
}

/* Of each name that is not yet among seen: the topmost field, or the lowest. */
static void append_fields(GString *out, struct span part, bool lowest, GHashTable *seen,
                          const char *const *wanted)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(struct field));

    for (struct field field; header_next(&part, &field);)
        g_array_append_val(fields, field);
    for (guint i = 0; i < fields->len; i++) {
        const struct field *field =
            &g_array_index(fields, struct field, lowest ? fields->len - 1 - i : i);

        if (lowest && span_is(field->name, "From"))
            return;
        if (g_hash_table_add(seen, g_ascii_strdown(field->name.data, (gssize)field->name.len)) &&
            is_kept(field, wanted)) {
            span_append(out, span_chomp(field->whole));
            g_string_append_c(out, '\n');
        }
    }
}

/* SpamAssassin's report has no hop but its own, and is all the receiving side's work. */
static bool is_own_report(txn_t *txn, mail_id mail, GBytes *header, const GArray *trusted)
{
    g_autoptr(GBytes) original = original_header(txn, mail);

    return !g_bytes_equal(original, header) &&
           !received_origin(span_of_bytes(header), trusted, &(struct origin){ 0 }).data;
}

void recorded_excerpt(GString *out, txn_t *txn, mail_id mail, const GArray *trusted,
                      const char *const *wanted)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) servers = g_string_new(NULL);
    g_autoptr(GBytes) header = mail_header(txn, mail);
    struct span rest = header_within_limit(span_of_bytes(header)), own = { 0 };
    struct mail_record record = mail_record_get(txn, mail);

    /* Of mail that a stranger sent straight to the lab, every field is the stranger's. */
    if (!record.has_origin || relay_is_trusted(&record.origin.ip, trusted))
        own = is_own_report(txn, mail, header, trusted) ? span_take(&rest, rest.len)
                                                        : take_own_part(&rest, trusted, servers);
    append_fields(out, own, false, seen, wanted);
    g_string_append_printf(out, BOUNDARY "%s\n", servers->str);
    append_fields(out, rest, true, seen, wanted);
}

struct span recorded_marks(struct span excerpt, const char *const *appended_by)
{
    struct span rest = excerpt;

    for (struct field field; header_next(&rest, &field);) {
        if (!span_is(field.name, "Received"))
            continue;
        for (struct span servers = span_after(field.value, strlen("by ")); servers.len > 0;) {
            struct span server = span_trim(span_take(&servers, span_index(servers, ' ') + 1));

            if (appended_by && span_listed(server, appended_by))
                return excerpt;
        }
        return span_between(excerpt.data, field.whole.data);
    }
    return excerpt;
}
