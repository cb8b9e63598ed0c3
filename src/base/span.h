/* span.h - borrowed bytes, which may hold NULs and need not end in one. */
#ifndef BASE_SPAN_H
#define BASE_SPAN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct span {
    const char *data;
    size_t len;
};

static inline struct span span_of(const char *text)
{
    return (struct span){ text, text ? strlen(text) : 0 };
}

static inline struct span span_of_string(const GString *string)
{
    return (struct span){ string->str, string->len };
}

static inline struct span span_of_bytes(GBytes *bytes)
{
    gsize len;
    const char *data = g_bytes_get_data(bytes, &len);

    return (struct span){ data, len };
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

/* Ignores ASCII case. */
static inline bool span_is(struct span span, const char *word)
{
    return span.len == strlen(word) && g_ascii_strncasecmp(span.data, word, span.len) == 0;
}

/* Drops the first count bytes, which it must have. */
static inline void span_advance(struct span *span, size_t count)
{
    span->data += count;
    span->len -= count;
}

static inline void span_append(GString *out, struct span span)
{
    if (span.len > 0)
        g_string_append_len(out, span.data, (gssize)span.len);
}

#endif
