/* catalogue.c - parsers read mail ahead, and their answers are stored in order. */
#include "intake/catalogue.h"

#include <event2/event.h>

#include "base/error.h"
#include "base/log.h"
#include "intake/intake.h"
#include "mail/summary.h"
#include "parser/pool.h"
#include "run/runner.h"
#include "run/writer.h"
#include "store/mail/catalogue.h"
#include "store/official/guard.h"

enum {
    READ_AHEAD_MAILS = 4096,
    BATCH_BYTES = 24 << 20, /* of answers, which grow with the text of their mails */
    LIVE_BATCH_MAILS = 128, /* so that no sender waits long for its 250 */
};

struct catalogue {
    struct parser_pool *pool;
    mail_id submitted;
    GQueue cards;  /* in the order of their mails */
    char *problem; /* why no parser could start */

    struct runner *runner; /* in serve */
    GPtrArray *writing;    /* the cards that the writer has, or NULL */
    settings_t *settings;  /* for those */
    usec_t next_try;       /* steady */
};

struct card {
    struct catalogue *catalogue;
    mail_id mail;
    bool is_read;
    GString *answer; /* empty if only the header can be read */
};

static void card_free(void *data)
{
    g_autofree struct card *card = data;

    g_string_free(card->answer, TRUE);
}

static void on_parsed(enum parse_result result, struct span answer, const char *problem,
                      void *context)
{
    struct card *card = context;
    struct catalogue *catalogue = card->catalogue;

    card->is_read = result != PARSE_OUR_FAULT;
    span_append(card->answer, answer);
    if (!card->is_read && !catalogue->problem)
        catalogue->problem = g_strdup(problem);
    if (catalogue->runner)
        runner_wake(catalogue->runner);
}

static void submit_more(struct catalogue *catalogue, txn_t *txn)
{
    catalogue->submitted = MAX(catalogue->submitted, catalogue_last(txn));
    while (catalogue->submitted < mail_last(txn) && !parser_pool_is_full(catalogue->pool) &&
           catalogue->cards.length < READ_AHEAD_MAILS) {
        struct card *card = g_new(struct card, 1);
        mail_id mail = ++catalogue->submitted;
        bool is_bare = mail_row_get(txn, mail).flags & (MAIL_PRUNED | MAIL_ITEM);
        g_autoptr(GBytes) content = mail_content(txn, mail);
        g_autofree char *damage = txn_take_damage(txn);

        *card = (struct card){ catalogue, mail, is_bare || damage, g_string_new(NULL) };
        g_queue_push_tail(&catalogue->cards, card);
        if (!card->is_read)
            parser_pool_submit(catalogue->pool, PARSER_CATALOGUE, content, on_parsed, card);
    }
}

/* Returns the bytes that their answers take. */
static size_t take_read(struct catalogue *catalogue, GPtrArray *cards, guint most)
{
    size_t bytes = 0;

    for (const struct card *card;
         cards->len < most && (card = g_queue_peek_head(&catalogue->cards)) && card->is_read;) {
        bytes += card->answer->allocated_len;
        g_ptr_array_add(cards, g_queue_pop_head(&catalogue->cards));
    }
    return bytes;
}

/* In a lab of an earlier release, mail has a campaign already. It keeps that if its period is
 * closed, or if its text is gone. sketch is NULL then. */
static void file_campaign(txn_t *txn, mail_id mail, struct sketch *sketch)
{
    struct mail_row row = mail_row_get(txn, mail);

    if (mail == 1)
        campaigns_forget(txn);
    if (row.campaign != 0 && (!sketch || guard_keeps_mail(txn, mail, &row)))
        return;
    row.campaign = sketch ? campaign_join(txn, mail, sketch) : mail;
    mail_row_put(txn, mail, &row);
}

/* packed is empty if only the header can be read. */
static void file_summary(txn_t *txn, mail_id mail, struct span packed)
{
    g_autoptr(GString) own = g_string_new(NULL);

    if (packed.len == 0) {
        g_autoptr(GBytes) header = mail_header(txn, mail);

        g_free(txn_take_damage(txn));
        summary_pack(own, span_of_bytes(header), NULL);
        packed = span_of_string(own);
    }
    summary_put(txn, mail, packed);
}

static void file_card(txn_t *txn, const settings_t *settings, const struct card *card)
{
    struct span answer = span_of_string(card->answer), known;
    struct sketch sketch;
    bool has_text = sketch_take(&sketch, &answer);

    file_campaign(txn, card->mail, has_text ? &sketch : NULL);
    if (!summary_get(txn, card->mail, &known)) {
        file_summary(txn, card->mail, has_text ? answer : (struct span){ 0 });
        intake_complete(txn, settings, card->mail);
    }
    g_free(txn_take_damage(txn));
    catalogue_set_last(txn, card->mail);
}

