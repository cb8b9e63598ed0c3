/* probing.c - a courier for each product and one back end, on a loop of their own. */
#include "relay/check/check.h"

#include "base/clock.h"
#include "mail/header.h"
#include "mail/returned.h"
#include "relay/backend.h"
#include "relay/courier.h"
#include "relay/training/memory.h"

#define TICK (10 * MILLISECOND)

struct probing {
    settings_t *settings;
    const struct probing_options *options;
    struct event_base *base;
    struct lab_clock *clock;
    GPtrArray *probers;

    bool through_runner;   /* it has the back end */
    uint64_t returns_seen; /* of those in its store */
};

/* One product's probes, which go out one after the other. */
struct prober {
    struct probed probed; /* first, so that a prober can be read as a struct probed */
    const struct probing *probing;
    struct courier *courier;
    struct daemon *daemon; /* or NULL */
    char *scratch, *state; /* the second is in the first, which is for this check alone */
};

static void prober_free(void *element)
{
    struct prober *prober = element;

    for (size_t i = 0; i < PROBE_KIND_COUNT; i++) {
        g_free(prober->probed.probes[i].token);
        g_bytes_unref(prober->probed.probes[i].content);
        g_clear_pointer(&prober->probed.probes[i].events, g_ptr_array_unref);
    }
    if (prober->scratch)
        memory_remove(prober->scratch);
    g_free(prober->scratch);
    g_free(prober->state);
    g_free(prober->probed.obstacle);
    g_free(prober);
}

static const struct full_event *record(const struct prober *prober, struct probe *probe,
                                       struct full_event event)
{
    event.at = lab_clock_read(prober->probing->clock);

    struct full_event *kept = full_event_copy(&event);

    g_ptr_array_add(probe->events, kept);
    probe->verdict = judge_full(probe->events, header_section(span_of_bytes(probe->content)),
                                prober->probed.product->full);
    return kept;
}

const char *const probe_words[] = { "harmless", "GTUBE", "spammy", NULL };

#define PLAIN_TEXT "MIME-Version: 1.0\nContent-Type: text/plain; charset=us-ascii\n\n"

/* Split, so that no filter takes this file for spam. */
#define GTUBE                                                                                      \
    "XJS*C4JDBQADN1.NSBN3*2IDNEN*"                                                                 \
    "GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"

/* The spammy mail has to be caught by its text and form alone: it names no real host. */
static const struct {
    const char *author, *rest;
} mails[] = {
    [PROBE_HARMLESS] = { "Robin Lee", "Subject: Notes from our meeting\n" PLAIN_TEXT "Hello,\n\n"
                                      "Thanks for your time this morning. I have written up the\n"
                                      "notes, and will bring a copy when we meet on Thursday.\n\n"
                                      "Robin\n" },
    [PROBE_GTUBE] = { "Robin Lee", "Subject: A test of the mail filter\n" PLAIN_TEXT
                                   "Filters agree to treat this line as unwanted:\n\n" GTUBE "\n" },
    [PROBE_SPAMMY] = { "\"CLAIMS DEPARTMENT!!!\"",
                       "Reply-To: <claims4821@prize.example>\n"
                       "Subject: $$$ URGENT!!! YOU HAVE WON $5,000,000 - CHEAP VIAGRA FREE!!!\n"
                       "X-Priority: 1\n"
                       "X-MSMail-Priority: High\n"
                       "X-Mailer: Microsoft Outlook Express 6.00.2600.0000\n"
                       "Content-Type: text/html\n\n"
                       "<body><font color=\"#ff0000\" size=\"7\">DEAR FRIEND, DEAR "
                       "WINNER!!!</font>\n"
                       "<p>You have won FIVE MILLION US DOLLARS (US$5,000,000.00) in our lottery.\n"
                       "This transaction is 100% risk free and strictly confidential. As next of\n"
                       "kin and beneficiary, send your full name, bank account and the transfer\n"
                       "fee by Western Union. Your urgent reply is needed.\n"
                       "<p>Buy cheap V1AGRA, Viagra, Cialis and Xanax at our online pharmacy, no\n"
                       "prescription needed! Replica Rolex watches! 100% GUARANTEED or money "
                       "back!\n"
                       "<p><a "
                       "href=\"http://203.0.113.66/claim.php\">https://www.bank.example/</a>\n"
                       "CLICK HERE NOW!!! This is not spam.</body>\n" },
};

/* Lines end in CRLF, and token goes into the Message-ID. */
static GBytes *probe_mail(enum probe_kind kind, const char *sender, const char *recipient,
                          const char *token)
{
    g_autofree char *date = time_format_rfc5322(wall_now());
    GString *mail = g_string_new(NULL);

    g_string_printf(mail, "From: %s <%s>\nTo: <%s>\nDate: %s\nMessage-ID: <%s%s>\n%s",
                    mails[kind].author, sender, recipient, date, token, strrchr(sender, '@'),
                    mails[kind].rest);
    g_string_replace(mail, "\n", "\r\n", 0);
    return g_string_free_to_bytes(mail);
}

