/* list.c - mails, trials and lookups, a row for each. */
#include "lab/reading/mails.h"

#include "base/error.h"
#include "base/log.h"
#include "base/smtp_options.h"
#include "base/text.h"
#include "lab/reading/selection.h"
#include "mail/summary.h"
#include "report/explain/explain.h"
#include "store/mail/history.h"
#include "store/names.h"
#include "store/trials/evidence.h"

#include <math.h>

static void add_keys(listing_t *listing, const char *const *keys)
{
    for (; *keys; keys++)
        listing_columns(listing, (const struct listing_column[]){ { .key = *keys }, { 0 } });
}

static const struct listing_column id_columns[] = { { "id", "", .width = 6 },
                                                    { .key = "source" },
                                                    { 0 } };

/* What a row of a mail or a trial ends with. */
static const struct listing_column summary_columns[] = {
    { NULL, "", .width = 13 }, { "sender", "", .width = 30 }, { "subject", "", .width = 1 },
    { .key = "campaign" },     { NULL, "", .width = 1 },      { 0 },
};

static void list_arrival(listing_t *listing, txn_t *txn, const struct mail_row *row)
{
    listing_text(listing, name_of(txn, NAME_FEED, row->feed));
    listing_time(listing, row->arrived);
    listing_categories(listing, row->categories);
    listing_bool(listing, row->flags & MAIL_EXCLUDED);
}

/* A damaged mail has been listed as far as it can be read, and the listing goes on. */
static void list_summary(listing_t *listing, txn_t *txn, mail_id mail, const struct mail_row *row)
{
    struct mail_summary summary = summary_of(txn, mail);
    g_autofree char *label = label_format(label_of(row));

    listing_text(listing, label);
    listing_text(listing, summary.sender);
    listing_text(listing, summary.subject);
    listing_count(listing, row->campaign);
    listing_printf(listing, "(%s)", mail_record_get(txn, mail).source);

    g_autofree char *damage = txn_take_damage(txn);

    if (damage)
        log_warning("the store is damaged: %s", damage);
    txn_yield(txn);
}

static void list_mails(listing_t *listing, txn_t *txn, selection_t *selection)
{
    struct mail_row row;

    listing_columns(listing, id_columns);
    add_keys(listing,
             (const char *[]){ "feed", "arrived", "categories", "excluded", "rebuilt", NULL });
    listing_columns(listing, summary_columns);
    for (mail_id mail; listing_is_read(listing) && selection_next_mail(selection, &mail, &row);) {
        listing_count(listing, mail);
        listing_text(listing, mail_record_get(txn, mail).source);
        list_arrival(listing, txn, &row);
        listing_bool(listing, row.flags & MAIL_REBUILT);
        list_summary(listing, txn, mail, &row);
    }
}

static void list_full(listing_t *listing, const struct full_row *row)
{
    listing_time(listing, row->started);
    listing_count(listing, row->attempts);
    listing_seconds(listing, row->flags & FULL_HAS_DELAY, row->delay);
    listing_text(listing, row->code ? smtp_step_words[row->step] : NULL);
    listing_number(listing, row->code ? (double)row->code : NAN);
    listing_text(listing, row->outcome == FULL_REJECTED ? rejection_cause_words[row->cause] : NULL);
    listing_number(listing, row->flags & FULL_HAS_SCORE ? row->score : NAN);
}

static void list_partial(listing_t *listing, const struct partial_row *row)
{
    listing_time(listing, row->asked_at);
    listing_count(listing, row->items);
    listing_count(listing, row->listed_items);
    listing_seconds(listing, row->flags & PARTIAL_HAS_LATENCY, row->latency);
    listing_text(listing, row->outcome == PARTIAL_UNANSWERED ? cause_words[row->cause] : NULL);
    listing_number(listing, row->outcome == PARTIAL_PENDING ? NAN : score_widened(row->score));
    listing_seconds(listing, row->flags & PARTIAL_LISTED_LATER, row->time_to_list * SECOND);
}

static void add_trial_columns(listing_t *listing, enum track_kind track)
{
    static const struct listing_column verdict[] = { { "product", "", .width = 0 },
                                                     { "outcome", "", .width = 14 },
                                                     { 0 } };
    static const char *const full[] = { "started", "attempts", "delay", "step",
                                        "code",    "cause",    "score", NULL };
    static const char *const partial[] = { "asked", "items", "listed_items", "latency",
                                           "cause", "score", "time_to_list", NULL };

    listing_columns(listing, id_columns);
    listing_columns(listing, verdict);
    add_keys(listing,
             (const char *[]){ "blocked", "feed", "arrived", "categories", "excluded", NULL });
    add_keys(listing, track == TRACK_FULL ? full : partial);
    listing_columns(listing, summary_columns);
    add_keys(listing, (const char *[]){ "digest", NULL });
}

