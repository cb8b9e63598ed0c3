/* common_time.c - each kind's days are those of the bulk of its mail; the common time is where
 * they meet. */
#include "score/common_time.h"

#include <math.h>

enum {
    DAYS = UINT16_MAX + 1,
    STRAY_ONE_IN = 20, /* so many mails at either end may have any date */
};

#define LEAST_OUTSIDE 0.25
#define MOST_CHANCE 0.01

struct calendar_of_side {
    uint32_t mails[DAYS];
    uint64_t total;
};

static void count_moment(struct calendar_of_side *side, usec_t moment)
{
    side->mails[CLAMP(moment / DAY, 0, DAYS - 1)]++;
    side->total++;
}

/* The day of the mail that has so many before it. */
static int day_of_rank(const struct calendar_of_side *side, uint64_t rank)
{
    int day = 0;

    for (uint64_t seen = side->mails[0]; seen <= rank; seen += side->mails[day])
        day++;
    return day;
}

/* Those of the bulk, and of any mail within a quarter of its length from it. */
static struct time_range days_of(const struct calendar_of_side *side)
{
    uint64_t strays = side->total / STRAY_ONE_IN;
    int first = day_of_rank(side, strays), last = day_of_rank(side, side->total - 1 - strays);
    int margin = (last - first) / 4 + 1;
    struct time_range days = TIME_RANGE_EMPTY;

    for (int day = MAX(first - margin, 0); day <= MIN(last + margin, DAYS - 1); day++)
        if (side->mails[day] > 0)
            time_range_widen(&days, day);
    return days;
}

static uint64_t count_outside(const struct calendar_of_side *side, struct time_range days)
{
    uint64_t inside = 0;

    for (int64_t day = days.first; day <= days.last; day++)
        inside += side->mails[day];
    return side->total - inside;
}

/* A few mails of the other kind span less than the whole by chance. n of them, from the same
 * stream, span at most a share s of it with a probability below n s^(n-1). */
static bool is_far_outside(uint64_t outside, uint64_t total, uint64_t others)
{
    double share = (double)outside / (double)total;
    double spanned = 1 - (double)outside / (double)(total + 2);

    return share > LEAST_OUTSIDE && (double)others * pow(spanned, (double)others - 1) < MOST_CHANCE;
}

static struct common_time intersect(const struct calendar_of_side sides[SIDE_COUNT])
{
    if (sides[0].total == 0 || sides[1].total == 0)
        return (struct common_time){ .overlap = OVERLAP_WHOLE };

    struct time_range a = days_of(&sides[0]), b = days_of(&sides[1]);
    struct time_range both = { MAX(a.first, b.first), MIN(a.last, b.last) };
    struct common_time part = { OVERLAP_PART, .from = both.first * DAY,
                                .to = (both.last + 1) * DAY };
    bool differ = false, meet = true;

    for (int side = 0; side < SIDE_COUNT; side++) {
        part.outside[side] = count_outside(&sides[side], both);
        differ |= is_far_outside(part.outside[side], sides[side].total, sides[!side].total);
        meet &= part.outside[side] < sides[side].total;
    }
    return differ && meet
               ? part
               : (struct common_time){ .overlap = differ ? OVERLAP_NONE : OVERLAP_WHOLE };
}

struct common_time common_time_of(const scope_t *scope)
{
    g_autofree struct calendar_of_side *sides = g_new0(struct calendar_of_side, SIDE_COUNT);

    for (mail_id id = 0; mail_set_next(scope, scope->scored, &id);)
        if (!scope->mails[id].undated)
            count_moment(&sides[side_of(&scope->mails[id])], scope->mails[id].arrived);
    return intersect(sides);
}

struct common_time common_time_among(GArray *const moments[SIDE_COUNT])
{
    g_autofree struct calendar_of_side *sides = g_new0(struct calendar_of_side, SIDE_COUNT);

    for (int side = 0; side < SIDE_COUNT; side++)
        for (guint i = 0; i < moments[side]->len; i++)
            count_moment(&sides[side], g_array_index(moments[side], usec_t, i));
    return intersect(sides);
}

uint64_t *common_time_mails(const scope_t *scope)
{
    struct common_time time = common_time_of(scope);
    uint64_t *mails = mail_set_copy(scope, scope->scored);

    for (mail_id id = 0; time.overlap == OVERLAP_PART && mail_set_next(scope, mails, &id);) {
        const struct scope_mail *mail = &scope->mails[id];

        if (!mail->undated && (mail->arrived < time.from || mail->arrived >= time.to))
            mail_set_drop(mails, id);
    }
    return mails;
}

struct scatter scatter_over(struct time_range dated, usec_t end, uint64_t seed)
{
    usec_t last = dated.first <= dated.last ? dated.last : end;

    return (struct scatter){ MIN(dated.first, last - HOUR), last, seed };
}
