/* stream.c - zlib undoes gzip, whose checksum libarchive would ignore, and libarchive the rest. */
#include "mail/mailbox/stream.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mail/mailbox/mailbox.h"
#include "mail/scan.h"

#define EXPANSION_ALLOWANCE (UINT64_C(4) << 30)
#define CUT_SHORT "it is cut short"
#define BYTES(text)                                                                                \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    ZIP_END_BYTES = 22,
    ZIP_COUNT_AT = 10,
};

static const struct signature_row {
    size_t offset;
    struct span bytes;
    enum container container;
    const char *refusal;
} signatures[] = {
    { 0, BYTES("\x1f\x8b"), CONTAINER_GZIP, NULL },
    { 0, BYTES("\x1f\x9d"), CONTAINER_COMPRESSED, NULL },
    { 0, BYTES("BZh"), CONTAINER_COMPRESSED, NULL },
    { 0, BYTES("\xfd\x37zXZ"), CONTAINER_COMPRESSED, NULL },
    { 0, BYTES("LZIP"), CONTAINER_COMPRESSED, NULL },
    { 0, BYTES("\x28\xb5\x2f\xfd"), CONTAINER_COMPRESSED, NULL },
    { 1, BYTES("\x2a\x4d\x18"), CONTAINER_COMPRESSED, NULL }, /* zstd, by pzstd */
    { 0, BYTES("\x04\x22\x4d\x18"), CONTAINER_COMPRESSED, NULL },
    { 0, BYTES("\x02\x21\x4c\x18"), CONTAINER_COMPRESSED, NULL },
    { 0, BYTES("PK\3\4"), CONTAINER_ZIP, NULL },
    { 0, BYTES("PK\5\6"), CONTAINER_ZIP, NULL },
    { 0, BYTES("7z\xbc\xaf"), CONTAINER_7Z, NULL },
    { 0, BYTES("!BDN"), CONTAINER_PST, NULL },
    { 0, BYTES("\xd0\xcf\x11\xe0"), CONTAINER_MSG, NULL },
    { 257, BYTES("ustar\0"), CONTAINER_TAR, NULL },
    { 257, BYTES("ustar  \0"), CONTAINER_TAR, NULL },
    { 154, BYTES("\0 0"), CONTAINER_TAR, NULL }, /* the oldest form has no signature of its own */
    { 154, BYTES("\0 \0"), CONTAINER_TAR, NULL },
    { 154, BYTES("\0 5"), CONTAINER_TAR, NULL },
    { 0, BYTES("Rar!\x1a"), CONTAINER_REFUSED, "it is a RAR archive; unpack it first" },
    { 0, BYTES("MSCF\0"), CONTAINER_REFUSED, "it is a cabinet archive; unpack it first" },
    { 0, BYTES("07070"), CONTAINER_REFUSED, "it is a cpio archive; unpack it first" },
    { 0, BYTES("\xc7\x71"), CONTAINER_REFUSED, "it is a cpio archive; unpack it first" },
    { 0, BYTES("PK\7\10"), CONTAINER_REFUSED,
      "it is part of a split zip archive; unpack it first" },
    { 0, BYTES("2 M1e C"), CONTAINER_REFUSED,
      "it is Dovecot's sdbox or mdbox; import the account by IMAP, or copy it with "
      "\"doveadm backup maildir:FOLDER\"" },
    { 0, BYTES("\xcf\xad\x12\xfe"), CONTAINER_REFUSED,
      "it is a folder of Outlook Express; convert it with undbx" },
    { 0, BYTES("\x1a\0\0\4\0\0"), CONTAINER_REFUSED,
      "it is a Notes database; import the account by IMAP" },
    { 0, BYTES("\x78\x9f\x3e\x22"), CONTAINER_REFUSED,
      "it is a winmail.dat; import the mail that it came in" },
    { 0, BYTES("*mbx*\r\n"), CONTAINER_REFUSED,
      "it is an mbx folder of UW IMAP; make an mbox of it with mailutil" },
    { 0, BYTES("\1\1\1\1"), CONTAINER_REFUSED, "it is an MMDF folder; save it as an mbox" },
    { 0, BYTES("BABYL OPTIONS"), CONTAINER_REFUSED,
      "it is a Babyl file of Rmail; make an mbox of it with unrmail" },
};

