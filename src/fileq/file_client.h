/* file_client.h - lookups in a list that is a file, which is read again whenever it changes. */
#ifndef FILEQ_FILE_CLIENT_H
#define FILEQ_FILE_CLIENT_H

#include "base/lookup.h"

extern const struct lookup_ops file_lookup_ops;

#endif
