/* combine.c - reads a typed vote, and finds its voters in one track of a run. */
#include "lab/advice/advice.h"

#include "base/error.h"
#include "base/text.h"
#include "conf/partial_product.h"
#include "lab/official/freeze.h"
#include "report/advice/advice.h"
#include "report/figure.h"
#include "store/names.h"

#include <math.h>

enum {
    MOST_WEIGHT = 1000
};

/* One word of a vote. */
struct term {
    const char *product; /* borrowed from the transaction */
    char *sublist;       /* or NULL */
    int weight;
};

static void term_clear(void *term)
{
    g_free(((struct term *)term)->sublist);
}

/* A vote is split at spaces, so a name that has one is typed with _ or - in its place. */
static bool is_typed_as(const char *name, struct span typed)
{
    for (size_t i = 0; i < typed.len; i++)
        if (g_ascii_tolower(name[i]) != g_ascii_tolower(typed.data[i]) &&
            !(name[i] == ' ' && strchr("_-", typed.data[i])))
            return false;
    return name[typed.len] == '\0';
}

/* The product with the longest name that the word begins with, up to a mark or the word's end. */
static bool find_product(struct term *term, txn_t *txn, const char *word, GError **error)
{
    unsigned count = name_count(txn, NAME_PRODUCT);
    g_autofree const char **names = g_new0(const char *, count + 1);

    for (size_t len = strlen(word); len > 0; len--) {
        for (unsigned i = 0; i < count && strchr(":./", word[len]); i++) {
            term->product = names[i] = name_of(txn, NAME_PRODUCT, (uint16_t)(i + 1));
            if (is_typed_as(term->product, (struct span){ word, len })) {
                term->sublist = word[len] != '\0' ? g_strdup(word + len + 1) : NULL;
                return true;
            }
        }
    }
    if (!*word)
        return fail_usage(error, "a weight needs a product before it, as in zen*2");
    if (count == 0)
        return fail(error, "no product has been tested yet");
    return fail_usage(error, "the lab has no product \"%s\"; did you mean \"%s\"?", word,
                      words_nearest(names, word));
}

static bool read_terms(GArray *terms, txn_t *txn, const char *vote, GError **error)
{
    g_autoptr(GRegex) star = g_regex_new("\\s*\\*\\s*", G_REGEX_RAW, 0, NULL);
    g_autofree char *tight = g_regex_replace_literal(star, vote, -1, 0, "*", 0, NULL);
    g_auto(GStrv) words = g_strsplit_set(tight, " ,\t\r\n", -1);

    for (char **word = words; *word; word++) {
        char *typed = strrchr(*word, '*');
        struct term term = { 0 };
        gint64 weight = 1;

        if (**word == '\0' || g_str_equal(*word, "+"))
            continue;
        if (typed &&
            !g_ascii_string_to_signed(typed + 1, 10, -MOST_WEIGHT, MOST_WEIGHT, &weight, NULL))
            return fail_usage(
                error, "in \"%s\", the weight must be a whole number from -%d to %d, as in zen*2",
                *word, MOST_WEIGHT, MOST_WEIGHT);
        if (typed)
            *typed = '\0';
        if (!find_product(&term, txn, *word, error))
            return false;
        term.weight = (int)weight;
        g_array_append_val(terms, term);
    }
    return true;
}

static bool find_sublist(const struct scope_product *product, const char *typed, int *number,
                         GError **error)
{
    const struct partial_product *list = product->settings ? product->settings->partial : NULL;
    const char *names[MAX_SUBLISTS + 1] = { NULL };

    for (*number = 0; list && (unsigned)*number < list->sublist_count; ++*number)
        if (is_typed_as(names[*number] = list->sublists[*number].name, span_of(typed)))
            return true;
    if (!*names)
        return fail_usage(error, "%s has no sub-lists", product->name);
    return words_choose(names, typed, "sub-list", error) >= 0;
}

static bool add_voter(combination_t *combination, const struct scope_product *product, int sublist,
                      int weight, GError **error)
{
    for (unsigned i = 0; i < combination->count; i++)
        if (combination->voters[i].product == product && combination->voters[i].sublist == sublist)
            return fail_usage(error, "%s is named twice; give it a weight instead",
                              combination->voters[i].name);
    if (combination->count == MOST_VOTERS)
        return fail_usage(error, "a vote takes at most %d products and sub-lists", MOST_VOTERS);
    combination_add(combination, product, sublist, weight);
    return true;
}

static bool add_term(combination_t *combination, const assessment_t *assessment,
                     const struct term *term, bool fit, document_t *result, GError **error)
{
    const struct scope_product *product = scope_product(combination->scope, term->product, error);
    int sublist = WHOLE_LIST;
    bool is_new = true;

    if (!product)
        return false;
    if (term->sublist && !find_sublist(product, term->sublist, &sublist, error))
        return false;
    if (product->shape.is_allowlist && term->weight > 0 && !fit)
        return fail_usage(error, "%s is an allowlist, so its weight must be negative, as in %s*-1",
                          product->name, product->name);
    for (unsigned i = 0; i < combination->count; i++)
        is_new &= combination->voters[i].product != product;
    if (is_new)
        results_warn(result->warnings, assessment_results(assessment, product->entry->product),
                     NULL);
    return add_voter(combination, product, sublist,
                     fit && product->shape.is_allowlist ? -1 : term->weight, error);
}

/* One that failed, saw only part of the mail or had an unfair test would spoil the fit for the
 * others. */