/* Word and Excel once used the same container. */
static bool is_outlook_message(struct span start, const char *name)
{
    struct span property = BYTES("_\0_\0s\0u\0b\0s\0t\0g\0");

    return span_contains(span_of(name), ".msg") ||
           memmem(start.data, start.len, property.data, property.len);
}

enum container container_of(struct span start, const char *name, const char **refusal)
{
    for (const struct signature_row *row = signatures; row < signatures + G_N_ELEMENTS(signatures);
         row++) {
        if (!span_equal(span_head(span_after(start, row->offset), row->bytes.len), row->bytes))
            continue;
        *refusal = row->refusal;
        return row->container != CONTAINER_MSG || is_outlook_message(start, name) ? row->container
                                                                                  : CONTAINER_NONE;
    }
    return CONTAINER_NONE;
}

static stream_t *stream_new(stream_t *outer)
{
    stream_t *stream = g_malloc(sizeof *stream);

    memset(stream, 0, offsetof(stream_t, block));
    stream->outer = outer;
    stream->file = outer ? outer->file : stream;
    return stream;
}

stream_t *stream_of_file(int fd, uint64_t size)
{
    stream_t *stream = stream_new(NULL);

    stream->fd = fd;
    stream->size = size;
    return stream;
}

void stream_free(stream_t *stream)
{
    if (!stream->outer)
        close(stream->fd);
    if (stream->gzip)
        inflateEnd(stream->gzip);
    if (stream->owns_archive)
        archive_read_free(stream->archive);
    g_free(stream->gzip);
    g_free(stream->problem);
    g_free(stream);
}

void stream_fail(stream_t *stream, enum stream_fault fault, const char *problem)
{
    if (stream->fault != STREAM_SOUND)
        return;
    stream->fault = stream->outer && stream->outer->fault && stream->outer->ahead.len == 0
                        ? STREAM_OUTER_FAULT
                        : fault;
    stream->problem = g_strdup(problem);
}

const char *archive_problem(struct archive *archive)
{
    struct span problem = span_of(archive_error_string(archive));

    /* The second is how liblzma says it. */
    if (span_contains(problem, "truncated") || span_contains(problem, "No progress"))
        return CUT_SHORT;
    if (span_contains(problem, "seek"))
        return "a 7z archive can be read only as a file of its own";
    return problem.data ? problem.data : "it is cut short or damaged";
}

static void fail_with_archive(stream_t *stream)
{
    const char *problem = archive_problem(stream->archive);

    stream_fail(stream, g_str_equal(problem, CUT_SHORT) ? STREAM_BROKEN_OFF : STREAM_DAMAGED,
                problem);
}

bool stream_expands_too_far(const stream_t *stream, uint64_t more)
{
    const stream_t *file = stream->file;
    uint64_t limit = EXPANSION_ALLOWANCE + MAX(file->size, file->position) * ARCHIVE_MAX_RATIO;

    return more > limit || file->expanded > limit - more;
}

static ssize_t pull_file(stream_t *stream, char *buffer, size_t size)
{
    ssize_t got = read(stream->fd, buffer, size);
    struct stat now;

    if (got < 0)
        stream_fail(stream, STREAM_BROKEN_OFF, g_strerror(errno));
    /* A mail program may be compacting an mbox, or delivering to it. */
    if (got == 0 && stream->size > 0 && fstat(stream->fd, &now) == 0 &&
        (uint64_t)now.st_size != stream->size)
        stream_fail(stream, STREAM_BROKEN_OFF, "it changed while it was read");
    return got;
}

