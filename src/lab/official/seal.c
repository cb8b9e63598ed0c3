/* seal.c - digests of all that a period's report rests on, and what has changed since. */
#include "lab/official/freeze.h"

#include "base/log.h"
#include "relay/dossier.h"
#include "score/trials.h"
#include "store/names.h"
#include "store/trials/evidence.h"
#include "store/trials/journal.h"

#include <math.h>

static const char *const part_names[SEAL_PART_COUNT] = {
    [SEAL_MAIL] = "mail",         [SEAL_LABELS] = "labels",
    [SEAL_VERDICTS] = "verdicts", [SEAL_RULINGS] = "outages or corrected trials",
    [SEAL_METHOD] = "rules",      [SEAL_EVIDENCE] = "evidence",
};

/* Values are fed in a form of their own, so that a seal outlives a change in how rows are stored.
 * The one exception is the plan of a copy, which is never rewritten. */
static void add_number(GChecksum *sum, int64_t number)
{
    guint64 bytes = GUINT64_TO_BE((guint64)number);

    g_checksum_update(sum, (const guchar *)&bytes, sizeof bytes);
}

static void add_span(GChecksum *sum, struct span span)
{
    add_number(sum, (int64_t)span.len);
    g_checksum_update(sum, (const guchar *)span.data, (gssize)span.len);
}

static void add_score(GChecksum *sum, double score)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    add_span(sum, span_of(isnan(score) ? NULL : g_ascii_dtostr(digits, sizeof digits, score)));
}

static void add_label(GChecksum *sum, const scope_t *scope, mail_id mail,
                      const struct mail_row *row)
{
    const struct scope_mail *known = scope_mail(scope, mail);

    add_number(sum, mail);
    add_number(sum, known->standing == STANDING_SCORED ? known->categories : row->categories);
    add_number(sum, row->flags & (MAIL_EXCLUDED | MAIL_CLAIMS_LAB | MAIL_CONTESTED));
    add_number(sum, (int64_t)row->subscription);
    add_number(sum, (int64_t)row->sender);
}

static void add_mails(GChecksum *const *sums, const scope_t *scope)
{
    g_autoptr(mail_scan_t) scan = mail_scan_new(scope->txn);
    struct mail_row row;
    mail_id mail;

    add_number(sums[SEAL_MAIL], scope->from);
    add_number(sums[SEAL_MAIL], scope->to);
    while (mail_scan_next(scan, &mail, &row)) {
        struct mail_record record;

        if (!scope_holds_moment(scope, row.arrived) || !run_covers(scope->run, mail, &row))
            continue;
        record = mail_record_get(scope->txn, mail);
        add_number(sums[SEAL_MAIL], mail);
        add_number(sums[SEAL_MAIL], row.arrived);
        add_number(sums[SEAL_MAIL], row.feed);
        add_span(sums[SEAL_MAIL], (struct span){ (const char *)record.digest, DIGEST_SIZE });
        add_label(sums[SEAL_LABELS], scope, mail, &row);
    }
}

/* In a replay an outage is about when a trial was made, which no date of the period tells. */
static bool is_sealed(const scope_t *scope, const struct scope_product *product,
                      const struct outage *outage)
{
    const struct closing *closing = scope->closing;

    /* Release 1.0.0 sealed all that it knew of. */
    if (scope->run->live ||
        (closing && !closing->release && outage->accepted.when <= closing->closed.when))
        return true;

    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, product);

    for (struct scope_trial trial; scope_walk_next(walk, &trial);) {
        usec_t made = trial.full ? trial.full->started : trial.partial->asked_at;

        if (outage->from <= made && made < outage->to)
            return true;
    }
    return false;
}

