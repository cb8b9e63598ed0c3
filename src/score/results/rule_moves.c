/* rule_moves.c - compares two lists of rules, on each mail for which both sides have one. */
#include "score/results/ranking.h"

struct survey {
    GPtrArray *moves;
    GHashTable *by_rule;
    GString *name;
    bool share_a_rule;
};

static void move_free(void *move)
{
    g_free(((struct rule_move *)move)->rule);
    g_free(move);
}

static struct rule_move *move_of(struct survey *survey, struct span rule)
{
    span_append(g_string_truncate(survey->name, 0), rule);

    struct rule_move *move = g_hash_table_lookup(survey->by_rule, survey->name->str);
    if (!move) {
        move = g_new0(struct rule_move, 1);
        move->rule = g_strdup(survey->name->str);
        g_hash_table_insert(survey->by_rule, move->rule, move);
        g_ptr_array_add(survey->moves, move);
    }
    return move;
}

static void compare_mail(struct survey *survey, const struct results *a, const struct results *b,
                         mail_id mail)
{
    enum side side = mail_set_has(b->scope->spam, mail) ? SIDE_SPAM : SIDE_LEGITIMATE;
    bool turned = mail_set_has(a->blocked, mail) != mail_set_has(b->blocked, mail);
    struct rule_hits in_a, in_b;
    struct rule_hit hit;

    if (!results_rule_hits(a, mail, &in_a) || !results_rule_hits(b, mail, &in_b))
        return;
    if (span_equal(in_a.packed, in_b.packed)) {
        survey->share_a_rule |= in_a.packed.len > 0;
        return;
    }
    for (struct span rest = in_a.packed; rule_hit_next(&rest, &hit);) {
        struct rule_move *move = move_of(survey, hit.name);

        move->in_a = mail;
        move->points_in_a = hit.points;
    }
    while (rule_hit_next(&in_b.packed, &hit)) {
        struct rule_move *move = move_of(survey, hit.name);
        bool is_shared = move->in_a == mail,
             is_repointed = is_shared && islessgreater(move->points_in_a, hit.points);

        survey->share_a_rule |= is_shared;
        move->gained[side] += !is_shared;
        move->repointed += is_repointed;
        move->verdicts += turned && (!is_shared || is_repointed);
        move->in_a = 0;
    }
    while (rule_hit_next(&in_a.packed, &hit)) {
        struct rule_move *move = move_of(survey, hit.name);

        move->lost[side] += move->in_a == mail;
        move->verdicts += turned && move->in_a == mail;
    }
}

static uint64_t size_of(const struct rule_move *move)
{
    return move->gained[SIDE_SPAM] + move->gained[SIDE_LEGITIMATE] + move->lost[SIDE_SPAM] +
           move->lost[SIDE_LEGITIMATE] + move->repointed;
}

static int by_effect(const void *first, const void *second)
{
    const struct rule_move *a = *(const struct rule_move *const *)first,
                           *b = *(const struct rule_move *const *)second;

    if (a->verdicts != b->verdicts)
        return a->verdicts > b->verdicts ? -1 : 1;
    return size_of(a) != size_of(b) ? (size_of(a) > size_of(b) ? -1 : 1) : strcmp(a->rule, b->rule);
}

GPtrArray *rule_moves(const struct results *a, const struct results *b)
{
    g_autoptr(GHashTable) by_rule = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) name = g_string_new(NULL);
    GPtrArray *moves = g_ptr_array_new_with_free_func(move_free);
    struct survey survey = { moves, by_rule, name,
                             a->product->entry->product == b->product->entry->product };

    if (a->scope->track != TRACK_FULL)
        return moves;
    for (mail_id mail = 0; mail_set_next(a->scope, a->judged, &mail) && mail <= b->scope->last;)
        if (mail_set_has(b->judged, mail))
            compare_mail(&survey, a, b, mail);
    for (guint i = moves->len; i-- > 0;)
        if (!survey.share_a_rule || size_of(moves->pdata[i]) == 0)
            g_ptr_array_remove_index_fast(moves, i);
    g_ptr_array_sort(moves, by_effect);
    return moves;
}
