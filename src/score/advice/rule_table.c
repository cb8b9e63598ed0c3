/* rule_table.c - the hits are read once, into one array, and counted there. */
#include "score/advice/rule_table.h"

#include "base/error.h"
#include "base/text.h"
#include "score/advice/tuning.h"

#include <math.h>

enum {
    LOOK_AHEAD = 8,
    CACHE_LINE = 64
};

static const struct ruled_mail *mail_at(const rule_table_t *table, guint place)
{
    return &g_array_index(table->mails, struct ruled_mail, place);
}

static struct applied_rule *applied_to(const rule_table_t *table, const struct ruled_mail *mail)
{
    return mail->count > 0 ? &g_array_index(table->applied, struct applied_rule, mail->first)
                           : NULL;
}

static enum side side_at(const rule_table_t *table, const struct ruled_mail *mail)
{
    return mail_set_has(table->results->scope->spam, mail->id) ? SIDE_SPAM : SIDE_LEGITIMATE;
}

/* places leads from a name to its place, plus one. */
static uint32_t place_of(rule_table_t *table, GHashTable *places, const char *name)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));

    if (place == 0) {
        struct rule rule = { g_strdup(name), .least = NAN, .most = NAN, .weight = NAN };

        place = g_array_append_val(table->rules, rule)->len;
        g_hash_table_insert(places, rule.name, GUINT_TO_POINTER(place));
    }
    return place - 1;
}

static void note_points(struct rule *rule, float points, mail_id mail)
{
    if (isnan(points))
        return;
    if (isnan(rule->least) || points < rule->least) {
        rule->least = points;
        rule->least_at = mail;
    }
    if (isnan(rule->most) || points >= rule->most) {
        rule->most = points;
        rule->most_at = mail;
    }
    rule->weight = rule->least == rule->most ? (double)milli_of(points) / MILLI : NAN;
}

static void read_mail(rule_table_t *table, GHashTable *places, GString *name, mail_id id)
{
    struct ruled_mail mail = { id, .first = table->applied->len };
    struct rule_hits hits;

    if (!results_rule_hits(table->results, id, &hits)) {
        table->unnamed[side_at(table, &mail)]++;
        return;
    }
    for (struct rule_hit hit; rule_hit_next(&hits.packed, &hit); mail.count++) {
        span_append(g_string_truncate(name, 0), hit.name);

        struct applied_rule applied = { place_of(table, places, name->str),
                                        .points = (float)hit.points };

        note_points(rule_at(table, applied.rule), applied.points, id);
        g_array_append_val(table->applied, applied);
    }
    table->named[side_at(table, &mail)]++;
    g_array_append_val(table->mails, mail);
}

static double sum_of_points(const rule_table_t *table, const struct ruled_mail *mail)
{
    const struct applied_rule *applied = applied_to(table, mail);
    double sum = 0;

    for (uint32_t i = 0; i < mail->count; i++)
        sum += applied[i].points;
    return sum;
}

/* Exact points add up to the score before rounding. Rounded ones are whole steps away from it. */
static double exact_score(const rule_table_t *table, const struct ruled_mail *mail, double score)
{
    double sum = sum_of_points(table, mail);

    return isfinite(sum) && llabs(milli_of(sum) - milli_of(score)) < milli_of(table->slack) ? sum
                                                                                            : score;
}

