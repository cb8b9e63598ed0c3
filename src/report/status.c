/* status.c - the status for people, for scripts and for Prometheus. */
#include "report/status.h"

#include "base/text.h"
#include "page/json_put.h"
#include "report/figure.h"
#include "store/mail/damage.h"

#include <inttypes.h>
#include <math.h>

void lab_status_clear(lab_status_t *status)
{
    if (!status->runs)
        return;
    g_ptr_array_unref(status->runs);
    g_array_unref(status->feeds);
    g_array_unref(status->products);
    g_array_unref(status->damage);
    g_string_chunk_free(status->names);
}

static char *ago(usec_t moment)
{
    g_autofree char *age = duration_format(MAX(wall_now() - moment, 0));

    return moment ? g_strconcat(age, " ago", NULL) : g_strdup("never");
}

static void list_moment(listing_t *listing, usec_t moment)
{
    g_autofree char *age = ago(moment);

    listing_time(listing, moment);
    listing_say(listing, age);
    listing_tone(listing, moment ? TONE_PLAIN : TONE_FAINT);
}

static void list_amount(listing_t *listing, uint64_t count)
{
    listing_count(listing, count);
    if (listing_is_in_console(listing))
        listing_say(listing, figure_count(count).str);
    listing_tone(listing, count > 0 ? TONE_PLAIN : TONE_FAINT);
}

void list_pending(listing_t *listing, uint64_t pending, const char *run, const char *product)
{
    list_amount(listing, pending);
    if (pending == 0)
        return;
    listing_link(listing, "product", product);
    listing_link(listing, "run", run);
    listing_link(listing, "outcome", "pending");
}

void list_report_link(listing_t *listing, enum track_kind track, const char *key, const char *name)
{
    listing_text(listing, name ? "report" : NULL);
    listing_view(listing, track == TRACK_FULL ? "/report/full" : "/report/partial");
    if (name)
        listing_link(listing, key, name);
}

/* Frees the listing, as does list_products. */
static void list_feeds(listing_t *listing, const lab_status_t *status)
{
    static const struct listing_column columns[] = {
        { "name", .title = "Feed" },
        { "mails", .title = "Mails", .kind = COLUMN_NUMBER },
        { "last_hour", .title = "Last hour", .kind = COLUMN_NUMBER },
        { "held", .title = "Held", .kind = COLUMN_NUMBER },
        { "last_mail_at", .title = "Last mail" },
        { 0 },
    };

    listing_columns(listing, columns);
    for (guint i = 0; i < status->feeds->len; i++) {
        const struct feed_flow *feed = &g_array_index(status->feeds, struct feed_flow, i);

        listing_text(listing, feed->name);
        list_amount(listing, feed->mails);
        listing_link(listing, "feed", feed->name);
        list_amount(listing, feed->last_hour);
        list_amount(listing, feed->held);
        list_moment(listing, feed->last_arrival);
    }
    listing_free(listing);
}

static void list_product(listing_t *listing, const struct product_health *health)
{
    const struct product_status *noted = &health->noted;
    g_autofree char *failed = ago(noted->last_error_at);
    g_autofree char *error = g_strdup_printf("last error, %s: %s", failed, noted->last_error);

    listing_text(listing, health->product->name);
    listing_detail(listing, *noted->last_error ? error : NULL);
    if (health->run) {
        listing_link(listing, "product", health->product->name);
        listing_link(listing, "run", health->run);
    }
    listing_text(listing, track_words[health->product->track]);
    list_pending(listing, health->pending, health->run, health->product->name);
    listing_text(listing, noted->failing ? "failing" : noted->last_answer_at ? "ok" : "unknown");
    listing_tone(listing, noted->failing          ? TONE_RED
                          : noted->last_answer_at ? TONE_GREEN
                                                  : TONE_PLAIN);
    list_moment(listing, noted->last_answer_at);
    listing_text(listing, *noted->last_error ? noted->last_error : NULL);
    listing_time(listing, noted->last_error_at);
}

static void list_products(listing_t *listing, const lab_status_t *status)
{
    static const struct listing_column columns[] = {
        { "name", .title = "Product" },
        { "track", .title = "Track" },
        { "backlog", .title = "Backlog", .kind = COLUMN_NUMBER },
        { "health", .title = "Health" },
        { "last_answer_at", .title = "Last answer" },
        { .key = "last_error" },
        { .key = "last_error_at" },
        { 0 },
    };

    listing_columns(listing, columns);
    for (guint i = 0; i < status->products->len; i++)
        list_product(listing, &g_array_index(status->products, struct product_health, i));
    listing_free(listing);
}

void status_write_page(page_t *page, const lab_status_t *status)
{
    list_products(listing_on_page(page, "Products"), status);
    list_feeds(listing_on_page(page, "Feeds"), status);
}

static void print_changes(FILE *out, const GPtrArray *changes)
{
    enum {
        SHOWN = 5
    };

    if (changes->len == 0)
        return;
    fprintf(out, "\nChanges of the settings%s\n",
            changes->len > SHOWN ? " (the latest; --format json has all)" : "");
    for (guint i = changes->len - MIN(changes->len, SHOWN); i < changes->len; i++) {
        g_autofree char *change = text_printable(span_of(changes->pdata[i]));

        fprintf(out, "  %s\n", change);
    }
}

