/* finding.c - what a ranking shows, in plain words, and no more than the statistics support. */
#include <math.h>

#include "report/figure.h"
#include "report/sections.h"

enum {
    COSTS_TOLD = 3,
    MAILS = 10000,
};

static void append_lead(GString *out, const struct ranking *ranking)
{
    const struct results *first = ranking->products->pdata[0];
    const struct comparison *pair = ranking_challenge(ranking);
    const struct results *second = pair ? pair->b : NULL;
    int spam = pair ? contest_winner(&pair->on[SIDE_SPAM]) : 0,
        ham = pair ? contest_winner(&pair->on[SIDE_LEGITIMATE]) : 0;

    const char *wanted = first->scope->of_items ? "fewer legitimate items" : "less legitimate mail";
    const char *more = first->scope->of_items ? "more legitimate items" : "more legitimate mail";
    g_autofree char *sides = pair ? comparison_describe(pair, first->name, second->name) : NULL;
    enum order order = pair ? order_of_pair(pair) : ORDER_PLAIN;

    if (!pair)
        g_string_append_printf(out, "Only %s has a rank here, so nothing is compared.",
                               first->name);
    else if (order == ORDER_UNTESTED)
        g_string_append_printf(out, "There is no leader: %s shares no mail with %s.", first->name,
                               second->name);
    else if (isnan(first->scores.final_score.value))
        g_string_append_printf(out, "Without both spam and ham there is no leader. %s", sides);
    else if (order == ORDER_REVERSED)
        g_string_append_printf(out,
                               "There is no leader: %s stands first, but where both have a "
                               "verdict, %s scores higher. %s",
                               first->name, second->name, sides);
    else if (order != ORDER_PLAIN)
        g_string_append_printf(out,
                               "The scores are of different mail: where both have a verdict, %s "
                               "scores %s %s. %s",
                               first->name,
                               order == ORDER_BY_SHARED_MAIL ? "higher than" : "the same as",
                               second->name, sides);
    else if (second->rank == 1)
        g_string_append_printf(out, "%s and %s have the same score.", first->name, second->name);
    else if (comparison_is_withheld(pair))
        g_string_append_printf(
            out, "%s has the highest score, but an unfair test could explain its lead over %s.",
            first->name, second->name);
    else if (spam <= 0 && ham <= 0)
        g_string_append_printf(
            out, "%s has the highest score, but its lead over %s may be chance.%s%s", first->name,
            second->name, spam || ham ? " " : "", spam || ham ? sides : "");
    else if (spam >= 0 && ham >= 0)
        g_string_append_printf(out, "%s leads: it really %s%s than %s.", first->name,
                               spam && ham ? "catches more spam and blocks "
                               : spam      ? "catches more spam"
                                           : "blocks ",
                               ham ? wanted : "", second->name);
    else if (spam > 0)
        g_string_append_printf(
            out, "%s leads, by a trade: it really catches more spam but blocks %s than %s.",
            first->name, more, second->name);
    else
        g_string_append_printf(
            out, "%s leads, by a trade: it really blocks %s but catches less spam than %s.",
            first->name, wanted, second->name);
}

static struct figure per_mails(double percent)
{
    return figure_count((uint64_t)lround(CLAMP(percent, 0, 100) * MAILS / 100));
}

/* Ham and newsletters alike, since a reader loses either. */
static struct estimate share_lost(const struct slice *all)
{
    static const enum category kinds[] = { CATEGORY_HAM, CATEGORY_NEWSLETTER };
    double mails = (double)tally_legitimate(&all->tally).total;
    struct estimate lost = { 0 };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (all->categories[kinds[i]].total > 0)
            lost = estimate_add(lost, (double)all->categories[kinds[i]].total / mails,
                                all->blocked[kinds[i]]);
    return lost;
}

