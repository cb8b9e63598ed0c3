/* notes.c - what mail programs note of a mail, in its header or in a file beside it. */
#include "mail/mailbox/formats.h"

#include <json.h>
#include <stdio.h>
#include <stdlib.h>

#include "mail/header.h"
#include "mail/scan.h"

#define MOZILLA_EXPUNGED 0x0008
#define MOZILLA_IMAP_DELETED 0x00200000
#define PROTON_METADATA ".metadata.json"

enum {
    MAILDIR_LETTERS = 26,
    PROTON_METADATA_MAX_BYTES = 4 << 20, /* it repeats the mail's header */
};

uint32_t keywords_parse(struct span words)
{
    static const char *const junk[] = { "Junk", "Spam", "Phishing", NULL };
    static const char *const not_junk[] = { "NotJunk", "NonJunk", "NoJunk", NULL };
    uint32_t keywords = 0;

    for (; words.len > 0; span_take(&words, 1)) {
        struct span word =
            span_trim_set(span_take(&words, span_count_until(words, " \t\r\n,")), "$");

        keywords |= span_listed(word, junk) ? KEYWORD_JUNK : 0;
        keywords |= span_listed(word, not_junk) ? KEYWORD_NOT_JUNK : 0;
    }
    return keywords;
}

bool field_is_bookkeeping(struct span name)
{
    static const char *const names[] = { "X-Mozilla-*",    "X-Account-Key", "X-UIDL",  "X-UID",
                                         "X-Gmail-Labels", "X-GM-THRID",    "Status",  "X-Status",
                                         "Content-Length", "X-Keywords",    "X-IMAP*", "X-TUID",
                                         "X-Evolution*",   "Lines",         NULL };

    return span_listed(name, names);
}

static bool has_bit(struct span hex, unsigned long bit)
{
    g_autofree char *value = span_dup(hex);

    return strtoul(value, NULL, 16) & bit;
}

static bool says_deleted(const struct field *field)
{
    struct span value = field->value;

    /* Servers write words, such as "Delivered", into an X-Status of their own. */
    if (span_is(field->name, "X-Status"))
        return span_has(value, 'D') && span_count_in(value, "ADFT ") == value.len;
    if (span_is(field->name, "X-Mozilla-Status"))
        return has_bit(value, MOZILLA_EXPUNGED);
    return span_is(field->name, "X-Mozilla-Status2") && has_bit(value, MOZILLA_IMAP_DELETED);
}

/* A label that holds a comma stands in quotes. */
static char *take_label(struct span *labels)
{
    size_t len = 0;

    for (bool is_quoted = false; len < labels->len && (is_quoted || labels->data[len] != ',');
         len++)
        is_quoted ^= labels->data[len] == '"';

    char *label = span_dup(span_trim_set(span_take(labels, len), "\" \t\r\n"));

    span_take(labels, 1);
    return label;
}

/* Of all that a mail has, the one that decides its role. */
static char *chief_label(struct span field)
{
    g_autofree char *text = header_decode(field);
    char *chosen = g_strdup("Other labels");
    enum folder_role highest = FOLDER_UNKNOWN;

    for (struct span rest = span_of(text); rest.len > 0;) {
        g_autofree char *label = take_label(&rest);
        struct source_folder folder = folder_by_title(label, FOLDER_UNKNOWN);

        /* Gmail's own labels are never nested. */
        if (strchr(label, '/'))
            folder.role = folder.role >= FOLDER_DOUBTFUL ? FOLDER_DOUBTFUL : FOLDER_UNKNOWN;
        if (folder.role > highest) {
            highest = folder.role;
            g_free(chosen);
            chosen = g_steal_pointer(&label);
        }
    }
    return chosen;
}

