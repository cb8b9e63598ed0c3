/* reports.c - the lab's reports, each under a form that chooses what it covers. */
#include "base/error.h"
#include "base/text.h"
#include "lab/advice/advice.h"
#include "lab/reading/results.h"
#include "web/markup.h"
#include "web/parts.h"
#include "web/url.h"
#include "web/views.h"

/* If there is none, the page says so. */
static bool has_run(visit_t *visit)
{
    if (lab_has_run(visit->lab))
        return true;
    put(visit->out, "<section class=\"done\"><h1>Nothing has been tested yet</h1>\n"
                    "<p>The <a href=\"/\">overview</a> says what to do next.</p></section>\n");
    return false;
}

static void open_form(visit_t *visit)
{
    put(visit->out, "<form action=\"%s\" class=\"fields scope\">\n", visit->path);
}

static void close_form(visit_t *visit, const char *verb)
{
    put_query_fields(visit, QUERY_SCOPE);
    put(visit->out, "<button class=\"primary\">%s</button></form>\n", verb);
    visit->kept = visit->out->len;
}

static bool put_document(visit_t *visit, const document_t *document)
{
    for (guint i = 0; i < document->warnings->len; i++)
        put(visit->out, "<p class=\"warning\">%s</p>\n",
            (const char *)document->warnings->pdata[i]);
    g_string_append(visit->out, document->text->str);
    return true;
}

bool view_report(visit_t *visit, GError **error)
{
    g_autofree char *terms = query_text(&visit->query, QUERY_SCOPE);
    g_auto(document_t) report = { 0 };
    int track = words_choose(track_words, visit->operand, "track", error);

    if (track < 0) {
        visit->status = HTTP_NOTFOUND;
        return false;
    }
    visit_title(visit, "%s solutions", track == TRACK_FULL ? "Full" : "Partial");
    if (!has_run(visit))
        return true;
    open_form(visit);
    close_form(visit, "Show");
    put(visit->out, "<nav class=\"pager\" aria-label=\"More on this track\">");
    put_key_link(visit->out, url_of("/compare", terms, "track", track_words[track]), "c",
                 "Compare two");
    put_key_link(visit->out, url_of("/tune", terms, NULL, NULL), "t", "Try a threshold");
    if (track == TRACK_FULL)
        put_key_link(visit->out, url_of("/rules", terms, NULL, NULL), "r", "Rules");
    put(visit->out, "</nav>\n");

    visit->query.track = g_strdup(track_words[track]);
    return lab_report(visit->lab, &visit->query,
                      (struct report_options){ REPORT_HTML, .console = terms }, NULL, &report,
                      error) &&
           put_document(visit, &report);
}

static void put_side_field(visit_t *visit, const char *caption, const char *name)
{
    GPtrArray *choices = lab_choices(visit->lab, "product");

    g_ptr_array_extend_and_steal(choices, lab_choices(visit->lab, "run"));
    put_select(visit->out, caption, name, visit_field(visit, name), NULL, choices);
}

bool view_compare(visit_t *visit, GError **error)
{
    g_autofree char *terms = query_text(&visit->query, QUERY_SCOPE);
    g_auto(document_t) diff = { 0 };
    struct diff_request request = {
        .names = { visit_field(visit, "a"), visit_field(visit, "b") },
        .options = { REPORT_HTML, .console = terms },
        .most_new = { -1, -1 },
    };

    visit_title(visit, "Compare");
    if (!has_run(visit))
        return true;
    open_form(visit);
    put_side_field(visit, "Product or run A", "a");
    put_side_field(visit, "Product or run B", "b");
    put_select(visit->out, "Track", "track", visit->query.track, "theirs",
               lab_choices(visit->lab, "track"));
    close_form(visit, "Compare");
    if (!request.names[0] || !request.names[1]) {
        put_heading(visit, "Compare",
                    "Choose two products of one track, or two runs, to see on which mail they "
                    "differ and whether that is chance.");
        return true;
    }
    return lab_diff(visit->lab, &visit->query, &request, &diff, error) &&
           put_document(visit, &diff);
}

static void open_product_form(visit_t *visit)
{
    open_form(visit);
    put_select(visit->out, "Product", "product",
               visit->query.products ? visit->query.products[0] : NULL, NULL,
               lab_choices(visit->lab, "product"));
}

bool view_rules(visit_t *visit, GError **error)
{
    g_autofree char *terms = query_text(&visit->query, QUERY_SCOPE);
    g_auto(document_t) rules = { 0 };

    visit_title(visit, "Rules");
    if (!has_run(visit))
        return true;
    open_product_form(visit);
    close_form(visit, "Show");
    if (!visit->query.products) {
        put_heading(visit, "Rules",
                    "Choose a filter, to see which of its rules catch spam and which cost "
                    "legitimate mail.");
        return true;
    }
    return lab_hits(visit->lab, &visit->query,
                    &(struct report_options){ REPORT_HTML, .console = terms }, &rules, error) &&
           put_document(visit, &rules);
}

/* Sets *given to number, or to NULL if the field is empty. */
static bool read_number(const visit_t *visit, const char *name, double *number,
                        const double **given, GError **error)
{
    const char *typed = visit_field(visit, name);

    *given = typed ? number : NULL;
    return !typed || number_parse(typed, number) ||
           fail_usage(error, "\"%s\" takes a number such as 0.5, not \"%s\"", name, typed);
}

bool view_tune(visit_t *visit, GError **error)
{
    g_autofree char *terms = query_text(&visit->query, QUERY_SCOPE);
    g_auto(document_t) tuning = { 0 };
    char *without[] = { (char *)visit_field(visit, "without"), NULL };
    struct tune_request request = { { REPORT_HTML, .console = terms },
                                    .without = *without ? without : NULL };
    double threshold, most_fp;

    visit_title(visit, "Try a threshold");
    if (!has_run(visit))
        return true;
    open_product_form(visit);
    put_input(visit->out, "Threshold", "threshold", visit_field(visit, "threshold"), "5.0");
    put_input(visit->out, "False positives, at most", "max-fp", visit_field(visit, "max-fp"),
              "0.1 %");
    put_input(visit->out, "Without these rules", "without", *without, "");
    close_form(visit, "Try");
    if (!visit->query.products) {
        put_heading(visit, "Try a threshold",
                    "Choose a product that gives scores, to see what another threshold would have "
                    "done. Nothing is sent or changed.");
        return true;
    }
    return read_number(visit, "threshold", &threshold, &request.threshold, error) &&
           read_number(visit, "max-fp", &most_fp, &request.most_fp, error) &&
           lab_tune(visit->lab, &visit->query, &request, &tuning, error) &&
           put_document(visit, &tuning);
}
