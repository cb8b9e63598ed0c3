/* standing.c - which of a scope's mail is scored, and as what. */
#include "score/scope.h"

#include "score/causes.h"
#include "score/common_time.h"
#include "score/trials.h"
#include "score/vote.h"
#include "store/mail/damage.h"
#include "store/names.h"

const char *const standing_words[] = {
    "outside",        "scored",     "excluded",           "unlabelled",
    "malware_in_ham", "own_domain", "subscription_limit", "contested",
    "damaged",        NULL,
};

const char *standing_text(enum standing standing)
{
    static const char *const texts[STANDING_COUNT] = {
        [STANDING_OUTSIDE] = "outside the run or the dates",
        [STANDING_SCORED] = "scored",
        [STANDING_EXCLUDED] = "excluded by the lab",
        [STANDING_UNLABELLED] = "without a label",
        [STANDING_MALWARE_IN_HAM] = "legitimate but carrying malware",
        [STANDING_OWN_DOMAIN] = "claiming to come from the lab's domain",
        [STANDING_SUBSCRIPTION] = "past the limit for one subscription",
        [STANDING_CONTESTED] = "labelled both spam and legitimate",
        [STANDING_DAMAGED] = "damaged in the store",
    };

    return texts[standing];
}

struct newsletter {
    uint64_t subscription;
    usec_t arrived;
    mail_id id;
};

/* The feed does not matter here: a mail has the same standing in the report on its feed as in the
 * whole report, although its subscription may also reach other feeds. */
static bool is_tested(const scope_t *scope, mail_id id, const struct mail_row *row)
{
    return id <= scope->end && scope_holds_moment(scope, row->arrived) &&
           run_covers(scope->run, id, row);
}

static enum standing standing_of(const struct mail_row *row, const method_t *method)
{
    if (row->flags & MAIL_EXCLUDED)
        return STANDING_EXCLUDED;
    if (row->categories == 0)
        return STANDING_UNLABELLED;
    if ((row->flags & MAIL_CONTESTED) && row->source != LABEL_PERSON)
        return STANDING_CONTESTED;
    if (categories_have(row->categories, CATEGORY_MALWARE) &&
        !categories_have(row->categories, CATEGORY_SPAM))
        return STANDING_MALWARE_IN_HAM;
    if (method->leave_out_own_domain && (row->flags & MAIL_CLAIMS_LAB))
        return STANDING_OWN_DOMAIN;
    return STANDING_SCORED;
}

static enum stratum stratum_of(unsigned categories)
{
    if (categories_have(categories, CATEGORY_SPAM))
        return categories_have(categories, CATEGORY_UNWANTED) ? STRATUM_UNWANTED : STRATUM_SPAM;
    return categories_have(categories, CATEGORY_NEWSLETTER) ? STRATUM_NEWSLETTER : STRATUM_HAM;
}

static uint16_t day_of(usec_t moment)
{
    return (uint16_t)CLAMP(moment / DAY, 0, UINT16_MAX);
}

static struct scope_mail mail_of(const struct mail_row *row, enum standing standing)
{
    return (struct scope_mail){
        .arrived = row->arrived,
        .feed = row->feed,
        .day = day_of(row->arrived),
        .standing = standing,
        .categories = row->categories & (category_bit(CATEGORY_COUNT) - 1),
        .stratum = stratum_of(row->categories),
        .pruned = (row->flags & MAIL_PRUNED) != 0,
        .undated = (row->flags & MAIL_UNDATED) != 0,
        .confirmed = row->source == LABEL_PERSON,
    };
}

static void cast_votes(const scope_t *scope, const struct scope_product *voter, struct votes *votes)
{
    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, voter);

    for (struct scope_trial trial; scope_walk_next(walk, &trial);) {
        if (trial.counting == COUNTING_VERDICT && vote_is_cast(trial.full)) {
            votes[trial.id].spam += trial.blocked;
            votes[trial.id].ham += !trial.blocked;
        }
    }
}

