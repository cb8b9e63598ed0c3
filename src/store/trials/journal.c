/* journal.c - events by serial number. Each names the one before it in its trial, so that the
 * table only ever grows at its end, however the run is shuffled. */
#include "store/trials/journal.h"

#include "store/fields.h"
#include "store/lmdb/env.h"
#include "store/lmdb/squeeze.h"

/* What Received headers and transcripts have in common. Part of the format: never change it. */
static const char vocabulary[] =
    "< 220 mx.lab.test ESMTP Postfix\n> EHLO mx.lab.test\n< 250-PIPELINING\n< 250-SIZE 10240000\n"
    "< 250-STARTTLS\n< 250-ENHANCEDSTATUSCODES\n< 250-8BITMIME\n< 250-DSN\n< 250-SMTPUTF8\n"
    "< 250 CHUNKING\n> XCLIENT HELO= NAME= ADDR=\n> XFORWARD < 554 5.7.1 Spam message rejected\n"
    "> MAIL FROM:<> SIZE= BODY=8BITMIME\n> RCPT TO:<@lab.test>\n> DATA\n< 250 2.1.0 Ok\n"
    "< 250 2.1.5 Ok\n< 354 End data with <CR><LF>.<CR><LF>\n> .\n< 250 2.0.0 Ok: queued as \n"
    "< 250 2.0.0 Stored\nX-Forwarded-For: \r\n\tfor <Received: from Unknown (HELO  []) by "
    "mx.lab.test (spamlab) with ESMTP id ; Mon, 01 Jan 2030 00:00:00 +0000\r\n";

/* What comes before an event in its record. */
struct link {
    uint64_t previous;
    struct trial trial;
};

static void link_fields(coder_t *coder, void *record)
{
    struct link *link = record;

    CODE(coder, uint, link->previous);
    CODE(coder, uint, link->trial.run);
    CODE(coder, uint, link->trial.product);
    CODE(coder, uint, link->trial.mail);
}

static void moment_fields(coder_t *coder, void *record)
{
    struct moment *moment = record;

    CODE(coder, int, moment->wall);
    CODE(coder, int, moment->clock);
    CODE(coder, uint, moment->session);
}

/* room holds the frame while it packs, and the text once it has unpacked. */
static void code_squeezed(coder_t *coder, struct span *text, struct span known, GString *room)
{
    if (coder->out) {
        if (text->len > 0)
            squeeze(room, *text, known);
        pack_span(coder->out, span_of_string(room));
        g_string_truncate(room, 0);
        return;
    }

    struct span frame = unpack_span(&coder->in);

    coder->in.damaged |= frame.len > 0 && !unsqueeze(room, frame, known);
    *text = span_of_string(room);
}

static void code_event(coder_t *coder, struct full_event *event, struct span header, GString *text,
                       GString *answer)
{
    moment_fields(coder, &event->at);
    CODE(coder, uint, event->kind);

    struct span known =
        event->kind == EVENT_RETURNED ? header : (struct span){ vocabulary, sizeof vocabulary - 1 };

    code_squeezed(coder, &event->text, known, text);
    if (event->kind == EVENT_ENDED) {
        CODE(coder, int, event->took);
        CODE(coder, uint, event->result);
        CODE(coder, uint, event->step);
        CODE(coder, uint, event->code);
        CODE(coder, text, event->reply);
        CODE(coder, uint, event->origin_told);
        CODE(coder, uint, event->last_try);
        CODE(coder, uint, event->spans_outage);
        code_squeezed(coder, &event->answer, known, answer);
        CODE(coder, uint, event->transport);
        CODE(coder, uint, event->discarded);
    } else if (event->kind == EVENT_RETURNED) {
        CODE(coder, text, event->sender);
        CODE(coder, text, event->recipient);
        code_ip(coder, &event->peer);
        CODE(coder, uint, event->side_door);
        CODE(coder, uint, event->id_place);
        CODE(coder, uint, event->notice);
    }
    coder->in.damaged |= event->kind > EVENT_REOPENED || event->result > SMTP_OUR_FAULT ||
                         event->step > SMTP_STEP_END_OF_DATA;
}

static void pack_event(GString *out, struct full_event event, struct span header)
{
    g_autoptr(GString) frame = g_string_new(NULL);

    code_event(&(coder_t){ .out = out }, &event, header, frame, frame);
}

/* Copies the text to *at, which is zeroed, and moves that past it and a NUL. */
static const char *place(char **at, struct span text)
{
    char *placed = *at;

    if (text.len > 0)
        memcpy(placed, text.data, text.len);
    *at += text.len + 1;
    return placed;
}

struct full_event *full_event_copy(const struct full_event *event)
{
    struct span reply = span_of(event->reply), sender = span_of(event->sender),
                recipient = span_of(event->recipient);
    struct full_event *copy = g_malloc0(sizeof *event + event->text.len + event->answer.len +
                                        reply.len + sender.len + recipient.len + 5);
    char *at = (char *)(copy + 1);

    *copy = *event;
    copy->text.data = place(&at, event->text);
    copy->answer.data = place(&at, event->answer);
    copy->reply = place(&at, reply);
    copy->sender = place(&at, sender);
    copy->recipient = place(&at, recipient);
    return copy;
}

/* NULL if it is damaged. */
static struct full_event *unpack_event(coder_t *coder, struct span header)
{
    g_autoptr(GString) text = g_string_new(NULL), answer = g_string_new(NULL);
    struct full_event event = { .answer = span_of("") };

