/* bundle.c - a seeded sample of each category's mistakes, an index of them, and the results. */
#include "lab/official/bundle.h"

#include "base/shuffle.h"
#include "conf/identity.h"
#include "lab/official/freeze.h"
#include "page/csv.h"
#include "report/report.h"
#include "score/trials.h"
#include "store/mail/branch.h"

#include <errno.h>

static const char *const stratum_words[STRATUM_COUNT] = { "ham", "newsletter", "spam", "unwanted" };

struct miss {
    uint64_t lot; /* the lowest make the sample */
    mail_id mail;
    const char *outcome;
};

typedef struct bundle {
    const scope_t *scope;
    const char *folder;
    case_writer_t *writer;
    GArray *misses[CATEGORY_COUNT];
    GString *readme, *index;
    unsigned pruned;
} bundle_t;

static void bundle_clear(bundle_t *bundle)
{
    case_writer_free(bundle->writer);
    for (int c = 0; c < CATEGORY_COUNT; c++)
        g_array_unref(bundle->misses[c]);
    g_string_free(bundle->readme, TRUE);
    g_string_free(bundle->index, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bundle_t, bundle_clear)

/* A mail is sampled in its most particular category, so that a rare one is not crowded out. Its lot
 * depends on nothing but the seed, so asking again reveals no further mail. */
static void find_misses(bundle_t *bundle)
{
    const scope_t *scope = bundle->scope;
    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, scope->products->pdata[0]);

    for (struct scope_trial trial; scope_walk_next(walk, &trial);) {
        struct miss miss = { scramble(~scope->settings->seed, trial.id), trial.id,
                             trial.corrected ? "corrected" : trial_outcome(&trial) };

        if (trial.misjudged)
            g_array_append_val(bundle->misses[g_bit_nth_msf(trial.mail->categories, -1)], miss);
    }
}

static int by_lot(const void *a, const void *b)
{
    const struct miss *x = a, *y = b;

    return (x->lot > y->lot) - (x->lot < y->lot);
}

static int by_mail(const void *a, const void *b)
{
    const struct miss *x = a, *y = b;

    return (x->mail > y->mail) - (x->mail < y->mail);
}

static bool make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0700) == 0 ||
           fail(error, "cannot create %s: %s", path, g_strerror(errno));
}

static bool write_miss(bundle_t *bundle, const struct miss *miss, GError **error)
{
    const struct scope_mail *mail = &bundle->scope->mails[miss->mail];
    g_autofree char *folder = g_build_filename(bundle->folder, stratum_words[mail->stratum], NULL);
    g_autofree char *id = branch_id(bundle->scope->txn, miss->mail);
    g_autofree char *stem = g_strdup_printf("%s/%s", folder, id);
    g_autofree char *name = g_strdup_printf("%s/%s%s", stratum_words[mail->stratum], id,
                                            case_main_file(bundle->writer, miss->mail));
    g_autofree char *categories = categories_format(mail->categories);
    g_autofree char *arrived = time_format(mail->arrived);

    bundle->pruned += mail->pruned;
    csv_text(bundle->index, id);
    csv_text(bundle->index, categories);
    csv_text(bundle->index, miss->outcome);
    csv_text(bundle->index, arrived);
    csv_text(bundle->index, name);
    csv_text(bundle->index, mail->pruned ? "pruned: only its header is still stored" : NULL);
    csv_end_row(bundle->index);
    return make_folder(folder, error) && case_write(bundle->writer, miss->mail, stem, error);
}

static bool write_category(bundle_t *bundle, enum category category, struct bundle_counts *counts,
                           GError **error)
{
    unsigned most = bundle->scope->method->procedure.feedback_sample;
    GArray *misses = bundle->misses[category];

    g_string_append_printf(bundle->readme, "  %-10s  %u %s", category_words[category], misses->len,
                           category < CATEGORY_SPAM ? "blocked" : "missed");
    if (misses->len > most)
        g_string_append_printf(bundle->readme, ", of which this bundle holds a random sample of %u",
                               most);
    g_string_append_c(bundle->readme, '\n');
    counts->misjudged += misses->len;
    g_array_sort(misses, by_lot);
    g_array_set_size(misses, MIN(misses->len, most));
    g_array_sort(misses, by_mail);
    counts->included += misses->len;
    for (guint i = 0; i < misses->len; i++, txn_yield(bundle->scope->txn))
        if (!write_miss(bundle, &g_array_index(misses, struct miss, i), error))
            return false;
    return true;
}

