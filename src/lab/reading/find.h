/* find.h - one page of the mails that a search finds, the last stored first. */
#ifndef LAB_READING_FIND_H
#define LAB_READING_FIND_H

#include "lab/reading/selection.h"

enum {
    FIND_COUNTED_UP_TO = 10000
};

struct find_request {
    mail_id before; /* the page ends before this mail; 0 for the first page */
    mail_id after;  /* or else it begins after this one */
    guint size;
};

/* Declare it as g_auto(found_t) found = { 0 }. */
typedef struct found {
    GArray *mails; /* of mail_id, falling */
    bool has_newer, has_older;
    uint64_t total; /* on all pages; past FIND_COUNTED_UP_TO, only a lower bound */
} found_t;

/* The selection may be one of mail or of trials. A mail is found once, however many of its trials
 * are. */
void selection_find(selection_t *selection, txn_t *txn, const struct find_request *request,
                    found_t *found);

void found_clear(found_t *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(found_t, found_clear)

#endif
