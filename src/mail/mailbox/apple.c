/* apple.c - Apple Mail keeps the attachments of Messages/7.partial.emlx in Attachments/7/PART/. */
#include "mail/mailbox/formats.h"

#include <stdlib.h>

#include "mail/header.h"
#include "mail/mailbox/mailbox.h"
#include "mail/mime.h"
#include "mail/scan.h"

struct filling {
    GPtrArray *files; /* in the order of their parts */
    guint next;
    GString *out;
    const char *copied; /* how far the mail is in out */
};

/* Parts are numbered as in IMAP: 2, 2.1, 10. */
static int by_part(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static GPtrArray *attachments_beside(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    g_autofree char *folder = g_strdup_printf("%.*s../Attachments/%.*s", (int)(name - path), path,
                                              (int)strcspn(name, "."), name);
    g_autoptr(file_walk_t) walk = file_walk_new(folder);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    uint64_t total = 0;

    for (struct found_file file; file_walk_next(walk, &file);)
        if (!file.problem && !file.is_folder && (total += file.size) <= MAILBOX_MAX_SIZE)
            g_ptr_array_add(files, g_strdup(file.path));
    g_ptr_array_sort(files, by_part);
    return files;
}

static void append_encoded(GString *out, enum transfer transfer, struct span content)
{
    if (transfer == TRANSFER_BASE64 && content.len > 0) {
        base64_append(out, content, "\n");
        g_string_append_c(out, '\n');
        return;
    }
    /* In quoted-printable, only the equals sign would be misread. */
    for (size_t i = 0; i < content.len; i++)
        if (transfer == TRANSFER_QUOTED && content.data[i] == '=')
            g_string_append(out, "=3D");
        else
            g_string_append_c(out, content.data[i]);
}

static bool fill_part(const struct mime_part *part, void *context)
{
    struct filling *filling = context;
    g_autofree char *content = NULL;
    gsize len;

    if (part->kind == MIME_CONTAINER || span_trim(part->body).len > 0 ||
        !header_find(part->header, "X-Apple-Content-Length").data)
        return true;
    if (filling->next == filling->files->len ||
        !g_file_get_contents(filling->files->pdata[filling->next++], &content, &len, NULL))
        return false;

    struct span header = span_trim(part->header);

    span_append(filling->out, span_between(filling->copied, span_end(header)));
    g_string_append(filling->out, "\n\n");
    append_encoded(filling->out, part->transfer, (struct span){ content, len });
    filling->copied = span_end(header);
    return true;
}

GString *apple_with_attachments(struct span mail, const char *path)
{
    g_autoptr(GPtrArray) files = attachments_beside(path);
    g_autoptr(GString) out = g_string_new(NULL);
    struct filling filling = { files, 0, out, mail.data };

    /* With a file too many or too few, none can be matched to its part. */
    if (!mime_walk(mail, &(struct mime_budget){ 0 }, fill_part, &filling) ||
        filling.next < files->len)
        return NULL;
    span_append(out, span_between(filling.copied, span_end(mail)));
    return g_steal_pointer(&out);
}
