/* disputes.c - the method's rules for contesting a result, and what a decision changes. */
#include "lab/official/official.h"

#include "base/category.h"
#include "base/text.h"
#include "base/wording.h"
#include "report/explain/explain.h"
#include "report/figure.h"
#include "score/trials.h"
#include "store/mail/branch.h"
#include "store/mail/history.h"
#include "store/official/guard.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

const char *const corrected_verdict_words[] = { "passed", "blocked", "left-out", NULL };

/* Fills in the trial that a dispute is about, and returns its scope; NULL comes with an error.
 * Unless a run is named, it is the one that the official results on the mail come from. */
static scope_t *find_trial(txn_t *txn, const settings_t *settings, const struct dispute *dispute,
                           union trial_row *row, struct scope_trial *trial, GError **error)
{
    struct mail_row mail = mail_row_get(txn, dispute->mail);
    struct query query = { dispute->run, dispute->period,
                           .products = (char *[]){ (char *)dispute->product, NULL },
                           .official = true };
    g_autoptr(scope_t) scope = scope_resolve(txn, settings, &query, error);

    if (!scope)
        return NULL;
    if (!trial_get(scope, scope->products->pdata[0], dispute->mail, &mail, row, trial))
        fail(error, "mail %u was not put to %s in the run \"%s\"", dispute->mail, dispute->product,
             scope->run->name);
    else if (trial->counting == COUNTING_PENDING)
        fail(error, "the trial of mail %u is pending, so there is no result to contest",
             dispute->mail);
    else
        return g_steal_pointer(&scope);
    return NULL;
}

static bool check_not_open(txn_t *txn, const struct dispute *dispute, GError **error)
{
    g_autoptr(GPtrArray) all = disputes_all(txn);

    for (guint i = 0; i < all->len; i++) {
        const struct dispute *other = all->pdata[i];

        if (other->state == DISPUTE_OPEN && other->mail == dispute->mail &&
            g_str_equal(other->run, dispute->run) && g_str_equal(other->product, dispute->product))
            return fail(error, "dispute %" PRIu64 " is open on this trial already", other->number);
    }
    return true;
}

/* The new dispute's number; 0 comes with an error. */
static uint64_t open_dispute(txn_t *txn, const settings_t *settings,
                             const struct complaint *complaint, struct signature who,
                             GError **error)
{
    g_autoptr(scope_t) scope = NULL;
    struct scope_trial trial;
    union trial_row row;
    struct dispute dispute = { 0, complaint->run, complaint->product,
                               branch_id_parse(txn, complaint->mail, error), .opened = who };
    usec_t arrived = dispute.mail ? mail_row_get(txn, dispute.mail).arrived : 0, limit = INT64_MAX;

    dispute.period = period_holding(txn, settings, arrived);
    if (!dispute.mail || !(scope = find_trial(txn, settings, &dispute, &row, &trial, error)))
        return 0;
    dispute.run = scope->run->name;
    dispute.product = trial.product->name;
    if (dispute.period)
        limit = MAX(scope->to, feedback_first_given(txn, dispute.run, dispute.product, arrived)) +
                scope->method->procedure.dispute_limit;
    dispute.late = dispute.opened.when > limit;
    if (dispute.late && !complaint->admit_late) {
        g_autofree char *end = time_format(limit);

        fail(error, "the time for contesting the period \"%s\" ended on %s; %s", dispute.period,
             end,
             worded("with --late the lab admits the dispute all the same",
                    "tick the box to admit the dispute all the same"));
        return 0;
    }
    if (!check_not_open(txn, &dispute, error))
        return 0;
    dispute_put(txn, &dispute);
    return dispute.number;
}

static bool correct_label(txn_t *txn, struct dispute *dispute, const struct decision *decision,
                          GError **error)
{
    struct mail_row row = mail_row_get(txn, dispute->mail);
    struct label old = label_of(&row), new = { old.categories, old.source, true };
    unsigned named;

    if (decision->categories) {
        if (!categories_parse_named(decision->categories, &named, error))
            return false;
        new = (struct label){ categories_amend(old.categories, named), LABEL_PERSON, false };
    }

    g_autofree char *before = label_format(old), *after = label_format(new);
    if (!txn_check(txn, error))
        return false;
    dispute->state = DISPUTE_LABEL_CORRECTED;
    dispute->before = before;
    dispute->after = after;
    dispute_put(txn, dispute);
    label_set(txn, dispute->mail, new, &dispute->decided, dispute->number);
    return true;
}

