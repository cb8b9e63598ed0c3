/* child.c - gives up what a parser does not need, and then parses. */
#include "parser/child.h"

#include "base/error.h"
#include "mail/links/links.h"

#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier): Clang's own name */
#endif

/* AddressSanitizer reserves terabytes for its own books. */
#if defined __SANITIZE_ADDRESS__ || __has_feature(address_sanitizer)
#define MEMORY_LIMIT RLIM_INFINITY
#else
#define MEMORY_LIMIT ((rlim_t)PARSER_MAX_MEGABYTES << 20)
#endif

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_cur, most);
    return setrlimit(resource, &limit) == 0;
}

/* Returns 0 or a negative errno value. */
static int load_filter(scmp_filter_ctx filter)
{
    static const int allowed[] = {
        SCMP_SYS(read),         SCMP_SYS(pread64),       SCMP_SYS(write),
        SCMP_SYS(close),        SCMP_SYS(lseek),         SCMP_SYS(fstat),
        SCMP_SYS(getrandom),    SCMP_SYS(brk),           SCMP_SYS(mmap),
        SCMP_SYS(mmap2),        SCMP_SYS(munmap),        SCMP_SYS(mremap),
        SCMP_SYS(mprotect),     SCMP_SYS(madvise),       SCMP_SYS(futex),
        SCMP_SYS(setitimer),    SCMP_SYS(clock_gettime), SCMP_SYS(getpid),
        SCMP_SYS(gettid),       SCMP_SYS(rt_sigaction),  SCMP_SYS(rt_sigprocmask),
        SCMP_SYS(rt_sigreturn), SCMP_SYS(sigaltstack),   SCMP_SYS(restart_syscall),
        SCMP_SYS(exit_group),
    };
    int result = 0;

    for (size_t i = 0; result == 0 && i < G_N_ELEMENTS(allowed); i++)
        result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0);
    return result == 0 ? seccomp_load(filter) : result;
}

bool parser_child_confine(GError **error)
{
    if (!lower_limit(RLIMIT_DATA, MEMORY_LIMIT) || !lower_limit(RLIMIT_CORE, 0))
        return fail(error, "cannot limit the parser: %s", g_strerror(errno));

    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int result = filter ? load_filter(filter) : -ENOMEM;

    seccomp_release(filter);
    if (result != 0)
        return fail(error, "cannot confine the parser with seccomp: %s", g_strerror(-result));
    return true;
}

static bool send_frame(GString *frame, uint32_t task)
{
    struct parser_frame head = { task, (uint32_t)frame->len };

    g_string_prepend_len(frame, (const char *)&head, sizeof head);
    for (size_t sent = 0; sent < frame->len;) {
        ssize_t count = write(STDIN_FILENO, frame->str + sent, frame->len - sent);

        if (count < 0)
            return false;
        sent += (size_t)count;
    }
    return true;
}

static bool serve_one(struct parser_memory *memory)
{
    const struct itimerval allowance = { .it_value.tv_sec = PARSER_MAX_SECONDS };
    struct parser_frame request;

    if (fread(&request, sizeof request, 1, stdin) != 1)
        return false;

    g_autofree char *mail = g_malloc((size_t)request.len + 1);
    g_autoptr(GString) answer = g_string_new(NULL);

    if (fread(mail, 1, request.len, stdin) != request.len ||
        setitimer(ITIMER_PROF, &allowance, NULL) != 0)
        return false;
    parser_task_do(request.task, (struct span){ mail, request.len }, memory, answer);
    return send_frame(answer, request.task);
}

bool parser_child_serve(GError **error)
{
    g_autoptr(GString) greeting = g_string_new(NULL);
    char buffer[64 << 10];

    struct parser_memory memory = { 0 };

    if (!links_preload(error) || !parser_child_confine(error))
        return false;
    setvbuf(stdin, buffer, _IOFBF, sizeof buffer);
    if (send_frame(greeting, 0))
        while (serve_one(&memory))
            continue;
    /* Exit handlers, such as a sanitizer's, would need what has been given up. */
    _exit(0);
}
