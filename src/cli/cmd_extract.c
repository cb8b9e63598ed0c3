/* cmd_extract.c - prints the sending IP and the links of each mail. */
#include "cli/commands.h"
#include "lab/extract.h"
#include "page/json_put.h"

#include <errno.h>
#include <unistd.h>

static bool print(json_object *found, GError **error)
{
    json_print_line(found);
    if (ferror(stdout) && errno != EPIPE)
        fail(error, "cannot write the output: %s", g_strerror(errno));
    return !ferror(stdout);
}

static bool run(struct invocation *call, GError **error)
{
    g_auto(GStrv) trusted = NULL;
    const GOptionEntry options[] = {
        LIST_OPTION("trusted", &trusted,
                    "Relays that pass mail on to you, besides private addresses", "CIDR[,CIDR]"),
        G_OPTION_ENTRY_NULL,
    };

    return command_parse(call, options, 1, ANY_NUMBER, error) &&
           lab_extract(
               &(struct extract_request){ call->args, trusted, !isatty(STDOUT_FILENO), print },
               error);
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
