/* items.h - what a partial product is asked about: the items of a mail, or one that is typed. */
#ifndef PARTIAL_ITEMS_H
#define PARTIAL_ITEMS_H

#include "base/ip.h"
#include "conf/partial_product.h"
#include "conf/settings.h"
#include "mail/links/links.h"
#include "partial/inquiry.h"
#include "store/trials/evidence.h"

#include <stdbool.h>

/* A thing may give several items, or none: if the product does not take its kind, or if it has a
 * meaning only inside a site, like 10.0.0.1 and intranet.corp.local. */

/* plain is the text whose hash the item is, or NULL. Both are borrowed. */
typedef void item_fn(const char *item, const char *plain, void *context);

struct item_sink {
    const struct partial_product *product;
    bool cuts_queries;
    item_fn *take;
    void *context;
};

struct item_sink item_sink_start(const struct product *product, item_fn *take, void *context);

/* Whether it is shown only the public part of each link: no path, no query, and host_public. */
bool product_cuts_queries(const struct product *product);

/* In public_url.c. The end of a canonical host that follows its last label that could be a token;
 * at least its registered domain, or its tenant under a shared host. */
const char *host_public(const char *host);

/* Whether the product can be asked about this address, as a client or as a link's host. */
bool product_takes_ip(const struct partial_product *product, const struct ip *ip);

/* Each takes a canonical text, as in struct links. A host may be an IP address. */
void items_of_host(const struct item_sink *sink, const char *host);
void items_of_url(const struct item_sink *sink, const char *url);
void items_of_address(const struct item_sink *sink, const char *address);
void items_of_file(const struct item_sink *sink, const char *digests);

enum subject_kind {
    SUBJECT_IP,
    SUBJECT_NAME,
    SUBJECT_URL,
    SUBJECT_ADDRESS,
    SUBJECT_DIGEST, /* of a file, in hex */
};

/* Declare it as g_auto(subject_t) subject = { 0 }. Both texts are canonical. */
typedef struct subject {
    enum subject_kind kind;
    char *text;
    char *host; /* NULL for a digest */
} subject_t;

bool subject_parse(const char *typed, subject_t *subject);
void subject_clear(subject_t *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(subject_t, subject_clear)

/* Whether lists of this input are about such things. Those of names are about URLs too. */
bool subject_suits(const subject_t *subject, enum input input);

/* Gives the product what it can take of the subject: also the host of a URL or an address. */
void items_of_subject(const struct item_sink *sink, const subject_t *subject);

/* Starts as zeros, but for the inquiry's callback. */
struct mail_items {
    struct inquiry inquiry;
    struct evidence evidence;      /* counts what a limit kept out */
    uint8_t flags;                 /* for the trial's row */
    bool needs_links;              /* more items are in the content, which must be parsed */
    struct recipients *recipients; /* for a list of addresses */
};

void mail_items_clear(struct mail_items *items);

struct item_finder;

/* Borrows both. No item gives a spam trap away: a trap's own names are left out, and in a URL they
 * are replaced as in the mail that full products get. */
struct item_finder *item_finder_new(const settings_t *settings, const struct product *product);
void item_finder_free(struct item_finder *finder);

/* The first takes the items of the connection and the envelope, the second those of the content. */
void items_add_envelope(struct item_finder *finder, struct mail_items *items, txn_t *txn,
                        mail_id mail);
void items_add_links(struct item_finder *finder, struct mail_items *items,
                     const struct links *links);

#endif
