/* enrol.c - what a run covers, and the settings that it keeps. */
#include "lab/testing/enrol.h"

#include "conf/daemon.h"
#include "conf/shape.h"
#include "lab/official/record.h"
#include "mail/copy/traps.h"
#include "relay/daemon/recipe.h"
#include "store/mail/feed.h"
#include "store/names.h"
#include "store/official/ruling.h"
#include "store/trials/live.h"

#define OPEN_END UINT32_MAX

const struct product *product_of_entry(const settings_t *settings, const entry_t *entry)
{
    const struct product *product = settings_product(settings, entry->name, NULL);

    return product && product->track == entry->track ? product : NULL;
}

GPtrArray *products_named(const settings_t *settings, char *const *names, GError **error)
{
    g_autoptr(GPtrArray) products =
        names ? g_ptr_array_new() : g_ptr_array_copy(settings->products, NULL, NULL);

    for (; names && *names; names++) {
        const struct product *product = settings_product(settings, *names, error);

        if (!product)
            return NULL;
        if (!g_ptr_array_find(products, product, NULL))
            g_ptr_array_add(products, (void *)product);
    }
    return g_steal_pointer(&products);
}

/* Joined by commas; NULL if there is none. */
static char *lines_only_in(GPtrArray *lines, GPtrArray *others)
{
    GString *out = g_string_new(NULL);

    for (guint i = 0; i < lines->len; i++)
        if (!g_ptr_array_find_with_equal_func(others, lines->pdata[i], g_str_equal, NULL))
            g_string_append_printf(out, "%s%s", out->len > 0 ? ", " : "",
                                   (const char *)lines->pdata[i]);
    return g_string_free(out, out->len == 0);
}

static void *copy_line(const void *line, G_GNUC_UNUSED void *unused)
{
    return g_strdup(line);
}

static void take_shape(GPtrArray *kept, GPtrArray *today)
{
    g_ptr_array_set_size(kept, 0);
    g_ptr_array_extend(kept, today, copy_line, NULL);
}

static void record_change(run_t *run, const char *whose, const char *change)
{
    g_autofree char *now = time_format(wall_now());

    g_ptr_array_add(run->changes, g_strdup_printf("%s %s: %s", now, whose, change));
}

void enrol_note_judging(txn_t *txn, const entry_t *entry)
{
    g_autoptr(run_t) run = run_get(txn, entry->run);
    g_autofree char *whose = g_strdup_printf("product %s: " CHANGE_OF_CONDITIONS, entry->name);

    if (!run || !run->live)
        return;
    record_change(run, whose, "were changed, which gave some stored answers another outcome");
    run_put(txn, run);
}

static bool keep_shape(run_t *run, const char *whose, GPtrArray *kept, GPtrArray *today,
                       GError **error)
{
    g_autofree char *old = lines_only_in(kept, today), *new = lines_only_in(today, kept);
    g_autofree char *change =
        g_strdup_printf("was %s; is now %s", old ? old : "not set", new ? new : "not set");

    if (!old && !new)
        return true;
    if (!run->live)
        return fail_usage(error,
                          "run \"%s\" was begun with other settings (%s: %s). Put them back, or "
                          "begin a new run with --name",
                          run->name, whose, change);
    if (run->facts->len == 0)
        record_change(run, whose, change);
    take_shape(kept, today);
    return true;
}

/* The settings of a feed cannot have shaped a run that has taken none of its mail. */
static bool has_shaped(txn_t *txn, const run_t *run, const char *line)
{
    if (!shape_is_of_feed(line, NULL))
        return true;
    for (guint feed = 1; feed < run->last_mail->len; feed++)
        if (g_array_index(run->last_mail, mail_id, feed) > 0 &&
            shape_is_of_feed(line, name_of(txn, NAME_FEED, feed)))
            return true;
    return false;
}

static void adopt_unused_feeds(txn_t *txn, run_t *run, const settings_t *settings)
{
    for (guint i = run->shape->len; i-- > 0;)
        if (!has_shaped(txn, run, run->shape->pdata[i]))
            g_ptr_array_remove_index(run->shape, i);
    for (guint i = 0; i < settings->shape->len; i++)
        if (!has_shaped(txn, run, settings->shape->pdata[i]))
            g_ptr_array_add(run->shape, g_strdup(settings->shape->pdata[i]));
}

