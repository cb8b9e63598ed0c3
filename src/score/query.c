/* query.c - the one table of fields. */
#include "score/query.h"

#include "base/error.h"
#include "base/text.h"
#include "score/method_file.h"

#define AT(member) offsetof(struct query, member)

const struct query_field query_fields[] = {
    { "text", AT(text), FIELD_TEXT, QUERY_MAIL_TERMS, "TEXT",
      "Only mail with this in its sender, its subject or a link's host" },
    { "sender", AT(sender), FIELD_TEXT, QUERY_MAIL_TERMS, "TEXT",
      "Only mail whose From holds this" },
    { "subject", AT(subject), FIELD_TEXT, QUERY_MAIL_TERMS, "TEXT",
      "Only mail whose subject holds this" },
    { "domain", AT(domain), FIELD_TEXT, QUERY_MAIL_TERMS, "NAME",
      "Only mail from this domain, or with a link to it" },
    { "ip", AT(ip), FIELD_TEXT, QUERY_MAIL_TERMS, "CIDR",
      "Only mail sent from this address or network" },
    { "category", AT(category), FIELD_TEXT, QUERY_MAIL_TERMS, "CAT",
      "Only mail of this category, or unlabelled, excluded or contested" },
    { "campaign", AT(campaign), FIELD_TEXT, QUERY_CAMPAIGN, "ID", "The mail of this campaign" },
    { "run", AT(run), FIELD_TEXT, QUERY_RUN, "RUN",
      "The run (default: a period's own, else the latest with the track or product)" },
    { "versus", AT(versus), FIELD_TEXT, QUERY_VERSUS, "RUN", "A second run, to show beside it" },
    { "period", AT(period), FIELD_TEXT, QUERY_PERIOD, "NAME", "The mail of this official period" },
    { "feed", AT(feed), FIELD_TEXT, QUERY_FEED, "NAME", "The mail of this feed" },
    { "from", AT(from), FIELD_TEXT, QUERY_DATES, "DATE", "Mail that arrived then or later (UTC)" },
    { "to", AT(to), FIELD_TEXT, QUERY_DATES, "DATE",
      "Mail up to and including that day, or before that time" },
    { "rules", AT(method), FIELD_TEXT, QUERY_METHOD, "2.0|2010|FILE",
      "The rules to score by (default: a closed period's own, else " METHOD_DEFAULT ")" },
    { "items", AT(items), FIELD_FLAG, QUERY_ITEMS, NULL, "Imported items, in place of mail" },
    { "track", AT(track), FIELD_TEXT, QUERY_TRACK, "full|partial", "The track" },
    { "product", AT(products), FIELD_LIST, QUERY_PRODUCT, "NAME", "Only this product" },
    { "outcome", AT(outcome), FIELD_TEXT, QUERY_TRIAL_TERMS, "WORD",
      "Only trials that ended so, such as marked or listed" },
    { "cause", AT(cause), FIELD_TEXT, QUERY_TRIAL_TERMS, "WORD",
      "Only trials that were rejected or unanswered for this cause" },
    { "step", AT(step), FIELD_TEXT, QUERY_TRIAL_TERMS, "WORD",
      "Only trials that were rejected at this step of SMTP" },
    { "rule", AT(rule), FIELD_TEXT, QUERY_TRIAL_TERMS, "NAME",
      "Only trials in which the filter applied this rule" },
    { "item", AT(item), FIELD_TEXT, QUERY_TRIAL_TERMS, "ITEM",
      "Only trials in which this IP, domain or URL was listed" },
    { "sublist", AT(sublist), FIELD_TEXT, QUERY_TRIAL_TERMS, "NAME",
      "Only trials with an item on this sub-list" },
    { "blocked-by", AT(blocked_by), FIELD_LIST, QUERY_TRIAL_TERMS, "NAME",
      "Only scored mail that this product blocked; may be repeated" },
    { "passed-by", AT(passed_by), FIELD_LIST, QUERY_TRIAL_TERMS, "NAME",
      "Only scored mail that this product let through; may be repeated" },
    { "judged-by", AT(judged_by), FIELD_LIST, QUERY_TRIAL_TERMS, "NAME",
      "Only scored mail on which this product has a verdict; may be repeated" },
    { "scored", AT(scored), FIELD_FLAG, QUERY_TRIAL_TERMS, NULL,
      "Only trials that a report counts" },
    { "misjudged", AT(misjudged), FIELD_FLAG, QUERY_TRIAL_TERMS, NULL,
      "Only trials that a report counts as mistakes" },
    { "decided", AT(decided), FIELD_FLAG, QUERY_TRIAL_TERMS, NULL,
      "Only trials whose verdict would be the opposite without that rule" },
    { 0 },
};

bool query_set(struct query *query, const struct query_field *field, const char *value,
               GError **error)
{
    static const char *const answers[] = { "no", "yes", NULL };
    void *member = query_member(query, field);

    if (field->kind == FIELD_FLAG)
        return (*(gboolean *)member = words_choose(answers, value, "answer", error)) >= 0;
    if (field->kind == FIELD_LIST) {
        char ***list = member;
        guint count = *list ? g_strv_length(*list) : 0;

        *list = g_renew(char *, *list, count + 2);
        (*list)[count] = g_strdup(value);
        (*list)[count + 1] = NULL;
        return true;
    }
    if (*(char **)member)
        return fail_usage(error, "\"%s\" is given twice", field->name);
    *(char **)member = g_strdup(value);
    return true;
}

const char **query_values(const struct query *query, const struct query_field *field)
{
    const void *member = query_member(query, field);
    char **list = field->kind == FIELD_LIST ? *(char **const *)member : NULL;

    if (list)
        return g_memdup2(list, (g_strv_length(list) + 1) * sizeof *list);

    const char **values = g_new0(const char *, 2);

    if (field->kind == FIELD_TEXT)
        values[0] = *(const char *const *)member;
    else if (field->kind == FIELD_FLAG && *(const gboolean *)member)
        values[0] = "yes";
    return values;
}

bool query_names_trials(const struct query *query)
{
    for (const struct query_field *field = query_fields; field->name; field++) {
        g_autofree const char **values = query_values(query, field);

        if (*values && !(field->set & (QUERY_MAIL | QUERY_ITEMS)))
            return true;
    }
    return false;
}

void query_clear(struct query *query)
{
    for (const struct query_field *field = query_fields; field->name; field++)
        if (field->kind == FIELD_TEXT)
            g_free(*(char **)query_member(query, field));
        else if (field->kind == FIELD_LIST)
            g_strfreev(*(char ***)query_member(query, field));
}
