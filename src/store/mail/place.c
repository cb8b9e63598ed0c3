/* place.c - TABLE_PLACES maps (mail, index) to a place. TABLE_MESSAGES has only keys: (message,
 * delivery, mail). */
#include "store/mail/place.h"

#include "store/fields.h"

static void place_fields(coder_t *coder, void *record)
{
    struct place *place = record;

    CODE(coder, uint, place->source);
    CODE(coder, text, place->folder);
    CODE(coder, text, place->name);
    CODE(coder, int, place->found);
    CODE(coder, uint, place->filed);
    CODE(coder, uint, place->categories);
    CODE(coder, uint, place->is_left);
    coder->in.damaged |= place->filed > FILED_JUNK;
}

static void place_clear(void *data)
{
    struct place *place = data;

    g_free((char *)place->folder);
    g_free((char *)place->name);
}

GArray *places_of(txn_t *txn, mail_id mail)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(struct place));
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_PLACES, key_mail(mail));

    g_array_set_clear_func(places, place_clear);
    for (struct place place; cursor_next(&cursor);) {
        if (!fields_unpack(place_fields, &place, cursor.value)) {
            txn_damaged(txn, "the places of mail %u cannot be read", mail);
            break;
        }
        place.folder = g_strdup(place.folder ? place.folder : "");
        place.name = g_strdup(place.name);
        g_array_append_val(places, place);
    }
    return places;
}

void place_put(txn_t *txn, mail_id mail, guint index, const struct place *place)
{
    g_autoptr(GString) packed = fields_pack(place_fields, place);
    bool is_last = table_last_number(txn, TABLE_PLACES, ALL_KEYS, sizeof mail) < mail;
    struct key key = key_plus(key_mail(mail), index, 4);

    (is_last ? table_append : table_put)(txn, TABLE_PLACES, key, span_of_string(packed));
}

static struct key delivery_key(struct copy_key copy)
{
    return key_plus(key_number(copy.message, sizeof copy.message), copy.delivery,
                    sizeof copy.delivery);
}

static mail_id copy_at(const cursor_t *copies)
{
    return (mail_id)key_read(copies->key, sizeof(struct copy_key), sizeof(mail_id));
}

void message_add_copy(txn_t *txn, struct copy_key copy, mail_id mail)
{
    table_put(txn, TABLE_MESSAGES, key_plus(delivery_key(copy), mail, sizeof mail), span_of(""));
}

mail_id message_find_copy(txn_t *txn, struct copy_key copy, uint16_t feed)
{
    g_auto(cursor_t) copies = cursor_open(txn, TABLE_MESSAGES, delivery_key(copy));

    while (cursor_next(&copies))
        if (mail_row_get(txn, copy_at(&copies)).feed == feed)
            return copy_at(&copies);
    return 0;
}

GArray *message_copies(txn_t *txn, uint64_t message)
{
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));
    g_auto(cursor_t) copies = cursor_open(txn, TABLE_MESSAGES, key_number(message, sizeof message));

    while (cursor_next(&copies))
        g_array_append_vals(mails, &(mail_id){ copy_at(&copies) }, 1);
    return mails;
}
