/* intake.c - the envelope, first label and traits of a mail, and its place in the store. */
#include "intake/intake.h"

#include "base/fingerprints.h"
#include "conf/calendar.h"
#include "mail/copy/traps.h"
#include "mail/header.h"
#include "mail/marks.h"
#include "mail/received.h"
#include "mail/scan.h"
#include "mail/spam_report.h"
#include "mail/summary.h"
#include "mail/traits.h"
#include "store/mail/damage.h"
#include "store/mail/history.h"
#include "store/names.h"
#include "store/official/guard.h"
#include "store/trials/run.h"

char *item_as_mail(const char *item)
{
    return g_strdup_printf("Subject: %s\n\n", item);
}

char *intake_item(txn_t *txn, mail_id mail)
{
    g_autoptr(GBytes) header = mail_header(txn, mail);

    return header_unfold(header_find(span_of_bytes(header), "Subject"));
}

struct origin intake_origin(const struct feed *feed, const struct mail_record *record,
                            struct span header)
{
    struct origin origin = record->origin;

    if (!record->has_origin ||
        (origin.ip.version && relay_is_trusted(&origin.ip, feed->trusted_relays)))
        received_origin(header, feed->trusted_relays, &origin);
    return origin;
}

static uint64_t relays_fingerprint(const struct feed *feed)
{
    const GArray *relays = feed->trusted_relays;

    return fingerprint((struct span){ relays->data, relays->len * sizeof(struct ip_net) }) +
           received_version();
}

bool intake_knows_ip(const struct feed *feed, const struct mail_record *record)
{
    return record->relays == relays_fingerprint(feed);
}

static void derive_traits(struct mail_row *row, const settings_t *settings, const struct feed *feed,
                          struct mail_record *record, struct span header)
{
    record->sending_ip = intake_origin(feed, record, header).ip;
    record->relays = relays_fingerprint(feed);
    record->domain = fingerprint(span_of(settings->domain));
    row->sender = row->flags & MAIL_ITEM ? fingerprint(header)
                                         : sender_likeness(record->sender, &record->sending_ip);
    row->flags &= ~MAIL_CLAIMS_LAB;
    if (row->arrived == record->stored && !(row->flags & (MAIL_LIVE | MAIL_ITEM)))
        row->flags |= MAIL_UNDATED;
    if (mail_claims_domain(header, record->sender, settings->domain))
        row->flags |= MAIL_CLAIMS_LAB;
}

static bool has_link_domain(const char *hosts, const struct pattern *pattern)
{
    for (struct span host; summary_next_host(&hosts, &host);)
        for (; host.len > 0; span_take(&host, span_index(host, '.') + 1))
            if (pattern_match(pattern, host, NULL))
                return true;
    return false;
}

static bool has_attachment(const char *files, const struct label_condition *condition)
{
    for (struct span rest = span_of(files); rest.len > 0;) {
        struct span name = span_chomp(span_take_line(&rest));
        struct span type = span_take(&name, span_index(name, ' '));

        if (pattern_match(condition->when.match,
                          condition->test == TEST_ATTACHMENT_TYPE ? type : span_after(name, 1),
                          NULL))
            return true;
    }
    return false;
}

static bool condition_fits(const struct label_condition *condition, struct span header,
                           const struct mail_summary *summary)
{
    if (condition->test == TEST_HEADER)
        return header_has_mark(header, &condition->when);
    if (!summary)
        return false;
    return condition->test == TEST_LINK_DOMAIN
               ? has_link_domain(summary->hosts, condition->when.match)
               : has_attachment(summary->files, condition);
}

/* Leaves a label alone that did not come from the feed's settings. summary is NULL until the mail
 * has been catalogued. */
static void derive_label(struct mail_row *row, const struct feed *feed, struct span header,
                         const struct mail_summary *summary)
{
    if (row->source > LABEL_RULE)
        return;
    row->categories = feed->categories;
    row->source = feed->categories ? LABEL_FEED : LABEL_NONE;
    for (guint i = 0; i < feed->conditions->len && row->source != LABEL_RULE; i++) {
        const struct label_condition *condition =
            &g_array_index(feed->conditions, struct label_condition, i);

        if (condition_fits(condition, header, summary)) {
            row->categories = condition->categories;
            row->source = LABEL_RULE;
        }
    }
}

intake_t *intake_prepare(const settings_t *settings, const struct arrival *arrival)
{
    const struct feed *feed = settings_feed(settings, arrival->feed);
    struct span header = header_section(spam_report_original(arrival->content));
    intake_t *intake = g_new0(intake_t, 1);
    struct mail_record *record = &intake->record;
    struct mail_row *row = &intake->row;

    intake->feed = g_strdup(feed->name ? feed->name : arrival->feed);
    intake->compressed = mail_compress(arrival->content, record);
    record->stored = wall_now();
    record->source = g_strdup(arrival->source);
    record->from_line = g_strdup(arrival->from_line);
    record->sender = arrival->sender ? g_strdup(arrival->sender) : mail_default_sender(header);
    record->recipient =
        arrival->recipient ? g_strdup(arrival->recipient) : mail_default_recipient(header);
    record->has_origin = arrival->origin != NULL;
    if (arrival->origin)
        record->origin = *arrival->origin;

    row->arrived = arrival->live ? 0 : mail_arrival(header);
    if (row->arrived == 0)
        row->arrived = record->stored;
    row->flags = arrival->live ? MAIL_LIVE | MAIL_HELD : arrival->rebuilt ? MAIL_REBUILT : 0;
    row->flags |= arrival->is_item ? MAIL_ITEM : 0;
    row->subscription = arrival->is_item ? 0 : mail_subscription(header);
    row->categories = arrival->categories;
    row->source = arrival->categories ? LABEL_IMPORT : LABEL_NONE;
    derive_label(row, feed, header, NULL);
    derive_traits(row, settings, feed, record, header);
    return intake;
}