static void count_mail(rule_table_t *table, const struct ruled_mail *mail, const double *points)
{
    const struct results *results = table->results;
    const struct cutoff *cutoff = &table->cutoff;
    struct applied_rule *applied = applied_to(table, mail);
    enum side side = side_at(table, mail);
    bool blocked = mail_set_has(results->blocked, mail->id);
    bool has_score = cutoff->is_known && !isnan(results->points[mail->id]);

    for (uint32_t i = 0; i < mail->count; i++) {
        const struct rule *rule = rule_at(table, applied[i].rule);

        if (isnan(applied[i].points) && rule->least == rule->most)
            applied[i].points = rule->least;
    }

    double score = has_score ? exact_score(table, mail, points[mail->id]) : NAN;
    for (uint32_t i = 0; i < mail->count; i++) {
        struct rule *rule = rule_at(table, applied[i].rule);
        float own = applied[i].points;

        rule->hits[side]++;
        rule->wrong[side] += blocked != (side == SIDE_SPAM);
        if (!has_score || isnan(own))
            rule->is_open[blocked] = true;
        else if (!isnan(score) && (blocked ? own > 0 : own < 0))
            applied[i].decides = cutoff_blocks(cutoff, milli_of(score - own), blocked) != blocked;
        rule->decided[blocked][side] += applied[i].decides;
    }
}

static bool are_points_rounded(const rule_table_t *table, const double *scores)
{
    bool misses_a_score = false;

    for (guint i = 0; i < table->rules->len; i++)
        if (!isnan(rule_at(table, i)->most) &&
            milli_of(rule_at(table, i)->most) % milli_of(table->slack) != 0)
            return false;
    for (guint i = 0; i < table->mails->len && !misses_a_score; i++)
        misses_a_score = fabs(sum_of_points(table, mail_at(table, i)) -
                              scores[mail_at(table, i)->id]) > table->slack / 2;
    return misses_a_score;
}

rule_table_t *rule_table_new(const struct results *results, const uint64_t *mails)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) name = g_string_new(NULL);
    rule_table_t *table = g_new(rule_table_t, 1);

    *table = (rule_table_t){
        .results = results,
        .rules = g_array_new(FALSE, FALSE, sizeof(struct rule)),
        .mails = g_array_new(FALSE, FALSE, sizeof(struct ruled_mail)),
        .applied = g_array_new(FALSE, FALSE, sizeof(struct applied_rule)),
    };
    for (mail_id mail = 0; mail_set_next(results->scope, mails, &mail);)
        read_mail(table, places, name, mail);
    if (table->mails->len == 0)
        return table;

    table->cutoff = cutoff_find(results);
    table->slack = dialect_step(dialect_of(results));

    g_autofree double *points = results->points ? cutoff_points(&table->cutoff, results) : NULL;
    for (guint i = 0; i < table->mails->len; i++)
        count_mail(table, mail_at(table, i), points);
    table->is_rounded = points && milli_of(table->slack) > 0 && are_points_rounded(table, points);
    return table;
}

void rule_table_free(rule_table_t *table)
{
    for (guint i = 0; i < table->rules->len; i++)
        g_free(rule_at(table, i)->name);
    g_array_unref(table->rules);
    g_array_unref(table->mails);
    g_array_unref(table->applied);
    g_free(table);
}

static int by_harm(const void *first, const void *second)
{
    const struct rule *a = *(const struct rule *const *)first,
                      *b = *(const struct rule *const *)second;
    uint64_t blame = a->most <= 0 ? 0 : a->wrong[SIDE_LEGITIMATE];
    /* A report reads only the false positives, and must put their rules in the same order. */
    const uint64_t keys[][2] = {
        { a->decided[true][SIDE_LEGITIMATE], b->decided[true][SIDE_LEGITIMATE] },
        { blame, b->most <= 0 ? 0 : b->wrong[SIDE_LEGITIMATE] },
        { a->decided[true][SIDE_SPAM], b->decided[true][SIDE_SPAM] },
        { a->hits[SIDE_SPAM], b->hits[SIDE_SPAM] },
    };

    for (size_t i = 0; i < (blame > 0 ? 2 : G_N_ELEMENTS(keys)); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] > keys[i][1] ? -1 : 1;
    return strcmp(a->name, b->name);
}

GPtrArray *rule_table_sorted(const rule_table_t *table)
{
    GPtrArray *sorted = g_ptr_array_sized_new(table->rules->len);

    for (guint i = 0; i < table->rules->len; i++)
        g_ptr_array_add(sorted, rule_at(table, i));
    g_ptr_array_sort(sorted, by_harm);
    return sorted;
}

