/* item_file.h - the items of a file that is imported without mail. */
#ifndef LAB_ITEM_FILE_H
#define LAB_ITEM_FILE_H

#include "intake/label_file.h"

/* Visits each row of a label file or, as a product would read it, each name and address that a
 * hosts file or a list for an ad blocker or a resolver holds. Stops at the first fault. */
bool item_file_read(const char *path, label_entry_fn *visit, void *context, GError **error);

#endif
