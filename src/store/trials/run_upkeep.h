/* run_upkeep.h - what a run still waits for, and its removal. */
#ifndef STORE_TRIALS_RUN_UPKEEP_H
#define STORE_TRIALS_RUN_UPKEEP_H

#include "store/trials/run.h"

/* Whether the entry's trial of this mail needs the mail no more. */
bool entry_has_settled(txn_t *txn, const entry_t *entry, mail_id mail);

struct entry_count {
    uint64_t settled, pending;
};

/* Of the trials that the entry has in the run, less those of mail that was pruned before its turn.
 * It yields. */
struct entry_count entry_count(txn_t *txn, const run_t *run, const entry_t *entry);

/* From this commit on, nothing lists the run, and its name is free. */
void run_delete(txn_t *txn, run_t *run);
bool run_is_deleted(txn_t *txn, uint32_t number);

/* Drops the trials and the evidence of every deleted run. It yields. */
void runs_purge(txn_t *txn);

#endif
