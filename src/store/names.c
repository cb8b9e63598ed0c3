/* names.c - feeds and products by number. Names ignore ASCII case, and keep their first spelling.
 */
#include "store/names.h"

#include "base/text.h"
#include "store/lmdb/env.h"

static const struct {
    enum table table;
    const char *word;
    unsigned limit;
} kinds[] = {
    [NAME_FEED] = { TABLE_FEEDS, "feed", MAX_FEEDS },
    [NAME_PRODUCT] = { TABLE_PRODUCTS, "product", MAX_PRODUCTS },
};

static const char *name_in(txn_t *txn, struct span record)
{
    struct unpack in = { .rest = record };
    const char *name = unpack_text(&in);

    if (!name)
        txn_damaged(txn, "the name of a feed or product is missing");
    return name ? name : "";
}

uint16_t name_find(txn_t *txn, enum name_kind kind, const char *name)
{
    g_auto(cursor_t) names = cursor_open(txn, kinds[kind].table, NULL);

    while (cursor_next(&names))
        if (g_ascii_strcasecmp(name_in(txn, names.value), name) == 0)
            return key_read(names.key, 0, sizeof(uint16_t));
    return 0;
}

uint16_t name_register(txn_t *txn, enum name_kind kind, const char *name)
{
    unsigned number = name_find(txn, kind, name);

    if (number)
        return number;
    number = name_count(txn, kind) + 1U;
    if (number > kinds[kind].limit && !txn->error)
        fail(&txn->error, "a lab holds at most %u %ss", kinds[kind].limit, kinds[kind].word);

    g_autoptr(GString) record = g_string_new(NULL);
    struct key key = key_number(number, sizeof(uint16_t));
    pack_text(record, name);
    table_append(txn, kinds[kind].table, &key, span_of_string(record));
    return number;
}

const char *name_of(txn_t *txn, enum name_kind kind, uint16_t number)
{
    struct key key = key_number(number, sizeof number);
    struct span record;

    table_get(txn, kinds[kind].table, &key, &record);
    return name_in(txn, record);
}

uint16_t name_count(txn_t *txn, enum name_kind kind)
{
    return table_size(txn, kinds[kind].table);
}

uint16_t name_choose(txn_t *txn, enum name_kind kind, const char *name, GError **error)
{
    unsigned count = name_count(txn, kind);
    g_autofree const char **names = g_new0(const char *, count + 1);

    for (unsigned i = 0; i < count; i++)
        names[i] = name_of(txn, kind, i + 1);
    return txn_check(txn, error) ? words_choose(names, name, kinds[kind].word, error) + 1 : 0;
}
