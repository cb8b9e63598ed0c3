/* intake.h - a mail's way into the store, for import and serve alike. */
#ifndef INTAKE_INTAKE_H
#define INTAKE_INTAKE_H

#include "conf/settings.h"
#include "mail/spam_report.h"
#include "store/mail/mail.h"

struct arrival {
    const char *feed;
    struct span content;
    const char *source;
    const char *from_line; /* or NULL */
    unsigned categories;   /* given by import; 0 leaves it to the feed's conditions and default */
    bool rebuilt;
    bool is_unchecked; /* as in struct source_mail */
    bool is_item;      /* content is made by item_as_mail */
    bool live;

    /* What only SMTP can tell; NULL takes it from the header. */
    const char *sender, *recipient;
    const struct origin *origin;
};

/* All that is stored of a mail. It owns what it points to. */
typedef struct intake {
    char *feed;
    struct mail_row row;
    struct mail_record record;
    GBytes *compressed;
} intake_t;

/* The costly part, which needs no transaction and may run on any thread. Borrows nothing. */
intake_t *intake_prepare(const settings_t *settings, const struct arrival *arrival);
void intake_free(intake_t *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(intake_t, intake_free)

/* Mail that is not live is stored once in a feed: for a repeat, *is_new is false, nothing
 * changes, and the result is the first one's id. Live mail is stored as MAIL_HELD. */
mail_id intake_store(txn_t *txn, const intake_t *intake, bool *is_new);

/* If the mail is pruned and these are its bytes, makes it whole again and returns true. */
bool intake_restore(txn_t *txn, const intake_t *intake, mail_id mail);

/* The origin of a stored mail, by today's trusted relays. header is the mail's own. */
struct origin intake_origin(const struct feed *feed, const struct mail_record *record,
                            struct span header);

/* Whether record->sending_ip still holds, which spares reading the header. */
bool intake_knows_ip(const struct feed *feed, const struct mail_record *record);

/* The form in which an item without a mail is stored, and back. The caller frees the results. */
char *item_as_mail(const char *item);
char *intake_item(txn_t *txn, mail_id mail);

/* Once a mail has its summary: applies the feed's conditions on links and attachments. It also
 * remembers its trap and compares its twins, which release 1.0.0 did not do on storing it. */
void intake_complete(txn_t *txn, const settings_t *settings, mail_id mail);

/* Imported mail that no run covers yet takes today's domain and trusted relays, as a lab is often
 * set up only after its first import. */
bool intake_catch_up(store_t *store, const settings_t *settings, GError **error);

/* Derives again, for all mail outside closed periods, what its row takes from the settings,
 * automatic labels too. It adds the labels that change to *changed. */
bool intake_refresh(store_t *store, const settings_t *settings, uint64_t *changed, GError **error);

#endif
