/* squeeze.c - zstd frames, with an optional text that both sides know. */
#include "store/lmdb/squeeze.h"

enum {
    KNOWN_MAX = 64 << 10,
    TEXT_MAX = INT32_MAX
};

static void free_compressor(void *context)
{
    ZSTD_freeCCtx(context);
}

static void free_decompressor(void *context)
{
    ZSTD_freeDCtx(context);
}

static void feed(ZSTD_CCtx *compressor, ZSTD_outBuffer *out, struct span text,
                 ZSTD_EndDirective end)
{
    size_t left =
        ZSTD_compressStream2(compressor, out, &(ZSTD_inBuffer){ text.data, text.len, 0 }, end);

    if (left != 0)
        g_error("zstd: %s", ZSTD_getErrorName(left)); /* no memory, which ends GLib's calls too */
}

static void compress(GString *out, struct span text, size_t front, struct span known)
{
    static GPrivate context = G_PRIVATE_INIT(free_compressor);
    size_t start = out->len;

    if (!g_private_get(&context))
        g_private_set(&context, ZSTD_createCCtx());
    ZSTD_CCtx *compressor = g_private_get(&context);
    ZSTD_CCtx_refPrefix(compressor, known.data, MIN(known.len, KNOWN_MAX));
    ZSTD_CCtx_setPledgedSrcSize(compressor, text.len);
    g_string_set_size(out, start + ZSTD_compressBound(text.len));

    ZSTD_outBuffer frame = { out->str, out->len, start };
    if (front > 0)
        feed(compressor, &frame, (struct span){ text.data, front }, ZSTD_e_flush);
    feed(compressor, &frame, (struct span){ text.data + front, text.len - front }, ZSTD_e_end);
    g_string_truncate(out, frame.pos);
}

void squeeze(GString *out, struct span text, struct span known)
{
    compress(out, text, 0, known);
}

void squeeze_split(GString *out, struct span text, size_t front)
{
    compress(out, text, front, span_of(NULL));
}

ZSTD_DCtx *unsqueeze_context(void)
{
    static GPrivate context = G_PRIVATE_INIT(free_decompressor);

    if (!g_private_get(&context))
        g_private_set(&context, ZSTD_createDCtx());
    ZSTD_DCtx_reset(g_private_get(&context), ZSTD_reset_session_and_parameters);
    return g_private_get(&context);
}

bool unsqueeze(GString *out, struct span frame, struct span known)
{
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.len);
    ZSTD_DCtx *decompressor = unsqueeze_context();
    size_t start = out->len;

    if (size > TEXT_MAX)
        return false;
    ZSTD_DCtx_refPrefix(decompressor, known.data, MIN(known.len, KNOWN_MAX));
    g_string_set_size(out, start + size);
    if (ZSTD_decompressDCtx(decompressor, out->str + start, size, frame.data, frame.len) == size)
        return true;
    g_string_truncate(out, start);
    return false;
}
