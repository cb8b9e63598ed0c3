/* place.c - TABLE_PLACES maps (mail, index) to a place. TABLE_MESSAGES has only keys: (message,
 * delivery, mail). */
#include "store/mail/place.h"

#include "store/lmdb/table.h"

static void place_clear(void *data)
{
    struct place *place = data;

    g_free((char *)place->folder);
    g_free((char *)place->name);
}

GArray *places_of(txn_t *txn, mail_id mail)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(struct place));
    struct key prefix = key_number(mail, sizeof mail);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_PLACES, &prefix);

    g_array_set_clear_func(places, place_clear);
    while (cursor_next(&cursor)) {
        struct unpack in = { .rest = cursor.value };
        struct place place;

        place.source = unpack_uint(&in);
        place.folder = g_strdup(unpack_string(&in));
        place.name = g_strdup(unpack_text(&in));
        place.found = unpack_int(&in);
        place.filed = (enum filed)unpack_uint(&in);
        place.categories = (unsigned)unpack_uint(&in);
        place.is_left = unpack_uint(&in) != 0;
        g_array_append_val(places, place);
        if (in.damaged)
            txn_damaged(txn, "the places of mail %u cannot be read", mail);
    }
    return places;
}

void place_put(txn_t *txn, mail_id mail, guint index, const struct place *place)
{
    g_autoptr(GString) packed = g_string_sized_new(128);
    bool is_last = table_last_number(txn, TABLE_PLACES, sizeof mail) < mail;
    struct key key = key_number(mail, sizeof mail);

    key_add_number(&key, index, 4);
    pack_uint(packed, place->source);
    pack_text(packed, place->folder);
    pack_text(packed, place->name);
    pack_int(packed, place->found);
    pack_uint(packed, place->filed);
    pack_uint(packed, place->categories);
    pack_uint(packed, place->is_left);
    (is_last ? table_append : table_put)(txn, TABLE_PLACES, &key, span_of_string(packed));
}

static struct key delivery_key(struct copy_key copy)
{
    struct key key = key_number(copy.message, sizeof copy.message);

    key_add_number(&key, copy.delivery, sizeof copy.delivery);
    return key;
}

static mail_id copy_at(const cursor_t *copies)
{
    return (mail_id)key_read(copies->key, sizeof(struct copy_key), sizeof(mail_id));
}

void message_add_copy(txn_t *txn, struct copy_key copy, mail_id mail)
{
    struct key key = delivery_key(copy);

    key_add_number(&key, mail, sizeof mail);
    table_put(txn, TABLE_MESSAGES, &key, span_of(""));
}

mail_id message_find_copy(txn_t *txn, struct copy_key copy, uint16_t feed)
{
    struct key prefix = delivery_key(copy);
    g_auto(cursor_t) copies = cursor_open(txn, TABLE_MESSAGES, &prefix);

    while (cursor_next(&copies))
        if (mail_row_get(txn, copy_at(&copies)).feed == feed)
            return copy_at(&copies);
    return 0;
}

GArray *message_copies(txn_t *txn, uint64_t message)
{
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));
    struct key prefix = key_number(message, sizeof message);
    g_auto(cursor_t) copies = cursor_open(txn, TABLE_MESSAGES, &prefix);

    while (cursor_next(&copies))
        g_array_append_vals(mails, &(mail_id){ copy_at(&copies) }, 1);
    return mails;
}
