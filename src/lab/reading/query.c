/* query.c - the one table of terms. */
#include "lab/reading/query.h"

#define AT(member) offsetof(struct search, member)

const struct search_term search_terms[] = {
    { "text", AT(text), TERM_TEXT, TERMS_OF_MAIL, "TEXT",
      "Only mail with this in its sender, its subject or a link's host" },
    { "sender", AT(sender), TERM_TEXT, TERMS_OF_MAIL, "TEXT", "Only mail whose From holds this" },
    { "subject", AT(subject), TERM_TEXT, TERMS_OF_MAIL, "TEXT",
      "Only mail whose subject holds this" },
    { "domain", AT(domain), TERM_TEXT, TERMS_OF_MAIL, "NAME",
      "Only mail from this domain, or with a link to it" },
    { "ip", AT(ip), TERM_TEXT, TERMS_OF_MAIL, "CIDR",
      "Only mail sent from this address or network" },
    { "category", AT(category), TERM_TEXT, TERMS_OF_MAIL, "CAT",
      "Only mail of this category, or unlabelled, excluded or contested" },
    { "campaign", AT(campaign), TERM_TEXT, TERMS_OF_MAIL, "ID", "Only mail of this campaign" },
    { "feed", AT(feed), TERM_TEXT, TERMS_OF_MAIL, "NAME", "Only this feed's mail" },
    { "period", AT(period), TERM_TEXT, TERMS_OF_MAIL, "NAME", "Only mail of this official period" },
    { "from", AT(from), TERM_TEXT, TERMS_OF_MAIL, "DATE", "Only mail since then" },
    { "to", AT(to), TERM_TEXT, TERMS_OF_MAIL, "DATE", "Only mail up to then" },
    { "run", AT(run), TERM_TEXT, TERMS_OF_RUN, "RUN",
      "The run (default: for a period the official one, else the latest)" },
    { "track", AT(track), TERM_TEXT, TERMS_OF_RUN, "full|partial", "The track" },
    { "product", AT(products), TERM_LIST, TERMS_OF_TRIALS, "NAME",
      "Only this product; may be repeated" },
    { "outcome", AT(outcome), TERM_TEXT, TERMS_OF_TRIALS, "WORD",
      "Only trials that ended so, such as marked or listed" },
    { "cause", AT(cause), TERM_TEXT, TERMS_OF_TRIALS, "WORD",
      "Only trials that were rejected or unanswered for this cause" },
    { "step", AT(step), TERM_TEXT, TERMS_OF_TRIALS, "WORD",
      "Only trials that were rejected at this step of SMTP" },
    { "rule", AT(rule), TERM_TEXT, TERMS_OF_TRIALS, "NAME",
      "Only trials in which the filter applied this rule" },
    { "item", AT(item), TERM_TEXT, TERMS_OF_TRIALS, "ITEM",
      "Only trials in which this IP, domain or URL was listed" },
    { "sublist", AT(sublist), TERM_TEXT, TERMS_OF_TRIALS, "NAME",
      "Only trials with an item on this sub-list" },
    { "blocked-by", AT(blocked_by), TERM_LIST, TERMS_OF_TRIALS, "NAME",
      "Only scored mail that this product blocked; may be repeated" },
    { "passed-by", AT(passed_by), TERM_LIST, TERMS_OF_TRIALS, "NAME",
      "Only scored mail that this product let through; may be repeated" },
    { "scored", AT(scored), TERM_FLAG, TERMS_OF_TRIALS, NULL, "Only trials that a report counts" },
    { "misjudged", AT(misjudged), TERM_FLAG, TERMS_OF_TRIALS, NULL,
      "Only trials that a report counts as mistakes" },
    { 0 },
};

bool search_names_trials(const struct search *search)
{
    for (const struct search_term *term = search_terms; term->name; term++) {
        const void *field = search_field(search, term);

        if (term->group != TERMS_OF_MAIL &&
            (term->kind == TERM_FLAG ? *(const gboolean *)field : *(void *const *)field != NULL))
            return true;
    }
    return false;
}

void searching_clear(searching_t *search)
{
    for (const struct search_term *term = search_terms; term->name; term++)
        if (term->kind == TERM_TEXT)
            g_free(*(char **)search_field(search, term));
        else if (term->kind == TERM_LIST)
            g_strfreev(*(char ***)search_field(search, term));
}