    code_event(coder, &event, header, text, answer);
    return coder->in.damaged ? NULL : full_event_copy(&event);
}

static struct key event_key(uint64_t serial)
{
    return key_number(serial, sizeof serial);
}

void journal_add(txn_t *txn, struct trial trial, struct full_row *row,
                 const struct full_event *event, struct span header)
{
    g_autoptr(GString) out = fields_pack(link_fields, &(struct link){ row->last_event, trial });

    pack_event(out, *event, header);
    row->last_event = table_size(txn, TABLE_FULL_EVENTS) + 1;
    table_append(txn, TABLE_FULL_EVENTS, event_key(row->last_event), span_of_string(out));
}

/* Gives a coder that stands at the event itself. */
static coder_t open_event(txn_t *txn, uint64_t serial, struct link *link)
{
    coder_t coder = { 0 };

    coder.in.damaged = !table_get(txn, TABLE_FULL_EVENTS, event_key(serial), &coder.in.rest);
    link_fields(&coder, link);
    return coder;
}

/* NULL comes with an error of the transaction. */
static struct full_event *read_event(txn_t *txn, uint64_t serial, struct span header,
                                     struct link *link)
{
    coder_t coder = open_event(txn, serial, link);
    struct full_event *event = link->previous < serial ? unpack_event(&coder, header) : NULL;

    if (!event)
        txn_damaged(txn, "event %" G_GUINT64_FORMAT " cannot be read", serial);
    return event;
}

GPtrArray *journal_read(txn_t *txn, const struct full_row *row, struct span header)
{
    GPtrArray *events = g_ptr_array_new_with_free_func(g_free);
    struct link link = { .previous = row->last_event };
    struct full_event *event;

    while (link.previous != 0 && (event = read_event(txn, link.previous, header, &link)))
        g_ptr_array_insert(events, 0, event);
    return events;
}

void journal_blank(txn_t *txn, const struct full_row *row, struct span header)
{
    for (struct link link = { .previous = row->last_event }; link.previous != 0;) {
        uint64_t serial = link.previous;
        g_autofree struct full_event *event = read_event(txn, serial, header, &link);
        g_autoptr(GString) out = fields_pack(link_fields, &link);

        if (!event)
            return;
        event->text = span_of("");
        event->answer = span_of(event->answer.len > 0 ? "(erased)" : "");
        event->reply = event->sender = event->recipient = "";
        pack_event(out, *event, header);
        table_put(txn, TABLE_FULL_EVENTS, event_key(serial), span_of_string(out));
    }
}

/* In their own order, which writes far fewer pages than that of the trials would. The newest stays,
 * as the lab clock goes on from it. */
void journal_erase(txn_t *txn, GHashTable *runs)
{
    uint64_t newest = table_size(txn, TABLE_FULL_EVENTS);

    for (uint64_t serial = 1; serial < newest && txn_check(txn, NULL); serial++, txn_yield(txn)) {
        struct link link = { 0 };

        open_event(txn, serial, &link);
        if (g_hash_table_contains(runs, GUINT_TO_POINTER(link.trial.run)))
            table_put(txn, TABLE_FULL_EVENTS, event_key(serial), span_of(""));
    }
}

struct moment journal_clock(txn_t *txn)
{
    coder_t newest = open_event(txn, table_size(txn, TABLE_FULL_EVENTS), &(struct link){ 0 });
    struct moment noted = { 0 }, last = { 0 };

    moment_fields(&newest, &last);
    fields_unpack(moment_fields, &noted, table_value(txn, TABLE_META, key_text("clock")));
    return (struct moment){ MAX(noted.wall, last.wall), MAX(noted.clock, last.clock),
                            MAX(noted.session, last.session) };
}

void journal_set_clock(txn_t *txn, struct moment now)
{
    fields_put(txn, TABLE_META, key_text("clock"), moment_fields, &now);
}

void journal_secret(txn_t *txn, uint8_t secret[ID_SECRET_SIZE])
{
    struct span value = table_value(txn, TABLE_META, key_text(META_ID_SECRET));

    if (value.len != ID_SECRET_SIZE)
        txn_damaged(txn, "the key for ids is missing");
    row_read(secret, ID_SECRET_SIZE, value);
}

static struct key stray_key(uint32_t run, uint64_t number)
{
    return key_plus(key_run(run), number, sizeof number);
}

uint64_t stray_count(txn_t *txn, uint32_t run)
{
    return table_last_number(txn, TABLE_FULL_STRAYS, key_run(run), sizeof(uint64_t));
}

void stray_add(txn_t *txn, uint32_t run, const struct full_event *event)
{
    g_autoptr(GString) out = g_string_new(NULL);

    pack_event(out, *event, span_of(NULL));
    table_put(txn, TABLE_FULL_STRAYS, stray_key(run, stray_count(txn, run) + 1),
              span_of_string(out));
}

struct full_event *stray_get(txn_t *txn, uint32_t run, uint64_t number)
{
    coder_t coder = { 0 };

    if (!table_get(txn, TABLE_FULL_STRAYS, stray_key(run, number), &coder.in.rest))
        return NULL;
    struct full_event *event = unpack_event(&coder, span_of(NULL));
    if (!event)
        txn_damaged(txn, "an unmatched return of run %u cannot be read", run);
    return event;
}