/* Passes over a mail that another process has catalogued meanwhile. */
static void file_cards(txn_t *txn, const settings_t *settings, const GPtrArray *cards,
                       bool may_yield)
{
    for (guint i = 0; i < cards->len; i++) {
        const struct card *card = cards->pdata[i];

        if (card->mail == catalogue_last(txn) + 1)
            file_card(txn, settings, card);
        if (may_yield)
            txn_yield(txn);
    }
}

static void catalogue_clear(void *context)
{
    struct catalogue *catalogue = context;

    g_clear_pointer(&catalogue->pool, parser_pool_free);
    g_queue_clear_full(&catalogue->cards, card_free);
    g_clear_pointer(&catalogue->problem, g_free);
    catalogue->submitted = 0;
}

static bool read_batch(struct catalogue *catalogue, struct event_base *base, store_t *store,
                       GPtrArray *cards, GError **error)
{
    guint batch = catalogue_batch(catalogue->submitted);
    size_t bytes = 0;

    do {
        g_autoptr(txn_t) txn = store_read(store);

        submit_more(catalogue, txn);
        if (!txn_finish(txn, error))
            return false;
        event_base_loop(base, EVLOOP_ONCE);
        if (catalogue->problem)
            return fail(error, "%s", catalogue->problem);
        bytes += take_read(catalogue, cards, batch);
    } while (cards->len < batch && bytes < BATCH_BYTES && catalogue->cards.length > 0);
    return true;
}

static bool catch_up(struct catalogue *catalogue, struct event_base *base, store_t *store,
                     const settings_t *settings, GError **error)
{
    struct progress progress = progress_start("cataloguing", "mails");

    for (uint64_t done = 0;;) {
        g_autoptr(GPtrArray) cards = g_ptr_array_new_with_free_func(card_free);

        if (!read_batch(catalogue, base, store, cards, error))
            return false;
        if (cards->len == 0)
            return true;

        g_autoptr(txn_t) txn = store_write(store);

        file_cards(txn, settings, cards, store_has_runner(store));
        done += cards->len;
        progress_show(&progress, done, done, done + mail_last(txn) - catalogue_last(txn));
        if (!txn_finish(txn, error))
            return false;
    }
}

bool catalogue_catch_up(store_t *store, const settings_t *settings, GError **error)
{
    struct event_base *base = event_base_new();

    if (!base)
        return fail(error, "cannot start the event loop");

    struct catalogue catalogue = { .pool = parser_pool_new(base, 0) };
    bool done = catch_up(&catalogue, base, store, settings, error);

    catalogue_clear(&catalogue);
    event_base_free(base);
    progress_clear();
    return done;
}

static void write_cards(txn_t *txn, void *job)
{
    const struct catalogue *catalogue = job;

    file_cards(txn, catalogue->settings, catalogue->writing, false);
}

static void cards_written(G_GNUC_UNUSED bool stored, void *job)
{
    struct catalogue *catalogue = job;

    g_clear_pointer(&catalogue->writing, g_ptr_array_unref);
    settings_unref(catalogue->settings);
    runner_wake(catalogue->runner);
}

static void pump(void *context, txn_t *txn)
{
    struct catalogue *catalogue = context;
    struct runner *runner = catalogue->runner;
    g_autoptr(GPtrArray) cards = g_ptr_array_new_with_free_func(card_free);

    if (catalogue->problem) {
        log_warning("mail waits to be catalogued: %s", catalogue->problem);
        catalogue_clear(catalogue);
        catalogue->next_try = runner_now(runner) + MINUTE;
    }
    if (runner_now(runner) < catalogue->next_try)
        return;
    if (!catalogue->pool)
        catalogue->pool = parser_pool_new(runner_base(runner), 1);
    submit_more(catalogue, txn);
    if (!catalogue->writing)
        take_read(catalogue, cards, LIVE_BATCH_MAILS);
    if (cards->len == 0)
        return;
    catalogue->writing = g_steal_pointer(&cards);
    catalogue->settings = settings_ref(runner_settings(runner));
    writer_submit(runner_writer(runner), write_cards, cards_written, catalogue);
}

static void *open_catalogue(struct runner *runner, G_GNUC_UNUSED GError **error)
{
    struct catalogue *catalogue = g_new0(struct catalogue, 1);

    catalogue->runner = runner;
    return catalogue;
}

const struct track_ops catalogue_ops = {
    .open = open_catalogue, .pump = pump, .stop = catalogue_clear, .close = g_free
};
