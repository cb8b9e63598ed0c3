/* fuzz_returned.c - the search for ids, and the reading of notices. */
#include "../lib/fuzz.h"

#include "mail/returned.h"

static bool check_id(const struct returned_id *id, G_GNUC_UNUSED void *context)
{
    g_assert(strspn(id->text, "0123456789.") == RETURNED_ID_SIZE - 1 && id->text[20] == '.');
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span mail = { (const char *)data, size };

    returned_find_id(mail, check_id, NULL);
    returned_notice(mail, "");
    return 0;
}
