/* hits.c - what each of a filter's rules hit and decided, in any format. */

#include "base/wording.h"
#include "page/csv.h"
#include "report/advice/advice.h"
#include "report/figure.h"
#include "report/sections.h"
#include "score/mail_set.h"

#include <math.h>

enum {
    BLAMED_ON_PAGE = 5,
    BLAMED_IN_JSON = 20,
    /* A page shows an overlap of so many mails, if it is this percentage of each rule's hits. */
    LEAST_OVERLAP = 3,
    LEAST_OVERLAP_SHARE = 50,
};

/* By whether the mail was blocked, and by its side. */
static const char *const decided_keys[2][SIDE_COUNT] = {
    { "decided_misses", "decided_passes" },
    { "decided_catches", "decided_false_positives" },
};

static const struct overlap *overlaps_of(const rule_table_t *table, const struct overlap *all,
                                         const struct rule *rule)
{
    return &all[(rule - rule_at(table, 0)) * OVERLAPS_KEPT];
}

static double share_of(const struct overlap *overlap, const struct rule *rule)
{
    return 100 * (double)(overlap->both[SIDE_SPAM] + overlap->both[SIDE_LEGITIMATE]) /
           (double)(rule->hits[SIDE_SPAM] + rule->hits[SIDE_LEGITIMATE]);
}

/* NAN unless they are always the same. */
static double fixed_points(const struct rule *rule)
{
    return rule->least == rule->most ? (double)milli_of(rule->least) / MILLI : NAN;
}

static void points_cell(struct grid *grid, const struct rule *rule)
{
    if (isnan(rule->least))
        grid_text(grid, "n/a");
    else if (rule->least == rule->most)
        grid_text(grid, figure_threshold(score_widened(rule->least)).str);
    else
        grid_printf(grid, "%.3g to %.3g", rule->least, rule->most);
}

static void link_hits(struct grid *grid, const rule_table_t *table, const struct rule *rule,
                      enum side side, bool misjudged)
{
    (misjudged ? link_mistakes : link_trials)(grid, table->results, side_categories(side));
    grid_link(grid, "rule", "%s", rule->name);
}

static void decided_cell(struct grid *grid, const rule_table_t *table, const struct rule *rule,
                         enum side side)
{
    if (rule->is_open[true]) {
        grid_text(grid, "n/a");
        return;
    }
    count_cell(grid, rule->decided[true][side]);
    link_blocked(grid, table->results, side_categories(side));
    grid_link(grid, "rule", "%s", rule->name);
    grid_link(grid, "decided", "yes");
}

static void rule_row(struct grid *grid, const rule_table_t *table, const struct rule *rule)
{
    double spam_share = rule_spam_share(table, rule);

    grid_text(grid, rule->name);
    link_trials(grid, table->results, NULL);
    grid_link(grid, "rule", "%s", rule->name);
    points_cell(grid, rule);
    for (int side = 0; side < SIDE_COUNT; side++) {
        count_cell(grid, rule->hits[side]);
        link_hits(grid, table, rule, side, false);
    }
    if (isnan(spam_share))
        grid_text(grid, "n/a");
    else
        grid_printf(grid, "%.2f", spam_share);
    count_cell(grid, rule->wrong[SIDE_LEGITIMATE]);
    link_hits(grid, table, rule, SIDE_LEGITIMATE, true);
    decided_cell(grid, table, rule, SIDE_LEGITIMATE);
    decided_cell(grid, table, rule, SIDE_SPAM);
}

static void put_overlaps(page_t *page, const rule_table_t *table, const GPtrArray *rules,
                         const struct overlap *overlaps)
{
    struct grid *grid = grid_new(GRID_RECORDS);

    grid_column(grid, COLUMN_TEXT, "Rule");
    grid_column(grid, COLUMN_TEXT, "Most like");
    number_columns(grid, "Spam", "Legitimate", "Shared", NULL);
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = rules->pdata[i];
        const struct overlap *closest = overlaps_of(table, overlaps, rule);
        const struct rule *other = closest->other;

        if (closest->both[SIDE_SPAM] + closest->both[SIDE_LEGITIMATE] < LEAST_OVERLAP ||
            fmin(share_of(closest, rule), share_of(closest, other)) < LEAST_OVERLAP_SHARE)
            continue;
        grid_text(grid, rule->name);
        grid_text(grid, other->name);
        count_cell(grid, closest->both[SIDE_SPAM]);
        count_cell(grid, closest->both[SIDE_LEGITIMATE]);
        grid_printf(grid, "%.0f/%.0f %%", floor(share_of(closest, rule)),
                    floor(share_of(closest, other)));
    }
    page_section(page, BLOCK_SECTION, "Rules that overlap", grid,
                 "The mails that both rules hit, and what share those are of the first one's hits "
                 "and of the second one's. Two such rules may count one fact twice.");
}

