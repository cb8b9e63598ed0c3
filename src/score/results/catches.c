/* catches.c - data/tables/shared, applied to the listed items of a product's trials. */
#include "score/results/catches.h"

#include "base/data.h"
#include "mail/links/url.h"
#include "mail/scan.h"
#include "score/fairness.h"
#include "score/results/partial_result.h"
#include "store/trials/evidence.h"

#include <math.h>

/* A list spares a sender if, with 95 % confidence, it lists less of its legitimate mail. Else
 * it sweeps the sender if, as surely, it lists more of all its mail. */
#define SPARING_PERCENT 5

enum {
    TOP_ITEMS = 10,
    NAMED_OWNERS = 3,
    GLANCE = 200,      /* catches, which tell whether enough are shared to matter */
    GLANCE_SHARE = 50, /* one in so many is enough */
};

struct owned_net {
    struct ip_net net;
    const char *owner;
};

/* A provider of networks, or a host. */
struct owner {
    char *name;
    GArray *caught;               /* of mail_id: spam of which only shared items were listed */
    struct count all, legitimate; /* mail with an item of its own that was answered, and listed */
    mail_id last_counted;
};

struct decision {
    uint64_t decider;
    mail_id mail;
    uint32_t count; /* of mails with that decider, once they are folded */
};

typedef struct reading {
    const scope_t *scope;
    const struct scope_product *product;
    evidence_reader_t *reader;
    GArray *networks; /* of struct owned_net */
    GHashTable *hosts;
} reading_t;

struct catch_reading {
    reading_t of;
    catches_t *catches;
    GArray *decisions; /* of struct decision */
};

static reading_t reading_start(const scope_t *scope, const struct scope_product *product)
{
    const struct data_table *table = data_table(DATA_SHARED);
    reading_t reading = { scope, product, evidence_reader_new(),
                          g_array_new(FALSE, FALSE, sizeof(struct owned_net)),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };

    for (char ***row = table->rows; row < table->rows + table->count; row++) {
        for (char **cell = *row + 1; *cell; cell++) {
            struct owned_net network = { .owner = (*row)[1] };

            if (g_str_equal(**row, "host")) {
                char *domain = host_domain(*cell);

                g_hash_table_add(reading.hosts, g_strdup(*cell));
                g_hash_table_add(reading.hosts, domain ? domain : g_strdup(*cell));
            } else if (ip_net_parse(*cell, &network.net)) {
                g_array_append_val(reading.networks, network);
            }
        }
    }
    return reading;
}

