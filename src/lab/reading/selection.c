/* selection.c - checks what was typed, and then tests each mail, the cheapest terms first. */
#include "lab/reading/selection.h"

#include "base/error.h"
#include "base/smtp_options.h"
#include "base/text.h"
#include "base/wording.h"
#include "conf/partial_product.h"
#include "mail/address.h"
#include "mail/links/url.h"
#include "mail/scan.h"
#include "mail/summary.h"
#include "score/advice/rule_table.h"
#include "score/assessment.h"
#include "score/results/shared_mail.h"
#include "score/trials.h"
#include "store/trials/evidence.h"
#include "store/trials/rule_hits.h"

/* Beside the categories' own bits. */
enum {
    WANT_UNLABELLED = 1 << CATEGORY_COUNT,
    WANT_EXCLUDED = WANT_UNLABELLED << 1,
    WANT_CONTESTED = WANT_EXCLUDED << 1,
};

/* Trials are read for many mails at a time, one product after the other, as they are stored. */
enum {
    BATCH_MAILS = 256
};

struct found_mail {
    mail_id mail;
    struct mail_row row;
};

struct found_trial {
    bool fits;
    struct scope_trial trial;
    union trial_row row;
};

struct selection {
    const struct query *query;
    txn_t *txn;
    scope_t *scope;

    unsigned wanted;
    mail_id campaign;
    mail_id after, end; /* all that can be found is after the one, and up to the other */
    struct ip_net net;
    char *domain;

    GPtrArray *blockers, *passers, *judges; /* of struct scope_product */
    const char *outcome;                    /* as its table spells it */
    int cause, step;
    evidence_reader_t *reader;
    uint64_t *decided; /* the set of mail whose verdict the query's rule decided; or NULL */
    bool only_scored;  /* mail, and then by the label that the scope gives it */

    mail_id mail, last;
    struct found_mail mails[BATCH_MAILS];
    struct found_trial *trials; /* for each of those mails, one for each product */
    size_t trial_count, looked_at;
};

void selection_free(selection_t *selection)
{
    g_clear_pointer(&selection->scope, scope_free);
    g_ptr_array_unref(selection->blockers);
    g_ptr_array_unref(selection->passers);
    g_ptr_array_unref(selection->judges);
    g_clear_pointer(&selection->reader, evidence_reader_free);
    txn_free(selection->txn);
    g_free(selection->decided);
    g_free(selection->trials);
    g_free(selection->domain);
    g_free(selection);
}

/* Unlike a label, a search implies nothing: "malware" also finds legitimate mail that has it. */
static bool parse_wanted(const char *text, unsigned *wanted, GError **error)
{
    const char *words[CATEGORY_COUNT + 4] = { [CATEGORY_COUNT] = "unlabelled",
                                              "excluded",
                                              "contested" };
    g_auto(GStrv) typed = g_strsplit(text, ",", -1);

    memcpy(words, category_words, CATEGORY_COUNT * sizeof *words);
    for (char **word = typed; *word; word++) {
        int bit = words_choose(words, g_strstrip(*word), "category", error);

        if (bit < 0)
            return false;
        *wanted |= 1U << bit;
    }
    return true;
}

/* A campaign has the id of its first mail, and the id of any other of its mails will do. */
static bool choose_campaign(selection_t *selection, GError **error)
{
    mail_id mail = mail_id_parse(selection->txn, selection->query->campaign, NULL);

    if (mail == 0)
        return fail_usage(error, "there is no campaign \"%s\"; %s shows them",
                          selection->query->campaign,
                          worded("spamlab campaigns", "the Campaigns page"));
    selection->campaign = mail_row_get(selection->txn, mail).campaign;
    selection->after = selection->campaign > 0 ? selection->campaign - 1 : selection->end;
    return true;
}

