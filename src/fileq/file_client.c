/* file_client.c - lookups in a list that is a file. A thread reads it again whenever it changes,
 * and lookups wait for that, so that the loop never does.
 *
 * A reply is text: the line that holds the item, if there is one, and which edition was asked. */

#include "base/lookup.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "fileq/list_file.h"
#include "mail/scan.h"

#define STILLNESS SECOND /* a file that changed more recently may be half written */
#define LISTED "line "

enum {
    KEPT_BYTES = 1000 /* of a line */
};

/* Differs whenever the file may; all zeros if there is none. */
struct edition {
    uint64_t inode, size;
    int64_t changed, changed_nanoseconds;
};

struct file_client {
    const struct partial_product *product;
    struct list_file *list; /* NULL until the first lookup */
    uint64_t list_size;     /* of the file from which it was read */
    char *changed;          /* when that was written, as text */
    struct edition edition;
    GString *reply;

    GArray *waiting; /* of struct question; while there are any, a new edition is on its way */
    usec_t waiting_since;
    struct event *settling, *loaded;
    GThread *loader;
};

struct question {
    const char *item;
    reply_fn *done;
    void *context;
};

static bool note_change(struct file_client *client)
{
    struct edition before = client->edition;
    struct stat status;

    client->edition = (struct edition){ 0 };
    if (stat(client->product->file->path, &status) == 0)
        client->edition = (struct edition){ status.st_ino, (uint64_t)status.st_size,
                                            status.st_ctim.tv_sec, status.st_ctim.tv_nsec };
    return memcmp(&before, &client->edition, sizeof before) != 0;
}

/* Linux refuses a lease on a file that is open for writing. It tells only the file's owner. */
static bool has_writer(const char *path)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (file < 0)
        return false;
    /* A broken lease would send SIGIO, which is fatal; SIGURG is ignored. */
    fcntl(file, F_SETSIG, SIGURG);
    bool is_refused = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return is_refused;
}

/* A download onto the list may stall for any time. The last whole edition serves until it ends. */
static bool is_being_refilled(struct file_client *client)
{
    if (client->edition.size >= client->list_size || !has_writer(client->product->file->path))
        return false;
    client->edition = (struct edition){ .size = client->list_size }; /* so that it is seen again */
    return true;
}

static void answer(struct file_client *client, struct question question)
{
    const struct list_file *list = client->list;
    GString *text = g_string_truncate(client->reply, 0);

    if (list->error) {
        question.done(
            &(struct reply){ .failure = CAUSE_NO_LIST, .bytes = span_of(list->error->message) },
            question.context);
        return;
    }

    struct list_match match = list_file_find(list, question.item);
    if (match.number == 0)
        g_string_append(text, "on no line");
    else
        g_string_printf(text, "%s" LISTED "%u: %.*s", match.is_exception ? "excepted by " : "",
                        match.number, (int)MIN(match.line.len, KEPT_BYTES), match.line.data);
    g_string_append_printf(text, " (entries: %" PRIu64 ", SHA-256: %s)", list->entries,
                           list->digest);
    g_string_append_printf(text, ", in the file of %s", client->changed);
    question.done(&(struct reply){ .bytes = span_of_string(text) }, question.context);
}

static void answer_waiting(struct file_client *client)
{
    for (guint i = 0; i < client->waiting->len; i++)
        answer(client, g_array_index(client->waiting, struct question, i));
    g_array_set_size(client->waiting, 0);
}

static void *load(void *context)
{
    const struct file_client *client = context;
    struct list_file *list = list_file_read(client->product);

    eventfd_write(event_get_fd(client->loaded), 1);
    return list;
}

static void wait_for_stillness(struct file_client *client)
{
    struct timeval wait = timeval_of(STILLNESS);

    evtimer_add(client->settling, &wait);
}

/* A file that never rests is taken as it is, once the product's time-out has passed. */
static bool is_restless(struct file_client *client)
{
    return steady_now() - client->waiting_since < client->product->timeout && note_change(client);
}

