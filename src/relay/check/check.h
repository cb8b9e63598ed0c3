/* check.h - whether a full product is fit to be tested. Three probe mails are sent, taken back and
 * judged by the same code as in a run, but held in memory only. */
#ifndef RELAY_CHECK_CHECK_H
#define RELAY_CHECK_CHECK_H

#include "base/origin.h"
#include "relay/judge.h"
#include "store/trials/journal.h"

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

struct probe {
    struct trial_id id;
    char *token;
    GBytes *content;
    GPtrArray *events;
    const struct full_event *attempt; /* how sending it ended */
    struct full_verdict verdict;
    bool lost_id; /* it came back, but without its id */
};

struct probed {
    const struct product *product;
    char *obstacle; /* why nothing could be sent, or NULL */
    struct probe probes[PROBE_KIND_COUNT];
    size_t sent; /* how many of them */
};

struct probing_options {
    const char *sender; /* holds an @ */
    usec_t wait;        /* for each reply and each return, unless the product's own is shorter */
    store_t *store; /* in which a runner that holds the back end leaves the returns; may be NULL */
};

/* Probes the full products side by side and waits until every probe is settled. Returns an array
 * of struct probed in the same order, which owns all that they point to but the product. */
GPtrArray *probe_products(settings_t *settings, const GPtrArray *products,
                          const struct probing_options *options);

/* Appends one line, made safe for a terminal. */
void check_note(GString *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends what it saw to notes, as lines that end in LF and are safe for a terminal. If the
 * product is not fit, the last lines say why. With details, the dialogues and headers are shown. */
bool full_check(const struct probed *probed, bool details, GString *notes);

/* One mail's header, as it was sent and as it came back. */
struct round_trip {
    struct span sent, returned;
};

/* The next two guess a condition from mail that a filter returned. It is in the syntax of the
 * settings, as in { header = "X-Spam"; match = "^Yes\\b"; }, or NULL if there is no candidate. The
 * caller frees it. */

/* Fits spam and not ham. *plain is set if the mark says in so many words that it is spam. */
char *propose_spam_condition(struct round_trip ham, struct round_trip spam, bool *plain);

char *propose_scanned_condition(struct round_trip ham);

#endif
