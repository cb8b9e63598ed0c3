/* run.c - runs by number, and entries by (run, track, product). */
#include "store/trials/run.h"

#include "base/text.h"
#include "store/lmdb/table.h"
#include "store/names.h"
#include "store/trials/status.h"

static void pack_lines(GString *out, const GPtrArray *lines)
{
    pack_uint(out, lines->len);
    for (guint i = 0; i < lines->len; i++)
        pack_text(out, lines->pdata[i]);
}

static void unpack_lines(struct unpack *in, GPtrArray *lines)
{
    for (size_t left = unpack_count(in); left > 0; left--)
        g_ptr_array_add(lines, g_strdup(unpack_string(in)));
}

static run_t *run_empty(uint32_t number)
{
    run_t *run = g_new0(run_t, 1);

    run->number = number;
    run->last_mail = g_array_new(FALSE, TRUE, sizeof(mail_id));
    run->shape = g_ptr_array_new_with_free_func(g_free);
    run->changes = g_ptr_array_new_with_free_func(g_free);
    run->facts = g_ptr_array_new_with_free_func(g_free);
    return run;
}

run_t *run_new(txn_t *txn, const char *name)
{
    run_t *run = run_empty(table_last_number(txn, TABLE_RUNS, sizeof run->number) + 1);

    run->name = g_strdup(name);
    run->created = wall_now();
    return run;
}

void run_free(run_t *run)
{
    if (!run)
        return;
    g_array_unref(run->last_mail);
    g_ptr_array_unref(run->shape);
    g_ptr_array_unref(run->changes);
    g_ptr_array_unref(run->facts);
    g_free(run->name);
    g_free(run->digest);
    g_free(run);
}

void run_put(txn_t *txn, const run_t *run)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct key key = key_number(run->number, sizeof run->number);

    pack_text(out, run->name);
    pack_uint(out, run->live);
    pack_int(out, run->created);
    pack_uint(out, run->last_mail->len);
    for (guint feed = 0; feed < run->last_mail->len; feed++)
        pack_uint(out, g_array_index(run->last_mail, mail_id, feed));
    pack_lines(out, run->shape);
    pack_lines(out, run->changes);
    pack_text(out, run->digest);
    pack_uint(out, run->training);
    pack_int(out, run->split_at);
    pack_uint(out, run->split_mail);
    pack_uint(out, run->deleted);
    pack_lines(out, run->facts);
    pack_int(out, run->scatter.from);
    pack_int(out, run->scatter.to);
    pack_uint(out, run->scatter.seed);
    pack_uint(out, run->is_narrowed);
    table_put(txn, TABLE_RUNS, &key, span_of_string(out));
}

static run_t *run_at(const cursor_t *cursor)
{
    run_t *run = run_empty(key_read(cursor->key, 0, sizeof run->number));
    struct unpack in = { .rest = cursor->value };

    run->name = g_strdup(unpack_string(&in));
    run->live = unpack_uint(&in);
    run->created = unpack_int(&in);
    g_array_set_size(run->last_mail, unpack_count(&in));
    for (guint feed = 0; feed < run->last_mail->len; feed++)
        g_array_index(run->last_mail, mail_id, feed) = unpack_uint(&in);
    unpack_lines(&in, run->shape);
    unpack_lines(&in, run->changes);
    run->digest = g_strdup(unpack_text(&in));
    run->training = unpack_uint(&in);
    run->split_at = unpack_int(&in);
    run->split_mail = unpack_uint(&in);
    run->deleted = unpack_uint(&in);
    unpack_lines(&in, run->facts);
    run->scatter.from = unpack_int(&in);
    run->scatter.to = unpack_int(&in);
    run->scatter.seed = unpack_uint(&in);
    run->is_narrowed = unpack_uint(&in);
    if (in.damaged)
        txn_damaged(cursor->txn, "run %u cannot be read", run->number);
    return run;
}

run_t *run_get(txn_t *txn, uint32_t number)
{
    struct key key = key_number(number, sizeof number);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RUNS, &key);

    return cursor_next(&cursor) ? run_at(&cursor) : NULL;
}

GPtrArray *run_list(txn_t *txn)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RUNS, NULL);

    while (cursor_next(&cursor)) {
        g_autoptr(run_t) run = run_at(&cursor);

        if (!run->deleted)
            g_ptr_array_add(runs, g_steal_pointer(&run));
    }
    return runs;
}

run_t *run_find(txn_t *txn, const char *name, GError **error)
{
    g_autoptr(GPtrArray) runs = run_list(txn);
    g_autofree const char **names = g_new0(const char *, runs->len + 1);

    if (!txn_check(txn, error))
        return NULL;
    if (!name && runs->len == 0) {
        fail(error, "there is no run yet; start one with spamlab run");
        return NULL;
    }
    for (guint i = 0; i < runs->len; i++)
        names[i] = ((const run_t *)runs->pdata[i])->name;
    int index = name ? words_choose(names, name, "run", error) : (int)runs->len - 1;
    return index < 0 ? NULL : g_ptr_array_steal_index(runs, index);
}

