/* extract.c - parser children work side by side, and their answers are put back in order. */
#include "lab/extract.h"

#include "base/error.h"
#include "base/log.h"
#include "mail/links/links.h"
#include "mail/mailbox/mailbox.h"
#include "mail/received.h"
#include "mail/spam_report.h"
#include "page/json_put.h"
#include "parser/pool.h"

#include <errno.h>
#include <event2/event.h>
#include <inttypes.h>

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
    const struct extract_request *request;
    const GArray *trusted;
    struct event_base *base;
    struct source_reader reader;
    struct progress progress;
    struct parser_pool *pool;
    GQueue lines; /* in the order of the mails */
    uint64_t done, failed;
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

static json_object *line_json(const struct line *line)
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
    return object;
}

static bool hand_over_settled(struct extraction *extraction, GError **error)
{
    for (struct line *line; (line = g_queue_peek_head(&extraction->lines)) && line->settled;) {
        if (!extraction->request->take(line_json(line), error))
            return false;
        if (line->problem)
            log_warning("%s: %s", line->source, line->problem);
        extraction->done++;
        extraction->failed += line->problem != NULL;
        line_free(g_queue_pop_head(&extraction->lines));
    }
    return true;
}

/* Hands over lines until no more than so many wait, and the parsers have room. */
static bool drain(struct extraction *extraction, guint most, GError **error)
{
    const struct source_counts *counts = &extraction->reader.counts;

    while (extraction->lines.length > most || parser_pool_is_full(extraction->pool)) {
        event_base_loop(extraction->base, EVLOOP_ONCE);
        if (!hand_over_settled(extraction, error))
            return false;
        if (extraction->request->shows_progress)
            progress_show(&extraction->progress, extraction->done, counts->done, counts->total);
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
    if (extraction->reader.counts.mails == 0)
        return fail(error, "found no mail");
    return extraction->reader.counts.lost == 0 || fail(error, "not all mail could be read");
}

static bool parse_trusted(char *const *lists, GArray *trusted, GError **error)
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

bool lab_extract(const struct extract_request *request, GError **error)
{
    g_autoptr(GArray) trusted = g_array_new(FALSE, FALSE, sizeof(struct ip_net));

    if (!parse_trusted(request->trusted, trusted, error))
        return false;

    struct event_base *base = event_base_new();

    if (!base)
        return fail(error, "cannot start the event loop: %s", g_strerror(errno));

    struct extraction extraction = { .request = request,
                                     .trusted = trusted,
                                     .base = base,
                                     .reader = { on_mail, .context = &extraction,
                                                 .max_size = MAILBOX_MAX_SIZE },
                                     .progress = progress_start("extracting", "mails"),
                                     .pool = parser_pool_new(base, 0) };
    bool done = extract_all(&extraction, request->paths, error);

    parser_pool_free(extraction.pool);
    g_queue_clear_full(&extraction.lines, line_free);
    event_base_free(base);
    return done;
}
