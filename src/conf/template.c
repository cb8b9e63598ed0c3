/* template.c - finds placeholders, and writes values as their place needs them. */
#include "conf/template.h"

#include "base/span.h"

#include <json.h>

enum encoding {
    ENCODING_NONE = -1,
    ENCODING_BASE64URL,
    ENCODING_JSON,
    ENCODING_URL,
};

static const char *const encoding_words[] = { "base64url", "json", "url", NULL };

/* By the place of each bit in enum placeholder. */
static const char *const placeholder_words[] = { "item",   "key",     "model", "mail",
                                                 "sender", "subject", "text",  NULL };

struct found {
    struct span whole, name, encoding;
};

static size_t word_length(const char *text)
{
    size_t len = 0;

    while (g_ascii_isalnum(text[len]) || text[len] == '_')
        len++;
    return len;
}

static bool find_placeholder(const char *text, struct found *found)
{
    for (const char *open = strchr(text, '{'); open; open = strchr(open + 1, '{')) {
        struct span name = { open + 1, word_length(open + 1) };
        struct span encoding = { name.data + name.len, 0 };

        if (*encoding.data == ':' && word_length(encoding.data + 1) > 0)
            encoding = (struct span){ encoding.data + 1, word_length(encoding.data + 1) };
        const char *close = encoding.data + encoding.len;
        if (name.len > 0 && *close == '}') {
            *found = (struct found){ { open, (size_t)(close + 1 - open) }, name, encoding };
            return true;
        }
    }
    return false;
}

/* Or -1. */
static int index_in(const char *const *words, struct span word)
{
    for (int i = 0; words[i]; i++)
        if (span_is(word, words[i]))
            return i;
    return -1;
}

static bool check(const char *text, unsigned allowed, const char *choice, unsigned *placeholders,
                  GError **error)
{
    struct found found;

    *placeholders = 0;
    for (; find_placeholder(text, &found); text = found.whole.data + found.whole.len) {
        int place = index_in(placeholder_words, found.name);

        if (place < 0 || !(allowed >> place & 1))
            return fail_usage(error, "unknown placeholder %.*s; use %s", (int)found.whole.len,
                              found.whole.data, choice);
        if (found.encoding.len > 0 && index_in(encoding_words, found.encoding) == ENCODING_NONE)
            return fail_usage(error, "unknown encoding in %.*s; use base64url, json or url",
                              (int)found.whole.len, found.whole.data);
        *placeholders |= 1U << place;
    }
    return true;
}

bool template_check(const char *text, unsigned *found, GError **error)
{
    return check(text, PLACEHOLDER_ITEM | PLACEHOLDER_KEY, "{item} or {key}", found, error);
}

bool template_check_body(const char *text, unsigned *found, GError **error)
{
    return check(text, PLACEHOLDERS_OF_MAIL | PLACEHOLDER_MODEL | PLACEHOLDER_KEY,
                 "{mail}, {sender}, {subject}, {text}, {model} or {key}", found, error);
}

static void append_json(GString *out, const char *value)
{
    json_object *string = json_object_new_string(value);
    size_t len;
    const char *quoted =
        json_object_to_json_string_length(string, JSON_C_TO_STRING_NOSLASHESCAPE, &len);

    span_append(out, (struct span){ quoted + 1, len - 2 });
    json_object_put(string);
}

static void append_base64url(GString *out, const char *value)
{
    g_autofree char *text = g_base64_encode((const guchar *)value, strlen(value));

    g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
    span_append(out, (struct span){ text, strcspn(text, "=") });
}

static void append_escaped(GString *out, const char *value, enum escape escape)
{
    if (escape == ESCAPE_PERCENT)
        g_string_append_uri_escaped(out, value, NULL, false);
    else if (escape == ESCAPE_JSON)
        append_json(out, value);
    else
        g_string_append(out, value);
}

/* The place's own escape comes on top of an encoding, unless the two are the same. */
static void append_value(GString *out, const char *value, enum encoding encoding, enum escape place)
{
    enum escape inner = encoding == ENCODING_JSON ? ESCAPE_JSON : ESCAPE_PERCENT;

    if (encoding == ENCODING_BASE64URL) {
        append_base64url(out, value);
    } else if (encoding == ENCODING_NONE || inner == place) {
        append_escaped(out, value, place);
    } else {
        g_autoptr(GString) encoded = g_string_new(NULL);

        append_escaped(encoded, value, inner);
        append_escaped(out, encoded->str, place);
    }
}

void template_fill(GString *out, const char *text, enum escape escape,
                   const struct template_values *values)
{
    const char *const by_place[] = { values->item,   values->key,     values->model, values->mail,
                                     values->sender, values->subject, values->text };
    struct found found;

    for (; find_placeholder(text, &found); text = found.whole.data + found.whole.len) {
        int place = index_in(placeholder_words, found.name);
        const char *value = place < 0 ? NULL : by_place[place];

        span_append(out, (struct span){ text, (size_t)(found.whole.data - text) });
        append_value(out, value ? value : "", index_in(encoding_words, found.encoding), escape);
    }
    g_string_append(out, text);
}

void template_expand(GString *out, const char *text, enum escape escape, const char *item,
                     const char *key)
{
    template_fill(out, text, escape, &(struct template_values){ .item = item, .key = key });
}
