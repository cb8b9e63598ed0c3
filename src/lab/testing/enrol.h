/* enrol.h - making or resuming a run, and entering products in it. */
#ifndef LAB_TESTING_ENROL_H
#define LAB_TESTING_ENROL_H

#include "run/runner.h"

/* Stores the run as the request extends it, in txn. Other settings than those that it was begun
 * with are a usage error, except in a live run, which records the change. */
run_t *enrol(txn_t *txn, const struct run_request *request, const settings_t *settings,
             GError **error);

/* NULL if it has left the settings, or that track. */
const struct product *product_of_entry(const settings_t *settings, const entry_t *entry);

/* Of struct product: those that are named, each once, or with NULL all. NULL comes with an error.
 */
GPtrArray *products_named(const settings_t *settings, char *const *names, GError **error);

/* Stores every name that the settings or any run have hidden. enrol does that too. */
void enrol_remember_traps(txn_t *txn, const settings_t *settings);

/* Records, in a live run, that changed conditions gave a product's trials other outcomes. */
void enrol_note_judging(txn_t *txn, const entry_t *entry);

/* How a run teaches the filters that learn, and which products it can test. */

/* From the values of --train ("50%" or "online") and --train-before (a date), which may be NULL. */
bool training_parse(const char *train, const char *before, struct training_request *training,
                    GError **error);

/* For a run whose mail is settled. A new one is trained as the request says; one that is resumed
 * keeps its training, and refuses another. */
bool training_settle(txn_t *txn, run_t *run, bool is_new, uint64_t seed,
                     const struct run_request *request, GError **error);

/* Whether a run that has begun can take in the mail of these feeds (NULL: all) that it does not
 * reach yet. A split cannot. Online training can, if that mail arrived after all that it has. */
bool training_admits_new_mail(txn_t *txn, const run_t *run, char *const *feeds, GError **error);

/* The products that a replay tests unless it names some, or NULL for all: without training, a
 * command that learns would only show its empty memory. Notes whom it leaves out or leaves
 * untaught. The caller frees the result with g_strfreev. */
char **training_choose_products(store_t *store, const settings_t *settings,
                                const struct run_request *request);

#endif
