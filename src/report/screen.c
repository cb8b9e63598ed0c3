/* screen.c - a report on one screen: the finding, the ranking, its limits and the next step. */
#include "report/formats.h"

#include "base/text.h"
#include "base/wording.h"
#include "report/sections.h"

enum {
    SCREEN_LINES = 60,
    SCREEN_PRODUCTS = 3,
    LINES_FOR_A_PRODUCT = 6, /* for each further one: its row, and a group's finding */
    MOST_LIMITS = 8,
    FEW_LIMITS = 3,
};

/* What a screen gives up to fit, in this order. */
enum fullness {
    WITH_AWARDS_EXPLAINED,
    WITH_WHOLE_FINDING, /* and the lab's note */
    WITH_LEAD_ALONE,
};

struct screen {
    const assessment_t *assessment;
    const struct report_options *options;
    const char *title;
    struct step step;
    const GPtrArray *limits; /* of struct warning, the gravest first */

    enum fullness fullness;
    guint told; /* the limits that are given whole; the others are counted and named */
};

/* 0 where it takes a conclusion away, 2 where it only says how far the figures carry, else 1. */
static int mildness(const struct warning *warning, const fairness_t *fairness)
{
    static const char *const grave[] = { "no_products",    "no_mail",           "one_sided",
                                         "period_changed", "unreliable",        "unhealthy",
                                         "marked_nothing", "marked_everything", "nothing_to_ask",
                                         "listed_nothing", "listed_everything", "shared_catches",
                                         "voted",          "other_mail",        NULL };
    static const char *const mild[] = { "not_recorded", "no_scanned_if", "late",     "item_limit",
                                        "items_aside",  "own_daemon",    "left_out", NULL };

    if (words_find(grave, warning->code) >= 0 || fairness_failed(fairness, warning->code))
        return 0;
    return words_find(mild, warning->code) >= 0 ? 2 : 1;
}

static int gravest_first(const void *a, const void *b, void *fairness)
{
    return mildness(*(struct warning *const *)a, fairness) -
           mildness(*(struct warning *const *)b, fairness);
}

/* The warnings, and those remarks of the other sections that bear on a conclusion too. */
static GPtrArray *limits_find(const assessment_t *assessment, GPtrArray *warnings)
{
    const scope_t *scope = assessment->scope;
    g_autofree char *left_out = left_out_describe(scope);

    for (guint i = 0; i < assessment->products->len && scope->counts[STANDING_SCORED] > 0; i++) {
        if (scope->track == TRACK_FULL)
            warn_of_conditions(warnings, assessment->products->pdata[i], scope_is_official(scope));
        if (!scope->of_items)
            warn_of_causes(warnings, assessment->products->pdata[i]);
    }
    if (scope->of_items)
        warn(warnings, "items", NULL, ITEMS_ARE_NOT_MAIL);
    if (*left_out)
        warn(warnings, "left_out", NULL, "Left out of every figure: %s.", left_out);
    g_ptr_array_sort_with_data(warnings, gravest_first, assessment->fairness);
    return warnings_joined(warnings, scope);
}

static void put_findings(page_t *page, const struct screen *screen)
{
    const GPtrArray *rankings = screen->assessment->rankings;
    guint ranked = 0;

    for (guint i = 0; i < rankings->len; i++) {
        const struct ranking *ranking = rankings->pdata[i];

        section_finding(page, ranking, rankings->len > 1, screen->fullness != WITH_LEAD_ALONE);
        ranked += ranking->ranked;
    }
    for (guint i = 0; ranked > 0 && i < rankings->len; i++) {
        const struct ranking *ranking = rankings->pdata[i];

        if (ranking->ranked == 0 && !ranking->allowlist)
            page_put(page, BLOCK_TEXT, "Group %s: No product has a rank.", ranking->group);
    }
    if (ranked == 0)
        page_put(page, BLOCK_TEXT, "No product has a rank here, so there is no finding.");
}

/* The groups share one table, which is shorter than one for each. */
static void put_ranking(page_t *page, const assessment_t *assessment)
{
    const scope_t *scope = assessment->scope;
    bool has_groups = assessment->rankings->len > 1;
    bool has_awards = scope->track == TRACK_FULL && scope_is_official(scope);
    struct grid *grid = ranking_grid(), *vouching = vouching_grid();

    if (has_groups || has_awards)
        grid_column(grid, COLUMN_TEXT, has_groups ? "Group" : "Award");
    for (guint r = 0; r < assessment->rankings->len; r++) {
        const struct ranking *ranking = assessment->rankings->pdata[r];

        for (guint i = 0; i < ranking->products->len; i++) {
            if (ranking->allowlist) {
                vouching_cells(vouching, ranking->products->pdata[i]);
                continue;
            }
            ranking_cells(grid, ranking->products->pdata[i]);
            if (has_groups)
                grid_text(grid, ranking->group);
            else if (has_awards)
                award_cell(grid, ranking->products->pdata[i]);
        }
    }
    page_put(page, BLOCK_SECTION, "Ranking");
    page_grid(page, grid);
    page_grid(page, vouching);
    section_ranking_note(page, scope->method);
}

