/* campaigns.c - gathers mails by the campaign in their rows. */
#include "lab/reading/mails.h"

#include "lab/reading/selection.h"
#include "mail/links/url.h"
#include "mail/scan.h"
#include "mail/summary.h"
#include "page/json_put.h"
#include "report/figure.h"

#include <math.h>

enum {
    CAMPAIGN_SAMPLES = 8,
    MAIN_DOMAINS = 3,
    PRODUCTS_IN_COLUMNS = 6,
};

struct campaign {
    mail_id id;
    uint64_t mails, spam;
    usec_t first, last;
    mail_id samples[CAMPAIGN_SAMPLES]; /* its first mails that were found; 0 past the last */
    struct count *blocked;             /* of its mails, by each of the scope's products; or NULL */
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

static void add_trial(struct gathering *gathering, scope_t *scope, struct scope_trial trial,
                      const struct mail_row *row)
{
    struct campaign *campaign = add_mail(gathering, trial.id, row);
    bool is_pending = trial.counting == COUNTING_PENDING;
    guint place = 0;

    if (!campaign->blocked)
        campaign->blocked = g_new0(struct count, scope->products->len);
    g_ptr_array_find(scope->products, trial.product, &place);
    trial_score(scope, &trial);
    /* Mail without a label is not scored, but what became of it is still of interest. */
    if (trial.counting == COUNTING_VERDICT ||
        (trial.counting == COUNTING_UNSCORED && !is_pending)) {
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

/* Of struct campaign, the largest first. */
static GPtrArray *campaigns_find(selection_t *selection)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
    struct gathering gathering = { g_ptr_array_new_with_free_func(campaign_free), by_id, 0 };
    struct mail_row row;

    if (selection_scope(selection)->run)
        for (const struct scope_trial *trial; (trial = selection_next_trial(selection, &row));)
            add_trial(&gathering, selection_scope(selection), *trial, &row);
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

/* The registered domains that its first mails link to most. */
static char **campaign_domains(txn_t *txn, const struct campaign *campaign)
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

/* products is NULL if none gets a column. */
static void add_columns(listing_t *listing, const GPtrArray *products)
{
    listing_columns(
        listing, (const struct listing_column[]){ { "campaign", "Campaign", .kind = COLUMN_TEXT },
                                                  { "size", "Mails", .kind = COLUMN_NUMBER },
                                                  { "spam", "Spam", .kind = COLUMN_NUMBER },
                                                  { "first", "First", .kind = COLUMN_NUMBER },
                                                  { "last", "Last", .kind = COLUMN_NUMBER },
                                                  { 0 } });
    for (guint i = 0; products && i < products->len; i++) {
        g_autofree char *title = g_strconcat(
            "Blocked by ", ((const struct scope_product *)products->pdata[i])->name, NULL);

        listing_columns(listing, (const struct listing_column[]){
                                     { NULL, title, .kind = COLUMN_NUMBER }, { 0 } });
    }
    listing_columns(listing,
                    (const struct listing_column[]){ { "subject", "Subject (domains)", .width = 1 },
                                                     { .key = "domains" },
                                                     { .key = "catch_rates" },
                                                     { 0 } });
}

static void list_content(listing_t *listing, const scope_t *scope, const struct campaign *campaign,
                         const char *id)
{
    g_auto(GStrv) domains = campaign_domains(scope->txn, campaign);
    const char *subject = summary_of(scope->txn, campaign->samples[0]).subject;
    g_autofree char *joined = g_strjoinv(", ", domains);
    g_autofree char *both =
        g_strconcat(*subject ? subject : "(no subject)", *joined ? "  (" : NULL, joined, ")", NULL);
    json_object *names = json_object_new_array(), *rates = json_object_new_object();

    listing_text(listing, subject);
    listing_say(listing, both);
    listing_link(listing, "campaign", id);
    for (char **domain = domains; *domain; domain++)
        put_text(names, NULL, *domain);
    listing_json(listing, names);
    for (guint i = 0; campaign->blocked && i < scope->products->len; i++) {
        struct count count = campaign->blocked[i];

        put_number(rates, ((const struct scope_product *)scope->products->pdata[i])->name,
                   count.total ? 100 * (double)count.blocked / (double)count.total : NAN);
    }
    listing_json(listing, rates);
}

static void list_campaign(listing_t *listing, const scope_t *scope, const struct campaign *campaign,
                          const GPtrArray *products)
{
    g_autofree char *id = g_strdup_printf("%u", campaign->id);

    listing_count(listing, campaign->id);
    listing_count(listing, campaign->mails);
    listing_link(listing, "campaign", id);
    if (scope->run) { /* which may not cover the whole campaign */
        listing_link(listing, "run", scope->run->name);
        listing_link(listing, "track", track_words[scope->track]);
    }
    listing_count(listing, campaign->spam);
    listing_time(listing, campaign->first);
    listing_say(listing, figure_day(campaign->first).str);
    listing_time(listing, campaign->last);
    listing_say(listing, figure_day(campaign->last).str);
    for (guint i = 0; scope->run && products && i < products->len; i++) {
        listing_text(listing,
                     figure_share(campaign->blocked[i].blocked, campaign->blocked[i].total).str);
        listing_link(listing, "campaign", id);
        listing_link(listing, "product", ((const struct scope_product *)products->pdata[i])->name);
        listing_link(listing, "run", scope->run->name);
    }
    list_content(listing, scope, campaign, id);
}

bool lab_list_campaigns(lab_t *lab, const struct query *query, struct excerpt *excerpt,
                        listing_t *listing, GError **error)
{
    struct query asked = *query;

    asked.usual_track = track_words[TRACK_FULL];

    g_autoptr(selection_t) selection = selection_new(lab, &asked, SELECT_TRIALS_IF_ANY, error);

    if (!selection)
        return false;

    const scope_t *scope = selection_scope(selection);
    g_autoptr(GPtrArray) campaigns = campaigns_find(selection);
    size_t end =
        excerpt->most ? MIN(excerpt->first + excerpt->most, campaigns->len) : campaigns->len;
    /* An excerpt is for a screen, which has room for only so many columns. */
    bool is_crowded = excerpt->most && scope->run && scope->products->len > PRODUCTS_IN_COLUMNS;
    const GPtrArray *products = is_crowded ? NULL : scope->products;

    excerpt->total = campaigns->len;
    add_columns(listing, products);
    for (size_t i = excerpt->first; i < end && listing_is_read(listing); i++, txn_yield(scope->txn))
        list_campaign(listing, scope, campaigns->pdata[i], products);
    return txn_check(scope->txn, error);
}
