/* status.h - how the lab is doing now: each feed's flow, and each product's backlog and health. */
#ifndef REPORT_STATUS_H
#define REPORT_STATUS_H

#include "conf/settings.h"
#include "store/trials/run.h"
#include "store/trials/status.h"

#include <stdio.h>

struct feed_flow {
    const char *name;
    uint64_t mails, last_hour; /* stored */
    uint64_t held;             /* waiting for their turn in its pace */
    usec_t last_arrival;
};

struct product_standing {
    const struct product *product;
    struct product_status status;
};

/* Declare it with g_auto. It borrows from the settings, the run and the transaction. */
typedef struct lab_status {
    const char *run; /* or NULL */
    bool running;
    uint64_t mails, unmatched;
    GArray *feeds;            /* of struct feed_flow */
    GArray *products;         /* of struct product_standing */
    const GPtrArray *changes; /* of the settings, as the run has them; or NULL */
    GArray *damage;           /* of struct damage */
} lab_status_t;

lab_status_t lab_status_read(txn_t *txn, const settings_t *settings, const run_t *run,
                             bool running);
void lab_status_clear(lab_status_t *status);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lab_status_t, lab_status_clear)

/* "ok", "failing", or "unknown" for one that has not been tried. */
const char *product_health(const struct product_status *status);

void status_write_text(FILE *out, const lab_status_t *status);
void status_write_json(FILE *out, const lab_status_t *status);
void status_write_prometheus(FILE *out, const lab_status_t *status);

#endif
