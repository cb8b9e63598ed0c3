/* cmd_parser.c - the hidden command by which the lab starts its parsers. */
#include "cli/commands.h"
#include "parser/child.h"

static bool run(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) && parser_child_serve(error);
}

const struct command cmd_parser = {
    .name = "parser",
    .description = "Parses mail for another spamlab process. It is of no use on its own.",
    .run = run,
};
