/* review.c - the doubtful labels, one at a time. The queue stays as it was when the review began,
 * so that a person can go back in it. */
#include "lab/labels/labels.h"

#include "report/figure.h"
#include "web/markup.h"
#include "web/parts.h"
#include "web/url.h"
#include "web/views.h"

#define PAST_THE_LAST "end"
#define NOWHERE G_MAXUINT

/* What "at" is for a place in the queue. The caller frees it. */
static char *place_name(const GArray *queue, guint place)
{
    return place < queue->len
               ? g_strdup_printf("%u", g_array_index(queue, struct doubt, place).mail)
               : g_strdup(PAST_THE_LAST);
}

static guint find_place(const GArray *queue, const char *at)
{
    guint64 mail = at ? g_ascii_strtoull(at, NULL, 10) : 0;

    for (guint place = 0; mail > 0 && place < queue->len; place++)
        if (g_array_index(queue, struct doubt, place).mail == mail)
            return place;
    return g_strcmp0(at, PAST_THE_LAST) == 0 ? queue->len : at ? NOWHERE : 0;
}

/* It is made anew if it lacks the mail, whose decision may have been undone since. */
static bool fill_queue(visit_t *visit, const char *query, GError **error)
{
    struct console *console = visit->console;
    const char *at = visit_field(visit, "at");

    if (console->queue && at && g_str_equal(console->queue_terms, query) &&
        find_place(console->queue, at) != NOWHERE)
        return true;
    g_clear_pointer(&console->queue, g_array_unref);
    g_free(console->queue_terms);
    console->queue_terms = g_strdup(query);
    return (console->queue = lab_doubts(visit->lab, &visit->query, error)) != NULL;
}

static void put_step(visit_t *visit, const char *query, guint place, const char *key,
                     const char *title)
{
    g_autofree char *name = place_name(visit->console->queue, place);

    put_key_link(visit->out, url_of("/review", query, "at", name), key, title);
}

static void put_end(visit_t *visit, const char *query)
{
    guint count = visit->console->queue->len;

    put(visit->out,
        "<section class=\"done\"><h2>%s</h2>\n<p>Mail that a person has decided does not come up "
        "again.</p>\n"
        "<div class=\"pager\">",
        count == 0 ? "No label is in doubt" : "That was the last");
    if (count > 0) {
        put_step(visit, query, count - 1, "b", "Back");
        put_key_link(visit->out, url_of("/review", query, NULL, NULL), "r", "Review what is left");
    }
    put_undo_form(visit);
    put(visit->out, "</div></section>\n");
}

static bool put_doubt(visit_t *visit, const char *query, guint place, GError **error)
{
    const GArray *queue = visit->console->queue;
    const struct doubt *doubt = &g_array_index(queue, struct doubt, place);
    g_autofree char *here = place_name(queue, place), *next = place_name(queue, place + 1);
    g_autoptr(GString) fields = g_string_new(query);
    g_auto(mail_view_t) mail = { 0 };

    if (!lab_mail(visit->lab, here, &mail, error))
        return false;
    query_add(fields, "at", here);

    g_autofree char *action = url_of("/review", fields->str, "next", next);

    put(visit->out,
        "<nav class=\"pager\" aria-label=\"Review\"><span><b>%s of %s.</b> Products: %u for spam, "
        "%u for ham.</span>\n",
        figure_count(place + 1).str, figure_count(queue->len).str, (unsigned)doubt->for_spam,
        (unsigned)doubt->for_ham);
    if (place > 0)
        put_step(visit, query, place - 1, "b", "Back");
    put_step(visit, query, place + 1, "j", "Skip");
    put(visit->out, "</nav>\n");
    if (!put_mail_heading(visit, &mail, error))
        return false;
    if (mail.is_decided && doubt->campaign_size > 1)
        put(visit->out, "<p class=\"warning\">This is decided already, so a key now changes this "
                        "mail alone. To change "
                        "the others too, undo first, or open its campaign.</p>\n");

    unsigned size = mail.is_decided ? 1 : doubt->campaign_size;
    struct query decided = { .id = size > 1 ? NULL : here, .campaign = size > 1 ? here : NULL };

    put_label_form(visit,
                   &(struct label_form){ action, "Label", decided, mail.categories != 0,
                                         mail.is_excluded, size, .campaign_last = doubt->last });
    return put_mail_body(visit, &mail, error);
}

static bool put_rivals(visit_t *visit, GError **error)
{
    bool is_settled = false;
    g_autofree char *finding = lab_rivals_finding(visit->lab, &visit->query, &is_settled, error);

    if (finding)
        put(visit->out, "<p class=\"%s\" role=\"status\">%s</p>\n", is_settled ? "warning" : "note",
            finding);
    return finding != NULL;
}

bool view_review(visit_t *visit, GError **error)
{
    g_autofree char *query = query_text(&visit->query, visit->query_fields);

    put_heading(visit, "Review",
                "Decide the doubtful labels: mail that has none, and mail whose label a product "
                "contradicts.");
    open_search(visit);
    close_search(visit, visit->query_fields, "category", "Show");
    if (!fill_queue(visit, query, error) ||
        (query_names_rivals(&visit->query) && !put_rivals(visit, error)))
        return false;

    guint place = find_place(visit->console->queue, visit_field(visit, "at"));

    if (place == NOWHERE)
        place = 0;
    if (place < visit->console->queue->len)
        return put_doubt(visit, query, place, error);
    put_end(visit, query);
    return true;
}
