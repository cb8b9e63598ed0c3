/* folder_rules.c - patterns with * and ?, in any letter case. Brackets are plain, as in [Gmail]. */
#include "intake/filing.h"

#include "base/category.h"
#include "mail/scan.h"

static void rule_clear(void *rule)
{
    g_free(((struct folder_rule *)rule)->pattern);
}

GArray *folder_rules_parse(const char *const *typed, GError **error)
{
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(struct folder_rule));

    g_array_set_clear_func(rules, rule_clear);
    for (; typed && *typed; typed++) {
        const char *equals = strrchr(*typed, '=');
        struct span pattern = span_trim_set(span_between(*typed, equals ? equals : *typed), " /.");
        struct folder_rule rule = { 0 };

        if (pattern.len == 0) {
            fail_usage(error, "--folder takes PATTERN=CATEGORY or PATTERN=skip, not \"%s\"",
                       *typed);
            return NULL;
        }
        if (!span_is(span_trim(span_of(equals + 1)), "skip") &&
            !categories_parse(equals + 1, &rule.categories, error))
            return NULL;
        rule.pattern = folder_name_fold(pattern);
        g_array_append_val(rules, rule);
    }
    return g_steal_pointer(&rules);
}

/* An open end, as in *=ham, never makes junk legitimate, nor brings in sent or deleted mail. */
static bool reaches(const struct folder_rule *rule, enum folder_role role)
{
    if (!rule->categories || !g_str_has_suffix(rule->pattern, "*"))
        return true;
    return role < (categories_have(rule->categories, CATEGORY_SPAM) ? FOLDER_OWN : FOLDER_DOUBTFUL);
}

static bool fits(const char *pattern, const char *title)
{
    g_autofree char *at_any_depth = g_strconcat("*/", pattern, NULL);

    return g_pattern_match_simple(pattern, title) || g_pattern_match_simple(at_any_depth, title);
}

const struct folder_rule *folder_rule_for(GArray *rules, const char *title, enum folder_role role)
{
    g_autofree char *lower = folder_name_fold(span_of(title));

    for (guint i = 0; i < rules->len; i++) {
        struct folder_rule *rule = &g_array_index(rules, struct folder_rule, i);

        if (reaches(rule, role) && fits(rule->pattern, lower)) {
            rule->is_used = true;
            return rule;
        }
    }
    return NULL;
}
