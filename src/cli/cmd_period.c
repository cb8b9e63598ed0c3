/* cmd_period.c - spamlab period: the calendar, and the closing of official periods. */
#include "base/text.h"
#include "cli/commands.h"
#include "lab/official/official.h"
#include "lab/official/record.h"

static bool close_period(struct invocation *call, GError **error)
{
    struct close_request request = { .query = &call->query };
    const struct own_option options[] = {
        { "force", NULL, "Despite pending trials, disputes or the time for them",
          .flag = &request.force },
        { "again", NULL, "Freeze a closed period anew", .flag = &request.again },
        { 0 },
    };

    if (!command_parse(call, options, 1, 1, error) || !command_open(call, LAB_WRITE, error))
        return false;
    call->query.period = g_strdup(call->args[0]);
    request.who = command_signature(call);
    return lab_period_close(call->lab, &request, &call->result, error);
}

static bool show(struct invocation *call, GError **error)
{
    bool is_public = false;
    int which = 0, track;
    const struct own_option options[] = {
        { "public", NULL, "The report for the public", .flag = &is_public },
        { "closing", "N", "That of an earlier closing", .integer = &which },
        { 0 },
    };

    if (!command_parse(call, options, 1, 2, error) ||
        !command_open(call, LAB_READ | LAB_AS_IS, error))
        return false;
    if (call->count == 1 && (is_public || call->has_format || which))
        return fail_usage(error, "name the track whose report you want: full or partial");
    if (call->count == 1)
        return lab_period_closings(call->lab, call->args[0], &call->result, error);
    if ((track = words_choose(track_words, call->args[1], "track", error)) < 0)
        return false;
    return lab_period_show(
        call->lab, &(struct frozen_request){ call->args[0], which, track, is_public, call->format },
        &call->result, error);
}

static bool verify(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 1, 1, error) && command_open(call, LAB_READ, error) &&
           lab_period_verify(call->lab, call->args[0], &call->result, error);
}

static bool redate(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 1, 1, error) &&
           command_open(call, LAB_WRITE | LAB_AS_IS, error) &&
           lab_period_redate(call->lab, call->args[0], command_signature(call), &call->result,
                             error);
}

static bool list(struct invocation *call, GError **error)
{
    return command_parse(call, NULL, 0, 0, error) &&
           command_open(call, LAB_READ | LAB_AS_IS, error) &&
           lab_calendar(call->lab, command_listing(call), error);
}

static bool run(struct invocation *call, GError **error)
{
    static const struct command actions[] = {
        { "period list", NULL, NULL, "Lists official periods, holidays and maintenance.",
          .run = list, .formats = LISTING_FORMATS },
        { "period redate", "NAME", NULL,
          "Gives a period that has begun the dates now in the settings. Its reports say so.",
          .run = redate, .decides = true },
        { "period close", "NAME", NULL, "Freezes the reports of a period that has ended.",
          .run = close_period, .fields = QUERY_RUN | QUERY_METHOD, .decides = true },
        { "period show", "NAME [full|partial]", NULL,
          "Prints a closed period's digests, or one track's report exactly as it was frozen.",
          .run = show, .formats = REPORT_FORMATS },
        { "period verify", "NAME", NULL,
          "Works out a closed period again, says what has changed, and then exits 1.",
          .run = verify },
        { 0 },
    };

    return command_run_action(call, actions, error);
}

const struct command cmd_period = {
    .name = "period",
    .operands = "list|redate|close|show|verify",
    .summary = "list official periods, freeze their results, and check them later",
    .description =
        "  spamlab period close 2026-Q1\n"
        "  spamlab period show 2026-Q1 full --public --format html > full.html\n"
        "\n"
        "Closing a period stores its reports, with digests of its mail, evidence, verdicts,\n"
        "labels and rules. Labels can still be corrected; \"report --period\" and \"period\n"
        "verify\" then say so, while \"period show\" prints what was frozen. Each action has its\n"
        "own --help.",
    .run = run,
};
