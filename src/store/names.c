/* names.c - feeds and products by number. Names ignore ASCII case, and keep their first spelling.
 *
 * A record holds today's name, and then any earlier ones, oldest first. */
#include "store/names.h"

#include "base/text.h"
#include "store/lmdb/env.h"

#define META_RENAMED "renamed"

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
    g_auto(cursor_t) names = cursor_open(txn, kinds[kind].table, ALL_KEYS);

    while (cursor_next(&names)) {
        struct unpack in = { .rest = names.value };

        for (const char *each = name_in(txn, names.value); each; each = unpack_text(&in))
            if (g_ascii_strcasecmp(each, name) == 0)
                return key_read(names.key, 0, sizeof(uint16_t));
    }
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
    table_append(txn, kinds[kind].table, key, span_of_string(record));
    return number;
}

const char *name_of(txn_t *txn, enum name_kind kind, uint16_t number)
{
    return name_in(txn, table_value(txn, kinds[kind].table, key_number(number, sizeof number)));
}

char **name_history(txn_t *txn, enum name_kind kind, const char *name)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    struct key key = key_number(name_find(txn, kind, name), sizeof(uint16_t));
    struct unpack in = { 0 };
    const char *today =
        table_get(txn, kinds[kind].table, key, &in.rest) ? unpack_string(&in) : name;

    for (const char *earlier; (earlier = unpack_text(&in));)
        g_strv_builder_add(names, earlier);
    g_strv_builder_add(names, today);
    return g_strv_builder_end(names);
}

void name_change(txn_t *txn, enum name_kind kind, uint16_t number, const char *name)
{
    g_auto(GStrv) earlier = name_history(txn, kind, name_of(txn, kind, number));
    g_autoptr(GString) record = g_string_new(NULL);

    pack_text(record, name);
    for (char **each = earlier; *each; each++)
        pack_text(record, *each);
    table_put(txn, kinds[kind].table, key_number(number, sizeof number), span_of_string(record));
    meta_put(txn, META_RENAMED, (uint64_t)wall_now());
}

usec_t names_last_changed(txn_t *txn)
{
    return (usec_t)meta_get(txn, META_RENAMED);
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
