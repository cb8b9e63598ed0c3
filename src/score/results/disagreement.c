/* disagreement.c - a test that may be looked at after every decision.
 *
 * Each answer moves the final score towards one filter. A gambler bets a fixed part of their wealth
 * on each move. Between equal filters the game is fair, so by Ville's inequality the chance that
 * the wealth ever grows twentyfold is at most 1 in 20, however long one plays. */
#include "score/results/disagreement.h"

#include "base/shuffle.h"
#include "base/wording.h"
#include "score/causes.h"
#include "score/fairness.h"

#include <inttypes.h>
#include <math.h>

/* The bet alone would let many small campaigns outvote a few large ones, once those have all been
 * asked. So the gain must also be this many of its standard errors. */
#define LEAST_ERRORS 2.58

/* The bet is won at the end of a lucky run, so the first answers overstate the gain. */
#define LEAST_ANSWERS_FOR_SIZE 50

/* The wealth is shared among these stakes on b; a negative one is on a. */
static const double stakes[] = { -0.95, -0.75, -0.5, -0.25, 0.25, 0.5, 0.75, 0.95 };

static struct question *question_at(const disagreement_t *disagreement, guint index)
{
    return &g_array_index(disagreement->questions, struct question, index);
}

/* What blocking one more mail of each kind adds to the final score. */
static void find_worths(double worths[STRATUM_COUNT], const struct tally *all,
                        const struct method *method)
{
    double unwanted = (double)method->unwanted_weight / MILLI;
    double news = method->newsletters_are_ham ? 1 : (double)method->newsletter_weight / MILLI;
    double spam =
        (double)all->of[STRATUM_SPAM].total + unwanted * (double)all->of[STRATUM_UNWANTED].total;
    double ham =
        (double)all->of[STRATUM_HAM].total + news * (double)all->of[STRATUM_NEWSLETTER].total;

    worths[STRATUM_SPAM] = 100 / fmax(spam, 1);
    worths[STRATUM_UNWANTED] = unwanted * worths[STRATUM_SPAM];
    worths[STRATUM_HAM] = -100 * (double)method->fp_penalty / MILLI / fmax(ham, 1);
    worths[STRATUM_NEWSLETTER] = news * worths[STRATUM_HAM];
}

/* From -1 to 1: what b gains on an average mail of the question, beside the most that one can. */
static double move_of(const struct question *question, const double worths[STRATUM_COUNT])
{
    double gain = 0, most = 0;

    for (int s = 0; s < STRATUM_COUNT; s++) {
        gain += worths[s] * ((double)question->blocked[1][s] - question->blocked[0][s]);
        most = fmax(most, fabs(worths[s]));
    }
    return gain / most / question->mails;
}

/* A filter that wrongs a sender once will do so again, which is no new evidence. */
static bool repeats_sender(GHashTable *senders, const struct question *question)
{
    uint32_t spam = 0;

    for (int blocker = 0; blocker < 2; blocker++)
        spam +=
            question->blocked[blocker][STRATUM_SPAM] + question->blocked[blocker][STRATUM_UNWANTED];
    return spam == 0 && question->sender != 0 &&
           !g_hash_table_add(senders, (void *)&question->sender);
}

/* Returns the sum of the moves that were needed, which has the sign of the one who won the bet. */
static double bet(disagreement_t *disagreement, const double worths[STRATUM_COUNT])
{
    double growths[G_N_ELEMENTS(stakes)] = { 0 }, moves = 0; /* as logarithms */
    g_autoptr(GHashTable) senders = g_hash_table_new(g_int64_hash, g_int64_equal);
    const size_t count = G_N_ELEMENTS(stakes);

    for (guint i = 0; i < disagreement->answered; i++) {
        const struct question *question = question_at(disagreement, i);
        double move = repeats_sender(senders, question) ? 0 : move_of(question, worths), wealth = 0;

        moves += move;
        for (size_t s = 0; s < count; s++)
            wealth += exp(growths[s] += log1p(stakes[s] * move)) / (double)count;
        if (wealth >= 1 / SIGNIFICANCE) {
            disagreement->needed = i + 1;
            return moves;
        }
    }
    return 0;
}

/* How the answers divide the undecided mail that one of the two blocked alone. */
struct projection {
    double counts[STRATUM_COUNT];   /* of all that it blocked alone */
    double labelled[STRATUM_COUNT]; /* the same, under today's labels */
    double squares[STRATUM_COUNT];  /* the counts, each times its campaign's mails */
    double open, open_squares, sampled, sampled_spam;
};

/* Large questions come up sooner, so the plain mean over the answered ones is the share among
 * mails. */
static struct projection project(const disagreement_t *disagreement, int blocker)
{
    struct projection found = { 0 };
    double sample[STRATUM_COUNT] = { 0 };

