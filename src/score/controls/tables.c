/* tables.c - whether spam and ham were built from different tables, which a model can tell apart
 * by how each was cleaned. A merged table shows it in the columns that only one kind fills. */
#include "score/fairness.h"

#include "mail/summary.h"

#include <math.h>

enum {
    LEAST_MAILS = 20,   /* of each side */
    LEAST_PERCENT = 75, /* by which a trace is more common on one side */
};

enum trace {
    TRACE_NO_SENDER,
    TRACE_NO_SUBJECT,
    TRACE_COUNT
};

struct built {
    double mails[SIDE_COUNT], traces[TRACE_COUNT][SIDE_COUNT];
    uint32_t (*feeds)[SIDE_COUNT];
};

/* Mail that was rebuilt from an Outlook file has its hops. */
static void count_built(struct built *built, const scope_t *scope)
{
    for (mail_id mail = 0; mail_set_next(scope, scope->scored, &mail);) {
        if (!(mail_row_get(scope->txn, mail).flags & MAIL_REBUILT) ||
            mail_record_get(scope->txn, mail).sending_ip.version)
            continue;

        struct mail_summary summary = summary_of(scope->txn, mail);
        enum side side = side_of(&scope->mails[mail]);

        built->mails[side]++;
        built->feeds[scope->mails[mail].feed][side]++;
        built->traces[TRACE_NO_SENDER][side] += !*summary.sender;
        built->traces[TRACE_NO_SUBJECT][side] += !*summary.subject;
    }
}

/* The catch rate less the false positive rate of whoever goes by the best trace, or by the feed. */
static double telling(const struct built *built, const scope_t *scope)
{
    double spam = built->mails[SIDE_SPAM], ham = built->mails[SIDE_LEGITIMATE], best = 0;

    for (unsigned feed = 0; feed <= scope->last_feed; feed++)
        best += fmax(
            built->feeds[feed][SIDE_SPAM] / spam - built->feeds[feed][SIDE_LEGITIMATE] / ham, 0);
    for (int trace = 0; trace < TRACE_COUNT; trace++)
        best = fmax(best, fabs(built->traces[trace][SIDE_SPAM] / spam -
                               built->traces[trace][SIDE_LEGITIMATE] / ham));
    return 100 * best;
}

void control_tables(fairness_t *fairness)
{
    const scope_t *scope = fairness->scope;
    g_autofree void *feeds = g_new0(uint32_t, ((size_t)scope->last_feed + 1) * SIDE_COUNT);
    struct built built = { .feeds = feeds };

    if (scope->rebuilt > 0)
        count_built(&built, scope);
    if (built.mails[SIDE_SPAM] < LEAST_MAILS || built.mails[SIDE_LEGITIMATE] < LEAST_MAILS)
        return;

    struct control *control = control_add(fairness, "tables", NULL, telling(&built, scope));

    if (control->figure < LEAST_PERCENT)
        return;
    control_fail(control, "on mail that its table gives away",
                 "The spam and the ham come from different tables, or fill different columns, so "
                 "a filter may be telling the sources apart. Use a table that has both kinds from "
                 "one source.");
    for (guint i = 0; i < fairness->products->len; i++)
        control_withhold(control, fairness->products->pdata[i],
                         CONCLUSION_CLAIMS | CONCLUSION_ADVICE);
}
