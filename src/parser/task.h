/* task.h - all that a confined parser can be asked to do, and how requests are packed. */
#ifndef PARSER_TASK_H
#define PARSER_TASK_H

#include "mail/copy/copy.h"

/* A request is a mail, unless it says otherwise. */
enum parser_task {
    PARSER_LINKS,      /* answered by pack_links */
    PARSER_CATALOGUE,  /* by a struct sketch, and then summary_pack */
    PARSER_BODY_TEXT,  /* by the text */
    PARSER_INERT_HTML, /* by the page */
    PARSER_RETURN,     /* by an enum notice and the ids; the envelope's sender is packed first */
    PARSER_COPY,       /* by pack_copy_plan; the request is pack_copy_request's */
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

#endif