/* Its address is one of those set aside for documentation. */
static struct origin probe_origin(enum probe_kind kind, const char *hostname)
{
    struct origin origin = { .ip = { 4, { 203, 0, 113, 66 } }, .helo = "user-pc" };

    if (kind != PROBE_SPAMMY) {
        origin.ip = (struct ip){ 4, { 192, 0, 2, 25 } };
        g_strlcpy(origin.helo, hostname, sizeof origin.helo);
        g_strlcpy(origin.rdns, hostname, sizeof origin.rdns);
    }
    return origin;
}

/* The envelope of a probe: to one of the lab's users, as a run would choose. */
static copy_plan_t *plan_probe(const struct probing *probing, enum probe_kind kind)
{
    const settings_t *settings = probing->settings;
    copy_plan_t *plan = copy_plan_new(
        &(struct copy_input){ .stored = span_of("\n"),
                              .sender = probing->options->sender,
                              .recipient = "a@b.invalid" },
        &(struct copy_options){ settings->domain, settings->addresses, .seed = settings->seed });

    plan->origin = probe_origin(kind, settings->hostname);
    return plan;
}

static void send_next(struct prober *prober)
{
    const struct probing *probing = prober->probing;
    enum probe_kind kind = prober->probed.sent;
    struct probe *probe = &prober->probed.probes[kind];
    copy_plan_t *plan = plan_probe(probing, kind);

    g_snprintf(probe->id.text, sizeof probe->id.text, "%010u%010u" PROBE_ID_END, g_random_int(),
               g_random_int());
    probe->token = g_strdup_printf(PROBE_MARK "%08x%08x", g_random_int(), g_random_int());
    probe->content = probe_mail(kind, plan->sender, plan->recipient, probe->token);
    probe->events = g_ptr_array_new_with_free_func(g_free);

    struct attempt *attempt = attempt_new(probing->settings, prober->probed.product->full, plan,
                                          g_bytes_ref(probe->content), probe->id);
    attempt->is_last = true;
    record(prober, probe,
           (struct full_event){ .kind = EVENT_BEGUN, .text = span_of(attempt->stamp) });
    courier_add(prober->courier, attempt);
}

static void on_ended(G_GNUC_UNUSED const struct attempt *attempt, const struct full_event *end,
                     void *context)
{
    struct prober *prober = context;
    struct probe *probe = &prober->probed.probes[prober->probed.sent++];
    enum full_outcome harmless;

    probe->attempt = record(prober, probe, *end);
    harmless = prober->probed.probes[PROBE_HARMLESS].verdict.row.outcome;
    /* If that one was not delivered, the others would fail in the same way, perhaps as slowly. */
    if (end->result == SMTP_OUR_FAULT)
        prober->probed.obstacle = g_strdup(end->reply);
    else if (prober->probed.sent < PROBE_KIND_COUNT && harmless != FULL_UNDELIVERED)
        send_next(prober);
}

static bool is_id_of(const char *id, void *probe)
{
    return g_str_equal(id, ((const struct probe *)probe)->id.text);
}

static bool take_probe_back(const struct prober *prober, struct probe *probe,
                            struct full_event back)
{
    if (!probe->content || back.text.len == 0)
        return false;

    g_autoptr(GArray) ids = return_read(NULL, &back, is_id_of, probe);

    if (ids->len == 0) {
        bool is_ours = memmem(back.text.data, back.text.len, probe->token, strlen(probe->token));

        probe->lost_id |= is_ours;
        return is_ours;
    }
    back.id_place = g_array_index(ids, struct returned_id, 0).place;
    if (!(probe->verdict.row.flags & FULL_DUPLICATE))
        record(prober, probe, back);
    return true;
}

static bool is_a_probe(const struct probing *probing, const struct full_event *back)
{
    for (guint i = 0; i < probing->probers->len; i++) {
        struct prober *prober = probing->probers->pdata[i];

        for (size_t kind = 0; kind < PROBE_KIND_COUNT; kind++)
            if (take_probe_back(prober, &prober->probed.probes[kind], *back))
                return true;
    }
    return false;
}

/* Other mail may be a run's, still in a product's queue. It must stay there until it is stored. */
static void on_return(const struct full_event *back, struct smtp_incoming *incoming, void *probing)
{
    if (is_a_probe(probing, back))
        smtp_incoming_reply(incoming, 250, "2.0.0 Ok");
    else
        smtp_incoming_reply(incoming, 451, "4.3.2 The lab is only checking; try again later");
}

