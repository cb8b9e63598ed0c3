/* sender.h - the SMTP client for a full product. */
#ifndef RELAY_SENDER_H
#define RELAY_SENDER_H

#include "conf/settings.h"
#include "smtp/sender.h"

/* Takes the password, if there is one, from the environment. An error names the product. */
struct smtp_sender *product_sender_new(struct event_base *base, const struct product *product,
                                       GError **error);

#endif
