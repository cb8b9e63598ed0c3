/* review.c - the page of one track in one period, and the front page, which shows the latest. */
#include "report/site/parts.h"

#include <math.h>

static struct estimate estimate_of(json_object *slice, const char *key)
{
    json_object *bounds = json_object_object_get(member(slice, "intervals"), key);

    if (!bounds)
        return (struct estimate){ member_number(slice, key), NAN, NAN };
    return (struct estimate){ member_number(slice, key),
                              json_object_get_double(json_object_array_get_idx(bounds, 0)),
                              json_object_get_double(json_object_array_get_idx(bounds, 1)) };
}

void showing_columns(struct grid *grid, enum track_kind track)
{
    number_columns(grid, "Rank", NULL);
    score_columns(grid);
    if (track == TRACK_FULL)
        number_columns(grid, "Award", NULL);
}

void showing_cells(struct website *site, struct grid *grid, const struct showing *showing)
{
    json_object *figures = showing->figures;
    uint64_t rank = member_count(figures, "rank");

    grid_text(grid, rank > 0 ? site_text(site, "%u", (unsigned)rank) : "not ranked");
    if (!json_object_get_boolean(member(figures, "reliable")))
        grid_detail(grid, "unreliable");
    score_cells(grid,
                &(struct score_estimates){ estimate_of(figures, "catch_rate"),
                                           estimate_of(figures, "fp_rate"),
                                           estimate_of(figures, "final_score") },
                AS_OFFICIAL);
    if (showing->review->track == TRACK_FULL) {
        grid_text(grid, showing->award ? showing->award : "none");
        grid_tone(grid, showing->award ? TONE_AWARD : TONE_FAINT);
    }
}

void put_badges(page_t *page, GString *out, const GPtrArray *showings)
{
    bool any = false;

    for (guint i = 0; i < showings->len; i++) {
        const struct showing *showing = showings->pdata[i];

        if (!showing->badge)
            continue;
        if (!any)
            page_put(page, BLOCK_SECTION, "Awards");
        any = true;
        markup_printf(out,
                      "<a class=\"badge\" href=\"%s\"><img src=\"%s\" alt=\"%s: %s, %s\"></a>\n",
                      showing->badge, showing->badge, showing->title, showing->award,
                      showing->review->closing->period);
    }
}

/* Warnings and findings use the short name, so that is shown too. */
static void product_cell(struct grid *grid, const struct showing *showing)
{
    const char *name = member_text(showing->figures, "name");
    const char *vendor = showing->vendor ? showing->vendor : "";

    link_cell(grid, showing->page, showing->title);
    if (!g_str_equal(name, showing->title))
        grid_detail(grid, "%s%s%s", vendor, *vendor ? " · " : "", name);
    else if (*vendor)
        grid_detail(grid, "%s", vendor);
}

/* group is NULL in the full track; about is the part of the report that ranks it. */
static void put_ranking(struct website *site, page_t *page, const struct review *review,
                        const char *group, json_object *about)
{
    struct grid *grid = products_grid();

    showing_columns(grid, review->track);
    for (guint i = 0; i < review->showings->len; i++) {
        const struct showing *showing = review->showings->pdata[i];

        if (g_strcmp0(group, member_text(showing->figures, "group")) != 0)
            continue;
        product_cell(grid, showing);
        showing_cells(site, grid, showing);
    }
    page_put(page, BLOCK_SECTION, "%s%s", group ? "Group: " : "Results", group ? group : "");
    page_grid(page, grid);
    page_put(page, BLOCK_NOTE, "The small figures are 95 %% confidence intervals.");
    if (member(about, "finding"))
        page_put(page, BLOCK_TEXT, "%s", member_text(about, "finding"));
}

static void put_closed_again(struct website *site, page_t *page, const struct review *review)
{
    g_autoptr(GPtrArray) closings = closings_of(site->txn, review->closing->period);

    for (guint i = 1; i < closings->len; i++) {
        const struct closing *before = closings->pdata[i - 1], *again = closings->pdata[i];

        page_put(page, BLOCK_WARNING,
                 "%s was closed again on %s, replacing the results of %s. %s%s", again->period,
                 figure_day(again->closed.when).str, figure_day(before->closed.when).str,
                 again->closed.reason ? "The reason: " : "",
                 again->closed.reason ? again->closed.reason : "");
    }
}

