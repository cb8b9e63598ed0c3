/* cmd_import.c - spamlab import: store mail from files, archives and IMAP. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/category.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "intake/imap.h"
#include "lab/import.h"

static void add_cause(GString *causes, uint64_t count, const char *what)
{
    if (count > 0)
        g_string_append_printf(causes, "%s%" PRIu64 " %s", causes->len ? ", " : " (", count, what);
}

static void print_folder(const struct imported_folder *folder, bool by_folder)
{
    static const char *const why[] = {
        [FOLDER_JUNK] = "junk is never legitimate mail",
        [FOLDER_OWN] = "mail of your own; name the folder to import it",
        [FOLDER_TRASH] = "deleted mail; name the folder to import it",
    };
    g_autofree char *title = text_printable(span_of(folder->title));

    printf("  %s: ", title);
    if (folder->is_skipped && folder->skipped > 0)
        printf("%" PRIu64 " skipped (%s)", folder->skipped, why[folder->role]);
    else if (folder->is_skipped)
        printf("skipped (%s)", why[folder->role]);
    else
        printf("%" PRIu64 " %s", folder->taken,
               !by_folder                    ? "taken"
               : folder->role == FOLDER_JUNK ? "spam"
                                             : "ham");
    if (folder->deleted > 0)
        printf(", %" PRIu64 " deleted and skipped", folder->deleted);
    putchar('\n');
}

/* The top of a source bears its feed's name. */
static bool only_holds_folders(const import_result_t *result, const struct imported_folder *folder)
{
    return folder->taken + folder->skipped + folder->deleted == 0 &&
           g_ptr_array_find_with_equal_func(result->feeds, folder->title, g_str_equal, NULL);
}

/* Returns the number skipped. */
static uint64_t print_summary(const import_result_t *result)
{
    const struct source_counts *read = &result->read;
    const struct import_counts *counts = &result->counts;
    g_autoptr(GString) causes = g_string_new(NULL);
    uint64_t deleted = 0, by_role = 0;
    bool has_folders = result->folders->len > 1;

    for (guint i = 0; i < result->folders->len; i++) {
        const struct imported_folder *folder = result->folders->pdata[i];

        deleted += folder->deleted;
        by_role += folder->skipped;
        has_folders |= folder->role != FOLDER_PLAIN && (folder->is_skipped || result->by_folder);
    }

    uint64_t skipped =
        read->unreadable + read->not_mail + read->too_big + result->missing + deleted + by_role;

    add_cause(causes, read->not_mail, "not mail");
    add_cause(causes, read->unreadable, "unreadable");
    add_cause(causes, result->missing, "missing");
    add_cause(causes, read->too_big, "too big");
    add_cause(causes, deleted, "deleted");
    add_cause(causes, by_role, "by their folder");
    for (guint i = 0; i < result->feeds->len; i++)
        printf("%s%s", i > 0 ? ", " : "", (const char *)result->feeds->pdata[i]);
    printf(": %" PRIu64 " stored, %" PRIu64 " duplicate%s, %" PRIu64 " skipped%s%s\n",
           counts->stored, counts->duplicates, counts->duplicates == 1 ? "" : "s", skipped,
           causes->str, causes->len ? ")" : "");
    for (guint i = 0; has_folders && i < result->folders->len; i++)
        if (!only_holds_folders(result, result->folders->pdata[i]))
            print_folder(result->folders->pdata[i], result->by_folder);
    return skipped;
}

static void tell_of_labels(const import_result_t *result)
{
    const struct import_counts *counts = &result->counts;

    if (counts->unlabelled > 0)
        log_warning("stored without a label, so not scored until \"label\" or \"review\" gives "
                    "one: %" PRIu64,
                    counts->unlabelled);
    if (counts->first_label > 0)
        log_note("duplicates that had no label, and now have: %" PRIu64, counts->first_label);
    if (counts->other_label > 0)
        log_warning(
            "duplicates that keep their first label, which is not the one given now: %" PRIu64
            "; \"label\" changes it",
            counts->other_label);
    if (counts->contested > 0)
        log_warning("labelled both spam and legitimate: %" PRIu64
                    "; they keep their first label, but are not scored until \"label\" or "
                    "\"review\" decides",
                    counts->contested);
    if (result->unused > 0)
        log_warning("rows of the label file that matched none of these mails: %" PRIu64,
                    result->unused);
    if (result->rebuilt > 0)
        log_note("rebuilt from files that do not keep a mail's own bytes: %" PRIu64,
                 result->rebuilt);
}

