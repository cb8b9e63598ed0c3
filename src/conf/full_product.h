/* full_product.h - the settings of a filter that is given whole mails. */
#ifndef CONF_FULL_PRODUCT_H
#define CONF_FULL_PRODUCT_H

#include "base/smtp_options.h"
#include "conf/pattern.h"
#include "conf/template.h"
#include <math.h>

/* How a product is reached. The numbers are stored. */
enum transport_kind {
    TRANSPORT_SMTP,
    TRANSPORT_SPAMD,
    TRANSPORT_RSPAMD,
    TRANSPORT_MILTER,
    TRANSPORT_COMMAND,
    TRANSPORT_HTTP,
    TRANSPORT_RECORDED,
    TRANSPORT_PREDICTIONS,
};

/* Whether the verdicts were reached without the lab, so that nothing is sent. */
static inline bool transport_is_given(enum transport_kind transport)
{
    return transport == TRANSPORT_RECORDED || transport == TRANSPORT_PREDICTIONS;
}

/* The values of "type", by the enum; ends with NULL. */
extern const char *const transport_words[];

/* The conditions that name no header, and so read a command's output or an HTTP body as a whole. */
struct text_conditions {
    GPtrArray *spam_if, *scanned_if;   /* of struct condition; any one will do */
    const char *score_pointer;         /* or NULL */
    const struct pattern *score_match; /* or NULL */
    const char *rules_pointer;         /* or NULL */
    const struct pattern *rules_match; /* or NULL */
};

enum exit_meaning {
    EXIT_MEANS_FAILURE,
    EXIT_MEANS_DONE, /* the output, if a condition reads it, has the last word */
    EXIT_MEANS_SPAM,
    EXIT_MEANS_UNSCANNED,
};

/* In a command's words: the folder in which it may keep what it learns. */
#define STATE_PLACEHOLDER "{state}"

/* Each command is a program and its arguments, and then NULL. All but the first may be NULL. */
struct filter_command {
    const char *const *judge, *const *learn_spam, *const *learn_ham, *const *prepare;
    uint8_t exits[UINT8_MAX + 1]; /* enum exit_meaning, by status */
    bool judges_by_exit;
};

struct given_product {
    /* Recorded. */
    bool by_folder;
    const char *const *appended_by; /* servers that put their marks at the header's end; or NULL */

    /* Predictions. All but the first may be NULL. */
    const char *path, *product, *score_column, *verdict_column;
};

/* In the words of "start": where the server must listen. */
#define PORT_PLACEHOLDER "{port}"
#define SOCKET_PLACEHOLDER "{socket}"

enum daemon_kind {
    DAEMON_NONE,    /* the lab starts no server for it */
    DAEMON_OWN,     /* the lab's own spamd or rspamd */
    DAEMON_STARTED, /* what "start" names */
};

/* Whether a daemon's outside tests, such as DNS lists, are on. */
enum network {
    NETWORK_FOR_LIVE_MAIL,
    NETWORK_OFF,
    NETWORK_ON,
};

struct daemon_settings {
    enum daemon_kind kind;
    const char *const *start;  /* or NULL */
    const char *site, *config; /* whole paths of folders; config may be NULL */
    enum network network;
};

static inline bool daemon_is_offline(const struct daemon_settings *daemon, bool live)
{
    return daemon->kind == DAEMON_OWN &&
           (daemon->network == NETWORK_FOR_LIVE_MAIL ? !live : daemon->network == NETWORK_OFF);
}

struct full_product {
    enum transport_kind transport;
    struct smtp_sender_options server;     /* without the password; a host may be a socket's path */
    struct smtp_sender_options controller; /* where rspamd is taught */
    const char *password_env;              /* or, for HTTP, the variable with the key */
    const char *url;
    GPtrArray *headers; /* templates for HTTP */
    const char *body;   /* a template for HTTP, or NULL to post the mail itself */
    enum escape body_escape;
    const char *model, *tokens_pointer; /* or NULL */
    size_t text_limit;                  /* of {text}, in bytes; 0 if the body has none */
    struct filter_command command;
    struct daemon_settings daemon; /* if there is one, the addresses above are left empty */
    struct given_product given;
    bool learns;         /* it can be taught, and may be */
    usec_t learnt_until; /* mail from before then may be in its memory; or 0 */
    double threshold;    /* the least score of spam; NAN if its own verdict counts */
    struct text_conditions text_conditions;
    GArray *spam_if, *scanned_if; /* of struct header_condition; any one will do */
    GArray *score_from;   /* of struct header_condition; the first that gives a number counts */
    GArray *rules_from;   /* of struct header_condition */
    const char *received; /* the template of the Received header's value */
    bool forwarded_for;
    usec_t interval; /* the least time between two attempts; 0 for no limit */
    usec_t deadline, retry_delay;
    unsigned retries;
    uint64_t fingerprint; /* as in struct product */
};

/* Whether its protocol has a place for the verdict and the score, so that no condition is needed.
 */
static inline bool full_gives_own_verdict(const struct full_product *product)
{
    return product->transport == TRANSPORT_SPAMD || product->transport == TRANSPORT_RSPAMD;
}

/* Whether what it learns is kept in the lab, so that each run begins with an empty memory. */
static inline bool full_has_own_memory(const struct full_product *product)
{
    return product->daemon.kind == DAEMON_OWN ||
           (product->transport == TRANSPORT_COMMAND && product->learns);
}

/* Whether a mail that it did not scan can be told from one that it passed. */
static inline bool full_shows_scan(const struct full_product *product)
{
    return product->scanned_if->len > 0 || product->text_conditions.scanned_if->len > 0 ||
           !isnan(product->threshold) || full_gives_own_verdict(product) ||
           product->command.judges_by_exit || transport_is_given(product->transport);
}

/* Whether its verdict, its score or the sign of a scan is read from a field of that name. */
bool is_mark_field(const struct full_product *product, const char *name);

/* The {fields} of a template for the lab's Received header. */
enum stamp_field {
    STAMP_RDNS,
    STAMP_CLIENT,
    STAMP_HELO,
    STAMP_IP,
    STAMP_IP_LITERAL,
    STAMP_HOSTNAME,
    STAMP_SOFTWARE,
    STAMP_PROTOCOL,
    STAMP_ID,
    STAMP_SENDER,
    STAMP_RECIPIENT,
    STAMP_DATE,
    STAMP_FIELD_COUNT
};

/* With their braces; indexed by the enum, and ended by NULL. */
extern const char *const stamp_field_words[];

/* The field that text starts with, or -1. */
int stamp_field_at(const char *text);

#endif
