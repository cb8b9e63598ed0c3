/* public_url.c - the part of a link that may leave the lab. No path does, since a secret there may
 * read like any word. A host is what services list, so it loses only what is plainly no word. */

#include "partial/items.h"

#include "mail/links/url.h"
#include "mail/scan.h"

#define VOWELS "aeiouy"

enum {
    LONGEST_WORD = 14,
    MOST_CONSONANTS = 4, /* in a row */
    MOST_DIGITS = 2,     /* at a word's end, as in v2 */
};

static bool is_word(struct span word)
{
    size_t letters = 0, consonants = 0;

    for (; g_ascii_islower(span_at(word, letters)); letters++) {
        consonants = char_in(word.data[letters], VOWELS) ? 0 : consonants + 1;
        if (consonants > MOST_CONSONANTS)
            return false;
    }

    struct span digits = span_after(word, letters);
    return letters <= LONGEST_WORD && digits.len <= (letters > 0 ? MOST_DIGITS : 0) &&
           span_count_in(digits, "0123456789") == digits.len;
}

const char *host_public(const char *host)
{
    const char *kept = host;

    for (struct span rest = span_between(host, host_registered(host)); rest.len > 0;) {
        bool is_token = false;

        do
            is_token |= !is_word(span_take(&rest, span_count_until(rest, "-_.")));
        while (span_skip(&rest, "-") || span_skip(&rest, "_"));
        span_skip(&rest, ".");
        if (is_token)
            kept = rest.data;
    }
    return kept;
}