    for (guint i = 0; i < disagreement->questions->len; i++) {
        const struct question *question = question_at(disagreement, i);
        const uint32_t *blocked = question->blocked[blocker];
        double mails = 0;

        for (int s = 0; s < STRATUM_COUNT; s++)
            mails += blocked[s];
        for (int s = 0; s < STRATUM_COUNT; s++) {
            double count = question->undecided && found.sampled > 0
                               ? mails * sample[s] / found.sampled
                               : blocked[s];

            found.counts[s] += count;
            found.labelled[s] += blocked[s];
            found.squares[s] += mails * count;
            sample[s] += i < disagreement->answered ? count / question->mails : 0;
        }
        found.sampled += i < disagreement->answered ? mails / question->mails : 0;
        found.open += question->undecided ? mails : 0;
        found.open_squares += question->undecided ? mails * mails : 0;
    }
    found.sampled_spam = sample[STRATUM_SPAM] + sample[STRATUM_UNWANTED];
    return found;
}

/* Of the number of spams in the undecided mail, with Agresti and Coull's two more of each kind. */
static double open_variance(const struct projection *found)
{
    double size = found->sampled + 4, share = (found->sampled_spam + 2) / size;

    return share * (1 - share) * (found->open * found->open / size + found->open_squares);
}

static void estimate(disagreement_t *disagreement, struct tally all, const struct method *method)
{
    const struct projection found[] = { project(disagreement, 0), project(disagreement, 1) };
    double worths[STRATUM_COUNT];

    /* Spam that still lies in the inbox is part of all spam too. */
    for (int s = 0; s < STRATUM_COUNT; s++)
        all.of[s].total =
            (uint64_t)fmax(round((double)all.of[s].total + found[0].counts[s] + found[1].counts[s] -
                                 found[0].labelled[s] - found[1].labelled[s]),
                           0);
    find_worths(worths, &all, method);
    for (int s = 0; s < STRATUM_COUNT; s++) {
        double more = found[1].counts[s] - found[0].counts[s];

        disagreement->more_blocked[stratum_is_spam(s) ? SIDE_SPAM : SIDE_LEGITIMATE] += more;
        disagreement->gain += more * worths[s];
        disagreement->variance +=
            (found[0].squares[s] + found[1].squares[s]) * worths[s] * worths[s];
    }
    disagreement->margin = 1.96 * (worths[STRATUM_SPAM] - worths[STRATUM_HAM]) *
                           sqrt(open_variance(&found[0]) + open_variance(&found[1]));
    disagreement->is_sized =
        disagreement->undecided == 0 || disagreement->answered >= LEAST_ANSWERS_FOR_SIZE;
}

static int by_turn(const void *left, const void *right)
{
    const struct question *a = left, *b = right;

    return (a->turn > b->turn) - (a->turn < b->turn);
}

void disagreement_settle(disagreement_t *disagreement, const struct tally *all,
                         const struct method *method, uint64_t seed)
{
    GArray *questions = disagreement->questions;
    double worths[STRATUM_COUNT];

    /* A draw by size, without replacement, in which no label plays a part. */
    for (guint i = 0; i < questions->len; i++) {
        struct question *question = question_at(disagreement, i);
        double chance = ((double)scramble(seed, question->campaign) + 1) / ((double)UINT64_MAX + 1);

        question->turn = -log(chance) / question->mails;
        disagreement->mails += question->mails;
        disagreement->undecided += question->undecided;
    }
    g_array_sort(questions, by_turn);
    while (disagreement->answered < questions->len &&
           question_at(disagreement, disagreement->answered)->undecided == 0)
        disagreement->answered++;
    find_worths(worths, all, method);
    estimate(disagreement, *all, method);
    if (bet(disagreement, worths) * disagreement->gain > 0 &&
        fabs(disagreement->gain) >= LEAST_ERRORS * sqrt(disagreement->variance))
        disagreement->winner = disagreement->gain > 0 ? -1 : 1;
}

static bool has_failed(const struct results *results, mail_id mail)
{
    struct full_row row;

    full_row_get(results->scope->txn, product_trial(results->product, mail), &row);
    return full_is_flagged(row.outcome, row.cause) && !correction_for(results->product, mail);
}

/* The next mail after *mail on which the two differ. */
static bool next_difference(const struct results *a, const struct results *b, mail_id *mail,
                            struct mail_row *row)
{
    while (mail_set_next(a->scope, a->judged, mail)) {
        if (mail_set_has(b->judged, *mail) &&
            mail_set_has(a->blocked, *mail) != mail_set_has(b->blocked, *mail) &&
            !has_failed(a, *mail) && !has_failed(b, *mail)) {
            *row = mail_row_get(a->scope->txn, *mail);
            row->campaign = row->campaign ? row->campaign : *mail;
            return true;
        }
    }
    return false;
}

