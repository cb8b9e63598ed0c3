/* causes.c - sources and campaigns as one set of clusters, and what they do to the evidence. */
#include "score/causes.h"

#include <math.h>

#include "base/shuffle.h"
#include "score/common_time.h"
#include "score/delay.h"

enum {
    /* A sender of this percentage of the ham is no sample of senders. It is the list or forwarder
     * by which the mail was collected, or stands for a sender that was not recorded. */
    SOLE_SENDER = 90,

    /* A source is named from this percentage of a figure, and this many mails. */
    HEAVY_SHARE = 25,
    HEAVY_MAILS = 5,
};

/* For each scored mail, the first of its side that has its key. A key of 0 is shared with none. */
static mail_id *first_with_key(const scope_t *scope, const uint64_t *keys)
{
    size_t mask = ((size_t)2 << g_bit_storage(scope->counts[STANDING_SCORED])) - 1;
    g_autofree mail_id *table = g_new0(mail_id, mask + 1);
    mail_id *first = g_new0(mail_id, (size_t)scope->last + 1);

    for (mail_id mail = 0; mail_set_next(scope, scope->scored, &mail);) {
        first[mail] = mail;
        if (keys[mail] == 0)
            continue;

        enum side side = side_of(&scope->mails[mail]);
        size_t slot = scramble(side, keys[mail]) & mask;

        while (table[slot] &&
               (keys[table[slot]] != keys[mail] || side_of(&scope->mails[table[slot]]) != side))
            slot = (slot + 1) & mask;
        first[mail] = table[slot] = table[slot] ? table[slot] : mail;
    }
    return first;
}

/* The campaign of over half its mails, or 0. By Boyer and Moore's vote. */
static mail_id main_campaign(const struct cluster *source, const mail_id *campaign_of)
{
    mail_id leader = 0;
    uint32_t lead = 0, count = 0;

    for (uint32_t i = 0; i < source->size; i++) {
        leader = lead == 0 ? campaign_of[source->mails[i]] : leader;
        lead = campaign_of[source->mails[i]] == leader ? lead + 1 : lead - 1;
    }
    for (uint32_t i = 0; i < source->size; i++)
        count += campaign_of[source->mails[i]] == leader;
    return count > source->size / 2 ? leader : 0;
}

/* A period that an earlier release closed keeps its intervals, which knew only campaigns. */
static bool knows_sources(const scope_t *scope)
{
    return !scope_is_closed_before(scope, "1.2.0");
}

static causes_t *causes_new(const scope_t *scope, const uint64_t *keys)
{
    causes_t *causes = g_rc_box_new(causes_t);
    const mail_id *campaign_of = scope->campaigns->of;

    *causes = (causes_t){ scope, .clusters = scope->campaigns };
    if (!keys || !knows_sources(scope))
        return causes;
    causes->sources = grouping_new(scope, first_with_key(scope, keys));

    mail_id *of = g_memdup2(campaign_of, ((size_t)scope->last + 1) * sizeof *of);

    for (size_t s = 0; s < causes->sources->cluster_count; s++) {
        const struct cluster *source = &causes->sources->clusters[s];
        mail_id campaign = main_campaign(source, campaign_of);

        for (uint32_t i = 0; i < source->size; i++)
            of[source->mails[i]] = campaign ? campaign : source->id;
    }
    causes->clusters = grouping_new(scope, of);
    return causes;
}

/* Takes the sole sender of a stratum off its mails. Returns one of them, or 0 if there is none. */
static mail_id drop_sole_sender(const scope_t *scope, enum stratum stratum, uint64_t *senders)
{
    g_autofree uint64_t *mails = mail_set_new(scope);
    mail_id leader = 0;
    uint64_t lead = 0, sent = 0;

    for (mail_id mail = 0; mail_set_next(scope, scope->scored, &mail);)
        mail_set_put(mails, mail, scope->mails[mail].stratum == stratum);
    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);) {
        leader = lead == 0 ? mail : leader;
        lead = senders[mail] == senders[leader] ? lead + 1 : lead - 1;
    }

    uint64_t sender = senders[leader];

    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);)
        sent += senders[mail] == sender;
    if (sent * 100 < mail_set_count(scope, mails) * SOLE_SENDER)
        return 0;
    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);)
        if (senders[mail] == sender)
            senders[mail] = 0;
    return sent >= HEAVY_MAILS ? leader : 0;
}

