/* rule_hits.c - points are kept in thousandths, which is finer than any filter prints them. */
#include "store/trials/rule_hits.h"

#include "base/pack.h"
#include "store/lmdb/table.h"

#include <math.h>

#define MOST_POINTS 1e9

/* Doubled, so that an odd number can stand for none. */
static void pack_points(GString *out, double points)
{
    pack_int(out, fabs(points) < MOST_POINTS ? llround(points * 1000) * 2 : 1);
}

static double unpack_points(struct unpack *in)
{
    int64_t doubled = unpack_int(in);

    return doubled % 2 != 0 ? NAN : (double)doubled / 2000;
}

void rule_hit_pack(GString *out, struct rule_hit hit)
{
    pack_span(out, hit.name);
    pack_points(out, hit.points);
}

bool rule_hit_next(struct span *packed, struct rule_hit *hit)
{
    struct unpack in = { .rest = *packed };

    hit->name = unpack_span(&in);
    hit->points = unpack_points(&in);
    hit->weight = NAN;
    *packed = in.rest;
    return hit->name.len > 0 && !in.damaged;
}

void rule_hits_put(txn_t *txn, struct trial trial, const struct rule_hits *hits)
{
    struct key key = key_trial(trial);
    struct span old;
    bool is_there = table_get(txn, TABLE_RULE_HITS, key, &old);

    if (hits) {
        g_autoptr(GString) record = g_string_new(NULL);

        pack_points(record, hits->threshold);
        span_append(record, hits->packed);
        if (!is_there || !span_equal(old, span_of_string(record)))
            table_put(txn, TABLE_RULE_HITS, key, span_of_string(record));
    } else if (is_there) {
        table_delete(txn, TABLE_RULE_HITS, key);
    }
}

bool rule_hits_get(txn_t *txn, struct trial trial, struct rule_hits *hits)
{
    struct unpack in = { 0 };
    bool found = table_get(txn, TABLE_RULE_HITS, key_trial(trial), &in.rest);

    hits->threshold = found ? unpack_points(&in) : NAN;
    hits->packed = found ? in.rest : span_of("");
    return found;
}

bool rule_was_hit(txn_t *txn, struct trial trial, const char *name)
{
    struct rule_hits hits;

    rule_hits_get(txn, trial, &hits);
    for (struct rule_hit hit; rule_hit_next(&hits.packed, &hit);)
        if (span_is(hit.name, name))
            return true;
    return false;
}