/* By mail id. All mail is taken as scored meanwhile, as the vote may change what is. */
static struct votes *collect_votes(scope_t *scope)
{
    g_autoptr(GPtrArray) voters = scope_roster(scope, TRACK_FULL);
    g_autoptr(mail_scan_t) scan = mail_scan_new(scope->txn);
    struct votes *votes = g_new0(struct votes, (size_t)scope->last + 1);
    struct mail_row row;
    mail_id id;

    while (mail_scan_next(scan, &id, &row))
        if (is_tested(scope, id, &row) && !(row.flags & MAIL_ITEM))
            scope->mails[id] = mail_of(&row, STANDING_SCORED);
    for (guint i = 0; i < voters->len; i++)
        cast_votes(scope, voters->pdata[i], votes);
    return votes;
}

static void apply_vote(scope_t *scope, struct mail_row *row, struct votes votes)
{
    if ((row->flags & MAIL_EXCLUDED) ||
        vote_categories(row->categories, row->source, false, votes) == row->categories)
        return;

    /* Only now is the feed worth looking up. */
    const struct feed *feed =
        settings_feed(scope->settings, name_of(scope->txn, NAME_FEED, row->feed));
    unsigned categories = vote_categories(row->categories, row->source,
                                          categories_have(feed->categories, CATEGORY_SPAM), votes);

    scope->voted += categories != row->categories && scope_holds(scope, row);
    row->categories = (uint8_t)categories;
}

