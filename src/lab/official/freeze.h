/* freeze.h - closing a period: its seals, its frozen reports, and what has changed since. */
#ifndef LAB_OFFICIAL_FREEZE_H
#define LAB_OFFICIAL_FREEZE_H

#include "lab/lab.h"
#include "score/scope.h"

/* Of a scope with dates. Reading all the evidence takes long, so its part may be left empty. */
struct seal seal_make(const scope_t *scope, bool with_evidence);

static inline bool seal_is_empty(const struct seal *seal)
{
    return seal->parts[SEAL_METHOD][0] == '\0';
}

/* One SHA-256, in hex, for the whole seal. The caller frees it. */
char *seal_digest(const struct seal *seal);

/* "labels, verdicts": the parts that now has, and that differ. NULL if there is none; else the
 * caller frees it. */
char *seal_changes(const struct seal *then, const struct seal *now);

/* What a report says of its period's closing, given the changes or NULL. The caller frees it. */
char *closing_sentence(const struct closing *closing, const struct seal *seal, const char *changes);

/* The same for the latest closing of the scope's period, compared with the store as it is. NULL
 * if the scope has no period, or that is not closed. */
char *closing_note(const scope_t *scope, bool *changed);

/* Adds that sentence to an array of text, if the closed period has changed. */
void closing_warn(GPtrArray *warnings, const scope_t *scope);

/* Appends who closed it, when and how, and a line with the digest of each report. */
void closing_describe(GString *out, const struct closing *closing);

/* Makes every seal and report again, and appends the findings. Any change is among the result's
 * failures. */
bool closing_verify(txn_t *txn, const settings_t *settings, const struct closing *closing,
                    document_t *result, GError **error);

#endif
