/* fuzz_subject_tags.c - the tags of any subject, and the keys by which they are counted. */
#include "../lib/fuzz.h"

#include "mail/copy/additions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span subject = { (const char *)data, size }, rest = subject;
    g_autoptr(GString) header = g_string_new(SUBJECT_TAG " ");

    for (bool is_tag = true; is_tag;) {
        size_t before = rest.len;
        g_autofree char *key = subject_take_tag(&rest);

        is_tag = key != NULL;
        g_assert(is_tag ? rest.len < before : rest.len == before);
        g_assert(!key || (g_utf8_validate(key, -1, NULL) && !strpbrk(key, "\r\n0123456789")));
    }
    span_append(header, subject);
    g_hash_table_unref(suspects_in(span_of_string(header)));
    return 0;
}
