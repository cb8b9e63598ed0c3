/* review_card.h - one mail on the screen, in a form in which nothing can act or be clicked. */
#ifndef CLI_REVIEW_CARD_H
#define CLI_REVIEW_CARD_H

#include "lab/labels/labels.h"
#include "lab/reading/explain.h"

/* The mail's label, the verdicts, its main headers and, unless whole, the start of its text.
 * The caller frees the result. */
char *review_card(const mail_view_t *mail, const struct doubt *doubt, bool whole);

#endif
