/* fuzz_list_file.c - the layout and the lines of a list's file, for each input. */

#include "../lib/fuzz.h"
#include "fileq/layout.h"
#include "fileq/list_file.h"
#include "mail/encoding.h"

static void check_key(const char *key, G_GNUC_UNUSED enum sense sense, G_GNUC_UNUSED void *context)
{
    g_assert(*key != '\0');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = g_string_new(NULL);

    charset_append_utf8(text, (struct span){ (const char *)data, size }, NULL);
    for (enum input input = 0; input < INPUT_COUNT; input++) {
        struct partial_product product = {
            .input = input,
            .hash = input == INPUT_ATTACHMENT ? HASH_SHA256_BASE32 : HASH_NONE,
            .normalize = true,
            .file = &(struct file_product){ 0 },
        };
        struct span rest = span_of_string(text);
        struct layout layout;

        layout_find(&product, rest, &layout, NULL);

        struct entry_reader reader = { &product, layout.syntax == SYNTAX_RBLDNSD, check_key,
                                       .finds_subdomains = true };
        while (rest.len > 0)
            line_read(&reader, line_take(&rest));
    }

    g_autofree char *problem = NULL;
    g_autoptr(GPtrArray) items = list_text_items(span_of_string(text), &problem);

    g_assert(items || !problem);
    return 0;
}