static void put_limits(page_t *page, const struct screen *screen)
{
    const GPtrArray *limits = screen->limits;
    g_autoptr(GPtrArray) codes = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    guint told = 0;

    if (limits->len > 0)
        page_put(page, BLOCK_SECTION, "What limits this");
    for (guint i = 0; i < limits->len; i++) {
        const struct warning *limit = limits->pdata[i];
        /* That one is about awards alone. */
        bool matters = scope_is_official(screen->assessment->scope) ||
                       !g_str_equal(limit->code, "too_little_ham");

        if (matters && told < screen->told) {
            page_put(page, BLOCK_WARNING, "%s", limit->text);
            told++;
        } else if (!g_ptr_array_find_with_equal_func(codes, limit->code, g_str_equal, NULL)) {
            g_ptr_array_add(codes, (char *)limit->code);
        }
    }

    g_autofree char *names = g_strjoinv(", ", (char **)codes->pdata);

    if (told < limits->len)
        page_put(page, screen->options->console ? BLOCK_NOTE : BLOCK_WARNING,
                 worded("--all has %u more: %s.", "The whole report has %u more."),
                 limits->len - told, names);
}

static void screen_draw(GString *out, const struct screen *screen)
{
    const assessment_t *assessment = screen->assessment;
    const struct report_options *options = screen->options;
    const scope_t *scope = assessment->scope;
    const char *note = provenance_note(scope);
    bool owes_note = note && screen->fullness == WITH_LEAD_ALONE;
    page_t *page = section_opening(out, scope, options, screen->title, owes_note ? NULL : note);

    put_findings(page, screen);
    for (guint i = 0; i < assessment->rankings->len; i++)
        section_plot(page, BLOCK_SECTION, assessment->rankings->pdata[i], NULL);
    if (assessment->products->len > 0)
        put_ranking(page, assessment);
    put_limits(page, screen);
    if (screen->fullness == WITH_AWARDS_EXPLAINED && assessment->products->len > 0)
        section_awards_explained(page, assessment->rankings->pdata[0]);
    if (screen->step.text) {
        page_put(page, BLOCK_SECTION, "Next step");
        page_put(page, BLOCK_TEXT, "%s", screen->step.text);
    }
    if (screen->step.url && options->console)
        page_link(page, screen->step.url, "Go there");
    else if (screen->step.command && !options->console)
        page_put(page, BLOCK_LINE, "%s", screen->step.command);
    if (options->closing && !options->closing_changed)
        page_put(page, BLOCK_NOTE, "%s", options->closing);
    if (!options->console)
        page_put(page, BLOCK_NOTE, "--all gives every section%s.%s",
                 owes_note ? ", and the lab's note" : "",
                 scope_is_official(scope) ? " " DISCLAIMER : "");
    page_end(page);
}

/* False if there is nothing left to give up. */
static bool screen_shorten(struct screen *screen)
{
    if (screen->fullness == WITH_AWARDS_EXPLAINED) {
        screen->fullness = WITH_WHOLE_FINDING;
    } else if (screen->fullness == WITH_WHOLE_FINDING && screen->told <= FEW_LIMITS) {
        screen->fullness = WITH_LEAD_ALONE;
        screen->told = MOST_LIMITS;
    } else if (screen->told > 0) {
        screen->told--;
    } else {
        return false;
    }
    return true;
}

static guint lines_in(const char *text)
{
    guint lines = 0;

    for (; *text != '\0'; text++)
        lines += *text == '\n';
    return lines;
}

void screen_write(GString *out, const assessment_t *assessment, GPtrArray *warnings,
                  const struct report_options *options, const char *title)
{
    const scope_t *scope = assessment->scope;
    g_autoptr(GPtrArray) limits = limits_find(assessment, warnings);
    struct step step =
        scope->public_only ? (struct step){ 0 } : next_step(assessment, warnings, options->query);
    guint further = MAX(assessment->products->len, SCREEN_PRODUCTS) - SCREEN_PRODUCTS;
    bool has_awards = scope->track == TRACK_FULL && scope_is_official(scope);
    struct screen screen = { assessment,
                             options,
                             title,
                             step,
                             limits,
                             .fullness = has_awards ? WITH_AWARDS_EXPLAINED : WITH_WHOLE_FINDING,
                             .told = MOST_LIMITS };
    gsize start = out->len;

    /* The console has the whole report one click away. */
    if (options->console) {
        screen.fullness = WITH_LEAD_ALONE;
        screen.told = FEW_LIMITS;
    }
    do
        screen_draw(g_string_truncate(out, start), &screen);
    while (!options->console &&
           lines_in(out->str + start) > SCREEN_LINES + further * LINES_FOR_A_PRODUCT &&
           screen_shorten(&screen));
    g_free(step.command);
    g_free(step.url);
}
