/* selection.c - checks what was typed, and then tests each mail, the cheapest terms first. */
#include "lab/reading/selection.h"

#include "base/error.h"
#include "base/smtp_options.h"
#include "base/text.h"
#include "conf/calendar.h"
#include "conf/partial_product.h"
#include "mail/address.h"
#include "mail/links/host.h"
#include "mail/summary.h"
#include "score/method_file.h"
#include "score/scope_walk.h"
#include "store/names.h"
#include "store/official/closing.h"
#include "store/trials/evidence.h"
#include "store/trials/rule_hits.h"

/* Beside the categories' own bits. */
enum {
    WANT_UNLABELLED = 1 << CATEGORY_COUNT,
    WANT_EXCLUDED = WANT_UNLABELLED << 1,
    WANT_CONTESTED = WANT_EXCLUDED << 1,
};

/* Trials are read for so many mails at a time, one product after the other, as they are stored. */
enum {
    BATCH_MAILS = 256
};

struct candidate {
    mail_id mail;
    struct mail_row row;
};

struct selection {
    const settings_t *settings;
    txn_t *txn;
    const struct search *search;

    struct period range;
    uint16_t feed;
    unsigned wanted;
    mail_id campaign;
    mail_id after, end; /* all that can be found is after the one, and up to the other */
    struct ip_net net;
    char *domain;

    run_t *run;
    enum track_kind track;
    GPtrArray *entries;
    GPtrArray *blockers, *passers; /* of entry_t too */
    const char *outcome;           /* as its table spells it */
    int cause, step;
    evidence_reader_t *reader;
    method_t *method;
    scope_t *scope; /* made when it is first needed */

    mail_id mail, last;
    GArray *batch; /* of struct trial_view */
    guint given;   /* of those */
};

void selection_free(selection_t *selection)
{
    g_clear_pointer(&selection->scope, scope_free);
    g_clear_pointer(&selection->run, run_free);
    g_clear_pointer(&selection->entries, g_ptr_array_unref);
    g_array_unref(selection->batch);
    g_clear_pointer(&selection->blockers, g_ptr_array_unref);
    g_clear_pointer(&selection->passers, g_ptr_array_unref);
    g_clear_pointer(&selection->reader, evidence_reader_free);
    method_free(selection->method);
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
    mail_id mail = mail_id_parse(selection->txn, selection->search->campaign, NULL);

    if (mail == 0)
        return fail_usage(error, "there is no campaign \"%s\"; spamlab campaigns shows them",
                          selection->search->campaign);
    selection->campaign = mail_row_get(selection->txn, mail).campaign;
    selection->after = selection->campaign > 0 ? selection->campaign - 1 : selection->end;
    return true;
}

static bool choose_mail(selection_t *selection, GError **error)
{
    const struct search *search = selection->search;

    selection->end = mail_last(selection->txn);
    if (search->latest > 0 && search->latest < selection->end)
        selection->after = selection->end - search->latest;
    if (search->ip && !ip_net_parse(search->ip, &selection->net))
        return fail_usage(error, "\"%s\" is not an address or a network such as 192.0.2.0/24",
                          search->ip);
    if (search->domain && !(selection->domain = host_canonical(span_of(search->domain))))
        return fail_usage(error, "\"%s\" is not a domain", search->domain);
    if ((search->feed &&
         !(selection->feed = name_choose(selection->txn, NAME_FEED, search->feed, error))) ||
        (search->category && !parse_wanted(search->category, &selection->wanted, error)) ||
        (search->campaign && !choose_campaign(selection, error)) ||
        (search->id && !(selection->end = mail_id_parse(selection->txn, search->id, error))))
        return false;
    if (search->id)
        selection->after = selection->end - 1;
    selection_narrow(selection, 0, selection->end);
    return calendar_range(selection->settings->calendar, search->period, search->from, search->to,
                          &selection->range, error);
}

