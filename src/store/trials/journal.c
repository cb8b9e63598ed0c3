/* journal.c - events by serial number. Each names the one before it in its trial, so that the
 * table only ever grows at its end, however the run is shuffled. */
#include "store/trials/journal.h"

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

static struct span known_text(enum event_kind kind, struct span header)
{
    return kind == EVENT_RETURNED ? header : (struct span){ vocabulary, sizeof vocabulary - 1 };
}

static void pack_moment(GString *out, struct moment moment)
{
    pack_int(out, moment.wall);
    pack_int(out, moment.clock);
    pack_uint(out, moment.session);
}

static struct moment unpack_moment(struct unpack *in)
{
    struct moment moment;

    moment.wall = unpack_int(in);
    moment.clock = unpack_int(in);
    moment.session = unpack_uint(in);
    return moment;
}

static void pack_squeezed(GString *out, struct span text, struct span known)
{
    g_autoptr(GString) frame = g_string_new(NULL);

    if (text.len > 0)
        squeeze(frame, text, known);
    pack_span(out, span_of_string(frame));
}

static struct span unpack_squeezed(struct unpack *in, GString *text, struct span known)
{
    struct span frame = unpack_span(in);

    if (frame.len > 0 && !unsqueeze(text, frame, known))
        in->damaged = true;
    return span_of_string(text);
}

static void pack_event(GString *out, const struct full_event *event, struct span header)
{
    struct span known = known_text(event->kind, header);

    pack_moment(out, event->at);
    pack_uint(out, event->kind);
    pack_squeezed(out, event->text, known);
    if (event->kind == EVENT_ENDED) {
        pack_int(out, event->took);
        pack_uint(out, event->result);
        pack_uint(out, event->step);
        pack_uint(out, event->code);
        pack_text(out, event->reply);
        pack_uint(out, event->origin_told);
        pack_uint(out, event->last_try);
        pack_uint(out, event->spans_outage);
        pack_squeezed(out, event->answer, known);
        pack_uint(out, event->transport);
        pack_uint(out, event->discarded);
    } else if (event->kind == EVENT_RETURNED) {
        pack_text(out, event->sender);
        pack_text(out, event->recipient);
        pack_ip(out, &event->peer);
        pack_uint(out, event->side_door);
        pack_uint(out, event->id_place);
        pack_uint(out, event->notice);
    }
}

static const char *place_text(char **at, const char *text)
{
    const char *placed = *at;

    *at = stpcpy(*at, text ? text : "") + 1;
    return placed;
}

/* One block that holds the event and all its text. */
static struct full_event *event_copy(const struct full_event *event)
{
    size_t size = sizeof *event + event->text.len + event->answer.len + span_of(event->reply).len +
                  span_of(event->sender).len + span_of(event->recipient).len + 3;
    struct full_event *copy = g_malloc(size);
    char *at = (char *)(copy + 1);

    *copy = *event;
    copy->reply = place_text(&at, event->reply);
    copy->sender = place_text(&at, event->sender);
    copy->recipient = place_text(&at, event->recipient);
    copy->text.data = memcpy(at, event->text.data, event->text.len);
    copy->answer.data = memcpy(at + event->text.len, event->answer.data, event->answer.len);
    return copy;
}

static struct full_event *unpack_event(struct unpack *in, struct span header)
{
    g_autoptr(GString) text = g_string_new(NULL), answer = g_string_new(NULL);
    struct full_event event = { .at = unpack_moment(in), .answer = span_of("") };

    event.kind = unpack_uint(in);
    struct span known = known_text(event.kind, header);
    event.text = unpack_squeezed(in, text, known);
    if (event.kind == EVENT_ENDED) {
        event.took = unpack_int(in);
        event.result = unpack_uint(in);
        event.step = unpack_uint(in);
        event.code = (int)unpack_uint(in);
        event.reply = unpack_text(in);
        event.origin_told = unpack_uint(in);
        event.last_try = unpack_uint(in);
        event.spans_outage = unpack_uint(in);
        event.answer = unpack_squeezed(in, answer, known);
        event.transport = unpack_uint(in);
        event.discarded = unpack_uint(in);
    } else if (event.kind == EVENT_RETURNED) {
        event.sender = unpack_text(in);
        event.recipient = unpack_text(in);
        event.peer = unpack_ip(in);
        event.side_door = unpack_uint(in);
        event.id_place = unpack_uint(in);
        event.notice = unpack_uint(in);
    }
    bool sound = !in->damaged && event.kind <= EVENT_REOPENED && event.result <= SMTP_OUR_FAULT &&
                 event.step <= SMTP_STEP_END_OF_DATA;
    return sound ? event_copy(&event) : NULL;
}

void journal_add(txn_t *txn, struct trial trial, struct full_row *row,
                 const struct full_event *event, struct span header)
{
    g_autoptr(GString) out = g_string_sized_new(512);
    uint64_t serial = table_size(txn, TABLE_FULL_EVENTS) + 1;
    struct key key = key_number(serial, sizeof serial);

    pack_uint(out, row->last_event);
    pack_uint(out, trial.run);
    pack_uint(out, trial.product);
    pack_uint(out, trial.mail);
    pack_event(out, event, header);
    table_append(txn, TABLE_FULL_EVENTS, &key, span_of_string(out));
    row->last_event = serial;
}

/* Leaves in at the event itself, and returns the serial number of the one before it. */
static uint64_t open_event(txn_t *txn, uint64_t serial, struct unpack *in)
{
    enum {
        TRIAL_FIELDS = 3
    };
    struct key key = key_number(serial, sizeof serial);

    in->damaged = !table_get(txn, TABLE_FULL_EVENTS, &key, &in->rest);
    uint64_t previous = unpack_uint(in);
    for (int i = 0; i < TRIAL_FIELDS; i++)
        unpack_uint(in);
    return previous;
}

