/* test_store.c - what goes into the store comes out again. */
#include "../lib/scratch.h"
#include "../lib/unit.h"

#include "store/lmdb/table.h"
#include "store/mail/damage.h"
#include "store/mail/feed.h"
#include "store/mail/mail.h"
#include "store/names.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static mail_id add(txn_t *txn, uint16_t feed, struct span content)
{
    struct mail_record record = { .source = "s", .sender = "", .recipient = "r" };
    g_autoptr(GBytes) compressed = mail_compress(content, &record);

    return mail_add(txn, &(struct mail_row){ .feed = feed }, &record, compressed);
}

TEST(mail_of_any_size_keeps_its_bytes_and_its_header)
{
    g_auto(scratch_t) lab = scratch_new();
    g_autoptr(txn_t) txn = store_write(lab.store);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (size_t size = 1; size < 400000; size += 1 + size / 3) {
        g_autoptr(GString) mail = g_string_new("A: ");

        while (mail->len < size / 2)
            g_string_append_c(mail, (char)g_rand_int_range(random, ' ', 256));
        size_t header_len = g_string_append(mail, size % 2 ? "\r\n\r\n" : "\n\n")->len;
        while (mail->len < size)
            g_string_append_c(mail, (char)g_rand_int(random));

        mail_id id = add(txn, 1, span_of_string(mail));
        g_autoptr(GBytes) content = mail_content(txn, id);
        g_autoptr(GBytes) header = mail_header(txn, id);
        assert_true(span_equal(span_of_bytes(content), span_of_string(mail)));
        assert_true(span_equal(span_of_bytes(header), (struct span){ mail->str, header_len }));
    }
    assert_true(txn_finish(txn, NULL));
}

TEST(the_same_bytes_are_kept_once_and_found_by_feed)
{
    g_auto(scratch_t) lab = scratch_new();
    g_autoptr(txn_t) txn = store_write(lab.store);
    mail_id first = add(txn, 1, span_of("A: b\n")), second = add(txn, 2, span_of("A: b\n"));
    struct mail_record record = mail_record_get(txn, second);

    assert_int_equal(record.body, first);
    assert_int_equal(table_size(txn, TABLE_BODIES), 1);
    assert_int_equal(mail_find(txn, 2, record.digest), second);
    assert_int_equal(mail_find(txn, 3, record.digest), 0);
}

TEST(a_transaction_keeps_its_first_error_and_stores_nothing)
{
    g_auto(scratch_t) lab = scratch_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(txn_t) txn = store_write(lab.store);

    add(txn, 1, span_of("A: b\n"));
    mail_row_get(txn, 7);
    mail_row_get(txn, 8);
    assert_false(txn_finish(txn, &error));
    assert_string_equal(error->message, "the store is damaged: mail 7 has no label row");

    g_autoptr(txn_t) later = store_read(lab.store);
    assert_int_equal(mail_last(later), 0);
}

TEST(a_cursor_stays_inside_its_prefix_both_ways)
{
    static const uint16_t keys[] = { 0x00ff, 0x0100, 0x01ff, 0x0200, 0xff00, 0xffff };
    static const uint8_t rows[][3] = { { 0x01, 1, 2 }, { 0xff, 4, 2 }, { 0x03, 0, 0 } };
    g_auto(scratch_t) lab = scratch_new();
    g_autoptr(txn_t) txn = store_write(lab.store);

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        struct key key = key_number(keys[i], 2);

        table_append(txn, TABLE_HELD, key, span_of(""));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct key prefix = key_number(rows[i][0], 1);
        g_auto(cursor_t) up = cursor_open(txn, TABLE_HELD, prefix);
        g_auto(cursor_t) down = cursor_open(txn, TABLE_HELD, prefix);
        size_t first = rows[i][1], count = rows[i][2];

        for (size_t step = 0; step < count; step++) {
            assert_true(cursor_next(&up) && cursor_previous(&down));
            assert_int_equal(key_read(up.key, 0, 2), keys[first + step]);
            assert_int_equal(key_read(down.key, 0, 2), keys[first + count - 1 - step]);
        }
        assert_false(cursor_next(&up) || cursor_previous(&down));
    }
}

