/* holding.c - two bytes for each mail, from which the curve and each pair's race follow. */
#include "score/results/holding.h"

#include "conf/partial_product.h"

#include <math.h>

struct holding *holding_new(const scope_t *scope, const struct scope_product *product)
{
    if (!scope->run->live || !product->settings || product->shape.is_allowlist)
        return NULL;

    struct holding *holding = g_new(struct holding, 1);

    *holding = (struct holding){ g_array_copy(product->settings->partial->recheck),
                                 g_new0(struct checks_seen, (size_t)scope->last + 1), scope->last };
    g_array_prepend_vals(holding->waits, &(usec_t){ 0 }, 1);
    return holding;
}

void holding_free(struct holding *holding)
{
    if (!holding)
        return;
    g_array_unref(holding->waits);
    g_free(holding->sightings);
    g_free(holding);
}

static usec_t wait_of(const struct holding *holding, unsigned check)
{
    return g_array_index(holding->waits, usec_t, check - 1);
}

/* The last check that was due so long after the first. The settings may have had others then. */
static uint8_t check_after(const struct holding *holding, usec_t elapsed)
{
    uint8_t check = 1;

    while (check < holding->waits->len && wait_of(holding, check + 1U) <= elapsed)
        check++;
    return check;
}

void holding_add(struct holding *holding, const struct scope_trial *trial,
                 const struct evidence *evidence)
{
    const struct partial_row *row = trial->partial;
    struct checks_seen *sighting = &holding->sightings[trial->id];
    bool is_whole = true; /* the round at hand has answered every item so far */

    if (trial->flagged)
        return;
    *sighting = (struct checks_seen){ .clear = !trial->blocked, .held = trial->blocked };
    if (row->outcome == PARTIAL_NOTHING_TO_ASK && !trial->blocked)
        sighting->clear = check_after(holding, wall_now() - row->asked_at);
    for (size_t i = 0; i < evidence->count && (row->flags & PARTIAL_RECHECKED) && !sighting->held;
         i++) {
        const struct lookup *lookup = &evidence->lookups[i];
        uint8_t check = check_after(holding, lookup->asked_at - row->asked_at);
        bool ends_round = i + 1 == evidence->count || lookup[1].round != lookup->round;

        is_whole &= lookup->finding.answer != ANSWER_NONE;
        if (lookup->finding.answer == ANSWER_LISTED)
            sighting->held = (uint8_t)MAX(check, sighting->clear + 1);
        else if (ends_round && is_whole && lookup->round > 0)
            sighting->clear = check;
        is_whole |= ends_round;
    }
    if (sighting->held > holding->waits->len) /* later than today's last check */
        sighting->held = 0;
}

double *holding_curve(const struct holding *holding)
{
    double *curve = g_new(double, holding->waits->len), missed = 1;

    for (unsigned check = 1; check <= holding->waits->len; check++) {
        uint64_t open = 0, held = 0;

        for (uint64_t mail = 0; mail <= holding->last; mail++) {
            struct checks_seen sighting = holding->sightings[mail];

            open += MAX(sighting.clear, sighting.held) >= check;
            held += sighting.held == check;
        }
        if (missed > 0)
            missed *= open > 0 ? 1 - (double)held / (double)open : NAN;
        curve[check - 1] = 100 * (1 - missed);
    }
    return curve;
}

static bool was_first(const struct holding *one, const struct holding *other, uint64_t mail)
{
    uint8_t clear = other->sightings[mail].clear;

    return clear > 0 && wait_of(one, one->sightings[mail].held) <= wait_of(other, clear);
}

struct race holding_race(const struct holding *a, const struct holding *b)
{
    struct race race = { 0 };

    for (uint64_t mail = 0; mail <= a->last; mail++) {
        if (!a->sightings[mail].held || !b->sightings[mail].held)
            continue;
        if (was_first(a, b, mail))
            race.a_first++;
        else if (was_first(b, a, mail))
            race.b_first++;
        else
            race.neither++;
    }
    return race;
}
