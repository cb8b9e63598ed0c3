/* squeeze.h - zstd, with one context for each thread. */
#ifndef STORE_LMDB_SQUEEZE_H
#define STORE_LMDB_SQUEEZE_H

#include "base/span.h"

#include <zstd.h>

/* Appends one frame. What text shares with known costs almost nothing; known may be empty. */
void squeeze(GString *out, struct span text, struct span known);

/* The same, such that the first front bytes can be unpacked without the rest. */
void squeeze_split(GString *out, struct span text, size_t front);

/* Appends the text of one frame, given the same known. False if it is damaged. */
bool unsqueeze(GString *out, struct span frame, struct span known);

/* This thread's context, ready for a new frame. */
ZSTD_DCtx *unsqueeze_context(void);

#endif
