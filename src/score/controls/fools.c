/* fools.c - how well a fool does on the mail, and whose results that could explain. */
#include "score/controls/fool.h"

#include "base/shuffle.h"
#include "base/wording.h"
#include "mail/copy/copy.h"
#include "score/common_time.h"
#include "score/fairness.h"
#include "score/results/full_result.h"
#include "store/trials/journal.h"

#include <math.h>

enum {
    FEW_CAMPAIGNS = 30,
    LEAST_ALIKE = 20, /* mails of each side, on which a product can show that it needs no clue */
};

/* In standard errors, for a difference between two of a product's rates. */
#define MOST_CHANCE 2.33

/* A product goes by a clue if the clue moves its rate of blocking by so much. */
#define LEAST_OBEDIENCE 0.9

static const struct {
    const char *name, *bar;
    double most_lead; /* of a fool's catch rate over its false positive rate */
} clues[CLUE_COUNT] = {
    /* Weekends without legitimate mail give a fool 29. */
    [CLUE_TIME] = { "time", "on mail that its date gives away", 40 },
    [CLUE_COLLECTOR] = { "collector", "on mail that its collector gives away", 25 },
    [CLUE_FIELD] = { "added_field", "on mail that an added field gives away", 25 },
    [CLUE_TAG] = { "subject_tag", "on mail that a subject tag gives away", 25 },
};

struct fool *fool_new(const scope_t *scope, enum clue clue, const uint64_t *tried)
{
    struct fool *fool = g_new(struct fool, 1);

    *fool = (struct fool){ clue, .tried = mail_set_copy(scope, tried),
                           .takes = { mail_set_new(scope), mail_set_new(scope) } };
    return fool;
}

void fool_free(struct fool *fool)
{
    g_free(fool->takes[SIDE_SPAM]);
    g_free(fool->takes[SIDE_LEGITIMATE]);
    g_free(fool->tried);
    g_free(fool->name);
    g_free(fool);
}

double fool_evidence(const uint64_t counts[SIDE_COUNT], const uint64_t all[SIDE_COUNT],
                     enum side side)
{
    double share = (double)all[side] / (double)(all[0] + all[1]);

    return (double)counts[side] * G_LN10 - (double)(counts[0] + counts[1]) * log1p(9 * share);
}

/* One mail of each campaign, since a burst of copies is one event. A side of a few campaigns keeps
 * all its mail: there a burst is the test. */
static uint64_t *distinct_mails(const scope_t *scope)
{
    const struct grouping *campaigns = scope->campaigns;
    uint64_t *mails = mail_set_copy(scope, scope->scored);

    for (size_t c = 0; c < campaigns->cluster_count; c++) {
        const struct cluster *cluster = &campaigns->clusters[c];
        uint64_t kept = scramble(0, cluster->mails[0]) % cluster->size;

        for (uint32_t i = 0; i < cluster->size; i++)
            if (i != kept && campaigns->counts[cluster->side] >= FEW_CAMPAIGNS)
                mail_set_drop(mails, cluster->mails[i]);
    }
    return mails;
}

static GPtrArray *find_fools(const scope_t *scope, plan_source *plan_of)
{
    GPtrArray *fools = g_ptr_array_new_with_free_func((GDestroyNotify)fool_free);
    g_autofree uint64_t *mails = distinct_mails(scope);
    struct fool *of_calendar = fool_of_calendar(scope, mails);

    if (of_calendar)
        g_ptr_array_add(fools, of_calendar);
    fools_of_headers(fools, scope, mails, plan_of);
    return fools;
}

/* A fool's three heaps, from that which it would block first. */
enum heap {
    HEAP_SPAM,
    HEAP_REST,
    HEAP_LEGITIMATE,
    HEAP_COUNT
};

struct heaps {
    struct count of[SIDE_COUNT][HEAP_COUNT];
};

/* Of its mail that is in judged, and with that in blocked as blocked. */
static struct heaps count_heaps(const scope_t *scope, const struct fool *fool,
                                const uint64_t *judged, const uint64_t *blocked)
{
    g_autofree uint64_t *mails = mail_set_both(scope, fool->tried, judged);
    struct heaps heaps = { 0 };

    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);) {
        enum heap heap = mail_set_has(fool->takes[SIDE_SPAM], mail)         ? HEAP_SPAM
                         : mail_set_has(fool->takes[SIDE_LEGITIMATE], mail) ? HEAP_LEGITIMATE
                                                                            : HEAP_REST;

        count_verdict(&heaps.of[side_of(&scope->mails[mail])][heap], mail_set_has(blocked, mail));
    }
    return heaps;
}

/* The heaps in [from, to). */
static struct count heaps_sum(const struct count *heaps, enum heap from, enum heap to)
{
    struct count sum = { 0 };

    for (enum heap heap = from; heap < to; heap++)
        sum = count_sum(sum, heaps[heap]);
    return sum;
}

struct feat {
    double blocked[SIDE_COUNT], lead; /* percentages */
};