void run_narrow(txn_t *txn, run_t *run, char *const *feeds)
{
    for (guint feed = 1; feeds && feed < run->last_mail->len; feed++)
        if (words_find((const char *const *)feeds, name_of(txn, NAME_FEED, feed)) < 0)
            g_array_index(run->last_mail, mail_id, feed) = 0;
}

uint32_t run_current(txn_t *txn)
{
    return meta_get(txn, "current run");
}

void run_set_current(txn_t *txn, const run_t *run)
{
    g_autoptr(GPtrArray) entries = entries_of_run(txn, run);

    meta_put(txn, "current run", run->number);
    for (guint i = 0; i < entries->len; i++)
        status_set_backlog_kind(txn, run->number, ((const entry_t *)entries->pdata[i])->product,
                                BACKLOG_PART);
}

static struct key entries_key(uint32_t run, enum track_kind track)
{
    struct key key = key_number(run, sizeof run);

    key_add_number(&key, track, 1);
    return key;
}

static struct key entry_key(uint32_t run, enum track_kind track, uint16_t product)
{
    struct key key = entries_key(run, track);

    key_add_number(&key, product, sizeof product);
    return key;
}

entry_t *entry_new(uint32_t run, enum track_kind track, uint16_t product, const char *name)
{
    entry_t *entry = g_new(entry_t, 1);

    *entry = (entry_t){ .run = run,
                        .track = track,
                        .product = product,
                        .name = g_strdup(name),
                        .entered = wall_now(),
                        .ranges = g_array_new(FALSE, TRUE, sizeof(struct mail_range)),
                        .shape = g_ptr_array_new_with_free_func(g_free) };
    return entry;
}

void entry_free(entry_t *entry)
{
    if (!entry)
        return;
    g_array_unref(entry->ranges);
    g_ptr_array_unref(entry->shape);
    g_free(entry->name);
    g_free(entry);
}

void entry_put(txn_t *txn, const entry_t *entry)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct key key = entry_key(entry->run, entry->track, entry->product);

    pack_text(out, entry->name);
    pack_int(out, entry->entered);
    pack_uint(out, entry->ranges->len);
    for (guint i = 0; i < entry->ranges->len; i++) {
        pack_uint(out, g_array_index(entry->ranges, struct mail_range, i).first);
        pack_uint(out, g_array_index(entry->ranges, struct mail_range, i).last);
    }
    pack_lines(out, entry->shape);
    pack_uint(out, entry->abandoned);
    table_put(txn, TABLE_ENTRIES, &key, span_of_string(out));
}

static entry_t *entry_at(const cursor_t *cursor)
{
    struct unpack in = { .rest = cursor->value };
    entry_t *entry = entry_new(key_read(cursor->key, 0, 4), key_read(cursor->key, 4, 1),
                               key_read(cursor->key, 5, 2), NULL);

    unpack_text(&in); /* its name at the time */
    entry->name = g_strdup(name_of(cursor->txn, NAME_PRODUCT, entry->product));
    entry->entered = unpack_int(&in);
    g_array_set_size(entry->ranges, unpack_count(&in));
    for (guint i = 0; i < entry->ranges->len; i++) {
        g_array_index(entry->ranges, struct mail_range, i).first = unpack_uint(&in);
        g_array_index(entry->ranges, struct mail_range, i).last = unpack_uint(&in);
    }
    unpack_lines(&in, entry->shape);
    entry->abandoned = unpack_uint(&in);
    if (in.damaged)
        txn_damaged(cursor->txn, "an entry of run %u cannot be read", entry->run);
    return entry;
}

entry_t *entry_find(txn_t *txn, uint32_t run, enum track_kind track, uint16_t product)
{
    struct key key = entry_key(run, track, product);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_ENTRIES, &key);

    return cursor_next(&cursor) ? entry_at(&cursor) : NULL;
}

GPtrArray *entry_list(txn_t *txn, uint32_t run, enum track_kind track)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    struct key prefix = entries_key(run, track);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_ENTRIES, &prefix);

    while (cursor_next(&cursor))
        g_ptr_array_add(entries, entry_at(&cursor));
    return entries;
}

GPtrArray *entries_of_run(txn_t *txn, const run_t *run)
{
    GPtrArray *entries = entry_list(txn, run->number, TRACK_FULL);

    g_ptr_array_extend_and_steal(entries, entry_list(txn, run->number, TRACK_PARTIAL));
    return entries;
}
