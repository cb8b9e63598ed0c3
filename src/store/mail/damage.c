/* damage.c - by mail: when its damage was found, and what it is. */
#include "store/mail/damage.h"

#include "base/log.h"
#include "store/lmdb/table.h"

bool damage_is_known(txn_t *txn, mail_id mail)
{
    return table_has(txn, TABLE_DAMAGE, key_mail(mail));
}

void damage_note(txn_t *txn, mail_id mail, const char *what)
{
    g_autoptr(GString) record = g_string_new(NULL);

    if (damage_is_known(txn, mail))
        return;
    log_warning("mail %u is damaged, and set aside: %s", mail, what);
    pack_int(record, wall_now());
    pack_text(record, what);
    table_put(txn, TABLE_DAMAGE, key_mail(mail), span_of_string(record));
}

void damage_set_aside(txn_t *txn, mail_id mail)
{
    g_autofree char *what = txn_take_damage(txn);

    if (what)
        damage_note(txn, mail, what);
}

GArray *damage_list(txn_t *txn)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct damage));
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_DAMAGE, ALL_KEYS);

    while (cursor_next(&cursor)) {
        struct unpack in = { .rest = cursor.value };
        struct damage damage = { key_read(cursor.key, 0, sizeof(mail_id)), unpack_int(&in), "" };

        g_strlcpy(damage.what, unpack_string(&in), sizeof damage.what);
        g_array_append_val(list, damage);
    }
    return list;
}