static void reading_clear(reading_t *reading)
{
    evidence_reader_free(reading->reader);
    g_array_unref(reading->networks);
    g_hash_table_unref(reading->hosts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reading_t, reading_clear)

/* Whose it would be if it is shared: a network's provider, or the name itself. NULL for an item
 * that never is, such as one page of a shared host. */
static const char *possible_owner(const reading_t *reading, const char *item)
{
    struct ip ip;

    if (!ip_parse(item, &ip))
        return strpbrk(item, "/@") ? NULL
                                   : item + (g_str_has_prefix(item, "www.") ? strlen("www.") : 0);
    for (guint i = 0; i < reading->networks->len; i++) {
        const struct owned_net *network = &g_array_index(reading->networks, struct owned_net, i);

        if (ip_net_contains(&network->net, &ip))
            return network->owner;
    }
    return NULL;
}

static const char *owner_of(const reading_t *reading, const char *item)
{
    const char *owner = possible_owner(reading, item);
    struct ip ip;

    if (!owner || ip_parse(item, &ip) || g_hash_table_contains(reading->hosts, owner))
        return owner;

    g_autofree char *customer = g_strconcat("customer.", owner, NULL);

    return host_holders(customer).tenant == customer ? owner : NULL;
}

static bool is_first_listing(const struct lookup *lookup)
{
    return lookup->round == 0 && lookup->finding.answer == ANSWER_LISTED;
}

static bool is_shared(const reading_t *reading, const struct evidence *evidence)
{
    bool has_listing = false;

    for (size_t i = 0; i < evidence->count; i++) {
        if (!is_first_listing(&evidence->lookups[i]))
            continue;
        if (!owner_of(reading, evidence->lookups[i].item))
            return false;
        has_listing = true;
    }
    return has_listing;
}

static const struct evidence *evidence_of(const reading_t *reading, mail_id mail)
{
    struct partial_row row;

    partial_row_get(reading->scope->txn, product_trial(reading->product, mail), &row);
    return evidence_read(reading->reader, reading->scope->txn, mail, &row);
}

static void owner_free(void *data)
{
    g_autofree struct owner *owner = data;

    g_array_unref(owner->caught);
    g_free(owner->name);
}

static struct owner *owner_named(catches_t *catches, const char *name)
{
    struct owner *owner = g_hash_table_lookup(catches->owners, name);

    if (!owner) {
        owner = g_new(struct owner, 1);
        *owner =
            (struct owner){ g_strdup(name), .caught = g_array_new(FALSE, FALSE, sizeof(mail_id)) };
        g_hash_table_insert(catches->owners, owner->name, owner);
    }
    return owner;
}

struct catch_reading *catches_begin(const scope_t *scope, const struct scope_product *product)
{
    struct catch_reading *reading = g_new(struct catch_reading, 1);
    catches_t *catches = g_new(catches_t, 1);

    *catches = (catches_t){
        .unproven_mail = mail_set_new(scope),
        .sweeping_mail = mail_set_new(scope),
        .items = g_array_new(FALSE, FALSE, sizeof(struct catching_item)),
        .owners = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, owner_free),
    };
    *reading = (struct catch_reading){ reading_start(scope, product), catches,
                                       g_array_new(FALSE, FALSE, sizeof(struct decision)) };
    return reading;
}

static bool is_catch(const struct scope_trial *trial)
{
    return trial->counting == COUNTING_VERDICT && trial->blocked &&
           side_of(trial->mail) == SIDE_SPAM;
}

void catches_add(struct catch_reading *reading, const struct scope_trial *trial,
                 const struct evidence *evidence)
{
    if (!is_catch(trial))
        return;

    catches_t *catches = reading->catches;
    struct decision decision = { evidence_decider(evidence), trial->id, 1 };
    bool shared = is_shared(&reading->of, evidence);

    if (trial->partial->listed_items > 0 && decision.decider != 0)
        g_array_append_val(reading->decisions, decision);
    catches->dedicated += !shared;
    catches->shared += shared;
    mail_set_put(catches->unproven_mail, trial->id, shared);
    for (size_t i = 0; shared && i < evidence->count; i++)
        if (is_first_listing(&evidence->lookups[i]))
            g_array_append_val(
                owner_named(catches, owner_of(&reading->of, evidence->lookups[i].item))->caught,
                trial->id);
}

static void read_owners_mail(catches_t *catches, const reading_t *reading)
{
    g_autoptr(scope_walk_t) walk = scope_walk_new(reading->scope, reading->product);

    for (struct scope_trial trial; scope_walk_next(walk, &trial);) {
        if (trial.counting != COUNTING_VERDICT || trial.flagged)
            continue;

        const struct evidence *evidence =
            evidence_read(reading->reader, reading->scope->txn, trial.id, trial.partial);

        for (size_t i = 0; i < evidence->count; i++) {
            const struct lookup *lookup = &evidence->lookups[i];
            const char *name = possible_owner(reading, lookup->item);
            struct owner *owner = name ? g_hash_table_lookup(catches->owners, name) : NULL;

            if (!owner || owner->last_counted == trial.id || lookup->finding.answer == ANSWER_NONE)
                continue;
            owner->last_counted = trial.id;
            count_verdict(&owner->all, lookup->finding.answer == ANSWER_LISTED);
            if (side_of(trial.mail) != SIDE_SPAM)
                count_verdict(&owner->legitimate, lookup->finding.answer == ANSWER_LISTED);
        }
    }
}

