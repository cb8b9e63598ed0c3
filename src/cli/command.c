#include "cli/command.h"
#include "base/log.h"
#include "base/text.h"

#include <unistd.h>

/* What GLib finds for an option. It takes text as a file's name, whose bytes stay in any locale. */
union typed {
    gboolean flag;
    char *text, **list;
};

static void add_entry(GOptionContext *context, GOptionEntry entry)
{
    g_option_context_add_main_entries(context, (const GOptionEntry[]){ entry, { 0 } }, NULL);
}

static void add_options(GOptionContext *context, const struct own_option *options,
                        union typed *typed, guint from, guint to)
{
    for (guint i = from; i < to; i++) {
        const struct own_option *own = &options[i];
        GOptionArg kind = own->flag      ? G_OPTION_ARG_NONE
                          : own->list    ? G_OPTION_ARG_FILENAME_ARRAY
                          : own->integer ? G_OPTION_ARG_INT
                          : own->count   ? G_OPTION_ARG_INT64
                                         : G_OPTION_ARG_FILENAME;
        void *place = own->integer ? (void *)own->integer
                      : own->count ? (void *)own->count
                                   : &typed[i];

        add_entry(context, (GOptionEntry){ own->name, own->letter, 0, kind, place, own->help,
                                           own->placeholder });
    }
}

static void *keep(struct invocation *call, void *value)
{
    g_ptr_array_add(call->values, value);
    return value;
}

/* After an error it still keeps what was typed, so that all is freed. */
static void take_value(struct invocation *call, const struct own_option *own, union typed typed,
                       GError **problem)
{
    if (own->flag) {
        *own->flag = typed.flag;
    } else if (own->list && typed.list) {
        *(char ***)own->list = keep(call, typed.list);
        for (char **each = typed.list; *each; each++)
            keep(call, *each);
    } else if (own->text && typed.text) {
        *own->text = keep(call, typed.text);
    } else if (own->number && typed.text) {
        double *number = keep(call, g_new(double, 1));

        *own->number = number;
        if (!number_parse(keep(call, typed.text), number) && !*problem)
            fail_usage(problem, "--%s takes a number such as 0.5, not \"%s\"", own->name,
                       typed.text);
    }
}

static void add_query_options(GOptionContext *context, struct invocation *call)
{
    static const GOptionArg arguments[] = { [FIELD_TEXT] = G_OPTION_ARG_FILENAME,
                                            [FIELD_LIST] = G_OPTION_ARG_FILENAME_ARRAY,
                                            [FIELD_FLAG] = G_OPTION_ARG_NONE };

    for (const struct query_field *field = query_fields; field->name; field++)
        if (field->set & call->command->fields)
            add_entry(context, (GOptionEntry){ field->name, 0, 0, arguments[field->kind],
                                               query_member(&call->query, field), field->help,
                                               field->placeholder });
}

static bool choose_format(struct invocation *call, const char *typed, GError **error)
{
    g_auto(GStrv) words = g_strsplit(call->command->formats, "|", -1);

    call->has_format = true;
    return (call->format = words_choose((const char *const *)words, typed, "format", error)) >= 0;
}

/* Takes the options out of argv. */
static bool parse_options(struct invocation *call, const struct own_option *own, int *argc,
                          char **argv, GError **error)
{
    const struct command *command = call->command;
    const char *format = NULL;
    const struct own_option shared[] = {
        { "format", command->formats, "The format; the first is the default", .text = &format },
        { "reason", "TEXT", "Why, for the record", .text = &call->reason },
        { "by", "NAME", "Who decided (default: your login)", .text = &call->who },
    };
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_autoptr(GArray) options = g_array_new(FALSE, FALSE, sizeof *own);
    g_autoptr(GError) problem = NULL;

    for (; own && own->name; own++)
        g_array_append_vals(options, own, 1);

    guint own_count = options->len;

    g_array_append_vals(options, shared, command->formats ? 1 : 0);
    g_array_append_vals(options, shared + 1, command->decides ? 2 : 0);
    own = (const void *)options->data;

    g_autofree union typed *typed = g_new0(union typed, options->len);

    g_option_context_set_summary(context, command->description);
    add_options(context, own, typed, 0, own_count);
    add_query_options(context, call);
    add_options(context, own, typed, own_count, options->len);
    if (!g_option_context_parse(context, argc, &argv, &problem))
        return fail_usage(error, "%s; see spamlab %s --help", problem->message, command->name);
    for (guint i = 0; i < options->len; i++)
        take_value(call, &own[i], typed[i], &problem);
    if (problem)
        return fail_usage(error, "%s", problem->message);
    return !format || choose_format(call, format, error);
}

