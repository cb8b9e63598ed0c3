#include "base/smtp_options.h"

const char *const smtp_step_words[] = {
    "connect",  "greeting", "helo", "starttls", "auth",        "xclient",
    "xforward", "mail",     "rcpt", "data",     "end_of_data", NULL,
};

const char *const smtp_tls_words[] = { "none", "optional", "required", "implicit", NULL };

const char *const smtp_tell_words[] = {
    "none", "xclient", "xforward", "proxy-v1", "proxy-v2", NULL,
};
