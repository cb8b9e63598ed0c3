/* private_file.h - new files and folders that only their owner can read, since they hold mail. */
#ifndef BASE_PRIVATE_FILE_H
#define BASE_PRIVATE_FILE_H

#include "base/error.h"

#include <stdio.h>

/* Refuses a path that exists. */
FILE *private_file_open(const char *path, GError **error);

/* Closes *file, if it is not NULL, and says whether all that was written to it is there. */
bool private_file_close(FILE **file, const char *path, GError **error);

/* Makes it, with its parents, or takes one that is empty. */
bool private_folder_make(const char *path, GError **error);

#endif
