/* fair_copy.c - from the settings to a plan for a mail, and that plan in the store. */
#include "relay/fair_copy.h"

#include "mail/marks.h"
#include "mail/spam_report.h"
#include "parser/confined.h"
#include "relay/survey.h"
#include "store/names.h"
#include "store/trials/copies.h"
#include "store/trials/journal.h"

copy_plan_t *fair_copy_find(txn_t *txn, uint32_t run, mail_id mail)
{
    struct unpack in = { 0 };

    if (!copy_record_get(txn, run, mail, &in.rest))
        return NULL;
    copy_plan_t *plan = unpack_copy_plan(&in);
    if (in.damaged)
        txn_damaged(txn, "the changes to mail %u cannot be read", mail);
    return plan;
}

/* Left in, an old mark would hide the same one from the product. Standard fields, such as the
 * subject, are the author's and stay. */
static void drop_old_marks(GPtrArray *drop, const GArray *conditions, struct span content)
{
    for (guint i = 0; i < conditions->len; i++) {
        const struct header_condition *condition =
            &g_array_index(conditions, struct header_condition, i);
        bool is_mark = g_ascii_strncasecmp(condition->header, "X-", 2) == 0 ||
                       strcasestr(condition->header, "spam");

        if (is_mark && header_has_mark(content, condition))
            g_ptr_array_add(drop, (char *)condition->header);
    }
}

static GPtrArray *fields_to_drop(const settings_t *settings, struct span content)
{
    GPtrArray *drop = g_ptr_array_new_null_terminated(8, NULL, TRUE);

    for (const char *const *name = settings->drop_headers; name && *name; name++)
        g_ptr_array_add(drop, (char *)*name);
    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        if (product->full) {
            drop_old_marks(drop, product->full->spam_if, content);
            drop_old_marks(drop, product->full->scanned_if, content);
        }
    }
    return drop;
}

copy_plan_t *fair_copy_plan(txn_t *txn, const settings_t *settings, mail_id mail,
                            struct span content)
{
    uint16_t feed_number = mail_row_get(txn, mail).feed;
    const struct feed *feed = settings_feed(settings, name_of(txn, NAME_FEED, feed_number));
    g_auto(additions_t) additions = additions_of(txn, feed_number);
    struct mail_record record = mail_record_get(txn, mail);
    g_autoptr(GPtrArray) drop = fields_to_drop(settings, spam_report_original(content));
    struct copy_input input = { .stored = content,
                                .sender = record.sender,
                                .recipient = record.recipient,
                                .client = record.has_origin ? &record.origin : NULL,
                                .now = wall_now() };
    struct copy_options options = { .domain = settings->domain,
                                    .addresses = settings->addresses,
                                    .seed = settings->seed,
                                    .trusted = feed->trusted_relays,
                                    .drop = (const char *const *)drop->pdata,
                                    .keep = settings->keep_headers,
                                    .on_many = (const char *const *)additions.on_many,
                                    .on_junk = (const char *const *)additions.on_junk,
                                    .completes = true,
                                    .unlist = feed->unlist,
                                    .renew_date = settings->renew_date };

    return confined_copy_plan(txn, settings, &input, &options);
}

bool fair_copy_keep(txn_t *txn, uint32_t run, mail_id mail, const copy_plan_t *plan)
{
    g_autoptr(GString) record = g_string_sized_new(512);
    struct span kept;

    pack_copy_plan(record, plan);
    if (copy_record_get(txn, run, mail, &kept))
        return span_equal(kept, span_of_string(record));
    copy_record_put(txn, run, mail, span_of_string(record));
    gaps_put(txn, run, mail, plan->origin.gaps);
    return true;
}