bool command_parse(struct invocation *call, const struct own_option *own, int least, int most,
                   GError **error)
{
    const struct command *command = call->command;
    char **argv = call->args - 1;
    int argc = call->count + 1;

    call->values = g_ptr_array_new_with_free_func(g_free);
    if (!parse_options(call, own, &argc, argv, error))
        return false;

    /* GLib leaves the separator in when an operand after it starts with a dash. */
    call->count = 0;
    for (int i = 1, separators = 0; i < argc; i++)
        if (!g_str_equal(argv[i], "--") || separators++ > 0)
            call->args[call->count++] = argv[i];
    call->args[call->count] = NULL;

    if (call->count < least)
        return fail_usage(error, "%s needs %s; see spamlab %s --help", command->name,
                          command->operands, command->name);
    if (most != ANY_NUMBER && call->count > most)
        return fail_usage(error, "unexpected \"%s\"; see spamlab %s --help", call->args[most],
                          command->name);
    return true;
}

bool command_run_action(struct invocation *call, const struct command *actions, GError **error)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autofree char *usage_name = NULL;
    int chosen;

    /* This answers --help, and otherwise asks for the action. */
    if (call->count == 0 || call->args[0][0] == '-') {
        static const char *const help[] = { "--help", "-h", NULL };

        if (call->count > 0 && !g_strv_contains(help, call->args[0]))
            return fail_usage(error, "%s needs %s before \"%s\"; see spamlab %s --help",
                              call->command->name, call->command->operands, call->args[0],
                              call->command->name);
        return command_parse(call, NULL, 1, ANY_NUMBER, error);
    }
    for (const struct command *action = actions; action->name; action++)
        g_ptr_array_add(words, strchr(action->name, ' ') + 1);
    chosen = words_choose((const char *const *)words->pdata, call->args[0], "action", error);
    if (chosen < 0)
        return false;
    usage_name = g_strconcat(g_get_prgname(), " ", words->pdata[chosen], NULL);
    g_set_prgname(usage_name);
    call->command = &actions[chosen];
    call->args++;
    call->count--;
    return call->command->run(call, error);
}

bool command_open(struct invocation *call, unsigned access, GError **error)
{
    return (call->lab = lab_open(call->folder, access, error)) != NULL;
}

listing_t *command_listing(struct invocation *call)
{
    return call->listing = listing_new(stdout, call->format);
}

struct report_options command_report_options(const struct invocation *call)
{
    return (struct report_options){ call->format, .colour = terminal_format() == PAGE_COLOUR };
}

struct signature command_signature(const struct invocation *call)
{
    const char *login = g_getenv("SUDO_USER") ? g_getenv("SUDO_USER") : g_get_user_name();

    return (struct signature){ call->who ? call->who : login, wall_now(), call->reason };
}

bool command_finish(struct invocation *call, bool done)
{
    bool passed = done && (!call->result.text || document_print(&call->result));

    g_clear_pointer(&call->listing, listing_free);
    document_clear(&call->result);
    lab_close(call->lab);
    query_clear(&call->query);
    g_clear_pointer(&call->values, g_ptr_array_unref);
    return passed;
}

enum page_format terminal_format(void)
{
    const char *no_colour = g_getenv("NO_COLOR");
    bool wanted = isatty(STDOUT_FILENO) && (no_colour == NULL || *no_colour == '\0') &&
                  g_strcmp0(g_getenv("TERM"), "dumb") != 0;

    return wanted ? PAGE_COLOUR : PAGE_TEXT;
}

bool document_print(const document_t *document)
{
    for (guint i = 0; i < document->warnings->len; i++)
        log_warning("%s", (const char *)document->warnings->pdata[i]);
    fwrite(document->text->str, 1, document->text->len, stdout);
    for (guint i = 0; i < document->failures->len; i++)
        log_note("%s", (const char *)document->failures->pdata[i]);
    return document->failures->len == 0;
}
