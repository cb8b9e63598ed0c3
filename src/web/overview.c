/* overview.c - how the lab is doing, and what waits for a person. */
#include "conf/calendar.h"
#include "lab/labels/labels.h"
#include "page/page.h"
#include "report/chart/strip.h"
#include "report/figure.h"
#include "report/status.h"
#include "store/mail/damage.h"
#include "store/official/closing.h"
#include "store/official/dispute.h"
#include "web/markup.h"
#include "web/url.h"
#include "web/views.h"

enum {
    /* The first page must open at once in a lab of any size. */
    DOUBTS_AMONG = 20000
};

static void number_columns(struct grid *grid, const char *const *titles)
{
    for (; *titles; titles++)
        grid_column(grid, COLUMN_NUMBER, *titles);
}

static struct grid *grid_with(const char *first, const char *const *numbers)
{
    struct grid *grid = grid_new(GRID_RECORDS);

    grid_column(grid, COLUMN_TEXT, first);
    number_columns(grid, numbers);
    return grid;
}

static void count_cell(struct grid *grid, uint64_t count)
{
    grid_text(grid, figure_count(count).str);
    grid_tone(grid, count == 0 ? TONE_FAINT : TONE_PLAIN);
}

static void moment_cell(struct grid *grid, usec_t moment)
{
    grid_text(grid, moment ? figure_time(moment - moment % MINUTE).str : "never");
    grid_tone(grid, moment ? TONE_PLAIN : TONE_FAINT);
}

static void put_feeds(page_t *page, const GArray *feeds)
{
    struct grid *grid = grid_with(
        "Feed", (const char *[]){ "Mails", "Last hour", "Held", "Last stored (UTC)", NULL });

    for (guint i = 0; i < feeds->len; i++) {
        const struct feed_flow *feed = &g_array_index(feeds, struct feed_flow, i);

        grid_text(grid, feed->name);
        count_cell(grid, feed->mails);
        grid_link(grid, "feed", "%s", feed->name);
        count_cell(grid, feed->last_hour);
        count_cell(grid, feed->held);
        moment_cell(grid, feed->last_arrival);
    }
    page_section(page, BLOCK_SECTION, "Feeds", grid, NULL);
}

static void put_products(page_t *page, const lab_status_t *status, enum track_kind track)
{
    struct grid *grid =
        grid_with("Product", (const char *[]){ "Health", "Waiting", "Last answer (UTC)", NULL });

    for (guint i = 0; i < status->products->len; i++) {
        const struct product_standing *each =
            &g_array_index(status->products, struct product_standing, i);

        if (each->product->track != track)
            continue;
        grid_text(grid, each->product->name);
        if (each->status.last_answer_at || each->status.backlog) {
            grid_link(grid, "product", "%s", each->product->name);
            grid_link(grid, "run", "%s", status->run);
        }
        if (each->status.failing)
            grid_detail(grid, "%s", each->status.last_error);
        grid_text(grid, product_health(&each->status));
        grid_tone(grid, each->status.failing          ? TONE_RED
                        : each->status.last_answer_at ? TONE_GREEN
                                                      : TONE_PLAIN);
        count_cell(grid, each->status.backlog);
        if (each->status.backlog) {
            grid_link(grid, "product", "%s", each->product->name);
            grid_link(grid, "run", "%s", status->run);
            grid_link(grid, "outcome", "pending");
        }
        moment_cell(grid, each->status.last_answer_at);
    }
    page_section(page, BLOCK_SECTION, track == TRACK_FULL ? "Full solutions" : "Partial solutions",
                 grid, NULL);
}

static void report_cells(struct grid *grid, const char *term, const char *name,
                         const bool has_track[TRACK_COUNT])
{
    static const char *const paths[] = { "/report/full", "/report/partial" };

    for (enum track_kind track = 0; track < TRACK_COUNT; track++) {
        grid_text(grid, has_track[track] ? "report" : "");
        grid_view(grid, paths[track]);
        grid_link(grid, term, "%s", name);
    }
}

