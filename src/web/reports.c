/* reports.c - the lab's reports, each under a form that chooses what it covers. */
#include "base/error.h"
#include "base/text.h"
#include "lab/advice/advice.h"
#include "lab/reading/results.h"
#include "web/markup.h"
#include "web/parts.h"
#include "web/url.h"
#include "web/views.h"

/* Only lists are asked about items. */
#define OF_FILTERS (QUERY_SCOPE & ~QUERY_ITEMS)

static bool put_nothing(visit_t *visit, const char *why)
{
    put(visit->out, "<section class=\"done\"><p>%s</p></section>\n",
        lab_has_run(visit->lab) ? why
                                : "Nothing has been tested yet. The overview says how to begin.");
    return true;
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
    visit->query.track = g_strdup(track_words[track]);
    if (track == TRACK_FULL)
        put_heading(visit, "Filters",
                    "Which filter catches the most spam, and loses the least legitimate mail.");
    else
        put_heading(visit, "Blocklists",
                    "Which list or API is worth asking about a mail's sender or links.");

    g_autoptr(GPtrArray) tested =
        lab_products(visit->lab, &(struct query){ .track = track_words[track] }, NEED_NOTHING);

    if (tested->len == 0)
        return put_nothing(visit, "None has been tested in this lab. Add one to " SETTINGS_FILE
                                  ", and start a run.");
    open_search(visit);
    close_search(visit, track == TRACK_FULL ? OF_FILTERS : QUERY_SCOPE, "run period", "Show");
    return lab_report(visit->lab, &visit->query,
                      (struct report_options){ REPORT_HTML, .console = terms }, NULL, &report,
                      error) &&
           put_document(visit, &report);
}

/* Two filters, two lists or two runs can be compared, but never one with another kind. */
enum {
    KIND_RUNS = TRACK_COUNT,
    KIND_COUNT
};

static bool has_name(GPtrArray *names, const char *name)
{
    return name && g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

static GPtrArray *sides_of(visit_t *visit, int kind)
{
    struct query within = visit->query;

    if (kind == KIND_RUNS)
        return lab_comparable_runs(visit->lab);
    within.track = track_words[kind];
    return lab_products(visit->lab, &within, NEED_VERDICTS);
}

static void put_kind(visit_t *visit, int kind, const GPtrArray *sides, bool is_chosen)
{
    static const char *const titles[] = { "Two filters", "Two blocklists", "Two runs" };
    g_autofree char *terms = query_text(&visit->query, kind == KIND_RUNS ? 0 : OF_FILTERS);
    g_autoptr(GString) fields = g_string_new(terms);

    query_add(fields, "a", sides->pdata[0]);

    g_autofree char *url = url_of("/compare", fields->str, "b", sides->pdata[1]);

    put(visit->out, "<a href=\"%s\" aria-current=\"%s\">%s</a>", url, is_chosen ? "true" : "false",
        titles[kind]);
}

/* Offers each kind that the lab has two of. Returns the names of the kind that holds a, or else of
 * the first; NULL if there is none. The caller frees them. */
static GPtrArray *put_kinds(visit_t *visit, const char *a, bool *of_runs)
{
    GPtrArray *chosen = NULL;

    put(visit->out, "<nav class=\"kinds\" aria-label=\"What to compare\">");
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        g_autoptr(GPtrArray) sides = sides_of(visit, kind);
        bool is_chosen = !chosen && (!a || has_name(sides, a));

        if (sides->len < 2)
            continue;
        put_kind(visit, kind, sides, is_chosen);
        if (is_chosen) {
            chosen = g_steal_pointer(&sides);
            *of_runs = kind == KIND_RUNS;
        }
    }
    put(visit->out, "</nav>\n");
    return chosen;
}

