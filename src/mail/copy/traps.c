/* traps.c - sets of names, so that many traps cost no more than one. */
#include "mail/copy/traps.h"

#include "base/fingerprints.h"
#include "base/text.h"
#include "mail/address.h"
#include "mail/links/url.h"
#include "mail/scan.h"
#include "store/mail/feed.h"
#include "store/mail/mail.h"

struct traps {
    GHashTable *domains, *addresses, *address_hosts;
    size_t longest_domain;
    GPtrArray *international;
    bool has_bare_host; /* an address such as joe@pot */
};

static void add_entry(traps_t *traps, struct span entry)
{
    struct span host = span_trim_set(span_after_last(entry, '@'), "*.");
    struct span local = span_head(entry, span_has(entry, '@') ? span_index(entry, '@') : 0);
    char *name = host_canonical(host);

    if (!name)
        return;

    g_autofree char *unicode = host_in_unicode(name);

    if (local.len == 0 || span_is(local, "*")) {
        if (unicode)
            g_ptr_array_add(traps->international, g_strdup(unicode));
        traps->longest_domain = MAX(traps->longest_domain, strlen(name));
        g_hash_table_add(traps->domains, name);
        return;
    }

    g_autofree char *user = g_ascii_strdown(local.data, (gssize)local.len);

    if (unicode)
        g_ptr_array_add(traps->international, g_strconcat(user, "@", unicode, NULL));
    g_hash_table_add(traps->addresses, g_strconcat(user, "@", name, NULL));
    traps->has_bare_host |= !strchr(name, '.');
    g_hash_table_add(traps->address_hosts, name);
}

void traps_add(traps_t *traps, const char *const *entries)
{
    for (; entries && *entries; entries++)
        add_entry(traps, span_trim(span_of(*entries)));
}

static GHashTable *name_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

traps_t *traps_new(const char *const *entries)
{
    traps_t *traps = g_new(traps_t, 1);

    *traps = (traps_t){ name_set_new(), name_set_new(), name_set_new(),
                        .international = g_ptr_array_new_with_free_func(g_free) };
    traps_add(traps, entries);
    return traps;
}

void traps_free(traps_t *traps)
{
    if (!traps)
        return;
    g_hash_table_unref(traps->domains);
    g_hash_table_unref(traps->addresses);
    g_hash_table_unref(traps->address_hosts);
    g_ptr_array_unref(traps->international);
    g_free(traps);
}

bool traps_are_none(const traps_t *traps)
{
    return !traps || g_hash_table_size(traps->domains) + g_hash_table_size(traps->addresses) == 0;
}

enum trap_host traps_find_host(const traps_t *traps, const char *host)
{
    size_t len = strlen(host);

    /* Any word might be such a host, so it is hidden only in an address. */
    if (!strchr(host, '.'))
        return traps->has_bare_host && g_hash_table_contains(traps->address_hosts, host)
                   ? HOST_HAS_TRAPS
                   : HOST_IS_NO_TRAP;
    for (size_t at = len - MIN(len, traps->longest_domain); at < len; at++)
        if ((at == 0 || host[at - 1] == '.') && g_hash_table_contains(traps->domains, host + at))
            return HOST_IS_TRAP;
    return g_hash_table_contains(traps->address_hosts, host) ? HOST_HAS_TRAPS : HOST_IS_NO_TRAP;
}

bool traps_have_address(const traps_t *traps, const char *address)
{
    return g_hash_table_contains(traps->addresses, address);
}

const GPtrArray *traps_international(const traps_t *traps)
{
    return traps->international;
}

char **traps_since(struct trap_mark *mark, txn_t *txn, const settings_t *settings, bool *afresh)
{
    uint64_t digest = fingerprint(span_of(settings->digest)), count = trap_count(txn);

    /* If a commit failed, the last name that was told is no longer the one in the store. */
    *afresh =
        mark->settings != digest || mark->last != fingerprint(span_of(trap_at(txn, mark->count)));
    if (!*afresh && mark->count == count)
        return NULL;

    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    if (*afresh) {
        g_auto(GStrv) today = settings_traps(settings);

        g_strv_builder_addv(names, (const char **)today);
    }
    for (uint64_t number = *afresh ? 1 : mark->count + 1; number <= count; number++)
        if (!settings->unhide || words_find(settings->unhide, trap_at(txn, number)) < 0)
            g_strv_builder_add(names, trap_at(txn, number));
    *mark = (struct trap_mark){ digest, count, fingerprint(span_of(trap_at(txn, count))) };
    return g_strv_builder_end(names);
}

bool traps_catch_up(traps_t **traps, struct trap_mark *mark, txn_t *txn, const settings_t *settings)
{
    bool afresh;
    g_auto(GStrv) names = traps_since(mark, txn, settings, &afresh);

    if (afresh) {
        traps_free(*traps);
        *traps = traps_new(NULL);
    }
    traps_add(*traps, (const char *const *)names);
    return names != NULL;
}

void traps_remember(txn_t *txn, const settings_t *settings)
{
    g_auto(GStrv) names = settings_traps(settings);

    for (char **name = names; *name; name++)
        trap_remember(txn, *name);
}

void traps_remember_recipient(txn_t *txn, const settings_t *settings, const struct feed *feed,
                              const char *address)
{
    struct span host = address_domain(span_of(address));

    for (const char *const *domain = feed->domains; domain && *domain; domain++)
        if (host_is_within(host, *domain) && !settings_has_real_users_at(settings, *domain))
            return;
    /* The lab's own addresses are those that it shows. */
    if (feed_is_trap(feed) && host.len > 0 && !span_is(host, settings->domain))
        trap_remember(txn, address);
}

static void collect_recipients(txn_t *txn, GHashTable *of_spam, GHashTable *of_legitimate)
{
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    struct mail_row row;

    for (mail_id mail; mail_scan_next(scan, &mail, &row);) {
        bool is_spam = categories_have(row.categories, CATEGORY_SPAM);

        if (row.categories == 0 || (is_spam && (row.flags & MAIL_LIVE)))
            continue;
        g_hash_table_add(is_spam ? of_spam : of_legitimate,
                         g_ascii_strdown(mail_record_get(txn, mail).recipient, -1));
        g_free(txn_take_damage(txn));
    }
}

void traps_remember_imported(txn_t *txn, const settings_t *settings)
{
    g_autoptr(GHashTable) of_spam = name_set_new(), of_legitimate = name_set_new();
    const struct feed any_trap = { .categories = category_bit(CATEGORY_SPAM) };
    GHashTableIter each;
    void *address;

    collect_recipients(txn, of_spam, of_legitimate);
    for (g_hash_table_iter_init(&each, of_spam); g_hash_table_iter_next(&each, &address, NULL);)
        if (!g_hash_table_contains(of_legitimate, address))
            traps_remember_recipient(txn, settings, &any_trap, address);
}