causes_t *causes_of_senders(const scope_t *scope, uint64_t *senders)
{
    if (!senders)
        return causes_new(scope, NULL);
    /* Spam's senders are forged. */
    for (mail_id mail = scope->first; mail <= scope->last; mail++)
        if (side_of(&scope->mails[mail]) == SIDE_SPAM)
            senders[mail] = 0;
    drop_sole_sender(scope, STRATUM_NEWSLETTER, senders);

    mail_id sole_sender = drop_sole_sender(scope, STRATUM_HAM, senders);
    causes_t *causes = causes_new(scope, senders);

    causes->sole_sender = sole_sender;
    return causes;
}

causes_t *causes_of_items(const scope_t *scope, const uint64_t *deciders)
{
    return deciders ? causes_new(scope, deciders) : g_rc_box_acquire(scope->causes);
}

static void causes_clear(void *data)
{
    causes_t *causes = data;

    if (causes->sources) {
        grouping_free(causes->sources);
        grouping_free(causes->clusters);
    }
}

void causes_unref(causes_t *causes)
{
    g_rc_box_release_full(causes, causes_clear);
}

uint64_t trial_decider(const scope_t *scope, const struct scope_trial *trial,
                       evidence_reader_t *reader)
{
    const struct partial_row *row = trial->partial;

    return row->decider != 0 || row->evidence == 0 || !knows_sources(scope)
               ? row->decider
               : evidence_decider(evidence_read(reader, scope->txn, trial->id, row));
}

static struct count count_cluster(const struct cluster *cluster, const uint64_t *judged,
                                  const uint64_t *blocked)
{
    struct count count = { 0 };

    for (uint32_t i = 0; i < cluster->size; i++) {
        count.total += mail_set_has(judged, cluster->mails[i]);
        count.blocked += mail_set_has(blocked, cluster->mails[i]);
    }
    return count;
}

static struct count count_side(const scope_t *scope, enum side side, const uint64_t *judged,
                               const uint64_t *blocked)
{
    struct count count = { 0 };

    for (size_t w = 0; w < mail_set_words(scope); w++) {
        uint64_t mails = judged[w] & mails_of_side(scope, side, w);

        count.total += mails_in(mails);
        count.blocked += mails_in(mails & blocked[w]);
    }
    return count;
}

/* Of the clusters in which two mails or more were judged. */
struct survey {
    double clusters, mails, blocked;
    double pairs;       /* ordered, within a cluster */
    double correlation; /* intraclass */
};

/* The correlation is one less the chance that two mails of a cluster differ, as a share of that
 * chance for any two. Each cluster counts once, so that no large one decides it. */
static struct survey survey_of(const struct grouping *grouping, enum side side,
                               const uint64_t *judged, const uint64_t *blocked)
{
    struct survey survey = { .correlation = 1 };
    double rates = 0, within = 0;

    for (size_t c = 0; c < grouping->cluster_count; c++) {
        if (grouping->clusters[c].side != side)
            continue;

        struct count count = count_cluster(&grouping->clusters[c], judged, blocked);
        double size = (double)count.total, hits = (double)count.blocked;

        if (size > 1) {
            survey.clusters++;
            survey.mails += size;
            survey.blocked += hits;
            survey.pairs += size * (size - 1);
            rates += hits / size;
            within += hits * (size - hits) / size / (size - 1);
        }
    }
    if (within > 0)
        survey.correlation = fmax(0, 1 - within / (rates * (1 - rates / survey.clusters)));
    return survey;
}