static bool choose_mail(selection_t *selection, GError **error)
{
    const struct query *query = selection->query;

    selection->end = mail_last(selection->txn);
    if (query->latest > 0 && query->latest < selection->end)
        selection->after = selection->end - query->latest;
    if (query->ip && !ip_net_parse(query->ip, &selection->net))
        return fail_usage(error, "\"%s\" is not an address or a network such as 192.0.2.0/24",
                          query->ip);
    if (query->domain && !(selection->domain = host_canonical(span_of(query->domain))))
        return fail_usage(error, "\"%s\" is not a domain", query->domain);
    if ((query->category && !parse_wanted(query->category, &selection->wanted, error)) ||
        (query->campaign && !choose_campaign(selection, error)) ||
        (query->id && !(selection->end = mail_id_parse(selection->txn, query->id, error))))
        return false;
    if (query->id)
        selection->after = selection->end - 1;
    selection_narrow(selection, 0, selection->end);
    return true;
}

static bool choose_products(const scope_t *scope, char *const *names, GPtrArray *products,
                            GError **error)
{
    for (; names && *names; names++) {
        struct scope_product *product = scope_product(scope, *names, error);

        if (!product)
            return false;
        g_ptr_array_add(products, product);
    }
    return true;
}

static bool find_decided(selection_t *selection, GError **error)
{
    const scope_t *scope = selection->scope;

    if (!selection->query->rule || scope->products->len != 1 || scope->track != TRACK_FULL)
        return fail_usage(error, "to find what a rule decided, name the rule and one filter");

    g_autoptr(assessment_t) assessment = assessment_new(scope, scope->products, DEPTH_RANKS);
    const struct results *results = assessment->products->pdata[0];
    g_autoptr(rule_table_t) table = rule_table_new(results, results->judged);

    selection->decided = rule_table_decided(table, selection->query->rule);
    return true;
}

static bool choose_trials(selection_t *selection, GError **error)
{
    const struct query *query = selection->query;
    bool is_full = selection->scope->track == TRACK_FULL;
    const char *const *outcomes = is_full ? full_outcome_words : partial_outcome_words;
    const char *const *causes = is_full ? rejection_cause_words : cause_words;
    int outcome = query->outcome
                      ? words_choose(outcomes, query->outcome,
                                     is_full ? "outcome of a filter" : "outcome of a list", error)
                      : 0;

    if (outcome < 0 ||
        (query->cause &&
         (selection->cause = words_choose(causes, query->cause, "cause", error)) < 0) ||
        (query->step &&
         (selection->step = words_choose(smtp_step_words, query->step, "step", error)) < 0))
        return false;
    selection->outcome = outcomes[outcome];
    selection->trials = g_new(struct found_trial, BATCH_MAILS * selection->scope->products->len);
    selection->only_scored = query->scored || query->misjudged || query->decided ||
                             query->blocked_by || query->passed_by || query->judged_by;
    if (selection->only_scored)
        scope_read_mail(selection->scope);
    return (!query->decided || find_decided(selection, error)) &&
           choose_products(selection->scope, query->blocked_by, selection->blockers, error) &&
           choose_products(selection->scope, query->passed_by, selection->passers, error) &&
           choose_products(selection->scope, query->judged_by, selection->judges, error);
}

selection_t *selection_new(lab_t *lab, const struct query *query, enum selected what,
                           GError **error)
{
    g_autoptr(selection_t) selection = g_new0(selection_t, 1);
    bool of_trials = what == SELECT_TRIALS || (what == SELECT_TRIALS_IF_ANY &&
                                               (query_names_trials(query) || lab_has_run(lab)));

    selection->query = query;
    selection->txn = store_read(lab_store(lab));
    selection->blockers = g_ptr_array_new();
    selection->passers = g_ptr_array_new();
    selection->judges = g_ptr_array_new();
    selection->scope = (of_trials ? scope_resolve : scope_of_mail)(selection->txn,
                                                                   lab_settings(lab), query, error);
    if (!selection->scope || !choose_mail(selection, error) ||
        (of_trials && !choose_trials(selection, error)))
        return NULL;
    return g_steal_pointer(&selection);
}

scope_t *selection_scope(const selection_t *selection)
{
    return selection->scope;
}

void selection_narrow(selection_t *selection, mail_id after, mail_id last)
{
    selection->mail = MAX(selection->after, after);
    selection->last = MIN(selection->end, last);
    selection->looked_at = selection->trial_count;
}

static bool has_part(const char *text, const char *part)
{
    if (g_str_is_ascii(part))
        return strcasestr(text, part) != NULL;
    if (g_str_is_ascii(text) || !g_utf8_validate(text, -1, NULL) ||
        !g_utf8_validate(part, -1, NULL))
        return false;

    g_autofree char *folded = g_utf8_casefold(text, -1), *wanted = g_utf8_casefold(part, -1);

    return strstr(folded, wanted) != NULL;
}

