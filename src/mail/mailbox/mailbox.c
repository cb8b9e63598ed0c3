/* mailbox.c - opens each file through libarchive, and names what it must skip. */
#include "mail/mailbox/mailbox.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/log.h"
#include "mail/header.h"
#include "mail/mailbox/formats.h"
#include "mail/scan.h"

#define EXPANSION_ALLOWANCE (UINT64_C(4) << 30)

enum {
    BLOCK_BYTES = 64 << 10
};

/* One path that the user gave. */
struct reading {
    struct source_reader *reader;
    GError **error;
    bool stopped;
    size_t root_len; /* of the names below: what follows it is the path inside the source */
    char *root_name; /* of the folder that the path names */
    enum folder_role root_role;

    char *folder_path, *folder_title; /* the last that was asked about */
    enum folder_role folder_role;
};

/* A file on disk, which may be an archive. */
struct disk_file {
    int fd;
    struct archive *archive;
    gzFile gzip; /* or NULL */
    char *gzip_block;
    const char *gzip_failure;
    uint64_t size, done_before, expanded;
    bool rebuilt;
};

/* The file's bytes, or a member's, once they are decompressed. */
struct stream {
    struct reading *reading;
    struct disk_file *file;
    struct archive *archive;
    const char *name;
    bool in_maildir;
    unsigned depth;

    char *block;       /* of BLOCK_BYTES */
    struct span ahead; /* of block: read, and not yet given */
    const char *failure;
};

static void skip_unreadable(const struct reading *reading, const char *name, const char *problem)
{
    log_warning("skipped %s: %s", name, problem);
    reading->reader->counts.unreadable++;
}

static void skip_not_mail(const struct stream *stream, const char *problem)
{
    log_warning("skipped %s: %s", stream->name, problem);
    stream->reading->reader->counts.not_mail++;
}

static const char *archive_problem(struct archive *archive)
{
    const char *problem = archive_error_string(archive);

    /* The second is how liblzma says it. */
    if (span_contains(span_of(problem), "truncated") ||
        span_contains(span_of(problem), "No progress"))
        return "it is cut short";
    if (span_contains(span_of(problem), "seek"))
        return "a 7z archive can be read only as a file of its own";
    return problem ? problem : "it is cut short or damaged";
}

static uint64_t bytes_read(const struct disk_file *file)
{
    return (uint64_t)(file->gzip ? gzoffset(file->gzip) : archive_filter_bytes(file->archive, -1));
}

static bool expands_too_far(const struct disk_file *file, uint64_t more)
{
    return file->expanded + more >
           EXPANSION_ALLOWANCE + MAX(file->size, bytes_read(file)) * ARCHIVE_MAX_RATIO;
}

/* A mail program may be compacting an mbox, or delivering to it. */
static bool has_changed(const struct disk_file *file)
{
    struct stat now;

    return file->size > 0 && fstat(file->fd, &now) == 0 && (uint64_t)now.st_size != file->size;
}

static ssize_t read_stream(void *source, char *buffer, size_t size)
{
    struct stream *stream = source;
    struct disk_file *file = stream->file;

    if (stream->ahead.len > 0) {
        struct span part = span_take(&stream->ahead, size);

        memmove(buffer, part.data, part.len);
        return (ssize_t)part.len;
    }

    la_ssize_t got = stream->failure ? -1 : archive_read_data(stream->archive, buffer, size);

    file->expanded += (uint64_t)MAX(got, 0);
    stream->reading->reader->counts.done = file->done_before + MIN(bytes_read(file), file->size);
    if (got < 0 && !stream->failure)
        stream->failure = archive_problem(stream->archive);
    else if (got == 0 && stream->depth == 0 && file->gzip_failure)
        stream->failure = file->gzip_failure;
    else if (got == 0 && stream->depth == 0 && has_changed(file))
        stream->failure = "it changed while it was read";
    else if (expands_too_far(file, 0))
        stream->failure = "it expands past the size limit";
    return stream->failure ? -1 : got;
}

/* The folder that len bytes of a name lead to. It lasts until the next call. */
static struct source_folder folder_of(struct reading *reading, const char *name, size_t len)
{
    g_autofree char *path = span_dup(span_after((struct span){ name, len }, reading->root_len));

    if (g_strcmp0(path, reading->folder_path) != 0) {
        g_autofree char *whole = g_strconcat(reading->root_name, "/", path, NULL);
        g_free(reading->folder_title);
        g_free(reading->folder_path);
        reading->folder_title = folder_title(path);
        reading->folder_role = folder_role(whole);
        reading->folder_path = g_steal_pointer(&path);
    }
    return (struct source_folder){ reading->folder_title, reading->folder_role,
                                   reading->folder_role <= reading->root_role };
}

