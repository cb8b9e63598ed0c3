#include "cli/command.h"
#include "base/log.h"
#include "base/text.h"

#include <unistd.h>

static void add_shared_options(GArray *options, struct invocation *call, char **format)
{
    static const GOptionArg arguments[] = { [FIELD_TEXT] = G_OPTION_ARG_FILENAME,
                                            [FIELD_LIST] = G_OPTION_ARG_FILENAME_ARRAY,
                                            [FIELD_FLAG] = G_OPTION_ARG_NONE };
    const struct command *command = call->command;
    const GOptionEntry signing[] = {
        TEXT_OPTION("reason", &call->reason, "Why, for the record", "TEXT"),
        TEXT_OPTION("by", &call->who, "Who decided (default: your login)", "NAME"),
    };
    const GOptionEntry formatting =
        TEXT_OPTION("format", format, "The format; the first is the default", command->formats);

    for (const struct query_field *field = query_fields; field->name; field++)
        if (field->set & command->fields)
            g_array_append_vals(options,
                                &(GOptionEntry){ field->name, 0, 0, arguments[field->kind],
                                                 query_member(&call->query, field), field->help,
                                                 field->placeholder },
                                1);
    if (command->formats)
        g_array_append_val(options, formatting);
    if (command->decides)
        g_array_append_vals(options, signing, G_N_ELEMENTS(signing));
}

static bool choose_format(struct invocation *call, const char *typed, GError **error)
{
    g_auto(GStrv) words = g_strsplit(call->command->formats, "|", -1);

    call->has_format = true;
    return (call->format = words_choose((const char *const *)words, typed, "format", error)) >= 0;
}

bool command_parse(struct invocation *call, const GOptionEntry *own, int least, int most,
                   GError **error)
{
    const struct command *command = call->command;
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_autoptr(GArray) options = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    g_autofree char *format = NULL;
    g_autoptr(GError) problem = NULL;
    char **argv = call->args - 1;
    int argc = call->count + 1;

    for (; own && own->long_name; own++)
        g_array_append_vals(options, own, 1);
    add_shared_options(options, call, &format);
    g_option_context_set_summary(context, command->description);
    if (options->len > 0)
        g_option_context_add_main_entries(context, (const GOptionEntry *)(void *)options->data,
                                          NULL);
    if (!g_option_context_parse(context, &argc, &argv, &problem))
        return fail_usage(error, "%s; see spamlab %s --help", problem->message, command->name);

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
    return !format || choose_format(call, format, error);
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
    g_free(call->who);
    g_free(call->reason);
    return passed;
}

bool option_number(const char *option, const char *typed, double *number, GError **error)
{
    return number_parse(typed, number) ||
           fail_usage(error, "--%s takes a number such as 0.5, not \"%s\"", option, typed);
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
