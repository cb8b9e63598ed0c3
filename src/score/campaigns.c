/* campaigns.c - a counting sort by campaign, so that mail which stands alone costs nearly nothing.
 */
#include "score/campaigns.h"

#include <math.h>

#include "score/delay.h"
#include "score/mail_set.h"

/* Each cluster's place in an array of all campaigns, by side. */
static size_t slot_of(const scope_t *scope, const mail_id *campaign_of, mail_id mail)
{
    return (size_t)campaign_of[mail] * SIDE_COUNT + side_of(&scope->mails[mail]);
}

static void group(struct campaigns *campaigns, const scope_t *scope, const mail_id *campaign_of)
{
    size_t slots = ((size_t)scope->last + 1) * SIDE_COUNT, members = 0;
    g_autofree uint32_t *next = g_new0(uint32_t, slots);
    GArray *clusters = g_array_new(FALSE, FALSE, sizeof(struct cluster));

    for (mail_id mail = scope->first; mail <= scope->last; mail++)
        if (scope->mails[mail].standing == STANDING_SCORED)
            next[slot_of(scope, campaign_of, mail)]++;
    /* Places count from 1, and 0 is for a mail that stands alone. */
    campaigns->members = g_new(mail_id, scope->counts[STANDING_SCORED] + 1);
    for (size_t slot = 0; slot < slots; slot++) {
        struct cluster cluster = { (mail_id)(slot / SIDE_COUNT), slot % SIDE_COUNT, next[slot],
                                   campaigns->members + members + 1 };

        campaigns->counts[cluster.side] += cluster.size > 0;
        next[slot] = cluster.size > 1 ? (uint32_t)members + 1 : 0;
        if (cluster.size > 1) {
            g_array_append_val(clusters, cluster);
            members += cluster.size;
        }
    }
    for (mail_id mail = scope->first; mail <= scope->last && members > 0; mail++) {
        uint32_t *place = scope->mails[mail].standing == STANDING_SCORED
                              ? &next[slot_of(scope, campaign_of, mail)]
                              : NULL;

        if (place && *place > 0)
            campaigns->members[(*place)++] = mail;
    }
    campaigns->cluster_count = clusters->len;
    campaigns->clusters = (struct cluster *)(void *)g_array_free(clusters, FALSE);
}

static void count_in(struct crowding *counts, const struct scope_mail *mail,
                     const struct crowding *seen)
{
    counts->strata[mail->stratum] += seen ? 2 * seen->strata[mail->stratum] : 1;
    for (unsigned rest = mail->categories; rest != 0; rest &= rest - 1)
        counts->categories[__builtin_ctz(rest)] +=
            seen ? 2 * seen->categories[__builtin_ctz(rest)] : 1;
}

static void divide(struct crowding *pairs, const struct crowding *mails)
{
    for (int s = 0; s < STRATUM_COUNT; s++)
        pairs->strata[s] /= fmax(mails->strata[s], 1);
    for (int c = 0; c < CATEGORY_COUNT; c++)
        pairs->categories[c] /= fmax(mails->categories[c], 1);
}

/* Counts the ordered pairs within each cluster, and divides them by the mails. Index 0 is for all
 * feeds together. */
static void measure_crowding(struct campaigns *campaigns, const scope_t *scope)
{
    size_t feeds = (size_t)scope->last_feed + 1;
    g_autofree struct crowding *seen = g_new0(struct crowding, feeds);
    struct crowding *pairs = campaigns->feeds = g_new0(struct crowding, feeds);

    for (const struct cluster *cluster = campaigns->clusters;
         cluster < campaigns->clusters + campaigns->cluster_count; cluster++) {
        for (uint32_t i = 0; i < cluster->size; i++) {
            const struct scope_mail *mail = &scope->mails[cluster->mails[i]];

            count_in(&pairs[0], mail, &seen[0]);
            count_in(&pairs[mail->feed], mail, &seen[mail->feed]);
            count_in(&seen[0], mail, NULL);
            count_in(&seen[mail->feed], mail, NULL);
        }
        for (uint32_t i = 0; i < cluster->size; i++)
            seen[0] = seen[scope->mails[cluster->mails[i]].feed] = (struct crowding){ 0 };
    }
    for (mail_id mail = scope->first; mail <= scope->last && campaigns->cluster_count > 0; mail++) {
        if (scope->mails[mail].standing == STANDING_SCORED) {
            count_in(&seen[0], &scope->mails[mail], NULL);
            count_in(&seen[scope->mails[mail].feed], &scope->mails[mail], NULL);
        }
    }
    for (size_t feed = 0; feed < feeds; feed++)
        divide(&pairs[feed], &seen[feed]);
    campaigns->all = pairs[0];
}

