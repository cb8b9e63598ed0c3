/* output.c - streams whose writes are put off while they would block a transaction. */
#include "base/log.h"

#include <errno.h>
#include <glib.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The stream's own lock guards the rest. */
struct output {
    int fd;
    FILE *stream;
    bool can_block;
    GString *waiting;
    int failure; /* an errno */
};

static struct output outputs[] = { { .fd = STDOUT_FILENO }, { .fd = STDERR_FILENO } };
static _Thread_local bool is_held, has_put_off;

/* A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
static void write_waiting(struct output *output)
{
    bool hurried = is_held && output->can_block;
    GString *waiting = output->waiting;
    size_t done = 0;

    while (done < waiting->len) {
        struct pollfd ready = { output->fd, POLLOUT, 0 };

        if (hurried && poll(&ready, 1, 0) != 1) {
            has_put_off = true;
            break;
        }
        size_t len = MIN(waiting->len - done, hurried ? PIPE_BUF : SSIZE_MAX);
        ssize_t written = write(output->fd, waiting->str + done, len);

        if (written < 0 && errno != EINTR) {
            output->failure = errno;
            done = waiting->len;
        }
        done += MAX(written, 0);
    }
    g_string_erase(waiting, 0, (gssize)done);
}

static ssize_t stream_write(void *cookie, const char *data, size_t len)
{
    struct output *output = cookie;
    bool is_behind = is_held && has_put_off && output->waiting->len > 0;

    g_string_append_len(output->waiting, data, (gssize)len);
    if (!is_behind)
        write_waiting(output);
    if (output->failure == 0)
        return (ssize_t)len;
    errno = output->failure;
    return 0;
}

static FILE *open_stream(struct output *output, int buffering)
{
    struct stat file;

    output->can_block = fstat(output->fd, &file) != 0 || !S_ISREG(file.st_mode);
    output->waiting = g_string_new(NULL);
    output->stream = fopencookie(output, "w", (cookie_io_functions_t){ .write = stream_write });
    if (!output->stream)
        g_error("out of memory");
    setvbuf(output->stream, NULL, buffering, 0);
    return output->stream;
}

void output_init(void)
{
    stdout = open_stream(&outputs[0], isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF);
    stderr = open_stream(&outputs[1], _IONBF);
}

void output_hold(void)
{
    is_held = true;
}

void output_release(void)
{
    is_held = false;
    for (size_t i = 0; has_put_off && i < G_N_ELEMENTS(outputs); i++) {
        flockfile(outputs[i].stream);
        write_waiting(&outputs[i]);
        funlockfile(outputs[i].stream);
    }
    has_put_off = false;
}

bool output_flush(void)
{
    bool written = fflush(stdout) == 0 && !ferror(stdout) && outputs[0].failure == 0;

    if (outputs[0].failure != 0)
        errno = outputs[0].failure;
    return written;
}
