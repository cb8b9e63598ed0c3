/* inquiry.c - a growing list of lookups, with their text in one pool. */
#include "partial/inquiry.h"

enum {
    POOL_SIZE = 256 /* enough for one DNS lookup */
};

struct span inquiry_keep(struct inquiry *inquiry, struct span bytes)
{
    if (bytes.len == 0)
        return span_of("");
    if (!inquiry->text)
        inquiry->text = g_string_chunk_new(POOL_SIZE);
    inquiry->bytes += bytes.len;
    bytes.data = g_string_chunk_insert_len(inquiry->text, bytes.data, (gssize)bytes.len);
    return bytes;
}

void inquiry_add(struct inquiry *inquiry, const struct lookup *lookup)
{
    if (inquiry->count == inquiry->room) {
        inquiry->room = MAX(2 * inquiry->room, 1);
        inquiry->lookups = g_renew(struct lookup, inquiry->lookups, inquiry->room);
    }

    struct lookup *copy = &inquiry->lookups[inquiry->count++];
    *copy = *lookup;
    copy->item = inquiry_keep(inquiry, span_of(lookup->item)).data;
    if (lookup->plain)
        copy->plain = inquiry_keep(inquiry, span_of(lookup->plain)).data;
    copy->reply.bytes = inquiry_keep(inquiry, lookup->reply.bytes);
    copy->reason = inquiry_keep(inquiry, lookup->reason);
}

void inquiry_add_item(struct inquiry *inquiry, const char *item, enum item_source source)
{
    inquiry_add(inquiry, &(struct lookup){ .item = item, .source = source });
}

enum cause inquiry_kept_back(const struct inquiry *inquiry, size_t first)
{
    for (size_t i = first; i < inquiry->count; i++) {
        enum cause cause = inquiry->lookups[i].finding.cause;

        if (cause == CAUSE_OVER_QUOTA || cause == CAUSE_NO_RESOLVER)
            return cause;
    }
    return CAUSE_NONE;
}

void inquiry_clear(struct inquiry *inquiry)
{
    g_clear_pointer(&inquiry->text, g_string_chunk_free);
    g_clear_pointer(&inquiry->lookups, g_free);
    inquiry->count = inquiry->room = inquiry->bytes = 0;
}