static bool correct_trial(txn_t *txn, const settings_t *settings, struct dispute *dispute,
                          const char *word, GError **error)
{
    int chosen = words_choose(corrected_verdict_words, word, "verdict", error);
    struct dispute any_period = { 0, dispute->run, dispute->product, .mail = dispute->mail };
    g_autoptr(scope_t) scope = NULL;
    struct scope_trial trial;
    union trial_row row;

    if (chosen < 0 || !(scope = find_trial(txn, settings, &any_period, &row, &trial, error)))
        return false;

    const struct correction *earlier = correction_for(trial.product, dispute->mail);
    enum corrected_verdict now = earlier         ? earlier->verdict
                                 : trial.blocked ? CORRECTED_BLOCKED
                                                 : CORRECTED_PASSED;
    g_autofree char *before =
        g_strdup_printf("%s (outcome %s)", corrected_verdict_words[now], trial_outcome(&trial));

    if ((int)now == chosen)
        return fail(error, "the trial counts as %s already", corrected_verdict_words[now]);
    guard_note(txn, guard_closing_of_trial(txn, trial_key(&trial)));
    dispute->state = DISPUTE_TRIAL_CORRECTED;
    dispute->verdict = chosen;
    dispute->before = before;
    dispute->after = corrected_verdict_words[chosen];
    dispute_put(txn, dispute);
    return true;
}

static bool decide(txn_t *txn, const settings_t *settings, struct dispute dispute,
                   const struct decision *decision, struct signature who, GError **error)
{
    if (dispute.state != DISPUTE_OPEN)
        return fail(error, "dispute %" PRIu64 " has been %s already; open a new one to go further",
                    dispute.number, dispute_state_word(dispute.state));
    dispute.decided = who;
    if (decision->verdict)
        return correct_trial(txn, settings, &dispute, decision->verdict, error);
    if (decision->accepts)
        return correct_label(txn, &dispute, decision, error);
    dispute.state = DISPUTE_REJECTED;
    dispute_put(txn, &dispute);
    return true;
}

static bool read_log(GPtrArray *logs, const char *path, GError **error)
{
    FILE *file = fopen(path, "rbe");
    g_autofree char *bytes = g_malloc(DISPUTE_LOG_MAX + 1);
    size_t len = file ? fread(bytes, 1, DISPUTE_LOG_MAX + 1, file) : 0;
    bool is_read =
        (file && !ferror(file)) || fail(error, "cannot read %s: %s", path, g_strerror(errno));

    if (file)
        (void)fclose(file);
    if (is_read && len > DISPUTE_LOG_MAX)
        return fail(error, "%s is larger than %d MB; attach the lines that matter", path,
                    DISPUTE_LOG_MAX >> 20);
    g_ptr_array_add(logs, g_bytes_new(bytes, len));
    return is_read;
}

/* Of GBytes. They are read before the store is locked, since one may be a slow pipe. */
static GPtrArray *read_logs(char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);

    for (; paths && *paths; paths++)
        if (!read_log(logs, *paths, error))
            return NULL;
    return g_steal_pointer(&logs);
}

static bool attach_and_finish(txn_t *txn, uint64_t number, char *const *paths,
                              const GPtrArray *logs, struct signature who, document_t *result,
                              GError **error)
{
    g_autoptr(GPtrArray) disputes = disputes_all(txn);

    for (guint i = 0; i < logs->len; i++) {
        g_autofree char *name = g_path_get_basename(paths[i]);

        dispute_log_add(txn,
                        &(struct dispute_log){ number, name, who, span_of_bytes(logs->pdata[i]) });
    }
    document_init(result);
    if (number <= disputes->len)
        explain_dispute(result->text, txn, disputes->pdata[number - 1]);
    return decision_finish(txn, result, error);
}

bool lab_dispute_open(lab_t *lab, const struct complaint *complaint, struct signature who,
                      document_t *result, GError **error)
{
    g_autoptr(GPtrArray) logs = NULL;

    if (!signature_needs_reason(&who, error) || !(logs = read_logs(complaint->logs, error)))
        return false;

    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    uint64_t number = open_dispute(txn, lab_settings(lab), complaint, who, error);

    return number && attach_and_finish(txn, number, complaint->logs, logs, who, result, error);
}

