/* sketches.c - finds the campaigns of some mail, and does nothing else, so that this can be timed.
 *
 * usage: sketches LAB FILE, where a NUL ends each mail of FILE */
#include "mail/body.h"
#include "mail/scan.h"
#include "store/mail/catalogue.h"

#include <stdio.h>

static bool join_all(store_t *store, struct span mails, GError **error)
{
    char *none[] = { NULL };
    const struct links links = { .hosts = none, .files = none };
    mail_id mail = 0, campaigns = 0;

    while (mails.len > 0) {
        g_autoptr(txn_t) txn = store_write(store);
        mail_id end = mail + catalogue_batch(mail);

        do {
            struct sketch sketch =
                sketch_of(span_take(&mails, strnlen(mails.data, mails.len)), &links);

            span_take(&mails, MIN(mails.len, 1));
            mail++;
            campaigns += campaign_join(txn, mail, &sketch) == mail;
        } while (mails.len > 0 && mail < end);
        if (!txn_finish(txn, error))
            return false;
    }
    printf("%u mails, %u campaigns\n", mail, campaigns);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    if (argc != 3) {
        fputs("usage: sketches LAB FILE\n", stderr);
        return ERROR_USAGE;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(argv[2], FALSE, &error);
    g_autoptr(store_t) store = file ? store_open(argv[1], STORE_WRITE, &error) : NULL;

    if (store &&
        join_all(store,
                 (struct span){ g_mapped_file_get_contents(file), g_mapped_file_get_length(file) },
                 &error))
        return 0;
    fprintf(stderr, "sketches: %s\n", error->message);
    return ERROR_FAILED;
}
