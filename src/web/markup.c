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

void put_heading(visit_t *visit, const char *title, const char *purpose)
{
    visit_title(visit, "%s", title);
    put(visit->out, "<header><h1>%s</h1><p>%s</p></header>\n", title, purpose);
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

/* Of the first verdict, with each product that had it. */
static void put_outcome(GString *out, const struct mail_verdict *first,
                        const struct mail_verdict *end)
{
    enum {
        NAMED = 4
    };
    unsigned found = 0;

    put(out, " <span class=\"pill %s\">%s</span>", first->blocked ? "orange" : "grey",
        first->outcome);
    for (const struct mail_verdict *verdict = first; verdict < end; verdict++)
        if (verdict->outcome == first->outcome && found++ < NAMED)
            put(out, "%s %s", found > 1 ? "," : "", verdict->product);
    if (found > NAMED)
        put(out, " and %u more", found - NAMED);
}

void put_outcomes(GString *out, const struct mail_verdict *verdicts, guint count)
{
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < count; i++)
        if (g_hash_table_add(shown, (char *)verdicts[i].outcome))
            put_outcome(out, verdicts + i, verdicts + count);
}

void open_post_form(visit_t *visit, const char *action, const char *class)
{
    visit->in_refused_form = g_strcmp0(action, visit->reaction.action) == 0;
    put(visit->out, "<form method=\"post\" action=\"%s\" class=\"%s\">", action, class);
    put_hidden(visit->out, "token", gate_form_token(visit->console->gate));
    put_hidden(visit->out, "back", visit->url);
}

void close_post_form(visit_t *visit, const char *button)
{
    if (button)
        put(visit->out, "<button class=\"primary\">%s</button>", button);
    if (visit->in_refused_form)
        visit->form_end = visit->out->len;
    visit->in_refused_form = false;
    put(visit->out, "</form>\n");
}

/* Returns the value to show. */
static const char *open_field(visit_t *visit, const struct field_spec *field, const char *class)
{
    put(visit->out, "<label class=\"%s\"><span>%s</span>", class, field->caption);
    return visit->in_refused_form ? g_hash_table_lookup(visit->reaction.typed, field->name)
                                  : field->value;
}

static void close_field(visit_t *visit, const char *value)
{
    put(visit->out, "</label>\n");
    if (value)
        g_hash_table_insert(visit->field_ends, g_strdup_printf("\"%s\"", value),
                            GSIZE_TO_POINTER(visit->out->len));
}

void put_input(visit_t *visit, struct field_spec field)
{
    const char *value = open_field(visit, &field, "entry");

    put(visit->out, "<input name=\"%s\" value=\"%s\" placeholder=\"%s\"%s>", field.name,
        value ? value : "", field.example ? field.example : "",
        field.is_required ? " required" : "");
    close_field(visit, value);
}

void put_checkbox(visit_t *visit, struct field_spec field)
{
    const char *value = open_field(visit, &field, "check");

    put(visit->out, "<input type=\"checkbox\" name=\"%s\" value=\"yes\"%s>", field.name,
        value ? " checked" : "");
    close_field(visit, NULL);
}

void put_hidden(GString *out, const char *name, const char *value)
{
    if (value)
        put(out, "<input type=\"hidden\" name=\"%s\" value=\"%s\">", name, value);
}

/* Returns whether it is the chosen one. */
static bool put_option(GString *out, const char *choice, const char *chosen)
{
    g_auto(GStrv) parts = g_strsplit(choice, "\t", 2);
    bool is_chosen = g_strcmp0(parts[0], chosen) == 0;

    put(out, "<option value=\"%s\"%s>%s</option>", parts[0], is_chosen ? " selected" : "",
        parts[1] ? parts[1] : parts[0]);
    return is_chosen;
}

void put_select(visit_t *visit, struct field_spec field, const GPtrArray *choices)
{
    const char *value = open_field(visit, &field, "entry");
    bool is_offered = false;

    put(visit->out, "<select name=\"%s\"%s>", field.name, field.is_required ? " required" : "");
    if (field.example)
        put(visit->out, "<option value=\"\">%s</option>", field.example);
    for (guint i = 0; i < choices->len; i++)
        is_offered |= put_option(visit->out, choices->pdata[i], value);
    if (value && *value && !is_offered)
        put_option(visit->out, value, value);
    put(visit->out, "</select>");
    close_field(visit, value);
}
