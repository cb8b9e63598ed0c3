/* fuzz_archive.c - any file is safe to unpack, and whatever it gives has a folder. */
#include "../lib/fuzz.h"

#include "mail/mailbox/mailbox.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALL_LIMIT = 2000
};

static bool check_mail(const struct source_mail *mail, G_GNUC_UNUSED void *context,
                       G_GNUC_UNUSED GError **error)
{
    g_assert(mail->is_row || mail->bytes.len <= SMALL_LIMIT);
    g_assert(mail->folder.mailbox_len <= strlen(mail->folder.title));
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("archive", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    struct source_reader reader = { check_mail, .max_size = SMALL_LIMIT };
    ssize_t written = write(fd, data, size);

    g_assert(written == (ssize_t)size);
    g_setenv("PATH", "/nonexistent", true); /* Outlook's converters are not under test */
    mailbox_read(path, &reader, NULL);
    close(fd);
    return 0;
}
