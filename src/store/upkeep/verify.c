/* verify.c - walks every table in short transactions, since a long one makes a live store grow. */
#include "store/upkeep/upkeep.h"

#include "base/category.h"
#include "base/log.h"
#include "conf/full_product.h"
#include "store/lmdb/table.h"
#include "store/mail/history.h"
#include "store/names.h"
#include "store/official/closing.h"
#include "store/official/dispute.h"
#include "store/official/ruling.h"
#include "store/trials/evidence.h"
#include "store/trials/journal.h"
#include "store/trials/run.h"

#include <openssl/sha.h>

/* Checks the record under the cursor. A fault becomes the error of the cursor's transaction. */
typedef void invariant_fn(const cursor_t *at, evidence_reader_t *reader);

static bool has_its_digest(txn_t *txn, mail_id mail, const struct mail_record *record)
{
    g_autoptr(GBytes) bytes = mail_content(txn, mail);
    struct span content = span_of_bytes(bytes);
    uint8_t digest[DIGEST_SIZE];

    SHA256((const unsigned char *)content.data, content.len, digest);
    return content.len == record->size && memcmp(digest, record->digest, DIGEST_SIZE) == 0;
}

static void check_mail(const cursor_t *at, G_GNUC_UNUSED evidence_reader_t *reader)
{
    txn_t *txn = at->txn;
    mail_id mail = key_read(at->key, 0, sizeof mail);
    struct mail_row row = mail_row_get(txn, mail);
    struct mail_record record = mail_record_get(txn, mail);

    if (mail == 0 || mail > mail_last(txn))
        txn_damaged(txn, "a mail before mail %u is missing", mail);
    if (row.feed == 0 || row.feed > name_count(txn, NAME_FEED))
        txn_damaged(txn, "mail %u is of no known feed", mail);
    if (row.categories >= category_bit(CATEGORY_COUNT) || row.source >= LABEL_SOURCE_COUNT)
        txn_damaged(txn, "mail %u has no known label", mail);
    if (row.flags & MAIL_PRUNED)
        g_bytes_unref(mail_header(txn, mail));
    else if (!has_its_digest(txn, mail, &record))
        txn_damaged(txn, "the bytes of mail %u do not match its digest", mail);
}

static void check_digest(const cursor_t *at, G_GNUC_UNUSED evidence_reader_t *reader)
{
    mail_id mail = key_read(at->key, DIGEST_SIZE, sizeof mail);
    struct mail_record record = mail_record_get(at->txn, mail);

    if (mail == 0 || memcmp(at->key.data, record.digest, DIGEST_SIZE) != 0 ||
        key_read(at->value, 0, sizeof(uint16_t)) != mail_row_get(at->txn, mail).feed)
        txn_damaged(at->txn, "the index of digests is wrong about mail %u", mail);
}

static void check_history(const cursor_t *at, G_GNUC_UNUSED evidence_reader_t *reader)
{
    mail_id mail = key_read(at->key, 0, sizeof mail);
    struct mail_row row = mail_row_get(at->txn, mail);
    g_autoptr(GArray) changes = label_history(at->txn, mail);

    if (changes->len == 0)
        return;
    struct label last = g_array_index(changes, struct label_change, changes->len - 1).after;
    if (last.categories != row.categories || last.excluded != label_of(&row).excluded)
        txn_damaged(at->txn, "the label of mail %u is not the last in its history", mail);
}

static void check_live_place(const cursor_t *at, G_GNUC_UNUSED evidence_reader_t *reader)
{
    mail_id mail = key_read(at->value, 0, sizeof mail);

    if ((mail_row_get(at->txn, mail).flags & (MAIL_LIVE | MAIL_HELD)) != MAIL_LIVE)
        txn_damaged(at->txn, "mail %u is in the live test, but is not marked so", mail);
}

/* Of a key that starts with run and product, and ends with the mail. False for what is left of a
 * deleted run whose purge was cut short. */
