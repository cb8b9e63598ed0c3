/* status.h - how the lab is doing now: each feed's flow, and each product's backlog and health. */
#ifndef REPORT_STATUS_H
#define REPORT_STATUS_H

#include "conf/settings.h"
#include "page/listing.h"
#include "score/tally.h"
#include "store/trials/run.h"
#include "store/trials/status.h"

struct feed_flow {
    const char *name;
    uint64_t mails, last_hour; /* stored */
    uint64_t held;             /* waiting for their turn in its pace */
    usec_t last_arrival;
    bool is_set; /* the settings have it, so more mail can be expected */
};

struct product_health {
    const struct product *product;
    struct product_status noted;
    const char *run; /* in which so many of its trials are pending; NULL if it is in none */
    uint64_t pending;
    struct count spam, legitimate; /* of the last day's live mail; see lab_status_add_rates */
};

/* Declare it as g_auto(lab_status_t) status = { 0 }. It borrows from the settings. */
typedef struct lab_status {
    bool running;
    uint64_t mails, unmatched;
    GPtrArray *runs;  /* of run_t: those that it covers, the oldest first and the live one last */
    const run_t *run; /* the last of them, or NULL */
    GArray *feeds;    /* of struct feed_flow */
    GArray *products; /* of struct product_health */
    GArray *damage;   /* of struct damage */
    GStringChunk *names;
} lab_status_t;

void lab_status_clear(lab_status_t *status);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lab_status_t, lab_status_clear)

void status_write_text(FILE *out, const lab_status_t *status);
void status_write_json(FILE *out, const lab_status_t *status);
void status_write_prometheus(FILE *out, const lab_status_t *status);
void status_write_page(page_t *page, const lab_status_t *status);

/* Cells that the listings of runs and periods have too: a number of pending trials, which links to
 * them, and a link to the report on a "run" or a "period". */
void list_pending(listing_t *listing, uint64_t pending, const char *run, const char *product);
void list_report_link(listing_t *listing, enum track_kind track, const char *key, const char *name);

#endif