static void add_rulings(GChecksum *sum, const scope_t *scope, const struct scope_product *product,
                        const char *name)
{
    for (guint i = 0; i < product->outages->len; i++) {
        const struct outage *outage = product->outages->pdata[i];

        if (!is_sealed(scope, product, outage))
            continue;
        add_span(sum, span_of(name));
        add_number(sum, outage->from);
        add_number(sum, outage->to);
        add_span(sum, span_of(outage->accepted.reason));
        if (outage->public_reason)
            add_span(sum, span_of(outage->public_reason));
    }
    for (guint i = 0; i < product->corrections->len; i++) {
        const struct correction *correction = product->corrections->pdata[i];

        if (scope_holds_moment(scope, mail_row_get(scope->txn, correction->mail).arrived)) {
            add_span(sum, span_of(name));
            add_number(sum, correction->mail);
            add_number(sum, correction->verdict);
        }
    }
}

static void add_verdict(GChecksum *sum, const struct scope_trial *trial, const char *name)
{
    add_span(sum, span_of(name));
    add_number(sum, trial->id);
    add_span(sum, span_of(trial_outcome(trial)));
    add_number(sum, trial->blocked);
    if (trial->full) {
        add_number(sum, trial->full->cause);
        add_number(sum, trial->full->flags & FULL_HAS_DELAY ? trial->full->delay : -1);
        add_score(sum, trial->full->flags & FULL_HAS_SCORE ? trial->full->score : NAN);
    } else {
        add_number(sum, trial->partial->cause);
        add_number(sum, trial->partial->sublists);
        add_number(sum, trial->partial->time_to_list);
        add_score(sum, trial->partial->score);
    }
}

static void add_events(GChecksum *sum, txn_t *txn, const struct scope_trial *trial)
{
    g_auto(dossier_t) dossier = dossier_read(txn, trial_key(trial));
    const GPtrArray *events = dossier.events;
    struct span copy = { 0 };

    copy_record_get(txn, trial->product->entry->run, trial->id, &copy);
    add_span(sum, copy);
    add_number(sum, events->len);
    for (guint i = 0; i < events->len; i++) {
        const struct full_event *event = events->pdata[i];

        add_number(sum, event->kind);
        add_number(sum, event->at.wall);
        add_span(sum, event->text);
    }
}

static void add_lookups(GChecksum *sum, const struct evidence *evidence)
{
    add_number(sum, (int64_t)evidence->count);
    for (size_t i = 0; i < evidence->count; i++) {
        const struct lookup *lookup = &evidence->lookups[i];

        add_span(sum, span_of(lookup->item));
        add_number(sum, lookup->asked_at);
        add_number(sum, lookup->reply.failure);
        add_number(sum, lookup->reply.status);
        add_span(sum, lookup->reply.bytes);
        add_span(sum, lookup->reason);
    }
}

static void add_trials(GChecksum *const *sums, const scope_t *scope,
                       const struct scope_product *product, const char *name, bool with_evidence)
{
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    g_autoptr(mail_scan_t) scan = mail_scan_new(scope->txn);
    struct progress progress = progress_start("digesting", "trials");
    struct scope_trial trial;
    struct mail_row mail;
    union trial_row row;
    uint64_t count = 0;

    for (mail_id id; mail_scan_next(scan, &id, &mail);) {
        if (!scope_holds(scope, &mail) || !trial_get(scope, product, id, &mail, &row, &trial))
            continue;
        add_verdict(sums[SEAL_VERDICTS], &trial, name);
        if (with_evidence && trial.full)
            add_events(sums[SEAL_EVIDENCE], scope->txn, &trial);
        else if (with_evidence && trial.counting != COUNTING_PENDING)
            add_lookups(sums[SEAL_EVIDENCE], evidence_read(reader, scope->txn, id, trial.partial));
        progress_show(&progress, ++count, id, scope->end);
    }
    progress_clear();
}

/* A product is sealed under its first name, so that a seal outlives a renaming. */
static char *first_name(txn_t *txn, const struct scope_product *product)
{
    g_auto(GStrv) names = name_history(txn, NAME_PRODUCT, product->name);

    return g_strdup(names[0]);
}

static int by_first_name(const void *a, const void *b, void *txn)
{
    g_autofree char *x = first_name(txn, *(const void *const *)a);
    g_autofree char *y = first_name(txn, *(const void *const *)b);

    return strcmp(x, y);
}

