/* error.h - failures that end a command. The code of the error is the exit status. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define SPAMLAB_ERROR (spamlab_error_quark())

enum spamlab_error {
    ERROR_FAILED = 1, /* the work could not be done */
    ERROR_USAGE = 2,  /* bad arguments or settings */
};

GQuark spamlab_error_quark(void);

/* Both set *error, if error is not NULL, and return false: "return fail(error, ...);". */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
