/* site.h - the public web site of a lab, made from its frozen public reports. */
#ifndef REPORT_SITE_SITE_H
#define REPORT_SITE_SITE_H

#include "conf/settings.h"
#include "store/store.h"

/* The file that lists all others, as sha256sum does. Whoever writes the site adds it. */
#define SITE_DIGESTS "site-digests.txt"

/* Gives each file's text, as a GString, by its name; there are no folders. The caller frees the
 * tree. NULL comes with an error, as when no period is closed. */
GTree *site_make(txn_t *txn, const settings_t *settings, GError **error);

#endif
