/* feed.h - the settings of one source of mail. */
#ifndef CONF_FEED_H
#define CONF_FEED_H

#include "base/category.h"
#include "base/smtp_options.h"
#include "conf/pattern.h"

/* What a condition looks at. */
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

struct feed {
    const char *name;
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

#endif
