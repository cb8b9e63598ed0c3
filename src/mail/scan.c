/* scan.c - searching and comparing in spans. */
#include "mail/scan.h"

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

size_t span_count_in(struct span span, const char *set)
{
    size_t count = 0;

    while (count < span.len && char_in(span.data[count], set))
        count++;
    return count;
}

size_t span_count_until(struct span span, const char *set)
{
    size_t count = 0;

    while (count < span.len && !char_in(span.data[count], set))
        count++;
    return count;
}

struct span span_trim(struct span span)
{
    while (span.len > 0 && is_white(span.data[span.len - 1]))
        span.len--;
    while (span.len > 0 && is_white(span.data[0]))
        span = span_after(span, 1);
    return span;
}

struct span span_trim_set(struct span span, const char *set)
{
    while (span.len > 0 && char_in(span.data[span.len - 1], set))
        span.len--;
    return span_after(span, span_count_in(span, set));
}

char *span_dup(struct span span)
{
    return g_strndup(span.len ? span.data : "", span.len);
}

static size_t common_length(struct span span, const char *word)
{
    size_t len = 0;

    while (len < span.len && word[len] && lower(span.data[len]) == lower(word[len]))
        len++;
    return len;
}

bool span_starts(struct span span, const char *prefix)
{
    return prefix[common_length(span, prefix)] == '\0';
}

bool span_ends(struct span span, const char *suffix)
{
    size_t len = strlen(suffix);

    return len <= span.len && span_starts(span_after(span, span.len - len), suffix);
}

bool span_skip(struct span *rest, const char *prefix)
{
    if (!span_starts(*rest, prefix))
        return false;
    *rest = span_after(*rest, strlen(prefix));
    return true;
}

size_t span_find(struct span span, const char *word)
{
    char first = lower(word[0]);

    for (size_t at = 0; at < span.len; at++) {
        if (!g_ascii_isalpha(first))
            at += span_index(span_after(span, at), first); /* far quicker through a whole mail */
        if (lower(span_at(span, at)) == first && span_starts(span_after(span, at), word))
            return at;
    }
    return span.len;
}

bool span_contains(struct span span, const char *word)
{
    return span_find(span, word) < span.len;
}

/* pattern is what follows a star. Each literal piece is taken at its first place, but the last. */
static bool matches_after_star(struct span word, const char *pattern)
{
    const char *star = strchr(pattern, '*');

    if (!star)
        return span_ends(word, pattern);

    size_t len = (size_t)(star - pattern);

    for (; word.len >= len; span_take(&word, 1))
        if (common_length(word, pattern) >= len)
            return matches_after_star(span_after(word, len), star + 1);
    return false;
}

bool span_listed(struct span word, const char *const *list)
{
    for (; list && *list; list++) {
        size_t len = common_length(word, *list);
        const char *left = *list + len;

        if (*left == '\0' ? len == word.len
                          : *left == '*' && matches_after_star(span_after(word, len), left + 1))
            return true;
    }
    return false;
}

/* FNV-1a, with a last step that lets the high bits reach the low ones. */
uint64_t span_hash(uint64_t hash, struct span span)
{
    hash ^= UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < span.len; i++)
        hash = (hash ^ (uint8_t)lower(span.data[i])) * UINT64_C(0x100000001b3);
    return hash ^ (hash >> 32);
}
