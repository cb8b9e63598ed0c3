/* figure.h - numbers as reports print them. Returned by value, for use in an argument list. */
#ifndef REPORT_FIGURE_H
#define REPORT_FIGURE_H

#include "base/clock.h"
#include "score/stats.h"

struct figure {
    char str[64];
};

/* "12,345". */
struct figure figure_count(uint64_t count);

/* "1 mail", "12,345 mails". */
struct figure figure_counted(uint64_t count, const char *noun);

/* Official results have three decimals. Any other figure has as many as give the width of its
 * interval two digits, and more only where it would else pass for 0 or 100. */
enum precision {
    AS_SUPPORTED,
    AS_OFFICIAL,
};

/* "76.1" and "76.1 %"; "n/a" if undefined. */
struct figure figure_points(struct estimate score, enum precision precision);
struct figure figure_rate(struct estimate rate, enum precision precision);

/* "72.8 to 79.2"; empty if undefined. */
struct figure figure_interval(struct estimate estimate, enum precision precision);

/* The upper end of that interval, as it is shown there. */
struct figure figure_at_most(struct estimate estimate);

/* A percentage of so many mails that has no interval of its own, and part as one of whole. Their
 * decimals go by the mails alone, so a column of them lines up. */
struct figure figure_percent_of(double percent, uint64_t mails);
struct figure figure_share(uint64_t part, uint64_t whole);

/* As figure_points, with the decimals that it takes to tell it from a limit or another score. */
struct figure figure_beside(struct estimate score, double other);

/* A value that is to get the decimals of another figure. */
static inline struct estimate as_exact_as(double value, struct estimate other)
{
    return (struct estimate){ value, other.low, other.high };
}

/* Of an official result: "99.940" and "99.940 %"; "n/a" for NAN. */
struct figure figure_score(double score);
struct figure figure_percent(double percent);

/* "0.035", or "< 0.001". */
struct figure figure_p(double p);

/* "5.25"; "above all" for INFINITY. */
struct figure figure_threshold(double threshold);

struct figure figure_duration(usec_t duration);
struct figure figure_day(usec_t moment);

/* "2026-03-09 14:05", in UTC, with the seconds if they are not 0. */
struct figure figure_time(usec_t moment);

#endif
