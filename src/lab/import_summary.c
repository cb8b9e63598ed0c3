/* import_summary.c - the sum of an import, for all its sources and for each folder. */
#include "lab/import.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    ADVISED_FOLDERS_MAX = 3
};

static const char *const omission_words[OMISSION_COUNT] = {
    [SKIPPED_NOT_MAIL] = "not mail",
    [SKIPPED_DELETED] = "deleted",
    [SKIPPED_DRAFT] = "unsent",
    [SKIPPED_FOLDER] = "by their folder",
    [SKIPPED_INTERNAL] = "not inbound",
    [SKIPPED_OLD] = "too old",
    [SKIPPED_READ_BEFORE] = "read before",
    [LOST_UNREADABLE] = "unreadable",
    [LOST_DAMAGED] = "behind a failed checksum",
    [LOST_TOO_BIG] = "too big",
    [LOST_MISSING] = "missing",
    [LOST_UNSTORED] = "not stored",
};

static void add_part(GString *parts, uint64_t count, const char *what)
{
    if (count > 0)
        g_string_append_printf(parts, "%s%" PRIu64 " %s", parts->len ? ", " : "", count, what);
}

static uint64_t count_omitted(const struct folder_sum *sum, bool losses)
{
    uint64_t count = 0;

    for (enum omission why = 0; why < OMISSION_COUNT; why++)
        count += omission_is_loss(why) == losses ? sum->omitted[why] : 0;
    return count;
}

/* "3 skipped (1 deleted, 2 too old)". */
static void add_omitted(GString *parts, const struct folder_sum *sum, bool losses)
{
    g_autoptr(GString) causes = g_string_new(NULL);

    for (enum omission why = 0; why < OMISSION_COUNT; why++)
        add_part(causes, omission_is_loss(why) == losses ? sum->omitted[why] : 0,
                 omission_words[why]);
    add_part(parts, count_omitted(sum, losses), losses ? "lost" : "skipped");
    if (causes->len > 0)
        g_string_append_printf(parts, " (%s)", causes->str);
}

static const char *why_skipped(const struct folder *folder)
{
    static const char *const why[] = {
        [FOLDER_DOUBTFUL] = "it may hold junk; --folder takes it",
        [FOLDER_JUNK] = "junk is never legitimate mail",
        [FOLDER_OWN] = "mail of your own; name the folder to import it",
        [FOLDER_TRASH] = "deleted mail; name the folder to import it",
    };

    return folder->is_ruled || !why[folder->as.role] ? "by --folder" : why[folder->as.role];
}

static const char *own_title(const struct folder *folder)
{
    return *folder->as.title ? folder->as.title : folder->filing->title;
}

static void add_folder(GString *text, const struct folder *folder, bool names_source)
{
    const struct folder_sum *sum = &folder->sum;
    g_autoptr(GString) parts = g_string_new(NULL);
    g_autofree char *path = names_source && *folder->as.title
                                ? g_strconcat(folder->filing->title, "/", folder->as.title, NULL)
                                : g_strdup(own_title(folder));
    g_autofree char *title = text_printable(span_of(path));

    add_part(parts, sum->legitimate, "ham");
    add_part(parts, sum->spam, "spam");
    add_part(parts, sum->stored - sum->legitimate - sum->spam, "unlabelled");
    add_part(parts, sum->known, sum->known == 1 ? "duplicate" : "duplicates");
    if (folder->is_skipped && sum->omitted[SKIPPED_FOLDER] == sum->held) {
        add_part(parts, sum->held, "skipped");
        g_string_append_printf(parts, " (%s)", why_skipped(folder));
    } else {
        add_omitted(parts, sum, false);
        add_omitted(parts, sum, true);
    }
    g_string_append_printf(text, "  %s: %s\n", title, parts->str);
}

static void add_sum(struct folder_sum *total, const struct folder_sum *part)
{
    total->held += part->held;
    total->stored += part->stored;
    total->known += part->known;
    total->unlabelled += part->unlabelled;
    for (enum omission why = 0; why < OMISSION_COUNT; why++)
        total->omitted[why] += part->omitted[why];
}

/* Of struct folder: those of all sources that hold anything. Whatever a folder held and no count
 * has, as when the store failed, is lost. */
static GPtrArray *close_sums(const import_result_t *result, struct folder_sum *total)
{
    GPtrArray *folders = g_ptr_array_new();

    for (guint s = 0; s < result->filings->len; s++) {
        const filing_t *filing = result->filings->pdata[s];

        for (guint i = 0; i < filing->folders->len; i++) {
            struct folder *folder = filing->folders->pdata[i];
            struct folder_sum *sum = &folder->sum;

            sum->omitted[LOST_UNSTORED] += sum->held - sum->stored - sum->known -
                                           count_omitted(sum, false) - count_omitted(sum, true);
            add_sum(total, sum);
            if (sum->held > 0)
                g_ptr_array_add(folders, folder);
        }
    }
    return folders;
}