static int most_caught_first(const void *left, const void *right)
{
    const struct owner *a = left, *b = right;

    return a->caught->len != b->caught->len ? (a->caught->len < b->caught->len ? 1 : -1)
                                            : strcmp(a->name, b->name);
}

static void settle_owners(catches_t *catches, const scope_t *scope)
{
    g_autoptr(GList) owners =
        g_list_sort(g_hash_table_get_values(catches->owners), most_caught_first);
    GString *names = g_string_new(NULL);
    unsigned named = 0;

    for (const GList *link = owners; link; link = link->next) {
        const struct owner *owner = link->data;

        if (estimate_rate(owner->legitimate.blocked, owner->legitimate.total, 1).high <
            SPARING_PERCENT)
            for (guint i = 0; i < owner->caught->len; i++)
                mail_set_drop(catches->unproven_mail, g_array_index(owner->caught, mail_id, i));
        else if (named++ <= NAMED_OWNERS)
            g_string_append_printf(names, "%s%s", named > 1 ? ", " : "",
                                   named > NAMED_OWNERS ? "and others" : owner->name);
        if (estimate_rate(owner->all.blocked, owner->all.total, 1).low > SPARING_PERCENT)
            for (guint i = 0; i < owner->caught->len; i++)
                mail_set_put(catches->sweeping_mail, g_array_index(owner->caught, mail_id, i),
                             true);
    }
    catches->unproven_owners = g_string_free(names, FALSE);
    mail_set_keep(scope, catches->sweeping_mail, catches->unproven_mail);
    catches->sweeping = mail_set_count(scope, catches->sweeping_mail);
    catches->unproven = mail_set_count(scope, catches->unproven_mail);
}

static int by_decider(const void *left, const void *right)
{
    const struct decision *a = left, *b = right;

    return (a->decider > b->decider) - (a->decider < b->decider);
}

static int most_mails_first(const void *left, const void *right)
{
    const struct decision *a = left, *b = right;

    return a->count != b->count ? (a->count < b->count ? 1 : -1)
                                : (a->mail > b->mail) - (a->mail < b->mail);
}

static void name_top_items(catches_t *catches, const reading_t *reading, GArray *decisions)
{
    struct decision *all = (struct decision *)(void *)decisions->data;
    guint kept = 0;

    g_array_sort(decisions, by_decider);
    for (guint i = 0; i < decisions->len; i++)
        if (kept > 0 && all[kept - 1].decider == all[i].decider)
            all[kept - 1].count++;
        else
            all[kept++] = all[i];
    g_array_sort(g_array_set_size(decisions, kept), most_mails_first);
    for (guint i = 0; i < MIN(kept, TOP_ITEMS) && all[i].count > 1; i++) {
        const struct lookup *lookup = evidence_deciding(evidence_of(reading, all[i].mail));
        const char *owner = owner_of(reading, lookup->item);
        struct catching_item item = { g_strdup(lookup->item),
                                      owner ? owner_named(catches, owner)->name : NULL,
                                      all[i].count, all[i].mail };

        g_array_append_val(catches->items, item);
    }
}

catches_t *catches_end(struct catch_reading *reading)
{
    catches_t *catches = reading->catches;

    if (catches->shared > 0)
        read_owners_mail(catches, &reading->of);
    settle_owners(catches, reading->of.scope);
    name_top_items(catches, &reading->of, reading->decisions);
    g_array_unref(reading->decisions);
    reading_clear(&reading->of);
    g_free(reading);
    return catches;
}

