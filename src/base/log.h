/* log.h - messages and progress, on standard error. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include <glib.h>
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

#endif
