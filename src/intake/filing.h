/* filing.h - the folders of one source: what became of their mail, and the labels that they give.
 *
 * A folder's name alone is seldom sure: an inbox is ham only beside a junk folder, and "Virus" is
 * junk only beside an inbox. So the labels are settled once the source has been read. */
#ifndef INTAKE_FILING_H
#define INTAKE_FILING_H

#include "mail/mailbox/source.h"
#include "store/mail/place.h"

typedef struct filing filing_t;

/* The sum of a folder: held is stored, known and all that is omitted. */
struct folder_sum {
    uint64_t held, stored, known;
    uint64_t omitted[OMISSION_COUNT];

    uint64_t legitimate, spam; /* among the stored */
    uint64_t unlabelled;       /* among the stored and the known */
    uint64_t changed;          /* among the known: restored, or labelled anew */
};

struct folder {
    filing_t *filing;
    struct source_folder as; /* owns its title */
    unsigned categories;     /* that --folder gives it, or 0 */
    bool is_ruled;           /* by --folder */
    bool is_skipped;
    uint64_t waiting; /* mails that are not inbound, while the source may yet be a corpus of such */
    struct folder_sum sum;

    /* Set by filing_judge. */
    unsigned label; /* or 0 */
    enum filed filed;
};

/* One mail in one folder, in this import. */
struct sighting {
    struct folder *folder;
    uint64_t message; /* as in struct copy_key; 0 unless its folder may label it */
    uint32_t serial;  /* among all mails that the sources gave */
    uint32_t keywords;
    mail_id mail;
    unsigned place : 30; /* its index in places_of */
    bool is_new : 1;
    bool is_changed : 1;
};

/* What an import has done, besides storing mail. */
struct import_counts {
    uint64_t first_label; /* known mail that had no label until now */
    uint64_t other_label; /* known mail that came with another label than it has */
    uint64_t restored;    /* had been pruned */
    uint64_t moved;       /* into or out of a junk folder, by its owner */
    uint64_t contested, rebuilt;
};

struct filing {
    char *title;   /* of the source */
    uint64_t id;   /* as in struct place */
    bool by_names; /* nothing else labels its mail, so the folders' names do */
    bool is_judged;
    usec_t started;
    GPtrArray *folders; /* of struct folder, as they were found */
    struct import_counts *counts;

    GHashTable *by_title, *mailboxes;
    GArray *sightings; /* committed, and not yet settled */
    GArray *spoiled;   /* pairs of serials: the first, and the one after the last */
};

/* origin is the same text whenever this source is imported. Settling adds to counts. */
filing_t *filing_new(const char *title, const char *origin, bool by_names,
                     struct import_counts *counts);
void filing_free(filing_t *filing);

/* The folder of that title, with what as adds to it. Sets *is_new if it was not known. */
struct folder *filing_folder(filing_t *filing, const struct source_folder *as, bool *is_new);

/* Records the place of a mail that has just been stored or recognised. name is its file or URL, and
 * categories are those that came with it. Mail whose checksum is still to come is excluded, until
 * it is settled. */
void filing_note(txn_t *txn, struct sighting *sighting, const char *name, unsigned categories,
                 bool is_unchecked);

/* Once that is committed. */
void filing_count(const struct sighting *sighting);

/* These mails came from behind a checksum that failed. */
void filing_spoil(filing_t *filing, uint32_t first_serial, uint32_t end_serial);

/* Both need all folders of the source. The first works out what each says; the second does that,
 * and then labels the mail that has been counted. */
void filing_judge(filing_t *filing);
bool filing_settle(filing_t *filing, store_t *store, GError **error);

/* What --folder PATTERN=CATEGORY|skip says of a folder. */

struct folder_rule {
    char *pattern;
    unsigned categories; /* 0 skips the folder */
    bool is_used;
};

/* Of struct folder_rule. typed ends with NULL, or is NULL. */
GArray *folder_rules_parse(const char *const *typed, GError **error);

/* The first that fits, or NULL. A pattern fits the whole title, or its end after a slash. */
const struct folder_rule *folder_rule_for(GArray *rules, const char *title, enum folder_role role);

#endif
