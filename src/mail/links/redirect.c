/* redirect.c - undoes the encodings of redirectors and link wrappers. */
#include "mail/links/url.h"

#include "base/data.h"
#include "mail/encoding.h"
#include "mail/scan.h"

static GString *unescaped(struct span text)
{
    GString *decoded = g_string_sized_new(text.len);

    unescape_append(decoded, text, '%');
    return decoded;
}

/* A target may lack its scheme. A word without a dot, as in /amp/index, is then no host. */
static bool parse_target(struct span text, struct url *target)
{
    g_autoptr(GString) whole = g_string_new("//");

    if (span_starts(text, "http"))
        if (url_parse(text, target))
            return true;
    span_skip(&text, "//");
    span_append(whole, text);
    return span_has(span_head(text, span_count_until(text, "/?")), '.') &&
           url_parse(span_of_string(whole), target);
}

bool url_from_base64(struct span text, struct url *url)
{
    g_autoptr(GString) code = unescaped(span_head(text, span_count_until(text, "&?\"' ")));
    g_autoptr(GString) buffer = g_string_new(NULL);

    g_strdelimit(g_strdelimit(code->str, "-", '+'), "_", '/');
    g_string_truncate(code, strspn(code->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+/"));

    struct span decoded = transfer_decode(TRANSFER_BASE64, span_of_string(code), buffer);
    size_t len = 0;

    /* What follows the code, such as more of a path, decodes to noise. */
    while (g_ascii_isgraph(span_at(decoded, len)))
        len++;
    decoded.len = len;
    if (span_starts(decoded, "http%3") || span_starts(decoded, "https%3")) {
        unescape_append(g_string_truncate(code, 0), decoded, '%');
        decoded = span_of_string(code);
    }
    return url_parse(decoded, url);
}

/* A target that escapes its own slashes ends at the next plain one, where a token begins. */
static struct span without_token(struct span code)
{
    struct span first = span_head(code, span_index(code, '/'));

    return span_contains(first, "%2F") ? first : code;
}

static bool from_dashes(const char *host, struct span path, struct url *target)
{
    g_autoptr(GString) text = g_string_new_len(host, (gssize)strcspn(host, "."));

    g_strdelimit(text->str, "-", '.');
    g_string_replace(text, "..", "-", 0);
    span_append(text, span_head(path, span_index(path, '?')));
    return parse_target(span_of_string(text), target);
}

/* https://a.example/b*c__;Kw!!token: each * stands for the next character of the base64 after the
 * URL, and ** with a letter for a run of them. */
static bool from_proofpoint3(struct span code, struct url *target)
{
    static const char runs[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_";
    struct span url = span_take(&code, span_find(code, "__;"));
    g_autofree char *base64 = span_dup(span_after(span_head(code, span_index(code, '!')), 3));
    g_autoptr(GString) buffer = g_string_new(NULL), text = g_string_new(NULL);
    struct span taken = transfer_decode(
        TRANSFER_BASE64, span_of(g_strdelimit(g_strdelimit(base64, "-", '+'), "_", '/')), buffer);

    while (url.len > 0) {
        span_append(text, span_take(&url, span_index(url, '*')));

        const char *run =
            span_starts(url, "**") && span_at(url, 2) ? strchr(runs, url.data[2]) : NULL;
        size_t len = run ? (size_t)(run - runs) + 2 : 1;

        if (span_take(&url, run ? 3 : 1).len == 0)
            break;
        /* A character of UTF-8 counts once, but a run is in bytes. */
        while (!run && (span_at(taken, len) & 0xc0) == 0x80)
            len++;
        span_append(text, span_take(&taken, len));
    }
    return url_parse(span_of_string(text), target);
}

static bool decode_target(struct span code, const char *encoding, struct url *target)
{
    g_autofree char *text = span_dup(code);

    if (g_str_equal(encoding, "base64"))
        return url_from_base64(code, target);
    if (g_str_equal(encoding, "proofpoint3"))
        return from_proofpoint3(code, target);
    if (g_str_equal(encoding, "proofpoint2"))
        g_strdelimit(g_strdelimit(text, "-", '%'), "_", '/');

    struct span escaped = span_of(text);

    if (g_str_equal(encoding, "segment") || g_str_equal(encoding, "second"))
        span_take(&escaped, span_index(escaped, '/') + 1);
    if (g_str_equal(encoding, "first") || g_str_equal(encoding, "second"))
        escaped.len = span_index(escaped, '/');

    g_autoptr(GString) decoded = unescaped(escaped);
    struct span plain = span_of_string(decoded);

    return parse_target(plain, target);
}

/* What follows mark: the rest of the URL, or of the parameter. Its data is NULL if it is absent. */
static struct span code_after(struct span path, const char *mark)
{
    struct span query = span_after(path, span_index(path, '?'));

    if (strchr(mark, '?')) {
        g_autofree char *page = g_strndup(mark, strcspn(mark, "?") + 1);

        if (!span_starts(path, page))
            return (struct span){ 0 };
        mark += strlen(page);
    } else if (*mark == '/') {
        return span_skip(&path, mark) ? path : (struct span){ 0 };
    }
    while (span_take(&query, 1).len > 0) {
        struct span parameter = span_take(&query, span_index(query, '&'));

        if (span_skip(&parameter, mark))
            return parameter;
    }
    return (struct span){ 0 };
}

/* A pattern may have a star at either end. Every link meets every row, so this must be quick. */
static bool host_fits(struct span host, const char *pattern)
{
    struct span fixed = span_of(pattern + (*pattern == '*'));
    bool is_open = fixed.data[fixed.len - 1] == '*';

    fixed.len -= is_open;
    if (*pattern != '*')
        return span_equal(is_open ? span_head(host, fixed.len) : host, fixed);
    if (is_open)
        return host.len > 0 && memmem(host.data, host.len, fixed.data, fixed.len);
    return host.len >= fixed.len && span_equal(span_after(host, host.len - fixed.len), fixed);
}

/* The first row for the host, from this one on; or the table's count. */
static size_t row_for(const struct data_table *table, struct span host, size_t from)
{
    const char *refused = "";

    for (; from < table->count; refused = table->rows[from++][0])
        if (!g_str_equal(table->rows[from][0], refused) && host_fits(host, table->rows[from][0]))
            break;
    return from;
}

static bool by_table(struct span host, struct span path, struct url *target)
{
    const struct data_table *table = data_table(DATA_REDIRECTORS);
    g_autoptr(GString) readable = NULL;

    for (size_t i = 0; (i = row_for(table, host, i)) < table->count; i++) {
        char **row = table->rows[i];

        if (g_str_equal(row[2], "dashes"))
            return from_dashes(host.data, path, target);
        if (!readable) {
            readable = g_string_new_len(path.data, (gssize)path.len);
            g_string_replace(readable, "%2F", "/", 0);
            g_string_replace(readable, "%2f", "/", 0);
        }

        /* Where a plain slash ends the target, an escaped one must stay so. */
        bool is_bounded = g_str_equal(row[2], "first") || g_str_equal(row[2], "second");
        struct span code = code_after(is_bounded ? path : span_of_string(readable), row[1]);

        if (code.len > 0 && decode_target(code, row[2], target))
            return true;
    }
    return false;
}

static bool spelled_out(struct span rest, struct url *target)
{
    static const char *const openings[] = { "http://*",   "https://*",   "http%3A*",
                                            "https%3A*",  "http:%2F*",   "https:%2F*",
                                            "http%253A*", "https%253A*", NULL };
    g_autoptr(GString) decoded = NULL;
    const char *start = rest.data;

    do {
        span_take(&rest, 1);
        span_take(&rest, span_find(rest, "http"));
    } while (rest.len > 0 && !span_listed(rest, openings));
    if (rest.len == 0)
        return false;
    /* A fence, as in /___https://a.example___.token, ends the target. */
    if (span_ends(span_between(start, rest.data), "___"))
        rest.len = span_find(rest, "___.");
    else if (rest.data[-1] == '/')
        rest = without_token(rest);
    /* An ampersand ends the parameter, unless the target has a query of its own. */
    if (span_index(rest, '&') < span_index(rest, '?'))
        rest.len = span_index(rest, '&');
    for (int times = 0; times < 2 && span_has(span_head(rest, strlen("https://")), '%'); times++) {
        G_GNUC_UNUSED g_autoptr(GString) before = decoded; /* rest may point into it */

        decoded = unescaped(rest);
        rest = span_of_string(decoded);
    }
    return url_parse(rest, target);
}

bool redirect_target_of_host(const char *host, struct url *target)
{
    const struct data_table *table = data_table(DATA_REDIRECTORS);

    for (char ***row = table->rows; row < table->rows + table->count; row++)
        if (*(*row)[1] == '-' && host_fits(span_of(host), **row))
            return from_dashes(host, span_of("/"), target);
    return false;
}

bool redirect_target(const struct url *url, struct url *target)
{
    struct span path = span_of(strchr(url->text + strlen("https://"), '/'));
    const char *code = path.data ? strstr(path.data, HTTP_IN_BASE64) : NULL;

    return (path.data && by_table(span_of(url->host), path, target)) || spelled_out(path, target) ||
           (code && char_in(code[-1], "/=?") && url_from_base64(span_of(code), target));
}
