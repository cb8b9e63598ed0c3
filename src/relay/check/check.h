/* check.h - whether a full product is fit to be tested, from what became of its probes. */
#ifndef RELAY_CHECK_CHECK_H
#define RELAY_CHECK_CHECK_H

#include "relay/check/probing.h"

/* Appends what it saw to notes, as lines that end in LF and are safe for a terminal. If the
 * product is not fit, the last lines say why. With details, the dialogues and headers are shown. */
bool full_check(const struct probed *probed, bool details, GString *notes);

#endif
