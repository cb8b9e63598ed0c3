/* check.h - whether the settings are usable, and each product is fit to be tested. */
#ifndef LAB_TESTING_CHECK_H
#define LAB_TESTING_CHECK_H

#include "conf/settings.h"
#include "store/store.h"

struct check_request {
    char **products;    /* NULL for all */
    const char *sender; /* of the probe mails; NULL for robin@ and the lab's host name */
    usec_t wait;        /* for each reply and each return; 0 for the default */
    bool details;       /* add the dialogues, and the headers that a filter added */
    store_t *store;     /* the lab's, if this process has it open; else NULL */
};

struct check_result {
    const struct product *product;
    bool fit;
    GString *notes; /* lines that end in LF; if it is not fit, the last say why */
};

/* Stores nothing. Gives an array that owns its struct check_result, with the full products first.
 * A product that is not fit is no error. */
bool lab_check(settings_t *settings, const struct check_request *request, GPtrArray **results,
               GError **error);

/* One line, such as "sends each mail's sending IP to ...". The caller frees it. */
char *disclosure_of(const struct product *product);

#endif
