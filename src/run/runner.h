/* runner.h - the event loop of run and serve. It knows its tracks only through run/track.h. */
#ifndef RUN_RUNNER_H
#define RUN_RUNNER_H

#include "conf/settings.h"
#include "run/lab_clock.h"
#include "run/writer.h"
#include "store/trials/run.h"

struct training_request {
    enum training kind; /* none also resumes a run that trains */
    double share;       /* of a split: the percentage to teach, or 0 to go by the next */
    usec_t before;
};

/* What the user asked for. */
struct run_request {
    const char *name;
    bool live;
    char **products, **feeds; /* NULL for all */
    uint64_t limit;           /* only the first so many mails of the run's order; 0 for all */
    const char *redo;         /* an outcome of either track, or NULL */
    struct training_request training;
};

/* Whether the request puts mail to this product. */
bool request_selects(const struct run_request *request, const struct product *product);

struct run_plan {
    const struct run_request *request;
    const struct track_ops *const *tracks; /* in the order of their opening; ends with NULL */

    /* Stores the run and its entries, at the start and for each reload. */
    run_t *(*enrol)(txn_t *txn, const struct run_request *request, const settings_t *settings,
                    GError **error);

    steady_fn *steady;
};

struct run_summary {
    uint64_t settled; /* trials */
    usec_t took;
};

/* Runs until every trial is settled or, if live, until SIGTERM. The caller holds the store's lock
 * for runners. */
bool runner_execute(store_t *store, settings_t *settings, const struct run_plan *plan,
                    struct run_summary *summary, GError **error);

/* The rest is for the tracks, on the loop's thread. */
struct runner;

const struct run_request *runner_request(const struct runner *runner);
struct event_base *runner_base(const struct runner *runner);
store_t *runner_store(const struct runner *runner);
struct writer *runner_writer(const struct runner *runner);

/* A reload replaces both: a job that needs the settings takes a reference. */
settings_t *runner_settings(const struct runner *runner);
const run_t *runner_run(const struct runner *runner);

/* Whether commits are failing, so that nothing may be begun. */
bool runner_is_paused(const struct runner *runner);

/* Has every track pumped soon, and the end of the run looked for. Cheap: call it freely. */
void runner_wake(struct runner *runner);

/* A timer that does the same when it fires. The caller sets and frees it. */
struct event *runner_alarm_new(struct runner *runner);

/* It is held while commits fail or hang. */
struct lab_clock *runner_clock(const struct runner *runner);

/* The plan's steady time. */
usec_t runner_now(const struct runner *runner);

/* For the progress bar. */
void runner_count_settled(struct runner *runner, uint64_t trials);

/* Ends the run with this error, which it takes. */
void runner_fail(struct runner *runner, GError *error);

/* The same, but only once the tracks have finished what they still can. */
void runner_fail_in_the_end(struct runner *runner, GError *error);

/* If reading the mail in txn has met damage, this takes that error away, has the mail set aside and
 * returns true. */
bool runner_set_aside(struct runner *runner, txn_t *txn, mail_id mail);

#endif