void intake_free(intake_t *intake)
{
    g_free((char *)intake->record.source);
    g_free((char *)intake->record.from_line);
    g_free((char *)intake->record.sender);
    g_free((char *)intake->record.recipient);
    g_bytes_unref(intake->compressed);
    g_free(intake->feed);
    g_free(intake);
}

mail_id intake_store(txn_t *txn, const intake_t *intake, bool *is_new)
{
    struct mail_row row = intake->row;

    row.feed = name_register(txn, NAME_FEED, intake->feed);
    mail_id first = row.flags & MAIL_LIVE ? 0 : mail_find(txn, row.feed, intake->record.digest);
    *is_new = first == 0;
    return first ? first : mail_add(txn, &row, &intake->record, intake->compressed);
}

bool intake_restore(txn_t *txn, const intake_t *intake, mail_id mail)
{
    if ((mail_row_get(txn, mail).flags & (MAIL_PRUNED | MAIL_ERASED)) != MAIL_PRUNED)
        return false;

    struct mail_record record = mail_record_get(txn, mail);
    bool is_same = memcmp(record.digest, intake->record.digest, DIGEST_SIZE) == 0;

    if (is_same)
        mail_restore(txn, mail, intake->compressed);
    return is_same;
}

static void refresh_traits(txn_t *txn, const settings_t *settings, mail_id mail)
{
    struct mail_record record = mail_record_get(txn, mail);
    struct mail_row row = mail_row_get(txn, mail);
    const struct feed *feed = settings_feed(settings, name_of(txn, NAME_FEED, row.feed));

    if (intake_knows_ip(feed, &record) && record.domain == fingerprint(span_of(settings->domain)))
        return;
    g_autoptr(GBytes) header = original_header(txn, mail);
    derive_traits(&row, settings, feed, &record, span_of_bytes(header));
    mail_record_put(txn, mail, &record);
    mail_row_put(txn, mail, &row);
}

/* The row as the feed's settings would label it now. */
static struct mail_row relabelled(txn_t *txn, const struct feed *feed, mail_id mail)
{
    g_autoptr(GBytes) header = original_header(txn, mail);
    struct mail_summary summary = summary_of(txn, mail);
    struct mail_row row = mail_row_get(txn, mail);

    derive_label(&row, feed, span_of_bytes(header), &summary);
    return row;
}

static bool tests_bodies(const struct feed *feed)
{
    for (guint i = 0; i < feed->conditions->len; i++)
        if (g_array_index(feed->conditions, struct label_condition, i).test != TEST_HEADER)
            return true;
    return false;
}

void intake_complete(txn_t *txn, const settings_t *settings, mail_id mail)
{
    struct mail_row row = mail_row_get(txn, mail);
    const struct feed *feed = settings_feed(settings, name_of(txn, NAME_FEED, row.feed));
    struct mail_record record = mail_record_get(txn, mail);
    bool has_twin = record.body != mail && !(row.flags & MAIL_LIVE);

    if (row.flags & MAIL_LIVE) {
        g_autofree char *recipient = g_strdup(record.recipient);

        traps_remember_recipient(txn, settings, feed, recipient);
    }
    if ((!tests_bodies(feed) && !has_twin) || guard_keeps_mail(txn, mail, &row))
        return;
    if (tests_bodies(feed)) {
        row = relabelled(txn, feed, mail);
        mail_row_put(txn, mail, &row);
    }
    if (has_twin)
        mail_compare_twins(txn, mail);
}

/* Returns whether it changed. A mail never loses its label. */
static bool refresh_label(txn_t *txn, const settings_t *settings, mail_id mail)
{
    struct mail_row row = relabelled(
        txn, settings_feed(settings, name_of(txn, NAME_FEED, mail_row_get(txn, mail).feed)), mail);
    struct signature signature = { .who = "rescore",
                                   .when = wall_now(),
                                   .reason = "the feed's settings" };

    return row.categories && label_set(txn, mail, label_of(&row), &signature, 0);
}

static bool is_untested_import(txn_t *txn, const GPtrArray *runs, mail_id mail)
{
    struct mail_row row = mail_row_get(txn, mail);

    for (guint i = 0; i < runs->len; i++)
        if (run_covers(runs->pdata[i], mail, &row))
            return false;
    return !(row.flags & MAIL_LIVE);
}

bool intake_catch_up(store_t *store, const settings_t *settings, GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);
    g_autoptr(GPtrArray) runs = run_list(txn);

    for (mail_id mail = 1; mail <= mail_last(txn); mail++, txn_yield(txn)) {
        if (is_untested_import(txn, runs, mail))
            refresh_traits(txn, settings, mail);
        damage_set_aside(txn, mail);
    }
    return txn_finish(txn, error);
}

bool intake_refresh(store_t *store, const settings_t *settings, uint64_t *changed, GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);

    for (mail_id mail = 1; mail <= mail_last(txn); mail++, txn_yield(txn)) {
        struct mail_row row = mail_row_get(txn, mail);
        bool is_official = (row.flags & MAIL_LIVE) &&
                           calendar_at(settings->calendar, PERIOD_OFFICIAL, row.arrived);

        if (is_official || (row.flags & MAIL_ERASED) || guard_keeps_mail(txn, mail, &row))
            continue;
        refresh_traits(txn, settings, mail);
        *changed += refresh_label(txn, settings, mail);
        damage_set_aside(txn, mail);
    }
    return txn_finish(txn, error);
}