static int by_subscription_and_age(const void *left, const void *right)
{
    const struct newsletter *a = left, *b = right;

    if (a->subscription != b->subscription)
        return a->subscription < b->subscription ? -1 : 1;
    if (a->arrived != b->arrived)
        return a->arrived < b->arrived ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void limit_subscriptions(scope_t *scope, GArray *newsletters)
{
    unsigned limit = scope->method->newsletters_per_subscription;

    g_array_sort(newsletters, by_subscription_and_age);
    for (guint i = limit; i < newsletters->len; i++) {
        const struct newsletter *mail = &g_array_index(newsletters, struct newsletter, i);

        if (mail->subscription == (mail - limit)->subscription)
            scope->mails[mail->id].standing = STANDING_SUBSCRIPTION;
    }
}

static void count_mail(scope_t *scope)
{
    scope->scored = mail_set_new(scope);
    scope->spam = mail_set_new(scope);
    scope->last = 0;
    for (uint64_t id = 1; id <= scope->end; id++) {
        struct scope_mail *mail = &scope->mails[id];

        if (scope->feed != 0 && mail->feed != scope->feed)
            mail->standing = STANDING_OUTSIDE;
        scope->counts[mail->standing]++;
        if (mail->standing != STANDING_SCORED)
            continue;
        if (scope->last == 0) {
            scope->first = (mail_id)id;
            scope->earliest = scope->latest = mail->arrived;
        }
        scope->last = (mail_id)id;
        mail_set_put(scope->scored, scope->last, true);
        mail_set_put(scope->spam, scope->last, stratum_is_spam(mail->stratum));
        scope->earliest = MIN(scope->earliest, mail->arrived);
        scope->latest = MAX(scope->latest, mail->arrived);
        scope->last_feed = MAX(scope->last_feed, mail->feed);
        for (unsigned rest = mail->categories; rest != 0; rest &= rest - 1)
            scope->categories[__builtin_ctz(rest)]++;
    }
    scope->first_day = day_of(scope->earliest);
    scope->last_day = day_of(scope->latest);
}

static void scatter_undated(scope_t *scope)
{
    struct time_range dated = TIME_RANGE_EMPTY;

    for (mail_id id = 0; mail_set_next(scope, scope->scored, &id);)
        if (!scope->mails[id].undated)
            time_range_widen(&dated, scope->mails[id].arrived);

    struct scatter scatter = scatter_over(dated, scope->latest, scope->settings->seed);

    for (uint64_t id = scope->first; id <= scope->last; id++)
        if (scope->mails[id].undated)
            scope->mails[id].arrived = scatter_moment(&scatter, (mail_id)id);
}

/* A closed period is left as it was. */
static void set_damage_aside(scope_t *scope)
{
    g_autoptr(GArray) damaged = damage_list(scope->txn);

    for (guint i = 0; i < damaged->len; i++) {
        const struct damage *damage = &g_array_index(damaged, struct damage, i);

        if (scope_mail(scope, damage->mail)->standing == STANDING_SCORED &&
            (!scope->closing || damage->found <= scope->closing->closed.when))
            scope->mails[damage->mail].standing = STANDING_DAMAGED;
    }
}

static bool has_only_items(const scope_t *scope)
{
    g_autoptr(mail_scan_t) scan = mail_scan_new(scope->txn);
    struct mail_row row;
    bool has_items = false;

    for (mail_id id; mail_scan_next(scan, &id, &row);) {
        if (!is_tested(scope, id, &row) || !scope_holds(scope, &row))
            continue;
        if (!(row.flags & MAIL_ITEM))
            return false;
        has_items = true;
    }
    return has_items;
}

/* Of mail that is not scored here. A feed's pace holds mail back on purpose, and a closed period
 * takes no more. */
static void count_passed_over(scope_t *scope, mail_id id, const struct mail_row *row)
{
    bool is_item = row->flags & MAIL_ITEM;

    if (!scope_holds(scope, row))
        return;
    if (run_reaches(scope->run, id, row))
        scope->items_aside += is_item && !scope->of_items && scope->track == TRACK_PARTIAL;
    else if (is_item == scope->of_items && !scope->closing &&
             !(row->flags & (MAIL_HELD | MAIL_PRUNED)))
        scope->untested += standing_of(row, scope->method) == STANDING_SCORED;
}

static void take_mail(scope_t *scope, mail_id id, const struct mail_row *row, GArray *newsletters)
{
    scope->mails[id] = mail_of(row, standing_of(row, scope->method));
    if (scope->mails[id].standing != STANDING_SCORED)
        return;
    scope->by_folder += row->source == LABEL_FOLDER && scope_holds(scope, row);
    scope->rebuilt += (row->flags & MAIL_REBUILT) && scope_holds(scope, row);
    if (scope->mails[id].stratum == STRATUM_NEWSLETTER && row->subscription != 0 &&
        scope->method->newsletters_per_subscription > 0)
        g_array_append_vals(newsletters,
                            &(struct newsletter){ row->subscription, row->arrived, id }, 1);
}

void scope_read_mail(scope_t *scope)
{
    if (scope->mails)
        return;
    scope->first = 1;
    scope->last = scope->end = mail_last(scope->txn);
    scope->mails = g_new0(struct scope_mail, (size_t)scope->last + 1);
    scope->of_items |= scope->track == TRACK_PARTIAL && has_only_items(scope);

    g_autofree struct votes *votes =
        scope->method->shared_verdict_decides && !scope->of_items ? collect_votes(scope) : NULL;
    mail_id *campaign_of = g_new(mail_id, (size_t)scope->last + 1);
    g_autofree uint64_t *senders = g_new0(uint64_t, (size_t)scope->last + 1);
    g_autoptr(GArray) newsletters = g_array_new(FALSE, FALSE, sizeof(struct newsletter));
    g_autoptr(mail_scan_t) scan = mail_scan_new(scope->txn);
    struct mail_row row;

    for (mail_id id; mail_scan_next(scan, &id, &row);) {
        if (!is_tested(scope, id, &row) || scope->of_items != ((row.flags & MAIL_ITEM) != 0)) {
            count_passed_over(scope, id, &row);
            continue;
        }
        if (votes != NULL)
            apply_vote(scope, &row, votes[id]);
        take_mail(scope, id, &row, newsletters);
        campaign_of[id] = row.campaign != 0 && row.campaign <= id ? row.campaign : id;
        senders[id] = row.sender;
    }
    limit_subscriptions(scope, newsletters);
    set_damage_aside(scope);
    count_mail(scope);
    scatter_undated(scope);
    scope->campaigns = grouping_new(scope, campaign_of);
    scope->causes = causes_of_senders(scope, scope->track == TRACK_FULL ? senders : NULL);
}
