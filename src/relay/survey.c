/* survey.c - unrelated senders do not agree on a field or a tag that no standard knows. If their
 * mail has one all the same, it was put there after they sent it. */
#include "relay/survey.h"

#include "base/category.h"
#include "mail/address.h"
#include "mail/copy/additions.h"
#include "mail/header.h"
#include "mail/received.h"
#include "mail/scan.h"
#include "mail/spam_report.h"
#include "store/mail/mail.h"
#include "store/trials/copies.h"

enum {
    SAMPLE_MAILS = 2000, /* of each kind in a feed */
    LEAST_SENDERS = 5,
};

enum kind {
    KIND_JUNK,
    KIND_OTHER,
    KIND_COUNT
};

/* Shares of the senders of one kind. Spam software has fields in common, but hardly tags. */
#define MANY 0.5
#define MUCH_JUNK_FOR_FIELD (1.0 / 3)
#define MUCH_JUNK_FOR_TAG 0.05

/* "Junk alone" allows for the earlier filter's false positives: so much of the junk's share. */
#define STRAYS 0.1

struct senders {
    unsigned of[KIND_COUNT];
    unsigned above_hop; /* on whose mail it stands where no sender can write */
};

struct survey {
    txn_t *txn;
    struct senders all;
    GHashTable *keys; /* to struct senders */
};

/* All the authors on a list count as one, since the list writes on the mail of each. */
static uint64_t sender_of(struct span header)
{
    static const char *const lists[] = { "List-Id", "List-Post", "Mailing-List", "X-Mailing-List",
                                         "X-BeenThere" };
    g_autofree char *from = address_in_field(header, "From");

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        struct span list = header_find(header, lists[i]);

        if (list.len > 0)
            return span_hash(0, list);
    }
    return span_hash(0, address_domain(span_of(from)));
}

/* One machine's campaign has one sender too, whatever names it forges. */
static uint64_t mailing_of(txn_t *txn, mail_id mail)
{
    struct mail_record record = mail_record_get(txn, mail);
    mail_id campaign = mail_row_get(txn, mail).campaign;

    return span_hash(scramble(0, campaign ? campaign : mail),
                     span_of(ip_text(&record.sending_ip).str));
}

static bool is_new(GHashTable *seen, uint64_t hash)
{
    return g_hash_table_add(seen, g_memdup2(&hash, sizeof hash));
}

static void count_suspects(struct survey *survey, struct span header, enum kind kind)
{
    struct span hop = received_origin(header, NULL, &(struct origin){ 0 });
    g_autoptr(GHashTable) suspects = suspects_in(header);
    g_autoptr(GHashTable) above =
        suspects_in(span_head(header, hop.data ? (size_t)(hop.data - header.data) : 0));
    GHashTableIter iter;
    void *key;

    survey->all.of[kind]++;
    for (g_hash_table_iter_init(&iter, suspects); g_hash_table_iter_next(&iter, &key, NULL);) {
        struct senders *senders = g_hash_table_lookup(survey->keys, key);

        if (!senders)
            g_hash_table_insert(survey->keys, g_strdup(key), senders = g_new0(struct senders, 1));
        senders->of[kind]++;
        senders->above_hop += g_hash_table_contains(above, key);
    }
}

/* Each sender is heard once. */
static void read_sample(struct survey *survey, const GArray *mails, enum kind kind)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);

    for (guint i = 0; i < MIN(mails->len, SAMPLE_MAILS); i++) {
        mail_id mail = g_array_index(mails, mail_id, shuffle(0, mails->len, i));
        g_autoptr(GBytes) bytes = original_header(survey->txn, mail);
        struct span header = header_within_limit(span_of_bytes(bytes));

        if (header_find(header, "Received").data && is_new(seen, sender_of(header)) &&
            is_new(seen, mailing_of(survey->txn, mail)))
            count_suspects(survey, header, kind);
        g_free(txn_take_damage(survey->txn));
    }
}

static double share_of(const struct survey *survey, const struct senders *senders, enum kind kind)
{
    return (double)senders->of[kind] / MAX(survey->all.of[kind], 1);
}

static bool is_on_many(const struct survey *survey, const struct senders *senders)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (senders->of[kind] >= LEAST_SENDERS && share_of(survey, senders, kind) >= MANY)
            return true;
    return senders->above_hop >= LEAST_SENDERS &&
           senders->above_hop > (senders->of[KIND_JUNK] + senders->of[KIND_OTHER]) / 2;
}

static bool is_on_junk(const struct survey *survey, const struct senders *senders, const char *key)
{
    double share = share_of(survey, senders, KIND_JUNK);

    return senders->of[KIND_JUNK] >= LEAST_SENDERS &&
           share >=
               (g_str_has_prefix(key, SUBJECT_TAG) ? MUCH_JUNK_FOR_TAG : MUCH_JUNK_FOR_FIELD) &&
           share_of(survey, senders, KIND_OTHER) <= share * STRAYS;
}

static void survey_feed(txn_t *txn, uint16_t feed, GArray *const mails[KIND_COUNT])
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) on_many = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autoptr(GPtrArray) on_junk = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autoptr(GString) record = g_string_new(NULL);
    struct survey survey = { txn, .keys = keys };
    GHashTableIter iter;
    void *key, *senders;

    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        read_sample(&survey, mails[kind], kind);
    for (g_hash_table_iter_init(&iter, keys); g_hash_table_iter_next(&iter, &key, &senders);) {
        if (is_on_junk(&survey, senders, key))
            g_ptr_array_add(on_junk, key);
        else if (is_on_many(&survey, senders))
            g_ptr_array_add(on_many, key);
    }
    pack_texts(record, (const char *const *)on_many->pdata);
    pack_texts(record, (const char *const *)on_junk->pdata);
    additions_put(txn, feed, span_of_string(record));
}

/* Of GArray of mail_id, by feed and then kind. */
static GPtrArray *sort_mail(txn_t *txn)
{
    GPtrArray *piles = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    struct mail_row row;

    for (mail_id mail; mail_scan_next(scan, &mail, &row);) {
        guint first = row.feed * (guint)KIND_COUNT;
        enum kind kind = categories_have(row.categories, CATEGORY_SPAM) ? KIND_JUNK : KIND_OTHER;

        while (piles->len < first + KIND_COUNT)
            g_ptr_array_add(piles, g_array_new(FALSE, FALSE, sizeof mail));
        if (!(row.flags & MAIL_ITEM))
            g_array_append_val(piles->pdata[first + kind], mail);
    }
    return piles;
}

bool survey_feeds(store_t *store, GError **error)
{
    g_autoptr(txn_t) txn = store_write(store);
    g_autoptr(GPtrArray) piles = sort_mail(txn);

    for (guint first = KIND_COUNT; first < piles->len; first += KIND_COUNT, txn_yield(txn))
        survey_feed(txn, first / KIND_COUNT,
                    (GArray *[]){ piles->pdata[first], piles->pdata[first + 1] });
    return txn_finish(txn, error);
}

additions_t additions_of(txn_t *txn, uint16_t feed)
{
    struct unpack in = { .rest = additions_get(txn, feed) };
    additions_t additions = { .on_many = unpack_texts(&in) };

    additions.on_junk = unpack_texts(&in);
    return additions;
}

void additions_clear(additions_t *additions)
{
    g_strfreev(additions->on_many);
    g_strfreev(additions->on_junk);
}
