#include "base/wording.h"

#include <stdbool.h>

static bool is_for_pages;

const char *worded(const char *for_terminal, const char *for_page)
{
    return is_for_pages ? for_page : for_terminal;
}

void wording_choose_pages(void)
{
    is_for_pages = true;
}
