/* stamp_fields.c - the names of the fields of a Received template. */
#include "conf/stamp_fields.h"

#include <glib.h>
#include <string.h>

const char *const stamp_field_words[] = {
    "{rdns}",     "{client}", "{helo}",   "{ip}",        "{ip_literal}", "{hostname}", "{software}",
    "{protocol}", "{id}",     "{sender}", "{recipient}", "{date}",       NULL,
};

int stamp_field_at(const char *text)
{
    for (int field = 0; *text == '{' && field < STAMP_FIELD_COUNT; field++)
        if (!g_ascii_strncasecmp(text, stamp_field_words[field], strlen(stamp_field_words[field])))
            return field;
    return -1;
}
