/* cmd_list.c - spamlab list: mails, or one track's trials, one a line. */
#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/listing.h"
#include "cli/searching.h"
#include "mail/summary.h"
#include "report/trial_records.h"
#include "store/mail/history.h"

static int longest_name(const GPtrArray *entries)
{
    size_t longest = 0;

    for (guint i = 0; i < entries->len; i++)
        longest = MAX(longest, strlen(((const entry_t *)entries->pdata[i])->name));
    return (int)longest;
}

static void end_line(txn_t *txn, mail_id mail, const struct mail_row *row)
{
    struct mail_summary summary = summary_of(txn, mail);
    g_autofree char *label = label_format(label_of(row));
    g_autofree char *line = g_strdup_printf("%-30s  %s  (%s)", summary.sender, summary.subject,
                                            mail_record_get(txn, mail).source);
    g_autofree char *printable = text_printable(span_of(line));

    printf("%-13s  %s\n", label, printable);
}

/* A damaged mail has been listed as far as it can be read. */
static void go_on(txn_t *txn)
{
    g_autofree char *damage = txn_take_damage(txn);

    if (damage)
        log_warning("the store is damaged: %s", damage);
    txn_yield(txn);
}

static void print_mails(txn_t *txn, selection_t *selection, records_t *records)
{
    struct mail_row row;

    for (mail_id mail; !ferror(stdout) && selection_next_mail(selection, &mail, &row); go_on(txn)) {
        if (records) {
            record_mail(records, txn, mail, &row);
        } else {
            printf("%-7u ", mail);
            end_line(txn, mail, &row);
        }
    }
}

static void print_trials(txn_t *txn, selection_t *selection, records_t *records)
{
    int width = longest_name(selection_entries(selection));

    for (const struct trial_view *view; !ferror(stdout) && (view = selection_next(selection));
         go_on(txn)) {
        if (records) {
            record_trial(records, txn, view);
        } else {
            printf("%-7u %-*s  %-14s  ", view->trial.mail, width, view->entry->name,
                   trial_outcome(view));
            end_line(txn, view->trial.mail, &view->mail);
        }
    }
}

static bool run(struct invocation *call, GError **error)
{
    g_auto(searching_t) search = { 0 };
    g_autofree char *format = NULL;
    gboolean only_mails = FALSE;
    const GOptionEntry own[] = { { "mails", 0, 0, G_OPTION_ARG_NONE, &only_mails,
                                   "One line for each mail, and no trials", NULL },
                                 LISTING_OPTION(&format),
                                 G_OPTION_ENTRY_NULL };
    g_autoptr(lab_t) lab = NULL;

    if (!searching_parse(&search, TERMS_OF_TRIALS, call, own, error) ||
        !(lab = lab_open(call->lab, STORE_READ, error)))
        return false;
    if (only_mails && search_names_trials(&search))
        return fail_usage(error, "--mails takes no option that chooses trials");

    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) runs = run_list(txn);
    bool of_trials = search_names_trials(&search) || (!only_mails && runs->len > 0);
    g_autoptr(selection_t) selection =
        (of_trials ? selection_of_trials : selection_of_mail)(lab, txn, &search, error);
    g_autoptr(records_t) records = NULL;

    if (!selection ||
        !listing_open(format, of_trials ? trial_columns(selection_track(selection)) : mail_columns,
                      &records, error))
        return false;
    (of_trials ? print_trials : print_mails)(txn, selection, records);
    return txn_finish(txn, error);
}

const struct command cmd_list = {
    .name = "list",
    .summary = "find mails or trials, one a line",
    .description =
        "  spamlab list --subject invoice --mails\n"
        "  spamlab list --product rspamd --category ham --misjudged\n"
        "  spamlab list --track partial --outcome unanswered --format json\n"
        "\n"
        "Prints a line for each trial, which is one mail put to one product: the mail's id, the\n"
        "product and the outcome, then the mail's label, sender, subject and source. With\n"
        "--mails, and before the first run, it prints a line for each mail. Unless you give\n"
        "--scored or --misjudged, it also shows mail that a report leaves out.",
    .run = run,
};
