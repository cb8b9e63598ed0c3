/* status_write.c - the status for people, for scripts and for Prometheus. */
#include "report/status.h"

#include "base/text.h"
#include "page/json_put.h"
#include "report/figure.h"
#include "store/mail/damage.h"

#include <inttypes.h>

static char *ago(usec_t moment)
{
    g_autofree char *age = duration_format(MAX(wall_now() - moment, 0));

    return moment ? g_strconcat(age, " ago", NULL) : g_strdup("never");
}

static void print_name(FILE *out, const char *name)
{
    enum {
        WIDTH = 24
    };

    fprintf(out, "%s%*s", name, (int)MAX(WIDTH - g_utf8_strlen(name, -1), 1), "");
}

static void print_products(FILE *out, const GArray *products, enum track_kind track)
{
    bool is_first = true;

    for (guint i = 0; i < products->len; i++) {
        const struct product_standing *each = &g_array_index(products, struct product_standing, i);
        g_autofree char *answered = ago(each->status.last_answer_at);
        g_autofree char *failed = ago(each->status.last_error_at);
        g_autofree char *cause = text_printable(span_of(each->status.last_error));

        if (each->product->track != track)
            continue;
        if (is_first)
            fprintf(out, "\n%-24s%10s  %-9s%s\n",
                    track == TRACK_FULL ? "Full solution" : "Partial solution", "Backlog", "Health",
                    "Last answer");
        is_first = false;
        print_name(out, each->product->name);
        fprintf(out, "%10" PRIu64 "  %-9s%s\n", each->status.backlog, product_health(&each->status),
                answered);
        if (*cause)
            fprintf(out, "  last error, %s: %s\n", failed, cause);
    }
}

static void print_changes(FILE *out, const GPtrArray *changes)
{
    enum {
        SHOWN = 5
    };

    if (!changes || changes->len == 0)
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
        fprintf(out, " Run: %s, with %s.", status->run,
                figure_counted(status->unmatched, "unmatched return").str);
    fprintf(out, "\n\n%-24s%10s%11s%8s  %s\n", "Feed", "Mails", "Last hour", "Held", "Last mail");
    for (guint i = 0; i < status->feeds->len; i++) {
        const struct feed_flow *feed = &g_array_index(status->feeds, struct feed_flow, i);
        g_autofree char *last = ago(feed->last_arrival);

        print_name(out, feed->name);
        fprintf(out, "%10" PRIu64 "%11" PRIu64 "%8" PRIu64 "  %s\n", feed->mails, feed->last_hour,
                feed->held, last);
    }
    for (enum track_kind track = 0; track < TRACK_COUNT; track++)
        print_products(out, status->products, track);
    print_changes(out, status->changes);
    for (guint i = 0; i < status->damage->len; i++) {
        const struct damage *damage = &g_array_index(status->damage, struct damage, i);

        fprintf(out, "%sMail %u is damaged, and set aside: %s\n", i == 0 ? "\n" : "", damage->mail,
                damage->what);
    }
}

static void put_feed(json_object *entry, const struct feed_flow *feed)
{
    put_text(entry, "name", feed->name);
    put_count(entry, "mails", feed->mails);
    put_count(entry, "last_hour", feed->last_hour);
    put_count(entry, "held", feed->held);
    put_time(entry, "last_mail_at", feed->last_arrival);
}

static void put_product(json_object *entry, const struct product_standing *standing)
{
    const struct product_status *status = &standing->status;

    put_text(entry, "name", standing->product->name);
    put_text(entry, "track", track_words[standing->product->track]);
    put_count(entry, "backlog", status->backlog);
    put_text(entry, "health", product_health(status));
    put_time(entry, "last_answer_at", status->last_answer_at);
    put_text(entry, "last_error", *status->last_error ? status->last_error : NULL);
    put_time(entry, "last_error_at", status->last_error_at);
}

void status_write_json(FILE *out, const lab_status_t *status)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_object *root = json_object_new_object();

    put_bool(root, "running", status->running);
    put_text(root, "run", status->run);
    put_count(root, "mails", status->mails);
    put_count(root, "unmatched", status->unmatched);
    json_object *feeds = put_array(root, "feeds");
    json_object *products = put_array(root, "products");
    json_object *changes = put_array(root, "changes");
    for (guint i = 0; i < status->feeds->len; i++)
        put_feed(put_object(feeds, NULL), &g_array_index(status->feeds, struct feed_flow, i));
    for (guint i = 0; i < status->products->len; i++)
        put_product(put_object(products, NULL),
                    &g_array_index(status->products, struct product_standing, i));
    for (guint i = 0; status->changes && i < status->changes->len; i++)
        put_text(changes, NULL, status->changes->pdata[i]);
    json_object *damaged = put_array(root, "damaged");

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

            fprintf(out, "spamlab_%s{feed=\"%s\"} %" PRIu64 "\n", metrics[m].name, name, values[m]);
        }
    }
}

static void print_product_metrics(FILE *out, const GArray *products)
{
    static const struct metric metrics[] = {
        { "product_backlog", "Trials that are not settled." },
        { "product_failing", "1 if its latest attempt, lookup or test point failed." },
        { "product_last_answer_timestamp_seconds", "When it last answered; 0 for never." },
        { "product_last_error_timestamp_seconds", "When it last failed; 0 for never." },
    };

    for (size_t m = 0; m < G_N_ELEMENTS(metrics); m++) {
        print_heading(out, metrics[m]);
        for (guint i = 0; i < products->len; i++) {
            const struct product_standing *each =
                &g_array_index(products, struct product_standing, i);
            uint64_t values[] = { each->status.backlog, each->status.failing,
                                  each->status.last_answer_at / SECOND,
                                  each->status.last_error_at / SECOND };
            g_autofree char *name = label_value(each->product->name);

            fprintf(out, "spamlab_%s{product=\"%s\",track=\"%s\"} %" PRIu64 "\n", metrics[m].name,
                    name, track_words[each->product->track], values[m]);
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