catches_t *catches_read(const scope_t *scope, const struct scope_product *product)
{
    struct catch_reading *reading = catches_begin(scope, product);
    g_autoptr(scope_walk_t) walk = scope_walk_new(scope, product);

    for (struct scope_trial trial; scope_walk_next(walk, &trial);)
        if (is_catch(&trial))
            catches_add(reading, &trial,
                        evidence_read(reading->of.reader, scope->txn, trial.id, trial.partial));
    return catches_end(reading);
}

void catches_free(catches_t *catches)
{
    if (!catches)
        return;
    for (guint i = 0; i < catches->items->len; i++)
        g_free(g_array_index(catches->items, struct catching_item, i).item);
    g_array_unref(catches->items);
    g_hash_table_unref(catches->owners);
    g_free(catches->unproven_mail);
    g_free(catches->sweeping_mail);
    g_free(catches->unproven_owners);
    g_free(catches);
}

/* By an even sample, so that ranking a sound list needs little of its evidence. */
bool may_rest_on_shared(const struct results *results)
{
    g_auto(reading_t) reading = reading_start(results->scope, results->product);
    uint64_t step = tally_spam(&results->all.tally).blocked / GLANCE + 1, turn = 0, seen = 0,
             shared = 0;

    for (mail_id mail = 0; mail_set_next(results->scope, results->scope->spam, &mail);) {
        if (mail_set_has(results->blocked, mail) && turn++ % step == 0) {
            seen++;
            shared += is_shared(&reading, evidence_of(&reading, mail));
        }
    }
    return GLANCE_SHARE * shared > seen;
}

/* A list's score, as it is and without its sweeping catches. */
struct claim {
    const struct results *results;
    const catches_t *catches; /* or NULL, if too few are shared */
    double score, sound_score;
};

static struct claim claim_of(const struct partial_result *result)
{
    const struct results *results = &result->results;
    const struct score_estimates *scores = &results->scores;
    double score =
        isnan(scores->final_score.value) ? scores->catch_rate.value : scores->final_score.value;
    struct claim claim = { results, NULL, score, score };

    if (result->may_rest_on_shared) {
        claim.catches = result->catches;
        claim.sound_score -= scores->catch_rate.value * (double)claim.catches->sweeping /
                             (double)(claim.catches->dedicated + claim.catches->shared);
    }
    return claim;
}

static bool owes_its_place(const struct claim *claim, const struct claim *all, guint count)
{
    const char *group = claim->results->product->shape.group;

    for (const struct claim *rival = all; rival < all + count; rival++)
        if (g_str_equal(rival->results->product->shape.group, group) && rival->results->reliable &&
            rival->results->took_part && claim->score > rival->score &&
            claim->sound_score < rival->sound_score)
            return true;
    return false;
}

static void judge_claim(fairness_t *fairness, const struct claim *claim, const struct claim *all)
{
    uint64_t caught = tally_spam(&claim->results->all.tally).blocked;
    bool is_most = 2 * claim->catches->unproven > caught;

    if (!is_most && !owes_its_place(claim, all, fairness->products->len))
        return;

    struct control *control = control_add(fairness, "shared_senders", claim->results,
                                          100 * (double)claim->catches->unproven / (double)caught);
    control_fail(control, "without a rank: it rests on shared senders",
                 "%s of senders or hosts that many people share (%s), and the lab's legitimate "
                 "mail does not show that it spares them. It gets a rank once that does.",
                 is_most ? "Most of its catches are" : "It passes a rival only by catches",
                 claim->catches->unproven_owners);
    control_withhold(control, claim->results, CONCLUSION_RANK | CONCLUSION_CLAIMS);
}

void control_shared_senders(fairness_t *fairness)
{
    guint count = fairness->products->len;
    g_autofree struct claim *claims = g_new(struct claim, count);

    for (guint i = 0; i < count; i++)
        claims[i] = claim_of(fairness->products->pdata[i]);
    for (guint i = 0; i < count; i++)
        if (claims[i].catches)
            judge_claim(fairness, &claims[i], claims);
}
