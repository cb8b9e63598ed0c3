/* fields.h - a record's fields, listed once for both packing and unpacking. For src/store alone.
 *
 * A fields_fn names each field in its stored order. While it packs, it leaves the record alone. */
#ifndef STORE_FIELDS_H
#define STORE_FIELDS_H

#include "store/lmdb/table.h"
#include "store/signature.h"

typedef struct coder {
    GString *out;     /* NULL while it unpacks */
    struct unpack in; /* a fields_fn sets in.damaged for a value that cannot be */
    uint64_t number;  /* of a record in a ledger */
} coder_t;

typedef void fields_fn(coder_t *coder, void *record);

/* One field, by pack_KIND or unpack_KIND. Text and spans are borrowed from the packed bytes. */
#define CODE(coder, kind, field)                                                                   \
    ((coder)->out ? pack_##kind((coder)->out, field)                                               \
                  : (void)((field) = unpack_##kind(&(coder)->in)))

void code_ip(coder_t *coder, struct ip *ip);
void code_signature(coder_t *coder, struct signature *signature);
void code_chars(coder_t *coder, char *text, size_t size); /* text that is kept in an array */

GString *fields_pack(fields_fn *fields, const void *record);             /* the caller frees it */
bool fields_unpack(fields_fn *fields, void *record, struct span packed); /* false if damaged */
void fields_put(txn_t *txn, enum table table, struct key key, fields_fn *fields,
                const void *record);

#endif
