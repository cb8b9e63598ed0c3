/* fuzz_mime.c - all that a parser child does with a mail. */
#include "../lib/fuzz.h"

#include "mail/body.h"
#include "mail/links/links.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span mail = { (const char *)data, size };
    g_autofree char *text = body_text(mail);

    g_assert(g_utf8_validate(text, -1, NULL));
    links_free(links_read(mail));
    return 0;
}
