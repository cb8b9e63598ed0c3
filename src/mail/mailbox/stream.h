/* stream.h - the bytes of a file, and of whatever is packed in it, layer by layer. */
#ifndef MAIL_MAILBOX_STREAM_H
#define MAIL_MAILBOX_STREAM_H

#include "base/span.h"

#include <archive.h>
#include <zlib.h>

enum {
    STREAM_BLOCK_BYTES = 64 << 10
};

/* What a stream holds, by its own signature. */
enum container {
    CONTAINER_NONE,
    CONTAINER_GZIP,
    CONTAINER_COMPRESSED, /* in any other way */
    CONTAINER_TAR,
    CONTAINER_ZIP,
    CONTAINER_7Z,
    CONTAINER_PST,
    CONTAINER_MSG,
    CONTAINER_REFUSED,
};

/* For CONTAINER_REFUSED, *refusal names the form and the way out. */
enum container container_of(struct span start, const char *name, const char **refusal);

enum stream_fault {
    STREAM_SOUND,
    STREAM_BROKEN_OFF, /* what it gave until then is right */
    STREAM_DAMAGED,    /* what it gave may be garbled */
    STREAM_OUTER_FAULT,
};

typedef struct stream {
    struct stream *outer, *file; /* outer is NULL for the file itself */
    enum stream_fault fault;
    char *problem;
    bool has_ended;
    bool has_checksum; /* which is tested at its end */

    int fd;
    uint64_t size; /* 0 for a pipe */
    uint64_t position, expanded;
    size_t trailing_zeros; /* given to an archive; a whole tar file ends in a block of them */

    z_stream *gzip;
    bool is_between_gzips;
    struct archive *archive; /* from which it is read */
    bool owns_archive;

    struct span ahead; /* of block: read, and not yet given */
    char block[STREAM_BLOCK_BYTES];
} stream_t;

/* Takes fd. */
stream_t *stream_of_file(int fd, uint64_t size);

/* What a compressed stream holds. */
stream_t *stream_unpacked(stream_t *outer, enum container container);

/* The member at which an archive from stream_open_archive stands. */
stream_t *stream_of_member(stream_t *outer, struct archive *archive);

void stream_free(stream_t *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stream_t, stream_free)

/* The next bytes, which stay unread: a whole block, unless the stream ends or fails first. */
struct span stream_peek(stream_t *stream);

/* An mbox_read_fn. */
ssize_t stream_read(void *source, char *buffer, size_t size);

/* Reads up to its checksum, if it has one. */
void stream_finish(stream_t *stream);

/* Whether a checksum over what it gave is still to come. */
bool stream_is_unchecked(const stream_t *stream);

/* Only the first fault counts. */
void stream_fail(stream_t *stream, enum stream_fault fault, const char *problem);

bool stream_expands_too_far(const stream_t *stream, uint64_t more);

/* Never NULL; *status is that of opening it. The caller frees it. */
struct archive *stream_open_archive(stream_t *stream, enum container container, int *status);
const char *archive_problem(struct archive *archive);

/* The number of members by the last record of a zip file; -1 if it has none, and 0 if that cannot
 * be told. */
int stream_zip_count(const stream_t *stream);

#endif