GArray *disagreement_mails(const struct results *a, const struct results *b, mail_id first,
                           mail_id last)
{
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));
    mail_id campaign = 0;
    struct mail_row row;

    for (mail_id mail = first - 1; next_difference(a, b, &mail, &row) && mail <= last;) {
        campaign = mail == first ? row.campaign : campaign;
        if (row.campaign == campaign && row.source != LABEL_PERSON &&
            mail_set_has(b->blocked, mail) == mail_set_has(b->blocked, first))
            g_array_append_val(mails, mail);
    }
    return mails;
}

static void add_to_question(struct question *question, const scope_t *scope, mail_id mail,
                            const struct mail_row *row, bool b_blocked)
{
    struct open_mail *open = &question->open[b_blocked];
    mail_id sole_sender = scope->causes->sole_sender;

    question->campaign = row->campaign;
    if (question->mails++ == 0 &&
        (!sole_sender || row->sender != mail_row_get(scope->txn, sole_sender).sender))
        question->sender = row->sender;
    question->blocked[b_blocked][scope->mails[mail].stratum]++;
    if (row->source != LABEL_PERSON) {
        *open = (struct open_mail){ open->count > 0 ? open->first : mail, mail, open->count + 1 };
        question->undecided++;
    }
}

/* The control of its own folders is the very one that a person's decisions mend. */
static const struct control *other_control(const struct results *results)
{
    const struct control *control = results->against_claims;

    return control && !g_str_equal(control->name, "own_folders") ? control : NULL;
}

disagreement_t *disagreement_new(const struct results *a, const struct results *b)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* from 1, by campaign */
    disagreement_t *disagreement = g_new0(disagreement_t, 1);
    GArray *questions = disagreement->questions = g_array_new(FALSE, TRUE, sizeof(struct question));
    const scope_t *scope = a->scope;
    struct mail_row row;

    for (mail_id mail = 0; next_difference(a, b, &mail, &row);) {
        void *key = GUINT_TO_POINTER(row.campaign);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));

        if (place == 0) {
            place = g_array_set_size(questions, questions->len + 1)->len;
            g_hash_table_insert(places, key, GUINT_TO_POINTER(place));
        }
        add_to_question(question_at(disagreement, place - 1), scope, mail, &row,
                        mail_set_has(b->blocked, mail));
    }
    disagreement_settle(disagreement, &a->all.tally, scope->method, scope->settings->seed);
    disagreement->unfair = other_control(a) ? other_control(a) : other_control(b);
    if (disagreement->unfair)
        disagreement->winner = 0;
    return disagreement;
}

void disagreement_free(disagreement_t *disagreement)
{
    g_array_unref(disagreement->questions);
    g_free(disagreement);
}

static void describe_change(GString *text, const disagreement_t *disagreement, const char *b)
{
    double spam = round(disagreement->more_blocked[SIDE_SPAM]);
    double legitimate = round(disagreement->more_blocked[SIDE_LEGITIMATE]);

    g_string_append_printf(text,
                           " %s catches %s%.0f %s spams and blocks %.0f %s legitimate mails, which "
                           "is %+.*f in the final score",
                           b, disagreement->undecided ? "an estimated " : "", fabs(spam),
                           spam < 0 ? "fewer" : "more", fabs(legitimate),
                           legitimate > 0 ? "more" : "fewer", disagreement->undecided ? 1 : 2,
                           disagreement->gain);
    if (disagreement->undecided)
        g_string_append_printf(text, ", give or take %.1f", disagreement->margin);
    g_string_append_c(text, '.');
}

char *disagreement_describe(const disagreement_t *disagreement, const char *a, const char *b)
{
    guint campaigns = disagreement->questions->len;
    GString *text = g_string_new(NULL);

    if (campaigns == 0)
        return g_string_free(g_string_append(text, "They agree on all mail that both judged."),
                             FALSE);
    g_string_printf(text,
                    "They differ on %" PRIu64 " mail%s in %u campaign%s, and a person has yet to "
                    "decide %" PRIu64 " of those mails.",
                    disagreement->mails, disagreement->mails == 1 ? "" : "s", campaigns,
                    campaigns == 1 ? "" : "s", disagreement->undecided);
    if (disagreement->unfair)
        g_string_append_printf(text, " No decision can show which is better, as the result is %s.",
                               disagreement->unfair->bar);
    else if (disagreement->winner != 0)
        g_string_append_printf(text, " Enough are decided: %s is better.",
                               disagreement->winner > 0 ? a : b);
    else if (disagreement->undecided == 0)
        g_string_append(text, " The difference could be chance.");
    else
        g_string_append_printf(
            text,
            worded(" It is not yet known which is better; go on with: spamlab review %s %s",
                   " It is not yet known whether %s or %s is better; go on with the review."),
            a, b);
    if (disagreement->winner != 0 && !disagreement->is_sized)
        g_string_append_printf(text, " To learn by how much, review again and decide %u more.",
                               MIN(campaigns, LEAST_ANSWERS_FOR_SIZE) - disagreement->answered);
    else if (disagreement->winner != 0 || disagreement->undecided == 0)
        describe_change(text, disagreement, b);
    return g_string_free(text, FALSE);
}
