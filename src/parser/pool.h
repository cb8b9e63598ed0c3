/* pool.h - mail bodies parsed in confined child processes.
 *
 * A child has no network, can open no file, and may use 512 MB and 10 s of CPU on a mail. One
 * that dies costs only the mail that it was reading: the others go to its successor. */
#ifndef PARSER_POOL_H
#define PARSER_POOL_H

#include "parser/child.h"

struct event_base;
struct parser_pool;

enum parse_result {
    PARSE_DONE,
    PARSE_CRASHED,   /* on this mail, or it passed a limit: record that */
    PARSE_OUR_FAULT, /* no child could be started: says nothing of the mail, so try again later */
};

/* Called from the loop, never from within parser_pool_submit. It borrows the answer or, without
 * PARSE_DONE, the problem. It may submit more mail, but must not free the pool. */
typedef void parsed_fn(enum parse_result result, struct span answer, const char *problem,
                       void *context);

/* Children start when they are needed; 0 means one for each processor, up to four. An idle pool
 * keeps no event pending. */
struct parser_pool *parser_pool_new(struct event_base *base, unsigned children);

/* Ends the children. Mail that is still in the pool gets no call. Accepts NULL. */
void parser_pool_free(struct parser_pool *pool);

/* Takes a reference to the request. Answers may come in any order. */
void parser_pool_submit(struct parser_pool *pool, enum parser_task task, GBytes *request,
                        parsed_fn *done, void *context);

/* Whether enough mail is waiting to keep every child busy. More is accepted, but costs memory. */
bool parser_pool_is_full(const struct parser_pool *pool);

#endif
