/* mail_export.h - stored mail written out as a mailbox, with its labels, to be imported again. */
#ifndef LAB_READING_MAIL_EXPORT_H
#define LAB_READING_MAIL_EXPORT_H

#include <stdio.h>

#include "lab/reading/selection.h"

enum mailbox_format {
    EXPORT_MBOX,
    EXPORT_MAILDIR,
};

struct export_request {
    const struct search *search;
    enum mailbox_format format;
    const char *path; /* or NULL, for an mbox on stream */
    FILE *stream;
    const char *labels; /* a file for import --labels, or NULL */
};

/* Overwrites nothing, and leaves its files whole or absent. Shows progress. */
bool lab_export_mail(lab_t *lab, const struct export_request *request, uint64_t *written,
                     uint64_t *pruned, GError **error);

#endif
