/* category.c - the names of the categories, and what each implies. */
#include "base/category.h"

#include "base/text.h"

const char *const category_words[] = { "ham",      "newsletter", "spam", "unwanted",
                                       "phishing", "malware",    NULL };

static unsigned with_implications(unsigned set)
{
    if (categories_have(set, CATEGORY_NEWSLETTER))
        set &= ~category_bit(CATEGORY_HAM);
    if (categories_have(set, CATEGORY_UNWANTED) || categories_have(set, CATEGORY_PHISHING) ||
        set == category_bit(CATEGORY_MALWARE))
        set |= category_bit(CATEGORY_SPAM);
    return set;
}

bool categories_parse(const char *text, unsigned *set, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, ", \t", -1);
    unsigned found = 0;

    for (char **word = words; *word; word++) {
        if (**word == '\0')
            continue;
        int category = words_choose(category_words, *word, "category", error);
        if (category < 0)
            return false;
        found |= category_bit(category);
    }
    if (found == 0)
        return fail_usage(error, "no category given");
    found = with_implications(found);
    if (categories_have(found, CATEGORY_SPAM) &&
        (categories_have(found, CATEGORY_HAM) || categories_have(found, CATEGORY_NEWSLETTER)))
        return fail_usage(error, "\"%s\" makes a mail both legitimate and spam", text);
    *set = found;
    return true;
}

char *categories_format(unsigned set)
{
    GString *text = g_string_new(set ? "" : "unlabelled");

    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        if (categories_have(set, category))
            g_string_append_printf(text, "%s%s", text->len ? "," : "", category_words[category]);
    return g_string_free(text, FALSE);
}
