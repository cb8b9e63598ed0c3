/* list_check.c - asks a partial product its test points and some canaries, and sizes its quota. */
#include "lab/testing/testing.h"

#include "base/data.h"
#include "partial/consult.h"
#include "partial/items.h"
#include "partial/lookup_types.h"
#include "partial/sample.h"
#include "relay/check/check.h"
#include "report/explain/explain.h"
#include "report/figure.h"
#include "score/canaries.h"

#include <math.h>

#define CANARY_PATIENCE (3 * SECOND) /* of waiting for a product's rate */

enum {
    MOST_CANARIES = 5,
    REQUESTS_PER_CANARY = 100, /* of a daily limit */
};

static char *harmless_item(const struct partial_product *product)
{
    const char *example = product->input == INPUT_IP && !product->ipv4
                              ? "2001:db8::1"
                              : input_traits[product->input].example;

    return product->hash == HASH_NONE ? g_strdup(example) : item_hash_of(product->hash, example);
}

static size_t canaries_affordable(const struct partial_product *product)
{
    size_t most = product->allowlist ? 0 : MOST_CANARIES;

    if (product->daily_limit > 0)
        most = MIN(most, product->daily_limit / REQUESTS_PER_CANARY);
    if (product->interval > 0)
        most = MIN(most, (size_t)(CANARY_PATIENCE / product->interval));
    return most;
}

static void add_canary(const char *item, const char *plain, void *context)
{
    struct consultation *consultation = context;

    if (consultation->items.count < canaries_affordable(consultation->product->partial))
        inquiry_add(&consultation->items, &(struct lookup){ .item = item, .plain = plain });
}

/* Returns how many. */
static size_t add_canaries(struct consultation *consultation)
{
    const struct data_table *table = data_table(DATA_CANARIES);
    struct item_sink sink = item_sink_start(consultation->product, add_canary, consultation);

    for (size_t i = 0; i < table->count; i++) {
        g_auto(subject_t) subject = { 0 };

        if (subject_parse(table->rows[i][0], &subject) &&
            subject_suits(&subject, sink.product->input))
            items_of_subject(&sink, &subject);
    }
    return consultation->items.count;
}

static const char *advice(enum cause health, const struct partial_product *product)
{
    switch (health) {
    case CAUSE_LIST_DEAD:
        return "if it has another test point or none, set test_listed to that or to false";
    case CAUSE_LISTS_EVERYTHING:
        return "its zone may be parked, or this resolver over its quota";
    case CAUSE_LIST_REFUSES:
        return lookup_ops_of(product->type)->if_refused;
    case CAUSE_RESOLVER_REWRITES:
        return "use one that passes on 127.0.0.0/8 and NXDOMAIN unchanged";
    case CAUSE_NO_RESOLVER:
        return "start it, check its way out, or check the lab's resolvers";
    default:
        return lookup_ops_of(product->type)->if_silent;
    }
}

static void note_lookup(GString *notes, const char *role, const struct lookup *lookup)
{
    g_autofree char *reply = reply_describe(&lookup->reply);
    g_autofree char *reason = reason_describe(lookup);
    g_autofree char *latency = duration_format(lookup->reply.latency);

    check_note(notes, "%s%s: %s, in %s: %s%s%s", role, lookup->item,
               answer_words[lookup->finding.answer], latency, reply, reason ? "; TXT " : "",
               reason ? reason : "");
}

/* example is NULL for a product with test points. */
static bool note_health(GString *notes, const struct consultation *consultation,
                        const struct lookup *example)
{
    const struct partial_product *product = consultation->product->partial;
    enum cause fault = example ? example->finding.cause : consultation->check.health;

    for (size_t i = 0; i < consultation->points.count; i++)
        note_lookup(notes, "test point ", &consultation->points.lookups[i]);
    if (example)
        note_lookup(notes, "", example);
    if (fault != CAUSE_NONE) {
        g_string_append_printf(notes, "%s; %s\n", cause_text(fault), advice(fault, product));
        return false;
    }
    if (consultation->account)
        g_string_append_printf(notes, "%s\n", consultation->account);
    if (!product->test_listed && !product->file)
        g_string_append(notes, "warning: without test_listed, a product that lists nothing at all "
                               "cannot be told from a working one\n");
    return true;
}

/* Returns whether one of them is clear. */
static bool note_canaries(GString *notes, const settings_t *settings,
                          const struct consultation *consultation, size_t count)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new_null_terminated(1, NULL, true);
    struct canaries canaries = { .checked = wall_now() };
    g_autoptr(GError) error = NULL;

    for (size_t i = 0; i < count; i++) {
        const struct lookup *lookup = &consultation->items.lookups[i];

        canaries.answered += lookup->finding.answer != ANSWER_NONE;
        if (lookup->finding.answer == ANSWER_LISTED)
            g_ptr_array_add(listed, (char *)(lookup->plain ? lookup->plain : lookup->item));
    }
    if (canaries.answered == 0)
        return false;
    canaries.listed = (char **)listed->pdata;

    g_autofree char *names = g_strjoinv(", ", canaries.listed);
    g_string_append_printf(notes, "%sit lists %u of %u canaries, which no list should hold%s%s\n",
                           *names ? "warning: " : "", listed->len, canaries.answered,
                           *names ? ": " : "", names);
    if (!canaries_put(settings, consultation->product, &canaries, &error))
        g_string_append(notes,
                        "warning: no report will say so, as the lab's folder is not writable\n");
    return listed->len < canaries.answered;
}

static void note_quota(GString *notes, const struct product *product, store_t *store)
{
    double requests = requests_per_day(product->partial);

    if (isinf(requests))
        return;

    g_autoptr(txn_t) txn = store ? store_read(store) : NULL;
    double flow = txn ? mails_per_day(txn, wall_now()) : 0;
    double cost = txn ? lookups_per_mail(txn, product) : 1;

    g_string_append_printf(notes, "its quota covers about %s a day, at %.2g lookups for each",
                           figure_counted((uint64_t)(requests / cost), "mail").str, cost);
    if (flow > 0)
        g_string_append_printf(notes, ": %.3g %% of the %s a day that serve takes\n",
                               fmin(100 * requests / cost / flow, 100),
                               figure_count((uint64_t)flow).str);
    else
        g_string_append(notes, "; if more come, serve asks it about a sample\n");
}

bool list_check(const settings_t *settings, const struct product *product, store_t *store,
                GString *notes)
{
    struct consultation consultation = { .product = product };
    g_autofree char *harmless = harmless_item(product->partial);
    size_t canaries = add_canaries(&consultation);
    bool needs_example = test_point_count(product->partial) == 0;

    if (needs_example)
        inquiry_add_item(&consultation.items, harmless, SOURCE_CLIENT);
    consult(&consultation, 1);

    const struct lookup *example = needs_example ? &consultation.items.lookups[canaries] : NULL;
    bool is_fit = !consultation.error && note_health(notes, &consultation, example);

    /* Lists of networks that are never routed rightly hold the example. */
    if (is_fit && !note_canaries(notes, settings, &consultation, canaries) && example &&
        example->finding.answer == ANSWER_LISTED)
        g_string_append(notes, "warning: it lists an example, and so perhaps everything\n");
    if (is_fit)
        note_quota(notes, product, store);
    if (is_fit && consultation.has_lost_lines)
        g_string_append(notes, "lines that are not understood were skipped; mend or remove them\n");
    if (consultation.error)
        check_note(notes, "%s", consultation.error->message);
    consultation_clear(&consultation);
    return is_fit && !consultation.has_lost_lines;
}
