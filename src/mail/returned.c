/* returned.c - the lab's id in a returned mail. */
#include "mail/returned.h"

#include "mail/header.h"
#include "mail/mime.h"
#include "mail/scan.h"

#define DIGITS "0123456789"

enum {
    SECRET_DIGITS = 20,
    PRODUCT_DIGITS = 3,
};

struct search {
    bool (*wanted)(const struct returned_id *id, void *context);
    void *context;
    struct span header; /* of the returned mail itself */
};

/* The word may be on the line before, and that may be quoted with ">". */
static bool ends_in_id_word(struct span before)
{
    size_t len = before.len;

    while (before.len > 0 && char_in(before.data[before.len - 1], " \t\r\n>"))
        before.len--;
    if (before.len == len || !span_ends(before, "id"))
        return false;
    return before.len == 2 || !g_ascii_isalnum(before.data[before.len - 3]);
}

static bool is_id_at(struct span text, size_t dot)
{
    if (dot < SECRET_DIGITS)
        return false;

    struct span id = span_head(span_after(text, dot - SECRET_DIGITS), RETURNED_ID_SIZE);

    return span_count_in(id, DIGITS) == SECRET_DIGITS &&
           span_count_in(span_after(id, SECRET_DIGITS + 1), DIGITS) == PRODUCT_DIGITS &&
           ends_in_id_word(span_head(text, dot - SECRET_DIGITS));
}

static bool search_text(const struct search *search, struct span text, enum id_place place)
{
    unsigned offered = 0;

    for (size_t dot = span_index(text, '.'); dot < text.len && offered < RETURNED_IDS_MAX;
         dot += 1 + span_index(span_after(text, dot + 1), '.')) {
        struct returned_id id = { .place = place };

        if (!is_id_at(text, dot))
            continue;
        memcpy(id.text, text.data + dot - SECRET_DIGITS, RETURNED_ID_SIZE - 1);
        if (search->wanted(&id, search->context))
            return true;
        offered++;
    }
    return false;
}

static bool search_body(const struct search *search, const struct mime_part *part)
{
    /* Filters also attach the mail as text/rfc822-headers or as a nameless file. */
    if (part->kind == MIME_OTHER || span_ends(part->type, "headers")) {
        g_autoptr(GString) buffer = g_string_new(NULL);

        return search_text(search, transfer_decode(part->transfer, part->body, buffer),
                           ID_IN_ATTACHMENT);
    }

    g_autoptr(GString) text = mime_text(part);

    return search_text(search, span_of_string(text), ID_IN_TEXT);
}

static bool lacks_id(const struct mime_part *part, void *context)
{
    const struct search *search = context;

    if (part->header.data != search->header.data &&
        search_text(search, part->header, ID_IN_ATTACHMENT))
        return false;
    return !search_body(search, part);
}

bool returned_find_id(struct span mail, bool (*wanted)(const struct returned_id *id, void *context),
                      void *context)
{
    struct search search = { wanted, context, header_section(mail) };

    return search_text(&search, search.header, ID_IN_HEADER) ||
           !mime_walk_all(mail, &(struct mime_budget){ 0 }, lacks_id, &search);
}
