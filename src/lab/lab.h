/* lab.h - an open lab: its settings and its store.
 *
 * Each thing that a user can do to a lab is a function of this folder, of the form
 * lab_VERB(lab, query, request, &result, error). None prints or reads a terminal. */
#ifndef LAB_LAB_H
#define LAB_LAB_H

#include "conf/settings.h"
#include "score/query.h"
#include "store/signature.h"
#include "store/store.h"

typedef struct lab lab_t;

enum lab_access {
    LAB_READ = 0,
    LAB_WRITE = 1 << 0,
    LAB_AS_IS = 1 << 1, /* for work that shows no verdict, and so need not wait for them */
};

/* Unless it is taken as it is, this first brings what the store derives up to date: the verdicts,
 * by today's settings, and the catalogue of its mail. A write-protected store is copied for that.
 */
lab_t *lab_open(const char *folder, unsigned access, GError **error);

void lab_close(lab_t *lab); /* accepts NULL; end its transactions first */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lab_t, lab_close)

/* Both belong to the lab. */
settings_t *lab_settings(const lab_t *lab);
store_t *lab_store(const lab_t *lab);

bool lab_has_run(const lab_t *lab);

/* What most operations give. Declare it as g_auto(document_t) document = { 0 }. */
typedef struct document {
    GString *text;       /* safe for a terminal, unless its format is for programs */
    GPtrArray *warnings; /* of text: what the format has no place for */
    GPtrArray *failures; /* of text: why a gate that was asked for is not passed */
} document_t;

void document_init(document_t *document); /* does nothing the second time */
void document_warn(document_t *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_clear(document_t *document);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(document_t, document_clear)

/* Ends a transaction that holds a person's decision, and warns if that touched a closed period. */
bool decision_finish(txn_t *txn, document_t *result, GError **error);

#endif
