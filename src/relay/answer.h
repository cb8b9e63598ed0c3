/* answer.h - the form in which the answer of each transport is kept, and what it says.
 *
 *   spamd    its reply to REPORT, less the prose above the table of rules
 *   rspamd   the JSON of /checkv2
 *   milter   a line with its last word, then the header fields that it set
 *   command  "exit STATUS" on a line, then its output
 *   http     "HTTP STATUS" on a line, then the body
 *
 * A product that is sent nothing gives no answer. Recorded marks are the event's text, as
 * mail/recorded.h has them. A prediction, or a folder's verdict, is its reply: "spam" or "ham", a
 * score, both or neither.
 *
 * Of a mail that was printed or sent back, only the header is kept. Nothing here does any I/O. */
#ifndef RELAY_ANSWER_H
#define RELAY_ANSWER_H

#include "conf/full_product.h"
#include "store/trials/journal.h"

enum {
    ANSWER_MAX_BYTES = 1 << 20
};

/* With SMTP_OUR_FAULT: the lab will send the product no mail, since that would do harm. */
enum {
    CODE_FORBIDDEN = 554
};

struct reading {
    enum full_outcome outcome;                /* pending if there is no verdict in it */
    double score;                             /* or NAN */
    const struct header_condition *condition; /* of spam_if, if one decided */
    const char *reason; /* a clause for people, if no such condition did; or NULL */
};

/* In both, sent is the mail's header as the product got it. */
struct reading read_returned_header(struct span header, struct span sent,
                                    const struct full_product *product);
struct reading read_answer(const struct full_event *end, struct span sent,
                           const struct full_product *product);

/* What the product itself wrote: an answer without the lab's first line, or what is kept of a
 * return. */
struct span answer_text(const struct full_event *end);

/* The tokens that the answers among a trial's events say they used, by tokens_from. */
double answers_tokens(const GPtrArray *events, const struct full_product *product);

#endif
