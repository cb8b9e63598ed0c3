/* campaigns.c - gathers mails by the campaign in their rows. */
#include "lab/reading/campaigns.h"

#include "mail/links/host.h"
#include "mail/scan.h"
#include "mail/summary.h"

enum {
    MAIN_DOMAINS = 3
};

struct gathering {
    GPtrArray *list;
    GHashTable *by_id;
    mail_id counted; /* the last mail */
};

static void campaign_free(void *data)
{
    g_autofree struct campaign *campaign = data;

    g_free(campaign->blocked);
}

static struct campaign *add_mail(struct gathering *gathering, mail_id mail,
                                 const struct mail_row *row)
{
    void *key = GUINT_TO_POINTER(row->campaign ? row->campaign : mail);
    struct campaign *campaign = g_hash_table_lookup(gathering->by_id, key);

    if (!campaign) {
        campaign = g_new(struct campaign, 1);
        *campaign =
            (struct campaign){ GPOINTER_TO_UINT(key), .first = row->arrived, .last = row->arrived };
        g_hash_table_insert(gathering->by_id, key, campaign);
        g_ptr_array_add(gathering->list, campaign);
    }
    if (gathering->counted == mail)
        return campaign;
    gathering->counted = mail;
    if (campaign->mails < CAMPAIGN_SAMPLES)
        campaign->samples[campaign->mails] = mail;
    campaign->mails++;
    campaign->spam += categories_have(row->categories, CATEGORY_SPAM);
    campaign->first = MIN(campaign->first, row->arrived);
    campaign->last = MAX(campaign->last, row->arrived);
    return campaign;
}

static void add_trial(struct gathering *gathering, selection_t *selection,
                      const struct trial_view *view)
{
    GPtrArray *entries = (GPtrArray *)selection_entries(selection);
    struct campaign *campaign = add_mail(gathering, view->trial.mail, &view->mail);
    struct scope_trial trial = selection_count(selection, view);
    guint place = 0;

    if (!campaign->blocked)
        campaign->blocked = g_new0(struct count, entries->len);
    g_ptr_array_find(entries, view->entry, &place);
    /* Mail without a label is not scored, but what became of it is still of interest. */
    if (trial.counting == COUNTING_VERDICT ||
        (trial.counting == COUNTING_UNSCORED && !trial_is_pending(view))) {
        campaign->blocked[place].total++;
        campaign->blocked[place].blocked += trial.blocked;
    }
}

static int largest_first(const void *left, const void *right)
{
    const struct campaign *a = *(void *const *)left, *b = *(void *const *)right;

    return a->mails != b->mails ? (a->mails < b->mails) - (a->mails > b->mails)
                                : (a->id > b->id) - (a->id < b->id);
}

GPtrArray *campaigns_find(selection_t *selection)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    struct gathering gathering = { g_ptr_array_new_with_free_func(campaign_free), by_id, 0 };
    struct mail_row row;

    if (selection_entries(selection))
        for (const struct trial_view *view; (view = selection_next(selection));)
            add_trial(&gathering, selection, view);
    else
        for (mail_id mail; selection_next_mail(selection, &mail, &row);)
            add_mail(&gathering, mail, &row);
    g_ptr_array_sort(gathering.list, largest_first);
    return gathering.list;
}

static int most_linked_first(const void *left, const void *right, void *counts)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, *(void *const *)right)) -
           GPOINTER_TO_INT(g_hash_table_lookup(counts, *(void *const *)left));
}

char **campaign_domains(txn_t *txn, const struct campaign *campaign)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *domains = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; i < CAMPAIGN_SAMPLES && campaign->samples[i]; i++) {
        const char *hosts = summary_of(txn, campaign->samples[i]).hosts;

        for (struct span host; summary_next_host(&hosts, &host);) {
            g_autofree char *name = span_dup(host);
            g_autofree char *domain = host_domain(name);
            void *key = domain, *count = NULL;

            if (domain && !g_hash_table_lookup_extended(counts, domain, &key, &count))
                g_ptr_array_add(domains, key = g_steal_pointer(&domain));
            if (key)
                g_hash_table_insert(counts, key, GINT_TO_POINTER(GPOINTER_TO_INT(count) + 1));
        }
    }
    g_ptr_array_sort_with_data(domains, most_linked_first, counts);
    g_ptr_array_set_size(domains, (gint)MIN(domains->len, MAIN_DOMAINS));
    g_ptr_array_add(domains, NULL);
    return (char **)g_ptr_array_free(domains, FALSE);
}
