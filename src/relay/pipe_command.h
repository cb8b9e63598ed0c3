/* pipe_command.h - a command that is given a mail on its standard input, without a shell. */
#ifndef RELAY_PIPE_COMMAND_H
#define RELAY_PIPE_COMMAND_H

#include "base/clock.h"
#include "base/span.h"

#include <event2/event.h>

struct pipe_command;

struct pipe_request {
    char *const *argv;
    struct span input;
    usec_t timeout;
    size_t max_output;
    char *const *environment; /* NULL for the caller's, as is the next */
    const char *folder;
    bool keep_errors; /* or else its standard error is the caller's */
    int bequest;      /* a descriptor that it inherits, or 0 */
};

struct pipe_result {
    const char *failure; /* "timed out after 5m", or NULL if the command came to its own end */
    int status;          /* its exit status */
    struct span output;
    struct span errors; /* the last of its standard error, if that was kept */
};

/* Borrows result for the call, in which it may free the command. */
typedef void pipe_done_fn(const struct pipe_result *result, void *context);

/* Calls done once, never from inside this call. NULL comes with an error, and with errno set. */
struct pipe_command *pipe_command_start(struct event_base *base, const struct pipe_request *request,
                                        pipe_done_fn *done, void *context, GError **error);

/* Blocks until it has exited, or for that long at most. Only pipe_command_free may follow. */
void pipe_command_wait(const struct pipe_command *command, usec_t patience);

/* Appends a mail with the line ends that a mail server's pipe would give it: LF alone. */
void pipe_append_mail(GString *input, struct span mail);

/* Kills what still runs of it, with its children. Accepts NULL. */
void pipe_command_free(struct pipe_command *command);

#endif