TEST(the_thousandth_product_is_refused)
{
    g_auto(scratch_t) lab = scratch_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(txn_t) txn = store_write(lab.store);

    for (unsigned number = 1; number <= MAX_PRODUCTS; number++) {
        g_autofree char *name = g_strdup_printf("p%u", number);

        assert_int_equal(name_register(txn, NAME_PRODUCT, name), number);
    }
    assert_int_equal(name_register(txn, NAME_PRODUCT, "P7"), 7);
    name_register(txn, NAME_PRODUCT, "one more");
    assert_false(txn_finish(txn, &error));
    assert_string_equal(error->message, "a lab holds at most 999 products");
}

TEST(a_feeds_flow_forgets_what_is_older_than_an_hour)
{
    g_auto(scratch_t) lab = scratch_new();
    g_autoptr(txn_t) txn = store_write(lab.store);

    flow_count(txn, 1, DAY);
    flow_count(txn, 1, DAY + 30 * MINUTE);
    assert_int_equal(flow_get(txn, 1, DAY + 59 * MINUTE).last_hour, 2);
    assert_int_equal(flow_get(txn, 1, DAY + HOUR).last_hour, 1);
    flow_count(txn, 1, 3 * DAY);
    assert_int_equal(flow_get(txn, 1, 3 * DAY).last_hour, 1);
    assert_int_equal(flow_get(txn, 1, 3 * DAY).total, 3);
}

TEST(damage_can_be_taken_away_and_the_transaction_goes_on)
{
    g_auto(scratch_t) lab = scratch_new();
    g_autoptr(txn_t) txn = store_write(lab.store);

    assert_null(txn_take_damage(txn));
    mail_row_get(txn, 7);

    g_autofree char *what = txn_take_damage(txn);
    damage_note(txn, 7, what);
    damage_note(txn, 7, "found again");
    assert_true(txn_finish(txn, NULL));

    g_autoptr(txn_t) later = store_read(lab.store);
    g_autoptr(GArray) list = damage_list(later);
    assert_int_equal(list->len, 1);
    assert_string_equal(g_array_index(list, struct damage, 0).what, "mail 7 has no label row");
}

TEST(a_reader_finds_keys_in_any_order)
{
    g_auto(scratch_t) lab = scratch_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(txn_t) writer = store_write(lab.store);
    struct span value;

    for (uint32_t number = 100; number < 9000; number += 3) {
        struct key key = key_number(number, sizeof number);

        table_append(writer, TABLE_HELD, key, ROW_SPAN(&number));
    }
    assert_true(txn_finish(writer, NULL));

    g_autoptr(txn_t) txn = store_read(lab.store);
    for (uint32_t i = 0, number = 0; i < 100000; i++) {
        number = i % 50 ? number + g_rand_int_range(random, -4, 7) : g_rand_int(random) % 9100;
        struct key key = key_number(number, sizeof number);
        bool exists = number >= 100 && number < 9000 && number % 3 == 1;

        assert_int_equal(table_get(txn, TABLE_HELD, key, &value), exists);
        assert_true(!exists || span_equal(value, ROW_SPAN(&number)));
    }
}

/* Says on the pipe when it has the lock, and writes until another's mark turns up. */
static bool write_until_marked(const char *folder, int pipe)
{
    g_autoptr(store_t) store = store_open(folder, STORE_WRITE, NULL);
    g_autoptr(txn_t) txn = store_write(store);
    uint64_t turns = 0;

    for (close(pipe); meta_get(txn, "mark") == 0 && turns < 1000; turns += txn_yield(txn))
        meta_put(txn, "turns", turns);
    return txn_finish(txn, NULL) && turns < 1000;
}

TEST(long_work_lets_a_waiting_writer_go_first)
{
    g_auto(scratch_t) lab = scratch_new();
    int ends[2], status;

    g_clear_pointer(&lab.store, store_close);
    assert_int_equal(pipe(ends), 0);
    if (fork() == 0)
        _exit(!write_until_marked(lab.folder, ends[1]));
    close(ends[1]);
    assert_int_equal(read(ends[0], &status, 1), 0);
    close(ends[0]);

    lab.store = store_open(lab.folder, STORE_WRITE, NULL);
    g_autoptr(txn_t) txn = store_write(lab.store);
    meta_put(txn, "mark", 1);
    assert_true(txn_finish(txn, NULL));
    assert_true(wait(&status) > 0 && status == 0);
}

