/* outlook_links.c - the links in Outlook's own bodies. libytnef opens TNEF and unpacks its RTF. */
#include <stdio.h> /* which ytnef.h needs */
#include <stdlib.h>
#include <ytnef.h>

#include "mail/encoding.h"
#include "mail/links/link_search.h"
#include "mail/scan.h"

enum {
    PROPERTY_BODY = 0x1000,
    PROPERTY_RTF = 0x1009,
    PROPERTY_HTML = 0x1013,
    PROPERTY_LONG_FILE_NAME = 0x3707,
    RTF_HEADER_BYTES = 16,
    RTF_RAW_SIZE_AT = 4,
};

/* A page that RTF wraps (MS-OXRTFEX) is its text and its \htmltag groups, without what \htmlrtf
 * marks as being for RTF alone. */
struct rtf_reader {
    struct span rest;
    GString *text;
    size_t depth;
    size_t hidden_from; /* the depth of the group that holds no text, or 0 */
    bool is_rtf_only;
};

static void put_character(struct rtf_reader *reader, char c)
{
    if (!reader->hidden_from && !reader->is_rtf_only)
        g_string_append_c(reader->text, c ? c : ' ');
}

static void hide_group(struct rtf_reader *reader)
{
    if (!reader->hidden_from)
        reader->hidden_from = reader->depth;
}

static void read_control_word(struct rtf_reader *reader)
{
    static const char *const breaks[] = { "par", "line", "tab", "cell", "row", NULL };
    static const char *const no_text[] = {
        "fonttbl", "colortbl", "stylesheet", "info", "pict", NULL
    };
    struct span word =
        span_take(&reader->rest, span_count_in(reader->rest, G_CSET_a_2_z G_CSET_A_2_Z));
    struct span number = span_take(&reader->rest, span_count_in(reader->rest, "-" G_CSET_DIGITS));

    span_skip(&reader->rest, " ");
    if (span_is(word, "htmlrtf"))
        reader->is_rtf_only = !span_is(number, "0");
    else if (span_listed(word, breaks))
        put_character(reader, '\n');
    else if (span_listed(word, no_text))
        hide_group(reader);
}

static void read_control(struct rtf_reader *reader)
{
    char c = span_at(reader->rest, 0);

    if (g_ascii_isalpha(c)) {
        read_control_word(reader);
        return;
    }
    span_take(&reader->rest, 1);
    if (c == '*' && !span_starts(reader->rest, "\\htmltag")) {
        hide_group(reader);
    } else if (c == '\'') {
        struct span hex = span_take(&reader->rest, 2);

        put_character(reader, (char)(16 * MAX(g_ascii_xdigit_value(span_at(hex, 0)), 0) +
                                     MAX(g_ascii_xdigit_value(span_at(hex, 1)), 0)));
    } else if (char_in(c, "\\{}\n")) {
        put_character(reader, c);
    }
}

static void search_body(struct span bytes, bool is_page, const struct link_sink *sink)
{
    g_autoptr(GString) text = g_string_new(NULL);

    charset_append_utf8(text, bytes, NULL);
    if (is_page)
        search_page_for_links(span_of_string(text), false, sink);
    else
        search_text_for_links(text->str, sink);
}

void search_rtf_for_links(struct span rtf, const struct link_sink *sink)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct rtf_reader reader = { rtf, .text = text };

    while (reader.rest.len > 0) {
        char c = *span_take(&reader.rest, 1).data;

        if (c == '\\') {
            read_control(&reader);
        } else if (c == '{') {
            reader.depth++;
        } else if (c == '}' && reader.depth > 0) {
            reader.hidden_from = reader.depth-- == reader.hidden_from ? 0 : reader.hidden_from;
        } else if (c != '\r' && c != '\n') {
            put_character(&reader, c);
        }
    }
    search_body(span_of_string(text), span_contains(rtf, "\\fromhtml"), sink);
}

/* The caller frees it. Of text in UTF-16, only the ASCII is kept, which is enough for links. */
static GString *property_of(const MAPIProps *properties, unsigned id)
{
    GString *value = g_string_new(NULL);

    for (DWORD i = 0; properties->properties && i < properties->count && value->len == 0; i++) {
        const MAPIProperty *property = &properties->properties[i];
        bool is_wide = PROP_TYPE(property->id) == PT_UNICODE;

        if (PROP_ID(property->id) != id || property->custom || !property->count || !property->data)
            continue;
        for (int at = 0; property->data->data && at < property->data->size; at++)
            if (property->data->data[at] || !is_wide)
                g_string_append_c(value, (char)property->data->data[at]);
    }
    return value;
}

static struct span span_of_value(variableLength value)
{
    return value.data ? (struct span){ (const char *)value.data, (size_t)MAX(value.size, 0) }
                      : span_of("");
}

static void search_packed_rtf(GString *packed, void (*attached)(struct span, struct span, void *),
                              void *context)
{
    int size = 0;

    if (packed->len < RTF_HEADER_BYTES ||
        SwapDWord((BYTE *)packed->str + RTF_RAW_SIZE_AT, 4) > ATTACHED_MAX_BYTES)
        return;
    /* The library would take the size of unpacked RTF on trust. */
    if (span_starts(span_after(span_of_string(packed), 8), "MELA")) {
        attached(span_after(span_of_string(packed), RTF_HEADER_BYTES), span_of(""), context);
        return;
    }

    BYTE *rtf = DecompressRTF(&(variableLength){ (BYTE *)packed->str, (int)packed->len }, &size);

    attached(span_of_value((variableLength){ rtf, size }), span_of(""), context);
    free(rtf);
}

void search_tnef_for_links(struct span file, const struct link_sink *sink,
                           void (*attached)(struct span file, struct span name, void *context),
                           void *context)
{
    TNEFStruct tnef = { 0 };

    TNEFInitialize(&tnef);
    /* What was read before a fault is still searched. */
    TNEFParseMemory((BYTE *)file.data, (long)file.len, &tnef);

    g_autoptr(GString) text = property_of(&tnef.MapiProperties, PROPERTY_BODY);
    g_autoptr(GString) page = property_of(&tnef.MapiProperties, PROPERTY_HTML);
    g_autoptr(GString) rtf = property_of(&tnef.MapiProperties, PROPERTY_RTF);

    search_body(span_of_value(tnef.body), false, sink);
    search_body(span_of_string(text), false, sink);
    search_body(span_of_string(page), true, sink);
    search_packed_rtf(rtf, attached, context);
    for (const Attachment *part = tnef.starting_attach.next; part; part = part->next) {
        g_autoptr(GString) name = property_of(&part->MAPI, PROPERTY_LONG_FILE_NAME);

        if (name->len == 0)
            span_append(name, span_of_value(part->Title));
        attached(span_of_value(part->FileData), span_of(name->str), context);
    }
    TNEFFree(&tnef);
}
