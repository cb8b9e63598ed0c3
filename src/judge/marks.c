/* marks.c - telling a product's marks from those that the mail already had.
 *
 * A field is new unless the mail as sent had one with the same decoded value, so a second
 * X-Spam-Flag is new, and so is one with another value. In the subject the tags are counted:
 * "[SPAM] [SPAM] x" for "[SPAM] x" is a new mark, and "[EXT] [SPAM] x" is none. */
#include "judge/marks.h"

#include "mail/header.h"

/* Bounds the work on a hostile field. */
enum { MATCHES_MAX = 64, VALUE_MAX = 64 << 10 };

static char *value_of(const struct field *field)
{
    return header_decode((struct span){ field->value.data, MIN(field->value.len, VALUE_MAX) });
}

/* Each match is sought in what follows the last, so that ^ also finds a repeated tag. */
static unsigned count_matches(const struct pattern *pattern, const char *value)
{
    unsigned count = 0;

    if (!pattern)
        return 1;
    for (struct span found; count < MATCHES_MAX && pattern_match(pattern, span_of(value), &found);) {
        count++;
        value = found.data + found.len;
        value += strspn(value, " \t");
        if (found.len == 0 || *value == '\0')
            break;
    }
    return count;
}

bool header_has_mark(struct span header, const struct header_rule *rule)
{
    g_autofree char *mark = new_mark(header, span_of(""), rule);

    return mark != NULL;
}

/* Folding may add or lose white space. */
static char *without_spaces(const char *value)
{
    char *squeezed = g_strdup(value), *out = squeezed;

    for (; *value; value++)
        if (!g_ascii_isspace(*value))
            *out++ = *value;
    *out = '\0';
    return squeezed;
}

/* The fields of the header as sent that fit a rule. */
struct old_marks {
    GHashTable *copies; /* of each value, without its spaces */
    unsigned most_matches;
};

static struct old_marks find_old_marks(struct span sent, const struct header_rule *rule)
{
    struct old_marks old = { g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0 };

    for (struct field field; header_next(&sent, &field);) {
        g_autofree char *value = span_is(field.name, rule->header) ? value_of(&field) : NULL;
        unsigned matches = value ? count_matches(rule->match, value) : 0;

        if (matches > 0) {
            char *key = without_spaces(value);
            unsigned copies = GPOINTER_TO_UINT(g_hash_table_lookup(old.copies, key));

            g_hash_table_replace(old.copies, key, GUINT_TO_POINTER(copies + 1));
            old.most_matches = MAX(old.most_matches, matches);
        }
    }
    return old;
}

static bool take_old_copy(struct old_marks *old, const char *value)
{
    g_autofree char *key = without_spaces(value);
    unsigned copies = GPOINTER_TO_UINT(g_hash_table_lookup(old->copies, key));

    if (copies > 0)
        g_hash_table_replace(old->copies, g_steal_pointer(&key), GUINT_TO_POINTER(copies - 1));
    return copies > 0;
}

char *new_mark(struct span returned, struct span sent, const struct header_rule *rule)
{
    struct old_marks old = find_old_marks(sent, rule);
    /* The subject is the author's text, which a filter may also change for other reasons. */
    bool is_subject = g_ascii_strcasecmp(rule->header, "Subject") == 0;
    char *mark = NULL;

    for (struct field field; !mark && header_next(&returned, &field);) {
        g_autofree char *value = span_is(field.name, rule->header) ? value_of(&field) : NULL;
        unsigned matches = value ? count_matches(rule->match, value) : 0;

        if (matches > (is_subject ? old.most_matches : 0) && !take_old_copy(&old, value))
            mark = g_steal_pointer(&value);
    }
    g_hash_table_unref(old.copies);
    return mark;
}
