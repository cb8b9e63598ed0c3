/* sample.c - the flow of live mail, and the share of it that a quota covers. */
#include "partial/sample.h"

#include "base/shuffle.h"
#include "store/names.h"
#include "store/trials/live.h"
#include "store/trials/partial.h"

#include <math.h>

#define SHORTEST_SPAN (30 * MINUTE) /* or a lab's first few mails would be taken for a flood */
#define RATE_IN_USE 0.8             /* mail comes in bursts, which a full rate could never clear */
#define LOTS UINT64_C(0x6c6f7473)   /* keeps them apart from the seed's other uses */

enum {
    RECENT_MAILS = 2000
};

double requests_per_day(const struct partial_product *product)
{
    return fmin(product->daily_limit > 0 ? (double)product->daily_limit : INFINITY,
                product->interval > 0 ? RATE_IN_USE * DAY / (double)product->interval : INFINITY);
}

static usec_t arrival_at(txn_t *txn, uint64_t place)
{
    return mail_row_get(txn, live_mail_at(txn, place)).arrived;
}

double mails_per_day(txn_t *txn, usec_t now)
{
    uint64_t last = live_last_place(txn), first = 1;

    for (uint64_t end = last + 1; first < end;) {
        uint64_t middle = first + (end - first) / 2;

        if (arrival_at(txn, middle) < now - DAY)
            first = middle + 1;
        else
            end = middle;
    }
    if (first > last)
        return 0;

    usec_t span = MAX(now - arrival_at(txn, first), SHORTEST_SPAN);
    return (double)(last - first + 1) * DAY / (double)span;
}

double lookups_per_mail(txn_t *txn, const struct product *product)
{
    g_autoptr(run_t) run = run_find(txn, RUN_LIVE, NULL);
    uint16_t number = name_find(txn, NAME_PRODUCT, product->name);
    uint64_t last = run ? live_last_place(txn) : 0, mails = 0, lookups = 0;
    struct partial_row row;

    for (uint64_t place = last; place > 0 && last - place < RECENT_MAILS; place--) {
        struct trial trial = { run->number, number, live_mail_at(txn, place) };

        if (partial_row_get(txn, trial, &row) && !row.passed_over) {
            mails++;
            lookups += row.items;
        }
    }
    return lookups > 0 ? (double)lookups / (double)mails : 1;
}

/* The share is even all day, unless that would use the limit up before midnight. */
double sample_share(const struct partial_product *product, double demand, uint64_t used, usec_t now)
{
    double share = fmin(requests_per_day(product) / demand, 1);
    double rest_of_day = (double)(DAY - now % DAY) / DAY;

    if (product->daily_limit == 0)
        return share;
    return fmin(share, fdim((double)product->daily_limit, (double)used) / (demand * rest_of_day));
}

bool sample_holds(uint64_t seed, mail_id mail, double share)
{
    return share >= 1 || ldexp((double)scramble(seed ^ LOTS, mail), -64) < share;
}