/* For rules with negative points. */
static void put_reprieves(page_t *page, const GPtrArray *rules)
{
    struct grid *grid = grid_new(GRID_RECORDS);

    grid_column(grid, COLUMN_TEXT, "Rule");
    number_columns(grid, "Points", "Legitimate saved", "Spam let through", NULL);
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = rules->pdata[i];
        const uint64_t *passes = rule->decided[false];

        if (!rule->is_open[false] && passes[SIDE_SPAM] + passes[SIDE_LEGITIMATE] > 0) {
            grid_text(grid, rule->name);
            points_cell(grid, rule);
            count_cell(grid, passes[SIDE_LEGITIMATE]);
            count_cell(grid, passes[SIDE_SPAM]);
        }
    }
    page_section(page, BLOCK_SECTION, "Rules that let mail pass", grid,
                 "Without the rule, these mails would have been blocked.");
}

/* The first of the sorted rules, if it has a part in any false positive. */
static void put_worst(page_t *page, const rule_table_t *table, const struct rule *rule)
{
    uint64_t all = results_mistake_count(table->results, SIDE_LEGITIMATE);
    uint64_t decided = rule->decided[true][SIDE_LEGITIMATE];

    if (rule->most <= 0 || rule->wrong[SIDE_LEGITIMATE] == 0)
        return;
    page_put(
        page, BLOCK_TEXT, "The worst rule is %s: it %s %s, of %s in all.", rule->name,
        decided == 0          ? "is in"
        : rule->is_open[true] ? "decided at least"
                              : "decided",
        figure_counted(decided > 0 ? decided : rule->wrong[SIDE_LEGITIMATE], "false positive").str,
        figure_count(all).str);
}

static void write_page(page_t *page, const rule_table_t *table, const GPtrArray *rules,
                       const struct overlap *overlaps)
{
    g_autofree char *threshold = cutoff_describe(&table->cutoff, table->results->name);
    struct grid *grid = grid_new(GRID_RECORDS);

    if (rules->len > 0)
        put_worst(page, table, rules->pdata[0]);
    page_put(page, BLOCK_TEXT, "%s It applied %s to %s spam and %s legitimate mails.", threshold,
             figure_counted(rules->len, "rule").str, figure_count(table->named[SIDE_SPAM]).str,
             figure_count(table->named[SIDE_LEGITIMATE]).str);
    page_put(
        page, BLOCK_NOTE,
        "S/O is 1 for a rule that hits only spam, and "
        "0.5 for one that hits both kinds at the same rate. A rule decided a verdict if the "
        "mail would have passed without its points; n/a means that the filter does not give them.");
    grid_column(grid, COLUMN_TEXT, "Rule");
    number_columns(grid, "Points", "Spam", "Legitimate", "S/O", "False positives",
                   "Of them decided", "Catches decided", NULL);

    for (guint i = 0; i < rules->len; i++)
        rule_row(grid, table, rules->pdata[i]);
    page_grid(page, grid);
    put_reprieves(page, rules);
    put_overlaps(page, table, rules, overlaps);
}

static void put_decided(json_object *object, const struct rule *rule, bool blocked, enum side side)
{
    if (rule->is_open[blocked])
        put_null(object, decided_keys[blocked][side]);
    else
        put_count(object, decided_keys[blocked][side], rule->decided[blocked][side]);
}

