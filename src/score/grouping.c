/* grouping.c - a counting sort by cluster, so that mail which stands alone costs nearly nothing. */
#include "score/grouping.h"

#include <math.h>

/* Each cluster's place in an array of them all, by side. */
static size_t slot_of(const scope_t *scope, const mail_id *of, mail_id mail)
{
    return (size_t)of[mail] * SIDE_COUNT + side_of(&scope->mails[mail]);
}

static void group(struct grouping *grouping, const scope_t *scope)
{
    size_t slots = ((size_t)scope->last + 1) * SIDE_COUNT, members = 0;
    g_autofree uint32_t *next = g_new0(uint32_t, slots);
    GArray *clusters = g_array_new(FALSE, FALSE, sizeof(struct cluster));

    for (mail_id mail = 0; mail_set_next(scope, scope->scored, &mail);)
        next[slot_of(scope, grouping->of, mail)]++;
    /* Places count from 1, and 0 is for a mail that stands alone. */
    grouping->members = g_new(mail_id, scope->counts[STANDING_SCORED] + 1);
    for (size_t slot = 0; slot < slots; slot++) {
        struct cluster cluster = { (mail_id)(slot / SIDE_COUNT), slot % SIDE_COUNT, next[slot],
                                   grouping->members + members + 1 };

        grouping->counts[cluster.side] += cluster.size > 0;
        next[slot] = cluster.size > 1 ? (uint32_t)members + 1 : 0;
        if (cluster.size > 1) {
            g_array_append_val(clusters, cluster);
            members += cluster.size;
        }
    }
    for (mail_id mail = 0; members > 0 && mail_set_next(scope, scope->scored, &mail);) {
        uint32_t *place = &next[slot_of(scope, grouping->of, mail)];

        if (*place > 0) {
            grouping->members[(*place)++] = mail;
            mail_set_put(grouping->grouped, mail, true);
        }
    }
    grouping->cluster_count = clusters->len;
    grouping->clusters = (struct cluster *)(void *)g_array_free(clusters, FALSE);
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

/* Counts the ordered pairs within each cluster, and divides them by the mails. */
struct crowding *grouping_crowding(const struct grouping *grouping, const scope_t *scope,
                                   const uint64_t *mails)
{
    size_t feeds = (size_t)scope->last_feed + 1;
    g_autofree struct crowding *seen = g_new0(struct crowding, feeds);
    struct crowding *pairs = g_new0(struct crowding, feeds);

    for (const struct cluster *cluster = grouping->clusters;
         cluster < grouping->clusters + grouping->cluster_count; cluster++) {
        for (uint32_t i = 0; i < cluster->size; i++) {
            const struct scope_mail *mail = &scope->mails[cluster->mails[i]];

            if (!mail_set_has(mails, cluster->mails[i]))
                continue;
            count_in(&pairs[0], mail, &seen[0]);
            count_in(&pairs[mail->feed], mail, &seen[mail->feed]);
            count_in(&seen[0], mail, NULL);
            count_in(&seen[mail->feed], mail, NULL);
        }
        for (uint32_t i = 0; i < cluster->size; i++)
            seen[0] = seen[scope->mails[cluster->mails[i]].feed] = (struct crowding){ 0 };
    }
    for (mail_id mail = 0; grouping->cluster_count > 0 && mail_set_next(scope, mails, &mail);) {
        count_in(&seen[0], &scope->mails[mail], NULL);
        count_in(&seen[scope->mails[mail].feed], &scope->mails[mail], NULL);
    }
    for (size_t feed = 0; feed < feeds; feed++)
        divide(&pairs[feed], &seen[feed]);
    return pairs;
}

struct grouping *grouping_new(const scope_t *scope, mail_id *of)
{
    struct grouping *grouping = g_new0(struct grouping, 1);

    grouping->of = of;
    grouping->grouped = mail_set_new(scope);
    group(grouping, scope);
    grouping->feeds = grouping_crowding(grouping, scope, scope->scored);
    return grouping;
}

void grouping_free(struct grouping *grouping)
{
    g_free(grouping->of);
    g_free(grouping->clusters);
    g_free(grouping->grouped);
    g_free(grouping->members);
    g_free(grouping->feeds);
    g_free(grouping);
}
