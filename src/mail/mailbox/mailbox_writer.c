/* mailbox_writer.c - mbox entries and Maildir files. */
#include "mail/mailbox/mailbox.h"

#include "base/error.h"
#include "mail/header.h"
#include "mail/mailbox/formats.h"
#include "mail/scan.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

static void append_new_from_line(GString *out, const char *sender, usec_t arrival)
{
    g_autofree char *word = g_strdup(sender && *sender ? sender : "MAILER-DAEMON");
    time_t seconds = (time_t)(arrival / SECOND);
    struct tm tm = { 0 };
    char date[64] = "";

    gmtime_r(&seconds, &tm);
    strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y", &tm);
    g_string_append_printf(out, "From %s %s", g_strdelimit(word, " \t\r\n", '-'), date);
}

static bool starts_with_header(struct span mail)
{
    struct field field;

    return !mbox_line_is_from(mail) && header_next(&mail, &field);
}

void mbox_append(GString *out, struct span mail, struct span from_line, const char *sender,
                 usec_t arrival)
{
    bool complete = span_ends(mail, "\n");

    if (from_line.len > strlen("From "))
        span_append(out, from_line);
    else
        append_new_from_line(out, sender, arrival);
    if (!starts_with_header(mail))
        g_string_append(out, MBOX_NO_HEADER);
    g_string_append(out, complete ? "\n" : MBOX_NO_LINE_END "\n");
    while (mail.len > 0) {
        struct span line = span_take_line(&mail);

        if (mbox_line_is_from(line))
            g_string_append_c(out, '>');
        span_append(out, line);
    }
    g_string_append(out, complete ? "\n" : "\n\n");
}

bool maildir_create(const char *folder, GError **error)
{
    static const char *const names[] = { "cur", "new", "tmp" };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);

        if (g_mkdir_with_parents(path, 0700) != 0)
            return fail(error, "cannot make %s: %s", path, g_strerror(errno));
    }
    return true;
}

bool maildir_add(const char *folder, const char *name, struct span mail, GError **error)
{
    g_autofree char *draft = g_strdup_printf("%s/tmp/%s", folder, name);
    g_autofree char *path = g_strdup_printf("%s/cur/%s:2,", folder, name);

    if (!g_file_set_contents_full(draft, mail.data, (gssize)mail.len, G_FILE_SET_CONTENTS_NONE,
                                  0600, error))
        return false;
    if (rename(draft, path) != 0)
        return fail(error, "cannot write %s: %s", path, g_strerror(errno));
    return true;
}