static bool trial_at(const cursor_t *at, enum track_kind track, struct trial *found)
{
    struct trial trial = {
        .run = key_read(at->key, 0, sizeof trial.run),
        .product = key_read(at->key, sizeof trial.run, sizeof trial.product),
        .mail = key_read(at->key, at->key.len - MIN(at->key.len, sizeof(mail_id)), sizeof(mail_id)),
    };
    g_autoptr(entry_t) entry = entry_find(at->txn, trial.run, track, trial.product);

    if (!entry && run_is_deleted(at->txn, trial.run))
        return false;
    mail_row_get(at->txn, trial.mail);
    if (!entry)
        txn_damaged(at->txn, "mail %u has a trial of a product that is not in its run", trial.mail);
    *found = trial;
    return true;
}

static bool has_evidence(enum full_outcome outcome, const GPtrArray *events)
{
    bool came_back = full_came_back(outcome) || outcome == FULL_BOUNCED;

    for (guint i = 0; i < events->len; i++) {
        const struct full_event *event = events->pdata[i];

        if (event->kind == (came_back ? EVENT_RETURNED : EVENT_ENDED) || event->answer.len > 0 ||
            transport_is_given(event->transport))
            return true;
    }
    return outcome == FULL_PENDING;
}

/* The lab gave up on it, as its mail cannot be read. */
static bool is_set_aside(const struct full_row *row, const GPtrArray *events)
{
    const struct full_event *last = events->len ? events->pdata[events->len - 1] : NULL;

    return row->outcome == FULL_PENDING && last && last->kind == EVENT_ENDED &&
           last->result == SMTP_OUR_FAULT && last->last_try;
}

static void check_full_trial(const cursor_t *at, G_GNUC_UNUSED evidence_reader_t *reader)
{
    txn_t *txn = at->txn;
    struct trial trial;
    struct full_row row;

    if (!trial_at(at, TRACK_FULL, &trial))
        return;

    full_row_get(txn, trial, &row);
    struct key due = full_due_key(trial, &row);
    g_autoptr(GBytes) header = mail_header(txn, trial.mail);
    g_autoptr(GPtrArray) events = journal_read(txn, &row, span_of_bytes(header));

    if (!has_evidence(row.outcome, events))
        txn_damaged(txn, "a full trial of mail %u has an outcome without evidence", trial.mail);
    if ((row.outcome == FULL_PENDING) != table_has(txn, TABLE_FULL_DUE, due) &&
        !is_set_aside(&row, events))
        txn_damaged(txn, "a full trial of mail %u must be either settled or due", trial.mail);
}

static void check_full_due(const cursor_t *at, G_GNUC_UNUSED evidence_reader_t *reader)
{
    struct trial trial;
    struct full_row row;

    if (!trial_at(at, TRACK_FULL, &trial))
        return;

    full_row_get(at->txn, trial, &row);
    struct key due = full_due_key(trial, &row);
    if (!span_equal(at->key, key_span(&due)))
        txn_damaged(at->txn, "the index of due work is wrong about mail %u", trial.mail);
}

static void check_stray(const cursor_t *at, G_GNUC_UNUSED evidence_reader_t *reader)
{
    uint32_t run = key_read(at->key, 0, sizeof run);

    g_free(stray_get(at->txn, run, key_read(at->key, sizeof run, sizeof(uint64_t))));
}

static void check_partial_trial(const cursor_t *at, evidence_reader_t *reader)
{
    struct trial trial;
    struct partial_row row;

    if (!trial_at(at, TRACK_PARTIAL, &trial))
        return;

    partial_row_get(at->txn, trial, &row);
    const struct evidence *evidence = evidence_read(reader, at->txn, trial.mail, &row);
    const struct lookup *deciding = evidence_deciding(evidence);
    bool listed = deciding && deciding->round == 0 && deciding->finding.answer == ANSWER_LISTED;

    if (listed != (row.outcome == PARTIAL_LISTED))
        txn_damaged(at->txn, "a partial trial of mail %u disagrees with its lookups", trial.mail);
}

