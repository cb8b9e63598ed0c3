/* cmd_import.c - spamlab import: store mail from files, archives and IMAP. */
#include <unistd.h>

#include "base/category.h"
#include "cli/commands.h"
#include "intake/imap.h"
#include "lab/import.h"

/* The caller frees it. */
static char *secret_for(const char *url, const char *variable, GError **error)
{
    g_autofree char *account = imap_account_name(url, error);
    g_autofree char *prompt = g_strdup_printf("Password or token for %s: ", account ? account : "");

    if (!account)
        return NULL;
    if (!variable && !isatty(STDIN_FILENO)) {
        fail_usage(
            error,
            "there is no terminal to ask for a password; name its variable with --password-env");
        return NULL;
    }

    const char *secret = variable ? g_getenv(variable) : getpass(prompt);

    if (variable && (!secret || !*secret))
        fail_usage(error, "the environment variable %s holds no password", variable);
    else if (!secret)
        fail(error, "cannot read the password");
    else
        return g_strdup(secret);
    return NULL;
}

/* One variable serves all accounts, as a master password does; several go with them in order. */
static bool find_secrets(const char *const *paths, char **variables, GPtrArray *secrets,
                         GError **error)
{
    guint given = variables ? g_strv_length(variables) : 0, accounts = 0;

    for (const char *const *path = paths; *path; path++)
        accounts += imap_is_url(*path);
    if (given > 1 && given != accounts)
        return fail_usage(error, "give --password-env once, or once for each IMAP account");
    for (; *paths; paths++) {
        if (!imap_is_url(*paths))
            continue;

        char *secret = secret_for(*paths, given ? variables[secrets->len % given] : NULL, error);

        if (!secret)
            return false;
        g_ptr_array_add(secrets, secret);
    }
    return true;
}

static bool import(struct invocation *call, struct import_request request, char **variables,
                   GError **error)
{
    g_autoptr(GPtrArray) secrets = g_ptr_array_new_with_free_func(g_free);

    request.paths = (const char *const *)call->args;
    if (!command_open(call, (request.dry_run ? LAB_READ : LAB_WRITE) | LAB_AS_IS, error) ||
        !find_secrets(request.paths, variables, secrets, error))
        return false;
    request.imap_secrets = (const char *const *)secrets->pdata;
    if (lab_import(call->lab, &request, &call->result, error))
        return true;
    /* What was stored before the error is told too. */
    if (call->result.text) {
        g_ptr_array_set_size(call->result.failures, 0);
        document_print(&call->result);
    }
    return false;
}

static bool run(struct invocation *call, GError **error)
{
    struct import_request request = { .ca_file = g_getenv("SSL_CERT_FILE") };
    const char *category = NULL, *since = NULL;
    char **variables = NULL;
    const struct own_option options[] = {
        { "feed", "NAME", "The feed that the mail joins (default: named after its source)",
          .text = &request.feed },
        { "category", "CAT[,CAT]",
          "Its label: ham, newsletter, spam, unwanted, phishing or malware", .text = &category },
        { "folder", "PATTERN=CAT|skip", "Label or skip the folders that fit; may be repeated",
          .list = &request.folders },
        { "labels", "FILE", "Take each file's label from a TREC index or a CSV file",
          .text = &request.labels },
        { "spam-label", "1[,2]", "In a table, the labels that mean spam",
          .text = &request.spam_label },
        { "since", "DATE", "Skip mail that arrived earlier", .text = &since },
        { "internal", NULL, "Also take mail that never came in from outside",
          .flag = &request.internal },
        { "dry-run", NULL, "Print the summary, and store nothing", .flag = &request.dry_run },
        { "items", NULL, "The files name IPs, domains or URLs, for lists and APIs alone",
          .flag = &request.items },
        { "password-env", "VAR",
          "The variable with the IMAP password or OAuth token; one for all accounts, or "
          "one for each (default: ask)",
          .list = &variables },
        { "tls-ca", "FILE",
          "The certificates that vouch for the IMAP server (default: the system's)",
          .text = &request.ca_file },
        { 0 },
    };

    if (!command_parse(call, options, 0, ANY_NUMBER, error))
        return false;
    if (call->count == 0 && !request.labels)
        return fail_usage(error,
                          "import needs PATH... or --labels FILE; see spamlab import --help");
    return (!category || categories_parse(category, &request.categories, error)) &&
           (!since || time_parse(since, &request.since, NULL, error)) &&
           import(call, request, variables, error);
}

const struct command cmd_import = {
    .name = "import",
    .operands = "[PATH...]",
    .summary = "store mail from files, archives and IMAP",
    .description =
        "  spamlab import ~/Maildir\n"
        "  spamlab import takeout.zip\n"
        "  spamlab import --dry-run --since 2026-01-01 --folder '*=ham' /var/vmail\n"
        "  spamlab import imaps://me@mail.example\n"
        "  spamlab import --feed traps --category spam traps.mbox\n"
        "  spamlab import --labels trec07p/full/index\n"
        "  spamlab import --spam-label 1 emails.csv\n"
        "  spamlab import --items --category spam bad-ips.txt\n"
        "\n"
        "A PATH is a mail, an mbox, a Maildir, an Outlook file, a folder or archive of those, an\n"
        "IMAP account, or \"-\" for standard input. The label comes from --labels, --folder,\n"
        "--category or the feed's settings. If none gives one, a junk folder is spam, and the\n"
        "inbox beside it is ham. Sent, internal and deleted mail is skipped. If any mail is\n"
        "lost, the exit status is 1. You can run an import again: a feed stores the same mail\n"
        "once.",
    .run = run,
};
