/* relays.c - reads the Received fields of an even sample of each side. */
#include "score/relays.h"

#include "base/wording.h"
#include "mail/received.h"
#include "mail/scan.h"
#include "mail/spam_report.h"
#include "score/fairness.h"
#include "store/names.h"

#include <math.h>

enum {
    SAMPLE = 1000,
    LEAST_MAILS = 5,
    MOST_ROUNDS = 4, /* relays behind each other */
};

struct suspect {
    unsigned mails;
    struct ip below; /* the first client under it */
    bool has_many_below;
};

struct sampled {
    GBytes *header;
    struct origin client; /* of live mail; else all zeros */
    GArray *trusted;      /* shared by its feed */
};

/* The mail to look at, and whom each feed trusts. */
struct survey {
    txn_t *txn;
    const settings_t *settings;
    GArray *mails[SIDE_COUNT]; /* of mail_id */
    GPtrArray *by_feed;        /* each a GArray of struct ip_net */
};

static void sampled_clear(void *sampled)
{
    g_bytes_unref(((struct sampled *)sampled)->header);
}

static GArray *take_sample(const struct survey *survey, const GArray *mails)
{
    GArray *sample = g_array_new(FALSE, FALSE, sizeof(struct sampled));

    g_array_set_clear_func(sample, sampled_clear);
    for (guint i = 0; i < mails->len; i += mails->len / SAMPLE + 1) {
        mail_id mail = g_array_index(mails, mail_id, i);
        struct sampled sampled = { original_header(survey->txn, mail),
                                   mail_record_get(survey->txn, mail).origin,
                                   survey->by_feed->pdata[mail_row_get(survey->txn, mail).feed] };

        g_free(txn_take_damage(survey->txn));
        g_array_append_val(sample, sampled);
    }
    return sample;
}

static void count_sender(GHashTable *suspects, const struct sampled *mail)
{
    struct span header = span_of_bytes(mail->header);
    struct origin sender = mail->client, below;

    if (!sender.ip.version || relay_is_trusted(&sender.ip, mail->trusted)) {
        struct span hop = received_origin(header, mail->trusted, &sender);

        if (!hop.data)
            return;
        header = span_between(span_end(hop), span_end(header));
    }
    /* Past the sender's own inner hops. */
    for (struct span hop; (hop = received_origin(header, mail->trusted, &below)).data &&
                          ip_equal(&below.ip, &sender.ip);)
        header = span_between(span_end(hop), span_end(header));
    if (!below.ip.version)
        return;

    struct suspect *suspect = g_hash_table_lookup(suspects, ip_text(&sender.ip).str);

    if (!suspect)
        g_hash_table_insert(suspects, g_strdup(ip_text(&sender.ip).str),
                            suspect =
                                g_memdup2(&(struct suspect){ .below = below.ip }, sizeof *suspect));
    suspect->mails++;
    suspect->has_many_below |= !ip_equal(&suspect->below, &below.ip);
}

/* Adds those that it finds to found, and trusts them from then on. */
static void find_relays(const struct survey *survey, const GArray *sample, unsigned share,
                        GPtrArray *found)
{
    g_autoptr(GHashTable) suspects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter each;
    void *address, *value;
    struct ip_net net;

    for (guint i = 0; i < sample->len; i++)
        count_sender(suspects, &g_array_index(sample, struct sampled, i));
    for (g_hash_table_iter_init(&each, suspects);
         g_hash_table_iter_next(&each, &address, &value);) {
        const struct suspect *suspect = value;

        if (suspect->mails < LEAST_MAILS || suspect->mails * share < sample->len ||
            !suspect->has_many_below || !ip_net_parse(address, &net) ||
            ip_nets_contain(survey->settings->not_relays, &net.base))
            continue;
        g_ptr_array_add(found, g_strdup_printf("\"%s\"", (const char *)address));
        for (guint feed = 0; feed < survey->by_feed->len; feed++)
            g_array_append_val(survey->by_feed->pdata[feed], net);
    }
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct survey survey_start(txn_t *txn, const settings_t *settings)
{
    return (struct survey){ txn,
                            settings,
                            { g_array_new(FALSE, FALSE, sizeof(mail_id)),
                              g_array_new(FALSE, FALSE, sizeof(mail_id)) },
                            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref) };
}