void status_write_text(FILE *out, const lab_status_t *status)
{
    fprintf(out, "The lab is %s, and holds %" PRIu64 " mails.",
            status->running ? "running" : "not running", status->mails);
    if (status->run)
        fprintf(out, " Run: %s, with %s.", status->run->name,
                figure_counted(status->unmatched, "unmatched return").str);
    fputs("\n\n", out);
    list_feeds(listing_new(out, LISTING_TEXT), status);
    fputs("\n", out);
    list_products(listing_new(out, LISTING_TEXT), status);
    if (status->run)
        print_changes(out, status->run->changes);
    for (guint i = 0; i < status->damage->len; i++) {
        const struct damage *damage = &g_array_index(status->damage, struct damage, i);

        fprintf(out, "%sMail %u is damaged, and set aside: %s\n", i == 0 ? "\n" : "", damage->mail,
                damage->what);
    }
}

void status_write_json(FILE *out, const lab_status_t *status)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_object *root = json_object_new_object();

    put_bool(root, "running", status->running);
    put_text(root, "run", status->run ? status->run->name : NULL);
    put_count(root, "mails", status->mails);
    put_count(root, "unmatched", status->unmatched);
    list_feeds(listing_in_array(put_array(root, "feeds")), status);
    list_products(listing_in_array(put_array(root, "products")), status);

    json_object *changes = put_array(root, "changes"), *damaged = put_array(root, "damaged");

    for (guint i = 0; status->run && i < status->run->changes->len; i++)
        put_text(changes, NULL, status->run->changes->pdata[i]);
    for (guint i = 0; i < status->damage->len; i++)
        put_count(damaged, NULL, g_array_index(status->damage, struct damage, i).mail);
    json_finish(text, root);
    fputs(text->str, out);
}

struct metric {
    const char *name, *help;
};

static void print_heading(FILE *out, struct metric metric)
{
    fprintf(out, "# HELP spamlab_%s %s\n# TYPE spamlab_%s %s\n", metric.name, metric.help,
            metric.name, g_str_has_suffix(metric.name, "_total") ? "counter" : "gauge");
}

static void print_plain(FILE *out, struct metric metric, uint64_t value)
{
    print_heading(out, metric);
    fprintf(out, "spamlab_%s %" PRIu64 "\n", metric.name, value);
}

/* Names are printable, so only these two need an escape. */
static char *label_value(const char *name)
{
    GString *value = g_string_new(name);

    g_string_replace(value, "\\", "\\\\", 0);
    g_string_replace(value, "\"", "\\\"", 0);
    return g_string_free(value, FALSE);
}

static void print_feed_metrics(FILE *out, const GArray *feeds)
{
    static const struct metric metrics[] = {
        { "feed_mails_total", "Mails stored." },
        { "feed_held_mails", "Mails that wait for their turn in the feed's pace." },
        { "feed_last_mail_timestamp_seconds", "When the last mail was stored; 0 for never." },
    };

    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
        print_heading(out, metrics[m]);
        for (guint i = 0; i < feeds->len; i++) {
            const struct feed_flow *feed = &g_array_index(feeds, struct feed_flow, i);
            uint64_t values[] = { feed->mails, feed->held, feed->last_arrival / SECOND };
            g_autofree char *name = label_value(feed->name);

            /* A feed that has left the settings must not look like one that has dried up. */
            if (feed->is_set || !g_str_has_suffix(metrics[m].name, "_seconds"))
                fprintf(out, "spamlab_%s{feed=\"%s\"} %" PRIu64 "\n", metrics[m].name, name,
                        values[m]);
        }
    }
}

static double share_blocked(struct count count)
{
    return count.total > 0 ? (double)count.blocked / (double)count.total : NAN;
}

static void print_product_metrics(FILE *out, const GArray *products)
{
    static const struct metric metrics[] = {
        { "product_backlog", "Trials that are not settled." },
        { "product_failing", "1 if its latest attempt, lookup or test point failed." },
        { "product_last_answer_timestamp_seconds", "When it last answered; 0 for never." },
        { "product_last_error_timestamp_seconds", "When it last failed; 0 for never." },
        { "product_recent_spam_mails", "Live spam of the last day that it has judged." },
        { "product_recent_catch_ratio", "The share of that which it blocked." },
        { "product_recent_legitimate_mails", "The same for ham and newsletters." },
        { "product_recent_false_positive_ratio", "The share of those that it blocked." },
    };

    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
        print_heading(out, metrics[m]);
        for (guint i = 0; i < products->len; i++) {
            const struct product_health *each = &g_array_index(products, struct product_health, i);
            uint64_t answered = each->noted.last_answer_at / SECOND;
            uint64_t failed = each->noted.last_error_at / SECOND;
            double values[] = { (double)each->pending,
                                each->noted.failing,
                                (double)answered,
                                (double)failed,
                                (double)each->spam.total,
                                share_blocked(each->spam),
                                (double)each->legitimate.total,
                                share_blocked(each->legitimate) };
            char digits[G_ASCII_DTOSTR_BUF_SIZE];
            g_autofree char *name = label_value(each->product->name);

            if (!isnan(values[m]))
                fprintf(out, "spamlab_%s{product=\"%s\",track=\"%s\"} %s\n", metrics[m].name, name,
                        track_words[each->product->track],
                        g_ascii_formatd(digits, sizeof digits, "%.12g", values[m]));
        }
    }
}

void status_write_prometheus(FILE *out, const lab_status_t *status)
{
    print_plain(out, (struct metric){ "running", "1 if run or serve is going." }, status->running);
    print_plain(out, (struct metric){ "unmatched_returns_total", "Returns that matched no trial." },
                status->unmatched);
    print_feed_metrics(out, status->feeds);
    print_product_metrics(out, status->products);
}