void notes_read_header(struct source_mail *mail, char **label)
{
    struct span header = header_within_limit(mail->bytes);
    bool in_mbox = mail->from_line.len > 0; /* elsewhere, flags in the header are the sender's */

    for (struct field field; header_next(&header, &field);) {
        if (!span_starts(field.name, "X-"))
            continue;
        if (span_is(field.name, "X-Gmail-Labels") && !*label)
            *label = chief_label(field.value);
        if (in_mbox && (span_is(field.name, "X-Keywords") || span_is(field.name, "X-Mozilla-Keys")))
            mail->keywords |= keywords_parse(field.value);
        mail->deleted |= in_mbox && says_deleted(&field);
    }
}

/* The flags follow ":2,", or another sign where the file system forbids the colon. */
void notes_read_maildir_name(struct source_mail *mail, const char *name)
{
    const char *flags = g_strrstr(name, "2,");

    if (!flags || flags == name || !strchr(":;!", flags[-1]))
        return;
    for (flags += strlen("2,"); g_ascii_isalpha(*flags); flags++) {
        mail->deleted |= *flags == 'T';
        mail->is_draft |= *flags == 'D';
        mail->keywords |= *flags >= 'a' && *flags <= 'z' ? 1U << (*flags - 'a') : 0;
    }
}

/* Takes root. NULL if it is not Proton's. */
static char *proton_label(json_object *root)
{
    /* By the numbers of Proton's own labels. 5 is that of all mail. */
    static const char *const folders[] = { "Inbox", "Drafts",  "Sent", "Trash",  "Spam",
                                           "",      "Archive", "Sent", "Drafts", "Outbox" };
    json_object *ids = json_object_object_get(json_object_object_get(root, "Payload"), "LabelIDs");
    g_autoptr(GString) labels = g_string_new(NULL);
    bool has_ids = json_object_is_type(ids, json_type_array);

    for (size_t i = 0; has_ids && i < json_object_array_length(ids); i++) {
        struct span id = span_of(json_object_get_string(json_object_array_get_idx(ids, i)));

        if (id.len == 1 && g_ascii_isdigit(*id.data))
            g_string_append_printf(labels, "%s,", folders[*id.data - '0']);
    }
    json_object_put(root);
    return has_ids ? chief_label(span_of_string(labels)) : NULL;
}

char *notes_proton_label(const char *path)
{
    g_autofree char *beside =
        g_strdup_printf("%.*s" PROTON_METADATA, (int)(strlen(path) - strlen(".eml")), path);

    return g_file_test(beside, G_FILE_TEST_IS_REGULAR) ? proton_label(json_object_from_file(beside))
                                                       : NULL;
}

void notes_keep_proton_label(GHashTable *labels, const char *name, mbox_read_fn *read, void *source)
{
    if (!g_str_has_suffix(name, PROTON_METADATA))
        return;

    g_autoptr(GString) text = g_string_new(NULL);
    char *mail = g_strdup_printf("%.*s.eml", (int)(strlen(name) - strlen(PROTON_METADATA)), name);
    char block[BUFSIZ];
    ssize_t got;

    while ((got = read(source, block, sizeof block)) > 0 && text->len < PROTON_METADATA_MAX_BYTES)
        g_string_append_len(text, block, got);
    g_hash_table_insert(labels, mail,
                        got == 0 ? proton_label(json_tokener_parse(text->str)) : NULL);
}

/* Each line is a letter's number and its keyword: "0 $Junk". */
void notes_read_dovecot_keywords(struct source_folder *folder, struct span text)
{
    while (text.len > 0) {
        struct span line = span_take_line(&text);
        g_autofree char *number = span_dup(span_head(line, span_index(line, ' ')));
        guint64 letter;

        if (!g_ascii_string_to_unsigned(number, 10, 0, MAILDIR_LETTERS - 1, &letter, NULL))
            continue;
        folder->junk_keywords |= keywords_parse(line) & KEYWORD_JUNK ? 1U << letter : 0;
        folder->ham_keywords |= keywords_parse(line) & KEYWORD_NOT_JUNK ? 1U << letter : 0;
    }
}
