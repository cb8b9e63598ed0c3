#include "base/pack.h"

void pack_uint(GString *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

/* Zigzag, so that a small negative number is short too. */
void pack_int(GString *out, int64_t value)
{
    pack_uint(out, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}

void pack_span(GString *out, struct span bytes)
{
    pack_uint(out, bytes.len);
    span_append(out, bytes);
}

void pack_text(GString *out, const char *text)
{
    pack_span(out, (struct span){ text, text ? strlen(text) + 1 : 0 });
}

void pack_texts(GString *out, const char *const *texts)
{
    size_t count = 0;

    while (texts && texts[count])
        count++;
    pack_uint(out, count);
    for (size_t i = 0; i < count; i++)
        pack_text(out, texts[i]);
}

void pack_ip(GString *out, const struct ip *ip)
{
    size_t len = ip->version == 6 ? 16 : ip->version;

    pack_span(out, (struct span){ (const char *)ip->bytes, len });
}

static void give_up(struct unpack *in)
{
    in->damaged = true;
    in->rest.len = 0;
}

uint64_t unpack_uint(struct unpack *in)
{
    uint64_t value = 0;

    if (in->rest.len == 0)
        return 0;
    for (unsigned shift = 0; shift < 64 && in->rest.len > 0; shift += 7) {
        uint8_t byte = (uint8_t)*in->rest.data++;

        in->rest.len--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    give_up(in);
    return 0;
}

int64_t unpack_int(struct unpack *in)
{
    uint64_t value = unpack_uint(in);

    return (int64_t)(value & 1 ? ~(value >> 1) : value >> 1);
}

size_t unpack_count(struct unpack *in)
{
    uint64_t count = unpack_uint(in);

    if (count <= in->rest.len)
        return (size_t)count;
    give_up(in);
    return 0;
}

struct span unpack_span(struct unpack *in)
{
    size_t len = unpack_count(in);
    struct span bytes = { len ? in->rest.data : "", len };

    if (len > 0) {
        in->rest.data += len;
        in->rest.len -= len;
    }
    return bytes;
}

const char *unpack_text(struct unpack *in)
{
    struct span bytes = unpack_span(in);

    if (bytes.len == 0)
        return NULL;
    if (bytes.data[bytes.len - 1] == '\0')
        return bytes.data;
    give_up(in);
    return NULL;
}

const char *unpack_string(struct unpack *in)
{
    const char *text = unpack_text(in);

    return text ? text : "";
}

char **unpack_texts(struct unpack *in)
{
    size_t count = unpack_count(in);
    char **texts = g_new0(char *, count + 1);

    for (size_t i = 0; i < count; i++)
        texts[i] = g_strdup(unpack_string(in));
    return texts;
}

struct ip unpack_ip(struct unpack *in)
{
    struct span bytes = unpack_span(in);
    struct ip ip = { 0 };

    if (bytes.len == 4 || bytes.len == 16) {
        ip.version = bytes.len == 4 ? 4 : 6;
        memcpy(ip.bytes, bytes.data, bytes.len);
    } else if (bytes.len != 0) {
        give_up(in);
    }
    return ip;
}
