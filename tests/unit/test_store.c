/* test_store.c - what goes into the store comes out again. */
#include "../lib/scratch.h"
#include "../lib/unit.h"

#include "store/flow.h"
#include "store/mail.h"
#include "store/names.h"
#include "store/table.h"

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

        table_append(txn, TABLE_HELD, &key, span_of(""));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct key prefix = key_number(rows[i][0], 1);
        g_auto(cursor_t) up = cursor_open(txn, TABLE_HELD, &prefix);
        g_auto(cursor_t) down = cursor_open(txn, TABLE_HELD, &prefix);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mail_of_any_size_keeps_its_bytes_and_its_header),
        cmocka_unit_test(the_same_bytes_are_kept_once_and_found_by_feed),
        cmocka_unit_test(a_transaction_keeps_its_first_error_and_stores_nothing),
        cmocka_unit_test(a_cursor_stays_inside_its_prefix_both_ways),
        cmocka_unit_test(the_thousandth_product_is_refused),
        cmocka_unit_test(a_feeds_flow_forgets_what_is_older_than_an_hour),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