/* The better of blocking one heap and blocking two. */
static struct feat feat_of(const scope_t *scope, const struct fool *fool)
{
    struct heaps heaps = count_heaps(scope, fool, fool->tried, fool->tried);
    struct feat best = { 0 }, feat;

    for (enum heap cut = HEAP_REST; cut < HEAP_COUNT; cut++) {
        for (int side = 0; side < SIDE_COUNT; side++)
            feat.blocked[side] = 100 * (double)heaps_sum(heaps.of[side], 0, cut).total /
                                 (double)heaps_sum(heaps.of[side], 0, HEAP_COUNT).total;
        feat.lead = feat.blocked[SIDE_SPAM] - feat.blocked[SIDE_LEGITIMATE];
        if (feat.lead > best.lead)
            best = feat;
    }
    return best;
}

static bool does_well(const scope_t *scope, const struct fool *fool)
{
    return feat_of(scope, fool).lead > clues[fool->clue].most_lead;
}

/* Among mail of one side: how much more of it is blocked where the fool would block it. 0 if that
 * may be chance, or rests on fewer than least mails. */
static double sway_of(const struct heaps *heaps, uint64_t least)
{
    double most = 0;

    for (int side = 0; side < SIDE_COUNT; side++) {
        for (enum heap cut = HEAP_REST; cut < HEAP_COUNT; cut++) {
            struct count a = heaps_sum(heaps->of[side], 0, cut),
                         b = heaps_sum(heaps->of[side], cut, HEAP_COUNT);

            if (MIN(a.total, b.total) < least)
                continue;

            double gap = (double)a.blocked / (double)a.total - (double)b.blocked / (double)b.total;
            double rate = (double)(a.blocked + b.blocked) / (double)(a.total + b.total);

            if (gap >
                MOST_CHANCE * sqrt(rate * (1 - rate) * (1 / (double)a.total + 1 / (double)b.total)))
                most = MAX(most, gap);
        }
    }
    return most;
}

/* A product is cleared by mail on which the fool is no help: there must be some of each side that
 * the fool takes alike, and the product must do no worse there. */
static bool could_explain(const struct heaps *heaps)
{
    uint64_t alike = 0;

    for (enum heap heap = 0; heap < HEAP_COUNT; heap++)
        alike += MIN(heaps->of[SIDE_SPAM][heap].total, heaps->of[SIDE_LEGITIMATE][heap].total);
    return alike < LEAST_ALIKE || sway_of(heaps, 1) > 0;
}

/* Whether it does well even in the time that has both kinds, to which fits keep. */
static bool spoils_common_time(const scope_t *scope, const struct fool *fool)
{
    if (fool->clue != CLUE_TIME || common_time_of(scope).overlap != OVERLAP_PART)
        return true;

    g_autofree uint64_t *mails = mail_set_keep(scope, common_time_mails(scope), fool->tried);
    struct fool *within = fool_of_calendar(scope, mails);
    bool spoils = within && does_well(scope, within);

    g_clear_pointer(&within, fool_free);
    return spoils;
}

static char *remedy_for_time(const scope_t *scope, const struct fool *fool)
{
    struct common_time time = common_time_of(scope);
    g_autofree uint64_t *mails = common_time_mails(scope);
    struct tally tally = verdicts_tally(scope, mails, mails);

    /* Newsletters alone give no final score. */
    if (spoils_common_time(scope, fool) || tally_ham(&tally, scope->method).total == 0)
        return g_strdup("add spam and legitimate mail of the same time with spamlab import");

    g_autofree char *from = time_format_day(time.from), *to = time_format_day(time.to - DAY);

    return g_strdup_printf(worded("score the time that has both kinds, with --from %s --to %s",
                                  "score the time that has both kinds, from %s to %s"),
                           from, to);
}

/* The caller frees it. */
static char *describe(const scope_t *scope, const struct fool *fool)
{
    static const char *const knows[CLUE_COUNT] = {
        [CLUE_TIME] = "the day on which a mail arrived",
        [CLUE_COLLECTOR] = "where a mail was collected, by the name ",
        [CLUE_FIELD] = "the field ",
        [CLUE_TAG] = "the subject tag ",
    };
    static const char *const remedies[CLUE_COUNT] = {
        [CLUE_COLLECTOR] = "put your own hosts in trusted_relays and your own domains or "
                           "addresses in the feed's hide",
        [CLUE_FIELD] = "name it in drop_headers and not in keep_headers",
        [CLUE_TAG] = "name the whole tag in drop_headers, as in \"Subject: [SPAM]\", and not in "
                     "keep_headers",
    };
    struct feat feat = feat_of(scope, fool);
    g_autofree char *remedy =
        fool->clue == CLUE_TIME
            ? remedy_for_time(scope, fool)
            : g_strconcat(remedies[fool->clue],
                          worded(", and run under a new --name", ", and begin a new run"), NULL);

    return g_strdup_printf("A fool that knows only %s%s would catch %.0f %% of the spam and lose "
                           "%.0f %% of the legitimate mail; for a fair test, %s.",
                           knows[fool->clue], fool->name ? fool->name : "", feat.blocked[SIDE_SPAM],
                           feat.blocked[SIDE_LEGITIMATE], remedy);
}