/* NULL for a table whose records are checked through those that refer to them. */
static invariant_fn *const invariants[TABLE_COUNT] = {
    [TABLE_LABELS] = check_mail,
    [TABLE_DIGESTS] = check_digest,
    [TABLE_HISTORY] = check_history,
    [TABLE_LIVE] = check_live_place,
    [TABLE_FULL_RESULTS] = check_full_trial,
    [TABLE_FULL_DUE] = check_full_due,
    [TABLE_FULL_STRAYS] = check_stray,
    [TABLE_PARTIAL_RESULTS] = check_partial_trial,
};

/* Checks what is not about one record: sizes of tables, and the few runs and rulings. */
static void invariants_of_store(txn_t *txn)
{
    uint8_t secret[ID_SECRET_SIZE];
    uint64_t mails = mail_last(txn);

    if (table_size(txn, TABLE_MAILS) != mails || table_size(txn, TABLE_DIGESTS) != mails)
        txn_damaged(txn, "labels, records and digests are not of the same number of mails");
    if (table_size(txn, TABLE_FULL_EVENTS) !=
        table_last_number(txn, TABLE_FULL_EVENTS, ALL_KEYS, sizeof(uint64_t)))
        txn_damaged(txn, "the full track's events have a gap");

    /* To read these is to check them. */
    journal_secret(txn, secret);
    g_ptr_array_unref(run_list(txn));
    g_ptr_array_unref(outages_all(txn));
    g_ptr_array_unref(withdrawals_all(txn));
    g_ptr_array_unref(disputes_all(txn));
    g_ptr_array_unref(closings_all(txn));
}

enum {
    SLICE = 2000,
    FAULTS_SHOWN = 20
};

struct walk {
    store_t *store;
    evidence_reader_t *reader;
    struct progress progress;
    uint64_t done, total;
    struct verified result;
};

static bool note_fault(struct walk *walk, const txn_t *txn)
{
    g_autoptr(GError) fault = NULL;

    if (txn_check(txn, &fault))
        return false;
    if (++walk->result.faults <= FAULTS_SHOWN)
        log_note("%s", fault->message);
    return true;
}

/* Checks records from *next, and moves that on. A fault ends the slice, as it ends the
 * transaction's use. False if there is nothing more to read. */
static bool walk_slice(struct walk *walk, enum table table, struct key *next)
{
    g_autoptr(txn_t) txn = store_read(walk->store);
    g_auto(cursor_t) at = cursor_open(txn, table, ALL_KEYS);
    unsigned count = 0;

    for (bool more = cursor_seek(&at, *next); more; more = cursor_next(&at)) {
        if (at.key.len >= sizeof next->bytes || at.key.len == 0 ||
            memcmp(at.key.data, next->bytes, MIN(at.key.len, next->len)) < 0) {
            txn_damaged(txn, "a table's keys are out of shape or order");
            break;
        }
        *next = key_plus(key_bytes(at.key), 0, 1);
        if (invariants[table])
            invariants[table](&at, walk->reader);
        walk->done++;
        progress_show(&walk->progress, walk->done, MIN(walk->done, walk->total), walk->total);
        if (note_fault(walk, txn) || ++count == SLICE)
            return true;
    }
    note_fault(walk, txn);
    return false;
}

static void check_whole(struct walk *walk)
{
    g_autoptr(txn_t) txn = store_read(walk->store);

    walk->result.mails = table_size(txn, TABLE_LABELS);
    walk->result.full_trials = table_size(txn, TABLE_FULL_RESULTS);
    walk->result.partial_trials = table_size(txn, TABLE_PARTIAL_RESULTS);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        walk->total += table_size(txn, table);
    invariants_of_store(txn);
    note_fault(walk, txn);
}

struct verified store_verify(store_t *store)
{
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    struct walk walk = { store, reader, .progress = progress_start("verifying", "records") };

    check_whole(&walk);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        struct key next = { 0 };

        while (walk_slice(&walk, table, &next))
            ;
    }
    progress_clear();
    return walk.result;
}
