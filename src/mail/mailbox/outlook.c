/* outlook.c - runs the converters, without a shell, in a folder of their own. */
#include "mail/mailbox/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "mail/header.h"
#include "mail/scan.h"

/* What msgconvert does, without the module that only its mbox output needs. */
static const char msg_script[] =
    "use Email::Outlook::Message; my ($in, $out) = @ARGV;"
    "my $mail = Email::Outlook::Message->new($in)->to_email_mime->as_string;"
    "open(my $file, '>', $out) or die $!; print $file $mail; close($file) or die $!;";

enum {
    BOUNDARIES_MAX = 100,
    BOUNDARY_MIN_BYTES = 12,
    OPEN_FOLDERS_MAX = 16,
    SWEEPS_MAX = 20,

    /* MS-PST 2.2.2.6: wVer, and ibFileEof in the ANSI and the Unicode format. */
    PST_VERSION_AT = 10,
    PST_FIRST_UNICODE_VERSION = 21,
    PST_ANSI_SIZE_AT = 168,
    PST_UNICODE_SIZE_AT = 184,
};

uint64_t pst_stated_size(struct span start)
{
    bool is_unicode = (uint8_t)span_at(start, PST_VERSION_AT) >= PST_FIRST_UNICODE_VERSION;
    size_t at = is_unicode ? PST_UNICODE_SIZE_AT : PST_ANSI_SIZE_AT;
    uint64_t size = 0;

    for (size_t i = is_unicode ? 8 : 4; i-- > 0;)
        size = size << 8 | (uint8_t)span_at(start, at + i);
    return size;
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

static void end_with_parent(G_GNUC_UNUSED void *unused)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Adds the names of the folders under path that have a file. */
static void find_mail_folders(const char *path, GHashTable *names)
{
    g_autoptr(file_walk_t) walk = file_walk_new(path);

    for (struct found_file file; file_walk_next(walk, &file);) {
        g_autofree char *folder = g_path_get_dirname(file.path);

        if (!file.is_folder)
            g_hash_table_add(names, g_path_get_basename(folder));
    }
}

/* readpst ends each folder with a line: "Inbox" - 7 items done, 1 items skipped. */
static void count_skipped(conversion_t *conversion, const char *report)
{
    g_autoptr(GHashTable) with_mail = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    find_mail_folders(conversion->output, with_mail);
    for (struct span rest = span_of(report); rest.len > 0;) {
        struct span line = span_trim(span_take_line(&rest));

        if (!span_skip(&line, "\"") || !span_ends(line, " items skipped."))
            continue;

        g_autofree char *name = span_dup(span_head(line, span_find(line, "\" - ")));
        uint64_t count = g_ascii_strtoull(span_after_last(line, ',').data, NULL, 10);
        bool is_loss = g_hash_table_contains(with_mail, name) && folder_role(name) < FOLDER_OWN;

        *(is_loss ? &conversion->unread_items : &conversion->other_items) += count;
    }
}

static bool run_converter(conversion_t *conversion, bool is_pst, const char *input, GError **error)
{
    const char *output = conversion->output;
    const char *const readpst[] = { "readpst", "-j", "0",  "-e",   "-b",  "-8",
                                    "-t",      "e",  "-o", output, input, NULL };
    const char *const perl[] = { "perl", "-e", msg_script, "--", input, output, NULL };
    const char *const *argv = is_pst ? readpst : perl;
    const char *name = is_pst ? "readpst" : "msgconvert";
    g_autofree char *program = g_find_program_in_path(name);
    g_autofree char *report = NULL, *said = NULL;
    int status;

    if (!program)
        return fail(error, "an Outlook file needs %s; install the package %s", name,
                    is_pst ? "pst-utils" : "libemail-outlook-message-perl");
    if (is_pst && g_mkdir_with_parents(output, 0700) != 0)
        return fail(error, "cannot make %s: %s", output, g_strerror(errno));
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, end_with_parent, NULL,
                      &report, &said, &status, error))
        return false;
    if (is_pst)
        count_skipped(conversion, report);
    return status == 0 ||
           fail(error, "%s cannot read it%s%.200s", name, *said ? ": " : "", g_strchomp(said));
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

/* Runs in a child, out of reach of the terminal's signals. The lifeline closes however the parent
 * ends; the converter may then write for a moment longer. */
static void sweep(const char *folder, int lifeline)
{
    char byte;

    setsid();
    (void)signal(SIGTERM, SIG_IGN);
    while (read(lifeline, &byte, 1) < 0 && errno == EINTR)
        continue;
    for (int i = 0; i < SWEEPS_MAX && access(folder, F_OK) == 0; i++)
        if (nftw(folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS) != 0)
            g_usleep(50 * MILLISECOND);
    _exit(0);
}

static conversion_t *conversion_new(GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("spamlab-XXXXXX", error);
    int ends[2] = { -1, -1 };

    if (!folder)
        return NULL;

    pid_t sweeper = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (sweeper == 0) {
        close(ends[1]);
        sweep(folder, ends[0]);
    }
    if (sweeper < 0)
        fail(error, "cannot start a process: %s", g_strerror(errno));
    close(ends[0]);
    if (sweeper < 0) {
        close(ends[1]);
        rmdir(folder);
        return NULL;
    }

    conversion_t *conversion = g_new(conversion_t, 1);

    *conversion = (conversion_t){ g_build_filename(folder, "out", NULL), .sweeper = sweeper,
                                  .lifeline = ends[1] };
    conversion->folder = g_steal_pointer(&folder);
    return conversion;
}

conversion_t *outlook_convert(bool is_pst, const char *path, mbox_read_fn *read, void *source,
                              GError **error)
{
    g_autoptr(conversion_t) conversion = conversion_new(error);

    if (!conversion)
        return NULL;

    g_autofree char *input = path ? g_canonicalize_filename(path, NULL)
                                  : g_build_filename(conversion->folder, "in", NULL);

    if (path || spool(input, read, source, error))
        run_converter(conversion, is_pst, input, error);
    if (g_file_test(conversion->output, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&conversion);
    if (!*error)
        fail(error, "msgconvert found no mail in it");
    return NULL;
}

void conversion_free(conversion_t *conversion)
{
    close(conversion->lifeline);
    waitpid(conversion->sweeper, NULL, 0);
    g_free(conversion->folder);
    g_free(conversion->output);
    g_free(conversion);
}

bool outlook_is_hidden_item(struct span mail)
{
    static const char *const of_mail[] = { "Received",   "To",      "Cc", "Date",
                                           "Message-ID", "Subject", NULL };

    for (struct field field; header_next(&mail, &field);)
        if (span_listed(field.name, of_mail) && field.value.len > 0)
            return false;
    return true;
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
