/* pack.h - records as bytes, for the store and for the pipe to a parser.
 *
 * A record is its fields in order: numbers as LEB128, strings after their length. Reading past
 * the end gives zeros, so a field can be added at the end without a new format version. */
#ifndef BASE_PACK_H
#define BASE_PACK_H

#include "base/ip.h"
#include "base/span.h"

#include <stdint.h>

void pack_uint(GString *out, uint64_t value);
void pack_int(GString *out, int64_t value);
void pack_span(GString *out, struct span bytes);
void pack_text(GString *out, const char *text);          /* NULL and "" stay distinct */
void pack_texts(GString *out, const char *const *texts); /* NULL counts as empty */
void pack_ip(GString *out, const struct ip *ip);

/* Start with { .rest = record }, and check damaged once, at the end. */
struct unpack {
    struct span rest;
    bool damaged;
};

uint64_t unpack_uint(struct unpack *in);
int64_t unpack_int(struct unpack *in);
size_t unpack_count(struct unpack *in);       /* of entries that follow, each a byte or more */
struct span unpack_span(struct unpack *in);   /* borrowed from the record */
const char *unpack_text(struct unpack *in);   /* borrowed from the record, and ends in NUL */
const char *unpack_string(struct unpack *in); /* the same, with "" for NULL */
char **unpack_texts(struct unpack *in);       /* owned: g_strfreev */
struct ip unpack_ip(struct unpack *in);

#endif
