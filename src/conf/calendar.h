/* calendar.h - the lab's year in the settings: official periods, holidays and maintenance. */
#ifndef CONF_CALENDAR_H
#define CONF_CALENDAR_H

#include "base/clock.h"

struct section;
struct calendar;

enum period_kind {
    PERIOD_OFFICIAL,
    PERIOD_HOLIDAY,
    PERIOD_MAINTENANCE,
};

/* Holds the mail that arrived at from or later, and before to. */
struct period {
    const char *name; /* unique among official periods */
    enum period_kind kind;
    usec_t from, to;
};

static inline bool period_holds(const struct period *period, usec_t moment)
{
    return period->from <= moment && moment < period->to;
}

/* Reads "periods", "holidays" and "maintenance". The reader keeps the result, and any error. */
const struct calendar *calendar_read(struct section *root);

/* Puts an official period in place of those that have its name or any of its time. */
void calendar_impose(const struct calendar *calendar, const struct period *period);

/* Everything below is borrowed from the calendar. */

/* Entries of every kind, in order of their start; NULL past the last. */
const struct period *calendar_entry(const struct calendar *calendar, size_t index);

/* The official period of that name, in any letter case; else NULL and a usage error. */
const struct period *calendar_find(const struct calendar *calendar, const char *name,
                                   GError **error);

/* The entry of that kind that holds the moment, or NULL. */
const struct period *calendar_at(const struct calendar *calendar, enum period_kind kind,
                                 usec_t moment);

/* The range that the options --period, --from and --to give; any may be NULL. A date alone as to
 * takes in that day. An end that is not given is 0 or INT64_MAX, and name is NULL without period.
 */
bool calendar_range(const struct calendar *calendar, const char *period, const char *from,
                    const char *to, struct period *range, GError **error);

/* "official period", "holiday" or "maintenance". */
const char *period_kind_name(enum period_kind kind);

#endif