static bool add_all(combination_t *combination, const assessment_t *assessment, document_t *result,
                    GError **error)
{
    const scope_t *scope = combination->scope;

    for (guint i = 0; i < scope->products->len; i++) {
        const struct scope_product *product = scope->products->pdata[i];
        const char *obstacle = results_obstacle(assessment->products->pdata[i]);

        if (obstacle)
            document_warn(result, "%s is left out, since its result is %s.", product->name,
                          obstacle);
        else if (!add_voter(combination, product, WHOLE_LIST, product->shape.is_allowlist ? -1 : 1,
                            error))
            return false;
    }
    return combination->count > 0 ||
           fail(error, "the run has no %s product with a sound result to fit",
                track_words[scope->track]);
}

static bool check_mail(const combination_t *combination, document_t *result, GError **error)
{
    const scope_t *scope = combination->scope;
    uint64_t judged = mail_set_count(scope, combination->judged);

    if (judged < scope->counts[STANDING_SCORED])
        document_warn(result,
                      "In all, this leaves out %s on which a product has no verdict that counts, "
                      "as in an outage or without a known sending address.",
                      figure_counted(scope->counts[STANDING_SCORED] - judged, "mail").str);
    return txn_check(scope->txn, error) &&
           (judged > 0 || fail(error, "no labelled mail has a verdict from all of these products"));
}

/* A fit must not buy catches with mail of which the lab has seen too little. A weight holds for all
 * that a voter lists, so one that sweeps a sender can have none. */
static void doubt_shared_senders(combination_t *combination, bool fit, document_t *result)
{
    for (unsigned i = 0; i < combination->count && combination->scope->track == TRACK_PARTIAL;
         i++) {
        const struct voter *voter = &combination->voters[i];
        g_autoptr(catches_t) catches = catches_read(combination->scope, voter->product);

        if (mail_set_count_both(combination->scope, voter->votes, catches->unproven_mail) == 0)
            continue;

        bool sweeps =
            mail_set_count_both(combination->scope, voter->votes, catches->sweeping_mail) > 0;
        const char *upshot = sweeps ? ", and it would block much of their mail, so it gets no vote"
                                    : ", so those catches count for nothing here";

        if (fit)
            mail_set_subtract(combination->scope, voter->votes,
                              sweeps ? combination->judged : catches->unproven_mail);
        document_warn(result,
                      "%s caught %s by listing senders or hosts that many people "
                      "share (%s). The lab's legitimate mail "
                      "does not show that to be safe%s.",
                      voter->product->name, figure_counted(catches->unproven, "mail").str,
                      catches->unproven_owners, fit ? upshot : "");
    }
}

static struct fit fit_fairly(combination_t *combination, const assessment_t *assessment,
                             bool keep_threshold)
{
    for (unsigned i = 0; i < combination->count; i++) {
        const struct results *results =
            assessment_results(assessment, combination->voters[i].product->entry->product);

        if (results->against_advice)
            return (struct fit){ .held.withheld = results->against_advice };
    }
    return combination_fit(combination, keep_threshold);
}

static bool score_vote(const scope_t *scope, const GArray *terms,
                       const struct combine_request *request, document_t *result, GError **error)
{
    g_autoptr(assessment_t) assessment = assessment_new(scope, scope->products, DEPTH_RANKS);
    g_autoptr(combination_t) combination = combination_new(scope);
    struct fit fit = { 0 };

    document_init(result);
    for (guint i = 0; i < terms->len; i++)
        if (!add_term(combination, assessment, &g_array_index(terms, struct term, i), request->fit,
                      result, error))
            return false;
    if ((terms->len == 0 && !add_all(combination, assessment, result, error)) ||
        !check_mail(combination, result, error))
        return false;
    closing_warn(result->warnings, scope);
    doubt_shared_senders(combination, request->fit, result);
    if (request->threshold)
        combination->weights.threshold = (int)*request->threshold;
    if (request->fit)
        fit = fit_fairly(combination, assessment, request->threshold != NULL);
    combine_write(result->text, combination, request->fit ? &fit : NULL, result->warnings,
                  &request->options);
    if (request->options.format != REPORT_CSV) /* the others show them */
        g_ptr_array_set_size(result->warnings, 0);
    g_free(fit.later);
    return txn_check(scope->txn, error);
}

bool lab_combine(lab_t *lab, const struct query *query, const struct combine_request *request,
                 document_t *result, GError **error)
{
    g_autoptr(GArray) terms = g_array_new(FALSE, FALSE, sizeof(struct term));
    double threshold = request->threshold ? *request->threshold : 1;
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    struct query asked = *query;

    g_array_set_clear_func(terms, term_clear);
    if (threshold < 1 || threshold > MOST_WEIGHT || threshold != floor(threshold))
        return fail_usage(error, "--threshold is a whole number from 1 to %d", MOST_WEIGHT);
    if (!read_terms(terms, txn, request->vote, error))
        return false;
    if (terms->len == 0 && !request->fit)
        return fail_usage(
            error,
            "name the products and their weights, as in \"a*2 b c\", or find them with --fit");
    for (guint i = 0; i < terms->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(terms, struct term, i).product);
    asked.products = terms->len > 0 ? (char **)names->pdata : NULL;
    asked.usual_track = track_words[TRACK_PARTIAL];

    g_autoptr(scope_t) scope = scope_new(txn, lab_settings(lab), &asked, error);
    return scope && score_vote(scope, terms, request, result, error);
}