/* With its interval: no false positive in 200 mails does not show that none is lost in 10,000. */
static void append_cost(GString *out, const char *verb, struct estimate share, const char *kind)
{
    g_string_append_printf(out, " %s %s %s (%s to %s)", verb, per_mails(share.value).str, kind,
                           per_mails(share.low).str, per_mails(share.high).str);
}

static void append_costs(GString *out, const struct ranking *ranking)
{
    for (guint i = 0; i < MIN(ranking->ranked, COSTS_TOLD); i++) {
        const struct results *results = ranking->products->pdata[i];
        struct estimate lost = share_lost(&results->all),
                        caught = results->all.blocked[CATEGORY_SPAM];
        bool has_lost = tally_legitimate(&results->all.tally).total > 0 && !isnan(lost.value);

        if (i == 0)
            g_string_append_printf(out, " Of every 10,000 %ss of each kind like these, ",
                                   scope_unit(results->scope));
        g_string_append_printf(out, "%s%s", i == 0 ? "" : "; ", results->name);
        if (has_lost)
            append_cost(out, "would lose", lost, "legitimate");
        if (!isnan(caught.value))
            append_cost(
                out, has_lost ? "and miss" : "would miss",
                (struct estimate){ 100 - caught.value, 100 - caught.high, 100 - caught.low },
                "spam");
    }
    g_string_append_c(out, '.');
}

static bool differ(double percent, double other)
{
    return islessgreater(round(percent * MAILS / 100), round(other * MAILS / 100));
}

/* A reader who holds the costs against the ranking's rates must learn why they are not the same. */
static void append_weighing(GString *out, const struct ranking *ranking)
{
    const method_t *method = ranking->scope->method;
    bool newsletters = false, unwanted = false, senders = false;

    for (guint i = 0; i < MIN(ranking->ranked, COSTS_TOLD); i++) {
        const struct results *results = ranking->products->pdata[i];

        if (differ(share_lost(&results->all).value, results->scores.fp_rate.value)) {
            newsletters |= results->all.categories[CATEGORY_NEWSLETTER].total > 0 &&
                           !method->newsletters_are_ham;
            senders |= results->forgiven > 0;
        }
        unwanted |=
            differ(results->all.blocked[CATEGORY_SPAM].value, results->scores.catch_rate.value);
    }
    if (newsletters || unwanted || senders)
        g_string_append_printf(
            out, " These figures count every %s alike, and so differ from the ranking's rates.",
            scope_unit(ranking->scope));
    if (newsletters)
        g_string_append_printf(out,
                               " In false positives, a newsletter weighs %g against ham, "
                               "and at most %g %% of them count as blocked.",
                               (double)method->newsletter_weight / MILLI,
                               (double)method->newsletter_cap / MILLI);
    if (unwanted)
        g_string_append_printf(out, " In spam caught, unwanted mail weighs %g against other spam.",
                               (double)method->unwanted_weight / MILLI);
    if (senders)
        g_string_append_printf(out, " At most %u false positives of one sender are in a rate.",
                               method->false_positives_per_sender);
}

static char *describe(const struct ranking *ranking, bool with_costs)
{
    if (ranking->ranked == 0)
        return NULL;

    GString *text = g_string_new(NULL);

    if (!ranking->scope->by_name)
        append_lead(text, ranking);
    /* A vendor's own report has no lead to tell of. */
    if (with_costs || ranking->scope->by_name) {
        append_costs(text, ranking);
        append_weighing(text, ranking);
    }
    return g_strchug(g_string_free(text, FALSE));
}

char *lead_describe(const struct ranking *ranking)
{
    return describe(ranking, true);
}

void section_finding(page_t *page, const struct ranking *ranking, bool names_group, bool with_costs)
{
    g_autofree char *text = describe(ranking, with_costs);

    if (text && names_group)
        page_put(page, BLOCK_TEXT, "Group %s: %s", ranking->group, text);
    else if (text)
        page_put(page, BLOCK_TEXT, "%s", text);
}
