/* overview.c - who leads, what waits for a person, and how the lab is doing. */
#include "lab/labels/labels.h"
#include "lab/official/official.h"
#include "lab/reading/mails.h"
#include "lab/reading/results.h"
#include "lab/status.h"
#include "lab/testing/testing.h"
#include "report/figure.h"
#include "web/markup.h"
#include "web/url.h"
#include "web/views.h"

enum {
    /* The first page must open at once in a lab of any size, so it reads no more mails. */
    READ_AT_ONCE = 20000
};

/* lister is lab_runs or lab_calendar. */
static bool put_listing(visit_t *visit, const char *heading,
                        bool (*lister)(lab_t *, listing_t *, GError **), GError **error)
{
    page_t *page = page_begin_in_console(visit->out, "");
    listing_t *listing = listing_on_page(page, heading);
    bool done = lister(visit->lab, listing, error);

    listing_free(listing);
    page_end(page);
    return done;
}

static bool put_status(visit_t *visit, GError **error)
{
    g_auto(lab_status_t) status = { 0 };

    if (!lab_status(visit->lab, NULL, &status, error))
        return false;

    page_t *page = page_begin_in_console(visit->out, "");

    status_write_page(page, &status);
    page_end(page);
    return put_listing(visit, "Runs", lab_runs, error) &&
           put_listing(visit, "Calendar", lab_calendar, error);
}

static void put_task(GString *out, const char *url, uint64_t count, const char *noun,
                     const char *what)
{
    if (count > 0)
        put(out, "<a class=\"task\" href=\"%s\"><b>%s</b>%s</a>\n", url,
            figure_counted(count, noun).str, what);
}

static void put_unclosed(GString *out, const char *period)
{
    g_autofree char *url = url_of("/review", "", "period", period);

    put(out, "<a class=\"task\" href=\"%s\"><b>%s</b>has ended: review it, then close it</a>\n",
        url, period);
}

static bool put_tasks(visit_t *visit, const lab_tasks_t *tasks, GError **error)
{
    g_autoptr(GArray) doubts =
        lab_doubts(visit->lab, &(struct query){ .latest = READ_AT_ONCE }, error);
    g_autofree char *among =
        g_strdup_printf("to review, among the latest %s mails", figure_count(READ_AT_ONCE).str);
    g_autoptr(GString) cards = g_string_new(NULL);

    if (!doubts)
        return false;
    put_task(cards, "/review", doubts->len, "doubtful label",
             tasks->mails > READ_AT_ONCE ? among : "to review");
    put_task(cards, "/disputes", tasks->open_disputes, "dispute", "to decide");
    for (guint i = 0; i < tasks->to_close->len; i++)
        put_unclosed(cards, tasks->to_close->pdata[i]);
    g_string_append_printf(visit->out, "<div class=\"tasks\">%s</div>\n", cards->str);
    if (tasks->damaged_mails > 0)
        put(visit->out,
            "<p class=\"warning\">Damaged, and set aside: %s. See spamlab status.</p>\n",
            figure_counted(tasks->damaged_mails, "mail").str);
    return true;
}

static void put_step(GString *out, bool is_done, const char *title, const char *text,
                     const char *commands)
{
    put(out, "<li class=\"%s\"><b>%s</b>", is_done ? "is-done" : "", title);
    if (is_done)
        put(out, " <span class=\"pill green\">done</span></li>\n");
    else
        g_string_append_printf(out, "<p>%s</p><pre>%s</pre></li>\n", text, commands);
}

static void put_first_steps(visit_t *visit, bool has_mail)
{
    GString *out = visit->out;

    put(out, "<section><h2>What to do next</h2>\n<ol class=\"steps\">\n");
    put_step(out, has_mail, "Bring in mail",
             "The lab needs spam and legitimate mail, such as a mailbox with its junk folder.",
             "spamlab import ~/Mail");
    put_step(out, lab_settings(visit->lab)->products->len > 0, "Name the products",
             "Add filters or lists to " SETTINGS_FILE ". Most have a preset.",
             "spamlab presets\nspamlab check");
    put_step(out, false, "Run the test",
             "This page follows the run, and the reports fill as it goes.", "spamlab run");
    put(out, "</ol></section>\n");
}

/* Nothing if the lab has tested no product of that track. */
static bool put_result(visit_t *visit, enum track_kind track, bool is_wanted, GError **error)
{
    const char *title = track == TRACK_FULL ? "Filters" : "Blocklists";
    struct query query = { .track = track_words[track] };
    g_autoptr(GPtrArray) products = lab_products(visit->lab, &query, NEED_NOTHING);
    g_auto(document_t) result = { 0 };

    if (products->len == 0)
        return true;
    if (is_wanted &&
        !lab_report(visit->lab, &query,
                    (struct report_options){ REPORT_HTML, .console = "", .one_screen = true }, NULL,
                    &result, error))
        return false;
    put(visit->out,
        "<article class=\"result\"><h2>%s <a href=\"/report/%s\">The whole report</a></h2>\n",
        title, query.track);
    g_string_append(
        visit->out,
        is_wanted
            ? result.text->str
            : "<p class=\"note awaited\">In a lab of this size, the result takes a moment.</p>");
    put(visit->out, "</article>\n");
    return true;
}

static bool put_overview(visit_t *visit, bool may_take_long, GError **error)
{
    g_auto(lab_tasks_t) tasks = { 0 };

    if (!lab_tasks(visit->lab, &tasks, error) || !put_tasks(visit, &tasks, error))
        return false;
    if (!tasks.has_run)
        put_first_steps(visit, tasks.has_both_kinds);
    for (enum track_kind track = 0; track < TRACK_COUNT; track++)
        if (!put_result(visit, track, may_take_long || tasks.mails <= READ_AT_ONCE, error))
            return false;
    return put_status(visit, error);
}

bool view_progress(visit_t *visit, GError **error)
{
    return put_overview(visit, true, error);
}

bool view_overview(visit_t *visit, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(visit->console->folder, NULL);
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *purpose = g_strdup_printf(
        "Who leads in the lab \"%s\", and what to do next. Decisions are recorded as %s's.", name,
        visit->console->who);

    put_heading(visit, "Overview", purpose);
    put(visit->out, "<div data-live=\"/progress\">\n");
    if (!put_overview(visit, false, error))
        return false;
    put(visit->out, "</div>\n");
    return true;
}
