/* fuzz_attachment.c - the links in attached files, and the sketch of a mail. */
#include "../lib/fuzz.h"
#include "mail/body.h"
#include "mail/links/link_search.h"

static void found(G_GNUC_UNUSED struct span url, G_GNUC_UNUSED void *context)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = { (const char *)data, size };
    struct links *links = links_read(bytes);

    search_file_for_links(bytes, "file.svg", &(struct file_budget){ 0 },
                          &(struct link_sink){ found, NULL });

    struct sketch sketch = sketch_of(bytes, links);

    g_assert(sketch.count <= WORDS_MAX);
    sketch_minhash(&sketch);
    links_free(links);
    return 0;
}
