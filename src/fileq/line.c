/* line.c - finds the words of a line that are entries. */

#include "fileq/layout.h"

#include "mail/scan.h"

#define BLANKS " \t"
#define NO_BREAK_SPACE "\u00a0"

static struct span trimmed(struct span text)
{
    text = span_trim(text);
    while (span_skip(&text, NO_BREAK_SPACE))
        text = span_trim(text);
    while (span_ends(text, NO_BREAK_SPACE))
        text = span_trim(span_head(text, text.len - strlen(NO_BREAK_SPACE)));
    return text;
}

struct span line_take(struct span *rest)
{
    struct span line = span_take(rest, strcspn(rest->data, "\r\n"));

    span_skip(rest, "\r");
    span_skip(rest, "\n");
    return trimmed(line);
}

/* A ! starts a comment for ad blockers, and an exception for rbldnsd. */
bool line_is_comment(const struct entry_reader *reader, struct span line)
{
    struct entry_reader trying = { reader->product, .is_rbldnsd = reader->is_rbldnsd };

    if (span_at(line, 0) == '!')
        return (!reader->is_rbldnsd && is_white(span_at(line, 1))) ||
               line_read(&trying, line) == ENTRY_BAD;
    if (span_count_in(line, ",;|\"" BLANKS) == line.len) /* a spreadsheet's empty row */
        return true;
    return span_at(line, 0) == '#' || span_starts(line, "\"#") || span_at(line, 0) == ';' ||
           span_starts(line, "//") || span_starts(line, "[Adblock");
}

bool line_is_directive(struct span line)
{
    return span_at(line, 0) == '$' || (span_at(line, 0) == ':' && span_at(line, 1) != ':');
}

static struct span take_word(struct span *rest, const char *ends)
{
    struct span word = span_take(rest, span_count_until(*rest, ends));

    span_take(rest, span_count_in(*rest, BLANKS));
    if (word.len >= 2 && char_in(word.data[0], "\"'") && word.data[word.len - 1] == word.data[0])
        return (struct span){ word.data + 1, word.len - 2 };
    return word;
}

bool line_is_of_hosts_file(struct span line)
{
    static const char *const nowhere[] = { "0.0.0.0",         "0",       "127.0.0.1", "127.0.1.1",
                                           "255.255.255.255", "::",      "::1",       "fe00::0",
                                           "fe80::1%lo0",     "ff00::0", "ff02::1",   "ff02::2",
                                           "ff02::3",         NULL };
    if (line.len == 0 || !char_in(line.data[0], "012:f"))
        return false;

    struct span address = take_word(&line, BLANKS);
    return line.len > 0 && !char_in(line.data[0], "#;:") && span_listed(address, nowhere);
}

/* Such files begin with localhost and its like, which are no entries and no faults. */
static enum entry_kind read_hosts(const struct entry_reader *reader, struct span rest)
{
    enum entry_kind best = ENTRY_IDLE;
    bool has_bad = false;

    if (reader->product->input != INPUT_DOMAIN && reader->product->input != INPUT_HOST)
        return ENTRY_BAD;
    take_word(&rest, BLANKS);
    for (struct span name; (name = take_word(&rest, "#" BLANKS)).len > 0;) {
        enum entry_kind kind = span_has(name, '.') ? entry_read(reader, name) : ENTRY_IDLE;

        best = MAX(best, kind);
        has_bad |= kind == ENTRY_BAD;
    }
    return has_bad && best == ENTRY_IDLE ? ENTRY_BAD : best;
}

/* "192.0.2.1 - 192.0.2.9". */
static enum entry_kind read_spaced_range(const struct entry_reader *reader, struct span first,
                                         struct span last)
{
    g_autofree char *range =
        g_strdup_printf("%.*s-%.*s", (int)first.len, first.data, (int)last.len, last.data);

    return entry_read(reader, span_of(range));
}

/* An address may hold a #, and a URL all three. */
static const char *word_ends(const struct partial_product *product)
{
    if (product->hash != HASH_NONE || product->input < INPUT_URL)
        return "#;," BLANKS;
    return product->input == INPUT_EMAIL ? ";," BLANKS : BLANKS;
}

/* As in the access tables of Postfix and Sendmail. The second kind are also words of a remark, as
 * in "open relay", and so count only in capitals. */
static bool lets_pass(struct span action)
{
    static const char *const passing[] = { "OK",    "DUNNO",  "permit", "permit_*",
                                           "allow", "accept", NULL };
    static const char *const harmless[] = { "RELAY", "WARN", "INFO", "PREPEND", "BCC", NULL };

    return span_listed(action, passing) ||
           (span_listed(action, harmless) && g_ascii_isupper(action.data[action.len - 1]));
}

bool line_lets_pass(struct span line)
{
    take_word(&line, ",;|" BLANKS);
    span_take(&line, span_count_in(line, ",;|" BLANKS));
    return lets_pass(take_word(&line, "#,;|" BLANKS));
}

bool line_passes_below(struct span text, struct span *line)
{
    line_take(&text);
    if (!char_in(span_at(text, 0), BLANKS) || span_count_until(*line, ",;|" BLANKS) < line->len)
        return false;

    struct span below = line_take(&text), rest = below;

    if (!lets_pass(take_word(&rest, "#," BLANKS)))
        return false;
    *line = span_between(line->data, span_end(below));
    return true;
}

enum entry_kind line_read(const struct entry_reader *reader, struct span line)
{
    const struct partial_product *product = reader->product;
    struct entry_reader excepting = *reader;
    const char *ends = word_ends(product);
    struct entry_reader trying = { .product = product };

    if (line_is_of_hosts_file(line))
        return read_hosts(reader, line);
    excepting.sense = SENSE_EXCEPTS;
    if (span_skip(&line, "!")) {
        line = span_trim(line);
        reader = &excepting;
    }

    struct span word = take_word(&line, ends);
    if (line.len == 0 || reader->is_rbldnsd)
        return entry_read(reader, word);

    bool has_dash = span_skip(&line, "-");
    span_take(&line, span_count_in(line, "," BLANKS));

    /* What follows is a remark. A second entry may be a range's end or a mask: nobody can tell. */
    struct span next = take_word(&line, ends);
    if (lets_pass(next))
        return entry_read(&excepting, word);
    if (span_at(next, 0) == '#' || entry_read(&trying, next) != ENTRY_GOOD)
        return entry_read(reader, word);
    return has_dash && product->input == INPUT_IP ? read_spaced_range(reader, word, next)
                                                  : ENTRY_BAD;
}
