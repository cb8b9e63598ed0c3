#include "web/markup.h"

#include "page/page.h"

void put(GString *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
        g_string_append_len(out, format, mark - format);
        if (mark[1] == 's')
            markup_append(out, va_arg(arguments, const char *));
        else if (mark[1] == 'u')
            g_string_append_printf(out, "%u", va_arg(arguments, unsigned));
        else if (mark[1] == '%')
            g_string_append_c(out, '%');
        else
            g_assert_not_reached();
    }
    va_end(arguments);
    g_string_append(out, format);
}

void put_heading(visit_t *visit, const char *title, const char *note)
{
    visit_title(visit, "%s", title);
    put(visit->out, "<header><h1>%s</h1>", title);
    if (note)
        put(visit->out, "<p>%s</p>", note);
    put(visit->out, "</header>\n");
}

void put_key_link(GString *out, char *url, const char *key, const char *title)
{
    put(out, "<a class=\"button\" href=\"%s\" data-key=\"%s\">%s <kbd>%s</kbd></a>\n", url, key,
        title, key);
    g_free(url);
}

void put_label_pill(GString *out, const mail_view_t *mail)
{
    const char *colour = mail->is_excluded                                  ? "grey"
                         : mail->categories == 0                            ? "yellow"
                         : categories_have(mail->categories, CATEGORY_SPAM) ? "red"
                                                                            : "green";

    put(out, "<span class=\"pill label %s\">%s</span>", colour, mail->label);
}

static void put_outcome(GString *out, const struct mail_verdict *verdicts, guint count,
                        const char *outcome)
{
    enum {
        NAMED = 4
    };
    unsigned found = 0;

    for (const struct mail_verdict *verdict = verdicts; verdict < verdicts + count; verdict++) {
        if (!g_str_equal(verdict->outcome, outcome) || found++ >= NAMED)
            continue;
        if (found == 1)
            put(out, " <span class=\"pill %s\">%s</span>", verdict->blocked ? "orange" : "grey",
                outcome);
        put(out, "%s %s", found > 1 ? "," : "", verdict->product);
    }
    if (found > NAMED)
        put(out, " and %u more", found - NAMED);
}

void put_outcomes(GString *out, const struct mail_verdict *verdicts, guint count)
{
    const char *const *words =
        verdicts->track == TRACK_FULL ? full_outcome_words : partial_outcome_words;

    for (; *words; words++)
        put_outcome(out, verdicts, count, *words);
}

void put_post_form(visit_t *visit, const char *action, const char *class)
{
    put(visit->out, "<form method=\"post\" action=\"%s\" class=\"%s\">", action, class);
    put_hidden(visit->out, "token", gate_form_token(visit->console->gate));
}

void put_input(GString *out, const char *caption, const char *name, const char *value,
               const char *example)
{
    put(out, "<label>%s<input name=\"%s\" value=\"%s\" placeholder=\"%s\"></label>\n", caption,
        name, value ? value : "", example);
}

void put_required(GString *out, const char *caption, const char *name, const char *example)
{
    put(out, "<label>%s<input name=\"%s\" placeholder=\"%s\" required></label>\n", caption, name,
        example);
}

void put_checkbox(GString *out, const char *caption, const char *name, bool checked)
{
    put(out,
        "<label class=\"check\"><input type=\"checkbox\" name=\"%s\" value=\"yes\"%s>%s</label>\n",
        name, checked ? " checked" : "", caption);
}

void put_hidden(GString *out, const char *name, const char *value)
{
    if (value)
        put(out, "<input type=\"hidden\" name=\"%s\" value=\"%s\">", name, value);
}

void put_select(GString *out, const char *caption, const char *name, const char *value,
                const char *none, GPtrArray *choices)
{
    if (value && !g_ptr_array_find_with_equal_func(choices, value, g_str_equal, NULL))
        g_ptr_array_add(choices, g_strdup(value));
    put(out, "<label>%s<select name=\"%s\"%s><option value=\"\">%s</option>", caption, name,
        none ? "" : " required", none ? none : "choose");
    for (guint i = 0; i < choices->len; i++) {
        const char *choice = choices->pdata[i];

        put(out, "<option value=\"%s\"%s>%s</option>", choice,
            g_strcmp0(choice, value) == 0 ? " selected" : "", choice);
    }
    put(out, "</select></label>\n");
    g_ptr_array_unref(choices);
}
