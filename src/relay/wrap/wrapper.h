/* wrapper.h - a pipe filter as an SMTP product. It has no queue: the client's 250 means that the
 * next hop has the filter's output. */
#ifndef RELAY_WRAP_WRAPPER_H
#define RELAY_WRAP_WRAPPER_H

#include "base/smtp_options.h"

struct wrapper_options {
    struct smtp_listener_options listen;
    struct smtp_sender_options to;
    char *const *argv;
    unsigned jobs; /* commands at once */
    usec_t timeout;
    int reject_status; /* the exit status that refuses a mail, or -1 */
};

/* Serves until SIGTERM or SIGINT. */
bool wrapper_run(const struct wrapper_options *options, GError **error);

#endif