const struct rule *rule_table_find(const rule_table_t *table, const char *name, GError **error)
{
    g_autofree const char **names = g_new0(const char *, table->rules->len + 1);

    for (guint i = 0; i < table->rules->len; i++)
        if (g_str_equal(names[i] = rule_at(table, i)->name, name))
            return rule_at(table, i);

    int place = words_find(names, name);
    if (place >= 0)
        return rule_at(table, (guint)place);
    if (*names)
        fail_usage(error, "%s applied no rule \"%s\" to this mail; did you mean \"%s\"?",
                   table->results->name, name, words_nearest(names, name));
    else
        fail_usage(error, "%s applied no rule to this mail", table->results->name);
    return NULL;
}

uint64_t *rule_table_decided(const rule_table_t *table, const char *name)
{
    const struct rule *rule = rule_table_find(table, name, NULL);
    uint64_t *mails = mail_set_new(table->results->scope);

    for (guint m = 0; m < table->mails->len; m++) {
        const struct applied_rule *applied = applied_to(table, mail_at(table, m));

        for (uint32_t i = 0; i < mail_at(table, m)->count; i++)
            if (applied[i].decides && rule_at(table, applied[i].rule) == rule)
                mail_set_put(mails, mail_at(table, m)->id, true);
    }
    return mails;
}

double rule_spam_share(const rule_table_t *table, const struct rule *rule)
{
    if (table->named[SIDE_SPAM] == 0 || table->named[SIDE_LEGITIMATE] == 0)
        return NAN;

    double spam = (double)rule->hits[SIDE_SPAM] / (double)table->named[SIDE_SPAM];
    double ham = (double)rule->hits[SIDE_LEGITIMATE] / (double)table->named[SIDE_LEGITIMATE];
    return spam / (spam + ham);
}

static uint64_t both_sides(const uint64_t counts[SIDE_COUNT])
{
    return counts[SIDE_SPAM] + counts[SIDE_LEGITIMATE];
}

static double likeness(const struct rule *rule, const struct overlap *overlap)
{
    uint64_t both = both_sides(overlap->both);

    return overlap->other ? (double)both / (double)(both_sides(rule->hits) +
                                                    both_sides(overlap->other->hits) - both)
                          : 0;
}

static void keep_if_close(const struct rule *rule, struct overlap *kept, struct overlap overlap)
{
    for (int i = 0; i < OVERLAPS_KEPT && overlap.other; i++) {
        if (likeness(rule, &overlap) > likeness(rule, &kept[i])) {
            struct overlap displaced = kept[i];

            kept[i] = overlap;
            overlap = displaced;
        }
    }
}

/* For each rule in turn, the places of the mails that it hit. */
static uint32_t *mails_by_rule(const rule_table_t *table)
{
    g_autofree size_t *next = g_new0(size_t, table->rules->len + 1);
    uint32_t *mails = g_new0(uint32_t, table->applied->len + 1);

    for (guint r = 0; r < table->rules->len; r++)
        next[r + 1] = next[r] + both_sides(rule_at(table, r)->hits);
    for (guint m = 0; m < table->mails->len; m++) {
        const struct applied_rule *applied = applied_to(table, mail_at(table, m));

        for (uint32_t i = 0; i < mail_at(table, m)->count; i++)
            mails[next[applied[i].rule]++] = m;
    }
    return mails;
}

void rule_table_find_suspects(rule_table_t *table, const fairness_t *fairness)
{
    g_autofree uint32_t *mails = mails_by_rule(table);
    const uint32_t *next = mails;

    for (guint r = 0; r < table->rules->len; r++) {
        g_autofree uint64_t *hits = mail_set_new(table->results->scope);
        struct rule *rule = rule_at(table, r);

        for (const uint32_t *end = next + both_sides(rule->hits); next < end; next++)
            mail_set_put(hits, mail_at(table, *next)->id, true);
        rule->is_suspect = fairness_suspects_hits(fairness, table->results->judged, hits);
    }
}

