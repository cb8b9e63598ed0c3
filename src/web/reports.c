/* reports.c - the lab's reports, each under a form that chooses what it covers. */
#include "base/error.h"
#include "base/text.h"
#include "lab/advice/advice.h"
#include "lab/reading/diff.h"
#include "lab/reading/report.h"
#include "web/filters.h"
#include "web/markup.h"
#include "web/url.h"
#include "web/views.h"

static struct scoring_request scoring_of(const visit_t *visit)
{
    return (struct scoring_request){ .run = visit_field(visit, "run"),
                                     .period = visit_field(visit, "period"),
                                     .from = visit_field(visit, "from"),
                                     .to = visit_field(visit, "to"),
                                     .feed = visit_field(visit, "feed") };
}

/* What every link of the report searches within. The caller frees it. */
static char *scope_terms(const visit_t *visit)
{
    struct scoring_request scoring = scoring_of(visit);

    return query_of_search(&(struct search){ .run = scoring.run,
                                             .period = scoring.period,
                                             .from = scoring.from,
                                             .to = scoring.to,
                                             .feed = scoring.feed });
}

/* If there is none, the page says so. */
static bool has_run(visit_t *visit, txn_t *txn)
{
    g_autoptr(GPtrArray) runs = run_list(txn);

    if (runs->len == 0)
        put(visit->out, "<section class=\"done\"><h1>Nothing has been tested yet</h1>\n"
                        "<p>The <a href=\"/\">overview</a> says what to do next.</p></section>\n");
    return runs->len > 0;
}

static void open_form(visit_t *visit)
{
    put(visit->out, "<form action=\"%s\" class=\"fields scope\">\n", visit->path);
}

static void close_form(visit_t *visit, txn_t *txn, const char *verb)
{
    put_scope_fields(visit, txn);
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
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autofree char *terms = scope_terms(visit);
    g_auto(document_t) report = { 0 };
    int track = words_choose(track_words, visit->operand, "track", error);

    if (track < 0) {
        visit->status = HTTP_NOTFOUND;
        return false;
    }
    visit_title(visit, "%s solutions", track == TRACK_FULL ? "Full" : "Partial");
    if (!has_run(visit, txn))
        return txn_finish(txn, error);
    open_form(visit);
    close_form(visit, txn, "Show");
    put(visit->out, "<nav class=\"pager\" aria-label=\"More on this track\">");
    put_key_link(visit->out, url_of("/compare", terms, "track", track_words[track]), "c",
                 "Compare two");
    put_key_link(visit->out, url_of("/tune", terms, NULL, NULL), "t", "Try a threshold");
    if (track == TRACK_FULL)
        put_key_link(visit->out, url_of("/rules", terms, NULL, NULL), "r", "Rules");
    put(visit->out, "</nav>\n");

    struct report_request request = { scoring_of(visit), track,
                                      .options = { REPORT_HTML, .console = terms } };

    return txn_finish(txn, error) && lab_report(visit->lab, &request, &report, error) &&
           put_document(visit, &report);
}

static void put_side_field(visit_t *visit, txn_t *txn, const char *caption, const char *name)
{
    GPtrArray *choices = choices_for(visit, txn, "product");

    g_ptr_array_extend_and_steal(choices, choices_for(visit, txn, "run"));
    put_select(visit->out, caption, name, visit_field(visit, name), NULL, choices);
}

bool view_compare(visit_t *visit, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autofree char *terms = scope_terms(visit);
    g_auto(document_t) diff = { 0 };
    struct diff_request request = {
        .scoring = scoring_of(visit),
        .names = { visit_field(visit, "a"), visit_field(visit, "b") },
        .track = visit_field(visit, "track"),
        .options = { REPORT_HTML, .console = terms },
        .most_new = { -1, -1 },
    };

    visit_title(visit, "Compare");
    if (!has_run(visit, txn))
        return txn_finish(txn, error);
    open_form(visit);
    put_side_field(visit, txn, "Product or run A", "a");
    put_side_field(visit, txn, "Product or run B", "b");
    put_select(visit->out, "Track", "track", request.track, "theirs",
               choices_for(visit, txn, "track"));
    close_form(visit, txn, "Compare");
    if (!request.names[0] || !request.names[1]) {
        put_heading(visit, "Compare",
                    "Choose two products of one track, or two runs, to see on which mail they "
                    "differ and whether that is chance.");
        return txn_finish(txn, error);
    }
    return txn_finish(txn, error) && lab_diff(visit->lab, &request, &diff, error) &&
           put_document(visit, &diff);
}

static void open_product_form(visit_t *visit, txn_t *txn)
{
    open_form(visit);
    put_select(visit->out, "Product", "product", visit_field(visit, "product"), NULL,
               choices_for(visit, txn, "product"));
}

bool view_rules(visit_t *visit, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autofree char *terms = scope_terms(visit);
    g_auto(document_t) rules = { 0 };
    struct hits_request request = { scoring_of(visit),
                                    { REPORT_HTML, .console = terms },
                                    visit_field(visit, "product") };

    visit_title(visit, "Rules");
    if (!has_run(visit, txn))
        return txn_finish(txn, error);
    open_product_form(visit, txn);
    close_form(visit, txn, "Show");
    if (!request.product) {
        put_heading(visit, "Rules",
                    "Choose a filter, to see which of its rules catch spam and which cost "
                    "legitimate mail.");
        return txn_finish(txn, error);
    }
    return txn_finish(txn, error) && lab_hits(visit->lab, &request, &rules, error) &&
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
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autofree char *terms = scope_terms(visit);
    g_auto(document_t) tuning = { 0 };
    char *without[] = { (char *)visit_field(visit, "without"), NULL };
    struct tune_request request = { scoring_of(visit),
                                    { REPORT_HTML, .console = terms },
                                    visit_field(visit, "product"),
                                    .without = *without ? without : NULL };
    double threshold, most_fp;

    visit_title(visit, "Try a threshold");
    if (!has_run(visit, txn))
        return txn_finish(txn, error);
    open_product_form(visit, txn);
    put_input(visit->out, "Threshold", "threshold", visit_field(visit, "threshold"), "5.0");
    put_input(visit->out, "False positives, at most", "max-fp", visit_field(visit, "max-fp"),
              "0.1 %");
    put_input(visit->out, "Without these rules", "without", *without, "");
    close_form(visit, txn, "Try");
    if (!request.product) {
        put_heading(visit, "Try a threshold",
                    "Choose a product that gives scores, to see what another threshold would have "
                    "done. Nothing is sent or changed.");
        return txn_finish(txn, error);
    }
    return read_number(visit, "threshold", &threshold, &request.threshold, error) &&
           read_number(visit, "max-fp", &most_fp, &request.most_fp, error) &&
           txn_finish(txn, error) && lab_tune(visit->lab, &request, &tuning, error) &&
           put_document(visit, &tuning);
}