static void tell_of_folder(struct reading *reading, const char *name)
{
    struct source_folder folder = folder_of(reading, name, strlen(name));

    if (reading->reader->folder && folder.role == FOLDER_JUNK)
        reading->reader->folder(&folder, reading->reader->context);
}

/* A Maildir file's flags follow ":2,", or another sign where the file system forbids the colon. */
static bool has_maildir_flag(const struct stream *stream, char flag)
{
    const char *flags = g_strrstr(stream->name, "2,");

    return stream->in_maildir && flags && flags > stream->name && strchr(":;!", flags[-1]) &&
           strchr(flags, flag);
}

/* readpst also writes out Outlook's hidden items, as mails that nobody sent to anybody. */
static bool is_outlook_item(struct span header)
{
    static const char *const of_mail[] = { "Received", "To", "Cc", "Date", "Message-ID", NULL };

    for (struct field field; header_next(&header, &field);)
        if (span_listed(field.name, of_mail))
            return false;
    return header_find(header, "Subject").len == 0;
}

static const char *base_name(const struct stream *stream)
{
    const char *slash = strrchr(stream->name, '/');

    return slash ? slash + 1 : stream->name;
}

/* A corpus often keeps each mail in a numbered file of its own, with a From line on top. */
static bool is_mbox(const struct stream *stream, const struct mbox_entry *entry)
{
    struct span name = span_of(stream->name);

    if (entry->from_line.len == 0 || stream->in_maildir || span_ends(name, ".eml"))
        return false;
    return entry->position > 0 || span_ends(name, ".mbox") ||
           folder_role(base_name(stream)) != FOLDER_PLAIN ||
           !strpbrk(base_name(stream), G_CSET_DIGITS ".");
}

static void give_mail(const struct stream *stream, const struct mbox_entry *entry, const char *name)
{
    struct reading *reading = stream->reading;
    struct span header = header_within_limit(header_section(entry->bytes));
    struct span path = span_of(stream->name);
    bool is_folder = is_mbox(stream, entry);
    g_autofree char *label = folder_by_gmail_labels(header);
    g_autoptr(GString) steady =
        stream->file->rebuilt ? outlook_steady_boundaries(entry->bytes) : NULL;
    struct source_mail mail = {
        name,
        steady ? span_of_string(steady) : entry->bytes,
        entry->from_line,
        folder_of(reading, path.data,
                  is_folder ? path.len : path.len - span_after_last(path, '/').len),
        .deleted = entry->deleted || has_maildir_flag(stream, 'T') || header_says_deleted(header),
        .rebuilt = stream->file->rebuilt || span_ends(path, ".partial.emlx"),
    };

    if (stream->file->rebuilt && is_outlook_item(header))
        return;
    /* spam.eml is a mail, and no folder. */
    if (!is_folder && path.len == reading->root_len)
        mail.folder.role = FOLDER_PLAIN;
    if (label && folder_role(label) > mail.folder.role)
        mail.folder = (struct source_folder){ label, folder_role(label), false };
    reading->reader->counts.mails++;
    reading->stopped = !reading->reader->mail(&mail, reading->reader->context, reading->error);
}

static void read_mails(struct stream *stream)
{
    struct source_reader *reader = stream->reading->reader;
    struct mbox *mbox = mbox_new(read_stream, stream, reader->max_size, stream->in_maildir);
    g_autoptr(GString) name = g_string_new(NULL);
    struct mbox_entry entry;

    for (enum mbox_status status;
         !stream->reading->stopped && (status = mbox_next(mbox, &entry)) != MBOX_END;) {
        g_string_assign(name, stream->name);
        if (entry.position > 0)
            g_string_append_printf(name, ":%" PRIu64, entry.position);
        if (status == MBOX_MAIL) {
            give_mail(stream, &entry, name->str);
        } else if (status == MBOX_TOO_BIG) {
            log_warning("skipped %s: the mail is over the size limit of %zu bytes", name->str,
                        reader->max_size);
            reader->counts.too_big++;
        } else if (status == MBOX_FAILED) {
            log_warning("skipped the rest of %s: %s", stream->name,
                        stream->failure ? stream->failure : "it is cut short");
            reader->counts.unreadable++;
        } else {
            skip_not_mail(stream, status == MBOX_UTF16
                                      ? "it is UTF-16, which mail never is; save it as UTF-8"
                                      : "it is not mail");
        }
    }
    mbox_free(mbox);
}

