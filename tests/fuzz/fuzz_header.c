/* fuzz_header.c - fields, encoded words, addresses and traits. */
#include "../lib/fuzz.h"

#include "mail/header.h"
#include "mail/traits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span mail = { (const char *)data, size };
    g_autofree char *sender = mail_default_sender(mail);
    g_autofree char *recipient = mail_default_recipient(mail);
    g_autofree char *subject = mail_subject(mail);
    g_autofree char *decoded = header_decode(mail);

    g_assert(!strpbrk(sender, "\r\n") && !strpbrk(recipient, "\r\n") && !strpbrk(decoded, "\r\n"));
    g_assert(g_utf8_validate(subject, -1, NULL) && g_utf8_validate(decoded, -1, NULL));
    g_assert(mail_arrival(mail) >= 0);
    g_assert(sender_likeness(sender, &(struct ip){ 0 }) != 0);
    mail_subscription(mail);
    mail_claims_domain(mail, sender, "lab.test");
    return 0;
}
