/* fingerprints.h - a set of texts that keeps 8 bytes of each, for counting distinct ones.
 *
 * Among ten million texts, the chance that any two are taken for one is 3 in a million. */
#ifndef BASE_FINGERPRINTS_H
#define BASE_FINGERPRINTS_H

#include <glib.h>
#include <stdbool.h>

typedef GHashTable fingerprints_t;

static inline fingerprints_t *fingerprints_new(void)
{
    return g_hash_table_new(NULL, NULL);
}

static inline void fingerprints_free(fingerprints_t *set)
{
    g_hash_table_unref(set);
}

/* True if text is new. The hash is FNV-1a. */
static inline bool fingerprints_add(fingerprints_t *set, const char *text)
{
    guint64 hash = G_GUINT64_CONSTANT(0xcbf29ce484222325);

    for (; *text; text++)
        hash = (hash ^ (guchar)*text) * G_GUINT64_CONSTANT(0x100000001b3);
    return g_hash_table_add(set, GSIZE_TO_POINTER(hash));
}

#endif
