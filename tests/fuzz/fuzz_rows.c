/* fuzz_rows.c - tables of any bytes, and the mails that are built of their rows. */
#include "../lib/fuzz.h"

#include "base/rows.h"
#include "mail/header.h"
#include "mail/mailbox/formats.h"
#include "mail/scan.h"

static ssize_t read_span(void *rest, char *buffer, size_t size)
{
    struct span part = span_take(rest, size);

    if (part.len > 0)
        memcpy(buffer, part.data, part.len);
    return (ssize_t)part.len;
}

/* No cell adds a field, and all is ASCII. */
static void check_mail(struct span subject, struct span body)
{
    const char *const *names =
        ROWS_NAMES("From", "To", "Subject", "Date", "Message-ID", "MIME-Version", "Content-*");
    g_autoptr(GString) mail = g_string_new(NULL);

    mail_build(mail, &(struct mail_cells){ subject, subject, subject, subject, subject, body });

    struct span rest = span_of_string(mail);

    g_assert(g_str_is_ascii(mail->str) && strlen(mail->str) == mail->len);
    for (struct field field; header_next(&rest, &field);)
        g_assert(span_listed(field.name, names));
    g_assert(header_find(span_of_string(mail), "Content-Transfer-Encoding").data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct rows_layout layout = { { ROWS_NAMES("body"), ROWS_NAMES("subject") }, 1, 4096 };
    struct span rest = { (const char *)data, size };
    g_autoptr(rows_t) rows = rows_new(&layout, read_span, &rest);

    for (enum row_status status; (status = rows_next(rows)) == ROW_READ || status == ROW_BAD;) {
        g_assert(rows_number(rows) <= size);
        if (status == ROW_READ)
            check_mail(rows_field(rows, 1), rows_field(rows, 0));
    }
    return 0;
}
