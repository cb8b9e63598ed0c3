/* status.h - how the lab is doing now, and what waits for a person. */
#ifndef LAB_STATUS_H
#define LAB_STATUS_H

#include "lab/lab.h"
#include "report/status.h"

/* With the run NULL, a product's health covers all runs, and its backlog is that of the live run,
 * else of the latest that has the product. */
bool lab_status(lab_t *lab, const char *run, lab_status_t *status, GError **error);

/* Adds how each product has judged the last day's live mail. */
bool lab_status_add_rates(lab_t *lab, lab_status_t *status, GError **error);

/* Declare it as g_auto(lab_tasks_t) tasks = { 0 }. It borrows from the settings. */
typedef struct lab_tasks {
    bool has_run;
    uint64_t mails, open_disputes, damaged_mails;
    GPtrArray *to_close; /* the names of official periods that have ended */
    bool has_both_kinds; /* of mail; known only before the first run */
} lab_tasks_t;

bool lab_tasks(lab_t *lab, lab_tasks_t *tasks, GError **error);
void lab_tasks_clear(lab_tasks_t *tasks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lab_tasks_t, lab_tasks_clear)

#endif