bool view_compare(visit_t *visit, GError **error)
{
    const char *a = visit_field(visit, "a"), *b = visit_field(visit, "b");
    g_auto(document_t) diff = { 0 };
    bool of_runs = false;

    put_heading(visit, "Compare",
                "On which mail two products or two runs differ, and whether that is chance.");

    g_autoptr(GPtrArray) sides = put_kinds(visit, a, &of_runs);

    if (!sides && !(a && b))
        return put_nothing(visit,
                           "That takes two products of one kind, or two runs of one product.");
    if (!sides)
        sides = g_ptr_array_new();
    a = a ? a : sides->pdata[0];
    b = b ? b : sides->pdata[g_str_equal(a, sides->pdata[0])];
    if (of_runs)
        g_clear_pointer((char **)&visit->query.run, g_free);
    open_search(visit);
    put_select(visit, (struct field_spec){ "A", "a", .value = a }, sides);
    put_select(visit, (struct field_spec){ "B", "b", .value = b }, sides);
    /* The other fields offer only what both products have. */
    visit->query.products = of_runs ? NULL : (char *[]){ (char *)a, (char *)b, NULL };
    close_search(visit, of_runs ? (QUERY_SCOPE & ~QUERY_RUN) | QUERY_TRACK : QUERY_SCOPE,
                 "run track", "Compare");
    visit->query.products = NULL;
    visit->query.usual_track = track_words[TRACK_FULL];

    g_autofree char *terms = query_text(&visit->query, QUERY_SCOPE);
    struct diff_request request = { .names = { a, b },
                                    .options = { REPORT_HTML, .console = terms },
                                    .most_new = { -1, -1 } };

    return lab_diff(visit->lab, &visit->query, &request, &diff, error) &&
           put_document(visit, &diff);
}

/* It offers the products that have what the page needs, and chooses the first unless the query
 * names one. False if there is none. */
static bool open_product_form(visit_t *visit, enum need need)
{
    g_autoptr(GPtrArray) products = lab_products(visit->lab, &visit->query, need);

    if (!visit->query.products && products->len == 0)
        return false;
    if (!visit->query.products)
        visit->query.products = g_strdupv((char *[]){ products->pdata[0], NULL });
    open_search(visit);
    put_select(visit, (struct field_spec){ "Product", "product", .value = *visit->query.products },
               products);
    return true;
}

bool view_rules(visit_t *visit, GError **error)
{
    g_autofree char *terms = query_text(&visit->query, QUERY_SCOPE);
    g_auto(document_t) rules = { 0 };

    put_heading(visit, "Rules",
                "Which of a filter's rules catch spam, and which cost legitimate mail.");
    if (!open_product_form(visit, NEED_RULES))
        return put_nothing(visit, "No filter has named its rules on this mail. The setting "
                                  "rules_from says where one writes them.");
    close_search(visit, OF_FILTERS, "", "Show");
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
           fail_usage(error, "\"%s\" is not a number such as 0.5", typed);
}

bool view_tune(visit_t *visit, GError **error)
{
    static const struct field_spec fields[] = {
        { "Threshold to try", "threshold", .example = "5.0" },
        { "False positives, at most", "max-fp", .example = "0.1 %" },
        { "Without these rules", "without", .example = "NAME, NAME" },
    };
    g_autofree char *terms = query_text(&visit->query, QUERY_SCOPE);
    g_auto(document_t) tuning = { 0 };
    char *without[] = { (char *)visit_field(visit, "without"), NULL };
    struct tune_request request = { { REPORT_HTML, .console = terms },
                                    .without = *without ? without : NULL };
    double threshold, most_fp;

    put_heading(visit, "Tune",
                "What another threshold would have done. Nothing is sent or changed.");
    if (!open_product_form(visit, NEED_SCORES))
        return put_nothing(visit, "No product has given scores on this mail. The setting "
                                  "score_from says where one writes them.");
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        struct field_spec field = fields[i];

        field.value = visit_field(visit, field.name);
        if (field.value || !g_str_equal(field.name, "without") ||
            lab_has(visit->lab, visit->query, NEED_RULES))
            put_input(visit, field);
    }
    close_search(visit, QUERY_SCOPE, "", "Try");
    return read_number(visit, "threshold", &threshold, &request.threshold, error) &&
           read_number(visit, "max-fp", &most_fp, &request.most_fp, error) &&
           lab_tune(visit->lab, &visit->query, &request, &tuning, error) &&
           put_document(visit, &tuning);
}
