/* settings.h - spamlab.conf, checked and constant. Any thread may read it. */
#ifndef CONF_SETTINGS_H
#define CONF_SETTINGS_H

#include "base/category.h"
#include "base/outcome.h"
#include "base/smtp_options.h"
#include "conf/full_product.h"
#include "conf/pattern.h"

/* What one of a feed's conditions looks at, to label a mail. */
enum label_test {
    TEST_HEADER,
    TEST_LINK_DOMAIN, /* each host of a link, and each domain above it */
    TEST_ATTACHMENT_NAME,
    TEST_ATTACHMENT_TYPE,
};

struct label_condition {
    enum label_test test;
    struct header_condition when; /* only TEST_HEADER has a header's name */
    unsigned categories;
};

/* One source of mail. */
struct feed {
    const char *name;
    const char *was;     /* its earlier name, or NULL */
    unsigned categories; /* the default label, or 0 */
    GArray *conditions;  /* of struct label_condition; the first that fits wins over the default */
    GArray *trusted_relays; /* of struct ip_net: its own and the lab's */
    const char *const *hide;
    bool unlist;

    const struct smtp_listener_options *listen; /* or NULL */
    const char *maildir;                        /* or NULL */
    const char *const *domains;                 /* of its recipients; NULL takes any */
    double sample;                              /* the share of live mail that is tested */
    usec_t pace;                                /* the least time between two tested mails */
};

static inline bool feed_is_trap(const struct feed *feed)
{
    return categories_have(feed->categories, CATEGORY_SPAM);
}

#define SETTINGS_FILE "spamlab.conf"

/* Where products of one kind, local or hosted, get mail from and return it to. */
struct site {
    struct ip source;
    GArray *backends; /* of struct smtp_listener_options; all but the first are side doors */
};

struct product {
    const char *name;
    const char *was; /* its earlier name, or NULL */
    enum track_kind track;
    const char *type;                           /* the word in the settings, such as "smtp" */
    const char *preset, *description, *contact; /* or NULL */
    const char *title, *vendor;                 /* for readers; or NULL */
    const char *const *changes;                 /* declared by the vendor, or NULL */
    bool is_public, hosted;
    unsigned concurrency; /* 0 if not set: the type has its own default */
    usec_t timeout;       /* the same */
    const char *digest;   /* of its settings */
    GPtrArray *shape;     /* see shape_add */

    const struct full_product *full; /* one of the two, by track */
    const struct partial_product *partial;
    const struct dated_conditions *dated; /* or NULL */
    uint64_t fingerprint;                 /* of all the settings by which its answers are read */
};

/* How many mails a filter is given at once. */
static inline unsigned product_concurrency(const struct product *product)
{
    return product->concurrency ? product->concurrency : 4;
}

/* The product with the conditions that held for an answer at that moment, and otherwise the same.
 * It belongs to the settings. */
const struct product *product_at(const struct product *product, usec_t when);

typedef struct settings {
    const char *folder; /* the lab's */
    const char *digest; /* of the whole file */

    const char *domain, *hostname;
    const char *note; /* for the reports, or NULL */
    const struct identity *identity;
    GArray *resolvers; /* of struct endpoint; NULL for the system's */
    GArray *trusted_relays;
    GArray *not_relays; /* of struct ip_net: real senders, though they hand over much mail */
    struct site local, hosted;
    usec_t deadline, retry_delay;
    unsigned retries;
    size_t max_size;

    const char *const *addresses;    /* the lab's own recipients */
    const char *const *drop_headers; /* besides the usual ones, or NULL */
    const char *const *keep_headers; /* of the usual ones, or NULL */
    const char *const *unhide;       /* names that were hidden once and are no traps, or NULL */
    bool renew_date;
    uint64_t seed;
    GPtrArray *shape; /* the lab's and its feeds' */

    GPtrArray *facts;    /* section_list_facts of the lab, its feeds and its products */
    GPtrArray *feeds;    /* of struct feed */
    GPtrArray *products; /* of struct product, in the file's order */
    const struct calendar *calendar;

    struct feed plain_feed;
    struct reader *reader;
} settings_t;

settings_t *settings_load(const char *lab, GError **error);
settings_t *settings_ref(settings_t *settings);
void settings_unref(settings_t *settings); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(settings_t, settings_unref)

/* Never NULL: a feed without an entry has the lab's defaults, and no name. */
const struct feed *settings_feed(const settings_t *settings, const char *name);

/* The names to hide: each feed's "hide", and the domains of spam feeds. The caller frees the
 * result with g_strfreev. */
char **settings_traps(const settings_t *settings);

/* Whether legitimate mail is taken for that domain too, so that its name is no secret. */
bool settings_has_real_users_at(const settings_t *settings, const char *domain);

/* NULL comes with a usage error that suggests a name. */
const struct product *settings_product(const settings_t *settings, const char *name,
                                       GError **error);

/* Notes a setting that shapes what is sent or asked. A run stores its shape, and refuses to go on
 * with another. The value must hold no secret. */
void shape_add(GPtrArray *shape, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Whether a line of the lab's shape is this feed's or, with NULL, any feed's. */
bool shape_is_of_feed(const char *line, const char *feed);

#endif