/* Where all verdicts are the same, nothing shows whether they go by source, and each source counts
 * as one trial. The more they vary, the more the measured correlation takes over. */
static double source_likeness(const causes_t *causes, enum side side, const uint64_t *judged,
                              const uint64_t *blocked)
{
    struct survey survey = survey_of(causes->sources, side, judged, blocked);

    if (survey.clusters == 0)
        return 0;

    struct count all = count_side(causes->scope, side, judged, blocked);
    double mails = (double)all.total, rate = (double)all.blocked / mails;
    double sources = mails - survey.mails + survey.clusters;
    double unshown = (mails / sources - 1) / (survey.pairs / mails);
    double variation =
        survey.blocked * (1 - rate) * (1 - rate) + (survey.mails - survey.blocked) * rate * rate;

    return (variation * survey.correlation + unshown) / (variation + 1);
}

/* How alike one product's verdicts are within a campaign and within a source, from 0 to 1. */
struct likeness {
    double campaign[SIDE_COUNT], source[SIDE_COUNT];
};

static struct likeness likeness_of(const causes_t *causes, const uint64_t *judged,
                                   const uint64_t *blocked)
{
    struct likeness likeness = { 0 };

    for (int side = 0; side < SIDE_COUNT; side++) {
        struct survey survey = survey_of(causes->scope->campaigns, side, judged, blocked);

        /* A few campaigns cannot prove a low likeness, so count one more that is all alike. */
        likeness.campaign[side] =
            (survey.clusters * survey.correlation + 1) / (survey.clusters + 1);
        if (causes->sources)
            likeness.source[side] = source_likeness(causes, side, judged, blocked);
    }
    return likeness;
}

/* Two mails of a cluster share their source, or else only their campaign. */
static double repeats_of(const struct likeness *likeness, bool is_spam, double in_cluster,
                         double in_source)
{
    enum side side = is_spam ? SIDE_SPAM : SIDE_LEGITIMATE;

    return likeness->source[side] * in_source + likeness->campaign[side] * (in_cluster - in_source);
}

static struct crowding weigh(const struct likeness *likeness, struct crowding clusters,
                             struct crowding sources)
{
    for (int s = 0; s < STRATUM_COUNT; s++)
        clusters.strata[s] =
            repeats_of(likeness, stratum_is_spam(s), clusters.strata[s], sources.strata[s]);
    for (int c = 0; c < CATEGORY_COUNT; c++)
        clusters.categories[c] =
            repeats_of(likeness, c >= CATEGORY_SPAM, clusters.categories[c], sources.categories[c]);
    return clusters;
}

static struct crowding *crowding_in(const struct grouping *grouping, const scope_t *scope,
                                    const uint64_t *mails)
{
    size_t size = ((size_t)scope->last_feed + 1) * sizeof(struct crowding);

    if (!grouping)
        return g_malloc0(size);
    if (mail_set_count(scope, mails) == scope->counts[STANDING_SCORED])
        return g_memdup2(grouping->feeds, size);
    return grouping_crowding(grouping, scope, mails);
}

struct crowding *causes_repeats(const causes_t *causes, const uint64_t *judged,
                                const uint64_t *blocked)
{
    struct likeness likeness = likeness_of(causes, judged, blocked);
    struct crowding *repeats = crowding_in(causes->clusters, causes->scope, judged);
    g_autofree struct crowding *sources = crowding_in(causes->sources, causes->scope, judged);

    for (unsigned feed = 0; feed <= causes->scope->last_feed; feed++)
        repeats[feed] = weigh(&likeness, repeats[feed], sources[feed]);
    return repeats;
}

