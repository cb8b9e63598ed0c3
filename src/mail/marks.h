/* marks.h - what a filter added to a mail's header. */
#ifndef MAIL_MARKS_H
#define MAIL_MARKS_H

#include "conf/settings.h"

bool header_has_mark(struct span header, const struct header_condition *condition);

/* The decoded value of a field of returned that fits the condition and that the header as sent does
 * not account for, or NULL. The caller frees it. */
char *new_mark(struct span returned, struct span sent, const struct header_condition *condition);

#endif
