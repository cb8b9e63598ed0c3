/* live.c - TABLE_LIVE maps a place to a mail; TABLE_HELD has the keys (feed, mail). */
#include "store/trials/live.h"

#include "store/lmdb/table.h"

void live_release(txn_t *txn, mail_id mail)
{
    struct key place = key_number(live_last_place(txn) + 1, sizeof(uint64_t));
    struct key id = key_mail(mail);

    table_append(txn, TABLE_LIVE, place, key_span(&id));
    mail_set_flag(txn, mail, MAIL_HELD, false);
}

uint64_t live_last_place(txn_t *txn)
{
    return table_size(txn, TABLE_LIVE);
}

mail_id live_mail_at(txn_t *txn, uint64_t place)
{
    struct span id = table_value(txn, TABLE_LIVE, key_number(place, sizeof place));

    return key_read(id, 0, sizeof(mail_id));
}

static char *mark_name(enum track_kind track, uint16_t product)
{
    return g_strdup_printf("live_mark.%s.%u", track_words[track], product);
}

uint64_t live_mark_get(txn_t *txn, enum track_kind track, uint16_t product)
{
    g_autofree char *name = mark_name(track, product);

    return meta_get(txn, name);
}

void live_mark_put(txn_t *txn, enum track_kind track, uint16_t product, uint64_t place)
{
    g_autofree char *name = mark_name(track, product);

    meta_put(txn, name, place);
}

static struct key held_key(uint16_t feed, mail_id mail)
{
    return key_number((uint64_t)feed << 32 | mail, sizeof feed + sizeof mail);
}

void live_hold(txn_t *txn, uint16_t feed, mail_id mail)
{
    table_put(txn, TABLE_HELD, held_key(feed, mail), span_of(""));
}

bool live_is_waiting(txn_t *txn, uint16_t feed, mail_id mail)
{
    return table_has(txn, TABLE_HELD, held_key(feed, mail));
}

uint16_t live_next_held_feed(txn_t *txn, uint16_t after)
{
    struct key key = key_number(after + 1U, sizeof after);
    g_auto(cursor_t) held = cursor_open(txn, TABLE_HELD, ALL_KEYS);

    return after < UINT16_MAX && cursor_seek(&held, key) ? key_read(held.key, 0, sizeof after) : 0;
}

uint64_t live_count_held(txn_t *txn, uint16_t feed)
{
    g_auto(cursor_t) held = cursor_open(txn, TABLE_HELD, key_number(feed, sizeof feed));
    uint64_t count = 0;

    while (cursor_next(&held))
        count++;
    return count;
}

bool live_release_held(txn_t *txn, uint16_t feed)
{
    g_auto(cursor_t) held = cursor_open(txn, TABLE_HELD, key_number(feed, sizeof feed));

    if (!cursor_next(&held))
        return false;
    mail_id mail = key_read(held.key, sizeof feed, sizeof mail);
    cursor_delete(&held);
    live_release(txn, mail);
    return true;
}
