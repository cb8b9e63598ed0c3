/* health.c - checks of test points, and the stretches that they make void. */
#include "store/trials/partial.h"

#include "store/fields.h"
#include "store/trials/evidence.h"

static struct key numbered(uint32_t run, uint16_t product, uint32_t number)
{
    return key_plus(key_product(run, product), number, sizeof number);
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
    return table_last_number(txn, TABLE_PARTIAL_HEALTH, key_product(run, product),
                             sizeof(uint32_t));
}

static void check_fields(coder_t *coder, void *record)
{
    struct health_check *check = record;

    CODE(coder, int, check->at);
    CODE(coder, uint, check->health);
    for (int i = 0; i < TEST_POINT_COUNT; i++)
        code_lookup(coder, &check->points[i], check->at);
    CODE(coder, uint, check->concludes);
    for (int i = 0; i < TEST_POINT_COUNT; i++)
        code_lookup_annex(coder, &check->points[i]);
    CODE(coder, uint, check->target);
    coder->in.damaged |= check->health >= CAUSE_COUNT;
}

bool health_get(txn_t *txn, uint32_t run, uint16_t product, uint32_t number,
                struct health_check *check)
{
    struct span record;

    if (!table_get(txn, TABLE_PARTIAL_HEALTH, numbered(run, product, number), &record))
        return false;
    if (!fields_unpack(check_fields, check, record)) {
        txn_damaged(txn, "check %u of a product's test points is unreadable", number);
        *check = (struct health_check){ 0 };
        return false;
    }
    check->number = number;
    return true;
}

void health_put(txn_t *txn, uint32_t run, uint16_t product, const struct health_check *check)
{
    fields_put(txn, TABLE_PARTIAL_HEALTH, numbered(run, product, check->number), check_fields,
               check);
}

GArray *void_stretches(txn_t *txn, uint32_t run, uint16_t product)
{
    GArray *stretches = g_array_new(false, false, sizeof(struct void_stretch));
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_PARTIAL_VOID, key_product(run, product));

    while (cursor_next(&cursor)) {
        struct void_stretch stretch = { number_at(&cursor), cause_at(&cursor) };

        g_array_append_val(stretches, stretch);
    }
    return stretches;
}

enum cause stretches_cause(txn_t *txn, uint32_t run, uint16_t product, struct stretches range)
{
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_PARTIAL_VOID, key_product(run, product));

    if (!cursor_seek(&cursor, numbered(run, product, range.first)) ||
        number_at(&cursor) > range.last)
        return CAUSE_NONE;
    return cause_at(&cursor);
}

void stretches_make_void(txn_t *txn, uint32_t run, uint16_t product, struct stretches range,
                         enum cause cause)
{
    uint8_t value = (uint8_t)cause;

    for (uint32_t number = range.first; number <= range.last; number++)
        table_put(txn, TABLE_PARTIAL_VOID, numbered(run, product, number), ROW_SPAN(&value));
}

void stretches_make_all_sound(txn_t *txn, uint32_t run, uint16_t product)
{
    table_clear(txn, TABLE_PARTIAL_VOID, key_product(run, product));
}
