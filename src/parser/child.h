/* child.h - the process that parses mail for a parser_pool, and what the two say.
 *
 * Both send frames over a socket that is the child's standard input. The child opens with an empty
 * frame once it is confined, and then answers each request in turn. */
#ifndef PARSER_CHILD_H
#define PARSER_CHILD_H

#include "mail/copy/copy.h"

/* A request is a mail, unless it says otherwise. */
enum parser_task {
    PARSER_LINKS,      /* answered by pack_links */
    PARSER_CATALOGUE,  /* by sketch_bytes, and then summary_pack */
    PARSER_BODY_TEXT,  /* by the text */
    PARSER_INERT_HTML, /* by the page */
    PARSER_RETURN,     /* by an enum notice and the ids; the envelope's sender is packed first */
    PARSER_COPY,       /* by pack_copy_plan; the request is pack_copy_request's */
    PARSER_SEEN_TEXT,  /* by the text */
};

/* What a parser keeps from one request to the next. Starts as zeros. */
struct parser_memory {
    traps_t *traps;
};

/* The traps are not sent each time: news are those that the parser lacks, or with afresh all. A
 * parser that has none yet gives an empty answer to mere news. */
void pack_copy_request(GString *out, const struct copy_input *input,
                       const struct copy_options *options, char *const *news, bool afresh);

void parser_task_do(enum parser_task task, struct span request, struct parser_memory *memory,
                    GString *answer);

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
