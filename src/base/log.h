/* log.h - messages and progress, on standard error. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* One line, made safe for a terminal, so arguments may come straight from mail. */
void log_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
void log_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A bar with rate and time left on a terminal; elsewhere a plain line every few seconds. */
struct progress {
    const char *verb; /* "importing" */
    const char *unit; /* "mails" */
    int64_t started, shown;
    uint64_t done; /* when it was last shown */
    double pace;   /* parts a microsecond */
};

struct progress progress_start(const char *verb, const char *unit);

/* count units have been done since the start, and that is done parts of total, in any measure.
 * Cheap enough to call for each unit. */
void progress_show(struct progress *progress, uint64_t count, uint64_t done, uint64_t total);

/* Takes the bar off the screen. */
void progress_clear(void);

/* Standard output and error that never keep a transaction waiting.
 *
 * While a reader of the store is open, no freed page can be used again, so a full pipe, as to a
 * pager, would make the store grow. What a thread prints during a hold, and cannot be written at
 * once, waits in memory until the hold ends. */

/* Replaces stdout and stderr. Call it once, before either is used. */
void output_init(void);

/* The store calls these around each thread's outermost transaction. Releasing may block. */
void output_hold(void);
void output_release(void);

/* Whether all that was printed to stdout has been written. False leaves the cause in errno. */
bool output_flush(void);

#endif
