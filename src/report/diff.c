/* diff.c - a diff in each format. */
#include "report/report.h"

#include <math.h>

#include "base/wording.h"
#include "mail/summary.h"
#include "page/csv.h"
#include "report/figure.h"
#include "report/formats.h"
#include "report/sections.h"

#define CHANGES_SHOWN 20
#define CHANGES_IN_CONSOLE 10000
#define MOVES_SHOWN 15

/* All borrowed, but for the categories. */
struct change {
    mail_id mail;
    const char *source;
    char *categories;
    const char *outcome_a, *outcome_b;
    bool better; /* b has it right */
};

static const char *outcome_of(const struct results *results, mail_id mail)
{
    struct mail_row mail_row = mail_row_get(results->scope->txn, mail);
    struct scope_trial trial;
    union trial_row row;

    return trial_get(results->scope, results->product, mail, &mail_row, &row, &trial)
               ? trial_outcome(&trial)
               : "";
}

static struct change change_at(const struct diff_pair *pair, const GArray *changes, guint index)
{
    const struct results *b = pair->b.results;
    mail_id mail = g_array_index(changes, mail_id, index);

    return (struct change){
        .mail = mail,
        .source = mail_record_get(b->scope->txn, mail).source,
        .categories = categories_format(b->scope->mails[mail].categories),
        .outcome_a = outcome_of(pair->a.results, mail),
        .outcome_b = outcome_of(b, mail),
        .better = mail_set_has(b->blocked, mail) == mail_set_has(b->scope->spam, mail),
    };
}

static const struct comparison *comparison_at(const diff_t *diff, guint index)
{
    return &g_array_index(diff->comparisons, struct comparison, index);
}

static void put_contests(page_t *page, const struct comparison *comparison)
{
    struct grid *grid = grid_new(GRID_RECORDS);

    grid_column(grid, COLUMN_TEXT, "Mail");
    number_columns(grid, "Judged by both", "B better", "B worse", "p", "Finding", NULL);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct contest *contest = &comparison->on[side];
        int winner = contest_winner(contest);

        grid_text(grid, side_words[side]);
        count_cell(grid, contest->mails);
        count_cell(grid, contest->only_b);
        link_contest(grid, comparison->b, comparison->a, side);
        count_cell(grid, contest->only_a);
        link_contest(grid, comparison->a, comparison->b, side);
        grid_text(grid, figure_p(contest->adjusted_p).str);
        grid_text(grid, contest_is_withheld(contest) ? "withheld"
                        : winner == 0                ? "not significant"
                        : winner > 0                 ? "significantly worse"
                                                     : "significantly better");
        grid_tone(grid, winner == 0 ? TONE_PLAIN : winner > 0 ? TONE_RED : TONE_GREEN);
    }
    page_grid(page, grid);
}

static void summary_cell(struct grid *grid, txn_t *txn, mail_id mail)
{
    struct mail_summary summary = summary_of(txn, mail);

    grid_text(grid, *summary.subject ? summary.subject : "(no subject)");
    grid_link(grid, "id", "%u", mail);
    grid_detail(grid, "%s", summary.sender);
}

static void outcome_cell(struct grid *grid, const struct results *results, mail_id mail,
                         const char *recorded)
{
    const struct correction *correction = correction_for(results->product, mail);

    grid_text(grid, correction ? correction_outcome(correction) : recorded);
}

