/* combination.c - each voter is a set of mail, so nothing is read twice. */
#include "score/advice/combination.h"

#include "conf/partial_product.h"

#include <math.h>

combination_t *combination_new(const scope_t *scope)
{
    combination_t *combination = g_new(combination_t, 1);

    *combination =
        (combination_t){ scope, .weights.threshold = 1,
                         .judged = mail_set_copy(scope, scope->scored),
                         .flagged = mail_set_new(scope), .answered = mail_set_new(scope) };
    return combination;
}

void combination_free(combination_t *combination)
{
    for (unsigned i = 0; i < combination->count; i++) {
        g_free(combination->voters[i].name);
        g_free(combination->voters[i].votes);
    }
    g_free(combination->judged);
    g_free(combination->flagged);
    g_free(combination->answered);
    g_free(combination->deciders);
    g_free(combination);
}

static bool votes_for(const struct voter *voter, const struct scope_trial *trial)
{
    const struct partial_row *row = trial->partial;

    if (!row || (trial->corrected && (!trial->blocked || voter->sublist == WHOLE_LIST)))
        return trial->blocked;
    return voter->sublist == WHOLE_LIST ? row->outcome == PARTIAL_LISTED
                                        : row->sublists >> voter->sublist & 1;
}

static void add_decider(combination_t *combination, const struct voter *voter,
                        const struct scope_trial *trial, evidence_reader_t *reader)
{
    if (!combination->deciders)
        combination->deciders = g_new0(uint64_t, (size_t)combination->scope->last + 1);
    if (combination->deciders[trial->id] == 0 || mail_set_has(voter->votes, trial->id))
        combination->deciders[trial->id] = trial_decider(combination->scope, trial, reader);
}

void combination_add(combination_t *combination, const struct scope_product *product, int sublist,
                     int weight)
{
    const scope_t *scope = combination->scope;
    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, product);
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    g_autofree uint64_t *judged = mail_set_new(scope);
    struct voter *voter = &combination->voters[combination->count];
    const char *part =
        sublist == WHOLE_LIST ? NULL : product->settings->partial->sublists[sublist].name;

    *voter = (struct voter){ g_strdelimit(g_strjoin(":", product->name, part, NULL), " ", '_'),
                             product, sublist, mail_set_new(scope) };
    for (struct scope_trial trial; scope_walk_next(walk, &trial);) {
        if (trial.counting != COUNTING_VERDICT)
            continue;
        mail_set_put(judged, trial.id, true);
        mail_set_put(voter->votes, trial.id, votes_for(voter, &trial));
        mail_set_put(combination->flagged, trial.id, trial.flagged);
        mail_set_put(combination->answered, trial.id, trial_is_answered(&trial));
        if (trial.partial)
            add_decider(combination, voter, &trial, reader);
    }
    mail_set_keep(scope, combination->judged, judged);
    combination->weights.of[combination->count++] = weight;
}

char *combination_describe(const combination_t *combination)
{
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < combination->count; i++) {
        int weight = combination->weights.of[i];

        if (weight != 0)
            g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "",
                                   combination->voters[i].name);
        if (weight != 0 && weight != 1)
            g_string_append_printf(text, "*%d", weight);
    }
    return g_string_free(text, FALSE);
}

static uint32_t voters_for(const combination_t *combination, mail_id mail)
{
    uint32_t voters = 0;

    for (unsigned i = 0; i < combination->count; i++)
        voters |= (uint32_t)mail_set_has(combination->voters[i].votes, mail) << i;
    return voters;
}

/* The mail whose votes reach the threshold. The caller frees the set. */
static uint64_t *combination_blocks(const combination_t *combination)
{
    uint64_t *blocks = mail_set_new(combination->scope);

    for (mail_id mail = 0; mail_set_next(combination->scope, combination->judged, &mail);) {
        int sum = 0;

        for (uint32_t voters = voters_for(combination, mail); voters != 0; voters &= voters - 1)
            sum += combination->weights.of[__builtin_ctz(voters)];
        mail_set_put(blocks, mail, sum >= combination->weights.threshold);
    }
    return blocks;
}

void combination_results(const combination_t *combination, const uint64_t *mails,
                         const struct scope_product *stand_in, struct results *results)
{
    const scope_t *scope = combination->scope;
    g_autofree uint64_t *blocks = combination_blocks(combination);
    struct partial_row row = { .score = NAN };
    struct scope_trial trial = { .counting = COUNTING_VERDICT, .partial = &row };

    results_start(results, scope, stand_in);
    while (mail_set_next(scope, mails, &trial.id)) {
        trial.mail = &scope->mails[trial.id];
        trial.blocked = mail_set_has(blocks, trial.id);
        trial.flagged = mail_set_has(combination->flagged, trial.id);
        trial.misjudged = trial_is_wrong(&trial);
        row.outcome =
            mail_set_has(combination->answered, trial.id) ? PARTIAL_CLEAR : PARTIAL_UNANSWERED;
        row.decider = combination->deciders ? combination->deciders[trial.id] : 0;
        results_add(results, &trial);
    }
    results_finish(results);
}

