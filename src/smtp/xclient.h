/* xclient.h - an origin as the attributes of Postfix's XCLIENT and XFORWARD commands. */
#ifndef SMTP_XCLIENT_H
#define SMTP_XCLIENT_H

#include "base/origin.h"

/* The lines, without CRLF, that tell origin by the attributes among the offered words. ADDR is in
 * the last, since it may end the right to send more. The caller frees them with g_strfreev. */
char **xclient_commands(const char *verb, const char *offered, const struct origin *origin);

/* What a trusted peer has said so far; starts as all zeros. */
struct told_origin {
    struct origin origin;
    bool has_address; /* even if it was "unavailable" */
    bool has_helo;
};

/* Adds the attributes of one command, or is false and changes nothing. */
bool xclient_parse(const char *attributes, struct told_origin *told);

#endif
