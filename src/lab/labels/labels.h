/* labels.h - deciding labels: by a person, in a review, or by the filters' vote. */
#ifndef LAB_LABELS_LABELS_H
#define LAB_LABELS_LABELS_H

#include "lab/lab.h"
#include "page/listing.h"
#include "score/query.h"
#include "store/signature.h"

/* Which side of the line between ham and spam a label is on. */
enum camp {
    CAMP_NONE,
    CAMP_LEGITIMATE,
    CAMP_SPAM,
    CAMP_COUNT
};

enum camp camp_of(unsigned categories);
extern const char *const camp_words[]; /* "unlabelled", "legitimate", "spam" */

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
    const struct query *query;

    /* If the search is for a campaign, its label is kept from mail that a person has labelled or
     * excluded, and from crossing between ham and spam in one part of the campaign alone. */
    bool overrules; /* takes that care away */

    /* In a review: only the mail that this stands for. Or NULL. */
    const struct doubt *shown;

    bool dry_run;
    unsigned *changed; /* set to the number of mails, unless NULL */
};

/* It is carried out for all the mails, or for none. */
bool lab_relabel(lab_t *lab, const struct relabel_request *request, struct signature who,
                 document_t *result, GError **error);

/* Takes back the decision on labels that this person signed at that moment, or with 0 their latest,
 * for all its mails that it still holds for. */
bool lab_relabel_undo(lab_t *lab, usec_t made, struct signature who, document_t *result,
                      GError **error);

/* Records the verdict that all filters share on each mail of the query's run and period. */
bool lab_label_by_vote(lab_t *lab, const struct query *query, struct signature who,
                       document_t *result, GError **error);

struct doubt {
    mail_id mail;

    /* It stands for the undecided mails of its campaign that the search finds, and that are spam,
     * legitimate or unlabelled as it is: so many, up to this one. */
    uint32_t campaign_size;
    mail_id last;

    uint16_t for_spam, for_ham; /* the products that said so themselves */
    float level;                /* from 0 to 1 */
    uint8_t weight;             /* of an error, for breaking ties */
};

/* Of struct doubt, the most doubtful first, and only one for all that it stands for: mail that
 * has no label or two, and mail whose label a product contradicts. Mail that a person has labelled
 * or excluded is not among it. The caller frees the array; NULL comes with an error. */
GArray *lab_doubts(lab_t *lab, const struct query *query, GError **error);

/* The same, a row for each. */
bool lab_list_doubts(lab_t *lab, const struct query *query, listing_t *listing, GError **error);

/* One decision on the mail and, with whole_campaign, on the others that its doubt stands for. */
bool lab_review(lab_t *lab, const struct query *query, const struct doubt *doubt,
                bool whole_campaign, struct relabel_request decision, struct signature who,
                document_t *result, GError **error);

/* In rivals.c. With a query that names two filters, a review is of the mail on which they differ,
 * in the order of score/results/disagreement.h. The functions above then call the next two. */
bool query_names_rivals(const struct query *query);
GArray *lab_rivals_doubts(lab_t *lab, const struct query *query, GError **error);
char **lab_rivals_mails(lab_t *lab, const struct query *query, const struct doubt *doubt,
                        GError **error);

/* A few sentences on which is better, and whether that is known. The caller frees them. */
char *lab_rivals_finding(lab_t *lab, const struct query *query, bool *is_settled, GError **error);

#endif