static uint64_t count_covered(txn_t *txn, const run_t *run)
{
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    struct mail_row row;
    uint64_t count = 0;

    for (mail_id mail; mail_scan_next(scan, &mail, &row);)
        count += run_covers(run, mail, &row);
    return count;
}

/* From what its runner noted last, since counting the trials would take long in a large lab. */
static void put_run(struct grid *grid, txn_t *txn, const run_t *run, bool is_running)
{
    g_autoptr(GPtrArray) entries = entries_of_run(txn, run);
    bool has_track[TRACK_COUNT] = { false }, is_noted = false;
    uint64_t waiting = 0;

    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];
        struct product_status status = status_get(txn, run->number, entry->product);

        has_track[entry->track] = true;
        is_noted |= status.backlog || status.last_answer_at || status.last_error_at;
        waiting += entry->abandoned ? 0 : status.backlog;
    }

    uint64_t trials =
        is_running && is_noted && !run->live ? count_covered(txn, run) * entries->len : 0;

    grid_text(grid, run->name);
    grid_detail(grid, "%s, begun %s", figure_counted(entries->len, "product").str,
                figure_day(run->created).str);
    grid_graphic(grid, trials > 0 ? strip_bar(trials - MIN(waiting, trials), trials) : NULL);
    grid_text(grid, is_running ? "running" : waiting > 0 ? "unfinished" : "ended");
    grid_tone(grid, is_running ? TONE_GREEN : waiting > 0 ? TONE_YELLOW : TONE_PLAIN);
    count_cell(grid, waiting);
    report_cells(grid, "run", run->name, has_track);
}

static void put_runs(page_t *page, txn_t *txn, bool has_runner)
{
    struct grid *grid = grid_new(GRID_RECORDS);
    g_autoptr(GPtrArray) runs = run_list(txn);

    grid_column(grid, COLUMN_TEXT, "Run");
    grid_column(grid, COLUMN_GRAPHIC, "");
    number_columns(grid, (const char *[]){ "State", "Trials waiting", "Full", "Partial", NULL });

    for (guint i = runs->len; i-- > 0;) {
        const run_t *run = runs->pdata[i];

        put_run(grid, txn, run, has_runner && run->number == run_current(txn));
    }
    page_section(page, BLOCK_SECTION, "Runs", grid, NULL);
}

bool view_progress(visit_t *visit, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autoptr(run_t) run = run_official(txn, NULL, NULL, NULL);
    g_auto(lab_status_t) status = lab_status_read(txn, lab_settings(visit->lab), run,
                                                  store_has_runner(lab_store(visit->lab)));
    page_t *page = page_begin_in_console(visit->out, "");

    put_runs(page, txn, status.running);
    for (enum track_kind track = 0; track < TRACK_COUNT; track++)
        put_products(page, &status, track);
    put_feeds(page, status.feeds);
    page_end(page);
    return txn_check(txn, error);
}

static bool is_closed(txn_t *txn, const struct period *period)
{
    g_autofree struct closing *closing = closing_find(txn, period->name);

    return closing != NULL;
}

static void put_calendar(visit_t *visit, txn_t *txn, bool has_run)
{
    const struct calendar *calendar = lab_settings(visit->lab)->calendar;
    struct grid *grid = grid_with(
        "Name", (const char *[]){ "State", "First day", "Last day", "Full", "Partial", NULL });
    const struct period *period;
    usec_t now = wall_now();

    for (size_t i = 0; (period = calendar_entry(calendar, i)); i++) {
        bool is_official = period->kind == PERIOD_OFFICIAL;
        bool has_report = is_official && has_run && period->from <= now;

        grid_text(grid, period->name ? period->name : "");
        grid_detail(grid, "%s", period_kind_name(period->kind));
        grid_text(grid, is_official && is_closed(txn, period) ? "closed"
                        : now < period->from                  ? "to come"
                        : now < period->to                    ? "now"
                                                              : "over");
        grid_tone(grid, period_holds(period, now) ? TONE_GREEN : TONE_PLAIN);
        grid_text(grid, figure_day(period->from).str);
        grid_text(grid, figure_day(period->to - 1).str);
        report_cells(grid, "period", period->name ? period->name : "",
                     (bool[]){ has_report, has_report });
    }

    page_t *page = page_begin_in_console(visit->out, "");

    page_section(page, BLOCK_SECTION, "Calendar", grid, NULL);
    page_end(page);
}

