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

static const struct undoable *last_undoable(const visit_t *visit)
{
    const GArray *undoable = visit->console->undoable;

    return undoable->len > 0 ? &g_array_index(undoable, struct undoable, undoable->len - 1) : NULL;
}

/* What tells a decision from those that were made since its page was shown. The caller frees it. */
static char *undoable_name(const struct undoable *undoable)
{
    return g_strdup_printf("%" G_GINT64_FORMAT, undoable->when);
}

void put_undo_form(visit_t *visit)
{
    const struct undoable *last = last_undoable(visit);

    if (!last)
        return;

    g_autofree char *made = undoable_name(last);

    open_post_form(visit, "/undo", "undo");
    put(visit->out,
        "<button name=\"made\" value=\"%s\" data-key=\"z\">undo %s <kbd>z</kbd></button>", made,
        last->what);
    close_post_form(visit, NULL);
}

void warn_if_closed(visit_t *visit, const struct query *mail)
{
    const char *period = lab_closed_period(visit->lab, mail);

    if (period)
        put(visit->out,
            "<p class=\"warning\">A decision here may touch the closed period \"%s\". Its frozen "
            "results stay as they are, and its reports will say what has changed.</p>\n",
            period);
}

void put_label_form(visit_t *visit, const struct label_form *form)
{
    GString *out = visit->out;

    warn_if_closed(visit, &form->mail);
    put(out, "<div class=\"decide\">");
    open_post_form(visit, form->action, "labels");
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
            "<label class=\"check\"><span>all %s of its campaign that are labelled alike "
            "<kbd>c</kbd></span>"
            "<input type=\"checkbox\" name=\"whole\" value=\"%u\" data-key=\"c\" "
            "checked></label>\n",
            figure_counted(form->campaign_size, "undecided mail").str, form->campaign_last);
    if (form->offers_overruling)
        put_checkbox(visit, (struct field_spec){
                                "also mail that a person decided, and both its ham and its spam",
                                .name = "overrule" });
    close_post_form(visit, NULL);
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

/* A decision that changed nothing leaves nothing to undo. */
static void note_decision(visit_t *visit, unsigned changed, usec_t when, const char *url,
                          const char *noun, const char *id)
{
    if (changed > 0)
        g_array_append_vals(
            visit->console->undoable,
            &(struct undoable){ when, g_strdup(url), g_strconcat(noun, " ", id, NULL) }, 1);
}

static bool relabel(visit_t *visit, const struct query *query, const char *url, GError **error)
{
    unsigned changed = 0;
    struct relabel_request request = { .query = query,
                                       .overrules = visit_field(visit, "overrule") != NULL,
                                       .changed = &changed };
    struct signature who = visit_signature(visit);
    g_auto(document_t) result = { 0 };

    if (!read_decision(visit, &request, error) ||
        !lab_relabel(visit->lab, &request, who, &result, error))
        return false;
    note_decision(visit, changed, who.when, url, query->campaign ? "campaign" : "mail",
                  visit->operand);
    return visit_report(visit, g_strdup(url), &result);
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
    unsigned changed = 0;
    struct relabel_request request = { .changed = &changed };
    struct signature who = visit_signature(visit);
    g_auto(document_t) result = { 0 };
    struct doubt shown = { 0 };

    if (!visit_id_field(visit, "at", &shown.mail, error) ||
        !visit_id_field(visit, "whole", &shown.last, error) ||
        !read_decision(visit, &request, error) ||
        !lab_review(visit->lab, &visit->query, &shown, shown.last != 0, request, who, &result,
                    error))
        return false;

    g_autofree char *url = url_with_id("/review", query, "at", shown.mail);

    note_decision(visit, changed, who.when, url, "mail", visit_field(visit, "at"));
    return visit_report(visit, url_of("/review", query, "at", visit_field(visit, "next")), &result);
}

bool decide_undo(visit_t *visit, GError **error)
{
    const struct undoable *last = last_undoable(visit);
    g_auto(document_t) result = { 0 };

    if (!last)
        return fail(error, "there is nothing left to undo");

    g_autofree char *made = undoable_name(last);

    if (visit_field(visit, "made") && !g_str_equal(made, visit_field(visit, "made")))
        return fail(error, "that decision is no longer the latest, which is on %s", last->what);

    bool undone =
        lab_relabel_undo(visit->lab, last->when, visit_signature(visit), &result, error) &&
        visit_report(visit, g_strdup(last->url), &result);

    g_array_set_size(visit->console->undoable, visit->console->undoable->len - 1);
    return undone;
}
