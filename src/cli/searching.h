/* searching.h - the options by which commands choose mails and trials. */
#ifndef CLI_SEARCHING_H
#define CLI_SEARCHING_H

#include "cli/command.h"
#include "lab/reading/selection.h"

/* Like command_parse for a command without operands, with the terms in front of its own options. */
bool searching_parse(searching_t *search, enum search_terms terms, struct invocation *call,
                     const GOptionEntry *more, GError **error);

#endif