static void list_trials(listing_t *listing, txn_t *txn, selection_t *selection)
{
    const struct scope_trial *trial;
    struct mail_row row;

    add_trial_columns(listing, selection_scope(selection)->track);
    while (listing_is_read(listing) && (trial = selection_next_trial(selection, &row))) {
        listing_count(listing, trial->id);
        listing_text(listing, mail_record_get(txn, trial->id).source);
        listing_text(listing, trial->product->name);
        listing_text(listing, trial_outcome(trial));
        if (trial->counting == COUNTING_PENDING)
            listing_text(listing, NULL);
        else
            listing_bool(listing, trial->blocked);
        list_arrival(listing, txn, &row);
        if (trial->full)
            list_full(listing, trial->full);
        else
            list_partial(listing, trial->partial);
        struct digest_text digest = digest_text(mail_record_get(txn, trial->id).digest);

        list_summary(listing, txn, trial->id, &row);
        listing_text(listing, digest.str);
    }
}

static bool list(lab_t *lab, const struct query *query, enum selected what, listing_t *listing,
                 GError **error)
{
    g_autoptr(selection_t) selection = selection_new(lab, query, what, error);
    const scope_t *scope = selection ? selection_scope(selection) : NULL;

    if (!scope)
        return false;
    (scope->run ? list_trials : list_mails)(listing, scope->txn, selection);
    if (scope->items_aside > 0)
        log_note("imported items are scored apart from mail; --items lists them");
    return txn_check(scope->txn, error);
}

bool lab_list(lab_t *lab, const struct query *query, bool only_mails, listing_t *listing,
              GError **error)
{
    if (only_mails && query_names_trials(query))
        return fail_usage(error, "--mails takes no option that chooses trials");
    return list(lab, query, only_mails ? SELECT_MAIL : SELECT_TRIALS_IF_ANY, listing, error);
}

bool lab_list_trials(lab_t *lab, const struct query *query, listing_t *listing, GError **error)
{
    return list(lab, query, SELECT_TRIALS, listing, error);
}

static void list_lookup(listing_t *listing, const struct scope_trial *trial,
                        const struct mail_row *row, const struct lookup *lookup)
{
    const struct finding *finding = &lookup->finding;
    g_autofree char *reply = reply_describe(&lookup->reply);
    g_autofree char *reason = reason_describe(lookup);

    listing_count(listing, trial->id);
    listing_text(listing, trial->product->name);
    listing_categories(listing, row->categories);
    listing_text(listing, lookup->item);
    listing_text(listing, source_words[lookup->source]);
    listing_count(listing, lookup->round);
    listing_time(listing, lookup->asked_at);
    listing_count(listing, lookup->tries);
    listing_bool(listing, lookup->reused);
    listing_seconds(listing, lookup->reply.failure == CAUSE_NONE, lookup->reply.latency);
    listing_text(listing, answer_words[finding->answer]);
    listing_text(listing, finding->answer == ANSWER_NONE ? cause_words[finding->cause] : NULL);
    listing_number(listing, score_widened(finding->score));
    listing_text(listing, reply);
    listing_text(listing, reason);
}

bool lab_list_lookups(lab_t *lab, const struct query *query, listing_t *listing, GError **error)
{
    struct query partial = *query;

    partial.track = query->track || query->products ? query->track : track_words[TRACK_PARTIAL];

    g_autoptr(selection_t) selection = selection_new(lab, &partial, SELECT_TRIALS, error);
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    const scope_t *scope = selection ? selection_scope(selection) : NULL;
    const struct scope_trial *trial;
    struct mail_row row;

    if (!scope)
        return false;
    if (scope->track != TRACK_PARTIAL)
        return fail_usage(error, "only partial solutions have lookups");
    add_keys(listing, (const char *[]){ "id", "product", "categories", "item", "found_in", "round",
                                        "asked", "tries", "reused", "latency", "answer", "cause",
                                        "score", "reply", "reason", NULL });
    while (listing_is_read(listing) && (trial = selection_next_trial(selection, &row))) {
        if (trial->counting == COUNTING_PENDING)
            continue;

        const struct evidence *evidence =
            evidence_read(reader, scope->txn, trial->id, trial->partial);

        for (size_t i = 0; i < evidence->count; i++)
            list_lookup(listing, trial, &row, &evidence->lookups[i]);
        txn_yield(scope->txn);
    }
    return txn_check(scope->txn, error);
}