struct campaigns *campaigns_new(const scope_t *scope, const mail_id *campaign_of)
{
    struct campaigns *campaigns = g_new0(struct campaigns, 1);

    group(campaigns, scope, campaign_of);
    measure_crowding(campaigns, scope);
    return campaigns;
}

void campaigns_free(struct campaigns *campaigns)
{
    g_free(campaigns->clusters);
    g_free(campaigns->members);
    g_free(campaigns->feeds);
    g_free(campaigns);
}

/* The intraclass correlation: one less the chance that two mails of a campaign differ, as a share
 * of that chance for any two. Each campaign counts once, so that no large one decides it. */
double campaigns_likeness(const struct campaigns *campaigns, enum side side, const uint64_t *judged,
                          const uint64_t *blocked)
{
    double count = 0, rates = 0, within = 0;

    for (const struct cluster *cluster = campaigns->clusters;
         cluster < campaigns->clusters + campaigns->cluster_count; cluster++) {
        uint32_t size = 0, hits = 0;

        for (uint32_t i = 0; cluster->side == side && i < cluster->size; i++) {
            size += mail_set_has(judged, cluster->mails[i]);
            hits += mail_set_has(blocked, cluster->mails[i]);
        }
        if (size > 1) {
            count++;
            rates += (double)hits / size;
            within += (double)hits * (size - hits) / size / (size - 1);
        }
    }
    if (within == 0)
        return 1;

    double likeness = fmax(0, 1 - within / (rates * (1 - rates / count)));

    /* A few campaigns cannot prove a low likeness, so count one more whose verdicts are all alike.
     */
    return (count * likeness + 1) / (count + 1);
}

/* Orders mail by the second of its arrival, and then by id. */
static usec_t order_of(const scope_t *scope, mail_id mail)
{
    return CLAMP(scope->mails[mail].arrived / SECOND, 0, INT32_MAX * INT64_C(2)) << 30 |
           (mail & ((1U << 30) - 1));
}

/* Each side at its own median, since spam and ham are often collected at different times. */
static usec_t middle_of(const scope_t *scope, enum side side)
{
    g_autofree usec_t *orders = g_new(usec_t, scope->counts[STANDING_SCORED] + 1);
    size_t count = 0;

    for (mail_id mail = scope->first; mail <= scope->last; mail++)
        if (scope->mails[mail].standing == STANDING_SCORED && side_of(&scope->mails[mail]) == side)
            orders[count++] = order_of(scope, mail);
    return count > 0 ? nearest_rank(orders, count, 50) : 0;
}

void campaigns_split(const scope_t *scope, uint64_t **earlier, uint64_t **later)
{
    const struct campaigns *campaigns = scope->campaigns;
    usec_t middles[SIDE_COUNT] = { middle_of(scope, SIDE_SPAM), middle_of(scope, SIDE_LEGITIMATE) };

    *earlier = mail_set_new(scope);
    *later = mail_set_new(scope);
    for (mail_id mail = scope->first; mail <= scope->last; mail++)
        if (scope->mails[mail].standing == STANDING_SCORED)
            mail_set_put(order_of(scope, mail) <= middles[side_of(&scope->mails[mail])] ? *earlier
                                                                                        : *later,
                         mail, true);
    for (const struct cluster *cluster = campaigns->clusters;
         cluster < campaigns->clusters + campaigns->cluster_count; cluster++) {
        bool began_early = false;

        for (uint32_t i = 0; i < cluster->size; i++)
            began_early |= mail_set_has(*earlier, cluster->mails[i]);
        for (uint32_t i = 0; began_early && i < cluster->size; i++)
            mail_set_drop(*later, cluster->mails[i]);
    }
}
