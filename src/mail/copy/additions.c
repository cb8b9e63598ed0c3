/* additions.c - tells a tag by its shape, in any language, and a sender's field by a table. */
#include "mail/copy/additions.h"

#include "mail/header.h"
#include "mail/scan.h"

enum {
    KEY_MAX_BYTES = 80
};

#define BLANKS " \t\r\n"

// clang-format off
static const char *const standard_fields[] = {
    /* Of the RFCs. */
    "Date", "From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Message-ID", "In-Reply-To",
    "References", "Subject", "Comments", "Keywords", "Resent-*", "Received", "MIME-Version",
    "Content-*", "List-*", "Archived-At", "DKIM-Signature", "DomainKey-Signature", "ARC-*",
    "Auto-Submitted", "Disposition-Notification-*", "Original-*", "Accept-Language", "Importance",
    "Priority", "Sensitivity", "Expires", "Organization", "User-Agent", "Precedence", "Errors-To",
    "Return-Receipt-To", "TLS-Required", "CFBL-*", "Author",
    /* Of common mail programs, and of the servers that send for them. */
    "X-Mailer", "X-Priority", "X-MSMail-Priority", "X-MimeOLE", "Thread-*", "X-MS-Has-Attach",
    "X-MS-TNEF-Correlator", "X-Accept-Language", "X-Originating-IP", "X-OriginatorOrg", "X-Sender",
    "X-Received", "X-Google-*", "X-Gm-*", "X-SES-*", "X-SG-*", "X-PHP-*", "X-AntiAbuse", "X-Source*",
    "X-Authentication-Warning", "X-Auto-Response-Suppress", "Feedback-ID", "BIMI-Selector",
    "Autocrypt", "Mail-Followup-To", "Mailing-List", "X-Mailing-List", "X-BeenThere", "X-Mailman-*",
    NULL,
};

static const char *const reply_words[] = {
    "re", "fw", "fwd", "aw", "wg", "sv", "vs", "vb", "tr", "rv", "r", "i", "res", "enc", "antw",
    "odp", "pd", "ynt", "отв", "回复", "回覆", "答复", "转发", NULL,
};
// clang-format on

static void add_name(GHashTable *set, struct span name)
{
    if (name.len > 0 && name.len <= KEY_MAX_BYTES)
        g_hash_table_add(set, g_ascii_strdown(name.data, (gssize)name.len));
}

/* The tag h= of RFC 6376 3.5. A name in it also forbids adding such a field. */
static void add_signed_names(GHashTable *names, struct span signature)
{
    while (signature.len > 0) {
        struct span tag = span_take(&signature, span_index(signature, ';') + 1);

        if (!span_is(span_trim(span_take(&tag, span_index(tag, '='))), "h"))
            continue;
        while (span_take(&tag, 1).len > 0)
            add_name(names, span_trim(span_take(&tag, span_count_until(tag, ":;"))));
    }
}

GHashTable *signed_names(struct span header)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (struct field field; header_next(&header, &field);)
        if (span_is(field.name, "DKIM-Signature"))
            add_signed_names(names, field.value);
    return names;
}

bool is_signed(GHashTable *names, struct span name)
{
    g_autofree char *lower = g_ascii_strdown(name.data, (gssize)name.len);

    return g_hash_table_contains(names, lower);
}

/* Of a tag in brackets, between runs of a sign as in ***SPAM***, or up to a colon; else 0. */
static size_t tag_length(struct span text)
{
    static const char *const brackets[][2] = {
        { "[", "]" }, { "{", "}" }, { "(", ")" }, { "<", ">" }, { "【", "】" }, { "«", "»" },
    };
    char sign[] = { span_at(text, 0), '\0' };
    const char *open = g_ascii_ispunct(*sign) ? sign : "", *close = *open ? sign : ":";
    struct span rest = text;

    for (size_t i = 0; i < G_N_ELEMENTS(brackets); i++) {
        if (span_starts(text, brackets[i][0])) {
            open = brackets[i][0];
            close = brackets[i][1];
        }
    }
    while (*open && span_skip(&rest, open))
        continue;
    if (span_take(&rest, span_find(rest, close)).len == 0 || rest.len == 0)
        return 0;
    while (span_skip(&rest, close))
        continue;
    span_skip(&rest, ":");
    return text.len - rest.len;
}

/* Scores and ornaments vary from mail to mail. */
static char *letters_of(struct span tag)
{
    g_autofree char *text = g_utf8_make_valid(tag.data, (gssize)tag.len);
    GString *letters = g_string_new(NULL);

    for (const char *c = text; *c; c = g_utf8_next_char(c))
        if (g_unichar_isalpha(g_utf8_get_char(c)))
            g_string_append_unichar(letters, g_unichar_tolower(g_utf8_get_char(c)));
    return g_string_free(letters, FALSE);
}

char *subject_take_tag(struct span *subject)
{
    struct span tag = span_head(*subject, tag_length(span_head(*subject, KEY_MAX_BYTES)));

    if (tag.len == 0 || span_contains(tag, "=?"))
        return NULL;

    g_autofree char *letters = letters_of(tag);

    if (span_listed(span_of(letters), reply_words))
        return NULL;
    span_take(subject, tag.len);
    span_take(subject, span_count_in(*subject, BLANKS));
    return g_strconcat(SUBJECT_TAG " ", letters, NULL);
}

GHashTable *suspects_in(struct span header)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = signed_names(header);
    g_autofree char *subject =
        header_decode(span_head(header_find(header, "Subject"), SUBJECT_TAGS_BYTES));
    struct span rest = span_trim(span_of(subject));
    struct field field;
    char *key;

    for (int i = 0; i < SUBJECT_TAGS_MAX && (key = subject_take_tag(&rest)); i++)
        g_hash_table_add(keys, key);
    while (g_hash_table_size(keys) < SUSPECTS_MAX && header_next(&header, &field))
        if (!span_listed(field.name, standard_fields) && !is_signed(names, field.name))
            add_name(keys, field.name);
    return keys;
}
