/* lookup.h - one question to a partial product: what came back, and what that means.
 * All the numbers are stored. */
#ifndef BASE_LOOKUP_H
#define BASE_LOOKUP_H

#include "base/clock.h"
#include "base/span.h"

#include <stddef.h>

enum {
    REPLY_EXCERPT_BYTES = 200
};

/* Where in a mail an item was found. */
enum item_source {
    SOURCE_CLIENT,
    SOURCE_LINK,
    SOURCE_SENDER,
    SOURCE_FROM,
    SOURCE_REPLY_TO,
    SOURCE_HELO,
    SOURCE_RDNS,
    SOURCE_DKIM,
    SOURCE_CONTENT, /* an address in From, Reply-To or the body */
    SOURCE_ATTACHMENT,
    SOURCE_IMPORT, /* an item that came without a mail */
    SOURCE_COUNT
};

/* Why there is no answer. A product's health is one of these too, with CAUSE_NONE for good. */
enum cause {
    CAUSE_NONE,

    /* No reply. */
    CAUSE_TIMEOUT,
    CAUSE_NO_CONNECTION,
    CAUSE_TLS,
    CAUSE_TOO_LARGE,
    CAUSE_NAME_TOO_LONG,
    CAUSE_GIVEN_UP, /* not sent, since nothing had been answered for long */

    /* A reply that is no answer. */
    CAUSE_SERVFAIL,
    CAUSE_REFUSED,
    CAUSE_REFUSAL_CODE,
    CAUSE_UNKNOWN_CODE,
    CAUSE_REWRITTEN,
    CAUSE_NODATA,
    CAUSE_REFERRAL,
    CAUSE_BAD_REPLY,
    CAUSE_HTTP_STATUS,
    CAUSE_SERVER_ERROR,
    CAUSE_ERROR_REPLY,
    CAUSE_RATE_LIMITED,
    CAUSE_OVER_QUOTA,

    /* No items. */
    CAUSE_UNREADABLE_MAIL,

    /* What the test points showed. */
    CAUSE_LIST_UNREACHABLE,
    CAUSE_LIST_DEAD,
    CAUSE_LISTS_EVERYTHING,
    CAUSE_LIST_REFUSES,
    CAUSE_RESOLVER_REWRITES,

    CAUSE_NO_LIST, /* its file cannot be read, or holds no entry */

    /* The lab's doing, and so no failure of the product. */
    CAUSE_NO_RESOLVER, /* not stored: the lookup is made again */
    CAUSE_NOT_SAMPLED,
    CAUSE_TOO_LATE,

    CAUSE_COUNT
};

enum lookup_type {
    LOOKUP_DNS,
    LOOKUP_HTTP,
    LOOKUP_FILE,
    LOOKUP_TYPE_COUNT
};

struct reply {
    enum lookup_type type;
    enum cause failure; /* CAUSE_NONE if a reply came */
    int os_error;       /* errno behind a failure, or 0; not stored */
    unsigned status;    /* of HTTP; else 0 */
    struct span bytes;  /* the DNS packet, the HTTP body, a file's line, or words on the failure;
                           keys masked */
    usec_t latency;
    usec_t retry_after; /* as the server asked, or 0 */
};

/* Borrows reply for the call, and does not need its type to be set. */
typedef void reply_fn(const struct reply *reply, void *context);

enum answer {
    ANSWER_NONE,
    ANSWER_LISTED,
    ANSWER_CLEAR,
};

struct finding {
    enum answer answer;
    enum cause cause;  /* with ANSWER_NONE */
    uint32_t sublists; /* bit i: the product's sub-list i holds the item */
    float score;       /* NAN if there is none */
};

/* The text and bytes are borrowed. */
struct lookup {
    const char *item;
    const char *plain; /* the text whose hash the item is, or NULL; the product never sees it */
    enum item_source source;
    unsigned round; /* 0, or for a recheck its place in the product's list, from 1 */
    unsigned tries; /* 0 if it was never sent */
    bool reused;    /* an earlier lookup's reply, with that one's time and tries */
    usec_t asked_at;
    uint32_t stretch;   /* of the product's health, when it was first sent; not stored */
    struct reply reply; /* to the last try */
    struct span reason; /* the packet that answered the TXT query, if any */
    struct finding finding;
};

/* Indexed by the enums above, and ended by NULL. */
extern const char *const source_words[];
extern const char *const cause_words[];  /* "lists_everything" */
extern const char *const answer_words[]; /* "unanswered", "listed", "clear" */

/* For people: "the list lists everything". */
const char *cause_text(enum cause cause);

/* Whether it is what the test points showed of the product, and not the fate of one lookup. */
bool cause_is_of_test_points(enum cause cause);

/* Orders those causes by how much they explain; 0 for any other. */
unsigned cause_gravity(enum cause cause);

struct finding finding_none(enum cause cause);

/* The start of a text in a reply, on one line that is safe to show. The caller frees it. */
char *reply_excerpt(struct span text);

/* A score that was kept as a float, as the decimal that it was. */
double score_widened(float score);

/* Overwrites each occurrence of key, in any letter case, with as many x's. key may be NULL. */
void key_mask(char *bytes, size_t len, const char *key);

/* What each type of partial product must provide. Pace, retries, reuse and test
 * points are the same for all types, and are src/partial's. */

struct event_base;
struct partial_product;

/* Sends one request. Calls done once, perhaps from within this call, and borrows item until
 * then; done does not ask. */
typedef void ask_fn(void *client, const char *item, reply_fn *done, void *context);

struct lookup_ops {
    /* The client borrows product, and key, which may be NULL. */
    void *(*open)(struct event_base *base, const struct partial_product *product, const char *key,
                  GError **error);

    /* Drops open requests without calling back. Never called from within a callback. */
    void (*close)(void *client);

    ask_fn *ask;
    ask_fn *ask_reason; /* why an item is listed or a query refused; or NULL */

    /* A line on the list that the client holds, which the caller frees. It, or its result, may be
     * NULL. With a result, it says whether some of the list's lines were not understood. */
    char *(*account)(void *client, bool *has_lost_lines);

    /* Who gets to see the items, and by which way, as words to follow "to"; or NULL if nobody
     * does. The caller frees the text. */
    char *(*recipient)(const struct partial_product *product);

    /* The rest do no I/O, and get only replies that came. */

    struct finding (*judge)(const struct partial_product *product, const struct reply *reply,
                            bool is_test_point);

    /* One line that is safe to show. The caller frees it. */
    char *(*describe)(const struct reply *reply);
    char *(*describe_reason)(struct span reason); /* with ask_reason; may give NULL */
    bool replies_in_text;                         /* so that a long reply can be quoted whole */

    /* For how long a cache on the way may repeat this reply; or NULL. */
    usec_t (*lifetime)(const struct reply *reply);

    /* What to check if the product does not answer, and if it refuses. */
    const char *if_silent, *if_refused;
};

/* The hashes under which lists publish addresses, URLs and files. */

enum item_hash {
    HASH_NONE,
    HASH_MD5,
    HASH_SHA1,
    HASH_SHA256,
    HASH_SHA256_BASE32,
    HASH_COUNT
};

extern const char *const item_hash_words[];

/* In lower-case hex, or in the base32 of RFC 4648 without padding. The caller frees the results. */
char *item_hash_of(enum item_hash hash, const char *text);
/* The same from a digest that is known in hex; NULL if that is not one of this kind. */
char *item_hash_from_hex(enum item_hash hash, const char *hex);

extern const struct lookup_ops dns_lookup_ops, http_lookup_ops, file_lookup_ops;

#endif