selection_t *selection_of_mail(const lab_t *lab, txn_t *txn, const struct search *search,
                               GError **error)
{
    g_autoptr(selection_t) selection = g_new(selection_t, 1);

    *selection = (selection_t){ lab_settings(lab), txn, .search = search,
                                .batch = g_array_new(FALSE, FALSE, sizeof(struct trial_view)) };
    return choose_mail(selection, error) ? g_steal_pointer(&selection) : NULL;
}

static const char *const *outcome_words(enum track_kind track)
{
    return track == TRACK_FULL ? full_outcome_words : partial_outcome_words;
}

/* The first product that is named sets the track, unless the search does. */
static GPtrArray *choose_entries(selection_t *selection, char *const *names, bool *has_track,
                                 GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);

    for (char *const *name = names; name && *name; name++) {
        if (words_find((const char *const *)name + 1, *name) >= 0)
            continue;

        entry_t *entry = entry_choose(selection->txn, selection->run, *name, error);

        if (!entry)
            return NULL;
        if (!*has_track)
            selection->track = entry->track;
        *has_track = true;
        g_ptr_array_add(entries, entry);
        if (entry->track != selection->track) {
            fail_usage(error,
                       "\"%s\" is a %s solution, and the two tracks are never shown together",
                       entry->name, track_words[entry->track]);
            return NULL;
        }
    }
    return g_steal_pointer(&entries);
}

static bool could_match(const selection_t *selection, enum track_kind track)
{
    const char *outcome = selection->search->outcome;
    g_autoptr(GPtrArray) entries = entry_list(selection->txn, selection->run->number, track);

    return entries->len > 0 && (!outcome || words_find(outcome_words(track), outcome) >= 0);
}

static bool choose_track(selection_t *selection, GError **error)
{
    const struct search *search = selection->search;
    bool full = !search->item && !search->sublist && could_match(selection, TRACK_FULL);
    bool partial = !search->rule && !search->step && could_match(selection, TRACK_PARTIAL);

    if (full && partial && !search->prefer_full)
        return fail_usage(error, "the run has trials of both tracks, which are never shown "
                                 "together; give --track full, --track partial or --product");
    if (!full && !partial && search->outcome)
        partial = words_find(partial_outcome_words, search->outcome) >= 0;
    selection->track = partial && !full ? TRACK_PARTIAL : TRACK_FULL;
    return true;
}

static bool choose_products(selection_t *selection, GError **error)
{
    const struct search *search = selection->search;
    bool has_track = search->track != NULL;

    if (!(selection->entries = choose_entries(selection, search->products, &has_track, error)) ||
        !(selection->blockers = choose_entries(selection, search->blocked_by, &has_track, error)) ||
        !(selection->passers = choose_entries(selection, search->passed_by, &has_track, error)) ||
        (!has_track && !choose_track(selection, error)))
        return false;
    if (!search->products) {
        g_ptr_array_unref(selection->entries);
        selection->entries = entry_list(selection->txn, selection->run->number, selection->track);
    }
    return true;
}

static bool choose_endings(selection_t *selection, GError **error)
{
    const struct search *search = selection->search;
    const char *const *causes =
        selection->track == TRACK_FULL ? rejection_cause_words : cause_words;

    int outcome = search->outcome ? words_choose(outcome_words(selection->track), search->outcome,
                                                 "outcome", error)
                                  : 0;

    if (outcome < 0)
        return false;
    selection->outcome = outcome_words(selection->track)[outcome];
    return (!search->cause ||
            (selection->cause = words_choose(causes, search->cause, "cause", error)) >= 0) &&
           (!search->step ||
            (selection->step = words_choose(smtp_step_words, search->step, "step", error)) >= 0);
}

