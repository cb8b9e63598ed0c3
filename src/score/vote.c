/* vote.c - taking a verdict that all filters share as right. */
#include "score/vote.h"

#include "base/category.h"

bool vote_is_cast(const struct full_row *row)
{
    return row->outcome != FULL_VANISHED && !full_is_flagged(row->outcome, row->cause);
}

unsigned vote_categories(unsigned categories, enum label_source source, bool trap,
                         struct votes votes)
{
    bool is_spam = categories_have(categories, CATEGORY_SPAM);

    if (source == LABEL_PERSON || source == LABEL_IMPORT)
        return categories;
    if (votes.spam >= 2 && votes.ham == 0 && !is_spam)
        return category_bit(CATEGORY_SPAM) | (categories & category_bit(CATEGORY_MALWARE));
    if (votes.ham >= 2 && votes.spam == 0 && (categories == 0 || is_spam)) {
        bool trapped = trap || (is_spam && source == LABEL_FEED);

        return trapped ? categories : category_bit(CATEGORY_HAM);
    }
    return categories;
}
