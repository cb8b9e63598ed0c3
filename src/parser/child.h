/* child.h - the process that parses mail for a parser_pool, and what the two say.
 *
 * Both send frames over a socket that is the child's standard input. The child opens with an empty
 * frame once it is confined, and then answers each request in turn. */
#ifndef PARSER_CHILD_H
#define PARSER_CHILD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    PARSER_MAX_MEGABYTES = 512,
    PARSER_MAX_SECONDS = 10, /* of CPU for one mail; the child then dies of SIGPROF */
};

/* Followed by len bytes: the request, or the answer. task is an enum parser_task. */
struct parser_frame {
    uint32_t task, len;
};

/* Serves until its input ends, and then ends the process. Returns only if it cannot start. */
bool parser_child_serve(GError **error);

/* Takes away the network, other programs, and the opening of files, for good. */
bool parser_child_confine(GError **error);

#endif