bool lab_dispute_decide(lab_t *lab, const struct decision *decision, struct signature who,
                        document_t *result, GError **error)
{
    g_autoptr(GPtrArray) logs = NULL;

    if ((decision->categories != NULL) + decision->exclude + (decision->verdict != NULL) !=
        decision->accepts)
        return fail_usage(error, "dispute accept needs one of --category, --exclude and --verdict");
    if (!signature_needs_reason(&who, error) || !(logs = read_logs(decision->logs, error)))
        return false;

    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    g_autofree struct dispute *dispute = dispute_choose(txn, decision->number, error);

    return dispute && decide(txn, lab_settings(lab), *dispute, decision, who, error) &&
           attach_and_finish(txn, dispute->number, decision->logs, logs, who, result, error);
}

bool lab_dispute_attach(lab_t *lab, const char *number, char *const *paths, struct signature who,
                        document_t *result, GError **error)
{
    g_autoptr(GPtrArray) logs = read_logs(paths, error);

    if (!logs)
        return false;

    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    g_autofree struct dispute *dispute = dispute_choose(txn, number, error);

    return dispute && attach_and_finish(txn, dispute->number, paths, logs, who, result, error);
}

bool lab_dispute_show(lab_t *lab, const char *number, document_t *result, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autofree struct dispute *dispute = dispute_choose(txn, number, error);

    if (!dispute)
        return false;

    g_autoptr(GPtrArray) logs = dispute_logs(txn, dispute->number);

    document_init(result);
    explain_dispute(result->text, txn, dispute);
    for (guint i = 0; i < logs->len; i++) {
        const struct dispute_log *log = logs->pdata[i];
        g_autofree char *lines = text_printable_lines(log->content, "    ");

        g_string_append_printf(result->text, "\nLog %u\n%s", i + 1, lines);
    }
    return txn_finish(txn, error);
}

struct dispute *lab_dispute_page(lab_t *lab, const char *number, page_t *page, GError **error)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autofree struct dispute *dispute = dispute_choose(txn, number, error);

    if (!dispute)
        return NULL;

    g_autoptr(GPtrArray) logs = dispute_logs(txn, dispute->number);

    explain_dispute_course(page, txn, dispute);
    for (guint i = 0; i < logs->len; i++) {
        const struct dispute_log *log = logs->pdata[i];

        page_fold(page, log->name);
        page_quote(page, log->content);
        page_unfold(page);
    }
    return txn_finish(txn, error) ? g_steal_pointer(&dispute) : NULL;
}

static void list_dispute(listing_t *listing, const struct dispute *dispute)
{
    g_autofree char *path = g_strdup_printf("/dispute/%" PRIu64, dispute->number);

    listing_count(listing, dispute->number);
    listing_printf(listing, "dispute %" PRIu64, dispute->number);
    listing_view(listing, path);
    listing_text(listing, dispute_state_word(dispute->state));
    listing_tone(listing, dispute->state == DISPUTE_OPEN ? TONE_YELLOW : TONE_PLAIN);
    listing_count(listing, dispute->mail);
    listing_text(listing, dispute->product);
    listing_text(listing, dispute->run);
    listing_text(listing, dispute->period);
    listing_time(listing, dispute->opened.when);
    listing_say(listing, figure_day(dispute->opened.when).str);
    listing_bool(listing, dispute->late);
    listing_text(listing, dispute->opened.reason);
    listing_time(listing, dispute->decided.when);
    listing_text(listing, dispute->decided.reason);
    listing_text(listing, dispute->before);
    listing_text(listing, dispute->after);
}

bool lab_disputes(lab_t *lab, bool only_open, listing_t *listing, GError **error)
{
    static const struct listing_column columns[] = {
        { "number", .title = "number", .only = IN_TEXT },
        { .title = "dispute", .only = IN_CONSOLE },
        { "state", .title = "state" },
        { "id", .title = "mail", .kind = COLUMN_NUMBER },
        { "product", .title = "product" },
        { "run", .title = "run" },
        { .key = "period" },
        { "opened", .title = "opened" },
        { .key = "late" },
        { "claim", .title = "claim" },
        { .key = "decided" },
        { .key = "decision" },
        { .key = "before" },
        { .key = "after" },
        { 0 },
    };
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) disputes = disputes_all(txn);

    listing_columns(listing, columns);
    for (guint i = 0; i < disputes->len; i++) {
        const struct dispute *dispute = disputes->pdata[i];

        if (!only_open || dispute->state == DISPUTE_OPEN)
            list_dispute(listing, dispute);
    }
    return txn_finish(txn, error);
}