static bool cover_stored_mail(txn_t *txn, run_t *run, char **feeds, GError **error)
{
    mail_id last = mail_last(txn);

    if (last == 0)
        return txn_check(txn, error) &&
               fail(error, "the lab has no mail yet; store some with spamlab import");
    g_array_set_size(run->last_mail, name_count(txn, NAME_FEED) + 1U);
    for (guint feed = 1; !feeds && feed < run->last_mail->len; feed++)
        g_array_index(run->last_mail, mail_id, feed) = last;
    for (; feeds && *feeds; feeds++) {
        uint16_t feed = name_choose(txn, NAME_FEED, *feeds, error);

        if (!feed)
            return false;
        g_array_index(run->last_mail, mail_id, feed) = last;
    }
    return true;
}

static struct mail_range *open_range(const entry_t *entry)
{
    guint count = entry->ranges->len;
    struct mail_range *range =
        count ? &g_array_index(entry->ranges, struct mail_range, count - 1) : NULL;

    return range && range->last == OPEN_END ? range : NULL;
}

/* What shapes a daemon lies in files beside the lab's settings. The caller frees the result. */
static GPtrArray *shape_today(const settings_t *settings, const struct product *product, bool live,
                              GError **error)
{
    g_autoptr(GPtrArray) shape = g_ptr_array_new_with_free_func(g_free);

    take_shape(shape, product->shape);
    if (product->full && product->full->daemon.kind != DAEMON_NONE) {
        g_autoptr(recipe_t) recipe = recipe_new(settings, product, live, error);

        if (!recipe)
            return NULL;
        recipe_add_shape(recipe, shape);
    }
    return g_steal_pointer(&shape);
}

static void record_if_changed(run_t *run, const char *whose, const char *what, const char *old,
                              const char *new)
{
    if (run->live && old && new && !g_str_equal(old, new)) {
        g_autofree char *change = g_strdup_printf("%s was %s; is now %s", what, old, new);

        record_change(run, whose, change);
    }
}

/* The facts have nothing of a daemon, and only a digest of a zone, which may hold a key. The shape
 * has the zone without it. */
static void record_new_shape(run_t *run, const char *whose, GPtrArray *kept, GPtrArray *today)
{
    g_autofree char *old = daemon_shape_describe(kept), *new = daemon_shape_describe(today);
    g_autoptr(GHashTable) before = shape_by_key(kept), after = shape_by_key(today);

    record_if_changed(run, whose, "its daemon", old, new);
    record_if_changed(run, whose, "zone:", g_hash_table_lookup(before, "zone"),
                      g_hash_table_lookup(after, "zone"));
}

static bool enter_product(txn_t *txn, run_t *run, const settings_t *settings,
                          const struct product *product, GError **error)
{
    g_autoptr(GPtrArray) shape = shape_today(settings, product, run->live, error);

    if (!shape)
        return false;
    uint16_t number = name_register(txn, NAME_PRODUCT, product->name);
    g_autoptr(entry_t) entry = entry_find(txn, run->number, product->track, number);
    g_autofree char *whose = g_strdup_printf("product %s", product->name);

    publicity_note(txn, &(struct publicity){ product->name, wall_now(), product->is_public });
    if (!entry) {
        entry = entry_new(run->number, product->track, number, product->name);
        take_shape(entry->shape, shape);
        if (run->live)
            live_mark_put(txn, product->track, number, live_last_place(txn));
    }
    record_new_shape(run, whose, entry->shape, shape);
    if (product->hosted && !run->live)
        traps_remember_imported(txn, settings);
    if (!keep_shape(run, whose, entry->shape, shape, error))
        return false;
    if (!open_range(entry)) {
        struct mail_range range = { run->live ? mail_last(txn) + 1 : 1, OPEN_END };

        g_array_append_val(entry->ranges, range);
        if (run->live)
            record_change(run, whose, "entered");
    }
    entry->abandoned = false;
    entry_put(txn, entry);
    return true;
}

/* A product that has left the settings has no trials for the mail that comes while it is away. */
static void close_entries(txn_t *txn, run_t *run, const settings_t *settings)
{
    g_autoptr(GPtrArray) entries = entries_of_run(txn, run);

    for (guint i = 0; i < entries->len; i++) {
        const entry_t *entry = entries->pdata[i];
        struct mail_range *range = open_range(entry);

        if (range && !product_of_entry(settings, entry)) {
            g_autofree char *whose = g_strdup_printf("product %s", entry->name);

            range->last = mail_last(txn);
            record_change(run, whose, "left");
            entry_put(txn, entry);
        }
    }
}

