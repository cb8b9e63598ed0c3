/* marks.c - telling a product's marks from those that the mail already had.
 *
 * A field is new unless the mail as sent had one with the same decoded value, so a second
 * X-Spam-Flag is new, and so is one with another value. In the subject the tags are counted:
 * "[SPAM] [SPAM] x" for "[SPAM] x" is a new mark, and "[EXT] [SPAM] x" is none. */
#include "mail/marks.h"

#include "mail/header.h"

/* Bounds the work on a hostile field. */
enum {
    MATCHES_MAX = 64,
    VALUE_MAX = 64 << 10
};

static char *value_of(const struct field *field)
{
    return header_decode((struct span){ field->value.data, MIN(field->value.len, VALUE_MAX) });
}

/* After a match the search begins anew after its first word, so that ^ finds a repeated tag too. */
static unsigned count_matches(const struct pattern *pattern, const char *value)
{
    unsigned count = 0;

    if (!pattern)
        return 1;
    for (struct span found;
         count < MATCHES_MAX && pattern_match(pattern, span_of(value), &found);) {
        count++;
        value = found.data + MIN(found.len, strcspn(found.data, " \t"));
        value += strspn(value, " \t");
        if (*value == '\0' || found.len == 0)
            break;
    }
    return count;
}

bool header_has_mark(struct span header, const struct header_condition *condition)
{
    g_autofree char *mark = new_mark(header, span_of(""), condition);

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

/* How often the header as sent had each value, without its spaces, under that name. */
static GHashTable *count_old_values(struct span sent, const char *name)
{
    GHashTable *old = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (struct field field; header_next(&sent, &field);) {
        if (span_is(field.name, name)) {
            g_autofree char *value = value_of(&field);
            char *key = without_spaces(value);
            unsigned copies = GPOINTER_TO_UINT(g_hash_table_lookup(old, key));

            g_hash_table_replace(old, key, GUINT_TO_POINTER(copies + 1));
        }
    }
    return old;
}

static bool take_old_copy(GHashTable *old, const char *value)
{
    g_autofree char *key = without_spaces(value);
    unsigned copies = GPOINTER_TO_UINT(g_hash_table_lookup(old, key));

    if (copies > 0)
        g_hash_table_replace(old, g_steal_pointer(&key), GUINT_TO_POINTER(copies - 1));
    return copies > 0;
}

/* The subject is the author's text, which a filter may also change for other reasons. */
static bool has_new_tag(const struct pattern *pattern, const char *subject, struct span sent)
{
    struct field field = { .value = header_find(sent, "Subject") };
    g_autofree char *old = field.value.data ? value_of(&field) : NULL;

    if (!old || count_matches(pattern, subject) > count_matches(pattern, old))
        return true;
    g_autoptr(GString) added = g_string_new(subject);
    return pattern && g_string_replace(added, old, "", 1) > 0 &&
           pattern_match(pattern, span_of_string(added), NULL);
}

char *new_mark(struct span returned, struct span sent, const struct header_condition *condition)
{
    g_autoptr(GHashTable) old = count_old_values(sent, condition->header);
    char *mark = NULL;

    for (struct field field; !mark && header_next(&returned, &field);) {
        g_autofree char *value = span_is(field.name, condition->header) ? value_of(&field) : NULL;

        if (value && (!condition->match || pattern_match(condition->match, span_of(value), NULL)) &&
            !take_old_copy(old, value) &&
            (!span_is(field.name, "Subject") || has_new_tag(condition->match, value, sent)))
            mark = g_steal_pointer(&value);
    }
    return mark;
}
