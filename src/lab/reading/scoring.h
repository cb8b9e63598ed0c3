/* scoring.h - the run, mail and rules that a user names for a report or a diff. */
#ifndef LAB_READING_SCORING_H
#define LAB_READING_SCORING_H

#include "lab/lab.h"
#include "score/scope.h"

/* As typed. NULL chooses the usual run and rules, and sets no limit. */
struct scoring_request {
    const char *run, *method;
    const char *period, *from, *to;
    const char *feed;
    gboolean items;
};

/* Declare it as g_auto(scoring_t) scoring = { 0 }, before its scopes. */
typedef struct scoring {
    const settings_t *settings;
    txn_t *txn;
    method_t *method;
    struct scope_request scope; /* still needs its track, and perhaps a product */
} scoring_t;

/* Begins to read the lab. Borrows it, and the request's strings. */
bool scoring_open(scoring_t *scoring, lab_t *lab, const struct scoring_request *request,
                  GError **error);
void scoring_clear(scoring_t *scoring);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scoring_t, scoring_clear)

#endif
