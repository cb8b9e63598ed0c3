#include "cli/review_card.h"

#include "base/text.h"
#include "mail/header.h"
#include "parser/confined.h"

/* In characters and lines. */
enum {
    LINE_WIDTH = 96,
    FIELD_LINES = 2,
    PREVIEW_LINES = 12,
    WHOLE_LINES = 2000,
};

/* Every row starts with the margin, also where a long line is broken, so that a mail cannot pose as
 * the program. Returns false if it did not all fit. */
static bool append_rows(GString *out, struct span text, const char *margin, unsigned most)
{
    g_autofree char *printable = text_printable_lines(text, "");
    const char *next = g_strdelimit(printable, "\t", ' ');

    for (; *(next += strspn(next, " \n")); most--) {
        const char *start = next;

        if (most == 0)
            return false;
        for (int width = 0; *next && *next != '\n' && width < LINE_WIDTH; width++)
            next = g_utf8_next_char(next);
        g_string_append_printf(out, "%s%.*s\n", margin, (int)(next - start), start);
    }
    return true;
}

/* A terminal would offer to open a link. */
static void append_defused(GString *out, const char *text, unsigned most)
{
    g_auto(GStrv) pieces = g_strsplit(text, "://", -1);
    g_autofree char *defused = g_strjoinv("[:]//", pieces);

    if (!append_rows(out, span_of(defused), "| ", most))
        g_string_append(out, "| ...\n");
}

static void append_fields(GString *out, struct span mail)
{
    static const char *const names[] = { "From", "Reply-To", "To", "List-Id", "Subject" };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct span value = header_find(mail, names[i]);
        g_autofree char *decoded = value.data ? header_decode(value) : NULL;
        g_autofree char *line = decoded ? g_strconcat(names[i], ": ", decoded, NULL) : NULL;

        if (line)
            append_defused(out, line, FIELD_LINES);
    }
}

static void append_body(GString *out, struct span mail, bool whole)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = confined_body_text(mail, &problem);

    g_string_append(out, "|\n");
    if (text)
        append_defused(out, text, whole ? WHOLE_LINES : PREVIEW_LINES);
    else
        g_string_append_printf(out, "Its text cannot be shown: %s\n", problem->message);
}

char *review_card(const mail_view_t *mail, const struct doubt *doubt, bool whole)
{
    g_autofree char *arrived = time_format(mail->arrived);
    GString *out = g_string_new(NULL);

    g_string_append_printf(out, "mail %u of the feed %s, %s\nLabel: %s", doubt->mail, mail->feed,
                           arrived, mail->label);
    if (mail->labelled_by)
        g_string_append_printf(out, ", from %s", mail->labelled_by);
    g_string_append_printf(out, ". Products: %u for spam, %u for ham.\n", doubt->for_spam,
                           doubt->for_ham);
    if (doubt->campaign_size > 1)
        g_string_append_printf(
            out,
            "It stands for %u mails of campaign %u; a key decides them all, and no\n"
            "mail of it that has another kind of label or that a person decided.\n",
            doubt->campaign_size, mail->campaign);
    append_fields(out, span_of_bytes(mail->content));
    if (mail->is_pruned)
        g_string_append(out, "Its body has been pruned.\n");
    else
        append_body(out, span_of_bytes(mail->content), whole);
    return g_string_free(out, FALSE);
}
