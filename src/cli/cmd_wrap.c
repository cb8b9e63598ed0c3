/* cmd_wrap.c - spamlab wrap. */
#include "cli/commands.h"
#include "relay/wrap/wrapper.h"

enum {
    DEFAULT_JOBS = 8,
    MAX_JOBS = 1000,
};

/* Leaves *clients NULL, which means loopback, if there is no list. */
static bool parse_clients(const char *list, GArray **clients, GError **error)
{
    if (!list)
        return true;

    g_auto(GStrv) words = g_strsplit(list, ",", -1);

    *clients = g_array_new(FALSE, FALSE, sizeof(struct ip_net));
    for (char **word = words; *word; word++) {
        struct ip_net net;

        if (!ip_net_parse(*word, &net))
            return fail_usage(error, "--allow: \"%s\" is no network such as 192.0.2.0/28", *word);
        g_array_append_val(*clients, net);
    }
    return true;
}

static bool parse_addresses(const char *listen, const char *to, struct wrapper_options *options,
                            char **host, GError **error)
{
    struct endpoint next = { 0 };

    if (!listen || !to)
        return fail_usage(error, "wrap needs --listen and --to; see spamlab wrap --help");
    if (!endpoint_parse(listen, 0, &options->listen.endpoint))
        return fail_usage(error, "--listen: \"%s\" is no address such as 127.0.0.1:10025", listen);
    if (endpoint_parse(to, 0, &next)) {
        *host = g_strdup(ip_text(&next.ip).str);
        options->to.port = next.port;
    } else if (!host_port_parse(to, 0, host, &options->to.port)) {
        return fail_usage(error, "--to: \"%s\" is no address such as 127.0.0.1:2526", to);
    }
    if (endpoint_equal(&next, &options->listen.endpoint))
        return fail_usage(error, "--to is the same as --listen, so mail would go round for ever");
    options->to.host = *host;
    return true;
}

static bool run(struct invocation *call, GError **error)
{
    const char *listen = NULL, *to = NULL, *allow = NULL, *timeout = NULL;
    g_autofree char *host = NULL;
    g_autoptr(GArray) clients = NULL;
    int jobs = DEFAULT_JOBS;
    struct wrapper_options options = {
        .listen.hostname = "wrap.invalid",
        .to.helo = "wrap.invalid",
        .timeout = 5 * MINUTE,
        .reject_status = -1,
    };
    const struct own_option entries[] = {
        { "listen", "ADDR", "Where to take mail", .text = &listen },
        { "to", "ADDR", "The lab's back end", .text = &to },
        { "allow", "CIDR[,CIDR]", "Who may connect (default: loopback)", .text = &allow },
        { "jobs", "N", "Commands at once (default: 8)", .integer = &jobs },
        { "timeout", "TIME", "For each mail (default: 5m)", .text = &timeout },
        { "reject-status", "N", "The exit status by which the command refuses a mail as spam",
          .integer = &options.reject_status },
        { 0 },
    };

    if (!command_parse(call, entries, 1, ANY_NUMBER, error) ||
        !parse_addresses(listen, to, &options, &host, error) ||
        !parse_clients(allow, &clients, error) ||
        (timeout && !duration_parse(timeout, &options.timeout, error)))
        return false;
    if (jobs < 1 || jobs > MAX_JOBS)
        return fail_usage(error, "--jobs must be from 1 to %d", MAX_JOBS);
    if (options.timeout == 0)
        return fail_usage(error, "--timeout must be more than 0");
    if (options.reject_status < -1 || options.reject_status > 255)
        return fail_usage(error, "--reject-status must be from 0 to 255");

    g_autofree char *program = g_find_program_in_path(call->args[0]);
    if (!program)
        return fail_usage(error, "cannot find a program \"%s\"; no shell reads the command",
                          call->args[0]);
    options.listen.clients = clients;
    options.argv = call->args;
    options.jobs = (unsigned)jobs;
    return wrapper_run(&options, error);
}

const struct command cmd_wrap = {
    .name = "wrap",
    .operands = "-- COMMAND...",
    .summary = "make a pipe filter into an SMTP product",
    .description =
        "  spamlab wrap --listen 127.0.0.1:10025 --to 127.0.0.1:2526 -- bogofilter -p\n"
        "\n"
        "Takes mail by SMTP, gives each to COMMAND on its standard input, and sends what that\n"
        "prints to the lab's back end. If the command fails, the mail is deferred with a 451.\n"
        "It needs no lab, and runs until it is stopped.",
    .run = run,
};
