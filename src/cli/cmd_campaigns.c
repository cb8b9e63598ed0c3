/* cmd_campaigns.c - spamlab campaigns: mail grouped by what it says. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/searching.h"
#include "lab/reading/campaigns.h"
#include "mail/summary.h"
#include "page/json_put.h"
#include "report/figure.h"

static const char *name_at(const GPtrArray *entries, guint place)
{
    return ((const entry_t *)entries->pdata[place])->name;
}

static void print_json(txn_t *txn, const struct campaign *campaign, const GPtrArray *entries)
{
    g_auto(GStrv) domains = campaign_domains(txn, campaign);
    json_object *object = json_object_new_object();

    put_count(object, "campaign", campaign->id);
    put_count(object, "size", campaign->mails);
    put_count(object, "spam", campaign->spam);
    put_time(object, "first", campaign->first);
    put_time(object, "last", campaign->last);
    put_text(object, "subject", summary_of(txn, campaign->samples[0]).subject);
    put_texts(object, "domains", (const char *const *)domains);

    json_object *rates = put_object(object, "catch_rates");

    for (guint i = 0; entries && i < entries->len; i++) {
        struct count count = campaign->blocked[i];

        put_number(rates, name_at(entries, i),
                   count.total ? 100 * (double)count.blocked / (double)count.total : NAN);
    }
    json_print_line(object);
}

static void print_text(txn_t *txn, const struct campaign *campaign, const GPtrArray *entries)
{
    g_auto(GStrv) domains = campaign_domains(txn, campaign);
    g_autofree char *joined = g_strjoinv(", ", domains);
    g_autofree char *subject =
        text_printable(span_of(summary_of(txn, campaign->samples[0]).subject));

    printf("%-8u %6" PRIu64 "  %s  %s", campaign->id, campaign->mails,
           figure_day(campaign->first).str, figure_day(campaign->last).str);
    for (guint i = 0; entries && i < entries->len; i++)
        printf("  %*s", MAX((int)strlen(name_at(entries, i)), 9),
               figure_share(campaign->blocked[i].blocked, campaign->blocked[i].total).str);
    printf("  %s%s%s%s\n", subject, *joined ? "  (" : "", joined, *joined ? ")" : "");
}

static void print_header(const GPtrArray *entries)
{
    printf("%-8s %6s  %-10s  %-10s", "Campaign", "Mails", "First", "Last");
    for (guint i = 0; entries && i < entries->len; i++)
        printf("  %9s", name_at(entries, i));
    puts("  Subject (domains)");
}

static bool run(struct invocation *call, GError **error)
{
    static const char *const formats[] = { "text", "json", NULL };
    g_auto(searching_t) search = { .prefer_full = true };
    g_autofree char *format_name = NULL;
    const GOptionEntry own[] = {
        { "format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "Text, or a line of JSON for each",
          "text|json" },
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(lab_t) lab = NULL;
    int as_json;

    if (!searching_parse(&search, TERMS_OF_TRIALS, call, own, error) ||
        (as_json = words_choose(formats, format_name ? format_name : "text", "format", error)) <
            0 ||
        !(lab = lab_open(call->lab, STORE_READ, error)))
        return false;

    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) runs = run_list(txn);
    g_autoptr(selection_t) selection = (runs->len > 0 || search_names_trials(&search)
                                            ? selection_of_trials
                                            : selection_of_mail)(lab, txn, &search, error);

    if (!selection)
        return false;

    g_autoptr(GPtrArray) campaigns = campaigns_find(selection);

    if (!as_json)
        print_header(selection_entries(selection));
    for (guint i = 0; i < campaigns->len && !ferror(stdout); i++, txn_yield(txn))
        (as_json ? print_json : print_text)(txn, campaigns->pdata[i], selection_entries(selection));
    return txn_finish(txn, error);
}

const struct command cmd_campaigns = {
    .name = "campaigns",
    .summary = "list the campaigns, and how much of each was caught",
    .description =
        "  spamlab campaigns --category spam | head\n"
        "  spamlab label --campaign 4711 phishing\n"
        "\n"
        "A campaign is mail that says nearly the same, whoever sent it. It has the id of its\n"
        "first mail. The largest come first, each with the share that every product blocked.\n"
        "The products are those of the full track, unless you choose others.",
    .run = run,
};
