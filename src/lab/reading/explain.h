/* explain.h - all the evidence on one mail. */
#ifndef LAB_READING_EXPLAIN_H
#define LAB_READING_EXPLAIN_H

#include "lab/lab.h"
#include "page/page.h"

struct explain_request {
    const char *mail; /* its id as typed, or NULL for the returns that matched no trial */
    const char *run;  /* NULL for the one created last */
    bool whole;       /* all that came back, not only its new headers */
};

/* Puts the explanation on the page. */
bool lab_explain(lab_t *lab, const struct explain_request *request, page_t *page, GError **error);

/* The mail's bytes as they were sent to the product or, if that is NULL, as they are stored. Sets
 * *pruned if only the header is left. The caller frees the result. */
GBytes *lab_mail_bytes(lab_t *lab, const struct explain_request *request, const char *product,
                       bool *pruned, GError **error);

#endif
