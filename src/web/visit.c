#include "web/visit.h"

#include "base/error.h"

static void undoable_clear(void *data)
{
    g_free(((struct undoable *)data)->url);
    g_free(((struct undoable *)data)->what);
}

void reaction_clear(struct reaction *reaction)
{
    g_free(reaction->url);
    document_clear(&reaction->result);
    g_free(reaction->problem);
    g_free(reaction->action);
    g_clear_pointer(&reaction->typed, g_hash_table_unref);
    *reaction = (struct reaction){ 0 };
}

void console_init(struct console *console, const char *folder, const char *who)
{
    *console = (struct console){ folder, who,
                                 .undoable = g_array_new(FALSE, FALSE, sizeof(struct undoable)) };
    g_array_set_clear_func(console->undoable, undoable_clear);
}

void console_clear(struct console *console)
{
    g_clear_pointer(&console->gate, gate_free);
    g_array_unref(console->undoable);
    reaction_clear(&console->reaction);
    g_clear_pointer(&console->queue, g_array_unref);
    g_free(console->queue_terms);
}

visit_t visit_begin(struct console *console, const char *path, const char *query)
{
    visit_t visit = {
        .console = console,
        .path = path && *path ? path : "/",
        .query_text = query ? query : "",
        .fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .status = HTTP_OK,
        .type = "text/html; charset=utf-8",
        .out = g_string_new(NULL),
        .field_ends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };

    visit.url = g_strconcat(visit.path, *visit.query_text ? "?" : "", visit.query_text, NULL);
    return visit;
}

void visit_clear(visit_t *visit)
{
    g_free(visit->url);
    g_free(visit->operand);
    g_hash_table_unref(visit->fields);
    query_clear(&visit->query);
    g_free(visit->location);
    g_free(visit->title);
    g_string_free(visit->out, TRUE);
    reaction_clear(&visit->reaction);
    g_hash_table_unref(visit->field_ends);
}

const char *visit_field(const visit_t *visit, const char *name)
{
    return g_hash_table_lookup(visit->fields, name);
}

bool visit_id_field(const visit_t *visit, const char *name, mail_id *id, GError **error)
{
    const char *typed = visit_field(visit, name);
    guint64 number = 0;

    if (typed && !g_ascii_string_to_unsigned(typed, 10, 1, UINT32_MAX, &number, NULL))
        return fail_usage(error, "\"%s\" takes a number from 1, not \"%s\"", name, typed);
    *id = (mail_id)number;
    return true;
}

void visit_title(visit_t *visit, const char *format, ...)
{
    va_list arguments;

    g_free(visit->title);
    va_start(arguments, format);
    visit->title = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

bool visit_redirect(visit_t *visit, char *url)
{
    visit->status = HTTP_SEE_OTHER;
    visit->location = url;
    g_clear_pointer(&visit->title, g_free);
    g_string_truncate(visit->out, 0);
    return true;
}

bool visit_report(visit_t *visit, char *url, document_t *result)
{
    reaction_clear(&visit->console->reaction);
    visit->console->reaction = (struct reaction){ g_strdup(url), .result = *result };
    *result = (document_t){ 0 };
    return visit_redirect(visit, url);
}

void visit_refuse_form(visit_t *visit, const char *url, const char *problem)
{
    reaction_clear(&visit->console->reaction);
    visit->console->reaction = (struct reaction){ g_strdup(url), .problem = g_strdup(problem),
                                                  .action = g_strdup(visit->url),
                                                  .typed = g_hash_table_ref(visit->fields) };
    visit_redirect(visit, g_strdup(url));
}

struct signature visit_signature(const visit_t *visit)
{
    return (struct signature){ visit->console->who, wall_now(), visit_field(visit, "reason") };
}