/* NULL if there is none of that clue. */
static const struct fool *best_fool(const scope_t *scope, const GPtrArray *fools, enum clue clue)
{
    const struct fool *best = NULL;

    for (guint i = 0; i < fools->len; i++) {
        const struct fool *fool = fools->pdata[i];

        if (fool->clue == clue && (!best || feat_of(scope, fool).lead > feat_of(scope, best).lead))
            best = fool;
    }
    return best;
}

char **fools_foretell(const scope_t *scope, plan_source *plan_of)
{
    g_autoptr(GPtrArray) fools = find_fools(scope, plan_of);
    GPtrArray *sentences = g_ptr_array_new();

    for (enum clue clue = 0; clue < CLUE_COUNT; clue++) {
        const struct fool *fool = best_fool(scope, fools, clue);

        if (fool && does_well(scope, fool))
            g_ptr_array_add(sentences, describe(scope, fool));
    }
    g_ptr_array_add(sentences, NULL);
    return (char **)g_ptr_array_free(sentences, FALSE);
}

static void fail_by(struct control *control, const scope_t *scope, const struct fool *fool)
{
    g_autofree char *text = describe(scope, fool);

    control_fail(control, clues[fool->clue].bar, "%s%s",
                 control->product ? "Its verdicts follow a clue that is no sign of spam. " : "",
                 text);
    if (fool->name)
        control->plain = g_strdup_printf("The test is %s.", control->bar);
}

/* A learner may have learnt the clue, so its place among the others says nothing either. */
static unsigned claims_of(const struct results *results)
{
    return CONCLUSION_CLAIMS |
           (((const struct full_result *)results)->learning.is_trained ? CONCLUSION_RANK : 0);
}

/* A fit seizes on whatever parts the sides, also in a product whose verdicts do not. */
static void withhold_for(fairness_t *fairness, struct control *control, const struct fool *fool)
{
    unsigned advice = spoils_common_time(fairness->scope, fool) ? CONCLUSION_ADVICE : 0;

    for (guint i = 0; i < fairness->products->len; i++) {
        const struct results *results = fairness->products->pdata[i];
        struct heaps heaps = count_heaps(fairness->scope, fool, results->judged, results->blocked);

        control_withhold(control, results,
                         advice | (could_explain(&heaps) ? claims_of(results) : 0));
    }
}

static bool follows(const scope_t *scope, const struct fool *fool, const uint64_t *judged,
                    const uint64_t *blocked)
{
    struct heaps heaps = count_heaps(scope, fool, judged, blocked);

    return sway_of(&heaps, LEAST_ALIKE / 2) >= LEAST_OBEDIENCE;
}

/* A clue that gives away only a little mail spoils the test of a product that goes by it. */
static void check_followers(fairness_t *fairness, const struct fool *fool)
{
    for (guint i = 0; i < fairness->products->len; i++) {
        const struct results *results = fairness->products->pdata[i];

        if (!follows(fairness->scope, fool, results->judged, results->blocked))
            continue;

        struct control *control = control_add(fairness, clues[fool->clue].name, results,
                                              feat_of(fairness->scope, fool).lead);

        fail_by(control, fairness->scope, fool);
        control_withhold(control, results, claims_of(results) | CONCLUSION_ADVICE);
    }
}

static struct copy_plan *plan_as_sent(const scope_t *scope, mail_id mail)
{
    struct unpack in = { 0 };

    return copy_record_get(scope->txn, scope->run->number, mail, &in.rest) ? unpack_copy_plan(&in)
                                                                           : NULL;
}

void control_fools(fairness_t *fairness)
{
    const scope_t *scope = fairness->scope;
    struct control *controls[CLUE_COUNT];

    fairness->fools = find_fools(scope, plan_as_sent);
    for (enum clue clue = 0; clue < CLUE_COUNT; clue++) {
        const struct fool *best = best_fool(scope, fairness->fools, clue);

        controls[clue] =
            control_add(fairness, clues[clue].name, NULL, best ? feat_of(scope, best).lead : 0);
        if (best && does_well(scope, best))
            fail_by(controls[clue], scope, best);
    }
    for (guint i = 0; i < fairness->fools->len; i++) {
        const struct fool *fool = fairness->fools->pdata[i];

        if (does_well(scope, fool))
            withhold_for(fairness, controls[fool->clue], fool);
        else
            check_followers(fairness, fool);
    }
}

bool fairness_suspects_hits(const fairness_t *fairness, const uint64_t *judged,
                            const uint64_t *hits)
{
    for (guint i = 0; fairness->fools && i < fairness->fools->len; i++)
        if (follows(fairness->scope, fairness->fools->pdata[i], judged, hits))
            return true;
    return false;
}