static void put_changes(page_t *page, const struct diff_pair *pair, bool all, bool in_console)
{
    static const char *const titles[] = { "Id", "Category", "A", "B", "B is" };
    g_autoptr(GArray) changes = diff_changes(pair);
    guint shown =
        all ? changes->len : MIN(changes->len, in_console ? CHANGES_IN_CONSOLE : CHANGES_SHOWN);
    struct grid *grid = grid_new(GRID_RECORDS);

    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        grid_column(grid, COLUMN_TEXT, titles[i]);
    grid_column(grid, COLUMN_TEXT, in_console ? "Subject and sender" : "Source");
    for (guint i = 0; i < shown; i++) {
        struct change change = change_at(pair, changes, i);

        grid_printf(grid, "%u", change.mail);
        grid_link(grid, "id", "%u", change.mail);
        grid_text(grid, change.categories);
        outcome_cell(grid, pair->a.results, change.mail, change.outcome_a);
        outcome_cell(grid, pair->b.results, change.mail, change.outcome_b);
        grid_text(grid, change.better ? "right" : "wrong");
        if (in_console)
            summary_cell(grid, pair->b.results->scope->txn, change.mail);
        else
            grid_text(grid, change.source);
        g_free(change.categories);
    }
    page_put(page, BLOCK_SUBSECTION, "%s changed verdict",
             figure_counted(changes->len, "mail").str);
    page_grid(page, grid);
    if (shown < changes->len)
        page_put(page, BLOCK_NOTE,
                 worded("--all lists the other %s.", "Choose fewer days to see the other %s."),
                 figure_count(changes->len - shown).str);
}

static void section_rule_moves(page_t *page, const struct diff_pair *pair, bool all)
{
    g_autoptr(GPtrArray) moves = rule_moves(pair->a.results, pair->b.results);
    guint shown = all ? moves->len : MIN(moves->len, MOVES_SHOWN);
    struct grid *grid = grid_new(GRID_RECORDS);

    grid_column(grid, COLUMN_TEXT, "Rule");
    number_columns(grid, "Spam", "Legitimate", "Other points", "In changed verdicts", NULL);
    for (guint i = 0; i < shown; i++) {
        const struct rule_move *move = moves->pdata[i];

        grid_text(grid, move->rule);
        for (int side = 0; side < SIDE_COUNT; side++)
            grid_printf(grid, "+%s -%s", figure_count(move->gained[side]).str,
                        figure_count(move->lost[side]).str);
        count_cell(grid, move->repointed);
        count_cell(grid, move->verdicts);
    }
    page_section(
        page, BLOCK_SUBSECTION, "Rules that moved", grid,
        "+ counts the mails that the rule hit only in B, and - those that it hit only in A.");
    if (shown < moves->len)
        page_put(page, BLOCK_NOTE, "--all lists the other %s.",
                 figure_count(moves->len - shown).str);
}

static void put_rule_moves(json_object *object, const struct diff_pair *pair)
{
    g_autoptr(GPtrArray) moves = rule_moves(pair->a.results, pair->b.results);
    json_object *list = put_array(object, "moved_rules");

    for (guint i = 0; i < moves->len; i++) {
        const struct rule_move *move = moves->pdata[i];
        json_object *entry = put_object(list, NULL);

        put_text(entry, "rule", move->rule);
        put_counts(entry, "gained", side_words, move->gained);
        put_counts(entry, "lost", side_words, move->lost);
        put_count(entry, "other_points", move->repointed);
        put_count(entry, "changed_verdicts", move->verdicts);
    }
}

static bool has_own_labels(const struct results *results)
{
    return results->against_claims && g_str_equal(results->against_claims->name, "own_folders");
}

static void put_gain(page_t *page, const struct diff_pair *pair)
{
    struct estimate gain = as_exact_as(fabs(pair->gain), pair->b.results->scores.final_score);

    if (isnan(pair->gain + pair->a.results->scores.final_score.value +
              pair->b.results->scores.final_score.value))
        page_put(page, BLOCK_TEXT, "Without both spam and ham there is no final score.");
    else if (pair->gain == 0)
        page_put(page, BLOCK_TEXT, "On the mail that both judged, their final scores are equal.");
    else
        page_put(page, BLOCK_TEXT,
                 "On the mail that both judged, %s has the better final score, by %s.",
                 pair->gain > 0 ? pair->b.label : pair->a.label,
                 figure_points(gain, precision_of(pair->b.results->scope)).str);
}

