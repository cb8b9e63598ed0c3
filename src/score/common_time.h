/* common_time.h - the time in which there is both spam and legitimate mail.
 *
 * Outside it the calendar alone tells the kinds apart, and whatever is fitted or taught there
 * learns the calendar. */
#ifndef SCORE_COMMON_TIME_H
#define SCORE_COMMON_TIME_H

#include "score/grouping.h"

enum time_overlap {
    OVERLAP_WHOLE, /* the kinds cover much the same time, or too little mail is dated to tell */
    OVERLAP_PART,  /* over a quarter of one kind is outside, which is no chance */
    OVERLAP_NONE,
};

struct common_time {
    enum time_overlap overlap;
    usec_t from, to;              /* of a part: [from, to), in whole days. Else both are 0. */
    uint64_t outside[SIDE_COUNT]; /* of a part: the mails that it leaves out */
};

/* Of the scored mail. A few stray dates do not count, and undated mail is never outside. */
struct common_time common_time_of(const scope_t *scope);

/* The same from the moments of each side, as arrays of usec_t. */
struct common_time common_time_among(GArray *const moments[SIDE_COUNT]);

/* The scored mail within it. The caller frees the set. */
uint64_t *common_time_mails(const scope_t *scope);

/* From the first to the last of some moments. */
struct time_range {
    usec_t first, last;
};

#define TIME_RANGE_EMPTY ((struct time_range){ INT64_MAX, INT64_MIN })

static inline void time_range_widen(struct time_range *range, usec_t moment)
{
    *range = (struct time_range){ MIN(range->first, moment), MAX(range->last, moment) };
}

/* Where undated mail goes: among the dated mail, or if there is none, into the hour up to end. */
struct scatter scatter_over(struct time_range dated, usec_t end, uint64_t seed);

#endif
