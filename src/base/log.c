#include "base/log.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 20
};

static bool bar_on_screen;

void progress_clear(void)
{
    if (bar_on_screen)
        fputs("\r\033[K", stderr);
    bar_on_screen = false;
}

G_GNUC_PRINTF(2, 0) static void log_line(const char *prefix, const char *format, va_list args)
{
    g_autofree char *message = g_strdup_vprintf(format, args);
    g_autofree char *printable = text_printable(span_of(message));

    progress_clear();
    fprintf(stderr, "spamlab: %s%s\n", prefix, printable);
}

void log_note(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    log_line("", format, args);
    va_end(args);
}

void log_warning(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    log_line("warning: ", format, args);
    va_end(args);
}

struct progress progress_start(const char *verb, const char *unit)
{
    usec_t now = steady_now();

    return (struct progress){ .verb = verb, .unit = unit, .started = now, .shown = now };
}

void progress_show(struct progress *progress, uint64_t count, uint64_t done, uint64_t total)
{
    usec_t now = steady_now();

    if (now - progress->shown < SECOND / 5 || total == 0)
        return;
    bool terminal = isatty(STDERR_FILENO);
    if (!terminal && now - progress->shown < 5 * SECOND)
        return;

    /* By the recent pace: once the quick products are done, the mean says little. */
    double pace = (double)(done - MIN(done, progress->done)) / (double)(now - progress->shown);
    progress->pace = progress->pace > 0 && terminal ? 0.8 * progress->pace + 0.2 * pace : pace;
    progress->done = done;
    progress->shown = now;

    double share = MIN(1.0, (double)done / (double)total);
    double seconds = (double)(now - progress->started) / SECOND;
    g_autoptr(GString) line = g_string_new(NULL);

    g_string_printf(line, "%3d%%, %" PRIu64 " %s, %.0f/s", (int)(100 * share), count,
                    progress->unit, (double)count / seconds);
    double to_go = (double)(total - MIN(done, total));
    if (to_go < progress->pace * (double)(99 * DAY)) {
        g_autofree char *left =
            duration_format(((usec_t)(to_go / progress->pace) / SECOND + 1) * SECOND);

        g_string_append_printf(line, ", %s left", left);
    }
    if (terminal) {
        int filled = (int)(share * BAR_WIDTH);

        fprintf(stderr, "\r%s [%.*s%*s] %s\033[K", progress->verb, filled, "####################",
                BAR_WIDTH - filled, "", line->str);
        bar_on_screen = true;
    } else {
        log_note("%s: %s", progress->verb, g_strchug(line->str));
    }
}