/* Whether a store can be written beside half a gigabyte of other memory, or else says why not. */
static bool copes_with(const char *folder, rlim_t room, bool opens)
{
    g_autofree char *pages = NULL;
    g_autoptr(GError) error = NULL;

    g_file_get_contents("/proc/self/statm", &pages, NULL, NULL);
    rlim_t limit = g_ascii_strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + room;
    setrlimit(RLIMIT_AS, &(struct rlimit){ limit, limit });

    store_t *store = store_open(folder, STORE_WRITE, &error);
    if (!opens)
        return !store && strstr(error->message, "ulimit -v");
    txn_t *txn = store_write(store);
    add(txn, 1, span_of("A: b\n"));
    return txn_finish(txn, NULL) &&
           mmap(NULL, 1 << 29, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

TEST(the_map_leaves_address_space_for_the_work)
{
    static const rlim_t megabytes[] = { 100, 1100, 4200, 16500 };
    g_auto(scratch_t) lab = scratch_new();
    int status;

    g_clear_pointer(&lab.store, store_close);
    for (size_t i = 0; i < G_N_ELEMENTS(megabytes); i++) {
        if (fork() == 0)
            _exit(!copes_with(lab.folder, megabytes[i] << 20, i > 0));
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
}

/* Writes, deletes and reads at random, and returns all that it saw. */
static char *play(store_t *store, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(txn_t) txn = store_write(store);
    GString *seen = g_string_new(NULL);

    for (uint32_t step = 0; step < 600; step++) {
        struct key prefix = key_number(g_rand_int_range(random, 252, 256), 1), key = prefix;
        bool (*move)(cursor_t *) = g_rand_boolean(random) ? cursor_next : cursor_previous;
        struct span value;

        key = key_plus(key, g_rand_int_range(random, 0, 8), g_rand_int_range(random, 0, 3));
        if (g_rand_boolean(random))
            table_put(txn, TABLE_LINKS, key, (struct span){ (const char *)&step, step % 5 });
        else if (step % 3 == 0)
            table_delete(txn, TABLE_LINKS, key);
        g_string_append_printf(seen, "\n%d %d:", table_get(txn, TABLE_LINKS, key, &value),
                               (int)table_size(txn, TABLE_LINKS));

        g_auto(cursor_t) cursor = cursor_open(txn, TABLE_LINKS, step % 4 ? prefix : ALL_KEYS);

        while (move(&cursor)) {
            g_string_append_printf(seen, " %x=%x",
                                   (unsigned)key_read(cursor.key, 0, cursor.key.len),
                                   (unsigned)key_read(cursor.value, 0, cursor.value.len));
            if (move == cursor_next && g_rand_int_range(random, 0, 50) == 0)
                cursor_delete(&cursor);
        }
    }
    assert_true(txn_finish(txn, NULL));
    return g_string_free(seen, FALSE);
}

TEST(a_dry_run_reads_what_a_real_one_would_and_leaves_no_trace)
{
    g_auto(scratch_t) lab = scratch_new();

    for (guint32 seed = 1; seed <= 5; seed++) {
        store_close(lab.store);
        lab.store = store_open(lab.folder, STORE_READ, NULL);
        store_begin_dry_run(lab.store);
        g_autofree char *dry = play(lab.store, seed);

        store_close(lab.store);
        lab.store = store_open(lab.folder, STORE_WRITE, NULL);
        g_autofree char *real = play(lab.store, seed);

        assert_string_equal(dry, real);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mail_of_any_size_keeps_its_bytes_and_its_header),
        cmocka_unit_test(the_same_bytes_are_kept_once_and_found_by_feed),
        cmocka_unit_test(a_transaction_keeps_its_first_error_and_stores_nothing),
        cmocka_unit_test(a_cursor_stays_inside_its_prefix_both_ways),
        cmocka_unit_test(the_thousandth_product_is_refused),
        cmocka_unit_test(a_feeds_flow_forgets_what_is_older_than_an_hour),
        cmocka_unit_test(damage_can_be_taken_away_and_the_transaction_goes_on),
        cmocka_unit_test(a_reader_finds_keys_in_any_order),
        cmocka_unit_test(a_dry_run_reads_what_a_real_one_would_and_leaves_no_trace),
        cmocka_unit_test(long_work_lets_a_waiting_writer_go_first),
        cmocka_unit_test(the_map_leaves_address_space_for_the_work),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
