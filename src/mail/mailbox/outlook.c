/* outlook.c - runs the converters, without a shell, in a folder of their own. */
#include "mail/mailbox/formats.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

#include "base/error.h"
#include "mail/scan.h"

enum {
    BOUNDARIES_MAX = 100,
    BOUNDARY_MIN_BYTES = 12,
    OPEN_FOLDERS_MAX = 16,
};

struct conversion {
    char *folder, *output;
};

enum outlook_format outlook_format_of(struct span start, const char *name)
{
    if (span_starts(start, "!BDN"))
        return OUTLOOK_PST;
    /* Word and Excel once used the same container. */
    return span_starts(start, "\xd0\xcf\x11\xe0") && span_contains(span_of(name), ".msg")
               ? OUTLOOK_MSG
               : OUTLOOK_NONE;
}

/* Neither program can read a pipe. */
static bool spool(const char *path, mbox_read_fn *read, void *source, GError **error)
{
    FILE *file = fopen(path, "wbe");
    char block[BUFSIZ];
    ssize_t got = 0;

    while (file && (got = read(source, block, sizeof block)) > 0 &&
           fwrite(block, (size_t)got, 1, file) == 1)
        continue;
    return (file && fclose(file) == 0 && got == 0) ||
           fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

static bool run_converter(enum outlook_format format, const char *input, const char *output,
                          GError **error)
{
    const char *const readpst[] = { "readpst", "-q", "-j", "0",    "-e",  "-b", "-8",
                                    "-t",      "e",  "-o", output, input, NULL };
    const char *const msgconvert[] = { "msgconvert", "--outfile", output, input, NULL };
    const char *const *argv = format == OUTLOOK_PST ? readpst : msgconvert;
    g_autofree char *program = g_find_program_in_path(*argv);
    g_autofree char *said = NULL;
    int status;

    if (!program)
        return fail(error, "an Outlook file needs %s; install the package %s", *argv,
                    format == OUTLOOK_PST ? "pst-utils" : "libemail-outlook-message-perl");
    if (format == OUTLOOK_PST && g_mkdir_with_parents(output, 0700) != 0)
        return fail(error, "cannot make %s: %s", output, g_strerror(errno));
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                      NULL, NULL, NULL, &said, &status, error))
        return false;
    return status == 0 ||
           fail(error, "%s cannot read it%s%.200s", *argv, *said ? ": " : "", g_strchomp(said));
}

conversion_t *outlook_convert(enum outlook_format format, const char *path, mbox_read_fn *read,
                              void *source, GError **error)
{
    char *folder = g_dir_make_tmp("spamlab-XXXXXX", error);

    if (!folder)
        return NULL;

    g_autoptr(conversion_t) conversion = g_new(conversion_t, 1);
    g_autofree char *input =
        path ? g_canonicalize_filename(path, NULL) : g_build_filename(folder, "in", NULL);

    *conversion = (conversion_t){ folder, g_build_filename(folder, "out", NULL) };
    if (path || spool(input, read, source, error))
        run_converter(format, input, conversion->output, error);
    return g_file_test(conversion->output, G_FILE_TEST_EXISTS) ? g_steal_pointer(&conversion)
                                                               : NULL;
}

const char *conversion_output(const conversion_t *conversion)
{
    return conversion->output;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

void conversion_free(conversion_t *conversion)
{
    nftw(conversion->folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
    g_free(conversion->folder);
    g_free(conversion->output);
    g_free(conversion);
}

GString *outlook_steady_boundaries(struct span mail)
{
    GString *steady = g_string_new_len(mail.data, (gssize)mail.len);

    for (unsigned i = 1; i <= BOUNDARIES_MAX && span_contains(mail, "boundary="); i++) {
        span_take(&mail, span_find(mail, "boundary=") + strlen("boundary="));
        span_skip(&mail, "\"");

        g_autofree char *old = span_dup(span_head(mail, span_count_until(mail, "\"; \r\n")));
        g_autofree char *fixed = g_strdup_printf("part-%03u.rebuilt", i);

        if (strlen(old) >= BOUNDARY_MIN_BYTES)
            g_string_replace(steady, old, fixed, 0);
    }
    return steady;
}