char *bundle_covers(const scope_t *scope)
{
    g_autofree char *from = time_format(scope->from), *to = time_format(scope->to);

    if (scope->period)
        return g_strdup_printf("the mail of the official period %s", scope->period);
    if (scope->to == 0 && scope->from == 0)
        return g_strdup_printf("the mail of the run \"%s\"", scope->run->name);
    if (scope->to == 0)
        return g_strdup_printf("the mail since %s", from);
    return g_strdup_printf("the mail from %s until %s", from, to);
}

static void begin_readme(const bundle_t *bundle, const struct scope_product *product,
                         const char *covered)
{
    const struct identity *lab = bundle->scope->settings->identity;
    const char *title = product->settings ? product->settings->title : NULL;

    g_string_append_printf(bundle->readme, "Private feedback for %s\n",
                           title ? title : product->name);
    if (lab->title)
        g_string_append_printf(bundle->readme, "From %s\n", lab->title);
    g_string_append_printf(bundle->readme, "\nAmong %s:\n\n", covered);
}

static void end_readme(const bundle_t *bundle)
{
    GString *out = bundle->readme;

    g_string_append(
        out, "\nsummary.txt and summary.json hold your results; misjudged.csv lists the mails.\n");
    if (bundle->scope->track == TRACK_FULL)
        g_string_append(out,
                        "ID.eml is the mail that was sent to you, ID.log holds what was said when "
                        "it was sent, and\nID.returned the headers with which it came back.\n");
    else
        g_string_append(out,
                        "ID.log holds the lookups with your replies. ID.eml is the mail as the lab "
                        "forwards it;\nlegitimate mail is private, and usually withheld.\n");
    if (bundle->pruned > 0)
        g_string_append_printf(
            out, "The bodies of %u of these mails were pruned. Each has only ID.header.\n",
            bundle->pruned);
    g_string_append(
        out, "The addresses of spam traps are replaced in every file, also where they were not "
             "when the\n"
             "mail was tested. So a mail may differ in those places from the one that you logged.\n"
             "To contest a result, give the lab its ID.\n");
}

static bool write_summary(bundle_t *bundle, enum report_format format, const char *name,
                          GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);

    struct report_options options = { .format = format };
    g_autofree char *closing = closing_note(bundle->scope, &options.closing_changed);

    options.closing = options.closing_changed ? closing : NULL;
    return report_write(text, bundle->scope, &options, error) &&
           case_write_text(bundle->writer, bundle->folder, name, span_of_string(text), error);
}

bool bundle_write(const scope_t *scope, const char *folder, bool with_ham,
                  struct bundle_counts *counts, GError **error)
{
    static const char *const columns[] = { "id",   "categories", "outcome", "arrived",
                                           "file", "note",       NULL };
    const struct scope_product *product = scope->products->pdata[0];
    g_auto(bundle_t) bundle = { scope, folder, case_writer_new(scope, product, with_ham),
                                .readme = g_string_new(NULL), .index = g_string_new(NULL) };
    g_autofree char *covered = bundle_covers(scope);
    g_autofree char *readme = g_build_filename(folder, "README.txt", NULL);

    for (int c = 0; c < CATEGORY_COUNT; c++)
        bundle.misses[c] = g_array_new(FALSE, FALSE, sizeof(struct miss));
    find_misses(&bundle);
    begin_readme(&bundle, product, covered);
    csv_header(bundle.index, columns);
    if (g_file_test(readme, G_FILE_TEST_EXISTS))
        return fail(error, "%s would share its folder with another product; rename it",
                    product->name);
    if (!make_folder(folder, error) ||
        !write_summary(&bundle, REPORT_TEXT, "/summary.txt", error) ||
        !write_summary(&bundle, REPORT_JSON, "/summary.json", error))
        return false;
    for (int c = 0; c < CATEGORY_COUNT; c++)
        if (!write_category(&bundle, c, counts, error))
            return false;
    end_readme(&bundle);
    return case_write_text(bundle.writer, folder, "/misjudged.csv", span_of_string(bundle.index),
                           error) &&
           case_write_text(bundle.writer, folder, "/README.txt", span_of_string(bundle.readme),
                           error);
}
