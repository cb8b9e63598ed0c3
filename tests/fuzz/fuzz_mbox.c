/* fuzz_mbox.c - any file is safe to split, and any mail is read back as it was written. */
#include "../lib/fuzz.h"

#include "mail/mailbox/formats.h"
#include "mail/mailbox/mailbox.h"
#include "mail/mailbox/stream.h"
#include "mail/scan.h"

enum {
    SMALL_LIMIT = 200
};

static ssize_t read_some(void *rest, char *buffer, size_t size)
{
    struct span piece = span_take(rest, MIN(size, 61));

    if (piece.len > 0)
        memcpy(buffer, piece.data, piece.len);
    return (ssize_t)piece.len;
}

static void check_round_trip(struct span text)
{
    g_autoptr(GString) mail = g_string_new("To: a\n");
    g_autoptr(GString) file = g_string_new(NULL);
    struct mbox_entry entry;

    span_append(mail, text);
    mbox_append(file, span_of_string(mail), span_of(""), "", 0);

    struct span rest = span_of_string(file);
    struct mbox *mbox = mbox_new(read_some, &rest, file->len, false);
    enum mbox_status status = mbox_next(mbox, &entry);

    g_assert(status == MBOX_MAIL && span_equal(entry.bytes, span_of_string(mail)));
    mbox_free(mbox);
}

static void read_notes(struct span text)
{
    g_autofree char *name = span_dup(text);
    struct source_mail mail = { .bytes = text, .from_line = span_of("From -") };
    g_autofree char *label = NULL;
    const char *refusal;

    container_of(text, name, &refusal);
    folder_role(name);
    notes_read_header(&mail, &label);
    notes_read_maildir_name(&mail, name);
    notes_read_dovecot_keywords(&(struct source_folder){ 0 }, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span rest = { (const char *)data, size };
    struct mbox *mbox = mbox_new(read_some, &rest, SMALL_LIMIT, false);
    struct mbox_entry entry;

    check_round_trip(rest);
    read_notes(rest);
    for (enum mbox_status status; (status = mbox_next(mbox, &entry)) != MBOX_END;)
        g_assert(status != MBOX_MAIL || entry.bytes.len <= SMALL_LIMIT);
    mbox_free(mbox);
    return 0;
}