static void on_settled(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *context)
{
    struct file_client *client = context;

    if (is_restless(client))
        wait_for_stillness(client);
    else if (is_being_refilled(client))
        answer_waiting(client);
    else
        client->loader = g_thread_new("list", load, client);
}

static void announce(const struct list_file *list, const char *path)
{
    for (guint i = 0; i < list->warnings->len; i++)
        log_warning("%s%s", path, (const char *)list->warnings->pdata[i]);
    if (list->error)
        log_warning("%s: %s; its lookups are unanswered until that changes", path,
                    list->error->message);
}

static void on_loaded(evutil_socket_t signal, G_GNUC_UNUSED short what, void *context)
{
    struct file_client *client = context;
    eventfd_t count;

    eventfd_read(signal, &count);
    list_file_free(client->list);
    client->list_size = 0;
    client->list = g_thread_join(g_steal_pointer(&client->loader));
    if (is_restless(client)) {
        wait_for_stillness(client);
        return;
    }
    client->list_size = client->edition.size;
    g_free(client->changed);
    client->changed = time_format(client->list->changed);
    announce(client->list, client->product->file->path);
    answer_waiting(client);
}

static void file_ask(void *self, const char *item, reply_fn *done, void *context)
{
    struct file_client *client = self;
    struct question question = { item, done, context };

    if (client->waiting->len == 0) {
        if ((!note_change(client) || is_being_refilled(client)) && client->list) {
            answer(client, question);
            return;
        }
        client->waiting_since = steady_now();
        if (client->list)
            wait_for_stillness(client);
        else
            client->loader = g_thread_new("list", load, client);
    }
    g_array_append_val(client->waiting, question);
}

static void *file_open(struct event_base *base, const struct partial_product *product,
                       G_GNUC_UNUSED const char *key, GError **error)
{
    int signal = eventfd(0, EFD_CLOEXEC);

    if (signal < 0) {
        fail(error, "cannot get a file descriptor: %s", g_strerror(errno));
        return NULL;
    }

    struct file_client *client = g_new(struct file_client, 1);
    *client = (struct file_client){
        .product = product,
        .reply = g_string_new(NULL),
        .waiting = g_array_new(false, false, sizeof(struct question)),
        .settling = evtimer_new(base, on_settled, client),
        .loaded = event_new(base, signal, EV_READ | EV_PERSIST, on_loaded, client),
    };
    event_add(client->loaded, NULL);
    return client;
}

static void file_close(void *self)
{
    struct file_client *client = self;
    int signal = event_get_fd(client->loaded);

    if (client->loader)
        list_file_free(g_thread_join(client->loader));
    list_file_free(client->list);
    event_free(client->settling);
    event_free(client->loaded);
    close(signal);
    g_array_unref(client->waiting);
    g_string_free(client->reply, true);
    g_free(client->changed);
    g_free(client);
}

static char *file_account(void *self, bool *has_lost_lines)
{
    const struct file_client *client = self;

    if (!client->list || client->list->error)
        return NULL;
    *has_lost_lines = client->list->lines[ENTRY_BAD] > 0;

    g_autofree char *lines = list_file_account(client->list);
    g_autofree char *age = duration_format(MAX(wall_now() - client->list->changed, 0));
    return g_strdup_printf("the file is %s old; %s", age, lines);
}

static char *file_recipient(G_GNUC_UNUSED const struct partial_product *product)
{
    return NULL;
}

static struct finding judge_file(G_GNUC_UNUSED const struct partial_product *product,
                                 const struct reply *reply, G_GNUC_UNUSED bool is_test)
{
    struct finding finding = finding_none(CAUSE_NONE);

    finding.answer = span_starts(reply->bytes, LISTED) ? ANSWER_LISTED : ANSWER_CLEAR;
    return finding;
}

static char *file_describe(const struct reply *reply)
{
    return text_printable(reply->bytes);
}

const struct lookup_ops file_lookup_ops = {
    .open = file_open,
    .close = file_close,
    .ask = file_ask,
    .account = file_account,
    .recipient = file_recipient,
    .judge = judge_file,
    .describe = file_describe,
    .if_silent = "check the path, the input and the column",
    .if_refused = "check the path",
};
