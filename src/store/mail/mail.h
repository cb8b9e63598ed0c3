/* mail.h - stored mail: a small row for scoring, a record of its arrival, and its bytes. */
#ifndef STORE_MAIL_MAIL_H
#define STORE_MAIL_MAIL_H

#include "base/clock.h"
#include "base/origin.h"
#include "base/outcome.h"
#include "base/shuffle.h"
#include "store/store.h"

enum {
    DIGEST_SIZE = 32
};

/* Who gave a mail its label. The numbers are stored. */
enum label_source {
    LABEL_NONE,
    LABEL_FEED, /* the feed's default */
    LABEL_RULE, /* one of the feed's conditions */
    LABEL_VOTE, /* a verdict that all filters shared */
    LABEL_IMPORT,
    LABEL_PERSON,
    LABEL_FOLDER, /* the folder in which import found it: an earlier filter's opinion */
    LABEL_SOURCE_COUNT
};

enum mail_flag {
    MAIL_EXCLUDED = 1 << 0,
    MAIL_CLAIMS_LAB = 1 << 1, /* to come from the lab's own domain */
    MAIL_LIVE = 1 << 2,       /* taken by serve */
    MAIL_HELD = 1 << 3,       /* outside its feed's sample, or waiting for its turn in the pace */
    MAIL_PRUNED = 1 << 4,     /* only its header is left */
    MAIL_REBUILT = 1 << 5,    /* from an Outlook file, which does not keep the original bytes */
    MAIL_CONTESTED = 1 << 6,  /* its bytes are labelled both spam and legitimate: not scored */
    MAIL_GIVEN_BOTH = 1 << 7, /* found in another place too, with the opposite label */
    MAIL_ITEM = 1 << 16, /* no mail, but an IP, a domain or the like, stored as a Subject field */
    MAIL_UNDATED = 1 << 20, /* it does not say when it arrived, so its row has the time of import */
    MAIL_ERASED = 1 << 24,  /* pruned for good, with its header: it is never judged again */
};

struct mail_row {
    usec_t arrived;
    uint64_t subscription; /* equal for mails of one subscription */
    uint64_t sender;       /* equal for one sender, as the method of 2010 means it */
    uint16_t feed;
    uint8_t categories;
    uint8_t source; /* enum label_source */
    uint32_t flags;
    mail_id campaign; /* the mail that began it; 0 until this one is catalogued */
    uint32_t unused;
};

/* Only lists and APIs can be asked about an item. */
static inline bool track_takes(enum track_kind track, const struct mail_row *row)
{
    return track == TRACK_PARTIAL || !(row->flags & MAIL_ITEM);
}

/* The time over which mail without a date is scattered, so that its order says nothing of its kind.
 * All zeros scatters nothing. */
struct scatter {
    usec_t from, to;
    uint64_t seed;
};

static inline usec_t scatter_moment(const struct scatter *scatter, mail_id mail)
{
    return scatter->from +
           (usec_t)(scramble(scatter->seed, mail) % (uint64_t)(scatter->to - scatter->from));
}

struct mail_record {
    const char *source;    /* the path, or the listener */
    const char *from_line; /* the mbox line before it, or NULL */
    const char *sender;    /* of the envelope; "" is the null sender */
    const char *recipient; /* of the envelope, or "" */
    bool has_origin;       /* known from the connection; else it is in the Received headers */
    struct origin origin;
    struct ip sending_ip; /* as found under the trusted relays that have this fingerprint */
    uint64_t relays;
    uint64_t domain; /* the fingerprint of the lab's, under which its row was derived */
    usec_t stored;
    uint64_t size;
    uint8_t digest[DIGEST_SIZE]; /* SHA-256 of the bytes */
    mail_id body;                /* set by the store: the mail under whose id the bytes are kept */
};

/* Digests and compresses, which needs no transaction. Sets size and digest in record. */
GBytes *mail_compress(struct span content, struct mail_record *record);

/* The first mail of the feed with these bytes, or 0. */
mail_id mail_find(txn_t *txn, uint16_t feed, const uint8_t digest[DIGEST_SIZE]);

/* Whether a mail with these bytes has been stored from this source. */
bool mail_is_stored(txn_t *txn, const char *source, const uint8_t digest[DIGEST_SIZE]);

/* Mails with the same bytes share them. */
mail_id mail_add(txn_t *txn, const struct mail_row *row, const struct mail_record *record,
                 GBytes *compressed);

/* Mail is never removed, so this is also their number. */
mail_id mail_last(txn_t *txn);

/* An id as a user typed it; 0 comes with an error. */
mail_id mail_id_parse(txn_t *txn, const char *text, GError **error);

/* For an id that is not in the store, these give zeros or empty text and the transaction an
 * error. The record's strings are borrowed from the transaction. */
struct mail_row mail_row_get(txn_t *txn, mail_id mail);
struct mail_record mail_record_get(txn_t *txn, mail_id mail);
GBytes *mail_content(txn_t *txn, mail_id mail);

/* Up to and with the first empty line, without unpacking the rest. */
GBytes *mail_header(txn_t *txn, mail_id mail);

/* For one that came from mail_record_get, whose strings last no longer than this call. */
void mail_record_put(txn_t *txn, mail_id mail, const struct mail_record *record);

void mail_row_put(txn_t *txn, mail_id mail, const struct mail_row *row);

/* The same for a flag alone. */
void mail_set_flag(txn_t *txn, mail_id mail, enum mail_flag flag, bool on);

/* Sets or clears MAIL_CONTESTED on all mails with the bytes of this one, whose label has changed.
 * A label that a person gave is never contested, and settles the matter for those that agree. */
void mail_compare_twins(txn_t *txn, mail_id mail);

/* Marks it MAIL_PRUNED, and cuts its bytes down to the header unless another mail needs them. */
void mail_prune(txn_t *txn, mail_id mail);

/* Of mail_id: all mails with its bytes, itself too. The caller frees the array. */
GArray *mail_twins(txn_t *txn, mail_id mail);

/* Gives it and its twins these bytes in place of their own. It loses its envelope, and has the note
 * as its source. */
void mail_erase(txn_t *txn, mail_id mail, struct span stand_in, const char *note);

/* Undoes mail_prune, with the bytes from mail_compress. */
void mail_restore(txn_t *txn, mail_id mail, GBytes *compressed);

/* Every row, by rising id. Free it before its transaction ends. */
typedef struct mail_scan mail_scan_t;
mail_scan_t *mail_scan_new(txn_t *txn);
bool mail_scan_next(mail_scan_t *scan, mail_id *mail, struct mail_row *row);
void mail_scan_free(mail_scan_t *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(mail_scan_t, mail_scan_free)

#endif
