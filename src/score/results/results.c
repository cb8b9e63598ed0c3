/* results.c - how one product's verdicts compare with the labels. */
#include "score/results/results.h"

#include "base/wording.h"
#include "score/fairness.h"

#include <inttypes.h>
#include <math.h>

/* A product is unreliable if more than one trial in so many is flagged. */
#define TRIALS_PER_FLAG 100

struct counter {
    GHashTable *false_positives; /* a sender to their number */
    uint64_t undelivered[SIDE_COUNT];

    /* For a list. */
    uint64_t *deciders; /* by mail; NULL until a trial has one */
    evidence_reader_t *reader;
};

static size_t day_count(const scope_t *scope)
{
    return (size_t)(scope->last_day - scope->first_day) + 1;
}

void results_start(struct results *results, const scope_t *scope,
                   const struct scope_product *product)
{
    *results = (struct results){
        .scope = scope,
        .product = product,
        .name = product->name,
        .feeds = g_new0(struct slice, scope->last_feed + 1),
        .days = g_new0(struct tally, day_count(scope)),
        .judged = mail_set_new(scope),
        .blocked = mail_set_new(scope),
        .wrong = mail_set_new(scope),
        .counter = g_new0(struct counter, 1),
    };
    results->counter->false_positives =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    results->counter->reader = evidence_reader_new();
}

static bool is_past_sender_limit(struct results *results, mail_id mail)
{
    GHashTable *seen = results->counter->false_positives;
    uint64_t sender = mail_row_get(results->scope->txn, mail).sender;
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, &sender)) + 1;

    g_hash_table_insert(seen, g_memdup2(&sender, sizeof sender), GUINT_TO_POINTER(count));
    return count > results->scope->method->false_positives_per_sender;
}

static void add_verdict(struct results *results, const struct scope_trial *trial)
{
    const scope_t *scope = results->scope;
    const struct scope_mail *mail = trial->mail;
    bool is_spam = stratum_is_spam(mail->stratum), counts_blocked = trial->blocked;

    if (scope->method->false_positives_per_sender > 0 && trial->blocked && !is_spam &&
        is_past_sender_limit(results, trial->id)) {
        counts_blocked = false;
        results->forgiven++;
    }
    for (unsigned rest = mail->categories; rest != 0; rest &= rest - 1)
        count_verdict(&results->feeds[mail->feed].categories[__builtin_ctz(rest)], trial->blocked);
    count_verdict(&results->feeds[mail->feed].tally.of[mail->stratum], counts_blocked);
    count_verdict(&results->days[mail->day - scope->first_day].of[mail->stratum], counts_blocked);
    mail_set_put(results->wrong, trial->id, trial->misjudged);
    results->answered += trial_is_answered(trial);
    mail_set_put(results->judged, trial->id, true);
    mail_set_put(results->blocked, trial->id, trial->blocked);
}

static inline double score_of(const struct scope_trial *trial)
{
    if (trial->partial != NULL)
        return score_widened(trial->partial->score);
    return trial->full->flags & FULL_HAS_SCORE ? trial->full->score : NAN;
}

static void add_points(struct results *results, const struct scope_trial *trial)
{
    size_t size = ((size_t)results->scope->last + 1) * sizeof *results->points;

    if (!results->points)
        results->points = memset(g_malloc(size), 0xff, size); /* all NAN */
    results->points[trial->id] = score_of(trial);
}

static void add_decider(struct results *results, const struct scope_trial *trial)
{
    struct counter *counter = results->counter;
    uint64_t decider = trial_decider(results->scope, trial, counter->reader);

    if (decider == 0)
        return;
    if (!counter->deciders)
        counter->deciders = g_new0(uint64_t, (size_t)results->scope->last + 1);
    counter->deciders[trial->id] = decider;
}

bool results_add(struct results *results, const struct scope_trial *trial)
{
    if (trial->counting == COUNTING_VERDICT) {
        add_verdict(results, trial);
        if (trial->partial)
            add_decider(results, trial);
        /* A dispute's ruling holds at any threshold. */
        if (isfinite(score_of(trial)) && !trial->corrected)
            add_points(results, trial);
    } else if (trial->counting != COUNTING_PENDING) {
        results->left_out[trial->counting]++;
        return false;
    }
    results->trials++;
    results->corrected += trial->corrected;
    results->flagged += trial->flagged;
    if (trial->flagged && trial->full && trial->full->outcome == FULL_UNDELIVERED)
        results->counter->undelivered[side_of(trial->mail)]++;
    return true;
}

