/* body.c - compressed mail, in pieces that fill LMDB's pages.
 *
 * A value over half a page gets whole pages of its own, which would waste a third of the store on
 * mail of the usual size. So all but large frames are cut up. */
#include "store/mail/body.h"

#include "store/lmdb/squeeze.h"

enum {
    PIECE_SIZE = 660,
    CUT_UP_TO = 32 << 10,
    HEADER_STEP = 4000,
    SPLIT_FROM = 3 << 10
};

void body_put(txn_t *txn, mail_id body, struct span frame)
{
    bool is_last = table_last_number(txn, TABLE_BODIES, sizeof body) < body;
    size_t step = frame.len <= CUT_UP_TO ? PIECE_SIZE : frame.len;
    struct key prefix = key_number(body, sizeof body);

    if (!is_last) {
        g_auto(cursor_t) old = cursor_open(txn, TABLE_BODIES, &prefix);

        while (cursor_seek(&old, &prefix))
            cursor_delete(&old);
    }
    for (size_t offset = 0; offset < frame.len; offset += step) {
        struct span piece = { frame.data + offset, MIN(step, frame.len - offset) };
        struct key key = prefix;

        key_add_number(&key, offset / step, 1);
        (is_last ? table_append : table_put)(txn, TABLE_BODIES, &key, piece);
    }
}

/* Borrowed from the store if it is in one piece, else from joined. */
static struct span find_frame(txn_t *txn, mail_id body, GString *joined)
{
    struct key prefix = key_number(body, sizeof body);
    g_auto(cursor_t) pieces = cursor_open(txn, TABLE_BODIES, &prefix);

    while (cursor_next(&pieces)) {
        if (pieces.value.len > CUT_UP_TO)
            return pieces.value;
        span_append(joined, pieces.value);
    }
    return span_of_string(joined);
}

GBytes *body_get(txn_t *txn, mail_id body)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    GString *content = g_string_new(NULL);

    if (!unsqueeze(content, find_frame(txn, body, joined), span_of(NULL)))
        txn_damaged(txn, "the bytes of mail %u cannot be read", body);
    return g_string_free_to_bytes(content);
}

/* The length up to and with the first empty line, or 0. Lines before from have been seen. */
static size_t header_length(struct span text, size_t from)
{
    const char *end = text.data + text.len;

    for (const char *lf = text.data + from; lf < end && (lf = memchr(lf, '\n', end - lf)); lf++) {
        const char *line = lf > text.data && lf[-1] == '\r' ? lf - 1 : lf;

        if (line == text.data || line[-1] == '\n')
            return lf + 1 - text.data;
    }
    return 0;
}

void body_compress(GString *frame, struct span content)
{
    bool is_worth_a_block = content.len >= SPLIT_FROM;

    squeeze_split(frame, content, is_worth_a_block ? header_length(content, 0) : 0);
}

GBytes *body_get_header(txn_t *txn, mail_id body)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    struct span frame = find_frame(txn, body, joined);
    ZSTD_DCtx *context = unsqueeze_context();
    ZSTD_inBuffer in = { frame.data, 0, 0 };
    GString *text = g_string_new(NULL);
    size_t length = 0;

    /* zstd says how much it needs for the next block, and given no more it unpacks no further. */
    for (size_t wanted = PIECE_SIZE; wanted != 0 && length == 0;) {
        size_t seen = text->len, read = in.pos;

        g_string_set_size(text, seen + HEADER_STEP);
        ZSTD_outBuffer out = { text->str, text->len, seen };
        in.size = MIN(frame.len, in.pos + wanted);
        wanted = ZSTD_decompressStream(context, &out, &in);
        g_string_truncate(text, out.pos);
        if (ZSTD_isError(wanted) || (wanted != 0 && out.pos == seen && in.pos == read)) {
            txn_damaged(txn, "the header of mail %u cannot be read", body);
            break;
        }
        length = header_length(span_of_string(text), seen);
    }
    return g_string_free_to_bytes(length ? g_string_truncate(text, length) : text);
}
