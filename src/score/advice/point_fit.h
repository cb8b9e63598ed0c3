/* point_fit.h - the few changes of a filter's points that help most: found on earlier mail, and
 * judged on later mail against the best threshold alone. */
#ifndef SCORE_ADVICE_POINT_FIT_H
#define SCORE_ADVICE_POINT_FIT_H

#include "score/advice/rule_table.h"

enum {
    FIT_USUAL_CHANGES = 5,
    FIT_MOST_CHANGES = 30,
    FIT_SAMPLES = 5
};

/* What one change does beside all the others, on all the mail. */
struct reason {
    uint64_t newly[2][SIDE_COUNT]; /* mails that it turns: to passed, and to blocked */
    mail_id won[FIT_SAMPLES], lost[FIT_SAMPLES]; /* the first of those, then 0 */
};

typedef struct point_fit {
    GArray *changes;        /* of struct rule_change, in the order found; may be empty */
    struct reason *reasons; /* one for each */
    struct threshold_advice plain, fitted; /* without the changes, and with them */
    struct held_out held;                  /* the second against the first */
    bool is_gain; /* over the plain threshold, and over the filter as it is set */
} point_fit_t;

/* most_fp is as for threshold_advise. Borrows the table's rules. */
point_fit_t *point_fit_new(const rule_table_t *table, unsigned most_changes, double most_fp);
void point_fit_free(point_fit_t *fit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(point_fit_t, point_fit_free)

/* In point_search.c. Of struct rule_change: those that do best on a set of mail, which has these
 * points, beginning at that threshold. The caller frees the array. */
GArray *point_search(const rule_table_t *table, const uint64_t *mails, const double *points,
                     double threshold, unsigned most_changes);

#endif
