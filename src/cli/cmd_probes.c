/* cmd_probes.c - spamlab extract and lookup, which store nothing; and the hidden command of the
 * parsers. */
#include "cli/commands.h"
#include "lab/extract.h"
#include "lab/testing/testing.h"
#include "page/json_put.h"
#include "parser/child.h"

#include <errno.h>
#include <unistd.h>

static bool print(json_object *found, GError **error)
{
    json_print_line(found);
    if (ferror(stdout) && errno != EPIPE)
        fail(error, "cannot write the output: %s", g_strerror(errno));
    return !ferror(stdout);
}

static bool run_extract(struct invocation *call, GError **error)
{
    struct extract_request request = { call->args, NULL, !isatty(STDOUT_FILENO), print };
    const struct own_option options[] = {
        { "trusted", "CIDR[,CIDR]", "Relays that pass mail on to you, besides private addresses",
          .list = &request.trusted },
        { 0 },
    };

    return command_parse(call, options, 1, ANY_NUMBER, error) && lab_extract(&request, error);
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
    .run = run_extract,
};

static bool run_lookup(struct invocation *call, GError **error)
{
    char **products = NULL;
    const struct own_option options[] = {
        { "product", "NAME", "Only this product; may be repeated", .list = &products },
        { 0 },
    };

    return command_parse(call, options, 1, ANY_NUMBER, error) &&
           lab_lookup(call->folder, products, call->args, command_listing(call), error);
}

const struct command cmd_lookup = {
    .name = "lookup",
    .operands = "ITEM...",
    .summary = "ask the lists and APIs about an IP address, domain or URL",
    .description =
        "  spamlab lookup 192.0.2.66 spam.example https://www.example.org/offer\n"
        "\n"
        "Asks each partial product about each item that it can take, and its test points too.\n"
        "An ITEM may also be a mail address, or a file's MD5, SHA-1 or SHA-256 in hex.\n"
        "Of a URL, a domain list is asked the domain and a host list the host. Nothing is\n"
        "stored, and the exit status does not depend on the answers.",
    .run = run_lookup,
    .formats = LISTING_FORMATS,
};

static bool run_parser(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) && parser_child_serve(error);
}

const struct command cmd_parser = {
    .name = "parser",
    .description = "Parses mail for another spamlab process. It is of no use on its own.",
    .run = run_parser,
};