/* The part may also be a whole From, as a mail client copies it: Name <address>. */
static bool has_sender(const struct mail_summary *summary, const char *part)
{
    const char *address = g_str_has_suffix(part, ">") ? strrchr(part, '<') : NULL;

    if (!address)
        return has_part(summary->sender, part) || has_part(summary->name, part);

    g_autofree char *name = span_dup(span_trim_set(span_between(part, address), "\" "));

    return span_is(span_trim_set(span_of(address), "<> "), summary->sender) &&
           has_part(summary->name, name);
}

static bool names_domain(const struct mail_summary *summary, const char *domain)
{
    const char *hosts = strstr(summary->hosts, domain) ? summary->hosts : "";

    for (struct span host; summary_next_host(&hosts, &host);)
        if (host_is_within(host, domain))
            return true;
    return host_is_within(address_domain(span_of(summary->sender)), domain);
}

static bool fits_text(const selection_t *selection, mail_id mail)
{
    const struct query *query = selection->query;

    if (query->ip) {
        struct ip ip = mail_record_get(selection->txn, mail).sending_ip;

        if (!ip_net_contains(&selection->net, &ip))
            return false;
    }
    if (!query->text && !query->sender && !query->subject && !query->domain)
        return true;

    struct mail_summary summary = summary_of(selection->txn, mail);

    return (!query->text || has_part(summary.subject, query->text) ||
            has_sender(&summary, query->text) || has_part(summary.hosts, query->text)) &&
           (!query->sender || has_sender(&summary, query->sender)) &&
           (!query->subject || has_part(summary.subject, query->subject)) &&
           (!query->domain || names_domain(&summary, selection->domain));
}

static unsigned label_bits(const struct mail_row *row)
{
    if (row->flags & MAIL_EXCLUDED)
        return WANT_EXCLUDED;
    return (row->categories ? row->categories : WANT_UNLABELLED) |
           ((row->flags & MAIL_CONTESTED) && row->source != LABEL_PERSON ? WANT_CONTESTED : 0);
}

static bool fits_row(const selection_t *selection, mail_id mail, const struct mail_row *row)
{
    const struct scope_mail *scored =
        selection->only_scored ? scope_mail(selection->scope, mail) : NULL;

    return (!scored || scored->standing == STANDING_SCORED) &&
           (!selection->wanted ||
            (selection->wanted & (scored ? scored->categories : label_bits(row)))) &&
           (!selection->query->campaign || selection->campaign == row->campaign) &&
           (!selection->query->items || (row->flags & MAIL_ITEM)) &&
           scope_holds(selection->scope, row);
}

bool selection_next_mail(selection_t *selection, mail_id *mail, struct mail_row *row)
{
    while (selection->mail < selection->last) {
        *mail = ++selection->mail;
        *row = mail_row_get(selection->txn, *mail);
        if (fits_row(selection, *mail, row) && fits_text(selection, *mail))
            return true;
    }
    return false;
}

static bool fits_failure(const selection_t *selection, const struct scope_trial *trial)
{
    const struct query *query = selection->query;

    if (trial->partial)
        return !query->step && trial->partial->outcome == PARTIAL_UNANSWERED &&
               trial->partial->cause == selection->cause;
    return trial->full->outcome == FULL_REJECTED &&
           (!query->cause || trial->full->cause == selection->cause) &&
           (!query->step || trial->full->step == selection->step);
}

static bool lists_item(selection_t *selection, const struct scope_trial *trial)
{
    if (!trial->partial || trial->partial->listed_items == 0)
        return false;
    if (!selection->reader)
        selection->reader = evidence_reader_new();

    const struct evidence *evidence =
        evidence_read(selection->reader, selection->txn, trial->id, trial->partial);

    for (size_t i = 0; i < evidence->count && evidence->lookups[i].round == 0; i++)
        if (evidence->lookups[i].finding.answer == ANSWER_LISTED &&
            g_ascii_strcasecmp(evidence->lookups[i].item, selection->query->item) == 0)
            return true;
    return false;
}