static void put_task(GString *out, const char *url, uint64_t count, const char *noun,
                     const char *what)
{
    if (count > 0)
        put(out, "<a class=\"task\" href=\"%s\"><b>%s</b>%s</a>\n", url,
            figure_counted(count, noun).str, what);
}

static void put_unclosed(GString *out, txn_t *txn, const struct calendar *calendar)
{
    const struct period *period;

    for (size_t i = 0; (period = calendar_entry(calendar, i)); i++) {
        if (period->kind != PERIOD_OFFICIAL || period->to > wall_now() || is_closed(txn, period))
            continue;

        g_autofree char *url = url_of("/review", "", "period", period->name);

        put(out,
            "<a class=\"task\" href=\"%s\"><b>%s</b>is over: review it, then spamlab period "
            "close</a>\n",
            url, period->name);
    }
}

static bool put_tasks(visit_t *visit, txn_t *txn, bool has_run, GError **error)
{
    g_autoptr(GArray) doubts =
        lab_doubts(visit->lab, &(struct query){ .latest = DOUBTS_AMONG }, error);
    g_autoptr(GPtrArray) disputes = disputes_all(txn);
    g_autoptr(GArray) damage = damage_list(txn);
    g_autofree char *among =
        g_strdup_printf("to review, among the latest %s mails", figure_count(DOUBTS_AMONG).str);
    g_autoptr(GString) tasks = g_string_new(NULL);
    uint64_t open = 0;

    if (!doubts)
        return false;
    for (guint i = 0; i < disputes->len; i++)
        open += ((const struct dispute *)disputes->pdata[i])->state == DISPUTE_OPEN;
    put_task(tasks, "/review", doubts->len, "doubtful label",
             mail_last(txn) > DOUBTS_AMONG ? among : "to review");
    put_task(tasks, "/disputes", open, "dispute", "to decide");
    if (has_run)
        put_unclosed(tasks, txn, lab_settings(visit->lab)->calendar);
    g_string_append_printf(
        visit->out, "<div class=\"tasks\">%s</div>\n",
        tasks->len > 0 || !has_run ? tasks->str : "<p class=\"note\">Nothing waits for you.</p>");
    if (damage->len > 0)
        put(visit->out,
            "<p class=\"warning\">Damaged, and set aside: %s. See spamlab status.</p>\n",
            figure_counted(damage->len, "mail").str);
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

static void put_first_steps(visit_t *visit, txn_t *txn)
{
    GString *out = visit->out;

    put(out, "<section><h2>What to do next</h2>\n<ol class=\"steps\">\n");
    put_step(out, mail_last(txn) > 0, "Bring in mail",
             "The lab needs some spam and some legitimate mail, and must know which is which.",
             "spamlab import --category ham inbox.mbox\nspamlab import --category spam junk.mbox");
    put_step(out, lab_settings(visit->lab)->products->len > 0, "Name the products",
             "Add filters or lists to " SETTINGS_FILE ". Most have a preset.",
             "spamlab presets\nspamlab check");
    put_step(out, false, "Run the test",
             "This page follows the run, and the reports fill as it goes.", "spamlab run");
    put(out, "</ol></section>\n");
}

bool view_overview(visit_t *visit, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(visit->lab));
    g_autoptr(GPtrArray) runs = run_list(txn);
    g_autofree char *folder = g_canonicalize_filename(visit->console->folder, NULL);
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *note = g_strdup_printf("The lab \"%s\". Decisions are recorded as %s's.", name,
                                            visit->console->who);

    put_heading(visit, "Overview", note);
    if (!put_tasks(visit, txn, runs->len > 0, error))
        return false;
    if (runs->len == 0)
        put_first_steps(visit, txn);
    put(visit->out, "<div data-live=\"/progress\">\n");
    if (!view_progress(visit, error))
        return false;
    put(visit->out, "</div>\n");
    put_calendar(visit, txn, runs->len > 0);
    return txn_finish(txn, error);
}
