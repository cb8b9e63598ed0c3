/* mime_content.c - the parameters of a part, and its content as text. */
#include "mail/mime.h"

#include "mail/encoding.h"
#include "mail/header.h"
#include "mail/scan.h"

enum {
    META_CHARSET_WITHIN = 1024 /* bytes, as in browsers */
};

static void take_value(struct span *rest, GString *value)
{
    g_string_truncate(value, 0);
    if (!span_skip(rest, "\"")) {
        span_append(value, span_take(rest, span_count_until(*rest, "; \t\r\n")));
        return;
    }
    while (rest->len > 0 && !span_skip(rest, "\"")) {
        span_skip(rest, "\\");

        char c = span_at(span_take(rest, 1), 0);

        if (c != '\0' && c != '\r' && c != '\n')
            g_string_append_c(value, c);
    }
}

/* Takes the next name=value off *rest. Senders forget semicolons, so white space will do. */
static bool take_parameter(struct span *rest, struct span *name, GString *value)
{
    while (rest->len > 0) {
        span_take(rest, span_count_in(*rest, "; \t\r\n"));
        if (span_starts(*rest, "("))
            span_take(rest, span_index(*rest, ')') + 1);
        *name = span_take(rest, span_count_until(*rest, "=; \t\r\n("));
        *rest = span_trim(*rest);
        if (span_skip(rest, "=")) {
            *rest = span_trim(*rest);
            take_value(rest, value);
            return true;
        }
    }
    return false;
}

char *mime_parameter(struct span value, const char *name)
{
    g_autoptr(GString) piece = g_string_new(NULL);
    g_autoptr(GString) joined = g_string_new(NULL);
    struct span found;

    while (take_parameter(&value, &found, piece)) {
        if (!span_skip(&found, name) || (found.len > 0 && found.data[0] != '*'))
            continue;
        if (found.len == 0)
            return g_strdup(piece->str);
        if (span_ends(found, "*"))
            unescape_append(joined, span_after_last(span_of_string(piece), '\''), '%');
        else
            span_append(joined, span_of_string(piece));
    }
    return joined->len > 0 ? g_strdup(joined->str) : NULL;
}

char *mime_file_name(const struct mime_part *part)
{
    g_autofree char *name =
        mime_parameter(header_find(part->header, "Content-Disposition"), "filename");

    if (!name)
        name = mime_parameter(part->content_type, "name");
    return name ? header_decode(span_of(name)) : NULL;
}

static bool has_parameter(const struct mime_part *part, const char *name, const char *wanted)
{
    g_autofree char *value = mime_parameter(part->content_type, name);

    return span_is(span_of(value), wanted);
}

static char *charset_in_page(struct span page)
{
    page = span_head(page, META_CHARSET_WITHIN);
    span_take(&page, span_find(page, "charset="));
    if (!span_skip(&page, "charset="))
        return NULL;
    span_take(&page, span_count_in(page, "\"' "));
    return span_dup(span_head(page, span_count_until(page, "\"'; />")));
}

/* RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply. */
static void join_flowed_lines(GString *text, bool delete_space)
{
    struct span rest = span_of_string(text);
    bool continued = false;
    size_t len = 0;

    while (rest.len > 0) {
        struct span line = span_take_line(&rest);
        size_t depth = span_count_in(line, ">");
        struct span content = span_after(line, depth);

        span_skip(&content, " ");
        if (continued)
            line = content;

        size_t end = span_ends(content, " \r\n") ? 2 : span_ends(content, " \n");

        continued = end > 0 && !span_is(span_head(content, content.len - end), "-- ") &&
                    span_count_in(rest, ">") == depth;
        if (continued)
            line.len -= end + delete_space;
        memmove(text->str + len, line.data, line.len);
        len += line.len;
    }
    g_string_truncate(text, len);
}

/* Calendars and cards break their lines anywhere, and go on after a space (RFC 5545 3.1). */
static void join_folded_lines(GString *text)
{
    struct span rest = span_of_string(text);
    size_t len = 0;

    while (rest.len > 0) {
        struct span line = span_take_line(&rest);

        if (span_skip(&rest, " ") || span_skip(&rest, "\t"))
            line = span_chomp(line);
        memmove(text->str + len, line.data, line.len);
        len += line.len;
    }
    g_string_truncate(text, len);
}

GString *mime_text(const struct mime_part *part)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autofree char *charset = mime_parameter(part->content_type, "charset");
    struct span encoded =
        part->transfer == TRANSFER_BASE64 ? base64_extent(part->body) : part->body;
    struct span bytes = transfer_decode(part->transfer, encoded, buffer);
    GString *text = g_string_sized_new(bytes.len);
    g_autofree char *in_page =
        part->kind == MIME_HTML && !charset_is_known(charset) ? charset_in_page(bytes) : NULL;

    charset_append_utf8(text, bytes, in_page ? in_page : charset);
    if (g_str_has_prefix(text->str, UTF8_BOM))
        g_string_erase(text, 0, strlen(UTF8_BOM));
    charset_append_utf8(text, span_after(part->body, encoded.len), NULL);
    if (span_is(part->type, "text/calendar") || span_ends(part->type, "vcard"))
        join_folded_lines(text);
    else if (part->kind == MIME_TEXT && has_parameter(part, "format", "flowed"))
        join_flowed_lines(text, has_parameter(part, "delsp", "yes"));
    return text;
}
