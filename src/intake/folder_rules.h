/* folder_rules.h - what --folder PATTERN=CATEGORY|skip says of a folder. */
#ifndef INTAKE_FOLDER_RULES_H
#define INTAKE_FOLDER_RULES_H

#include "base/error.h"
#include "mail/mailbox/source.h"

struct folder_rule {
    char *pattern;
    unsigned categories; /* 0 skips the folder */
    bool is_used;
};

/* Of struct folder_rule. typed ends with NULL, or is NULL. */
GArray *folder_rules_parse(const char *const *typed, GError **error);

/* The first that fits, or NULL. A pattern fits the whole title, or its end after a slash. */
const struct folder_rule *folder_rule_for(GArray *rules, const char *title, enum folder_role role);

#endif
