/* clock.h - moments and durations, all in microseconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>

typedef int64_t usec_t;

#define MILLISECOND INT64_C(1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* The calendar: for dates, never for a time-out or a delay, since it may jump. */
usec_t wall_now(void);

/* Never jumps, and means nothing outside this process. */
usec_t steady_now(void);

struct timeval timeval_of(usec_t duration);

/* "250ms", "1.5h", "1h 30m"; the units are ms, s, m, h and d, and one is required. */
bool duration_parse(const char *text, usec_t *duration, GError **error);

/* "12 ms", "3.4 s", "5m 10s", "2d 3h": rounded, for people. The caller frees the result. */
char *duration_format(usec_t duration);

/* A date (2026-03-09, 2026/3/9, 9 March 2026, Mar 9 2026) or an ISO 8601 time, in UTC unless it
 * says otherwise. A date alone is its first moment, and sets *whole_day if that is not NULL.
 * 03/09/2026 is refused as ambiguous. */
bool time_parse(const char *text, usec_t *moment, bool *whole_day, GError **error);

/* "2026-03-09T14:05:00Z", "2026-03-09" and "Mon, 09 Mar 2026 14:05:00 +0000". */
char *time_format(usec_t moment);
char *time_format_day(usec_t moment);
char *time_format_rfc5322(usec_t moment);

#endif
