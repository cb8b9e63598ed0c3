/* test_parser_pool.c - a child's death costs one mail. This program is also its own child. */
#include "../lib/unit.h"

#include "mail/links/links.h"
#include "parser/child.h"
#include "parser/pool.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Speaks as a parser does, but dies on a mail that is the number of a signal. */
static int play_parser(void)
{
    struct parser_frame frame = { 0 };

    if (write(STDIN_FILENO, &frame, sizeof frame) < 0)
        return 1;
    while (fread(&frame, sizeof frame, 1, stdin) == 1) {
        g_autofree char *mail = g_malloc0((size_t)frame.len + 1);
        g_autoptr(GString) answer = g_string_new(NULL);

        if (fread(mail, 1, frame.len, stdin) != frame.len)
            return 1;
        if (g_ascii_isdigit(*mail) && raise((int)g_ascii_strtoll(mail, NULL, 10)) != 0)
            return 1;

        struct links *links = links_read(span_of(mail));

        pack_links(answer, links);
        links_free(links);
        frame.len = (uint32_t)answer->len;
        g_string_prepend_len(answer, (const char *)&frame, sizeof frame);
        if (write(STDIN_FILENO, answer->str, answer->len) < 0)
            return 1;
    }
    return 0;
}

static void note_result(enum parse_result result, struct span answer, const char *problem,
                        void *note)
{
    struct links *links = unpack_links(&(struct unpack){ .rest = answer });
    *(char **)note = result == PARSE_DONE
                         ? g_strdup(links->domains[0])
                         : g_strconcat(result == PARSE_CRASHED ? "mail: " : "lab: ", problem, NULL);
    links_free(links);
}

TEST(a_death_costs_only_the_mail_that_was_being_read)
{
    enum {
        MAILS = 100,
        KILLS = 7,
        SPINS = 50
    };
    struct event_base *base = event_base_new();
    struct parser_pool *pool = parser_pool_new(base, 2);
    g_auto(GStrv) notes = g_new0(char *, MAILS + 1);

    for (int i = 0; i < MAILS; i++) {
        char *mail = i == KILLS || i == SPINS
                         ? g_strdup_printf("%d", i == KILLS ? SIGKILL : SIGPROF)
                         : g_strdup_printf("\nhttp://m%d.com/%20000s", i, "");
        g_autoptr(GBytes) bytes = g_bytes_new_take(mail, strlen(mail));

        parser_pool_submit(pool, PARSER_LINKS, bytes, note_result, &notes[i]);
    }
    assert_true(parser_pool_is_full(pool));
    event_base_dispatch(base);
    assert_false(parser_pool_is_full(pool));
    assert_string_equal(notes[KILLS],
                        "mail: the parser crashed or needed more than 512 MB (Killed)");
    assert_string_equal(notes[SPINS], "mail: the parser needed more than 10 s");
    for (int i = 0; i < MAILS; i++) {
        g_autofree char *domain = g_strdup_printf("m%d.com", i);

        if (i != KILLS && i != SPINS)
            assert_string_equal(notes[i], domain);
    }
    parser_pool_free(pool);
    event_base_free(base);
}

TEST(a_child_that_cannot_start_is_not_the_mails_fault)
{
    struct event_base *base = event_base_new();
    struct parser_pool *pool = parser_pool_new(base, 1);
    g_autoptr(GBytes) mail = g_bytes_new_static("\n", 1);
    g_autofree char *note = NULL;
    struct rlimit limit;

    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3, limit.rlim_max }), 0);
    parser_pool_submit(pool, PARSER_LINKS, mail, note_result, &note);
    event_base_dispatch(base);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_string_equal(note, "lab: cannot start a parser: Too many open files");
    parser_pool_free(pool);
    event_base_free(base);
}

static bool is_refused(int result)
{
    return result < 0 && errno == EPERM;
}

TEST(a_confined_process_has_no_sockets_programs_or_files)
{
    pid_t pid = fork();
    int status;

    if (pid == 0)
        _exit(!(parser_child_confine(NULL) && is_refused(socket(AF_INET, SOCK_DGRAM, 0)) &&
                is_refused(socket(AF_UNIX, SOCK_STREAM, 0)) &&
                is_refused(open("/dev/null", O_RDONLY)) &&
                is_refused(execl("/bin/false", "false", NULL))));
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_int_equal(status, 0);
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_death_costs_only_the_mail_that_was_being_read),
        cmocka_unit_test(a_child_that_cannot_start_is_not_the_mails_fault),
        cmocka_unit_test(a_confined_process_has_no_sockets_programs_or_files),
    };

    return argc > 1 ? play_parser() : cmocka_run_group_tests(tests, NULL, NULL);
}