static bool is_on_sublist(const struct scope_trial *trial, const char *name)
{
    const struct product *product = trial->product->settings;

    if (!trial->partial || !product || trial->partial->outcome == PARTIAL_UNANSWERED)
        return false;
    for (unsigned i = 0; i < product->partial->sublist_count; i++)
        if (g_ascii_strcasecmp(product->partial->sublists[i].name, name) == 0)
            return trial->partial->sublists >> i & 1;
    return false;
}

static bool fits_counting(const selection_t *selection, struct scope_trial trial)
{
    trial_score(selection->scope, &trial);
    if (selection->query->misjudged)
        return trial.misjudged;
    return trial.counting == COUNTING_VERDICT || trial.counting == COUNTING_PENDING;
}

static bool fits_trial(selection_t *selection, const struct scope_trial *trial)
{
    const struct query *query = selection->query;

    return (!query->outcome || trial_outcome(trial) == selection->outcome) &&
           (!(query->cause || query->step) || fits_failure(selection, trial)) &&
           (!(query->scored || query->misjudged) || fits_counting(selection, *trial)) &&
           (!query->decided || mail_set_has(selection->decided, trial->id)) &&
           (!query->sublist || is_on_sublist(trial, query->sublist)) &&
           (!query->rule || rule_was_hit(selection->txn, trial_key(trial), query->rule)) &&
           (!query->item || lists_item(selection, trial));
}

enum verdict_bit {
    BLOCKED = 1,
    PASSED = 2,
    NO_VERDICT = 4, /* as in an outage */
    UNMARKED = 8,   /* counts as passed, but not in a comparison */
};

static enum verdict_bit verdict_on(scope_t *scope, const struct scope_product *product,
                                   const struct found_mail *mail)
{
    struct scope_trial trial;
    union trial_row row;

    if (!trial_get(scope, product, mail->mail, &mail->row, &row, &trial))
        return NO_VERDICT;
    trial_score(scope, &trial);
    if (trial.counting != COUNTING_VERDICT)
        return NO_VERDICT;
    return trial.blocked                                      ? BLOCKED
           : trial_is_unmarked(product, trial.id, trial.full) ? UNMARKED
                                                              : PASSED;
}

/* Keeps the mails on which each product gave one of the verdicts. Returns how many those are. */
static guint keep_judged(selection_t *selection, guint count, const GPtrArray *products,
                         unsigned verdicts)
{
    struct found_mail *mails = selection->mails;

    for (guint p = 0; p < products->len; p++) {
        guint kept = 0;

        for (guint i = 0; i < count; i++)
            if (verdict_on(selection->scope, products->pdata[p], &mails[i]) & verdicts)
                mails[kept++] = mails[i];
        count = kept;
    }
    return count;
}

static void read_batch(selection_t *selection)
{
    const GPtrArray *products = selection->scope->products;
    struct found_mail *mails = selection->mails;
    guint count = 0;

    while (count < BATCH_MAILS &&
           selection_next_mail(selection, &mails[count].mail, &mails[count].row))
        count++;
    count = keep_judged(selection, count, selection->blockers, BLOCKED);
    count = keep_judged(selection, count, selection->passers,
                        selection->blockers->len > 0 ? PASSED : PASSED | UNMARKED);
    count = keep_judged(selection, count, selection->judges, PASSED | UNMARKED | BLOCKED);
    for (guint p = 0; p < products->len; p++) {
        for (guint i = 0; i < count; i++) {
            struct found_trial *found = &selection->trials[i * products->len + p];

            found->fits = trial_get(selection->scope, products->pdata[p], mails[i].mail,
                                    &mails[i].row, &found->row, &found->trial) &&
                          fits_trial(selection, &found->trial);
        }
    }
    selection->trial_count = count * products->len;
    selection->looked_at = 0;
}

const struct scope_trial *selection_next_trial(selection_t *selection, struct mail_row *row)
{
    for (;;) {
        while (selection->looked_at < selection->trial_count) {
            size_t place = selection->looked_at++;

            if (!selection->trials[place].fits)
                continue;
            *row = selection->mails[place / selection->scope->products->len].row;
            return &selection->trials[place].trial;
        }
        if (selection->mail >= selection->last)
            return NULL;
        read_batch(selection);
    }
}