/* A file may hold several gzip streams, and zeros after them. */
static bool begin_next_gzip(stream_t *stream, struct span *packed)
{
    while (packed->len > 0 && *packed->data == '\0')
        span_advance(packed, 1);
    if (packed->len > 0 && *packed->data != '\x1f')
        stream_fail(stream, STREAM_BROKEN_OFF, "something else follows the gzip data");
    stream->is_between_gzips = packed->len == 0 || stream->fault;
    return !stream->is_between_gzips && inflateReset(stream->gzip) == Z_OK;
}

static ssize_t pull_gzip(stream_t *stream, char *buffer, size_t size)
{
    z_stream *gzip = stream->gzip;
    struct span *packed = &stream->outer->ahead;

    gzip->next_out = (Bytef *)buffer;
    gzip->avail_out = (uInt)size;
    while (gzip->avail_out == size && !stream->fault) {
        if (stream_peek(stream->outer).len == 0 && stream->is_between_gzips)
            break;
        if (stream->is_between_gzips && !begin_next_gzip(stream, packed))
            continue;
        gzip->next_in = (Bytef *)packed->data;
        gzip->avail_in = (uInt)packed->len;

        int code = inflate(gzip, Z_NO_FLUSH);

        span_take(packed, packed->len - gzip->avail_in);
        stream->is_between_gzips = code == Z_STREAM_END;
        if (code == Z_BUF_ERROR)
            stream_fail(stream, STREAM_BROKEN_OFF, CUT_SHORT);
        else if (code != Z_OK && code != Z_STREAM_END)
            stream_fail(stream, STREAM_DAMAGED, "the gzip data is damaged");
    }
    return (ssize_t)(size - gzip->avail_out);
}

static ssize_t pull_archive(stream_t *stream, char *buffer, size_t size)
{
    ssize_t got = archive_read_data(stream->archive, buffer, size);

    if (got < 0)
        fail_with_archive(stream);
    return got;
}

/* A fault is told once all that came before it has been given. */
static ssize_t pull(stream_t *stream, char *buffer, size_t size)
{
    if (stream->fault || stream->has_ended)
        return stream->fault ? -1 : 0;

    ssize_t got = !stream->outer ? pull_file(stream, buffer, size)
                  : stream->gzip ? pull_gzip(stream, buffer, size)
                                 : pull_archive(stream, buffer, size);

    if (got <= 0) {
        stream->has_ended = !stream->fault;
        return stream->fault ? -1 : 0;
    }
    stream->position += (uint64_t)got;
    stream->file->expanded += stream->outer ? (uint64_t)got : 0;
    if (stream->outer && stream_expands_too_far(stream, 0))
        stream_fail(stream, STREAM_BROKEN_OFF, "it expands past the size limit");
    return got;
}

struct span stream_peek(stream_t *stream)
{
    if (stream->ahead.len > 0)
        return stream->ahead;
    stream->ahead.data = stream->block;
    for (ssize_t got = 1; got > 0 && stream->ahead.len < sizeof stream->block;) {
        got = pull(stream, stream->block + stream->ahead.len,
                   sizeof stream->block - stream->ahead.len);
        stream->ahead.len += (size_t)MAX(got, 0);
    }
    return stream->ahead;
}

ssize_t stream_read(void *source, char *buffer, size_t size)
{
    stream_t *stream = source;
    struct span part = span_take(&stream->ahead, size);

    if (part.len == 0)
        return pull(stream, buffer, size);
    memcpy(buffer, part.data, part.len);
    return (ssize_t)part.len;
}

void stream_finish(stream_t *stream)
{
    do
        stream->ahead.len = 0;
    while (stream->has_checksum && stream_peek(stream).len > 0);
}

bool stream_is_unchecked(const stream_t *stream)
{
    for (; stream; stream = stream->outer)
        if (stream->has_checksum && !stream->has_ended)
            return true;
    return false;
}

