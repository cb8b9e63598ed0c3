/* case_file.c - the files on one misjudged mail in a vendor's bundle. None names a trap. */
#include "lab/official/bundle.h"

#include "mail/copy/copy.h"
#include "mail/copy/hider.h"
#include "mail/header.h"
#include "parser/confined.h"
#include "relay/dossier.h"
#include "relay/fair_copy.h"
#include "report/explain/explain.h"
#include "score/grouping.h"

struct case_writer {
    const scope_t *scope;
    const struct scope_product *product;
    bool with_ham;
    traps_t *traps;
    struct copy_options hiding;
    struct hider *hider; /* or NULL */
};

case_writer_t *case_writer_new(const scope_t *scope, const struct scope_product *product,
                               bool with_ham)
{
    const settings_t *settings = scope->settings;
    case_writer_t *writer = g_new(case_writer_t, 1);

    *writer = (case_writer_t){ .scope = scope, .product = product, .with_ham = with_ham };
    traps_catch_up(&writer->traps, &(struct trap_mark){ 0 }, scope->txn, settings);
    writer->hiding = (struct copy_options){ settings->domain, settings->addresses, settings->seed,
                                            .traps = writer->traps };
    writer->hider = hider_new(&writer->hiding, settings->seed);
    return writer;
}

void case_writer_free(case_writer_t *writer)
{
    hider_free(writer->hider);
    traps_free(writer->traps);
    g_free(writer);
}

bool case_write_text(case_writer_t *writer, const char *stem, const char *suffix, struct span text,
                     GError **error)
{
    g_autofree char *path = g_strconcat(stem, suffix, NULL);
    g_autoptr(GString) hidden = g_string_new(NULL);

    if (writer->hider)
        hider_replace(writer->hider, text, hidden);
    else
        span_append(hidden, text);
    return g_file_set_contents_full(path, hidden->str, (gssize)hidden->len,
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* dossier is NULL for a partial trial. */
static bool write_log(case_writer_t *writer, struct trial trial, const dossier_t *dossier,
                      const char *stem, GError **error)
{
    g_autoptr(GString) log = g_string_new(NULL);
    page_t *page = page_begin(log, PAGE_TEXT);

    if (dossier)
        explain_full_trial(page, writer->scope->txn, dossier, NULL, false);
    else
        explain_partial_to_vendor(page, writer->scope->txn, trial, writer->product->settings);
    page_end(page);
    return case_write_text(writer, stem, ".log", span_of_string(log), error);
}

const char *case_main_file(const case_writer_t *writer, mail_id mail)
{
    const struct scope_mail *facts = scope_mail(writer->scope, mail);

    if (writer->product->entry->track == TRACK_PARTIAL && side_of(facts) == SIDE_LEGITIMATE &&
        !writer->with_ham)
        return ".log";
    return facts->pruned ? ".header" : ".eml";
}

/* A name may have become a trap since the mail was sent, and may stand in an encoded part. */
static bool write_mail(case_writer_t *writer, mail_id mail, struct span content, const char *stem,
                       GError **error)
{
    const settings_t *settings = writer->scope->settings;
    struct copy_options options = { settings->domain, settings->addresses, settings->seed,
                                    .only_hides = true };
    g_autoptr(copy_plan_t) plan = confined_copy_plan(
        writer->scope->txn, settings, &(struct copy_input){ .stored = content }, &options);

    if (!plan)
        return txn_check(writer->scope->txn, error);

    g_autoptr(GBytes) hidden = copy_apply(plan, content);
    struct span text = span_of_bytes(hidden);

    return case_write_text(writer, stem, case_main_file(writer, mail),
                           plan->hiding_cut_short ? header_section(text) : text, error);
}

static bool write_full(case_writer_t *writer, struct trial trial, const char *stem, GError **error)
{
    txn_t *txn = writer->scope->txn;
    g_auto(dossier_t) dossier = dossier_read(txn, trial);
    g_autoptr(GBytes) sent = dossier_as_sent(txn, &dossier);
    g_autoptr(GString) returned = g_string_new(NULL);

    for (guint i = 0; i < dossier.events->len; i++) {
        const struct full_event *event = dossier.events->pdata[i];

        if (event->kind == EVENT_RETURNED)
            span_append(returned, event->text);
    }
    return (!sent || write_mail(writer, trial.mail, span_of_bytes(sent), stem, error)) &&
           write_log(writer, trial, &dossier, stem, error) &&
           (returned->len == 0 ||
            case_write_text(writer, stem, ".returned", span_of_string(returned), error));
}

/* A partial solution was sent no mail, so it gets the copy that a filter would get today. */
static bool write_copy(case_writer_t *writer, mail_id mail, const char *stem, GError **error)
{
    const scope_t *scope = writer->scope;
    g_autoptr(GBytes) content = mail_content(scope->txn, mail);
    g_autoptr(copy_plan_t) plan =
        fair_copy_plan(scope->txn, scope->settings, mail, span_of_bytes(content));
    if (!plan)
        return txn_check(scope->txn, error);

    g_autoptr(GBytes) copy = copy_apply(plan, span_of_bytes(content));
    struct span text = span_of_bytes(copy);

    return case_write_text(writer, stem, case_main_file(writer, mail),
                           plan->hiding_cut_short ? header_section(text) : text, error);
}

bool case_write(case_writer_t *writer, mail_id mail, const char *stem, GError **error)
{
    const entry_t *entry = writer->product->entry;
    struct trial trial = { entry->run, entry->product, mail };

    if (entry->track == TRACK_FULL)
        return write_full(writer, trial, stem, error);
    return (g_str_equal(case_main_file(writer, mail), ".log") ||
            write_copy(writer, mail, stem, error)) &&
           write_log(writer, trial, NULL, stem, error);
}
