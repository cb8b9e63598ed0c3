/* publish.h - putting the lab's public site into a folder. */
#ifndef LAB_OFFICIAL_PUBLISH_H
#define LAB_OFFICIAL_PUBLISH_H

#include "lab/lab.h"

/* The folder must be new, empty, or an untouched earlier site. It ends up whole, or as it was. */
bool lab_publish(lab_t *lab, const char *folder, document_t *result, GError **error);

#endif