static void put_warnings(page_t *page, const struct review *review)
{
    json_object *warnings = member(review->report, "warnings");
    size_t count = json_object_array_length(warnings);
    g_autofree bool *given = g_new0(bool, count);

    if (count > 0)
        page_put(page, BLOCK_SECTION, "Keep in mind");
    for (size_t i = 0; i < count; i++) {
        const char *text = member_text(json_object_array_get_idx(warnings, i), "text");
        g_autoptr(GString) names = g_string_new(NULL);

        if (given[i])
            continue;
        for (size_t j = i; j < count; j++) {
            json_object *other = json_object_array_get_idx(warnings, j);

            if (g_strcmp0(text, member_text(other, "text")) != 0)
                continue;
            given[j] = true;
            if (member(other, "product"))
                g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                       member_text(other, "product"));
        }
        page_put(page, BLOCK_WARNING, "%s%s%s", names->str, names->len > 0 ? ": " : "", text);
    }
}

/* All that no reader of the figures should miss. */
static void put_essentials(struct website *site, page_t *page, GString *out,
                           const struct review *review)
{
    json_object *groups = member(review->report, "groups");

    if (member(review->report, "method.note"))
        page_put(page, BLOCK_TEXT, "%s", member_text(review->report, "method.note"));
    put_closed_again(site, page, review);
    if (groups) {
        json_object_object_foreach(groups, group, about)
            put_ranking(site, page, review, group, about);
    } else {
        put_ranking(site, page, review, NULL, review->report);
    }
    put_badges(page, out, review->showings);
    put_warnings(page, review);
}

static void put_categories(struct website *site, page_t *page, const struct review *review)
{
    struct grid *grid = products_grid();
    json_object *mail = member(review->report, "mail.categories");

    for (int c = 0; c < CATEGORY_COUNT; c++)
        if (member_count(mail, category_words[c]) > 0)
            number_columns(
                grid,
                site_text(site, "%c%s", g_ascii_toupper(*category_words[c]), category_words[c] + 1),
                NULL);
    for (guint i = 0; i < review->showings->len; i++) {
        const struct showing *showing = review->showings->pdata[i];

        grid_text(grid, showing->title);
        for (int c = 0; c < CATEGORY_COUNT; c++) {
            json_object *count = member(member(showing->figures, "categories"), category_words[c]);
            uint64_t blocked = member_count(count, "blocked"), total = member_count(count, "total");

            if (member_count(mail, category_words[c]) == 0)
                continue;
            grid_text(grid,
                      figure_percent(total > 0 ? 100 * (double)blocked / (double)total : NAN).str);
            grid_detail(grid, "%s of %s", figure_count(blocked).str, figure_count(total).str);
        }
    }
    page_section(page, BLOCK_SECTION, "Mail blocked, by kind", grid,
                 "Ham and newsletters should pass. All other kinds should be blocked.");
}

static void put_speed(page_t *page, const struct review *review)
{
    struct grid *grid = products_grid();

    number_columns(grid, "10 % of ham", "50 %", "95 %", "98 %", NULL);
    for (guint i = 0; i < review->showings->len; i++) {
        const struct showing *showing = review->showings->pdata[i];
        json_object *delay = member(showing->figures, "delay");

        if (!delay)
            continue;
        grid_text(grid, showing->title);
        for (int p = 0; p < PERCENTILE_COUNT; p++) {
            const char *colour = member_text(member(delay, percentile_names[p]), "colour");

            grid_text(grid, colour);
            for (int c = COLOUR_GREEN; c <= COLOUR_RED; c++)
                if (g_str_equal(colour, colour_names[c]))
                    grid_tone(grid, TONE_GREEN + c);
        }
    }
    page_section(page, BLOCK_SECTION, "Speed", grid,
                 "How soon that share of the ham was delivered, from green, the fastest, to red.");
}