static void write_json(GString *out, const rule_table_t *table, const struct rule *rule,
                       const struct overlap *overlaps)
{
    json_object *object = json_object_new_object();

    put_text(object, "rule", rule->name);
    put_count(object, "spam", rule->hits[SIDE_SPAM]);
    put_count(object, "ham", rule->hits[SIDE_LEGITIMATE]);
    put_number(object, "s_o", rule_spam_share(table, rule));
    put_number(object, "points", fixed_points(rule));
    put_count(object, "false_positives", rule->wrong[SIDE_LEGITIMATE]);
    put_count(object, "misses", rule->wrong[SIDE_SPAM]);
    for (int blocked = 1; blocked >= 0; blocked--)
        for (int side = 0; side < SIDE_COUNT; side++)
            put_decided(object, rule, blocked, side);

    json_object *list = put_array(object, "overlaps");
    for (int i = 0; i < OVERLAPS_KEPT && overlaps[i].other; i++) {
        json_object *entry = put_object(list, NULL);

        put_text(entry, "rule", overlaps[i].other->name);
        put_count(entry, "spam", overlaps[i].both[SIDE_SPAM]);
        put_count(entry, "ham", overlaps[i].both[SIDE_LEGITIMATE]);
    }
    g_string_append_printf(out, "%s\n",
                           json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(object);
}

static void write_csv_header(GString *out)
{
    static const char *const titles[] = { "rule",  "spam",   "ham",
                                          "s_o",   "points", "false_positives",
                                          "misses" };

    g_string_append(out, CSV_BOM);
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        csv_text(out, titles[i]);
    for (int blocked = 1; blocked >= 0; blocked--)
        for (int side = 0; side < SIDE_COUNT; side++)
            csv_text(out, decided_keys[blocked][side]);
    csv_text(out, "overlaps");
    csv_end_row(out);
}

static void write_csv(GString *out, const rule_table_t *table, const struct rule *rule,
                      const struct overlap *closest)
{
    csv_text(out, rule->name);
    csv_count(out, rule->hits[SIDE_SPAM]);
    csv_count(out, rule->hits[SIDE_LEGITIMATE]);
    csv_number(out, rule_spam_share(table, rule));
    csv_number(out, fixed_points(rule));
    csv_count(out, rule->wrong[SIDE_LEGITIMATE]);
    csv_count(out, rule->wrong[SIDE_SPAM]);
    for (int blocked = 1; blocked >= 0; blocked--) {
        for (int side = 0; side < SIDE_COUNT; side++) {
            if (rule->is_open[blocked])
                csv_text(out, NULL);
            else
                csv_count(out, rule->decided[blocked][side]);
        }
    }
    csv_text(out, closest->other ? closest->other->name : NULL);
    csv_end_row(out);
}

void hits_write(GString *out, const rule_table_t *table, const GPtrArray *warnings,
                const struct report_options *options)
{
    g_autoptr(GPtrArray) rules = rule_table_sorted(table);
    g_autofree struct overlap *overlaps = rule_table_overlaps(table);

    if (advice_is_page(options)) {
        page_t *page = advice_page_begin(out, options, table->results->scope, warnings,
                                         "The rules of %s", table->results->name);

        write_page(page, table, rules, overlaps);
        page_end(page);
        return;
    }
    if (options->format == REPORT_CSV)
        write_csv_header(out);
    for (guint i = 0; i < rules->len; i++)
        (options->format == REPORT_CSV ? write_csv : write_json)(
            out, table, rules->pdata[i], overlaps_of(table, overlaps, rules->pdata[i]));
}

/* Only the false positives are read, so a report of a million mails hardly pays for this. */
static rule_table_t *rules_of_false_positives(const struct results *results)
{
    g_autofree uint64_t *mails = mail_set_new(results->scope);

    for (size_t w = 0; w < mail_set_words(results->scope); w++)
        mails[w] = results_side(results, SIDE_LEGITIMATE, w) & results->wrong[w];
    return rule_table_new(results, mails);
}

/* A rule that adds no points is not to blame. */
static GPtrArray *blamed_rules(const rule_table_t *table, guint most)
{
    GPtrArray *rules = rule_table_sorted(table);
    guint count = 0;

    while (count < MIN(most, rules->len) &&
           !(((const struct rule *)rules->pdata[count])->most <= 0))
        count++;
    g_ptr_array_set_size(rules, (gint)count);
    return rules;
}

void section_blamed_rules(page_t *page, enum block heading, const GPtrArray *products)
{
    struct grid *grid = products_grid();

    grid_column(grid, COLUMN_TEXT, "Rule");
    number_columns(grid, "Points", "False positives", "Of them decided", NULL);
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];

        if (results->scope->public_only)
            break;

        g_autoptr(rule_table_t) table = rules_of_false_positives(results);
        g_autoptr(GPtrArray) rules = blamed_rules(table, BLAMED_ON_PAGE);
        for (guint r = 0; r < rules->len; r++) {
            const struct rule *rule = rules->pdata[r];

            grid_text(grid, r == 0 ? results->name : "");
            grid_text(grid, rule->name);
            points_cell(grid, rule);
            count_cell(grid, rule->wrong[SIDE_LEGITIMATE]);
            link_hits(grid, table, rule, SIDE_LEGITIMATE, true);
            decided_cell(grid, table, rule, SIDE_LEGITIMATE);
        }
    }

    g_autofree char *note =
        g_strdup_printf("A rule decided a false positive (FP) if the mail would have passed "
                        "without its points. %s gives all rules, with the spam that each catches.",
                        worded("spamlab hits", "The Rules page"));

    page_section(page, heading, "The rules behind false positives", grid, note);
}

void put_blamed_rules(json_object *object, const struct results *results)
{
    g_autoptr(rule_table_t) table = rules_of_false_positives(results);
    g_autoptr(GPtrArray) rules = blamed_rules(table, BLAMED_IN_JSON);
    json_object *list = put_array(object, "costly_rules");

    for (guint r = 0; r < rules->len; r++) {
        const struct rule *rule = rules->pdata[r];
        json_object *entry = put_object(list, NULL);

        put_text(entry, "rule", rule->name);
        put_count(entry, "false_positives", rule->wrong[SIDE_LEGITIMATE]);
        put_decided(entry, rule, true, SIDE_LEGITIMATE);
    }
}
