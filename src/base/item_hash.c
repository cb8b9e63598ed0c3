/* item_hash.c - GLib's digests, in the spellings of the lists. */

#include "base/lookup.h"

#include <glib.h>
#include <string.h>

const char *const item_hash_words[] = { "none", "md5", "sha1", "sha256", "sha256-base32", NULL };

static const GChecksumType types[HASH_COUNT] = {
    [HASH_MD5] = G_CHECKSUM_MD5,
    [HASH_SHA1] = G_CHECKSUM_SHA1,
    [HASH_SHA256] = G_CHECKSUM_SHA256,
    [HASH_SHA256_BASE32] = G_CHECKSUM_SHA256,
};

static char *base32_of_hex(const char *hex)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
    GString *text = g_string_new(NULL);
    unsigned bits = 0, count = 0;

    for (; *hex; hex++) {
        bits = (bits << 4 | (unsigned)g_ascii_xdigit_value(*hex)) & 0xff;
        count += 4;
        if (count >= 5) {
            count -= 5;
            g_string_append_c(text, digits[bits >> count & 31]);
        }
    }
    if (count > 0)
        g_string_append_c(text, digits[bits << (5 - count) & 31]);
    return g_string_free(text, FALSE);
}

char *item_hash_from_hex(enum item_hash hash, const char *hex)
{
    size_t digits = strspn(hex, "0123456789abcdefABCDEF");

    if (hex[digits] != '\0' || digits != 2 * (size_t)g_checksum_type_get_length(types[hash]))
        return NULL;
    return hash == HASH_SHA256_BASE32 ? base32_of_hex(hex) : g_ascii_strdown(hex, -1);
}

char *item_hash_of(enum item_hash hash, const char *text)
{
    g_autofree char *hex = g_compute_checksum_for_string(types[hash], text, -1);

    return item_hash_from_hex(hash, hex);
}