static void add_total(GString *text, const import_result_t *result, const struct folder_sum *total)
{
    g_autoptr(GString) parts = g_string_new(NULL);

    g_string_printf(parts, "%" PRIu64 " %s, %" PRIu64 " duplicate%s%s", total->stored,
                    result->is_dry_run ? "would be stored" : "stored", total->known,
                    total->known == 1 ? "" : "s", count_omitted(total, false) ? "" : ", 0 skipped");
    add_omitted(parts, total, false);
    add_omitted(parts, total, true);
    for (guint i = 0; i < result->feeds->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)result->feeds->pdata[i]);
    g_string_append_printf(text, ": %s\n", parts->str);
}

/* Once a source is mostly known, only the folders with news are listed. */
static void add_folders(GString *text, const import_result_t *result, const GPtrArray *folders,
                        const struct folder_sum *total)
{
    bool is_again = total->known + total->omitted[SKIPPED_READ_BEFORE] > total->stored;

    for (guint i = 0; i < folders->len; i++) {
        const struct folder *folder = folders->pdata[i];
        const struct folder_sum *sum = &folder->sum;
        bool has_news = sum->stored + sum->changed + count_omitted(sum, true) > 0;

        if ((folders->len > 1 || folder->is_skipped || folder->label) &&
            (has_news || !is_again || result->is_dry_run))
            add_folder(text, folder, result->filings->len > 1);
    }
}

static void advise_on_labels(document_t *summary, const GPtrArray *folders, uint64_t unlabelled)
{
    g_autoptr(GString) options = g_string_new(NULL);
    unsigned named = 0;

    for (guint i = 0; i < folders->len && folders->len > 1; i++) {
        const struct folder *folder = folders->pdata[i];
        g_autofree char *rule = g_strconcat(own_title(folder), "=CATEGORY", NULL);
        g_autofree char *quoted = g_shell_quote(rule);

        if (folder->sum.unlabelled > 0 && ++named <= ADVISED_FOLDERS_MAX)
            g_string_append_printf(options, "%s--folder %s", named > 1 ? " " : "", quoted);
    }
    document_warn(summary, "without a label, so not scored: %" PRIu64 "; import again with %s%s%s",
                  unlabelled, named ? options->str : "--category",
                  named > ADVISED_FOLDERS_MAX ? " and so on" : "",
                  named ? ". --folder '*=ham' takes every folder whose name has no hint of junk"
                        : ", or use \"label\" or \"review\"");
}

static void note(document_t *summary, uint64_t count, const char *what, const char *advice)
{
    if (count > 0)
        document_warn(summary, "%s: %" PRIu64 "%s", what, count, advice);
}

static void add_notes(document_t *summary, const import_result_t *result,
                      const struct folder_sum *total)
{
    const struct import_counts *counts = &result->counts;

    note(summary, total->omitted[SKIPPED_INTERNAL],
         "skipped, since no Received field shows that they came from outside",
         "; --internal takes them");
    note(summary, counts->first_label, "duplicates that had no label, and now have", "");
    note(summary, counts->moved, "moved into or out of a junk folder, and labelled by that", "");
    note(summary, counts->restored, "pruned mails that are whole again", "");
    note(summary, counts->other_label,
         "duplicates that keep their first label, which is not the one given now",
         "; \"label\" changes it");
    note(summary, counts->contested, "labelled both spam and legitimate",
         "; they keep their first label, but are not scored until \"label\" or \"review\" decides");
    note(summary, result->index ? result->index->unused : 0,
         "rows of the label file that matched none of these mails", "");
    note(summary, counts->rebuilt, "rebuilt from files that do not keep a mail's own bytes", "");
}

uint64_t import_summarise(const import_result_t *result, document_t *summary)
{
    struct folder_sum total = { .omitted[LOST_MISSING] =
                                    result->index ? result->index->missing : 0 };
    g_autoptr(GPtrArray) folders = close_sums(result, &total);
    uint64_t lost = count_omitted(&total, true);
    uint64_t found = total.stored + total.known + total.omitted[SKIPPED_READ_BEFORE] +
                     total.omitted[SKIPPED_OLD];

    document_init(summary);
    add_total(summary->text, result, &total);
    add_folders(summary->text, result, folders, &total);
    if (total.unlabelled > 0)
        advise_on_labels(summary, folders, total.unlabelled);
    add_notes(summary, result, &total);
    if (found == 0 && total.held > 0)
        g_ptr_array_add(summary->failures, g_strdup("found no mail to import"));
    else if (lost > 0)
        g_ptr_array_add(summary->failures,
                        g_strdup("not everything could be imported; the next import tries again"));
    return total.stored;
}
