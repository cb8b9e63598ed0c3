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

/* Adds step to the copies that are counted of a value, and returns how many there are then. White
 * space makes no difference, since folding may add or lose it. */
static int count_copy(GHashTable *copies, const char *value, int step)
{
    g_autoptr(GString) key = g_string_new(NULL);

    for (; *value; value++)
        if (!g_ascii_isspace(*value))
            g_string_append_c(key, *value);

    int count = GPOINTER_TO_INT(g_hash_table_lookup(copies, key->str)) + step;

    if (count >= 0)
        g_hash_table_replace(copies, g_strdup(key->str), GINT_TO_POINTER(count));
    return count;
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
    g_autoptr(GHashTable) old = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct field field;

    for (struct span rest = sent; header_next(&rest, &field);) {
        g_autofree char *value = span_is(field.name, condition->header) ? value_of(&field) : NULL;

        if (value)
            count_copy(old, value, +1);
    }
    while (header_next(&returned, &field)) {
        g_autofree char *value = span_is(field.name, condition->header) ? value_of(&field) : NULL;

        if (value && (!condition->match || pattern_match(condition->match, span_of(value), NULL)) &&
            count_copy(old, value, -1) < 0 &&
            (!span_is(field.name, "Subject") || has_new_tag(condition->match, value, sent)))
            return g_steal_pointer(&value);
    }
    return NULL;
}
