/* extract.h - the sending IP and the links of each mail in some files, with no lab. */
#ifndef LAB_EXTRACT_H
#define LAB_EXTRACT_H

#include <glib.h>
#include <json.h>
#include <stdbool.h>

struct extract_request {
    char *const *paths;
    char *const *trusted; /* lists of networks, as typed; or NULL */
    bool shows_progress;

    /* Takes over what was found in each mail, in their order. False ends the work. */
    bool (*take)(json_object *found, GError **error);
};

bool lab_extract(const struct extract_request *request, GError **error);

#endif