static void seal_method(struct seal *seal, const method_t *method)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    add_span(sum, span_of(method->digest));
    g_strlcpy(seal->parts[SEAL_METHOD], g_checksum_get_string(sum),
              sizeof seal->parts[SEAL_METHOD]);
}

struct seal seal_make(const scope_t *scope, bool with_evidence)
{
    g_autoptr(GPtrArray) products = scope_roster(scope, scope->track);
    GChecksum *sums[SEAL_PART_COUNT];
    struct seal seal = { 0 };

    for (enum seal_part part = 0; part < SEAL_PART_COUNT; part++)
        sums[part] = g_checksum_new(G_CHECKSUM_SHA256);
    add_mails(sums, scope);
    g_ptr_array_sort_with_data(products, by_first_name, scope->txn);
    for (guint i = 0; i < products->len; i++) {
        const struct scope_product *product = products->pdata[i];
        g_autofree char *name = first_name(scope->txn, product);

        add_rulings(sums[SEAL_RULINGS], scope, product, name);
        add_trials(sums, scope, product, name, with_evidence);
    }
    for (enum seal_part part = 0; part < SEAL_PART_COUNT; part++) {
        if (with_evidence || part != SEAL_EVIDENCE)
            g_strlcpy(seal.parts[part], g_checksum_get_string(sums[part]), sizeof seal.parts[part]);
        g_checksum_free(sums[part]);
    }
    seal_method(&seal, scope->method);
    return seal;
}

char *seal_digest(const struct seal *seal)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    for (enum seal_part part = 0; part < SEAL_PART_COUNT; part++)
        add_span(sum, span_of(seal->parts[part]));
    return g_strdup(g_checksum_get_string(sum));
}

char *seal_changes(const struct seal *then, const struct seal *now)
{
    GString *names = g_string_new(NULL);

    for (enum seal_part part = 0; part < SEAL_PART_COUNT; part++)
        if (*now->parts[part] && !g_str_equal(now->parts[part], then->parts[part]))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", part_names[part]);
    return g_string_free(names, names->len == 0);
}

char *closing_sentence(const struct closing *closing, const struct seal *seal, const char *changes)
{
    g_autofree char *day = time_format_day(closing->closed.when);
    g_autofree char *digest = seal_digest(seal);

    if (seal_is_empty(seal))
        return g_strdup_printf("The period was closed on %s, without this report.", day);
    if (changes)
        return g_strdup_printf("These are not the results that were frozen when the period was "
                               "closed on %s with the digest %s. Changed since: %s.",
                               day, digest, changes);
    return g_strdup_printf("The period was closed on %s with the digest %s.", day, digest);
}

/* A closing vouches for the whole period, also where the scope shows a part of it. */
static struct seal seal_of_whole(const scope_t *scope)
{
    struct query query = { scope->run->name, scope->period, .track = track_words[scope->track],
                           .public_only = scope->public_only };
    g_autoptr(scope_t) whole =
        scope->feed ? scope_new(scope->txn, scope->settings, &query, NULL) : NULL;
    struct seal seal = seal_make(whole ? whole : scope, false);

    seal_method(&seal, scope->method);
    return seal;
}

char *closing_note(const scope_t *scope, bool *changed)
{
    g_autofree struct closing *closing =
        scope->period ? closing_find(scope->txn, scope->period) : NULL;

    if (!closing)
        return NULL;

    const struct seal *then = &closing->seals[scope->track][scope->public_only];
    struct seal now = seal_of_whole(scope);
    g_autofree char *changes = scope->closing ? seal_changes(then, &now) : g_strdup("the run");

    *changed = changes != NULL;
    return closing_sentence(closing, then, changes);
}

void closing_warn(GPtrArray *warnings, const scope_t *scope)
{
    bool changed = false;
    g_autofree char *note = scope->closing ? closing_note(scope, &changed) : NULL;

    if (changed)
        g_ptr_array_add(warnings, g_steal_pointer(&note));
}
