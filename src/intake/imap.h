/* imap.h - importing from an IMAP account. */
#ifndef INTAKE_IMAP_H
#define INTAKE_IMAP_H

#include "base/clock.h"
#include "base/span.h"
#include "mail/mailbox/source.h"
#include "store/store.h"

/* The mail of an IMAP account that a feed does not have yet. */

/* Whether path is meant as imap://user@host[/FOLDER] or imaps://... */
bool imap_is_url(const char *path);

/* "user@host", or NULL and a usage error. The caller frees it. */
char *imap_account_name(const char *url, GError **error);

struct imap_source {
    const char *url, *secret;
    const char *ca_file; /* or NULL */
    store_t *store;
    const char *feed;
    usec_t since; /* earlier mail need not be fetched; or 0 */

    /* Both get the reader's context. A folder is read again whenever its terms differ. */
    uint64_t (*terms)(const struct source_folder *folder, void *context);

    /* Tries to make durable all that the reader was given, so that the store may note it as
     * fetched. The last call must. */
    bool (*commit)(void *context, bool is_last, bool *is_durable, GError **error);
};

/* Changes nothing on the server. The reader is told of every folder before any mail. What the
 * server does not give is lost, so this fails only if the reader or the store does. */
bool imap_read(const struct imap_source *source, struct source_reader *reader, GError **error);

/* A read-only IMAP session (RFC 9051). libcurl connects and logs in. */

struct imap_account {
    const char *url; /* of the server alone: imaps://host:993 */
    const char *user;
    const char *secret;  /* a password or an OAuth token */
    const char *ca_file; /* or NULL for the system's */
};

/* One reply with its literals, borrowed for the call. In text each literal stands as {N}. */
struct imap_reply {
    const char *text;
    struct span
        literal; /* the mail, else the last; its data is NULL if there is none, or it was too big */
    bool too_big;
};

typedef bool imap_reply_fn(const struct imap_reply *reply, void *context, GError **error);

/* As a quoted string. The caller frees it. */
char *imap_quote(const char *text);

typedef struct imap imap_t;

/* Never sends the secret without TLS, nor to a server whose certificate does not verify. */
imap_t *imap_open(const struct imap_account *account, size_t max_literal, GError **error);
void imap_close(imap_t *imap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(imap_t, imap_close)

/* Sends a command, and gives each reply to visit, without its "* " or its tag. Fails unless the
 * command ends in OK. */
bool imap_command(imap_t *imap, const char *command, imap_reply_fn *visit, void *context,
                  GError **error);

/* Whether the last failure was only the server's refusal, so that the session can go on. */
bool imap_is_alive(const imap_t *imap);

#endif
