/* cmd_extract.c - prints the sending IP and the links of each mail. */
#include "base/log.h"
#include "cli/commands.h"
#include "mail/links/links.h"
#include "mail/mailbox/mailbox.h"
#include "mail/received.h"
#include "mail/spam_report.h"
#include "page/json_put.h"
#include "parser/pool.h"

#include <errno.h>
#include <event2/event.h>
#include <inttypes.h>
#include <json.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LINES_MAX = 1024 /* that wait for a slow mail before them */
};

struct line {
    char *source;
    struct origin origin;
    bool settled;
    struct links *links;
    char *problem;
};

struct extraction {
    const GArray *trusted;
    struct event_base *base;
    struct source_reader reader;
    struct progress progress;
    struct parser_pool *pool;
    GQueue lines; /* in the order of the mails */
    uint64_t printed, failed;
};

static void line_free(void *pointer)
{
    struct line *line = pointer;

    g_free(line->source);
    links_free(line->links);
    g_free(line->problem);
    g_free(line);
}

static void on_parsed(enum parse_result result, struct span answer, const char *problem,
                      void *context)
{
    struct line *line = context;

    line->settled = true;
    line->links = result == PARSE_DONE ? unpack_links(&(struct unpack){ .rest = answer }) : NULL;
    line->problem = g_strdup(problem);
}

static void put_name(json_object *object, const char *key, const char *name)
{
    put_text(object, key, *name ? name : NULL);
}

static void print_line(const struct line *line)
{
    const struct links *links = line->links ? line->links : &(struct links){ 0 };
    json_object *object = json_object_new_object();

    put_text(object, "source", line->source);
    put_name(object, "ip", ip_text(&line->origin.ip).str);
    put_name(object, "helo", line->origin.helo);
    put_name(object, "rdns", line->origin.rdns);
    put_texts(object, "urls", (const char *const *)links->urls);
    put_texts(object, "hosts", (const char *const *)links->hosts);
    put_texts(object, "domains", (const char *const *)links->domains);

    json_object *limits = links->limits ? put_array(object, "limits") : NULL;

    for (unsigned i = 0; links_limit_words[i]; i++)
        if (links->limits & (1U << i))
            put_text(limits, NULL, links_limit_words[i]);
    if (line->problem)
        put_text(object, "error", line->problem);
    json_print_line(object);
}

static void print_settled(struct extraction *extraction)
{
    for (struct line *line; (line = g_queue_peek_head(&extraction->lines)) && line->settled;) {
        print_line(line);
        if (line->problem)
            log_warning("%s: %s", line->source, line->problem);
        extraction->printed++;
        extraction->failed += line->problem != NULL;
        line_free(g_queue_pop_head(&extraction->lines));
    }
}

/* Prints lines until no more than so many wait, and the parsers have room. */
static bool drain(struct extraction *extraction, guint most, GError **error)
{
    const struct source_counts *counts = &extraction->reader.counts;

    while (extraction->lines.length > most || parser_pool_is_full(extraction->pool)) {
        event_base_loop(extraction->base, EVLOOP_ONCE);
        print_settled(extraction);
        if (ferror(stdout))
            return errno == EPIPE ? false
                                  : fail(error, "cannot write the output: %s", g_strerror(errno));
        if (!isatty(STDOUT_FILENO))
            progress_show(&extraction->progress, extraction->printed, counts->done, counts->total);
    }
    return true;
}

static bool on_mail(const struct source_mail *mail, void *context, GError **error)
{
    struct extraction *extraction = context;
    g_autoptr(GBytes) bytes = g_bytes_new(mail->bytes.data, mail->bytes.len);
    struct line *line = g_new0(struct line, 1);

    line->source = g_strdup(mail->name);
    received_origin(spam_report_original(mail->bytes), extraction->trusted, &line->origin);
    g_queue_push_tail(&extraction->lines, line);
    parser_pool_submit(extraction->pool, PARSER_LINKS, bytes, on_parsed, line);
    return drain(extraction, LINES_MAX, error);
}

static bool extract_all(struct extraction *extraction, char *const *paths, GError **error)
{
    for (char *const *path = paths; *path; path++)
        extraction->reader.counts.total += mailbox_size(*path);
    for (; *paths; paths++)
        if (!mailbox_read(*paths, &extraction->reader, error))
            return false;
    if (!drain(extraction, 0, error))
        return false;
    if (extraction->failed > 0)
        return fail(error, "%" PRIu64 " of the mails could not be parsed", extraction->failed);
    return extraction->reader.counts.mails > 0 || fail(error, "found no mail");
}

static bool parse_trusted(char **lists, GArray *trusted, GError **error)
{
    for (; lists && *lists; lists++) {
        g_auto(GStrv) words = g_strsplit_set(*lists, ", ", -1);
        struct ip_net net;

        for (char **word = words; *word; word++) {
            if (!**word)
                continue;
            if (!ip_net_parse(*word, &net))
                return fail_usage(error,
                                  "--trusted: \"%s\" is not an address or a network such as "
                                  "192.0.2.0/28",
                                  *word);
            g_array_append_val(trusted, net);
        }
    }
    return true;
}

static bool run(struct invocation *call, GError **error)
{
    g_autoptr(GArray) trusted = g_array_new(FALSE, FALSE, sizeof(struct ip_net));
    g_auto(GStrv) lists = NULL;
    const GOptionEntry options[] = {
        LIST_OPTION("trusted", &lists, "Relays that pass mail on to you, besides private addresses",
                    "CIDR[,CIDR]"),
        G_OPTION_ENTRY_NULL,
    };

    if (!command_parse(call, options, 1, ANY_NUMBER, error) ||
        !parse_trusted(lists, trusted, error))
        return false;

    struct event_base *base = event_base_new();

    if (!base)
        return fail(error, "cannot start the event loop: %s", g_strerror(errno));

    struct extraction extraction = { .trusted = trusted,
                                     .base = base,
                                     .reader = { on_mail, NULL, &extraction,
                                                 .max_size = MAILBOX_MAX_SIZE },
                                     .progress = progress_start("extracting", "mails"),
                                     .pool = parser_pool_new(base, 0) };
    bool done = extract_all(&extraction, call->args, error);

    parser_pool_free(extraction.pool);
    g_queue_clear_full(&extraction.lines, line_free);
    event_base_free(base);
    return done;
}

const struct command cmd_extract = {
    .name = "extract",
    .operands = "PATH...",
    .summary = "print the sending IP and the links of each mail",
    .description =
        "  spamlab extract --trusted 192.0.2.0/28 inbox.mbox\n"
        "\n"
        "Prints what blocklists would be asked about, as one line of JSON for each mail:\n"
        "source, ip, helo, rdns, urls, hosts and domains. A PATH is an .eml file, an mbox,\n"
        "a Maildir, a folder or archive of them, or - for standard input. It needs no lab,\n"
        "and no link is resolved or fetched.",
    .run = run,
};