static void sum_feeds(struct results *results)
{
    struct slice *all = &results->all;

    for (unsigned feed = 0; feed <= results->scope->last_feed; feed++) {
        for (int c = 0; c < CATEGORY_COUNT; c++)
            all->categories[c] = count_sum(all->categories[c], results->feeds[feed].categories[c]);
        tally_add(&all->tally, &results->feeds[feed].tally);
    }
}

/* Kish's design effect. */
static double effect_of(double repeats, uint64_t mails)
{
    return fmin(1 + repeats, (double)MAX(mails, 1));
}

static struct score_estimates estimate_tally(const scope_t *scope, const struct tally *tally,
                                             const struct crowding *repeats)
{
    method_t method = *scope->method;
    double effects[STRATUM_COUNT];

    /* The cap limits what newsletters do to a final score. Without ham there is none, and the cap
     * would pass for their rate. */
    if (tally_ham(tally, &method).total == 0 && !scope_is_closed_before(scope, "1.3.1"))
        method.newsletter_cap = 100 * MILLI;
    for (int s = 0; s < STRATUM_COUNT; s++)
        effects[s] = effect_of(repeats->strata[s], tally->of[s].total);
    return tally_estimates(tally, &method, effects);
}

static void estimate_slice(const struct results *results, struct slice *slice,
                           struct crowding repeats)
{
    /* No rates for a product whose every lookup failed, or for an allowlist, which never blocks. */
    bool has_rates =
        (results->answered > 0 || results->flagged == 0) && !results->product->shape.is_allowlist;

    slice->scores =
        estimate_tally(results->scope, has_rates ? &slice->tally : &(struct tally){ 0 }, &repeats);
    for (int c = 0; c < CATEGORY_COUNT; c++) {
        struct count count = slice->categories[c];

        slice->blocked[c] = estimate_rate(count.blocked, has_rates ? count.total : 0,
                                          effect_of(repeats.categories[c], count.total));
    }
}

static void estimate(struct results *results)
{
    const scope_t *scope = results->scope;
    g_autofree struct crowding *repeats =
        causes_repeats(results->causes, results->judged, results->blocked);

    for (unsigned feed = 0; feed <= scope->last_feed; feed++)
        estimate_slice(results, feed == 0 ? &results->all : &results->feeds[feed], repeats[feed]);
    results->scores = results->all.scores;
}

struct tally verdicts_tally(const scope_t *scope, const uint64_t *mails, const uint64_t *blocked)
{
    struct tally tally = { 0 };

    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);)
        count_verdict(&tally.of[scope->mails[mail].stratum], mail_set_has(blocked, mail));
    return tally;
}

struct score_estimates verdicts_estimate(const causes_t *causes, const uint64_t *mails,
                                         const uint64_t *blocked, struct tally *tally)
{
    const scope_t *scope = causes->scope;
    g_autofree uint64_t *hits = mail_set_both(scope, mails, blocked);
    g_autofree struct crowding *repeats = causes_repeats(causes, mails, hits);

    *tally = verdicts_tally(scope, mails, blocked);
    return estimate_tally(scope, tally, repeats);
}

const char *results_obstacle(const struct results *results)
{
    return !results->reliable    ? "unreliable"
           : !results->took_part ? "on part of the mail"
                                 : results->barred;
}

const char *results_doubt(const struct results *results)
{
    if (results_obstacle(results) || !results->against_claims)
        return results_obstacle(results);
    return results->against_claims->bar;
}

