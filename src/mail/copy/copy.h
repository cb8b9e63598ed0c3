/* copy.h - the fair copy: a stored mail as if it had just been sent straight to the lab.
 *
 * A plan is made once for a mail and serves every product. It is the whole record of what was
 * changed: the bytes sent follow from the plan and the stored bytes alone. Planning and applying
 * take linear time and are safe on hostile mail. The lab's Received header is not part of it. */
#ifndef MAIL_COPY_COPY_H
#define MAIL_COPY_COPY_H

#include "base/clock.h"
#include "base/gap.h"
#include "base/origin.h"
#include "mail/copy/traps.h"

/* Lists end with NULL, and NULL is an empty list unless said otherwise. */
struct copy_options {
    const char *domain;           /* the lab's; required */
    const char *const *addresses; /* the lab's users, whole or as local parts; default: 20 names */
    uint64_t seed;                /* decides which user stands for which recipient */
    const GArray *trusted;        /* of struct ip_net: the collector's relays */
    /* Fields to drop besides the usual ones, and fields to keep in spite of both. An entry is a
     * name, in which * stands for any text, or a tag such as "Subject: [SPAM]". */
    const char *const *drop, *const *keep;
    /* The keys (additions.h) of what was found on the mail of many senders, and on junk alone. */
    const char *const *on_many, *const *on_junk;
    const traps_t *traps; /* or NULL */
    bool completes;       /* give imported mail without any hop the fields that it lacks */
    bool unlist;          /* make list mail look as if its author had sent it */
    bool renew_date;      /* set Date to copy_input.now */
    bool only_hides;      /* for a mail that is a copy already */
};

struct copy_input {
    struct span stored;
    const char *sender;    /* "" is the null sender; NULL: mail_default_sender */
    const char *recipient; /* NULL: mail_default_recipient */

    /* NULL for imported mail. For live mail, the client that connected (or that XCLIENT or PROXY
     * named), not yet traced through trusted relays. */
    const struct origin *client;
    usec_t now; /* for renew_date, and for a Date that is missing */
};

/* Why something was changed. The numbers are stored. */
enum copy_reason {
    COPY_COLLECTOR_HOP,
    COPY_DROPPED_FIELD,
    COPY_MESSAGE_ID,
    COPY_HIDDEN,
    COPY_UNLISTED,
    COPY_RENEWED_DATE,
    COPY_MAILBOX_LINE,
    COPY_MERGED, /* the changes past COPY_MAX_EDITS, as one for the header and one for the body */
    COPY_RECIPIENT,
    COPY_SPAM_REPORT,
    COPY_STRAY_LINE,
    COPY_ON_MANY,
    COPY_ON_JUNK,
    COPY_STAND_IN,
};

enum {
    COPY_MAX_EDITS = 1000
};

/* Puts text in place of len stored bytes at offset. */
struct copy_edit {
    size_t offset, len;
    GBytes *text;
    enum copy_reason reason;
};

struct copy_plan {
    char *sender, *recipient; /* the envelope to send, fit for an SMTP command */
    struct origin origin;     /* whom the mail is to seem to come from */
    GArray *edits;            /* of struct copy_edit, by offset, never overlapping */
    uint64_t mended_ends;     /* bare LFs and CRs, and a missing last line end, made CRLF */
    bool hiding_cut_short;    /* a limit was reached, so a hidden name may be left in the body */
    usec_t arrived;           /* the date for the lab's Received field; 0 for the time of sending */
    bool by_tls;              /* as the hop has it that the lab's replaces */
};

/* Never fails. The same input and options give the same plan. */
struct copy_plan *copy_plan_new(const struct copy_input *input, const struct copy_options *options);
void copy_plan_free(struct copy_plan *plan); /* accepts NULL */

/* The bytes to send: every line ends in CRLF, and dots are not yet stuffed. Given only the stored
 * mail's header_section, it gives only the header as sent. The caller unrefs the result. */
GBytes *copy_apply(const struct copy_plan *plan, struct span stored);

/* Whether the copy is of a mail inside the stored one, so that the stored header tells nothing. */
bool copy_is_unwrapped(const struct copy_plan *plan);

/* One line for each change to the bytes, safe for a terminal; an empty list if there is none.
 * stored may be the header section alone. The caller frees the result with g_strfreev. */
char **copy_describe(const struct copy_plan *plan, struct span stored);

void pack_copy_plan(GString *out, const struct copy_plan *plan);
struct copy_plan *unpack_copy_plan(struct unpack *in); /* never NULL; check in->damaged */

#endif