static void put_record(struct website *site, page_t *page, GString *out,
                       const struct review *review)
{
    struct grid *facts = grid_new(GRID_FACTS);
    const char *closing = member_text(review->report, "method.closing");

    grid_fact(facts, "Closing", "%s", closing ? closing : "");
    grid_fact(facts, "Rules", "%s", member_text(review->report, "rules"));
    grid_fact(facts, "Rules digest", "%s", member_text(review->report, "method.rules_digest"));
    grid_fact(facts, "Settings digest", "%s",
              member_text(review->report, "method.settings_digest"));
    page_section(page, BLOCK_SECTION, "The record", facts, NULL);
    g_string_append(out, "<p class=\"actions\">");
    if (!review->is_redacted)
        markup_printf(out,
                      "<a href=\"%s\">The report in detail</a> "
                      "<a href=\"%s.csv\">Figures as CSV</a> ",
                      site_text(site, "%s_report.html", review->stem), review->stem);
    markup_printf(out, "<a href=\"%s.json\">Figures as JSON</a></p>\n", review->stem);
}

static const char *summary(struct website *site, const struct review *review)
{
    return site_text(
        site, "%s on %s, from %s.",
        figure_counted(review->showings->len,
                       review->track == TRACK_FULL ? "full solution" : "partial solution")
            .str,
        figure_counted(member_count(review->report, "mail.scored"), "mail").str, review->dates);
}

/* The links to each review of the same period; that of the page itself is marked. */
static void put_tracks(const struct website *site, GString *out, const struct closing *closing,
                       const struct review *current)
{
    g_string_append(out, "<p class=\"actions\">");
    for (guint i = 0; i < site->reviews->len; i++) {
        const struct review *review = site->reviews->pdata[i];

        if (review->closing == closing)
            markup_printf(out, "<a href=\"%s.html\" aria-current=\"%s\">%s</a> ", review->stem,
                          review == current ? "page" : "false", track_titles[review->track]);
    }
    g_string_append(out, "</p>\n");
}

void write_review(struct website *site, const struct review *review)
{
    GString *out = site_file(site, site_text(site, "%s.html", review->stem));
    page_t *page = frame_begin(
        site, out, site_text(site, "%s: %s", review->closing->period, track_titles[review->track]),
        summary(site, review));

    put_tracks(site, out, review->closing, review);
    if (review->track == TRACK_PARTIAL)
        page_put(page, BLOCK_TEXT,
                 "A partial solution sees only a part of each mail, such as its sending IP or "
                 "its links. It is ranked among those that see the same, and gets no award.");
    put_essentials(site, page, out, review);
    put_categories(site, page, review);
    put_speed(page, review);
    put_record(site, page, out, review);
    frame_end(site, out, page);
}

static void put_periods(struct website *site, GString *out)
{
    const struct closing *last = NULL;

    g_string_append(out, "<section id=\"periods\"><h2>All periods</h2>\n");
    for (guint i = 0; i < site->reviews->len; i++) {
        const struct review *review = site->reviews->pdata[i];

        if (review->closing == last)
            continue;
        last = review->closing;
        markup_printf(out, "<div class=\"period\"><p><b>%s</b><small>%s</small></p>", last->period,
                      review->dates);
        put_tracks(site, out, last, NULL);
        g_string_append(out, "</div>\n");
    }
    g_string_append(out, "</section>\n");
}

static void put_products(const struct website *site, GString *out)
{
    g_string_append(out, "<section id=\"products\"><h2>All products</h2>\n");
    for (enum track_kind track = 0; track < TRACK_COUNT; track++) {
        g_autoptr(GString) links = g_string_new(NULL);

        for (guint i = 0; i < site->histories->len; i++) {
            const struct showing *latest = ((const GPtrArray *)site->histories->pdata[i])->pdata[0];

            if (latest->review->track == track)
                markup_printf(links, "<a href=\"%s\">%s</a> ", latest->page, latest->title);
        }
        if (links->len > 0)
            g_string_append_printf(out, "<h3>%s</h3>\n<p class=\"actions\">%s</p>\n",
                                   track_titles[track], links->str);
    }
    g_string_append(out, "</section>\n");
}

void write_front(struct website *site)
{
    const struct review *latest = site->reviews->pdata[0];
    GString *out = site_file(site, "index.html");
    page_t *page =
        frame_begin(site, out, site_text(site, "Latest results: %s", latest->closing->period),
                    summary(site, latest));

    put_tracks(site, out, latest->closing, NULL);
    put_essentials(site, page, out, latest);
    page_end(page);
    put_periods(site, out);
    put_products(site, out);
    frame_end(site, out, page_begin(out, PAGE_HTML));
}
