/* cmd_web.c - spamlab web: the console in a browser. */
#include <stdio.h>

#include "base/log.h"
#include "cli/commands.h"
#include "web/server.h"

#define DEFAULT_PORT 8425

static bool is_lab(const char *folder, GError **error)
{
    g_autoptr(lab_t) lab = lab_open(folder, LAB_READ, error);

    return lab != NULL;
}

static bool run(struct invocation *call, GError **error)
{
    struct web_options web = { .folder = call->folder };
    const char *address = NULL;
    const struct own_option options[] = {
        { "listen", "ADDR",
          "A port, or ADDRESS:PORT (default: 127.0.0.1:" G_STRINGIFY(DEFAULT_PORT) ")",
          .text = &address },
        { "tls-cert", "FILE", "Serve HTTPS with this certificate", .text = &web.tls_cert_file },
        { "tls-key", "FILE", "Its key, if that is not in the same file",
          .text = &web.tls_key_file },
        { "by", "NAME", "Who decides (default: your login)", .text = &call->who },
        { 0 },
    };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    web.who = command_signature(call).who;
    if (!endpoint_parse(address ? address : "localhost", DEFAULT_PORT, &web.endpoint))
        return fail_usage(error,
                          "--listen takes a port, or an address such as 127.0.0.1:%d, not \"%s\"",
                          DEFAULT_PORT, address);

    g_autoptr(web_server_t) server =
        is_lab(call->folder, error) ? web_server_new(&web, error) : NULL;
    g_autofree char *link = server ? web_server_link(server) : NULL;

    if (!link)
        return false;
    puts(link);
    (void)fflush(stdout);
    log_note("open that link in a browser, and keep it to yourself; Ctrl-C ends the console");
    web_server_run(server);
    return true;
}

const struct command cmd_web = {
    .name = "web",
    .summary = "open the console: reports, search and review in a browser",
    .description =
        "  spamlab web\n"
        "\n"
        "Prints a link that opens the console, and serves it until you end it. It works beside\n"
        "run and serve. Whoever has the link can read all mail and change labels.\n"
        "\n"
        "It listens on loopback. From another machine, use a tunnel:\n"
        "\n"
        "  ssh -L 8425:127.0.0.1:8425 lab.example",
    .run = run,
};
