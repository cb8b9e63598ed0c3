/* spool.c - only this process reads the file, so its structs are written as they are. */
#include "intake/importer.h"

#include <errno.h>
#include <unistd.h>

#include "base/pack.h"

struct spooled {
    struct arrival arrival;
    struct sighting sighting;
    size_t len; /* of the texts and the content, which follow */
};

static bool fail_spool(GError **error)
{
    return fail(error, "cannot keep mail in %s: %s", g_get_tmp_dir(), g_strerror(errno));
}

static bool open_spool(FILE **spool, GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("spamlab-XXXXXX", &path, error);

    if (fd < 0)
        return false;
    unlink(path);
    *spool = fdopen(fd, "w+b");
    return true;
}

bool spool_add(FILE **spool, const struct arrival *arrival, const struct sighting *sighting,
               GError **error)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    if (!*spool && !open_spool(spool, error))
        return false;
    pack_text(packed, arrival->source);
    pack_text(packed, arrival->from_line);
    pack_span(packed, arrival->content);

    struct spooled head = { *arrival, *sighting, packed->len };

    return (fwrite(&head, sizeof head, 1, *spool) == 1 &&
            fwrite(packed->str, packed->len, 1, *spool) == 1) ||
           fail_spool(error);
}

bool spool_import(FILE *spool, importer_t *importer, GError **error)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    struct spooled head;

    if (fseek(spool, 0, SEEK_SET) != 0)
        return fail_spool(error);
    while (fread(&head, sizeof head, 1, spool) == 1) {
        if (fread(g_string_set_size(packed, head.len)->str, head.len, 1, spool) != 1)
            return fail_spool(error);

        struct unpack in = { .rest = span_of_string(packed) };

        head.arrival.source = unpack_text(&in);
        head.arrival.from_line = unpack_text(&in);
        head.arrival.content = unpack_span(&in);
        if (!importer_add(importer, &head.arrival, &head.sighting, error))
            return false;
    }
    return !ferror(spool) || fail_spool(error);
}