selection_t *selection_of_trials(const lab_t *lab, txn_t *txn, const struct search *search,
                                 GError **error)
{
    int track = search->track ? words_choose(track_words, search->track, "track", error) : 0;
    g_autoptr(selection_t) selection =
        track < 0 ? NULL : selection_of_mail(lab, txn, search, error);

    g_autofree struct closing *closing = search->period ? closing_find(txn, search->period) : NULL;

    if (!selection || !(selection->method = method_load(closing ? closing->method : NULL, error)))
        return NULL;
    selection->track = track;
    selection->run = search->period ? run_official(txn, search->run, selection->range.name, error)
                                    : run_find(txn, search->run, error);
    if (!selection->run || !choose_products(selection, error) || !choose_endings(selection, error))
        return NULL;
    return g_steal_pointer(&selection);
}

const run_t *selection_run(const selection_t *selection)
{
    return selection->run;
}

const GPtrArray *selection_entries(const selection_t *selection)
{
    return selection->entries;
}

enum track_kind selection_track(const selection_t *selection)
{
    return selection->track;
}

void selection_narrow(selection_t *selection, mail_id after, mail_id last)
{
    selection->mail = MAX(selection->after, after);
    selection->last = MIN(selection->end, last);
    selection->given = selection->batch->len;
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
    const struct search *search = selection->search;

    if (search->ip) {
        struct ip ip = mail_record_get(selection->txn, mail).sending_ip;

        if (!ip_net_contains(&selection->net, &ip))
            return false;
    }
    if (!search->text && !search->sender && !search->subject && !search->domain)
        return true;

    struct mail_summary summary = summary_of(selection->txn, mail);

    return (!search->text || has_part(summary.subject, search->text) ||
            has_part(summary.sender, search->text) || has_part(summary.name, search->text) ||
            has_part(summary.hosts, search->text)) &&
           (!search->sender || has_part(summary.sender, search->sender) ||
            has_part(summary.name, search->sender)) &&
           (!search->subject || has_part(summary.subject, search->subject)) &&
           (!search->domain || names_domain(&summary, selection->domain));
}

static bool fits_row(const selection_t *selection, const struct mail_row *row)
{
    unsigned has = row->categories ? row->categories : WANT_UNLABELLED;

    if ((row->flags & MAIL_CONTESTED) && row->source != LABEL_PERSON)
        has |= WANT_CONTESTED;
    if (row->flags & MAIL_EXCLUDED)
        has = WANT_EXCLUDED;
    return (!selection->wanted || (selection->wanted & has)) &&
           (!selection->feed || selection->feed == row->feed) &&
           (!selection->search->campaign || selection->campaign == row->campaign) &&
           period_holds(&selection->range, row->arrived);
}

bool selection_next_mail(selection_t *selection, mail_id *mail, struct mail_row *row)
{
    while (selection->mail < selection->last) {
        *mail = ++selection->mail;
        *row = mail_row_get(selection->txn, *mail);
        if (fits_row(selection, row) && fits_text(selection, *mail))
            return true;
    }
    return false;
}

struct scope_trial selection_count(selection_t *selection, const struct trial_view *view)
{
    struct scope_request request = { selection->track,
                                     selection->method,
                                     selection->run->name,
                                     selection->range.name,
                                     selection->range.from,
                                     .to = selection->range.to,
                                     .feed = selection->search->feed };

    if (!selection->scope)
        selection->scope = scope_new(selection->txn, selection->settings, &request, NULL);
    return selection->scope ? scope_trial_of(selection->scope, view)
                            : (struct scope_trial){ .counting = COUNTING_UNSCORED };
}

static bool fits_failure(const selection_t *selection, const struct trial_view *view)
{
    const struct search *search = selection->search;

    if (selection->track == TRACK_PARTIAL)
        return !search->step && view->partial.outcome == PARTIAL_UNANSWERED &&
               view->partial.cause == selection->cause;
    return view->full.outcome == FULL_REJECTED &&
           (!search->cause || view->full.cause == selection->cause) &&
           (!search->step || view->full.step == selection->step);
}

