/* partial_check.h - whether a partial product is fit to be tested. */
#ifndef LAB_TESTING_PARTIAL_CHECK_H
#define LAB_TESTING_PARTIAL_CHECK_H

#include "conf/settings.h"

/* Asks its test points, or about a harmless item if it has none, on a loop of its own, and waits.
 * Appends what it saw to notes, as lines that end in LF and are safe for a terminal; a line that
 * starts with "warning: " is one. If it is not fit, the last line says why. Needs no store. */
bool partial_check(const struct product *product, GString *notes);

#endif