static void add_once(GPtrArray *warnings, char *text)
{
    if (g_ptr_array_find_with_equal_func(warnings, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(warnings, text);
}

void results_warn(GPtrArray *warnings, const struct results *results, const char *label)
{
    const struct control *control = results->against_claims;
    const char *name = label ? label : results->name;

    if (!results->reliable)
        add_once(warnings, g_strdup_printf("%s is unreliable: over 1 %% of its trials failed or "
                                           "are pending. %s gives the cause.",
                                           name, worded("spamlab report", "The report")));
    if (results->left_out[COUNTING_OUTAGE] > 0)
        add_once(warnings,
                 g_strdup_printf("This leaves out the mail of an outage of %s: %" PRIu64 " in all.",
                                 name, results->left_out[COUNTING_OUTAGE]));
    if (control)
        add_once(warnings,
                 label ? g_strconcat(label, ": ", control_text(control, results->scope), NULL)
                       : control_describe(control, results->scope));
}

/* A filter that takes all legitimate mail, and defers some spam until the retries end, has not
 * failed: by the method it has blocked that spam. */
static uint64_t count_failures(const struct results *results, struct count legitimate)
{
    const uint64_t *undelivered = results->counter->undelivered;
    bool is_choice = legitimate.total > 0 && undelivered[SIDE_LEGITIMATE] == 0;

    return results->flagged - (is_choice ? undelivered[SIDE_SPAM] : 0);
}

static bool has_any_outage(const scope_t *scope)
{
    for (guint i = 0; i < scope->roster->len; i++)
        if (((const struct scope_product *)scope->roster->pdata[i])->outages->len > 0)
            return true;
    return false;
}

/* Whether the mail came in an outage of every product that was sent it. */
static bool is_lost_to_all(const scope_t *scope, mail_id mail)
{
    bool was_sent = false;

    for (guint i = 0; i < scope->roster->len; i++) {
        const struct scope_product *product = scope->roster->pdata[i];

        if (!entry_covers(product->entry, mail))
            continue;
        if (!outage_holds(product, scope->mails[mail].arrived))
            return false;
        was_sent = true;
    }
    return was_sent;
}

/* An outage also covers the mail that came while the product was out of the settings. Before it
 * had entered it could not be down, so there only an outage of the whole test counts. */
static void excuse_unsent(struct results *results)
{
    const scope_t *scope = results->scope;
    const struct scope_product *product = results->product;

    if (!scope->run->live || !product->entry || !has_any_outage(scope))
        return;

    usec_t entered = scope_is_closed_before(scope, "1.3.1") ? 0 : product->entry->entered;

    for (mail_id id = 0; mail_set_next(scope, scope->scored, &id);) {
        usec_t arrived = scope->mails[id].arrived;

        if (!entry_covers(product->entry, id))
            results->left_out[COUNTING_OUTAGE] +=
                arrived < entered ? is_lost_to_all(scope, id) : outage_holds(product, arrived);
    }
}

static bool took_part(const struct results *results)
{
    const scope_t *scope = results->scope;
    uint64_t aside =
        scope_is_closed_before(scope, "1.3.1") ? 0 : results->left_out[COUNTING_OUTAGE];

    return (results_offered(results) - aside) * 100 >=
           (scope->counts[STANDING_SCORED] - aside) * LEAST_COVERAGE;
}

void results_finish(struct results *results)
{
    const scope_t *scope = results->scope;
    struct counter *counter = results->counter;

    sum_feeds(results);
    excuse_unsent(results);

    const struct count *categories = results->all.categories;
    struct count ham = count_sum(categories[CATEGORY_HAM], categories[CATEGORY_NEWSLETTER]);
    struct count spam = categories[CATEGORY_SPAM];

    results->reliable = count_failures(results, ham) * TRIALS_PER_FLAG <= results->trials;
    results->took_part = took_part(results);
    results->lam = lam_percent(ham.blocked, ham.total, spam.total - spam.blocked, spam.total);
    results->roc = roc_new(scope, results->judged, results->points, results->blocked, 100);
    results->causes = causes_of_items(scope, counter->deciders);
    estimate(results);

    evidence_reader_free(counter->reader);
    g_free(counter->deciders);
    g_hash_table_unref(counter->false_positives);
    g_clear_pointer(&results->counter, g_free);
}

void results_clear(struct results *results)
{
    roc_free(results->roc);
    g_clear_pointer(&results->causes, causes_unref);
    g_free(results->feeds);
    g_free(results->days);
    g_free(results->judged);
    g_free(results->blocked);
    g_free(results->wrong);
    g_free(results->points);
}

uint64_t slice_mails(const struct slice *slice)
{
    return tally_mails(&slice->tally);
}

uint64_t results_offered(const struct results *results)
{
    uint64_t offered = results->trials;

    for (int counting = 0; counting < COUNTING_COUNT; counting++)
        offered += results->left_out[counting];
    return offered;
}
