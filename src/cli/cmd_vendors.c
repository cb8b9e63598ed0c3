/* cmd_vendors.c - spamlab feedback, outage and withdraw: dealing with vendors. */
#include "cli/commands.h"
#include "lab/official/official.h"

static bool run_feedback(struct invocation *call, GError **error)
{
    struct feedback_request request = { 0 };
    bool all = false;
    const struct own_option options[] = {
        { "all", NULL, "Every product, each on the mail since its last bundle", .flag = &all },
        { "out", "DIR", "A new or empty folder", .text = &request.folder },
        { "with-ham", NULL, "Give a list or an API whole legitimate mails too",
          .flag = &request.with_ham },
        { "if-due", NULL, "In a time without feedback, do nothing and exit 0",
          .flag = &request.if_due },
        { 0 },
    };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    if (!call->query.products == !all || !request.folder)
        return fail_usage(error, "feedback needs --product NAME or --all, and --out DIR");
    return command_open(call, LAB_WRITE, error) &&
           lab_feedback(call->lab, &call->query, &request, &call->result, error);
}

const struct command cmd_feedback = {
    .name = "feedback",
    .summary = "write vendors' private bundles of misjudged mail",
    .description =
        "  spamlab feedback --all --out week-12\n"
        "  spamlab feedback --product acme --period 2026-Q1 --out acme-q1\n"
        "\n"
        "A bundle holds a product's results and the mail that it misjudged, with the evidence,\n"
        "up to 400 mails of each category. It names no other product and no trap. No feedback is\n"
        "given during an official period, a holiday or maintenance. It is on the live run if\n"
        "there is one, and without dates on its last week.",
    .run = run_feedback,
    .fields = QUERY_RUN | QUERY_PERIOD | QUERY_DATES | QUERY_METHOD | QUERY_PRODUCT,
};

static bool add(struct invocation *call, GError **error)
{
    struct outage_request request = { 0 };
    bool all = false;
    const struct own_option options[] = {
        { "all", NULL, "All products were, as when the lab's own line is down", .flag = &all },
        { "product", "NAME", "The product that was down", .text = &request.product },
        { "from", "TIME", "When it began, in UTC", .text = &request.from },
        { "to", "TIME", "When it ended", .text = &request.to },
        { "public-reason", "TEXT", "For the public and vendors", .text = &request.public_reason },
        { 0 },
    };

    if (!command_parse(call, options, 0, 0, error))
        return false;
    if (!request.product == !all || !request.from || !request.to)
        return fail_usage(error, "outage add needs --product or --all, and --from and --to");
    return command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_outage_add(call->lab, &request, command_signature(call), &call->result, error);
}

static bool revoke_outage(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 1, 1, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_outage_revoke(call->lab, call->args[0], command_signature(call), &call->result,
                             error);
}

static bool list(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) &&
           command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_outages(call->lab, command_listing(call), NULL, error);
}

static bool run_outage(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "outage add", NULL, NULL, "Accepts an outage of one product.", .run = add,
          .decides = true },
        { "outage list", NULL, NULL, "Lists every outage, also those that were revoked.",
          .run = list, .formats = LISTING_FORMATS },
        { "outage revoke", "NUMBER", NULL, "Lets an outage's trials count again.",
          .run = revoke_outage, .decides = true },
        { 0 },
    };

    return command_run_action(call, actions, error);
}

const struct command cmd_outage = {
    .name = "outage",
    .operands = "add|list|revoke",
    .summary = "leave out a time in which one product was down",
    .description =
        "  spamlab outage add --product acme --from \"2026-02-10 08:00\" --to \"2026-02-10 11:30\" "
        "\\\n"
        "      --reason \"power cut in the lab's rack\"\n"
        "\n"
        "The mail that arrived during an accepted outage is left out of that product's score,\n"
        "whether the product got it right or wrong. Reports show the time. Only your own show\n"
        "--reason; those for the public and for vendors show --public-reason.",
    .run = run_outage,
};

static bool run_withdraw(struct invocation *call, GError **error)
{
    struct withdrawal_request request = { 0 };
    bool listing = false;
    const struct own_option options[] = {
        { "from", "DATE", "When it leaves (default: now)", .text = &request.from },
        { "rules", "2.0|2010", "2010 needs 21 days' notice", .text = &request.method },
        { "technical", NULL, "Trouble has stopped its test", .flag = &request.technical },
        { "undo", NULL, "Take the withdrawal back", .flag = &request.undo },
        { "list", NULL, "Show all withdrawals", .flag = &listing },
        { 0 },
    };

    if (!command_parse(call, options, 0, 1, error) ||
        !command_open(call, (listing ? LAB_READ : LAB_WRITE) | LAB_AS_IS, error))
        return false;
    if (listing)
        return lab_withdrawals(call->lab, command_listing(call), error);
    if (call->count == 0)
        return fail_usage(error, "withdraw needs PRODUCT; see spamlab withdraw --help");
    request.product = call->args[0];
    return lab_withdraw(call->lab, &request, command_signature(call), &call->result, error);
}

const struct command cmd_withdraw = {
    .name = "withdraw",
    .operands = "PRODUCT",
    .summary = "take a product out of the public results",
    .description =
        "  spamlab withdraw acme --reason \"the vendor's letter of 2 March\"\n"
        "\n"
        "Takes a public product out of every public report that ends after the withdrawal. It is\n"
        "still tested, privately, until you remove it from the settings. Once an official period\n"
        "has begun the product stays in, unless technical trouble stops its test.",
    .run = run_withdraw,
    .decides = true,
};
