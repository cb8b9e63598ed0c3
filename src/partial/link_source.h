/* link_source.h - a stored mail's links: from the store if it has them, else parsed, once for all
 * who ask, and then stored. */
#ifndef PARTIAL_LINK_SOURCE_H
#define PARTIAL_LINK_SOURCE_H

#include "mail/links/links.h"
#include "parser/pool.h"
#include "run/writer.h"
#include "store/mail/mail.h"

struct link_source;

/* Borrows links, which is NULL without PARSE_DONE, and then problem says why. */
typedef void links_fn(enum parse_result result, const struct links *links, const char *problem,
                      void *context);

/* Without a writer, nothing is stored. */
struct link_source *link_source_new(struct event_base *base, struct writer *writer);

/* From now on nobody is called back. Free it when the writer has finished its jobs. */
void link_source_stop(struct link_source *source);
void link_source_free(struct link_source *source);

/* Calls done once, perhaps from within this call. */
void link_source_get(struct link_source *source, txn_t *txn, mail_id mail, links_fn *done,
                     void *context);

/* Whether the parsers have enough to do. */
bool link_source_is_busy(const struct link_source *source);

#endif
