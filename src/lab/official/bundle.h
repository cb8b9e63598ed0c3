/* bundle.h - the files of one vendor's feedback. None names a trap. */
#ifndef LAB_OFFICIAL_BUNDLE_H
#define LAB_OFFICIAL_BUNDLE_H

#include "score/scope.h"

struct bundle_counts {
    uint64_t misjudged, included;
};

/* "the mail from ... until ...". The caller frees it. */
char *bundle_covers(const scope_t *scope);

/* The scope has exactly one product. The folder must be new or empty. */
bool bundle_write(const scope_t *scope, const char *folder, bool with_ham,
                  struct bundle_counts *counts, GError **error);

typedef struct case_writer case_writer_t;

/* Borrows both. A partial product never saw legitimate mail, and gets it only with_ham. */
case_writer_t *case_writer_new(const scope_t *scope, const struct scope_product *product,
                               bool with_ham);
void case_writer_free(case_writer_t *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(case_writer_t, case_writer_free)

/* Writes STEM.eml, the mail as it was sent, or STEM.header if only that is left; STEM.log, the
 * transcripts or the lookups; and STEM.returned, the headers with which it came back, if it did. */
bool case_write(case_writer_t *writer, mail_id mail, const char *stem, GError **error);

/* ".eml" or ".header"; or ".log" where the mail itself is withheld. */
const char *case_main_file(const case_writer_t *writer, mail_id mail);

/* Writes any text to a new file, with the traps of every feed hidden. */
bool case_write_text(case_writer_t *writer, const char *stem, const char *suffix, struct span text,
                     GError **error);

#endif
