/* calendar_fool.c - cuts the calendar into times of spam, of legitimate mail, and of both. */
#include "score/controls/fool.h"

/* A time is of one side, or of both. */
enum {
    BOTH = SIDE_COUNT,
    STATES
};

/* The evidence that each cut must bring. Chance gives so much in under 1 % of labs. */
#define PRICE_OF_CUT 6.0

struct day {
    uint64_t mails[SIDE_COUNT];
    uint8_t came_from[STATES], state;
};

/* Mail without a date has a day of its own, after the last. */
static size_t day_of(const scope_t *scope, mail_id id)
{
    const struct scope_mail *mail = &scope->mails[id];

    return (size_t)(mail->undated ? scope->last_day + 1 : mail->day) - scope->first_day;
}

/* Of equals, that of both sides. */
static uint8_t best_state(const double evidence[STATES])
{
    uint8_t best = BOTH;

    for (int side = 0; side < SIDE_COUNT; side++)
        if (evidence[side] > evidence[best])
            best = (uint8_t)side;
    return best;
}

/* Viterbi's algorithm. False if no cut is worth its price. */
static bool cut_calendar(struct day *days, size_t count, const uint64_t all[SIDE_COUNT])
{
    double evidence[STATES] = { 0 };
    bool is_cut = false;

    for (struct day *day = days; day < days + count; day++) {
        uint8_t best = best_state(evidence);
        double by_cut = evidence[best] - PRICE_OF_CUT;

        for (int state = 0; state < STATES; state++) {
            day->came_from[state] = by_cut > evidence[state] ? best : (uint8_t)state;
            evidence[state] = MAX(evidence[state], by_cut) +
                              (state == BOTH ? 0 : fool_evidence(day->mails, all, state));
        }
    }
    for (uint8_t state = best_state(evidence); count-- > 0; state = days[count].came_from[state])
        is_cut |= (days[count].state = state) != BOTH;
    return is_cut;
}

struct fool *fool_of_calendar(const scope_t *scope, const uint64_t *mails)
{
    size_t count = (size_t)(scope->last_day - scope->first_day) + 2;
    g_autofree struct day *days = g_new0(struct day, count);
    uint64_t all[SIDE_COUNT] = { 0 };

    /* A test of a few hours may still span midnight. */
    if (scope->latest - scope->earliest < DAY)
        return NULL;
    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);) {
        days[day_of(scope, mail)].mails[side_of(&scope->mails[mail])]++;
        all[side_of(&scope->mails[mail])]++;
    }
    if (MIN(all[SIDE_SPAM], all[SIDE_LEGITIMATE]) == 0 || !cut_calendar(days, count, all))
        return NULL;

    struct fool *fool = fool_new(scope, CLUE_TIME, mails);

    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);)
        if (days[day_of(scope, mail)].state != BOTH)
            mail_set_put(fool->takes[days[day_of(scope, mail)].state], mail, true);
    return fool;
}
