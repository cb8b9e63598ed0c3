/* rows.c - a lab of many settled trials, and the bare cursor scan to which report is compared.
 *
 * usage: rows mail|verdicts|advice LAB MAILS | rows scan|controls LAB */
#include "base/category.h"
#include "base/shuffle.h"
#include "conf/settings.h"
#include "mail/copy/edits.h"
#include "mail/summary.h"
#include "score/assessment.h"
#include "store/lmdb/env.h"
#include "store/mail/catalogue.h"
#include "store/names.h"
#include "store/trials/evidence.h"
#include "store/trials/full.h"
#include "store/trials/journal.h"
#include "store/trials/rule_hits.h"
#include "store/trials/run.h"
#include "store/trials/status.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#define START (20454 * DAY)

enum {
    BATCH = 50000,
    HAM_ONE_IN = 10,
    OWN_FIELDS = 10,
    WRONG_ONE_IN = 500
};

/* With as many fields as real mail has, since the controls read a sample of the headers. */
static char *text_of(mail_id mail)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "From: a@sender%u.example\r\nSubject: Number %u\r\n", mail % 50000, mail);
    for (int field = 0; field < OWN_FIELDS; field++)
        g_string_append_printf(text, "X-Field-%d: v=1; id=%u\r\n", field, mail);
    return g_string_free(g_string_append(text, "\r\n"), FALSE);
}

static void add_copy(txn_t *txn, mail_id mail)
{
    g_autoptr(GArray) edits = edit_list_new();
    g_autoptr(GString) record = g_string_new(NULL);

    pack_copy_plan(record, &(struct copy_plan){ .edits = edits });
    copy_record_put(txn, 1, mail, span_of_string(record));
}

static void add_mail(txn_t *txn, mail_id mail, mail_id count)
{
    g_autofree char *text = text_of(mail);
    struct mail_record record = { .source = "bench", .sender = "", .recipient = "" };
    g_autoptr(GBytes) compressed = mail_compress(span_of(text), &record);
    bool is_ham = mail % HAM_ONE_IN == 0;
    struct mail_row row = { .arrived = START + 16 * DAY / count * mail,
                            .sender = 1 + scramble(1, mail % 50000),
                            .feed = name_register(txn, NAME_FEED, is_ham ? "ham" : "traps"),
                            .categories = category_bit(is_ham ? CATEGORY_HAM : CATEGORY_SPAM),
                            .source = LABEL_FEED };

    g_autoptr(GString) summary = g_string_new(NULL);

    row.campaign = mail;
    mail_add(txn, &row, &record, compressed);
    add_copy(txn, mail);
    summary_pack(summary, span_of(text), NULL);
    summary_put(txn, mail, span_of_string(summary));
    catalogue_set_last(txn, mail);
}

static void add_verdict(txn_t *txn, struct trial trial)
{
    uint64_t lot = scramble(trial.product, trial.mail);
    bool is_marked = (trial.mail % HAM_ONE_IN != 0) != (lot % WRONG_ONE_IN == 0);
    struct full_row row = { .started = START + trial.mail * SECOND,
                            .delay = (usec_t)(lot >> 42),
                            .outcome = is_marked ? FULL_MARKED : FULL_PASSED,
                            .flags = FULL_HAS_DELAY };

    full_row_put(txn, trial, &row, &row);
}

static void add_run(txn_t *txn, mail_id mails)
{
    g_autoptr(run_t) run = run_new(txn, RUN_DEFAULT);

    for (unsigned feed = 0; feed <= name_count(txn, NAME_FEED); feed++)
        g_array_append_val(run->last_mail, mails);
    run_put(txn, run);
}

static bool fill_mail(store_t *store, mail_id mails, GError **error)
{
    for (mail_id first = 1; first <= mails; first += BATCH) {
        g_autoptr(txn_t) txn = store_write(store);

        for (mail_id mail = first; mail <= mails && mail < first + BATCH; mail++)
            add_mail(txn, mail, mails);
        if (!txn_finish(txn, error))
            return false;
    }
    return true;
}

/* Some 25 of 400 rules hit each mail, as with rspamd. Those with low numbers hit most, and those
 * with high points lean to spam. */
static void add_rules(txn_t *txn, struct trial trial)
{
    g_autoptr(GString) packed = g_string_new(NULL);
    struct full_row row = { .flags = FULL_HAS_SCORE };
    bool is_ham = trial.mail % HAM_ONE_IN == 0;

    for (unsigned rule = 0; rule < 400; rule++) {
        double points = rule % 8 * 0.125;
        char name[32];

        if (scramble(trial.mail, rule) % (rule / 7 + 2) != 0 ||
            (is_ham && scramble(rule, trial.mail) % 8 < rule % 8))
            continue;
        g_snprintf(name, sizeof name, "SOME_RULE_NUMBER_%u", rule);
        rule_hit_pack(packed, (struct rule_hit){ span_of(name), .points = points });
        row.score += points;
    }
    row.outcome = row.score >= 7 ? FULL_MARKED : FULL_PASSED;
    full_row_put(txn, trial, &row, &row);
    rule_hits_put(txn, trial, &(struct rule_hits){ 7, span_of_string(packed) });
}

