/* wording.h - a sentence that names an option is of no use in a browser, so it has two wordings.
 *
 * Which one holds is a property of the process, like a locale: the console is one of its own. So
 * nothing that the console stores or compares may be worded. */
#ifndef BASE_WORDING_H
#define BASE_WORDING_H

#include <glib.h>

/* Either may be a format, and the second may leave out the last arguments. On a page, "Review page"
 * and the like become links. */
const char *worded(const char *for_terminal, const char *for_page) G_GNUC_FORMAT(1)
    G_GNUC_FORMAT(2);

/* Call it before any thread starts. */
void wording_choose_pages(void);

#endif
