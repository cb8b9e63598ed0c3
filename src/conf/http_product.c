/* http_product.c - reads the settings of an HTTP API. */
#include "conf/parts.h"

enum {
    DEFAULT_MAX_REPLY = 1 << 20,
    MOST_MAX_REPLY = 16 << 20,
};

enum method {
    METHOD_GET,
    METHOD_POST
};

static const char *const method_words[] = { "GET", "POST", NULL };

/* The length of "https://host:port", or 0 if the URL does not start so. */
static size_t origin_length(const char *url)
{
    size_t scheme = g_ascii_strncasecmp(url, "https://", 8) == 0  ? 8
                    : g_ascii_strncasecmp(url, "http://", 7) == 0 ? 7
                                                                  : 0;
    size_t host = strcspn(url + scheme, "/?#");

    return scheme && host ? scheme + host : 0;
}

bool check_url(struct section *section, const char *key, const char *url)
{
    size_t origin = origin_length(url);

    if (origin == 0 || !g_regex_match_simple("^[!-~]+\\z", url, G_REGEX_RAW, 0))
        section_error(section, key, "%s must start with http:// or https://, and hold no space",
                      key);
    else if (memchr(url, '{', origin))
        section_error(section, key, "a placeholder cannot stand in the host of %s", key);
    else if (strchr(url, '#'))
        section_error(section, key, "what follows # in %s would never be sent; write %%23", key);
    else
        return true;
    return false;
}

void check_request_header(struct section *section, const char *line)
{
    if (!g_regex_match_simple("^[!-9;-~]+:[ -~]*\\z", line, G_REGEX_RAW, 0))
        section_error(section, "headers", "a header is one line, such as \"Key: {key}\"");
}

static const char *read_url(struct section *section, GPtrArray *shape)
{
    const char *url = section_text(section, "url", "");
    const char *base = section_text(section, "base_url", NULL);

    if (!section_require(section, "url") || !check_url(section, "url", url))
        return url;

    const char *path = url + origin_length(url);
    shape_add_digest(shape, "url", path);
    if (!base || !check_url(section, "base_url", base))
        return url;

    int base_length = (int)strlen(base) - g_str_has_suffix(base, "/");
    return section_keep(section, g_strdup_printf("%.*s%s", base_length, base, path), g_free);
}

static void read_body(struct section *section, struct http_product *http, GPtrArray *headers)
{
    const char *body = section_text(section, "body", NULL);
    bool post = section_choice(section, "method", method_words, body != NULL) == METHOD_POST;
    const char *type = section_text(section, "content_type", NULL);

    if (body && !post)
        section_error(section, "method", "a request with a body needs the method POST");
    if (!post)
        return;
    http->body = body ? body : "";

    for (guint i = 0; i < headers->len; i++) {
        const char *header = headers->pdata[i];

        if (g_ascii_strncasecmp(header, "Content-Type:", strlen("Content-Type:")) == 0) {
            http->body_escape = strcasestr(header, "json") ? ESCAPE_JSON : ESCAPE_PERCENT;
            return;
        }
    }
    if (!type)
        type = g_regex_match_simple("^\\s*(\\[|\\{\\s*\")", http->body, G_REGEX_RAW, 0)
                   ? "application/json"
                   : "application/x-www-form-urlencoded";
    http->body_escape = strcasestr(type, "json") ? ESCAPE_JSON : ESCAPE_PERCENT;
    g_ptr_array_add(headers, g_strconcat("Content-Type: ", type, NULL));
}

static void read_request(struct section *section, const struct partial_product *partial,
                         struct http_product *http, GPtrArray *shape)
{
    const unsigned both = PLACEHOLDER_ITEM | PLACEHOLDER_KEY;
    GPtrArray *headers = section_list(section, g_free);

    for (const char *const *text = section_texts(section, "headers"); text && *text; text++)
        g_ptr_array_add(headers, g_strdup(*text));
    http->url = read_url(section, shape);
    read_body(section, http, headers);
    http->headers = (const char *const *)headers->pdata;

    for (const char *const *header = http->headers; *header; header++) {
        section_check_template(section, "headers", *header, PLACEHOLDER_KEY, partial);
        check_request_header(section, *header);
    }
    unsigned found = section_check_template(section, "url", http->url, both, partial);
    if (http->body) {
        found |= section_check_template(section, "body", http->body, both, partial);
        shape_add_digest(shape, "body", http->body);
    }
    if (!(found & PLACEHOLDER_ITEM))
        section_error(section, "url", "neither url nor body holds {item}");
}

/* Finds a key that was typed into the request, by the word before it, to mask it in replies. */
static const char *find_typed_key(struct section *section, const struct http_product *http)
{
    g_autoptr(GRegex) named =
        g_regex_new("(?:key|token|secret|authorization)\"? *[=:] *\"?(?:bearer |basic |token )?"
                    "\\K[^\\s&\"{}]{8,}",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autofree char *fields = g_strjoinv("\n", (char **)http->headers);
    g_autofree char *request = g_strjoin("\n", http->url, fields, http->body, NULL);
    g_autoptr(GMatchInfo) found = NULL;

    if (!g_regex_match(named, request, 0, &found))
        return NULL;
    return section_keep(section, g_match_info_fetch(found, 0), g_free);
}

static void read_conditions(struct section *section, struct partial_product *partial,
                            struct http_product *http)
{
    struct section *const *groups = sublists_read(section, partial);

    section_require(section, "listed_if");
    http->listed_if = section_condition(section, "listed_if");
    http->clear_if = section_condition(section, "clear_if");
    http->error_if = section_condition(section, "error_if");
    http->quota_if = section_condition(section, "quota_if");
    http->clear_status = section_numbers(section, "clear_status", "HTTP status", 200, 499);
    partial->score_from = section_type(section, "score_from") == VALUE_GROUP
                              ? section_pointer(section_group(section, "score_from"), "pointer")
                              : section_pointer(section, "score_from");
    for (unsigned i = 0; i < partial->sublist_count; i++) {
        section_require(groups[i], "listed_if");
        partial->sublists[i].listed_if = section_condition(groups[i], "listed_if");
    }
}

void http_product_read(struct section *section, G_GNUC_UNUSED const settings_t *settings,
                       struct partial_product *partial, GPtrArray *shape)
{
    struct http_product *http = section_new0(section, struct http_product);

    read_request(section, partial, http, shape);
    if (!partial->key_env)
        partial->typed_key = find_typed_key(section, http);
    read_conditions(section, partial, http);
    http->proxy = section_text(section, "proxy", NULL);
    http->ca_file = section_path(section, "ca_file");
    http->tls_verify = section_bool(section, "tls_verify", true);
    http->max_reply = section_size(section, "max_reply", DEFAULT_MAX_REPLY, MOST_MAX_REPLY);
    partial->http = http;
}
