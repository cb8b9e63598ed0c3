/* cmd_lookup.c - asks the partial products about items now, and stores nothing. */
#include "cli/commands.h"
#include "lab/testing/lookup.h"

static bool run(struct invocation *call, GError **error)
{
    g_auto(GStrv) products = NULL;
    const GOptionEntry options[] = {
        LIST_OPTION("product", &products, "Only this product; may be repeated", "NAME"),
        G_OPTION_ENTRY_NULL,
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
    .run = run,
    .formats = LISTING_FORMATS,
};
