/* stamp_fields.h - the {fields} of a template for the lab's Received header. */
#ifndef CONF_STAMP_FIELDS_H
#define CONF_STAMP_FIELDS_H

enum stamp_field {
    STAMP_RDNS,
    STAMP_CLIENT,
    STAMP_HELO,
    STAMP_IP,
    STAMP_IP_LITERAL,
    STAMP_HOSTNAME,
    STAMP_SOFTWARE,
    STAMP_PROTOCOL,
    STAMP_ID,
    STAMP_SENDER,
    STAMP_RECIPIENT,
    STAMP_DATE,
    STAMP_FIELD_COUNT
};

/* With their braces; indexed by the enum, and ended by NULL. */
extern const char *const stamp_field_words[];

/* The field that text starts with, or -1. */
int stamp_field_at(const char *text);

#endif
