/* sketch.c - MinHash over shingles of three words. */
#include "mail/body.h"

#include "base/shuffle.h"
#include "mail/header.h"
#include "mail/scan.h"
#include "mail/traits.h"

enum {
    WORDS_MAX = 1500,
    WORDS_ENOUGH = 12,
    LINK_WEIGHT = 2, /* features for each host or file, against one for a few words */
};

struct sketcher {
    uint32_t least[SKETCH_HASHES], factors[SKETCH_HASHES];
    uint32_t keys[SKETCH_KEYS];
    uint64_t recent[2]; /* the words before this one */
    unsigned words;
    uint64_t exact; /* of all the words, digits too */
};

static void offer_key(uint32_t *keys, uint32_t key)
{
    size_t place = SKETCH_KEYS;

    while (place > 0 && key < keys[place - 1])
        place--;
    if (place == SKETCH_KEYS || (place > 0 && key == keys[place - 1]))
        return;
    memmove(keys + place + 1, keys + place, (SKETCH_KEYS - 1 - place) * sizeof *keys);
    keys[place] = key;
}

static void add_feature(struct sketcher *sketcher, uint64_t feature)
{
    uint32_t value = (uint32_t)scramble(0, feature);

    offer_key(sketcher->keys, value);

    for (size_t i = 0; i < SKETCH_HASHES; i++)
        sketcher->least[i] = MIN(sketcher->least[i], value * sketcher->factors[i]);
}

static void add_word(struct sketcher *sketcher, uint64_t word)
{
    if (++sketcher->words > 2)
        add_feature(sketcher, (sketcher->recent[0] * 31 + sketcher->recent[1]) * 31 + word);
    sketcher->recent[0] = sketcher->recent[1];
    sketcher->recent[1] = word;
}

/* A number is mostly an amount, a date or a code that each copy has its own of, so all numbers are
 * one word. In a script without spaces each character is a word. */
static void add_run(struct sketcher *sketcher, struct span run)
{
    uint64_t word = 0;
    bool is_number = true;

    sketcher->exact = span_hash(sketcher->exact, run);
    for (const char *c = run.data; c <= span_end(run); c = g_utf8_next_char(c)) {
        gunichar letter = c == span_end(run)   ? ' '
                          : (uint8_t)*c < 0x80 ? (gunichar)g_ascii_tolower(*c)
                                               : g_unichar_tolower(g_utf8_get_char(c));
        bool is_ascii = letter < 0x80,
             in_word = is_ascii ? g_ascii_isalnum((char)letter) : g_unichar_isalnum(letter);

        /* Spam puts invisible characters into its words. */
        if (!is_ascii && g_unichar_iszerowidth(letter))
            continue;
        if (in_word) {
            word = word * 1000003 + letter;
            is_number = is_number && letter <= '9';
        }
        if (word != 0 && (!in_word || (!is_ascii && g_unichar_iswide(letter)))) {
            add_word(sketcher, is_number ? '0' : word);
            word = 0;
            is_number = true;
        }
    }
}

static void add_line(struct sketcher *sketcher, struct span line)
{
    while (sketcher->words < WORDS_MAX && (line = span_trim(line)).len > 0) {
        struct span run = span_take(&line, span_count_until(line, " \t\r\n\v\f"));

        if (!span_has(run, '@') && !(span_has(run, '/') && span_contains(run, "//")) &&
            !span_starts(run, "www."))
            add_run(sketcher, run);
    }
}

/* Below such a line comes what an author did not write for this mail. Spam draws lines anywhere,
 * so they count only in a reply or on a list. */
static bool ends_own_words(struct span line)
{
    line = span_trim(line);
    return span_is(line, "--") || (line.len >= 20 && span_count_in(line, "_-") == line.len) ||
           (span_starts(line, "---") && span_contains(line, "message")) ||
           span_starts(line, "From: ");
}

static void add_text(struct sketcher *sketcher, struct span mail)
{
    g_autofree char *text = body_words(mail);
    bool converses = header_find(mail, "In-Reply-To").data ||
                     header_find(mail, "References").data || header_find(mail, "List-Post").data ||
                     header_find(mail, "Mailing-List").data;

    for (struct span rest = span_of(text); rest.len > 0 && sketcher->words < WORDS_MAX;) {
        struct span line = span_take_line(&rest);

        if (converses && ends_own_words(line) && sketcher->words > 0)
            break;
        if (!span_starts(span_trim(line), ">") && !span_ends(span_trim(line), "wrote:"))
            add_line(sketcher, line);
    }
}

static void add_names(struct sketcher *sketcher, char *const *names)
{
    for (; *names; names++)
        for (unsigned i = 0; i < LINK_WEIGHT; i++)
            add_feature(sketcher, span_hash(i, span_of(*names)));
}

static void restart(struct sketcher *sketcher)
{
    memset(sketcher->least, 0xff, sizeof sketcher->least);
    memset(sketcher->keys, 0xff, sizeof sketcher->keys);
}

struct sketch sketch_of(struct span mail, const struct links *links)
{
    struct sketcher sketcher = { 0 };
    struct sketch sketch = { 0 };

    for (size_t i = 0; i < SKETCH_HASHES; i++)
        sketcher.factors[i] = (uint32_t)scramble(1, i) | 1;
    restart(&sketcher);
    add_text(&sketcher, mail);
    /* A few words are like those of any other short mail, so they must be the very same. */
    if (sketcher.words < WORDS_ENOUGH) {
        g_autofree char *subject = mail_subject(mail);
        bool is_reply = header_find(mail, "In-Reply-To").data != NULL;
        uint64_t layout = sketcher.words == 0 ? body_layout(mail) : 0;

        restart(&sketcher);
        add_feature(&sketcher, span_hash(sketcher.exact, span_of(subject)));
        for (unsigned i = 0; layout != 0 && i < LINK_WEIGHT; i++)
            add_feature(&sketcher, layout + i);
        if (!is_reply) {
            add_names(&sketcher, links->hosts);
            add_names(&sketcher, links->files);
        }
    }
    for (size_t i = 0; i < SKETCH_HASHES; i++)
        sketch.hashes[i] = (uint8_t)scramble(2, sketcher.least[i]);
    for (size_t i = 0; i < SKETCH_KEYS && sketcher.keys[i] != UINT32_MAX; i++)
        sketch.keys[i] = (uint32_t)scramble(3, sketcher.keys[i]) | 1;
    return sketch;
}