static void read_tree(struct reading *reading, const char *path, const char *shown_as,
                      bool rebuilt);

static void read_outlook(struct stream *stream, enum outlook_format format)
{
    g_autoptr(GError) error = NULL;
    bool is_plain = stream->depth == 0 && stream->file->size > 0 && !stream->file->gzip &&
                    archive_filter_count(stream->archive) == 1;
    g_autoptr(conversion_t) conversion =
        outlook_convert(format, is_plain ? stream->name : NULL, read_stream, stream, &error);

    if (error)
        skip_unreadable(stream->reading, stream->name,
                        stream->failure ? stream->failure : error->message);
    if (conversion)
        read_tree(stream->reading, conversion_output(conversion), stream->name, true);
}

static void read_content(struct stream *stream)
{
    ssize_t got = read_stream(stream, stream->block, BLOCK_BYTES);

    stream->ahead = (struct span){ stream->block, (size_t)MAX(got, 0) };

    enum outlook_format format =
        stream->file->rebuilt ? OUTLOOK_NONE : outlook_format_of(stream->ahead, stream->name);

    if (format != OUTLOOK_NONE)
        read_outlook(stream, format);
    else
        read_mails(stream);
}

static struct archive *archive_new(void)
{
    struct archive *archive = archive_read_new();

    /* Not all that libarchive knows: it would take a mail with uuencoded text for an archive. */
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_lzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_filter_compress(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_7zip(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    return archive;
}

static la_ssize_t read_outer(struct archive *inner, void *outer, const void **block)
{
    struct stream *stream = outer;
    ssize_t got = read_stream(stream, stream->block, BLOCK_BYTES);

    if (got < 0)
        archive_set_error(inner, EIO, "%s", stream->failure);
    *block = stream->block;
    return got;
}

static void read_archive(struct stream *stream, int opened);

/* Returns false if the rest of the archive is lost with it. */
static bool read_member(const struct stream *outer, struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "?";
    g_autofree char *name =
        g_build_path("/", outer->name, path + (g_str_has_prefix(path, "./") ? 2 : 0), NULL);
    enum file_kind kind = file_kind_by_path(path);
    struct reading *reading = outer->reading;

    if (archive_entry_filetype(entry) == AE_IFDIR)
        tell_of_folder(reading, name);
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) ||
        kind == FILE_OF_THE_STORE)
        return true;
    if (archive_entry_is_encrypted(entry)) {
        skip_unreadable(reading, name, "it is encrypted");
        return true;
    }
    if (expands_too_far(outer->file, (uint64_t)archive_entry_size(entry))) {
        skip_unreadable(reading, name, "it expands past the size limit, and ends the archive");
        return false;
    }

    g_autofree char *blocks = g_malloc(2 * (size_t)BLOCK_BYTES);
    struct stream packed = {
        reading, outer->file, outer->archive, name, .depth = outer->depth + 1, .block = blocks
    };
    struct stream member = { reading,
                             outer->file,
                             archive_new(),
                             name,
                             kind == FILE_IN_MAILDIR,
                             outer->depth + 1,
                             .block = blocks + BLOCK_BYTES };

    read_archive(&member, archive_read_open(member.archive, &packed, NULL, read_outer, NULL));
    archive_read_free(member.archive);
    return !packed.failure || archive_format(outer->archive) == ARCHIVE_FORMAT_ZIP;
}

