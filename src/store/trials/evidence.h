/* evidence.h - the lookups of partial trials, with their raw replies.
 *
 * Replies are much alike, so those of trials that end together are compressed together, in a
 * block. Blocks are only ever added: a trial that changes gets a new record. */
#ifndef STORE_TRIALS_EVIDENCE_H
#define STORE_TRIALS_EVIDENCE_H

#include "store/trials/partial.h"

struct evidence {
    const char *problem;    /* why the mail's links could not be read, or NULL */
    unsigned over_limit;    /* items that were not asked because of max_items */
    unsigned parser_limits; /* those of enum links_limit that may have hidden more */
    size_t count;
    struct lookup *lookups; /* the first round, then the rechecks */
};

/* Keeps the last block at hand, so reading in order of mail is cheap. */
typedef struct evidence_reader evidence_reader_t;
evidence_reader_t *evidence_reader_new(void);
void evidence_reader_free(evidence_reader_t *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(evidence_reader_t, evidence_reader_free)

/* Never NULL; it lasts until the reader's next use, and the caller may change it. The findings of a
 * row with PARTIAL_VOIDED are unanswered too. Damage gives no lookups, and txn an error. */
struct evidence *evidence_read(evidence_reader_t *reader, txn_t *txn, mail_id mail,
                               const struct partial_row *row);

/* The lookup that decided the trial: the first that was listed, or else the first. NULL for none.
 */
const struct lookup *evidence_deciding(const struct evidence *evidence);

/* Equal for trials that the same items decided: one that was listed, or else all that were asked.
 * 0 if nothing was. */
uint64_t evidence_decider(const struct evidence *evidence);

/* Settled trials of one product on their way to the store. Filling one needs no transaction. */
typedef struct partial_batch partial_batch_t;
partial_batch_t *partial_batch_new(uint32_t run, uint16_t product);
void partial_batch_free(partial_batch_t *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(partial_batch_t, partial_batch_free)

/* Copies both. */
void partial_batch_add(partial_batch_t *batch, mail_id mail, const struct partial_row *row,
                       const struct evidence *evidence);

/* Stores the rows with their evidence; it can be repeated after a failed commit. */
void partial_batch_write(txn_t *txn, partial_batch_t *batch);

/* For src/store alone. An unpacked lookup borrows from the record. */
struct coder;
void code_lookup(struct coder *coder, struct lookup *lookup, usec_t epoch);
void code_lookup_annex(struct coder *coder, struct lookup *lookup);

#endif
