/* probe_mail.h - the three mails with which a filter is checked. */
#ifndef RELAY_CHECK_PROBE_MAIL_H
#define RELAY_CHECK_PROBE_MAIL_H

#include "base/origin.h"

/* Products are numbered from 1, so no trial's id ends like a probe's. */
#define PROBE_ID_END ".000"

/* How the token of each probe starts. */
#define PROBE_MARK "lab-check-"

/* A probe that comes back to a runner is kept as a stray of this run, which no report shows. */
enum {
    PROBE_RUN = 0
};

enum probe_kind {
    PROBE_HARMLESS,
    PROBE_GTUBE,
    PROBE_SPAMMY,
    PROBE_KIND_COUNT
};

extern const char *const probe_words[];

/* Lines end in CRLF, and token goes into the Message-ID. The caller unrefs the result. */
GBytes *probe_mail(enum probe_kind kind, const char *sender, const char *recipient,
                   const char *token);

/* Its address is one of those set aside for documentation. */
struct origin probe_origin(enum probe_kind kind, const char *hostname);

#endif
