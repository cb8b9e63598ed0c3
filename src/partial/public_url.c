/* public_url.c - the part of a URL that may leave the lab. A segment of the path stays only if it
 * is plainly made of words, so a token of an unknown make is cut too. */

#include "partial/items.h"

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

    for (; g_ascii_islower(span_at(word, letters)) ||
           (letters == 0 && g_ascii_isupper(span_at(word, 0)));
         letters++) {
        consonants = char_in(g_ascii_tolower(word.data[letters]), VOWELS) ? 0 : consonants + 1;
        if (consonants > MOST_CONSONANTS)
            return false;
    }

    struct span digits = span_after(word, letters);
    return letters <= LONGEST_WORD && digits.len <= (letters > 0 ? MOST_DIGITS : 0) &&
           span_count_in(digits, "0123456789") == digits.len;
}

/* "wp-admin" or "login.php", but neither "pat.smith" nor "wiki.lan". */
static bool is_plain(struct span segment)
{
    static const char *const endings[] = { "",     ".htm", ".html", ".php", ".asp", ".aspx", ".jsp",
                                           ".cgi", ".js",  ".exe",  ".apk", ".sh",  NULL };
    struct span name = span_take(&segment, span_index(segment, '.'));

    do {
        if (!is_word(span_take(&name, span_count_until(name, "-_"))))
            return false;
    } while (span_take(&name, 1).len > 0);
    return span_listed(segment, endings);
}

/* What follows these is someone's own, even if it looks like a word. */
static bool announces_secret(struct span segment)
{
    static const char *const words[] = { "*reset*",  "unsub*",   "opt*out",  "*token*", "invit*",
                                         "confirm*", "activat*", "verif*",   "magic*",  "share*",
                                         "user*",    "personal", "profile*", NULL };

    return span_listed(segment, words);
}

size_t url_public_length(const char *url)
{
    struct span rest = { url, strcspn(url, "?;") };

    rest = span_after(rest, span_index(rest, '/') + strlen("//"));
    span_take(&rest, span_index(rest, '/'));
    for (bool is_secret = false; span_skip(&rest, "/");) {
        struct span segment = span_head(rest, span_index(rest, '/'));

        if (is_secret || !is_plain(segment))
            break;
        is_secret = announces_secret(segment);
        span_take(&rest, segment.len);
    }
    return (size_t)(rest.data - url);
}
