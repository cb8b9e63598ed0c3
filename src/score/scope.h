/* scope.h - a query, resolved: which run, which mail and products, and by which method.
 *
 * Everything that reads a lab begins here, so that no two commands choose differently. */
#ifndef SCORE_SCOPE_H
#define SCORE_SCOPE_H

#include "base/category.h"
#include "score/counting.h"
#include "score/query.h"
#include "store/official/closing.h"

typedef struct scope {
    txn_t *txn;
    const settings_t *settings;

    /* The mail that arrived in [from, to), where 0 sets no limit. */
    const char *period; /* as the calendar or the closing spells it; or NULL */
    usec_t from, to;
    const char *feed_name;
    uint16_t feed; /* or 0 */
    bool of_items; /* and not of mail: the two never share a rate */

    /* A scope of mail alone has none of the rest. */
    run_t *run;
    struct closing *closing; /* if it is of a period that was closed on its run; else NULL */
    method_t *method;
    enum track_kind track;
    GPtrArray *roster;   /* of struct scope_product: all that the run has in the track */
    GPtrArray *products; /* those of them that are shown */
    bool by_name;        /* the query named them, as for a vendor's own report */
    bool public_only;
    bool is_frozen; /* its report is kept for good */
    bool as_made;   /* for a gate: with the verdicts of the settings that its run was made with */

    /* From here on, scope_read_mail fills it. */
    struct scope_mail *mails; /* by id, up to end */
    mail_id end;              /* the lab's last mail */
    mail_id first, last;      /* no scored mail is outside; first > last if there is none */
    uint64_t counts[STANDING_COUNT];
    uint64_t untested;    /* labelled mail of its dates and feed that its run does not reach */
    uint64_t items_aside; /* that a scope of mail passes over */
    uint64_t voted;       /* mails that the vote labelled or relabelled */

    /* Of the scored mail. */
    uint64_t *scored, *spam;     /* sets, as in mail_set.h */
    uint64_t by_folder, rebuilt; /* labelled by its folder, and rebuilt */
    struct grouping *campaigns;
    struct causes *causes; /* a filter's; each list has its own, in its results */
    uint64_t categories[CATEGORY_COUNT];
    usec_t earliest, latest;
    uint16_t first_day, last_day, last_feed;
} scope_t;

/* All three borrow the transaction, the settings and the query's text. NULL comes with an error.
 * The first takes only the period, the dates and the feed, so it needs no run. The second reads no
 * mail, and so is instant in any lab. The third is ready to be scored. */
scope_t *scope_of_mail(txn_t *txn, const settings_t *settings, const struct query *query,
                       GError **error);
scope_t *scope_resolve(txn_t *txn, const settings_t *settings, const struct query *query,
                       GError **error);
scope_t *scope_new(txn_t *txn, const settings_t *settings, const struct query *query,
                   GError **error);
void scope_free(scope_t *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scope_t, scope_free)

/* The official period that holds a moment, by its closing or else by the calendar; or NULL. */
const char *period_holding(txn_t *txn, const settings_t *settings, usec_t moment);

/* In roster.c. The roster that the scope would have in that track. The caller frees the array. */
GPtrArray *scope_roster(const scope_t *scope, enum track_kind track);

/* The product of that name on its roster. NULL comes with a usage error. */
struct scope_product *scope_product(const scope_t *scope, const char *name, GError **error);

/* The latest learnt_until of its products; or 0. */
usec_t scope_end_of_learning(const scope_t *scope);

static inline bool scope_holds_moment(const scope_t *scope, usec_t moment)
{
    return (scope->from == 0 || moment >= scope->from) && (scope->to == 0 || moment < scope->to);
}

/* Whether the mail is of its dates and its feed. */
static inline bool scope_holds(const scope_t *scope, const struct mail_row *row)
{
    return (scope->feed == 0 || scope->feed == row->feed) &&
           scope_holds_moment(scope, row->arrived);
}

/* What it counts, in the singular. */
static inline const char *scope_unit(const scope_t *scope)
{
    return scope->of_items ? "item" : "mail";
}

/* Whether the reader may learn nothing of other products, or of the lab's traps. */
static inline bool scope_is_for_outsiders(const scope_t *scope)
{
    return scope->public_only || scope->by_name;
}

/* Whether its results are those of the method: with awards, and to three decimals. */
static inline bool scope_is_official(const scope_t *scope)
{
    return scope->period != NULL || scope->public_only;
}

/* A closed period keeps its figures, so a rule that a release brought does not reach back. */
static inline bool scope_is_closed_before(const scope_t *scope, const char *release)
{
    return scope->closing && closing_is_before(scope->closing, release);
}

/* The rest is in standing.c. */

/* Gives each mail its standing. Does nothing the second time. */
void scope_read_mail(scope_t *scope);

/* For any id. Mail that came after the scope was read is outside it. */
static inline const struct scope_mail *scope_mail(const scope_t *scope, mail_id id)
{
    return &scope->mails[id <= scope->end ? id : 0];
}

extern const char *const standing_words[];

/* For people, after a count: "without a label". */
const char *standing_text(enum standing standing);

#endif
