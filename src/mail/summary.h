/* summary.h - what a list shows of a mail, and what a search looks in. */
#ifndef MAIL_SUMMARY_H
#define MAIL_SUMMARY_H

#include "base/outcome.h"
#include "mail/links/links.h"
#include "store/store.h"

/* None is NULL. All are the sender's own words: escape them. */
struct mail_summary {
    const char *sender;  /* the address in From */
    const char *name;    /* the name before it */
    const char *subject; /* as mail_subject gives it */
    const char *hosts;   /* of its links and of Reply-To, each with a space after it */
    const char *files;   /* for each attachment a line: its type, a space, and its name */
};

/* With links NULL it reads only the mail's header, and is safe outside the confined parser. */
void summary_pack(GString *out, struct span mail, const struct links *links);

/* Takes the next host off the front of *hosts; false at the end. */
bool summary_next_host(const char **hosts, struct span *host);

/* A stored mail's, borrowed from the transaction; empty if it has not been catalogued. */
struct mail_summary summary_of(txn_t *txn, mail_id mail);

#endif