/* The keys of something that was renamed are still the same keys. */
static void rename_facts(GPtrArray *facts, const char *kind, const char *was, const char *name)
{
    g_autofree char *old = g_strdup_printf("%s %s: ", kind, was ? was : name);

    for (guint i = 0; was && i < facts->len; i++) {
        char *line = facts->pdata[i];

        if (g_ascii_strncasecmp(line, old, strlen(old)) == 0) {
            facts->pdata[i] = g_strdup_printf("%s %s: %s", kind, name, line + strlen(old));
            g_free(line);
        }
    }
}

static void follow_renamings(run_t *run, const settings_t *settings)
{
    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        rename_facts(run->facts, "product", product->was, product->name);
    }
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        rename_facts(run->facts, "feed", feed->was, feed->name);
    }
}

static void record_changed_keys(run_t *run, const GPtrArray *facts, GHashTable *before,
                                GHashTable *after)
{
    for (guint i = 0; i < facts->len; i++) {
        g_autofree char *key = shape_key(facts->pdata[i]);
        /* An earlier release may have stored it in the clear. */
        g_autofree char *old = fact_as_kept(key, g_hash_table_lookup(before, key));
        const char *new = g_hash_table_lookup(after, key);
        g_autofree char *change = g_strdup_printf("was %.300s; is now %.300s",
                                                  old ? old : "not set", new ? new : "not set");

        if (g_strcmp0(old, new) != 0 && !g_str_has_suffix(key, ": zone"))
            record_change(run, key, change);
        g_hash_table_remove(before, key);
        g_hash_table_remove(after, key);
    }
}

/* Notes every changed key, since even a condition or a deadline can move a score. */
static void keep_settings(run_t *run, const settings_t *settings)
{
    g_autoptr(GHashTable) before = shape_by_key(run->facts);
    g_autoptr(GHashTable) after = shape_by_key(settings->facts);
    guint changes = run->changes->len;

    if (run->facts->len > 0) {
        record_changed_keys(run, settings->facts, before, after);
        record_changed_keys(run, run->facts, before, after);
    }
    if (run->live && run->changes->len == changes && run->digest &&
        !g_str_equal(run->digest, settings->digest)) {
        g_autofree char *change =
            g_strdup_printf("digest was %.12s; is now %.12s", run->digest, settings->digest);

        record_change(run, "settings", change);
    }
    if (run->live)
        take_shape(run->facts, settings->facts);
    g_free(run->digest);
    run->digest = g_strdup(settings->digest);
}

/* Release 1.0.0 kept what it hid only in these lines. */
static void remember_old_traps(txn_t *txn, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++) {
        for (const char *at = lines->pdata[i]; (at = strstr(at, ": hide = "));) {
            at += strlen(": hide = ");

            g_autofree char *name = g_strndup(at, strcspn(at, ",; "));

            trap_remember(txn, name);
        }
    }
}

void enrol_remember_traps(txn_t *txn, const settings_t *settings)
{
    g_autoptr(GPtrArray) runs = run_list(txn);

    traps_remember(txn, settings);
    for (guint i = 0; i < runs->len; i++) {
        const run_t *run = runs->pdata[i];

        remember_old_traps(txn, run->shape);
        remember_old_traps(txn, run->changes);
    }
}

static run_t *find_or_begin(txn_t *txn, const struct run_request *request,
                            const settings_t *settings)
{
    run_t *run = run_find(txn, request->name, NULL);

    if (!run) {
        run = run_new(txn, request->name);
        run->live = request->live;
        take_shape(run->shape, settings->shape);
    }
    return run;
}

run_t *enrol(txn_t *txn, const struct run_request *request, const settings_t *settings,
             GError **error)
{
    g_autoptr(run_t) run = find_or_begin(txn, request, settings);

    if (!record_follow_names(txn, settings, error))
        return NULL;
    follow_renamings(run, settings);
    enrol_remember_traps(txn, settings);
    if (run->live)
        record_note_dates(txn, settings);
    else
        adopt_unused_feeds(txn, run, settings);
    if (!keep_shape(run, "lab", run->shape, settings->shape, error))
        return NULL;
    bool is_new = run->last_mail->len == 0;
    bool takes_new_mail =
        run->training != TRAIN_SPLIT && training_admits_new_mail(txn, run, request->feeds, NULL);
    if (!run->live && ((takes_new_mail && !cover_stored_mail(txn, run, request->feeds, error)) ||
                       !training_settle(txn, run, is_new, settings->seed, request, error)))
        return NULL;
    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        if (request_selects(request, product) && !enter_product(txn, run, settings, product, error))
            return NULL;
    }
    if (run->live)
        close_entries(txn, run, settings);
    keep_settings(run, settings);
    run_put(txn, run);
    run_set_current(txn, run);
    return g_steal_pointer(&run);
}