static void section_disagreement(page_t *page, const disagreement_t *disagreement,
                                 const struct diff_pair *pair)
{
    g_autofree char *finding = disagreement_describe(disagreement, pair->a.label, pair->b.label);
    struct grid *grid = grid_new(GRID_FACTS);

    grid_fact(grid, "To review", "%s", figure_counted(disagreement->undecided, "mail").str);
    grid_view(grid, "/review");
    grid_link(grid, "product", "%s", pair->a.results->name);
    grid_link(grid, "product", "%s", pair->b.results->name);
    page_put(page, BLOCK_TEXT, "%s", finding);
    page_grid(page, grid);
}

static void put_disagreement(json_object *object, const disagreement_t *disagreement,
                             const struct diff_pair *pair)
{
    bool is_known =
        disagreement->is_sized && (disagreement->winner != 0 || disagreement->undecided == 0);
    const struct diff_side *winner = disagreement->winner > 0 ? &pair->a : &pair->b;

    put_count(object, "mails", disagreement->mails);
    put_count(object, "campaigns", disagreement->questions->len);
    put_count(object, "undecided", disagreement->undecided);
    put_text(object, "better", disagreement->winner != 0 ? winner->label : NULL);
    put_number(object, "more_caught", is_known ? disagreement->more_blocked[SIDE_SPAM] : NAN);
    put_number(object, "more_false_positives",
               is_known ? disagreement->more_blocked[SIDE_LEGITIMATE] : NAN);
    put_number(object, "gain", is_known ? disagreement->gain : NAN);
    put_number(object, "margin", is_known ? disagreement->margin : NAN);
}

static void write_page(GString *out, const diff_t *diff, const struct report_options *options,
                       bool all)
{
    bool is_one_run = diff->a->run->number == diff->b->run->number;
    g_autofree char *title =
        g_strdup_printf("Differences in the %s track", track_words[diff->a->track]);
    g_autofree char *subtitle =
        g_strdup_printf("On the mail of run %s%s%s, scored under rules %s. p is from "
                        "the sign-flip test over causes, with Holm's correction.",
                        diff->a->run->name, is_one_run ? "" : " and run ",
                        is_one_run ? "" : diff->b->run->name, diff->a->method->name);
    page_t *page = report_page_begin(out, options);

    page_title(page, title, subtitle);
    for (guint i = 0; i < diff->warnings->len; i++)
        page_put(page, BLOCK_WARNING, "%s", (const char *)diff->warnings->pdata[i]);
    for (guint i = 0; i < diff->pairs->len; i++) {
        const struct diff_pair *pair = diff->pairs->pdata[i];
        g_autofree char *finding =
            comparison_describe(comparison_at(diff, i), pair->a.label, pair->b.label);
        struct grid *scores = ranking_grid();
        /* Labels that one of the two gave would name that one, whatever a person has decided. */
        bool is_partisan = diff->disagreement &&
                           (has_own_labels(pair->a.results) || has_own_labels(pair->b.results));
        bool decisions_lead =
            is_partisan || (diff->disagreement && diff->disagreement->winner != 0);

        grid_text(scores, pair->a.label);
        score_cells(scores, &pair->a.results->scores, precision_of(diff->a));
        grid_text(scores, pair->b.label);
        score_cells(scores, &pair->b.results->scores, precision_of(diff->b));
        page_put(page, BLOCK_SECTION, "%s (A) against %s (B)", pair->a.label, pair->b.label);
        if (decisions_lead) {
            section_disagreement(page, diff->disagreement, pair);
            page_put(page, BLOCK_SUBSECTION, "By the labels as they stand");
        }
        page_put(page, BLOCK_TEXT, "%s", finding);
        if (!is_partisan)
            put_gain(page, pair);
        page_grid(page, scores);
        put_contests(page, comparison_at(diff, i));
        if (diff->disagreement && !decisions_lead) {
            page_put(page, BLOCK_SUBSECTION, "By a person's decisions alone");
            section_disagreement(page, diff->disagreement, pair);
        }
        section_rule_moves(page, pair, all || options->console);
        put_changes(page, pair, all, options->console);
    }
    page_end(page);
}

