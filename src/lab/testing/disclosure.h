/* disclosure.h - what a product is shown of the lab's mail, and who gets to see it. */
#ifndef LAB_TESTING_DISCLOSURE_H
#define LAB_TESTING_DISCLOSURE_H

#include "conf/settings.h"

/* One line, such as "sends each mail's sending IP to ...". The caller frees it. */
char *disclosure_of(const struct product *product);

#endif
