/* signature.h - who decided something, when and why. */
#ifndef STORE_SIGNATURE_H
#define STORE_SIGNATURE_H

#include "base/clock.h"
#include "base/pack.h"

/* All zeros is "not decided". */
struct signature {
    const char *who;
    usec_t when;
    const char *reason; /* or NULL */
};

/* "2026-03-09T14:05:00Z by anna: a known sender", safe for a terminal. The caller frees it. */
char *signature_format(const struct signature *signature);

/* For a decision that others will have to understand. */
bool signature_needs_reason(const struct signature *signature, GError **error);

#endif
