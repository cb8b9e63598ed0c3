/* writer.h - the one thread that writes, committing all the jobs that are waiting at once. */
#ifndef RUN_WRITER_H
#define RUN_WRITER_H

#include "run/lab_clock.h"
#include "store/store.h"

#include <event2/event.h>

struct writer;

/* On the writer's thread, in the order of submission. After a failed commit it may be called
 * again, so it must not use up its input. */
typedef void write_fn(txn_t *txn, void *job);

/* On the loop, once for each job; never from inside the call that submitted it. */
typedef void written_fn(bool stored, void *job);

/* On the loop, when commits begin to fail, and with NULL when they succeed again. */
typedef void trouble_fn(const GError *error, void *context);

struct writer *writer_new(struct event_base *base, store_t *store, steady_fn *steady,
                          trouble_fn *trouble, void *context, GError **error);

/* Gives every job one last try, and calls back for each. Those callbacks may submit more. */
void writer_free(struct writer *writer);

/* How long it has had jobs without finishing one; 0 if it has none. */
usec_t writer_silence(const struct writer *writer);

/* Tries until it is stored, or until the writer is freed. */
void writer_submit(struct writer *writer, write_fn *write, written_fn *written, void *job);

/* The same for a job that nothing waits for: it goes with the next one, or after 50 ms. */
void writer_defer(struct writer *writer, write_fn *write, written_fn *written, void *job);

/* The same for a job that has much to work out before it writes. If the writer's second thread is
 * free, prepare is first called there, with a reading transaction, and later jobs may overtake this
 * one. Otherwise prepare is not called, so write must be able to do without. */
void writer_prepare(struct writer *writer, write_fn *prepare, write_fn *write, written_fn *written,
                    void *job);

/* Tries once: for a client that is waiting to hear 250 or 451. */
void writer_offer(struct writer *writer, write_fn *write, written_fn *written, void *job);

/* The written_fn of a job that is one block of memory, and whose fate does not matter. */
void writer_free_job(bool stored, void *job);

#endif