static bool lists_item(selection_t *selection, const struct trial_view *view)
{
    if (selection->track != TRACK_PARTIAL || view->partial.listed_items == 0)
        return false;
    if (!selection->reader)
        selection->reader = evidence_reader_new();

    const struct evidence *evidence =
        evidence_read(selection->reader, selection->txn, view->trial.mail, &view->partial);

    for (size_t i = 0; i < evidence->count && evidence->lookups[i].round == 0; i++)
        if (evidence->lookups[i].finding.answer == ANSWER_LISTED &&
            g_ascii_strcasecmp(evidence->lookups[i].item, selection->search->item) == 0)
            return true;
    return false;
}

static bool is_on_sublist(const selection_t *selection, const struct trial_view *view)
{
    if (selection->track != TRACK_PARTIAL || view->partial.sublists == 0 ||
        view->partial.outcome == PARTIAL_UNANSWERED)
        return false;

    const struct product *product = settings_product(selection->settings, view->entry->name, NULL);

    for (unsigned i = 0; product && product->partial && i < product->partial->sublist_count; i++)
        if (g_ascii_strcasecmp(product->partial->sublists[i].name, selection->search->sublist) == 0)
            return view->partial.sublists >> i & 1;
    return false;
}

static bool fits_counting(selection_t *selection, const struct trial_view *view)
{
    struct scope_trial trial = selection_count(selection, view);

    return selection->search->misjudged
               ? trial.misjudged
               : trial.counting == COUNTING_VERDICT || trial.counting == COUNTING_PENDING;
}

static bool fits_trial(selection_t *selection, const struct trial_view *view)
{
    const struct search *search = selection->search;

    return (!search->outcome || trial_outcome(view) == selection->outcome) &&
           (!(search->cause || search->step) || fits_failure(selection, view)) &&
           (!(search->scored || search->misjudged) || fits_counting(selection, view)) &&
           (!search->sublist || is_on_sublist(selection, view)) &&
           (!search->rule || rule_was_hit(selection->txn, view->trial, search->rule)) &&
           (!search->item || lists_item(selection, view));
}

/* Keeps the mails that each of the products blocked, or let through. Returns how many those are. */
static guint keep_judged(selection_t *selection, struct candidate *mails, guint count,
                         const GPtrArray *entries, bool blocked)
{
    struct trial_view view;

    for (guint e = 0; e < entries->len; e++) {
        guint kept = 0;

        for (guint i = 0; i < count; i++) {
            if (!trial_view_get(selection->txn, selection->run, entries->pdata[e], mails[i].mail,
                                &mails[i].row, &view))
                continue;

            struct scope_trial trial = selection_count(selection, &view);

            if (trial.counting == COUNTING_VERDICT && trial.blocked == blocked)
                mails[kept++] = mails[i];
        }
        count = kept;
    }
    return count;
}

static int by_mail(const void *left, const void *right)
{
    const struct trial_view *a = left, *b = right;

    return (a->trial.mail > b->trial.mail) - (a->trial.mail < b->trial.mail);
}

static void read_batch(selection_t *selection)
{
    struct candidate mails[BATCH_MAILS];
    struct trial_view view;
    guint count = 0;

    while (count < BATCH_MAILS &&
           selection_next_mail(selection, &mails[count].mail, &mails[count].row))
        count++;
    count = keep_judged(selection, mails, count, selection->blockers, true);
    count = keep_judged(selection, mails, count, selection->passers, false);
    g_array_set_size(selection->batch, selection->given = 0);
    for (guint e = 0; e < selection->entries->len; e++)
        for (guint i = 0; i < count; i++)
            if (trial_view_get(selection->txn, selection->run, selection->entries->pdata[e],
                               mails[i].mail, &mails[i].row, &view) &&
                fits_trial(selection, &view))
                g_array_append_val(selection->batch, view);
    /* The sort is stable, so a mail's trials stay in the order of the entries. */
    g_array_sort(selection->batch, by_mail);
}

const struct trial_view *selection_next(selection_t *selection)
{
    while (selection->given == selection->batch->len) {
        if (selection->mail >= selection->last)
            return NULL;
        read_batch(selection);
    }
    return &g_array_index(selection->batch, struct trial_view, selection->given++);
}