static char *survey_finish(const struct survey *survey)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GArray) spam = take_sample(survey, survey->mails[SIDE_SPAM]);
    g_autoptr(GArray) legitimate = take_sample(survey, survey->mails[SIDE_LEGITIMATE]);

    for (guint round = 0, known = G_MAXUINT; round < MOST_ROUNDS && known != found->len; round++) {
        known = found->len;
        find_relays(survey, spam, 10, found);
        find_relays(survey, legitimate, 2, found);
    }
    g_array_unref(survey->mails[SIDE_SPAM]);
    g_array_unref(survey->mails[SIDE_LEGITIMATE]);
    g_ptr_array_unref(survey->by_feed);
    g_ptr_array_sort(found, by_text);
    return found->len > 0 ? g_strjoinv(", ", (char **)found->pdata) : NULL;
}

/* By the run's trusted_relays, since today's settings had no part in what it asked. */
static char *relays_in_doubt(const scope_t *scope)
{
    struct survey survey = survey_start(scope->txn, scope->settings);

    for (unsigned feed = 0; feed <= scope->last_feed; feed++)
        g_ptr_array_add(survey.by_feed,
                        feed > 0
                            ? shape_trusted_relays(scope->run->shape,
                                                   name_of(scope->txn, NAME_FEED, (uint16_t)feed))
                            : g_array_new(FALSE, FALSE, sizeof(struct ip_net)));
    for (mail_id mail = 0; mail_set_next(scope, scope->scored, &mail);)
        g_array_append_val(survey.mails[side_of(&scope->mails[mail])], mail);
    return survey_finish(&survey);
}

static struct control *check_relays(fairness_t *fairness)
{
    struct control *control = control_add(fairness, "relays", NULL, NAN);
    g_autofree char *relays = relays_in_doubt(fairness->scope);

    if (!relays)
        return control;
    control_fail(
        control, "without a rank: relays in doubt",
        "Much mail came through a few addresses, with other senders below them, so IP "
        "lists have no rank yet. If they forward mail to you, add trusted_relays = [ %s ]; "
        "to the lab's settings and run again under a new %s. Put real senders, such as list "
        "servers, in not_relays.",
        relays, worded("--name", "name"));
    control->plain = g_strdup("Much mail came through addresses that may be the lab's own relays, "
                              "so IP lists have no rank.");
    return control;
}

/* Whether IP lists were asked about senders, or about the lab's own forwarders. */
void control_relays(fairness_t *fairness)
{
    struct control *control = NULL;

    if (fairness->scope->of_items)
        return;
    for (guint i = 0; i < fairness->products->len; i++) {
        const struct results *results = fairness->products->pdata[i];

        if (!results->product->shape.judges_senders)
            continue;
        if (!control)
            control = check_relays(fairness);
        if (!control_passed(control))
            control_withhold(control, results, CONCLUSIONS_ALL);
    }
}

static GArray *trusted_today(txn_t *txn, const settings_t *settings, guint feed)
{
    const GArray *relays =
        settings_feed(settings, feed > 0 ? name_of(txn, NAME_FEED, (uint16_t)feed) : "")
            ->trusted_relays;

    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(struct ip_net)), relays->data,
                               relays->len);
}

char *relays_in_stored_mail(txn_t *txn, const settings_t *settings)
{
    struct survey survey = survey_start(txn, settings);
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    struct mail_row row;

    for (mail_id mail; mail_scan_next(scan, &mail, &row);) {
        enum side side =
            categories_have(row.categories, CATEGORY_SPAM) ? SIDE_SPAM : SIDE_LEGITIMATE;

        while (survey.by_feed->len <= row.feed)
            g_ptr_array_add(survey.by_feed, trusted_today(txn, settings, survey.by_feed->len));
        if (row.categories != 0 && !(row.flags & MAIL_ITEM))
            g_array_append_val(survey.mails[side], mail);
    }
    return survey_finish(&survey);
}
