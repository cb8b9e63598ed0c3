/* sketch.c - the words that a mail's author wrote for it, each as a hash. */
#include "mail/body.h"

#include "base/shuffle.h"
#include "mail/header.h"
#include "mail/scan.h"
#include "mail/traits.h"

enum {
    /* A longer mail has words enough, also without its boilerplate. */
    LAYOUT_WORDS = 150
};

/* In a script without spaces each character is a word. */
static void add_run(struct sketch *sketch, struct span run)
{
    uint64_t word = 0;
    bool is_number = true;

    for (const char *c = run.data; c <= span_end(run) && sketch->count < WORDS_MAX;
         c = g_utf8_next_char(c)) {
        gunichar letter = c == span_end(run)   ? ' '
                          : (uint8_t)*c < 0x80 ? (gunichar)(g_ascii_isupper(*c) ? *c | 0x20 : *c)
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
            sketch->words[sketch->count++] = (uint32_t)scramble(0, word) << 1 | is_number;
            word = 0;
            is_number = true;
        }
    }
}

static void add_line(struct sketch *sketch, struct span line)
{
    while (sketch->count < WORDS_MAX && (line = span_trim(line)).len > 0) {
        size_t length = 1;

        while (length < line.len && !g_ascii_isspace(line.data[length]))
            length++;

        struct span run = span_take(&line, length);

        if (!span_has(run, '@') && !(span_has(run, '/') && span_contains(run, "//")) &&
            !span_starts(run, "www."))
            add_run(sketch, run);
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

static void add_text(struct sketch *sketch, struct span mail)
{
    g_autofree char *text = body_words(mail);
    bool converses = header_find(mail, "In-Reply-To").data ||
                     header_find(mail, "References").data || header_find(mail, "List-Post").data ||
                     header_find(mail, "Mailing-List").data;

    for (struct span rest = span_of(text); rest.len > 0 && sketch->count < WORDS_MAX;) {
        struct span line = span_take_line(&rest);

        if (converses && ends_own_words(line) && sketch->count > 0)
            break;
        if (!span_starts(span_trim(line), ">") && !span_ends(span_trim(line), "wrote:"))
            add_line(sketch, line);
    }
}

static uint64_t hash_names(char *const *names)
{
    uint64_t sum = 0;

    for (; *names; names++)
        sum += scramble(0, span_hash(0, span_of(*names)));
    return sum;
}

struct sketch sketch_of(struct span mail, const struct links *links)
{
    g_autofree char *subject = mail_subject(mail);
    /* The links and files of a reply may be those of the mail that it quotes. */
    bool is_reply = header_find(mail, "In-Reply-To").data != NULL;
    struct sketch sketch = { .hosts = is_reply ? 0 : hash_names(links->hosts),
                             .files = is_reply ? 0 : hash_names(links->files) };

    add_text(&sketch, mail);
    /* Mails that are nothing but a link are often numbered in their subjects. */
    if (sketch.count == 0 && sketch.hosts)
        g_strdelimit(subject, "123456789", '0');
    sketch.subject = span_hash(0, span_of(subject));
    sketch.layout = sketch.count < LAYOUT_WORDS ? body_layout(mail) : 0;
    return sketch;
}