/* Of struct ballot. A million mails hold only as many kinds of vote as the voters can cast. */
static GArray *count_ballots(const combination_t *combination, const uint64_t *mails,
                             const double worth[STRATUM_COUNT])
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* from voters, plus one */
    GArray *ballots = g_array_new(FALSE, FALSE, sizeof(struct ballot));

    for (mail_id mail = 0; mail_set_next(combination->scope, mails, &mail);) {
        struct ballot ballot = { .voters = voters_for(combination, mail) };
        guint place =
            GPOINTER_TO_UINT(g_hash_table_lookup(places, GUINT_TO_POINTER(ballot.voters)));

        if (place == 0) {
            place = g_array_append_val(ballots, ballot)->len;
            g_hash_table_insert(places, GUINT_TO_POINTER(ballot.voters), GUINT_TO_POINTER(place));
        }
        g_array_index(ballots, struct ballot, place - 1).worth +=
            worth[combination->scope->mails[mail].stratum];
    }
    return ballots;
}

/* Sets the weights that do best on this mail. task lacks its ballots. */
static void fit_on(combination_t *combination, struct weights_task task, const uint64_t *mails)
{
    struct tally tally = verdicts_tally(combination->scope, mails, mails);
    double worth[STRATUM_COUNT];

    tally_worth(&tally, combination->scope->method, worth);

    g_autoptr(GArray) ballots = count_ballots(combination, mails, worth);

    task.ballots = ballots;
    task.voter_cost = 100 / (double)tally_spam(&tally).total; /* about one spam */
    combination->weights = weights_fit(&task);
}

/* Blocking nothing scores 0, and is the rival where no voter does better. Else a fit could claim a
 * gain for no more than leaving out a useless list. */
static const struct voter *best_alone(const combination_t *combination, uint32_t negative,
                                      const uint64_t *mails)
{
    const struct voter *best = NULL;
    double best_score = 0;

    for (unsigned i = 0; i < combination->count; i++) {
        struct tally tally =
            verdicts_tally(combination->scope, mails, combination->voters[i].votes);
        double score = tally_scores(&tally, combination->scope->method).final_score;

        if (score > best_score && !(negative >> i & 1)) {
            best_score = score;
            best = &combination->voters[i];
        }
    }
    return best;
}

/* A few spam under the label ham can cost each voter that caught them its weight. So a copy of the
 * vote is fitted without the legitimate mails that have the most votes. */
static void check_labels(struct held_out *held, combination_t copy, struct weights_task task,
                         uint64_t *earlier, const uint64_t *advised)
{
    const scope_t *scope = copy.scope;
    g_autofree double *votes = g_new(double, (size_t)scope->last + 1);
    g_autofree uint64_t *voted = mail_set_new(scope);

    for (mail_id mail = scope->first; mail <= scope->last; mail++) {
        votes[mail] = __builtin_popcount(voters_for(&copy, mail) & ~task.negative);
        mail_set_put(voted, mail, votes[mail] > 0);
    }
    held_out_doubt(held, scope, copy.judged, voted, votes, earlier);
    if (held->doubted_count > 0)
        fit_on(&copy, task, earlier);

    g_autofree uint64_t *without = combination_blocks(&copy);

    if (catches_far_more(scope, copy.judged, without, advised))
        held->is_known = false;
    else
        held->doubted_count = 0;
}

struct fit combination_fit(combination_t *combination, bool keep_threshold)
{
    const scope_t *scope = combination->scope;
    g_autoptr(causes_t) causes = causes_of_items(scope, combination->deciders);
    g_autofree uint64_t *earlier = NULL, *nothing = mail_set_new(scope);
    struct weights_task task = {
        .voter_count = combination->count,
        .threshold = keep_threshold ? combination->weights.threshold : 0,
    };
    struct fit fit = { 0 };

    if (!held_out_split(&fit.held, causes, combination->judged, &earlier, &fit.later))
        return fit;
    for (unsigned i = 0; i < combination->count; i++)
        task.negative |= (uint32_t)(combination->weights.of[i] < 0) << i;
    fit_on(combination, task, earlier);
    fit.rival = best_alone(combination, task.negative, fit.later);
    fit.best = best_alone(combination, task.negative, combination->judged);

    g_autofree uint64_t *blocks = combination_blocks(combination);

    check_labels(&fit.held, *combination, task, earlier, blocks);
    if (fit.held.is_known)
        held_out_judge(&fit.held, causes, fit.later, blocks,
                       fit.rival ? fit.rival->votes : nothing);
    return fit;
}
