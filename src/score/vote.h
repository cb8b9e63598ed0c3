/* vote.h - taking a verdict that all filters share as right. */
#ifndef SCORE_VOTE_H
#define SCORE_VOTE_H

#include "store/mail/mail.h"
#include "store/trials/full.h"

struct votes {
    uint16_t ham, spam;
};

/* Whether the trial ended in a verdict. A failure, even one that counts as blocked, abstains. */
bool vote_is_cast(const struct full_row *row);

/* The categories of a mail after the vote: its own, unless at least two products voted, all alike,
 * and neither a person nor import gave the label. Mail to a trap never becomes ham. */
unsigned vote_categories(unsigned categories, enum label_source source, bool trap,
                         struct votes votes);

#endif