GPtrArray *journal_read(txn_t *txn, const struct full_row *row, struct span header)
{
    GPtrArray *events = g_ptr_array_new_with_free_func(g_free);

    for (uint64_t serial = row->last_event; serial != 0;) {
        struct unpack in;
        uint64_t previous = open_event(txn, serial, &in);
        struct full_event *event = previous < serial ? unpack_event(&in, header) : NULL;

        if (!event) {
            txn_damaged(txn, "event %" G_GUINT64_FORMAT " cannot be read", serial);
            break;
        }
        g_ptr_array_insert(events, 0, event);
        serial = previous;
    }
    return events;
}

void journal_blank(txn_t *txn, const struct full_row *row, struct span header)
{
    for (uint64_t serial = row->last_event, previous; serial != 0; serial = previous) {
        struct key key = key_number(serial, sizeof serial);
        g_autoptr(GString) out = g_string_new(NULL);
        struct span record = { 0 };
        struct unpack in;

        previous = open_event(txn, serial, &in);
        table_get(txn, TABLE_FULL_EVENTS, &key, &record);
        span_append(out, (struct span){ record.data, record.len - in.rest.len });

        g_autofree struct full_event *event = previous < serial ? unpack_event(&in, header) : NULL;

        if (!event) {
            txn_damaged(txn, "event %" G_GUINT64_FORMAT " cannot be read", serial);
            return;
        }
        event->text = span_of("");
        event->answer = span_of(event->answer.len > 0 ? "(erased)" : "");
        event->reply = event->sender = event->recipient = "";
        pack_event(out, event, header);
        table_put(txn, TABLE_FULL_EVENTS, &key, span_of_string(out));
    }
}

/* In their own order, which writes far fewer pages than that of the trials would. The newest stays,
 * as the lab clock goes on from it. */
void journal_erase(txn_t *txn, GHashTable *runs)
{
    uint64_t newest = table_size(txn, TABLE_FULL_EVENTS);

    for (uint64_t serial = 1; serial < newest && txn_check(txn, NULL); serial++, txn_yield(txn)) {
        struct key key = key_number(serial, sizeof serial);
        struct unpack in = { 0 };

        table_get(txn, TABLE_FULL_EVENTS, &key, &in.rest);
        unpack_uint(&in); /* the event before it */
        if (g_hash_table_contains(runs, GUINT_TO_POINTER(unpack_uint(&in))))
            table_put(txn, TABLE_FULL_EVENTS, &key, span_of(""));
    }
}

struct moment journal_clock(txn_t *txn)
{
    struct key key = key_text("clock");
    struct unpack in = { 0 };

    table_get(txn, TABLE_META, &key, &in.rest);
    struct moment noted = unpack_moment(&in);
    open_event(txn, table_size(txn, TABLE_FULL_EVENTS), &in);
    struct moment last = unpack_moment(&in);
    return (struct moment){ MAX(noted.wall, last.wall), MAX(noted.clock, last.clock),
                            MAX(noted.session, last.session) };
}

void journal_set_clock(txn_t *txn, struct moment now)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct key key = key_text("clock");

    pack_moment(out, now);
    table_put(txn, TABLE_META, &key, span_of_string(out));
}

void journal_secret(txn_t *txn, uint8_t secret[ID_SECRET_SIZE])
{
    struct key key = key_text(META_ID_SECRET);
    struct span value;

    if (!table_get(txn, TABLE_META, &key, &value) || value.len != ID_SECRET_SIZE)
        txn_damaged(txn, "the key for ids is missing");
    row_read(secret, ID_SECRET_SIZE, value);
}

static struct key copy_key(uint32_t run, mail_id mail)
{
    return key_number((uint64_t)run << 32 | mail, sizeof(uint64_t));
}

bool copy_record_get(txn_t *txn, uint32_t run, mail_id mail, struct span *record)
{
    struct key key = copy_key(run, mail);

    return table_get(txn, TABLE_COPIES, &key, record);
}

void copy_record_put(txn_t *txn, uint32_t run, mail_id mail, struct span record)
{
    struct key key = copy_key(run, mail);

    table_put(txn, TABLE_COPIES, &key, record);
}

static struct key stray_key(uint32_t run, uint64_t number)
{
    struct key key = key_number(run, sizeof run);

    key_add_number(&key, number, sizeof number);
    return key;
}

uint64_t stray_count(txn_t *txn, uint32_t run)
{
    struct key prefix = key_number(run, sizeof run);
    g_auto(cursor_t) strays = cursor_open(txn, TABLE_FULL_STRAYS, &prefix);

    return cursor_previous(&strays) ? key_read(strays.key, sizeof run, sizeof(uint64_t)) : 0;
}

void stray_add(txn_t *txn, uint32_t run, const struct full_event *event)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct key key = stray_key(run, stray_count(txn, run) + 1);

    pack_event(out, event, span_of(NULL));
    table_put(txn, TABLE_FULL_STRAYS, &key, span_of_string(out));
}

struct full_event *stray_get(txn_t *txn, uint32_t run, uint64_t number)
{
    struct key key = stray_key(run, number);
    struct unpack in = { 0 };

    if (!table_get(txn, TABLE_FULL_STRAYS, &key, &in.rest))
        return NULL;
    struct full_event *event = unpack_event(&in, span_of(NULL));
    if (!event)
        txn_damaged(txn, "an unmatched return of run %u cannot be read", run);
    return event;
}