static bool find_secret(struct import_request *request, const char *variable, GError **error)
{
    const char *const *path = request->paths;

    while (*path && !imap_is_url(*path))
        path++;
    if (!*path)
        return true;

    g_autofree char *account = imap_account_name(*path, error);
    g_autofree char *prompt = g_strdup_printf("Password or token for %s: ", account ? account : "");

    if (!account)
        return false;
    if (!variable && !isatty(STDIN_FILENO))
        return fail_usage(
            error,
            "there is no terminal to ask for a password; name its variable with --password-env");
    request->imap_secret = variable ? g_getenv(variable) : getpass(prompt);
    if (variable && (!request->imap_secret || !*request->imap_secret))
        return fail_usage(error, "the environment variable %s holds no password", variable);
    return request->imap_secret || fail(error, "cannot read the password");
}

static bool run(struct invocation *call, GError **error)
{
    g_autofree char *feed = NULL, *category = NULL, *labels = NULL, *variable = NULL,
                    *ca_file = NULL;
    gboolean items = FALSE;
    const GOptionEntry options[] = {
        TEXT_OPTION("feed", &feed, "The feed that the mail joins (default: named after its source)",
                    "NAME"),
        TEXT_OPTION("category", &category,
                    "Its label: ham, newsletter, spam, unwanted, phishing or malware", "CAT[,CAT]"),
        TEXT_OPTION("labels", &labels, "Take each file's label from a TREC index or a CSV file",
                    "FILE"),
        FLAG_OPTION("items", &items,
                    "The files name IPs, domains or URLs, for lists and APIs alone"),
        TEXT_OPTION("password-env", &variable,
                    "The variable that holds the IMAP password or OAuth token (default: ask)",
                    "VAR"),
        TEXT_OPTION("tls-ca", &ca_file,
                    "The certificates that vouch for the IMAP server (default: the system's)",
                    "FILE"),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(import_result_t) result = { 0 };

    if (!command_parse(call, options, 0, ANY_NUMBER, error))
        return false;
    if (call->count == 0 && !labels)
        return fail_usage(error,
                          "import needs PATH... or --labels FILE; see spamlab import --help");

    struct import_request request = { (const char *const *)call->args, feed, .labels = labels,
                                      .items = items,
                                      .ca_file = ca_file ? ca_file : g_getenv("SSL_CERT_FILE") };

    if ((category && !categories_parse(category, &request.categories, error)) ||
        !command_open(call, LAB_WRITE | LAB_AS_IS, error) ||
        !find_secret(&request, variable, error))
        return false;

    bool done = lab_import(call->lab, &request, &result, error);
    uint64_t skipped = result.feeds && result.feeds->len > 0 ? print_summary(&result) : 0;

    if (!done)
        return false;
    tell_of_labels(&result);
    if (result.counts.stored > 0 && !lab_warn_of_forwarders(call->lab, "before you run it", error))
        return false;
    return result.counts.stored + result.counts.duplicates > 0 || skipped == 0 ||
           fail(error, "found no mail to import");
}

const struct command cmd_import = {
    .name = "import",
    .operands = "[PATH...]",
    .summary = "store mail from files, archives and IMAP",
    .description =
        "  spamlab import ~/Maildir\n"
        "  spamlab import takeout.zip\n"
        "  spamlab import imaps://me@mail.example\n"
        "  spamlab import --feed traps --category spam traps.mbox\n"
        "  spamlab import --labels trec07p/full/index\n"
        "  spamlab import --items --category spam bad-ips.txt\n"
        "\n"
        "A PATH is a mail, an mbox, a Maildir, an Outlook file, a folder or archive of those, an\n"
        "IMAP account, or \"-\" for standard input. The label comes from --labels, --category or\n"
        "the feed's settings. If none gives one and the source has a junk folder, that is spam\n"
        "and the rest is ham. Sent, draft and deleted mail is skipped. You can run an import\n"
        "again: a feed stores the same bytes once.",
    .run = run,
};
