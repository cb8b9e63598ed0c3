/* vote.h - the verdict that all filters share, written into the labels and their history. */
#ifndef LAB_LABELS_VOTE_H
#define LAB_LABELS_VOTE_H

#include "lab/lab.h"
#include "score/scope.h"

/* Records what the vote makes of each mail of that run and period, either of which may be NULL. */
bool lab_label_by_vote(lab_t *lab, const char *run, const char *period, struct signature who,
                       document_t *result, GError **error);

#endif
