/* labelling.c - a person's decisions on labels, and taking them back. */
#include "web/parts.h"

#include "base/error.h"
#include "base/text.h"
#include "lab/labels/labels.h"
#include "report/figure.h"
#include "web/markup.h"
#include "web/url.h"
#include "web/views.h"

static void put_button(GString *out, const char *value, char key)
{
    put(out, "<button name=\"label\" value=\"%s\" data-key=\"%s\">%s <kbd>%s</kbd></button>\n",
        value, (char[]){ key, '\0' }, value, (char[]){ key, '\0' });
}

void put_undo_form(visit_t *visit)
{
    if (visit->console->undoable->len == 0)
        return;
    put_post_form(visit, "/undo", "undo");
    put(visit->out, "<button data-key=\"z\">undo <kbd>z</kbd></button></form>\n");
}

void put_label_form(visit_t *visit, const struct label_form *form)
{
    GString *out = visit->out;

    put(out, "<div class=\"decide\">");
    put_post_form(visit, form->action, "labels");
    /* Enter in the reason presses the first button, and must not choose a label. */
    put(out, "<button disabled hidden></button><b>%s</b>\n", form->caption);
    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        put_button(out, category_words[category], category_words[category][0]);
    put_button(out, form->is_excluded ? "include" : "exclude", form->is_excluded ? 'i' : 'x');
    if (form->offers_keep)
        put_button(out, "keep", 'k');
    put(out, "<input name=\"reason\" aria-label=\"Why\" placeholder=\"Why, for the record (w)\" "
             "data-key=\"w\" autocomplete=\"off\">\n");
    if (form->campaign_size > 1)
        put(out,
            "<label class=\"check\"><input type=\"checkbox\" name=\"whole\" value=\"yes\" "
            "data-key=\"c\" checked>all %s of its campaign <kbd>c</kbd></label>\n",
            figure_counted(form->campaign_size, "undecided mail").str);
    put(out, "</form>");
    put_undo_form(visit);
    put(out, "</div>\n");
}

static bool read_decision(const visit_t *visit, struct relabel_request *request, GError **error)
{
    static const char *const words[] = { "keep", "exclude", "include", NULL };
    static const enum relabel_kind kinds[] = { RELABEL_KEEP, RELABEL_EXCLUDE, RELABEL_INCLUDE };
    const char *label = visit_field(visit, "label");

    if (!label)
        return fail_usage(error, "no label was chosen");

    int word = words_find(words, label);

    request->kind = word < 0 ? RELABEL_SET : kinds[word];
    return word >= 0 || categories_parse_named(label, &request->named, error);
}

/* Takes over both URLs: where the decision was made, and where to go on. */
static bool note_decision(visit_t *visit, struct signature who, document_t *result, char *from,
                          char *to)
{
    g_array_append_vals(visit->console->undoable, &(struct undoable){ who.when, from }, 1);
    return visit_report(visit, to, result);
}

static bool relabel(visit_t *visit, const struct query *query, const char *url, GError **error)
{
    struct relabel_request request = { .query = query };
    struct signature who = visit_signature(visit);
    g_auto(document_t) result = { 0 };

    return read_decision(visit, &request, error) &&
           lab_relabel(visit->lab, &request, who, &result, error) &&
           note_decision(visit, who, &result, g_strdup(url), g_strdup(url));
}

bool decide_mail(visit_t *visit, GError **error)
{
    return relabel(visit, &(struct query){ .id = visit->operand }, visit->url, error);
}

bool decide_campaign(visit_t *visit, GError **error)
{
    g_autofree char *url = url_of("/mails", "", "campaign", visit->operand);

    return relabel(visit, &(struct query){ .campaign = visit->operand }, url, error);
}

bool decide_review(visit_t *visit, GError **error)
{
    g_autofree char *query = query_text(&visit->query, visit->query_fields);
    struct relabel_request request = { 0 };
    struct signature who = visit_signature(visit);
    g_auto(document_t) result = { 0 };
    mail_id mail;

    return visit_id_field(visit, "at", &mail, error) && read_decision(visit, &request, error) &&
           lab_review(visit->lab, &visit->query, mail, visit_field(visit, "whole") != NULL, request,
                      who, &result, error) &&
           note_decision(visit, who, &result, url_with_id("/review", query, "at", mail),
                         url_of("/review", query, "at", visit_field(visit, "next")));
}

bool decide_undo(visit_t *visit, GError **error)
{
    GArray *undoable = visit->console->undoable;
    g_auto(document_t) result = { 0 };

    if (undoable->len == 0)
        return fail(error, "there is nothing to undo");

    const struct undoable *last = &g_array_index(undoable, struct undoable, undoable->len - 1);
    bool undone =
        lab_relabel_undo(visit->lab, last->when, visit_signature(visit), &result, error) &&
        visit_report(visit, g_strdup(last->url), &result);

    g_array_set_size(undoable, undoable->len - 1);
    return undone;
}
