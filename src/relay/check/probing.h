/* probing.h - trials of the probe mails. They are sent, taken back and judged by the same code as
 * in a run, but held in memory only. */
#ifndef RELAY_CHECK_PROBING_H
#define RELAY_CHECK_PROBING_H

#include "relay/check/probe_mail.h"
#include "relay/judge.h"
#include "store/store.h"
#include "store/trials/trial_id.h"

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

#endif
