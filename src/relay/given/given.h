/* given.h - verdicts that were reached without the lab: recorded in the mail, or predicted in a
 * file.
 *
 * Such a product is sent nothing. Its trial is one event with what the lab found, which is judged
 * like any answer. */
#ifndef RELAY_GIVEN_GIVEN_H
#define RELAY_GIVEN_GIVEN_H

#include "conf/settings.h"
#include "store/trials/journal.h"

/* What a row of the file says of a mail. */
struct prediction {
    enum {
        PREDICTED_NOTHING,
        PREDICTED_HAM,
        PREDICTED_SPAM,
    } verdict;
    bool has_score;
    double score;
};

/* Of struct prediction, by mail id. It warns of each row that it cannot use, and counts those in
 * *unused. With txn NULL the rows are only checked. NULL comes with an error. */
GArray *predictions_load(txn_t *txn, const struct product *product, uint64_t *unused,
                         GError **error);

/* Stores what is given for the trial, unless that is what it has. predictions is NULL for a
 * recorded product. Returns whether the trial was settled by this, or settled anew. */
bool given_record(txn_t *txn, const settings_t *settings, const struct full_product *product,
                  const GArray *predictions, struct trial trial, struct moment now);

#endif
