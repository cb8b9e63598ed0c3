/* link_source.c - holds a mail's links from when they are asked for until they are stored. */
#include "partial/link_source.h"

#include "store/trials/partial.h"

struct link_source {
    struct parser_pool *pool;
    struct writer *writer;
    GHashTable *parsing; /* by mail */
};

struct waiter {
    links_fn *done;
    void *context;
};

struct parsing {
    struct link_source *source;
    mail_id mail;
    GArray *waiters;
    struct links *links; /* once it is parsed */
};

static void parsing_free(void *data)
{
    struct parsing *parsing = data;

    g_array_unref(parsing->waiters);
    links_free(parsing->links);
    g_free(parsing);
}

static void forget(G_GNUC_UNUSED bool stored, void *job)
{
    struct parsing *parsing = job;

    g_hash_table_remove(parsing->source->parsing, GUINT_TO_POINTER(parsing->mail));
}

static void write_links(txn_t *txn, void *job)
{
    const struct parsing *parsing = job;
    g_autoptr(GString) record = g_string_new(NULL);

    pack_links(record, parsing->links);
    links_record_put(txn, parsing->mail, span_of_string(record));
}

static void on_parsed(enum parse_result result, struct span answer, const char *problem,
                      void *context)
{
    struct parsing *parsing = context;
    struct links *links =
        result == PARSE_DONE ? unpack_links(&(struct unpack){ .rest = answer }) : NULL;

    parsing->links = links;
    for (guint i = 0; i < parsing->waiters->len; i++) {
        struct waiter waiter = g_array_index(parsing->waiters, struct waiter, i);

        waiter.done(result, links, problem, waiter.context);
    }
    if (links && parsing->source->writer)
        writer_defer(parsing->source->writer, write_links, forget, parsing);
    else
        forget(false, parsing);
}

static struct parsing *begin_parsing(struct link_source *source, mail_id mail, GBytes *content)
{
    struct parsing *parsing = g_new(struct parsing, 1);

    *parsing = (struct parsing){
        .source = source,
        .mail = mail,
        .waiters = g_array_new(false, false, sizeof(struct waiter)),
    };
    g_hash_table_insert(source->parsing, GUINT_TO_POINTER(mail), parsing);
    parser_pool_submit(source->pool, PARSER_LINKS, content, on_parsed, parsing);
    return parsing;
}

/* False if the store has none, or only those of an older reader and the mail can be read again. */
static bool give_stored(txn_t *txn, mail_id mail, struct waiter waiter)
{
    g_autoptr(GString) record = g_string_new(NULL);

    if (!links_record_get(txn, mail, record))
        return false;

    struct unpack in = { .rest = span_of_string(record) };
    struct links *links = unpack_links(&in);
    bool is_usable = !in.damaged && (links->version == links_version() ||
                                     (mail_row_get(txn, mail).flags & MAIL_PRUNED));

    if (is_usable)
        waiter.done(PARSE_DONE, links, NULL, waiter.context);
    links_free(links);
    return is_usable;
}

void link_source_get(struct link_source *source, txn_t *txn, mail_id mail, links_fn *done,
                     void *context)
{
    struct parsing *parsing = g_hash_table_lookup(source->parsing, GUINT_TO_POINTER(mail));
    struct waiter waiter = { done, context };

    if (parsing && parsing->links) {
        done(PARSE_DONE, parsing->links, NULL, context);
    } else if (parsing) {
        g_array_append_val(parsing->waiters, waiter);
    } else if (give_stored(txn, mail, waiter)) {
        return;
    } else if (mail_row_get(txn, mail).flags & MAIL_PRUNED) {
        done(PARSE_CRASHED, NULL, "its body has been pruned", context);
    } else {
        g_autoptr(GBytes) content = mail_content(txn, mail);

        if (txn_check(txn, NULL))
            g_array_append_val(begin_parsing(source, mail, content)->waiters, waiter);
        else
            done(PARSE_CRASHED, NULL, "it cannot be read from the store", context);
    }
}

bool link_source_is_busy(const struct link_source *source)
{
    return parser_pool_is_full(source->pool);
}

struct link_source *link_source_new(struct event_base *base, struct writer *writer)
{
    struct link_source *source = g_new(struct link_source, 1);

    *source = (struct link_source){
        .pool = parser_pool_new(base, 0),
        .writer = writer,
        .parsing = g_hash_table_new_full(NULL, NULL, NULL, parsing_free),
    };
    return source;
}

void link_source_stop(struct link_source *source)
{
    g_clear_pointer(&source->pool, parser_pool_free);
}

void link_source_free(struct link_source *source)
{
    link_source_stop(source);
    g_hash_table_unref(source->parsing);
    g_free(source);
}
