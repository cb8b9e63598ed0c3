/* outcome.c - the names of tracks and outcomes, as users see and type them. */
#include "base/outcome.h"

#include <stddef.h>

const char *const track_words[] = { "full", "partial", NULL };

const char *const full_outcome_words[] = { "pending",  "passed",      "unscanned",
                                           "marked",   "rejected",    "bounced",
                                           "vanished", "undelivered", NULL };

const char *const rejection_cause_words[] = { "policy", "recipient", "relaying", "size",
                                              "syntax", "hops",      NULL };

const char *const partial_outcome_words[] = { "pending",        "listed",     "clear",
                                              "nothing_to_ask", "unanswered", NULL };
