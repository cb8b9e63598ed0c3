/* entry.h - one entry of a list, such as 192.0.2.0/24 or *.spam.example, and the items it holds.
 *
 * Both are turned into keys. An item is in the list if it shares a key with an entry. */
#ifndef FILEQ_ENTRY_H
#define FILEQ_ENTRY_H

#include <glib.h>
#include <stdbool.h>

#include "base/span.h"
#include "conf/partial_product.h"

/* Borrows key. True ends a search. */
typedef bool key_fn(const char *key, void *context);

/* What a line says of its entry. Of two lines with one key, the one with the later sense counts. */
enum sense {
    SENSE_YIELDS = -1, /* an exception, unless the same name is listed too */
    SENSE_LISTS,
    SENSE_EXCEPTS,

    /* An ad blocker's: these also win over a narrower entry. */
    SENSE_OVERRULES,     /* @@ */
    SENSE_INSISTS,       /* $important */
    SENSE_OVERRULES_ALL, /* both */
};

static inline bool sense_lists(enum sense sense)
{
    return sense == SENSE_LISTS || sense == SENSE_INSISTS;
}

struct entry_reader {
    const struct partial_product *product;
    bool is_rbldnsd; /* 192.0.2 is a network */

    /* Both may be NULL, to try a text out. The second gets the one item that an entry names. */
    void (*add)(const char *key, enum sense sense, void *context);
    void (*add_item)(const char *item, void *context);
    void *context;
    bool finds_subdomains; /* which takes longer than all the rest */

    /* As the line at hand has it. */
    enum sense sense;
    bool with_below;    /* a name holds all that are below it */
    bool star_is_below; /* *.spam.example leaves out spam.example */
};

/* What became of a line, from the worst to the best. */
enum entry_kind {
    ENTRY_BAD,
    ENTRY_OTHER,  /* a comment, a heading or a setting */
    ENTRY_NARROW, /* a rule for less than an item, such as a part of a page */
    ENTRY_IDLE,   /* well formed, but of a kind that is never asked about, such as 10.0.0.0/8 */
    ENTRY_EXCEPTION,
    ENTRY_SUBDOMAIN, /* a host below its domain */
    ENTRY_GOOD,
    ENTRY_KIND_COUNT
};

/* Without the disguises in which lists write it: hxxp, [.] and HTML's entities. The caller frees
 * the result. */
char *entry_undisguised(struct span word);

/* Whether the product's file holds URLs. */
static inline bool entry_takes_urls(const struct partial_product *product)
{
    return product->hash == HASH_NONE && (product->input == INPUT_URL || product->file->from_urls);
}

enum entry_kind entry_read(const struct entry_reader *reader, struct span word);

/* Offers the item's keys, the narrowest first. */
void item_keys(const struct partial_product *product, const char *item, key_fn *try, void *context);

/* For messages: "IP address or network". */
const char *entry_noun(const struct partial_product *product);

#endif