static void put_side(json_object *parent, const char *key, const struct results *results)
{
    json_object *object = put_object(parent, key);

    put_text(object, "run", results->scope->run->name);
    put_text(object, "product", results->name);
    put_bool(object, "reliable", results->reliable);
    put_number(object, "catch_rate", results->scores.catch_rate.value);
    put_number(object, "fp_rate", results->scores.fp_rate.value);
    put_number(object, "final_score", results->scores.final_score.value);
    put_text(object, "unfair", results->against_claims ? results->against_claims->name : NULL);
}

static void put_pair(json_object *object, const struct diff_pair *pair,
                     const struct comparison *comparison)
{
    g_autoptr(GArray) changes = diff_changes(pair);

    put_side(object, "a", pair->a.results);
    put_side(object, "b", pair->b.results);
    put_bool(object, "worse", diff_is_worse(comparison));
    put_number(object, "gain", pair->gain);
    put_comparison(put_object(object, "comparison"), comparison, pair->a.label, pair->b.label);

    put_rule_moves(object, pair);

    json_object *list = put_array(object, "changed");

    for (guint i = 0; i < changes->len; i++) {
        struct change change = change_at(pair, changes, i);
        json_object *entry = put_object(list, NULL);

        put_count(entry, "id", change.mail);
        put_text(entry, "source", change.source);
        put_text(entry, "categories", change.categories);
        put_text(entry, "a", change.outcome_a);
        put_text(entry, "b", change.outcome_b);
        put_bool(entry, "better", change.better);
        g_free(change.categories);
    }
}

static void write_json(GString *out, const diff_t *diff)
{
    json_object *root = json_object_new_object();

    put_text(root, "track", track_words[diff->a->track]);
    put_text(root, "rules", diff->a->method->name);

    json_object *warnings = put_array(root, "warnings"), *pairs = put_array(root, "pairs");

    for (guint i = 0; i < diff->warnings->len; i++)
        put_text(warnings, NULL, diff->warnings->pdata[i]);
    for (guint i = 0; i < diff->pairs->len; i++)
        put_pair(put_object(pairs, NULL), diff->pairs->pdata[i], comparison_at(diff, i));
    if (diff->disagreement)
        put_disagreement(put_object(root, "disagreement"), diff->disagreement,
                         diff->pairs->pdata[0]);
    json_finish(out, root);
}

static void write_csv(GString *out, const diff_t *diff)
{
    static const char *const titles[] = { "a",         "b",          "id",
                                          "source",    "categories", "outcome_a",
                                          "outcome_b", "better",     NULL };

    g_string_append(out, CSV_BOM);
    csv_header(out, titles);
    for (guint p = 0; p < diff->pairs->len; p++) {
        const struct diff_pair *pair = diff->pairs->pdata[p];
        g_autoptr(GArray) changes = diff_changes(pair);

        for (guint i = 0; i < changes->len; i++) {
            struct change change = change_at(pair, changes, i);

            csv_text(out, pair->a.label);
            csv_text(out, pair->b.label);
            csv_count(out, change.mail);
            csv_text(out, change.source);
            csv_text(out, change.categories);
            csv_text(out, change.outcome_a);
            csv_text(out, change.outcome_b);
            csv_text(out, change.better ? "true" : "false");
            csv_end_row(out);
            g_free(change.categories);
        }
    }
}

void diff_write(GString *out, const diff_t *diff, const struct report_options *options, bool all)
{
    if (options->format == REPORT_JSON)
        write_json(out, diff);
    else if (options->format == REPORT_CSV)
        write_csv(out, diff);
    else
        write_page(out, diff, options, all);
}
