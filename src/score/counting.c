/* counting.c - finds the ruling on a trial. */
#include "score/counting.h"

#include <stdlib.h>

bool outage_holds(const struct scope_product *product, usec_t moment)
{
    for (guint i = 0; i < product->outages->len; i++) {
        const struct outage *outage = product->outages->pdata[i];

        if (outage->from <= moment && moment < outage->to)
            return true;
    }
    return false;
}

static int by_mail(const void *key, const void *member)
{
    mail_id a = *(const mail_id *)key, b = (*(const struct correction *const *)member)->mail;

    return (a > b) - (a < b);
}

const struct correction *correction_for(const struct scope_product *product, mail_id mail)
{
    const GPtrArray *corrections = product->corrections;

    if (corrections->len == 0)
        return NULL; /* bsearch must not be given the null pointer of an empty array */

    void **found = bsearch(&mail, corrections->pdata, corrections->len, sizeof(void *), by_mail);

    return found ? *found : NULL;
}