static bool has_entry(int status)
{
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

/* To libarchive, a file that is no archive is one of a single raw member. */
static void read_archive(struct stream *stream, int opened)
{
    struct archive_entry *entry = NULL;
    int status =
        opened == ARCHIVE_OK ? archive_read_next_header(stream->archive, &entry) : ARCHIVE_FATAL;
    int format = archive_format(stream->archive);

    if (status >= ARCHIVE_WARN &&
        (format == ARCHIVE_FORMAT_RAW || format == ARCHIVE_FORMAT_EMPTY)) {
        if (format == ARCHIVE_FORMAT_RAW)
            read_content(stream);
        else if (stream->depth == 0 && stream->file->gzip_failure)
            skip_unreadable(stream->reading, stream->name, stream->file->gzip_failure);
        else if (strchr(base_name(stream), '.'))
            skip_not_mail(stream, "it is not mail");
        else /* as Thunderbird keeps an empty folder */
            tell_of_folder(stream->reading, stream->name);
        return;
    }
    if (has_entry(status) && stream->depth == ARCHIVE_MAX_NESTING) {
        skip_unreadable(stream->reading, stream->name, "archives are nested past the limit of 3");
        return;
    }
    for (; has_entry(status); status = archive_read_next_header(stream->archive, &entry))
        if (!read_member(stream, entry) || stream->reading->stopped)
            return;
    if (status == ARCHIVE_EOF && stream->depth == 0 && stream->file->gzip_failure)
        skip_unreadable(stream->reading, stream->name, stream->file->gzip_failure);
    else if (status != ARCHIVE_EOF)
        skip_unreadable(stream->reading, stream->name,
                        archive_read_has_encrypted_entries(stream->archive) > 0
                            ? "it is encrypted"
                            : archive_problem(stream->archive));
}

/* A fault ends the data, and is told once all that came before it has been read. */
static la_ssize_t read_gzip(G_GNUC_UNUSED struct archive *archive, void *context,
                            const void **block)
{
    struct disk_file *file = context;
    int got = gzread(file->gzip, file->gzip_block, BLOCK_BYTES), code = Z_OK;

    if (got <= 0)
        gzerror(file->gzip, &code);
    if (code != Z_OK)
        file->gzip_failure =
            code == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is damaged";
    *block = file->gzip_block;
    return MAX(got, 0);
}

/* libarchive's own gzip ignores the checksum, and loses the last 64 KB of a file that is cut. */
static int open_archive(struct disk_file *file)
{
    char magic[2];

    if (pread(file->fd, magic, sizeof magic, 0) != sizeof magic ||
        memcmp(magic, "\x1f\x8b", sizeof magic) != 0 ||
        !(file->gzip = gzdopen(dup(file->fd), "rb")))
        return archive_read_open_fd(file->archive, file->fd, BLOCK_BYTES);
    file->gzip_block = g_malloc(BLOCK_BYTES);
    return archive_read_open(file->archive, file, NULL, read_gzip, NULL);
}

static void read_file(struct reading *reading, const struct found_file *found, const char *name,
                      bool rebuilt)
{
    struct source_counts *counts = &reading->reader->counts;
    struct disk_file file = { g_str_equal(found->path, "-")
                                  ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open(found->path, O_RDONLY | O_CLOEXEC),
                              .size = rebuilt ? 0 : found->size, .done_before = counts->done,
                              .rebuilt = rebuilt };

    if (file.fd < 0) {
        skip_unreadable(reading, name, g_strerror(errno));
    } else {
        g_autofree char *block = g_malloc(BLOCK_BYTES);
        struct stream stream = { reading,           &file,         archive_new(), name,
                                 found->in_maildir, .block = block };

        file.archive = stream.archive;
        read_archive(&stream, open_archive(&file));
        g_clear_pointer(&file.gzip, gzclose);
        g_free(file.gzip_block);
        archive_read_free(file.archive);
        close(file.fd);
    }
    counts->done = file.done_before + file.size;
}

static void read_tree(struct reading *reading, const char *path, const char *shown_as, bool rebuilt)
{
    struct file_walk *walk = file_walk_new(path);

    for (struct found_file found; !reading->stopped && file_walk_next(walk, &found);) {
        g_autofree char *name = g_strconcat(shown_as, found.path + strlen(path), NULL);

        if (found.problem)
            skip_unreadable(reading, name, found.problem);
        else if (found.is_folder)
            tell_of_folder(reading, name);
        else
            read_file(reading, &found, name, rebuilt);
    }
    file_walk_free(walk);
}

uint64_t mailbox_size(const char *path)
{
    struct file_walk *walk = file_walk_new(path);
    uint64_t total = 0;

    for (struct found_file file; file_walk_next(walk, &file);)
        total += file.size;
    file_walk_free(walk);
    return total;
}

/* The folder that the path itself names, as ~/Maildir/.Junk/cur does. Its parents say nothing. */
static char *name_of_root(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *parent = g_path_get_dirname(whole);

    return g_path_get_basename(
        g_str_has_suffix(whole, "/cur") || g_str_has_suffix(whole, "/new") ? parent : whole);
}

bool mailbox_read(const char *path, struct source_reader *reader, GError **error)
{
    g_autofree char *root_name = name_of_root(path);
    struct reading reading = { reader, error, .root_len = strlen(path), .root_name = root_name,
                               .root_role = folder_role(root_name) };

    read_tree(&reading, path, path, false);
    g_free(reading.folder_path);
    g_free(reading.folder_title);
    return !reading.stopped;
}
