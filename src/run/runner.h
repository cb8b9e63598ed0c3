/* runner.h - the loop of run and serve, as its tracks and feeds see it. */
#ifndef RUN_RUNNER_H
#define RUN_RUNNER_H

#include "conf/settings.h"
#include "run/lab_clock.h"
#include "run/writer.h"
#include "store/run.h"

/* What the user asked for. */
struct run_request {
    const char *lab;
    const char *name;
    bool live;
    char **products, **feeds; /* NULL for all */
    uint64_t limit;           /* only the first so many mails of the run's order; 0 for all */
    const char *redo;         /* an outcome of either track, or NULL */
};

/* All of it belongs to the loop's thread. */
struct runner {
    const struct run_request *request;
    struct event_base *base;
    store_t *store;
    struct writer *writer;
    settings_t *settings; /* replaced on SIGHUP: a job that needs it takes a reference */
    run_t *run;
    bool paused;       /* commits are failing: begin nothing */
    bool stopping;     /* the tracks are being stopped */
    unsigned troubles; /* how often it has been paused */

    struct runner_state *state;
};

/* Runs until every trial is settled or, if live, until SIGTERM. */
bool runner_execute(const struct run_request *request, settings_t *settings, GError **error);

/* Whether the request puts mail to this product. */
bool request_selects(const struct run_request *request, const struct product *product);

/* Has every track pumped soon, and the end of the run looked for. Cheap: call it freely. */
void runner_wake(struct runner *runner);

/* A timer that does the same when it fires. The caller sets and frees it. */
struct event *runner_alarm_new(struct runner *runner);

/* Reads the clock, which stands still while commits fail or hang. */
struct moment runner_moment(const struct runner *runner, struct lab_clock *clock);

/* For the progress bar. */
void runner_count_settled(struct runner *runner, uint64_t trials);

/* Ends the run with this error, which it takes. */
void runner_fail(struct runner *runner, GError *error);

#endif