static la_ssize_t give_block(struct archive *archive, void *context, const void **block)
{
    stream_t *stream = context;
    struct span next = stream_peek(stream);
    size_t zeros = 0;

    while (zeros < next.len && next.data[next.len - 1 - zeros] == '\0')
        zeros++;
    stream->trailing_zeros = zeros + (zeros == next.len ? stream->trailing_zeros : 0);
    stream->ahead.len = 0;
    *block = next.data;
    if (next.len > 0 || !stream->fault)
        return (la_ssize_t)next.len;
    archive_set_error(archive, EIO, "%s", stream->problem);
    return -1;
}

static la_int64_t seek_file(G_GNUC_UNUSED struct archive *archive, void *context, la_int64_t offset,
                            int whence)
{
    stream_t *stream = context;
    off_t position = lseek(stream->fd, offset, whence);

    stream->ahead.len = 0;
    stream->has_ended = false;
    stream->position = (uint64_t)MAX(position, 0);
    return position < 0 ? ARCHIVE_FATAL : position;
}

static void support_bare_stream(struct archive *archive)
{
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_lzip(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_filter_lz4(archive);
    archive_read_support_filter_compress(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
}

struct archive *stream_open_archive(stream_t *stream, enum container container, int *status)
{
    struct archive *archive = archive_read_new();

    if (container == CONTAINER_TAR)
        archive_read_support_format_tar(archive);
    else if (container == CONTAINER_ZIP)
        archive_read_support_format_zip(archive);
    else if (container == CONTAINER_7Z)
        archive_read_support_format_7zip(archive);
    else
        support_bare_stream(archive);
    if (container == CONTAINER_TAR)
        archive_read_set_options(archive, "read_concatenated_archives");
    if (stream->size > 0 && (container == CONTAINER_ZIP || container == CONTAINER_7Z))
        archive_read_set_seek_callback(archive, seek_file);
    *status = archive_read_open(archive, stream, NULL, give_block, NULL);
    return archive;
}

stream_t *stream_unpacked(stream_t *outer, enum container container)
{
    stream_t *stream = stream_new(outer);
    struct archive_entry *entry;
    int status;

    stream->has_checksum = true;
    if (container == CONTAINER_GZIP) {
        stream->gzip = g_new0(z_stream, 1);
        if (inflateInit2(stream->gzip, GZIP_WINDOW_BITS) != Z_OK)
            stream_fail(stream, STREAM_BROKEN_OFF, g_strerror(ENOMEM));
        return stream;
    }
    /* To libarchive, a file that is no archive is one of a single raw member. */
    stream->archive = stream_open_archive(outer, container, &status);
    stream->owns_archive = true;
    if (status == ARCHIVE_OK)
        status = archive_read_next_header(stream->archive, &entry);
    stream->has_ended = status == ARCHIVE_EOF;
    if (status < ARCHIVE_WARN || archive_filter_count(stream->archive) < 2)
        fail_with_archive(stream);
    return stream;
}

stream_t *stream_of_member(stream_t *outer, struct archive *archive)
{
    stream_t *stream = stream_new(outer);

    stream->archive = archive;
    stream->has_checksum =
        (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_TAR;
    return stream;
}

int stream_zip_count(const stream_t *stream)
{
    size_t len = MIN(stream->size, ZIP_END_BYTES + UINT16_MAX);
    g_autofree uint8_t *tail = g_malloc(len + 1);

    if (len == 0 || pread(stream->fd, tail, len, (off_t)(stream->size - len)) != (ssize_t)len)
        return 0;
    for (size_t end = len; end >= ZIP_END_BYTES; end--) {
        const uint8_t *record = tail + end - ZIP_END_BYTES;
        int count = record[ZIP_COUNT_AT] | record[ZIP_COUNT_AT + 1] << 8;

        if (memcmp(record, "PK\5\6", 4) == 0)
            return count == UINT16_MAX ? 0 : count; /* a larger count is elsewhere */
    }
    return -1;
}
