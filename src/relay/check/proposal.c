/* proposal.c - conditions that would fit a filter, guessed from mail that it returned. */
#include "relay/check/check.h"

#include "base/text.h"
#include "mail/header.h"
#include "mail/marks.h"

/* Bounds the work on a hostile header. */
enum {
    FIELDS_MAX = 200,
    TAG_MAX = 80
};

enum likelihood {
    UNLIKELY,
    DIFFERS,
    TAGS_SUBJECT,
    SAYS_SPAM,
    SAYS_ONLY_SPAM,
};

struct search {
    struct round_trip ham, spam;
    enum likelihood likelihood;
    char *condition;
};

static const char *const spam_words[] = {
    "yes", "true", "spam", "spm", "junk", "positive", "blocked", "phishing", "infected", NULL,
};
static const char *const ham_words[] = {
    "no", "false", "ham", "not", "none", "clean", "pass", "ok", "innocent", "unsure", NULL,
};

/* What any relay or wrapper may add or change. */
static bool is_ordinary(const char *name)
{
    return g_regex_match_simple(
        "^(Received|Return-Path|Delivered-To|Date|From|To|Cc|Reply-To|Message-ID|MIME-Version|"
        "Content-.*|DKIM-.*|ARC-.*|Authentication-Results|Received-SPF|X-Original-.*|.*Subject)$",
        name, G_REGEX_CASELESS, 0);
}

static bool speaks_of_filtering(const char *name)
{
    return g_regex_match_simple("spam|junk|scan|virus|filter|bogo", name, G_REGEX_CASELESS, 0);
}

static bool is_marked(struct round_trip mail, const struct header_condition *condition)
{
    g_autofree char *mark = new_mark(mail.returned, mail.sent, condition);

    return mark != NULL;
}

static char *condition_text(const char *name, const char *match)
{
    g_autofree char *header = g_strescape(name, NULL);
    g_autoptr(GString) quoted = g_string_new(match);

    if (!match)
        return g_strdup_printf("{ header = \"%s\"; }", header);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    return g_strdup_printf("{ header = \"%s\"; match = \"%s\"; }", header, quoted->str);
}

/* A candidate is tried just as a run would try it. */
static void consider(struct search *search, enum likelihood likelihood, const char *name,
                     const char *match)
{
    if (likelihood <= search->likelihood)
        return;

    struct pattern *pattern = match ? pattern_new(match, NULL) : NULL;
    struct header_condition condition = { name, pattern };

    if ((pattern || !match) && is_marked(search->spam, &condition) &&
        !is_marked(search->ham, &condition)) {
        g_free(search->condition);
        search->condition = condition_text(name, match);
        search->likelihood = likelihood;
    }
    g_clear_pointer(&pattern, pattern_free);
}

/* A number in a tag is the mail's score, and will differ. */
static void consider_tag(struct search *search, const char *before, char *tag, const char *after)
{
    if (!*g_strstrip(tag) || strlen(tag) > TAG_MAX)
        return;

    g_autoptr(GRegex) number = g_regex_new("[0-9]+(\\\\\\.[0-9]+)?", 0, 0, NULL);
    g_autofree char *literal = g_regex_escape_string(tag, -1);
    g_autofree char *general = g_regex_replace_literal(number, literal, -1, 0, "[0-9.]+", 0, NULL);
    g_autofree char *match = g_strconcat(before, general, after, NULL);

    consider(search, TAGS_SUBJECT, "Subject", match);
}

static void consider_subject(struct search *search)
{
    struct span returned = header_find(search->spam.returned, "Subject");
    g_autofree char *old = header_decode(header_find(search->spam.sent, "Subject"));
    g_autofree char *tagged = returned.data ? header_decode(returned) : NULL;
    char *start = tagged && *old ? strstr(tagged, old) : NULL;

    if (!start)
        return;
    *start = '\0';
    consider_tag(search, "^", tagged, "");
    consider_tag(search, "", start + strlen(old), "$");
}

static void consider_word(struct search *search, const char *name, const char *word, bool first,
                          bool alone)
{
    bool says_spam = words_find(spam_words, word) >= 0;
    g_autofree char *match = g_strconcat(first ? "^" : "\\b", word, "\\b", NULL);

    if (says_spam && first)
        consider(search, alone ? SAYS_ONLY_SPAM : SAYS_SPAM, name, match);
    else if (says_spam || (first && words_find(ham_words, word) < 0))
        consider(search, DIFFERS, name, match);
}

static void consider_field(struct search *search, const char *name, const char *value)
{
    g_auto(GStrv) words = g_regex_split_simple("[^A-Za-z0-9_]+", value, 0, 0);

    for (size_t i = 0; i < FIELDS_MAX && words[i]; i++)
        if (*words[i] && !strpbrk(words[i], G_CSET_DIGITS)) /* no score, and no queue id */
            consider_word(search, name, words[i], i == 0, i == 0 && !words[1]);
    if (speaks_of_filtering(name) && g_str_equal(value, "1"))
        consider(search, DIFFERS, name, "^1$");
}

char *propose_spam_condition(struct round_trip ham, struct round_trip spam, bool *plain)
{
    struct search search = { ham, spam, UNLIKELY, NULL };
    struct span rest = spam.returned;
    struct field field;

    consider_subject(&search);
    for (int i = 0; i < FIELDS_MAX && header_next(&rest, &field); i++) {
        g_autofree char *name = g_strndup(field.name.data, field.name.len);
        g_autofree char *value = header_decode(field.value);

        if (!is_ordinary(name))
            consider_field(&search, name, value);
    }
    *plain = search.likelihood > DIFFERS;
    return search.condition;
}

char *propose_scanned_condition(struct round_trip ham)
{
    struct span rest = ham.returned;
    struct field field;

    for (int i = 0; i < FIELDS_MAX && header_next(&rest, &field); i++) {
        g_autofree char *name = g_strndup(field.name.data, field.name.len);

        if (speaks_of_filtering(name) && is_marked(ham, &(struct header_condition){ name, NULL }))
            return condition_text(name, NULL);
    }
    return NULL;
}
