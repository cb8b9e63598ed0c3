/* feeds.c - live mail by SMTP: name its client, store it, and only then say 250. */
#include "intake/live.h"

#include "base/log.h"
#include "mail/address.h"
#include "mail/received.h"
#include "run/listeners.h"
#include "run/runner.h"
#include "store/names.h"
#include "store/trials/live.h"

/* For a feed that is no longer paced. */
enum {
    RELEASED_AT_ONCE = 500
};

struct feeds {
    struct runner *runner;
    struct listeners *listeners;
    struct reverse_dns *dns; /* made when it is first needed */
    struct maildir_watch *maildirs;

    /* For the feeds that have a pace. */
    struct event *timer;
    GArray *turns; /* of usec_t, steady, by feed number */
    unsigned releasing;
};

struct release {
    struct feeds *feeds;
    uint16_t feed;
    unsigned count;
};

static void write_release(txn_t *txn, void *job)
{
    const struct release *release = job;

    for (unsigned i = 0; i < release->count && live_release_held(txn, release->feed); i++)
        continue;
}

static void release_written(G_GNUC_UNUSED bool stored, void *job)
{
    g_autofree struct release *release = job;

    release->feeds->releasing--;
    runner_wake(release->feeds->runner);
}

/* Lets in the held mail whose turn has come. */
static void pump(void *context, txn_t *txn)
{
    struct feeds *feeds = context;
    usec_t now = steady_now(), wait = 0;

    if (feeds->releasing > 0)
        return;
    for (uint16_t feed = 0; (feed = live_next_held_feed(txn, feed));) {
        usec_t pace =
            settings_feed(runner_settings(feeds->runner), name_of(txn, NAME_FEED, feed))->pace;
        struct release release = { feeds, feed, pace ? 1 : RELEASED_AT_ONCE };

        g_array_set_size(feeds->turns, MAX(feeds->turns->len, feed + 1U));
        usec_t *turn = &g_array_index(feeds->turns, usec_t, feed);
        *turn = MIN(*turn, now + pace);
        if (*turn > now) {
            wait = wait ? MIN(wait, *turn - now) : *turn - now;
            continue;
        }
        *turn = now + pace;
        feeds->releasing++;
        writer_submit(runner_writer(feeds->runner), write_release, release_written,
                      g_memdup2(&release, sizeof release));
    }
    if (wait > 0) {
        struct timeval delay = timeval_of(wait);

        evtimer_add(feeds->timer, &delay);
    }
}

struct live_mail {
    struct runner *runner;
    settings_t *settings;
    const struct feed *feed;
    struct smtp_incoming *incoming;
    bool looped;
};

static const struct feed *feed_at(const settings_t *settings, const struct endpoint *at)
{
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (feed->listen && endpoint_equal(&feed->listen->endpoint, at))
            return feed;
    }
    return NULL;
}

static bool on_recipient(const struct endpoint *at, const char *address, void *context)
{
    const struct feeds *feeds = context;
    const struct feed *feed = feed_at(runner_settings(feeds->runner), at);

    /* A reload is opening this feed. The mail is judged at its end, or told to come again. */
    if (!feed)
        return true;
    for (const char *const *domain = feed->domains; domain && *domain; domain++)
        if (host_is_within(address_domain(span_of(address)), *domain))
            return true;
    return !feed->domains;
}

static void write_mail(txn_t *txn, void *job)
{
    struct live_mail *mail = job;
    const struct smtp_incoming *incoming = mail->incoming;
    g_autofree char *source =
        g_strconcat("smtp://", endpoint_text(&mail->feed->listen->endpoint).str, NULL);
    struct arrival arrival = { .feed = mail->feed->name,
                               .content = span_of_bytes(incoming->content),
                               .source = source,
                               .live = true,
                               .sender = incoming->sender,
                               .recipient = incoming->recipients[0],
                               .origin = &incoming->origin };

    mail->looped = !admit(txn, mail->settings, mail->feed, &arrival,
                          (const char *const *)incoming->recipients);
}