/* Ends the waits that are over, and returns whether any is left. */
static bool is_waiting(struct prober *prober)
{
    usec_t now = lab_clock_read(prober->probing->clock).clock;
    usec_t wait = MIN(prober->probed.product->full->deadline, prober->probing->options->wait);
    bool waiting = !courier_is_idle(prober->courier);

    for (size_t kind = 0; kind < prober->probed.sent; kind++) {
        struct probe *probe = &prober->probed.probes[kind];

        if (probe->verdict.row.wait != WAIT_RETURN)
            continue;
        if (probe->lost_id || now - probe->attempt->at.clock >= wait)
            record(prober, probe, (struct full_event){ .kind = EVENT_EXPIRED });
        else
            waiting = true;
    }
    return waiting;
}

static void read_runners_returns(struct probing *probing)
{
    g_autoptr(txn_t) txn = store_read(probing->options->store);

    for (struct full_event *back; (back = stray_get(txn, PROBE_RUN, probing->returns_seen + 1));
         g_free(back)) {
        probing->returns_seen++;
        is_a_probe(probing, back);
    }
}

static bool open_backend(struct probing *probing, struct backend *backend, GError **error)
{
    store_t *store = probing->options->store;

    if (probing->through_runner || backend_listen(backend, probing->settings, error))
        return true;
    if ((*error)->code != ERROR_FAILED)
        return false;
    if (!store || !store_has_runner(store)) {
        g_prefix_error(error, "the back end is not free: ");
        return false;
    }
    g_autoptr(txn_t) txn = store_read(store);

    g_clear_error(error);
    probing->through_runner = true;
    probing->returns_seen = stray_count(txn, PROBE_RUN);
    return txn_finish(txn, error);
}

static void on_tick(G_GNUC_UNUSED int fd, G_GNUC_UNUSED short what, void *context)
{
    struct probing *probing = context;
    bool busy = false;

    if (probing->through_runner)
        read_runners_returns(probing);

    for (guint i = 0; i < probing->probers->len; i++)
        busy |= is_waiting(probing->probers->pdata[i]);
    if (!busy)
        event_base_loopbreak(probing->base);
}

static void on_daemon_changed(void *context)
{
    struct prober *prober = context;

    if (!daemon_failure(prober->daemon)) {
        courier_pump(prober->courier);
        return;
    }
    prober->probed.obstacle = g_strdup(daemon_failure(prober->daemon));
    courier_stop(prober->courier);
}

/* What a program of the lab needs: a folder for its state, and perhaps to be started. */
static bool prepare_program(struct prober *prober, GError **error)
{
    const struct probing *probing = prober->probing;
    const struct product *product = prober->probed.product;
    bool has_daemon = product->full->daemon.kind != DAEMON_NONE;

    if (product->full->transport != TRANSPORT_COMMAND && !has_daemon)
        return true;
    if (!(prober->scratch = g_dir_make_tmp("spamlab-check-XXXXXX", error)))
        return false;
    prober->state = g_build_filename(prober->scratch, "state", NULL);
    if (!has_daemon)
        return true;

    struct daemon_options options = { probing->base, probing->settings, prober->state,
                                      on_daemon_changed, prober };
    recipe_t *recipe = recipe_new(probing->settings, product, false, error);
    return recipe && (prober->daemon = daemon_new(recipe, &options, error));
}

static void start_prober(struct probing *probing, struct backend *backend,
                         const struct product *product)
{
    g_autoptr(GError) error = NULL;
    struct prober *prober = g_new(struct prober, 1);
    struct courier_options options = { probing->base, probing->clock, probing->options->wait,
                                       on_ended, .context = prober };

    *prober = (struct prober){ { .product = product }, probing, .courier = courier_new(&options) };
    g_ptr_array_add(probing->probers, prober);
    if (!prepare_program(prober, &error) ||
        (backend_is_used_by(product) && !open_backend(probing, backend, &error)) ||
        !courier_configure(prober->courier, probing->settings, product, prober->state,
                           prober->daemon, &error)) {
        prober->probed.obstacle = g_strdup(error->message);
        return;
    }
    send_next(prober);
    daemon_need(prober->daemon);
}

GPtrArray *probe_products(settings_t *settings, const GPtrArray *products,
                          const struct probing_options *options)
{
    g_autofree struct lab_clock *clock = lab_clock_new((struct moment){ 0 }, steady_now);
    struct probing probing = { settings, options, event_base_new(), clock,
                               .probers = g_ptr_array_new_with_free_func(prober_free) };
    struct backend *backend = backend_new(probing.base, clock, on_return, &probing);
    struct event *tick = event_new(probing.base, -1, EV_PERSIST, on_tick, &probing);
    struct timeval interval = timeval_of(TICK);

    for (guint i = 0; i < products->len; i++)
        start_prober(&probing, backend, products->pdata[i]);
    event_add(tick, &interval);
    event_base_dispatch(probing.base);

    for (guint i = 0; i < probing.probers->len; i++) {
        struct prober *prober = probing.probers->pdata[i];

        courier_free(prober->courier);
        daemon_unref(prober->daemon);
    }
    backend_free(backend);
    event_free(tick);
    event_base_free(probing.base);
    return probing.probers;
}
