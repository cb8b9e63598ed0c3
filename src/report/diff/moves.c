/* moves.c - compares the two lists of rules, on each mail for which both sides have one. */
#include "report/diff/moves.h"

#include "report/figure.h"
#include "report/sections.h"
#include "score/comparison.h"
#include "score/mail_set.h"
#include "store/trials/rule_hits.h"

#include <math.h>

enum {
    MOVES_SHOWN = 15
};

struct move {
    char *rule;
    uint64_t gained[SIDE_COUNT], lost[SIDE_COUNT]; /* hits in b alone, and in a alone */
    uint64_t repointed;                            /* hits in both, with other points */
    uint64_t verdicts; /* of all those mails, the ones whose verdict changed */

    mail_id in_a; /* the mail at hand, while a has the rule there and b has not been seen to */
    double points_in_a;
};

struct survey {
    GHashTable *moves; /* by rule */
    GString *name;
    bool share_a_rule;
};

static void move_free(void *move)
{
    g_free(((struct move *)move)->rule);
    g_free(move);
}

static struct move *move_of(struct survey *survey, struct span rule)
{
    span_append(g_string_truncate(survey->name, 0), rule);

    struct move *move = g_hash_table_lookup(survey->moves, survey->name->str);
    if (!move) {
        move = g_new0(struct move, 1);
        move->rule = g_strdup(survey->name->str);
        g_hash_table_insert(survey->moves, move->rule, move);
    }
    return move;
}

static bool hits_of(const struct results *results, mail_id mail, struct rule_hits *hits)
{
    const entry_t *entry = results->product->entry;

    return rule_hits_get(results->scope->txn, (struct trial){ entry->run, entry->product, mail },
                         hits);
}

static void compare_mail(struct survey *survey, const struct results *a, const struct results *b,
                         mail_id mail)
{
    enum side side = mail_set_has(b->spam, mail) ? SIDE_SPAM : SIDE_LEGITIMATE;
    bool turned = mail_set_has(a->blocked, mail) != mail_set_has(b->blocked, mail);
    struct rule_hits in_a, in_b;
    struct rule_hit hit;

    if (!hits_of(a, mail, &in_a) || !hits_of(b, mail, &in_b))
        return;
    if (span_equal(in_a.packed, in_b.packed)) {
        survey->share_a_rule |= in_a.packed.len > 0;
        return;
    }
    for (struct span rest = in_a.packed; rule_hit_next(&rest, &hit);) {
        struct move *move = move_of(survey, hit.name);

        move->in_a = mail;
        move->points_in_a = hit.points;
    }
    while (rule_hit_next(&in_b.packed, &hit)) {
        struct move *move = move_of(survey, hit.name);
        bool is_shared = move->in_a == mail,
             is_repointed = is_shared && islessgreater(move->points_in_a, hit.points);

        survey->share_a_rule |= is_shared;
        move->gained[side] += !is_shared;
        move->repointed += is_repointed;
        move->verdicts += turned && (!is_shared || is_repointed);
        move->in_a = 0;
    }
    while (rule_hit_next(&in_a.packed, &hit)) {
        struct move *move = move_of(survey, hit.name);

        move->lost[side] += move->in_a == mail;
        move->verdicts += turned && move->in_a == mail;
    }
}

static uint64_t size_of(const struct move *move)
{
    return move->gained[SIDE_SPAM] + move->gained[SIDE_LEGITIMATE] + move->lost[SIDE_SPAM] +
           move->lost[SIDE_LEGITIMATE] + move->repointed;
}

static int by_effect(const void *first, const void *second)
{
    const struct move *a = *(const struct move *const *)first,
                      *b = *(const struct move *const *)second;

    if (a->verdicts != b->verdicts)
        return a->verdicts > b->verdicts ? -1 : 1;
    return size_of(a) != size_of(b) ? (size_of(a) > size_of(b) ? -1 : 1) : strcmp(a->rule, b->rule);
}

/* Of struct move. The caller frees the array. */
static GPtrArray *find_moves(const struct diff_pair *pair)
{
    const struct results *a = &pair->a.results, *b = &pair->b.results;
    g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) name = g_string_new(NULL);
    struct survey survey = { all, name,
                             .share_a_rule =
                                 a->product->entry->product == b->product->entry->product };
    GPtrArray *moves = g_ptr_array_new_with_free_func(move_free);
    size_t words =
        a->scope->track == TRACK_FULL ? MIN(mail_set_words(a->scope), mail_set_words(b->scope)) : 0;
    GHashTableIter each;
    void *move;

    for (size_t w = 0; w < words; w++)
        for (uint64_t rest = a->judged[w] & b->judged[w]; rest != 0;)
            compare_mail(&survey, a, b, mail_take(&rest, w));
    for (g_hash_table_iter_init(&each, all); g_hash_table_iter_next(&each, NULL, &move);) {
        if (survey.share_a_rule && size_of(move) > 0)
            g_ptr_array_add(moves, move);
        else
            move_free(move);
    }
    g_ptr_array_sort(moves, by_effect);
    return moves;
}

void section_rule_moves(page_t *page, const struct diff_pair *pair, bool all)
{
    static const char *const titles[] = { "Spam", "Legitimate", "Other points",
                                          "In changed verdicts" };
    g_autoptr(GPtrArray) moves = find_moves(pair);
    guint shown = all ? moves->len : MIN(moves->len, MOVES_SHOWN);
    struct grid *grid = grid_new(GRID_RECORDS);

    grid_column(grid, COLUMN_TEXT, "Rule");
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        grid_column(grid, COLUMN_NUMBER, titles[i]);
    for (guint i = 0; i < shown; i++) {
        const struct move *move = moves->pdata[i];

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

void put_rule_moves(json_object *object, const struct diff_pair *pair)
{
    g_autoptr(GPtrArray) moves = find_moves(pair);
    json_object *list = put_array(object, "moved_rules");

    for (guint i = 0; i < moves->len; i++) {
        const struct move *move = moves->pdata[i];
        json_object *entry = put_object(list, NULL);

        put_text(entry, "rule", move->rule);
        put_counts(entry, "gained", side_words, move->gained);
        put_counts(entry, "lost", side_words, move->lost);
        put_count(entry, "other_points", move->repointed);
        put_count(entry, "changed_verdicts", move->verdicts);
    }
}