static void mail_written(bool stored, void *job)
{
    g_autofree struct live_mail *mail = job;

    if (mail->looped) {
        log_warning("feed %s: refused a mail from %s that the lab itself had sent",
                    mail->feed->name, ip_text(&mail->incoming->peer.ip).str);
        smtp_incoming_reply(mail->incoming, 554, "5.4.6 Mail loop: this lab sent this mail");
    } else {
        reply_if_stored(mail->incoming, stored);
    }
    runner_wake(mail->runner);
    settings_unref(mail->settings);
}

static void on_client_name(const char *name, bool confirmed, void *job)
{
    struct live_mail *mail = job;

    if (name) {
        g_strlcpy(mail->incoming->origin.rdns, name, HOST_NAME_SIZE);
        mail->incoming->origin.rdns_unconfirmed = !confirmed;
    }
    mail->incoming->origin.rdns_unrecorded = !*mail->incoming->origin.rdns && !confirmed;
    writer_offer(runner_writer(mail->runner), write_mail, mail_written, mail);
}

static void on_mail(struct smtp_incoming *incoming, void *context)
{
    struct feeds *feeds = context;
    struct runner *runner = feeds->runner;
    const struct origin *client = &incoming->origin;
    const struct feed *feed = feed_at(runner_settings(runner), &incoming->at);

    if (!feed) {
        smtp_incoming_reply(incoming, 451, "4.3.5 No feed listens here now");
        return;
    }
    struct live_mail *mail = g_new(struct live_mail, 1);
    *mail = (struct live_mail){ runner, settings_ref(runner_settings(runner)), feed,
                                .incoming = incoming };
    if (!client->ip.version || *client->rdns ||
        relay_is_trusted(&client->ip, feed->trusted_relays)) {
        on_client_name(NULL, false, mail);
        return;
    }
    if (!feeds->dns)
        feeds->dns = reverse_dns_new(runner_base(runner), runner_settings(runner)->resolvers);
    reverse_dns_ask(feeds->dns, &client->ip, on_client_name, mail);
}

static bool accepts(void *context, const settings_t *settings, GError **error)
{
    struct feeds *feeds = context;
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct smtp_listener_options));

    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (feed->maildir && !maildir_check(feed, error))
            return false;
        if (feed->listen)
            g_array_append_vals(wanted, feed->listen, 1);
    }
    return listeners_apply(feeds->listeners, wanted, error);
}

static void reload(void *context)
{
    struct feeds *feeds = context;

    if (feeds->dns)
        reverse_dns_use(feeds->dns, runner_settings(feeds->runner)->resolvers);
}

static void stop(void *context)
{
    struct feeds *feeds = context;

    reverse_dns_free(feeds->dns);
}

/* The listeners close only now: a stored mail that got no 250 would come again, and count twice. */
static void close_feeds(void *context)
{
    g_autofree struct feeds *feeds = context;

    listeners_free(feeds->listeners);
    maildir_watch_free(feeds->maildirs);
    event_free(feeds->timer);
    g_array_unref(feeds->turns);
}

static void *open_feeds(struct runner *runner, GError **error)
{
    static const struct smtp_handlers handlers = { on_recipient, on_mail };
    struct feeds *feeds = g_new0(struct feeds, 1);

    feeds->runner = runner;
    feeds->listeners = listeners_new(runner_base(runner), &handlers, feeds);
    feeds->maildirs = maildir_watch_new(runner);
    feeds->timer = runner_alarm_new(runner);
    feeds->turns = g_array_new(FALSE, TRUE, sizeof(usec_t));
    if (accepts(feeds, runner_settings(runner), error))
        return feeds;
    stop(feeds);
    close_feeds(feeds);
    return NULL;
}

const struct track_ops feeds_ops = {
    .open = open_feeds,
    .accepts = accepts,
    .reload = reload,
    .pump = pump,
    .stop = stop,
    .close = close_feeds,
};