/* The mails of one rule, and how often each other rule hit them. */
struct company {
    const struct rule *rule;
    const uint32_t *mails, *end;
    uint32_t *counts[SIDE_COUNT]; /* by rule; all 0 again once each has been offered */
};

/* Returns how many hits it counted. This is the inner loop of hits, at some 700 steps a mail. */
static size_t count_company(const rule_table_t *table, const struct company *company)
{
    size_t hits = 0;

    for (const uint32_t *next = company->mails; next < company->end; next++) {
        const struct ruled_mail *mail = mail_at(table, *next);
        const struct applied_rule *applied = applied_to(table, mail);
        uint32_t *counts = company->counts[side_at(table, mail)];

        if (company->end - next > 2 * LOOK_AHEAD) {
            const struct ruled_mail *coming = mail_at(table, next[LOOK_AHEAD]);

            __builtin_prefetch(mail_at(table, next[2 * LOOK_AHEAD]));
            for (uint32_t i = 0; i < coming->count; i += CACHE_LINE / sizeof *applied)
                __builtin_prefetch(applied_to(table, coming) + i);
        }
        for (const struct applied_rule *end = applied + mail->count; applied < end; applied++)
            counts[applied->rule]++;
        hits += mail->count;
    }
    return hits;
}

static void offer(const rule_table_t *table, const struct company *company, uint32_t other,
                  struct overlap *kept)
{
    struct overlap overlap = { .other = rule_at(table, other) };

    for (int side = 0; side < SIDE_COUNT; side++) {
        overlap.both[side] = company->counts[side][other];
        company->counts[side][other] = 0;
    }
    if (overlap.other != company->rule && both_sides(overlap.both) > 0)
        keep_if_close(company->rule, kept, overlap);
}

struct overlap *rule_table_overlaps(const rule_table_t *table)
{
    guint rules = table->rules->len;
    struct overlap *all = g_new0(struct overlap, (size_t)rules * OVERLAPS_KEPT + 1);
    g_autofree uint32_t *counts = g_new0(uint32_t, (size_t)rules * SIDE_COUNT + 1);
    g_autofree uint32_t *mails = mails_by_rule(table);
    struct company company = { .end = mails, .counts = { counts, counts + rules } };

    for (guint r = 0; r < rules; r++) {
        struct overlap *kept = &all[(size_t)r * OVERLAPS_KEPT];

        company.rule = rule_at(table, r);
        company.mails = company.end;
        company.end += both_sides(company.rule->hits);

        /* Going through all rules for a rare one would take time by the square of their number. */
        bool is_rare = count_company(table, &company) < rules;
        for (guint other = 0; !is_rare && other < rules; other++)
            offer(table, &company, other, kept);
        for (const uint32_t *next = company.mails; is_rare && next < company.end; next++)
            for (uint32_t i = 0; i < mail_at(table, *next)->count; i++)
                offer(table, &company, applied_to(table, mail_at(table, *next))[i].rule, kept);
    }
    return all;
}

void rule_table_change(const rule_table_t *table, const GArray *changes, double *points)
{
    for (guint m = 0; m < table->mails->len; m++) {
        const struct ruled_mail *mail = mail_at(table, m);
        const struct applied_rule *applied = applied_to(table, mail);
        double shift = 0;

        for (guint c = 0; changes && c < changes->len; c++) {
            const struct rule_change *change = &g_array_index(changes, struct rule_change, c);

            for (uint32_t i = 0; i < mail->count; i++)
                if (rule_at(table, applied[i].rule) == change->rule)
                    shift += applied[i].points *
                             (change->weight == 0 ? -1 : change->weight / change->rule->weight - 1);
        }
        if (!isnan(points[mail->id]))
            points[mail->id] =
                isnan(shift)
                    ? NAN
                    : (double)milli_of(exact_score(table, mail, points[mail->id]) + shift) / MILLI;
    }
}