static void offer_heaviest(struct basis *basis, mail_id mail, uint64_t part, uint64_t whole,
                           bool of_blocked)
{
    if (part >= HEAVY_MAILS && part * 100 >= whole * HEAVY_SHARE &&
        (!basis->heaviest || part * basis->whole > basis->part * whole))
        *basis = (struct basis){ basis->mails, basis->causes, mail, part, whole, of_blocked };
}

struct basis causes_basis(const causes_t *causes, enum side side, const uint64_t *judged,
                          const uint64_t *blocked)
{
    struct count all = count_side(causes->scope, side, judged, blocked);
    struct survey survey = survey_of(causes->clusters, side, judged, blocked);
    struct basis basis = { all.total,
                           .causes = all.total - (uint64_t)(survey.mails - survey.clusters) };

    for (size_t s = 0; causes->sources && s < causes->sources->cluster_count; s++) {
        const struct cluster *source = &causes->sources->clusters[s];
        struct count count =
            source->side == side ? count_cluster(source, judged, blocked) : (struct count){ 0 };

        offer_heaviest(&basis, source->id, count.total, all.total, false);
        offer_heaviest(&basis, source->id, count.blocked, all.blocked, true);
    }
    return basis;
}

/* Orders mail by the second of its arrival, and then by id. */
static usec_t order_of(const scope_t *scope, mail_id mail)
{
    return CLAMP(scope->mails[mail].arrived / SECOND, 0, INT32_MAX * INT64_C(2)) << 30 |
           (mail & ((1U << 30) - 1));
}

/* Each side at its own median, since spam and ham seldom come at the same pace. */
static usec_t middle_of(const scope_t *scope, const uint64_t *mails, enum side side)
{
    g_autofree usec_t *orders = g_new(usec_t, scope->counts[STANDING_SCORED] + 1);
    size_t count = 0;

    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);)
        if (side_of(&scope->mails[mail]) == side)
            orders[count++] = order_of(scope, mail);
    return count > 0 ? nearest_rank(orders, count, 50) : 0;
}

/* A campaign that began early loses its later mail. Senders and items last, so that would leave
 * little to judge on: each goes whole to the half that has been dealt fewer mails. */
static void keep_to_one_half(const scope_t *scope, const struct cluster *cluster,
                             uint64_t *halves[2], uint64_t dealt[2])
{
    uint64_t early = count_cluster(cluster, halves[0], halves[0]).total,
             late = count_cluster(cluster, halves[1], halves[1]).total;

    if (early == 0 || late == 0)
        return;

    bool is_campaign = main_campaign(cluster, scope->campaigns->of) != 0;
    int half = !is_campaign && dealt[1] < dealt[0];

    dealt[half] += is_campaign ? 0 : early + late;
    for (uint32_t i = 0; i < cluster->size; i++) {
        mail_id mail = cluster->mails[i];

        mail_set_put(halves[half], mail, !is_campaign && mail_set_has(halves[!half], mail));
        mail_set_drop(halves[!half], mail);
    }
}

void causes_split(const causes_t *causes, const uint64_t *judged, uint64_t **earlier,
                  uint64_t **later)
{
    const scope_t *scope = causes->scope;
    g_autofree uint64_t *mails = mail_set_keep(scope, common_time_mails(scope), judged);
    usec_t middles[SIDE_COUNT] = { middle_of(scope, mails, SIDE_SPAM),
                                   middle_of(scope, mails, SIDE_LEGITIMATE) };
    uint64_t *halves[2] = { mail_set_new(scope), mail_set_new(scope) };
    uint64_t dealt[SIDE_COUNT][2] = { 0 };

    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);)
        mail_set_put(halves[order_of(scope, mail) > middles[side_of(&scope->mails[mail])]], mail,
                     true);
    for (size_t c = 0; c < causes->clusters->cluster_count; c++) {
        const struct cluster *cluster = &causes->clusters->clusters[c];

        keep_to_one_half(scope, cluster, halves, dealt[cluster->side]);
    }
    *earlier = halves[0];
    *later = halves[1];
}