/* Lists with higher numbers list more spam, and more ham. */
static void add_listing(partial_batch_t *batch, struct trial trial)
{
    static const char listed[] =
        "\0\0\x81\x80\0\1\0\1\0\0\0\0\1x\0\0\1\0\1\xc0\x0c\0\1\0\1\0\0\0\0\0\4\x7f\0\0\2";
    unsigned percent = trial.mail % HAM_ONE_IN == 0 ? trial.product / 2 : 20 + 3 * trial.product;
    bool is_listed = scramble(trial.product, trial.mail) % 100 < percent;
    char address[sizeof "10.255.255.255"];
    struct lookup lookup = { address, .reply.bytes = { listed, sizeof listed - 1 } };
    struct partial_row row = { .score = NAN,
                               .items = 1,
                               .outcome = is_listed ? PARTIAL_LISTED : PARTIAL_CLEAR };

    /* The mail of one address is one cause, which a fit cannot split. */
    g_snprintf(address, sizeof address, "10.%u.%u.%u", trial.mail >> 16 & 255,
               trial.mail >> 8 & 255, trial.mail & 255);
    partial_batch_add(batch, trial.mail, &row,
                      &(struct evidence){ .count = is_listed, .lookups = &lookup });
}

typedef void add_full_fn(txn_t *txn, struct trial trial);

/* The note of judging keeps a report from judging the rows again, by evidence that they lack. */
static void add_batch(txn_t *txn, const struct product *product, add_full_fn *add_full,
                      mail_id first, mail_id last)
{
    uint16_t number = name_register(txn, NAME_PRODUCT, product->name);
    g_autoptr(entry_t) entry = entry_new(1, product->track, number, product->name);

    g_array_append_vals(entry->ranges, &(struct mail_range){ 1, last }, 1);
    entry_put(txn, entry);
    judging_note(txn, 1, number, product->fingerprint);
    for (mail_id mail = first; mail <= last;) {
        g_autoptr(partial_batch_t) batch = partial_batch_new(1, number);

        for (mail_id end = MIN(mail + 99, last); mail <= end; mail++) {
            if (product->full)
                add_full(txn, (struct trial){ 1, number, mail });
            else
                add_listing(batch, (struct trial){ 1, number, mail });
        }
        if (!product->full)
            partial_batch_write(txn, batch);
    }
}

/* For each product of the lab's settings. */
static bool fill_results(store_t *store, const char *lab, mail_id mails, add_full_fn *add_full,
                         GError **error)
{
    g_autoptr(settings_t) settings = settings_load(lab, error);

    if (!settings)
        return false;
    for (guint i = 0; i < settings->products->len; i++) {
        for (mail_id first = 1; first <= mails; first += BATCH) {
            g_autoptr(txn_t) txn = store_write(store);

            if (i == 0 && first == 1)
                add_run(txn, mails);
            add_batch(txn, settings->products->pdata[i], add_full, first,
                      MIN(first + BATCH - 1, mails));
            if (!txn_finish(txn, error))
                return false;
        }
    }
    return true;
}

static bool scan(store_t *store, GError **error)
{
    g_autoptr(txn_t) txn = store_read(store);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_FULL_RESULTS, ALL_KEYS);
    uint64_t rows = 0, sum = 0;

    for (MDB_val key, row; mdb_cursor_get(cursor.mdb, &key, &row, MDB_NEXT) == 0; rows++)
        sum += ((const uint8_t *)row.mv_data)[offsetof(struct full_row, outcome)];
    printf("%" G_GUINT64_FORMAT " rows, sum %" G_GUINT64_FORMAT "\n", rows, sum);
    return txn_check(txn, error);
}

/* Prints the seconds of CPU that the controls of report full take. */
static bool time_controls(store_t *store, const char *lab, GError **error)
{
    g_autoptr(settings_t) settings = settings_load(lab, error);
    g_autoptr(txn_t) txn = store_read(store);
    g_autoptr(scope_t) scope =
        settings ? scope_new(txn, settings, &(struct query){ .track = "full" }, error) : NULL;

    if (!scope)
        return false;

    g_autoptr(assessment_t) assessment = assessment_new(scope, scope->products, DEPTH_RANKS);
    clock_t start = clock();

    fairness_free(fairness_new(scope, assessment->products));
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return txn_check(txn, error);
}

static bool carry_out(const char *what, const char *lab, mail_id mails, GError **error)
{
    g_autoptr(store_t) store = store_open(lab, mails ? STORE_WRITE : STORE_READ, error);

    if (!store)
        return false;
    if (g_str_equal(what, "scan"))
        return scan(store, error);
    if (g_str_equal(what, "controls"))
        return time_controls(store, lab, error);
    if (!fill_mail(store, mails, error))
        return false;
    return g_str_equal(what, "mail") ||
           fill_results(store, lab, mails, g_str_equal(what, "advice") ? add_rules : add_verdict,
                        error);
}

int main(int argc, char **argv)
{
    static const char *const fills[] = { "mail", "verdicts", "advice", NULL }, *const reads[] = {
        "scan", "controls", NULL
    };
    g_autoptr(GError) error = NULL;
    mail_id mails = argc == 4 ? (mail_id)g_ascii_strtoull(argv[3], NULL, 10) : 0;

    if (argc != (mails ? 4 : 3) || !g_strv_contains(mails ? fills : reads, argv[1])) {
        fputs("usage: rows mail|verdicts|advice LAB MAILS | rows scan|controls LAB\n", stderr);
        return ERROR_USAGE;
    }
    if (carry_out(argv[1], argv[2], mails, &error))
        return 0;
    fprintf(stderr, "rows: %s\n", error->message);
    return ERROR_FAILED;
}
