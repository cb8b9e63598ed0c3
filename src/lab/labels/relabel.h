/* relabel.h - a person's decision on many mails, carried out for all of them or for none. */
#ifndef LAB_LABELS_RELABEL_H
#define LAB_LABELS_RELABEL_H

#include "lab/reading/selection.h"
#include "store/mail/history.h"

enum relabel_kind {
    RELABEL_SET,  /* which also ends an exclusion */
    RELABEL_KEEP, /* makes the label that stands the person's own */
    RELABEL_EXCLUDE,
    RELABEL_INCLUDE,
};

struct relabel_request {
    enum relabel_kind kind;
    unsigned named; /* the categories to set, as for categories_amend; 0 takes each from its line */

    /* The mails: ids as typed, among which "-" stands for those on standard input; or else all that
     * a search finds. */
    char *const *ids;
    const struct search *search;
    bool spares_decided; /* mail that a person has labelled or excluded is left alone */
};

bool lab_relabel(lab_t *lab, const struct relabel_request *request, struct signature who,
                 document_t *result, GError **error);

/* Takes back that person's latest decision on labels, for all its mails that it still holds for.
 * Unless made is 0, it must be the decision that was signed at that moment. */
bool lab_relabel_undo(lab_t *lab, usec_t made, struct signature who, document_t *result,
                      GError **error);

#endif
