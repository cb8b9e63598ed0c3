/* scope.h - which mail is scored, as what, and for which products. */
#ifndef SCORE_SCOPE_H
#define SCORE_SCOPE_H

#include "base/category.h"
#include "score/counting.h"
#include "store/official/closing.h"

/* A member that is 0 or NULL sets no limit. */
struct scope_request {
    enum track_kind track;
    const method_t *method; /* required */
    const char *run;        /* NULL: for a period the official one, and else the one created last */
    const char *period;
    usec_t from, to; /* mail that arrived in [from, to); a period sets both */
    bool public_only;
    const char *product;
    const char *feed;
    bool afresh; /* a closed period is taken as if it were open */
    bool items;  /* imported items in place of mail; also without this where there is no mail */
};

extern const char *const standing_words[];

/* For people, after a count: "without a label". */
const char *standing_text(enum standing standing);

typedef struct scope {
    txn_t *txn;
    const settings_t *settings;
    const method_t *method;
    struct scope_request request; /* period as the calendar spells it, and its from and to */
    struct closing *closing;      /* if it is of a period that was closed on its run; else NULL */
    run_t *run;
    uint16_t feed;       /* or 0 */
    GPtrArray *products; /* of struct scope_product: those that may be shown */

    bool of_items;        /* and not of mail: the two never share a rate */
    uint64_t items_aside; /* that a scope of mail passes over */

    struct scope_mail *mails; /* by id, up to end */
    mail_id end;              /* the lab's last mail */
    mail_id first, last;      /* no scored mail is outside; first > last if there is none */
    uint64_t counts[STANDING_COUNT];
    uint64_t by_folder, rebuilt; /* of the scored mail: labelled by its folder, and rebuilt */
    struct campaigns *campaigns; /* of the scored mail */
    uint64_t voted;              /* mails that the vote labelled or relabelled */

    /* Of the scored mail. */
    uint64_t categories[CATEGORY_COUNT];
    usec_t earliest, latest;
    uint16_t first_day, last_day, last_feed;
} scope_t;

/* Borrows everything, also the request's strings. */
scope_t *scope_new(txn_t *txn, const settings_t *settings, const struct scope_request *request,
                   GError **error);
void scope_free(scope_t *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scope_t, scope_free)

/* The products of a track in the scope's run, as its request would choose them if it named none.
 * The caller frees the array. */
GPtrArray *scope_products(const scope_t *scope, enum track_kind track);

/* For any id. Mail that came after the scope was made is outside it. */
static inline const struct scope_mail *scope_mail(const scope_t *scope, mail_id id)
{
    return &scope->mails[id <= scope->end ? id : 0];
}

/* What it counts, in the singular. */
static inline const char *scope_unit(const scope_t *scope)
{
    return scope->of_items ? "item" : "mail";
}

/* Whether the reader may learn nothing of other products, or of the lab's traps. */
static inline bool scope_is_for_outsiders(const scope_t *scope)
{
    return scope->request.public_only || scope->request.product != NULL;
}

#endif
