/* run.c - runs by number, and entries by (run, track, product). */
#include "store/trials/run.h"

#include "base/text.h"
#include "store/fields.h"
#include "store/names.h"
#include "store/trials/status.h"

/* Text that the record owns. */
static void code_copy(coder_t *coder, char **text)
{
    if (coder->out)
        pack_text(coder->out, *text);
    else
        *text = g_strdup(unpack_text(&coder->in));
}

static void code_lines(coder_t *coder, GPtrArray *lines)
{
    if (!coder->out) {
        for (size_t left = unpack_count(&coder->in); left > 0; left--)
            g_ptr_array_add(lines, g_strdup(unpack_string(&coder->in)));
        return;
    }
    pack_uint(coder->out, lines->len);
    for (guint i = 0; i < lines->len; i++)
        pack_text(coder->out, lines->pdata[i]);
}

/* An array whose elements are made of mail ids. */
static void code_mails(coder_t *coder, GArray *array)
{
    if (coder->out)
        pack_uint(coder->out, array->len);
    else
        g_array_set_size(array, unpack_count(&coder->in));
    for (size_t i = 0; i < array->len * (g_array_get_element_size(array) / sizeof(mail_id)); i++)
        CODE(coder, uint, g_array_index(array, mail_id, i));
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
    run_t *run = run_empty(table_last_number(txn, TABLE_RUNS, ALL_KEYS, sizeof run->number) + 1);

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

static void run_fields(coder_t *coder, void *record)
{
    run_t *run = record;

    code_copy(coder, &run->name);
    CODE(coder, uint, run->live);
    CODE(coder, int, run->created);
    code_mails(coder, run->last_mail);
    code_lines(coder, run->shape);
    code_lines(coder, run->changes);
    code_copy(coder, &run->digest);
    CODE(coder, uint, run->training);
    CODE(coder, int, run->split_at);
    CODE(coder, uint, run->split_mail);
    CODE(coder, uint, run->deleted);
    code_lines(coder, run->facts);
    CODE(coder, int, run->scatter.from);
    CODE(coder, int, run->scatter.to);
    CODE(coder, uint, run->scatter.seed);
    CODE(coder, uint, run->is_narrowed);
}

void run_put(txn_t *txn, const run_t *run)
{
    fields_put(txn, TABLE_RUNS, key_run(run->number), run_fields, run);
}

static run_t *run_at(const cursor_t *cursor)
{
    run_t *run = run_empty(key_read(cursor->key, 0, sizeof run->number));

    if (!fields_unpack(run_fields, run, cursor->value))
        txn_damaged(cursor->txn, "run %u cannot be read", run->number);
    if (!run->name)
        run->name = g_strdup("");
    return run;
}

run_t *run_get(txn_t *txn, uint32_t number)
{
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RUNS, key_run(number));

    return cursor_next(&cursor) ? run_at(&cursor) : NULL;
}

GPtrArray *run_list(txn_t *txn)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_RUNS, ALL_KEYS);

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
    return key_plus(key_run(run), track, 1);
}

static struct key entry_key(uint32_t run, enum track_kind track, uint16_t product)
{
    return key_plus(entries_key(run, track), product, sizeof product);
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

static void entry_fields(coder_t *coder, void *record)
{
    entry_t *entry = record;
    const char *name_then = entry->name; /* a reader looks up today's */

    CODE(coder, text, name_then);
    CODE(coder, int, entry->entered);
    code_mails(coder, entry->ranges);
    code_lines(coder, entry->shape);
    CODE(coder, uint, entry->abandoned);
}

void entry_put(txn_t *txn, const entry_t *entry)
{
    fields_put(txn, TABLE_ENTRIES, entry_key(entry->run, entry->track, entry->product),
               entry_fields, entry);
}

static entry_t *entry_at(const cursor_t *cursor)
{
    uint16_t product = key_read(cursor->key, 5, sizeof product);
    entry_t *entry = entry_new(key_read(cursor->key, 0, 4), key_read(cursor->key, 4, 1), product,
                               name_of(cursor->txn, NAME_PRODUCT, product));

    if (!fields_unpack(entry_fields, entry, cursor->value))
        txn_damaged(cursor->txn, "an entry of run %u cannot be read", entry->run);
    return entry;
}

entry_t *entry_find(txn_t *txn, uint32_t run, enum track_kind track, uint16_t product)
{
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_ENTRIES, entry_key(run, track, product));

    return cursor_next(&cursor) ? entry_at(&cursor) : NULL;
}

GPtrArray *entry_list(txn_t *txn, uint32_t run, enum track_kind track)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    g_auto(cursor_t) cursor = cursor_open(txn, TABLE_ENTRIES, entries_key(run, track));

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
