/* rows.c - a lab of many settled trials, and the bare cursor scan to which report is compared.
 *
 * usage: rows fill LAB MAILS PRODUCTS | rows scan LAB */
#include "base/category.h"
#include "base/shuffle.h"
#include "store/env.h"
#include "store/full.h"
#include "store/names.h"
#include "store/run.h"

#include <stdio.h>

#define START (20454 * DAY)

enum {
    BATCH = 50000,
    HAM_ONE_IN = 10,
    WRONG_ONE_IN = 500
};

static void add_mail(txn_t *txn, mail_id mail, mail_id count)
{
    g_autofree char *text = g_strdup_printf("Subject: %u\r\n\r\n", mail);
    struct mail_record record = { .source = "bench", .sender = "", .recipient = "" };
    g_autoptr(GBytes) compressed = mail_compress(span_of(text), &record);
    bool is_ham = mail % HAM_ONE_IN == 0;
    struct mail_row row = { .arrived = START + 16 * DAY / count * mail,
                            .sender = 1 + scramble(1, mail % 50000),
                            .feed = name_register(txn, NAME_FEED, is_ham ? "ham" : "traps"),
                            .categories = category_bit(is_ham ? CATEGORY_HAM : CATEGORY_SPAM),
                            .source = LABEL_FEED };

    mail_add(txn, &row, &record, compressed);
}

static void add_result(txn_t *txn, struct trial trial)
{
    uint64_t lot = scramble(trial.product, trial.mail);
    bool is_marked = (trial.mail % HAM_ONE_IN != 0) != (lot % WRONG_ONE_IN == 0);
    struct full_row row = { .started = START + trial.mail * SECOND,
                            .delay = (usec_t)(lot >> 42),
                            .outcome = is_marked ? FULL_MARKED : FULL_PASSED,
                            .flags = FULL_HAS_DELAY };

    full_row_put(txn, trial, &row, &row);
}

static void add_run(txn_t *txn, mail_id mails, unsigned products)
{
    g_autoptr(run_t) run = run_new(txn, RUN_DEFAULT);

    for (unsigned feed = 0; feed <= name_count(txn, NAME_FEED); feed++)
        g_array_append_val(run->last_mail, mails);
    run_put(txn, run);
    for (unsigned number = 1; number <= products; number++) {
        g_autofree char *name = g_strdup_printf("null%u", number);
        g_autoptr(entry_t) entry =
            entry_new(run->number, TRACK_FULL, name_register(txn, NAME_PRODUCT, name), name);
        struct mail_range all = { 1, mails };

        g_array_append_val(entry->ranges, all);
        entry_put(txn, entry);
    }
}

/* Pass 0 adds the mail, and each further one a product's results. */
static bool fill(store_t *store, mail_id mails, unsigned products, GError **error)
{
    for (unsigned pass = 0; pass <= products; pass++) {
        for (mail_id first = 1; first <= mails; first += BATCH) {
            g_autoptr(txn_t) txn = store_write(store);

            if (pass == 1 && first == 1)
                add_run(txn, mails, products);
            for (mail_id mail = first; mail <= mails && mail < first + BATCH; mail++) {
                if (pass == 0)
                    add_mail(txn, mail, mails);
                else
                    add_result(txn, (struct trial){ 1, pass, mail });
            }
            if (!txn_finish(txn, error))
                return false;
        }
    }
    return true;
}

static bool scan(store_t *store, GError **error)
{
    g_autoptr(txn_t) txn = store_read(store);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_FULL_RESULTS, NULL);
    uint64_t rows = 0, sum = 0;

    for (MDB_val key, row; mdb_cursor_get(cursor.mdb, &key, &row, MDB_NEXT) == 0; rows++)
        sum += ((const uint8_t *)row.mv_data)[offsetof(struct full_row, outcome)];
    printf("%" G_GUINT64_FORMAT " rows, sum %" G_GUINT64_FORMAT "\n", rows, sum);
    return txn_check(txn, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    bool fills = argc == 5 && g_str_equal(argv[1], "fill");

    if (!fills && !(argc == 3 && g_str_equal(argv[1], "scan"))) {
        fputs("usage: rows fill LAB MAILS PRODUCTS | rows scan LAB\n", stderr);
        return ERROR_USAGE;
    }
    g_autoptr(store_t) store = store_open(argv[2], fills ? STORE_WRITE : STORE_READ, &error);
    if (store && (fills ? fill(store, g_ascii_strtoull(argv[3], NULL, 10),
                               g_ascii_strtoull(argv[4], NULL, 10), &error)
                        : scan(store, &error)))
        return 0;
    fprintf(stderr, "rows: %s\n", error->message);
    return ERROR_FAILED;
}
