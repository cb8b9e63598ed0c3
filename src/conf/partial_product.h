/* partial_product.h - the settings of a product that is asked about items. */
#ifndef CONF_PARTIAL_PRODUCT_H
#define CONF_PARTIAL_PRODUCT_H

#include "base/lookup.h"
#include "conf/condition.h"
#include "conf/settings.h"
#include "conf/template.h"

enum {
    MAX_SUBLISTS = 32,
    MAX_ITEMS = 10000,
};

enum input {
    INPUT_IP,
    INPUT_DOMAIN,
    INPUT_HOST,
    INPUT_URL,
    INPUT_EMAIL,
    INPUT_ATTACHMENT,
    INPUT_COUNT
};

#define SOURCE_BIT(source) (1U << (source))

struct input_traits {
    unsigned sources;      /* those that a product is shown by default, as bits */
    unsigned more_sources; /* and of those that its settings may add */
    const char *example;   /* an item that no list has a reason to hold */
};

extern const char *const input_words[];
extern const struct input_traits input_traits[INPUT_COUNT];

/* A records, as numbers. */
struct code_range {
    uint32_t first, last;
};

/* A code fits if it is in a range and its last octet has a bit of the mask. Either may be absent,
 * but with both absent nothing fits. */
struct code_condition {
    GArray *ranges; /* of struct code_range, or NULL */
    uint8_t mask;
};

struct sublist {
    const char *name;
    struct code_condition codes;       /* DNS */
    const struct condition *listed_if; /* HTTP */
};

/* A part of a URL that a list knows it by. */
struct url_form {
    const struct pattern *match;
    bool decode, lowercase; /* in that order */
};

/* Whether a product is shown the queries of URLs. */
enum url_queries {
    QUERIES_NEVER,
    QUERIES_ALWAYS,
    QUERIES_UNLESS_OUTSIDE,
};

struct dns_product {
    const char *zone, *zone6; /* may hold {key} */
    GArray *resolvers;        /* of struct endpoint; NULL for the system's */
    bool resolvers_are_labs;  /* and not the product's own, which may be the list's servers */
    struct code_condition listed, refused, ignored;
};

struct http_product {
    const char *url, *body; /* templates; there is a body only for POST */
    enum escape body_escape;
    const char *const *headers; /* templates; never NULL */
    const struct condition *listed_if;
    const struct condition *clear_if, *error_if, *quota_if; /* or NULL */
    GArray *clear_status;                                   /* of unsigned */
    const char *proxy, *ca_file;                            /* or NULL */
    bool tls_verify;
    size_t max_reply;
};

struct file_product {
    const char *path;
    const char *columns[2]; /* each a name, a number from 1 or NULL; the second ends a range */
    bool is_rbldnsd;        /* even if no directive in the file shows it */
    bool subdomains;        /* a name holds all that are below it */
    bool from_urls;         /* a URL stands for its host or its domain */
};

struct partial_product {
    enum lookup_type type;
    enum input input;
    unsigned sources; /* bit i: enum item_source i */
    bool ipv4, ipv6, ip_hosts;
    unsigned max_items;
    enum item_hash hash;
    enum url_queries url_queries;
    GArray *url_forms; /* of struct url_form; empty for the whole URL */
    bool normalize;    /* addresses lose their tags, and Gmail's their dots */

    /* What it is shown: "ip", "domain", "host", "url", "domain+from+helo"; or "allowlist". */
    const char *group;
    bool allowlist;

    unsigned sublist_count;
    struct sublist sublists[MAX_SUBLISTS];
    const char *score_from; /* a JSON pointer, or NULL */
    bool reasons;           /* ask why, after a listing or a refusal */

    const char *key_env;                  /* or NULL */
    const char *typed_key;                /* one that stands in the settings themselves, or NULL */
    const char *test_listed, *test_clear; /* or NULL */
    unsigned test_every;                  /* lookups */
    usec_t test_interval;

    unsigned concurrency, retries;
    usec_t timeout, give_up_after;
    usec_t interval;      /* the least time between two requests; 0 for no limit */
    uint64_t daily_limit; /* 0 for none */
    usec_t ask_within;    /* of a live mail's arrival */
    usec_t reuse;
    GArray *recheck; /* of usec_t, rising */

    const struct dns_product *dns; /* by its type */
    const struct http_product *http;
    const struct file_product *file;
};

static inline unsigned test_point_count(const struct partial_product *product)
{
    return (product->test_listed != NULL) + (product->test_clear != NULL);
}

/* Sets *key to the environment's value, or to NULL for a product that has none. */
bool partial_product_key(const struct product *product, const char **key, GError **error);

#endif
