/* confined.c - a pool of one child on a loop of its own, started when a thread first needs it. */
#include "parser/confined.h"

#include <event2/event.h>

#include "base/error.h"
#include "parser/pool.h"
#include "store/mail/feed.h"

struct own_parser {
    struct event_base *base;
    struct parser_pool *pool;
    struct trap_mark told;
};

struct call {
    enum parse_result result;
    GString *answer;
    GError **error;
};

static void own_parser_free(void *data)
{
    g_autofree struct own_parser *own = data;

    parser_pool_free(own->pool);
    g_clear_pointer(&own->base, event_base_free);
}

static struct own_parser *own_parser(void)
{
    static GPrivate key = G_PRIVATE_INIT(own_parser_free);
    struct own_parser *own = g_private_get(&key);

    if (!own)
        g_private_set(&key, own = g_new0(struct own_parser, 1));
    if (!own->base && (own->base = event_base_new()))
        own->pool = parser_pool_new(own->base, 1);
    return own;
}

static void on_answer(enum parse_result result, struct span answer, const char *problem,
                      void *context)
{
    struct call *call = context;

    call->result = result;
    span_append(call->answer, answer);
    if (result != PARSE_DONE)
        fail(call->error, "%s", problem);
}

static enum parse_result ask(enum parser_task task, struct span request, GString *answer,
                             GError **error)
{
    struct own_parser *own = own_parser();
    struct call call = { PARSE_OUR_FAULT, answer, error };
    g_autoptr(GBytes) bytes = g_bytes_new_static(request.data, request.len);

    if (!own->base) {
        fail(error, "cannot start a parser: no event loop");
        return PARSE_OUR_FAULT;
    }
    parser_pool_submit(own->pool, task, bytes, on_answer, &call);
    event_base_dispatch(own->base);
    return call.result;
}

struct links *confined_links(struct span mail, GError **error)
{
    g_autoptr(GString) answer = g_string_new(NULL);

    return ask(PARSER_LINKS, mail, answer, error) == PARSE_DONE
               ? unpack_links(&(struct unpack){ .rest = span_of_string(answer) })
               : NULL;
}

static char *ask_text(enum parser_task task, struct span mail, GError **error)
{
    g_autoptr(GString) answer = g_string_new(NULL);

    return ask(task, mail, answer, error) == PARSE_DONE
               ? g_utf8_make_valid(answer->str, (gssize)answer->len)
               : NULL;
}

char *confined_body_text(struct span mail, GError **error)
{
    return ask_text(PARSER_BODY_TEXT, mail, error);
}

char *confined_inert_html(struct span mail, GError **error)
{
    return ask_text(PARSER_INERT_HTML, mail, error);
}

static bool has_traps(txn_t *txn, const settings_t *settings)
{
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (feed->hide || (feed->domains && feed_is_trap(feed)))
            return true;
    }
    return trap_count(txn) > 0;
}

struct copy_plan *confined_copy_plan(txn_t *txn, const settings_t *settings,
                                     const struct copy_input *input,
                                     const struct copy_options *options)
{
    /* Only hiding and unlisting read the body. */
    if (!options->unlist && !has_traps(txn, settings))
        return copy_plan_new(input, options);

    g_autoptr(GString) answer = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    struct trap_mark *told = &own_parser()->told;
    enum parse_result result = PARSE_DONE;

    /* An empty answer is that of a new parser, which must be told of all the traps. */
    for (int tries = 0; tries < 2 && result == PARSE_DONE && answer->len == 0; tries++) {
        g_autoptr(GString) request = g_string_sized_new(input->stored.len);
        bool afresh;

        if (tries > 0)
            *told = (struct trap_mark){ 0 };

        g_auto(GStrv) news = traps_since(told, txn, settings, &afresh);

        pack_copy_request(request, input, options, news, afresh);
        result = ask(PARSER_COPY, span_of_string(request), answer, &error);
    }
    if (answer->len > 0)
        return unpack_copy_plan(&(struct unpack){ .rest = span_of_string(answer) });
    *told = (struct trap_mark){ 0 };
    if (result == PARSE_OUR_FAULT)
        txn_fail(txn, g_steal_pointer(&error));
    else
        txn_damaged(txn, "traps cannot be hidden in a mail: %s",
                    error ? error->message : "no answer");
    return NULL;
}

GArray *confined_read_return(txn_t *txn, struct span mail, const char *sender, enum notice *notice)
{
    g_autoptr(GString) request = g_string_sized_new(mail.len);
    g_autoptr(GString) answer = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(struct returned_id));

    pack_text(request, sender);
    span_append(request, mail);
    if (ask(PARSER_RETURN, span_of_string(request), answer, &error) == PARSE_OUR_FAULT && txn)
        txn_fail(txn, g_steal_pointer(&error));

    struct unpack in = { .rest = span_of_string(answer) };
    uint64_t kind = unpack_uint(&in);

    *notice = kind == NOTICE_UNREAD || kind > NOTICE_HELD ? NOTICE_HELD : (enum notice)kind;
    for (size_t left = unpack_count(&in); left > 0; left--) {
        const char *text = unpack_text(&in);
        struct returned_id id = { .place = unpack_uint(&in) == ID_IN_TEXT ? ID_IN_TEXT
                                                                          : ID_IN_ATTACHMENT };

        g_strlcpy(id.text, text ? text : "", sizeof id.text);
        g_array_append_val(ids, id);
    }
    return ids;
}
