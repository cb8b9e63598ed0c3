/* health.c - checks of test points, and the stretches that they make void. */
#include "store/trials/partial.h"

#include "store/lmdb/table.h"
#include "store/trials/evidence.h"

static struct key numbered(uint32_t run, uint16_t product, uint32_t number)
{
    struct key key = key_product(run, product);

    key_add_number(&key, number, sizeof number);
    return key;
}

static uint32_t number_at(const cursor_t *cursor)
{
    return (uint32_t)key_read(cursor->key, KEY_PRODUCT_SIZE, sizeof(uint32_t));
}

static enum cause cause_at(const cursor_t *cursor)
{
    uint64_t cause = key_read(cursor->value, 0, 1);

    if (cause < CAUSE_COUNT)
        return (enum cause)cause;
    txn_damaged(cursor->txn, "a void stretch has an unknown cause");
    return CAUSE_NONE;
}

uint32_t health_last(txn_t *txn, uint32_t run, uint16_t product)
{
    struct key prefix = key_product(run, product);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_PARTIAL_HEALTH, &prefix);

    return cursor_previous(&cursor) ? number_at(&cursor) : 0;
}

bool health_get(txn_t *txn, uint32_t run, uint16_t product, uint32_t number,
                struct health_check *check)
{
    struct key key = numbered(run, product, number);
    struct unpack in = { 0 };

    if (!table_get(txn, TABLE_PARTIAL_HEALTH, &key, &in.rest))
        return false;
    check->number = number;
    check->at = unpack_int(&in);
    check->health = (enum cause)unpack_uint(&in);
    for (int i = 0; i < TEST_POINT_COUNT; i++)
        unpack_lookup(&in, &check->points[i], check->at);
    check->concludes = unpack_uint(&in) != 0;
    for (int i = 0; i < TEST_POINT_COUNT; i++)
        unpack_lookup_annex(&in, &check->points[i]);
    check->target = unpack_uint(&in);
    if (!in.damaged && check->health < CAUSE_COUNT)
        return true;
    txn_damaged(txn, "check %u of a product's test points is unreadable", number);
    return false;
}

void health_put(txn_t *txn, uint32_t run, uint16_t product, const struct health_check *check)
{
    struct key key = numbered(run, product, check->number);
    g_autoptr(GString) record = g_string_new(NULL);

    pack_int(record, check->at);
    pack_uint(record, check->health);
    for (int i = 0; i < TEST_POINT_COUNT; i++)
        pack_lookup(record, &check->points[i], check->at);
    pack_uint(record, check->concludes);
    for (int i = 0; i < TEST_POINT_COUNT; i++)
        pack_lookup_annex(record, &check->points[i]);
    pack_uint(record, check->target);
    table_put(txn, TABLE_PARTIAL_HEALTH, &key, span_of_string(record));
}

GArray *void_stretches(txn_t *txn, uint32_t run, uint16_t product)
{
    GArray *stretches = g_array_new(false, false, sizeof(struct void_stretch));
    struct key prefix = key_product(run, product);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_PARTIAL_VOID, &prefix);

    while (cursor_next(&cursor)) {
        struct void_stretch stretch = { number_at(&cursor), cause_at(&cursor) };

        g_array_append_val(stretches, stretch);
    }
    return stretches;
}

enum cause stretches_cause(txn_t *txn, uint32_t run, uint16_t product, struct stretches range)
{
    struct key prefix = key_product(run, product);
    struct key first = numbered(run, product, range.first);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_PARTIAL_VOID, &prefix);

    if (!cursor_seek(&cursor, &first) || number_at(&cursor) > range.last)
        return CAUSE_NONE;
    return cause_at(&cursor);
}

void stretches_make_void(txn_t *txn, uint32_t run, uint16_t product, struct stretches range,
                         enum cause cause)
{
    uint8_t value = (uint8_t)cause;

    for (uint32_t number = range.first; number <= range.last; number++) {
        struct key key = numbered(run, product, number);

        table_put(txn, TABLE_PARTIAL_VOID, &key, ROW_SPAN(&value));
    }
}

void stretches_make_all_sound(txn_t *txn, uint32_t run, uint16_t product)
{
    struct key prefix = key_product(run, product);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_PARTIAL_VOID, &prefix);

    while (cursor_next(&cursor))
        cursor_delete(&cursor);
}
