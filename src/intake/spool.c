/* spool.c - only this process reads the file, so its structs are written as they are. */
#include "intake/spool.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/pack.h"

struct spool {
    FILE *file;
    uint64_t count;
};

struct spooled {
    struct arrival arrival;
    struct sighting sighting;
    size_t len; /* of the texts and the content, which follow */
};

static bool fail_spool(GError **error)
{
    return fail(error, "cannot keep mail in %s: %s", g_get_tmp_dir(), g_strerror(errno));
}

spool_t *spool_new(GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("spamlab-XXXXXX", &path, error);

    if (fd < 0)
        return NULL;
    unlink(path);
    return g_memdup2(&(spool_t){ fdopen(fd, "w+b"), 0 }, sizeof(spool_t));
}

void spool_free(spool_t *spool)
{
    (void)fclose(spool->file);
    g_free(spool);
}

bool spool_add(spool_t *spool, const struct arrival *arrival, const struct sighting *sighting,
               GError **error)
{
    g_autoptr(GString) packed = g_string_new(NULL);

    pack_text(packed, arrival->source);
    pack_text(packed, arrival->from_line);
    pack_span(packed, arrival->content);
    spool->count++;

    struct spooled head = { *arrival, *sighting, packed->len };

    return (fwrite(&head, sizeof head, 1, spool->file) == 1 &&
            fwrite(packed->str, packed->len, 1, spool->file) == 1) ||
           fail_spool(error);
}

bool spool_import(spool_t *spool, importer_t *importer, GError **error)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    struct spooled head;

    if (fseek(spool->file, 0, SEEK_SET) != 0)
        return fail_spool(error);
    for (uint64_t i = 0; i < spool->count; i++) {
        if (fread(&head, sizeof head, 1, spool->file) != 1 ||
            fread(g_string_set_size(packed, head.len)->str, head.len, 1, spool->file) != 1)
            return fail_spool(error);

        struct unpack in = { .rest = span_of_string(packed) };

        head.arrival.source = unpack_text(&in);
        head.arrival.from_line = unpack_text(&in);
        head.arrival.content = unpack_span(&in);
        if (!importer_add(importer, &head.arrival, &head.sighting, error))
            return false;
    }
    return true;
}
