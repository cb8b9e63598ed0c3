/* mistakes.c - which mails and campaigns a product misjudged. */
#include "score/results/results.h"

uint64_t results_mistake_count(const struct results *results, enum side side)
{
    uint64_t count = 0;

    for (size_t w = 0; w < mail_set_words(results->scope); w++)
        count += mails_in(results_side(results, side, w) & results->wrong[w]);
    return count;
}

GArray *results_mistakes(const struct results *results, enum side side, unsigned most)
{
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));

    for (mail_id mail = 0;
         mails->len < most && mail_set_next(results->scope, results->wrong, &mail);)
        if (side_of(&results->scope->mails[mail]) == side)
            g_array_append_val(mails, mail);
    return mails;
}

static struct missed_campaign look_at(const struct results *results, const struct cluster *cluster)
{
    struct missed_campaign campaign = { cluster->id, .sample = cluster->mails[0] };
    usec_t first = INT64_MAX, first_caught = INT64_MAX;

    for (const mail_id *mail = cluster->mails; mail < cluster->mails + cluster->size; mail++) {
        if (!mail_set_has(results->judged, *mail))
            continue;
        campaign.mails++;
        first = MIN(first, results->scope->mails[*mail].arrived);
        if (mail_set_has(results->blocked, *mail))
            first_caught = MIN(first_caught, results->scope->mails[*mail].arrived);
        else
            campaign.missed++;
    }
    campaign.was_caught = campaign.missed < campaign.mails;
    campaign.time_to_catch = campaign.was_caught ? first_caught - first : 0;
    return campaign;
}

static int most_missed_first(const void *left, const void *right)
{
    const struct missed_campaign *a = left, *b = right;

    return a->missed != b->missed ? (a->missed < b->missed) - (a->missed > b->missed)
                                  : (a->campaign > b->campaign) - (a->campaign < b->campaign);
}

GArray *missed_campaigns(const struct results *results, guint most)
{
    const struct grouping *campaigns = results->scope->campaigns;
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct missed_campaign));

    for (size_t i = 0; i < campaigns->cluster_count; i++) {
        struct missed_campaign campaign = campaigns->clusters[i].side == SIDE_SPAM
                                              ? look_at(results, &campaigns->clusters[i])
                                              : (struct missed_campaign){ 0 };

        if (campaign.missed > 0)
            g_array_append_val(list, campaign);
    }
    g_array_sort(list, most_missed_first);
    return g_array_set_size(list, MIN(list->len, most));
}
