/* inquiry.h - lookups that are asked together, such as those of one mail. */
#ifndef PARTIAL_INQUIRY_H
#define PARTIAL_INQUIRY_H

#include "base/lookup.h"

struct inquiry;
typedef void inquiry_fn(struct inquiry *inquiry);

/* Starts as zeros, but for done and context. It owns the text of its lookups. */
struct inquiry {
    struct lookup *lookups;
    size_t count;
    inquiry_fn *done;
    void *context;

    size_t room, waiting, bytes;
    GStringChunk *text;
};

/* Both copy what they are given. */
void inquiry_add(struct inquiry *inquiry, const struct lookup *lookup);
struct span inquiry_keep(struct inquiry *inquiry, struct span bytes);

void inquiry_add_item(struct inquiry *inquiry, const char *item, enum item_source source);

/* Why a lookup from first on was kept back by the quota or the lab; or CAUSE_NONE. */
enum cause inquiry_kept_back(const struct inquiry *inquiry, size_t first);

/* Leaves it without lookups. */
void inquiry_clear(struct inquiry *inquiry);

#endif
