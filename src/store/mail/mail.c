/* mail.c - stored mail. Twins are mails with the same bytes: TABLE_DIGESTS finds them, and maps
 * (digest, mail) to the mail's feed. */
#include "store/mail/mail.h"

#include "base/category.h"
#include "base/wording.h"
#include "store/fields.h"
#include "store/lmdb/squeeze.h"
#include "store/mail/feed.h"
#include "store/official/guard.h"

#include <openssl/sha.h>

/* A body is a mail's compressed bytes, under the id of the first mail that had them. LMDB gives a
 * value over half a page whole pages of its own, which would waste a third of the store on mail of
 * the usual size. So all but large bodies are cut into pieces. */
enum {
    PIECE_SIZE = 660,
    CUT_UP_TO = 32 << 10,
    HEADER_STEP = 4000,
    SPLIT_FROM = 3 << 10
};

/* frame comes from body_compress. Replaces what was there. */
static void body_put(txn_t *txn, mail_id body, struct span frame)
{
    bool is_last = table_last_number(txn, TABLE_BODIES, ALL_KEYS, sizeof body) < body;
    size_t step = frame.len <= CUT_UP_TO ? PIECE_SIZE : frame.len;

    if (!is_last)
        table_clear(txn, TABLE_BODIES, key_mail(body));
    for (size_t offset = 0; offset < frame.len; offset += step) {
        struct span piece = { frame.data + offset, MIN(step, frame.len - offset) };
        struct key key = key_plus(key_mail(body), offset / step, 1);

        (is_last ? table_append : table_put)(txn, TABLE_BODIES, key, piece);
    }
}

/* Borrowed from the store if it is in one piece, else from joined. */
static struct span find_frame(txn_t *txn, mail_id body, GString *joined)
{
    g_auto(cursor_t) pieces = cursor_open(txn, TABLE_BODIES, key_mail(body));

    while (cursor_next(&pieces)) {
        if (pieces.value.len > CUT_UP_TO)
            return pieces.value;
        span_append(joined, pieces.value);
    }
    return span_of_string(joined);
}

/* Never NULL. */
static GBytes *body_get(txn_t *txn, mail_id body)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    GString *content = g_string_new(NULL);

    if (!unsqueeze(content, find_frame(txn, body, joined), span_of(NULL)))
        txn_damaged(txn, "the bytes of mail %u cannot be read", body);
    return g_string_free_to_bytes(content);
}

/* The length up to and with the first empty line, or 0. Lines before from have been seen. */
static size_t header_length(struct span text, size_t from)
{
    const char *end = text.data + text.len;

    for (const char *lf = text.data + from; lf < end && (lf = memchr(lf, '\n', end - lf)); lf++) {
        const char *line = lf > text.data && lf[-1] == '\r' ? lf - 1 : lf;

        if (line == text.data || line[-1] == '\n')
            return lf + 1 - text.data;
    }
    return 0;
}

/* Needs no transaction. The header can then be read without unpacking the rest. */
static void body_compress(GString *frame, struct span content)
{
    bool is_worth_a_block = content.len >= SPLIT_FROM;

    squeeze_split(frame, content, is_worth_a_block ? header_length(content, 0) : 0);
}

static GBytes *body_get_header(txn_t *txn, mail_id body)
{
    g_auto(cursor_t) pieces = cursor_open(txn, TABLE_BODIES, key_mail(body));
    struct span piece = span_of("");
    ZSTD_DCtx *context = unsqueeze_context();
    GString *text = g_string_new(NULL);
    size_t length = 0;

    /* zstd says how much it needs for the next block, and given no more it unpacks no further. */
    for (size_t wanted = PIECE_SIZE; wanted != 0 && length == 0;) {
        size_t seen = text->len;

        if (piece.len == 0 && cursor_next(&pieces))
            piece = pieces.value;
        g_string_set_size(text, seen + HEADER_STEP);
        ZSTD_outBuffer out = { text->str, text->len, seen };
        ZSTD_inBuffer in = { piece.data, MIN(piece.len, wanted), 0 };
        wanted = ZSTD_decompressStream(context, &out, &in);
        span_advance(&piece, in.pos);
        g_string_truncate(text, out.pos);
        if (ZSTD_isError(wanted) || (wanted != 0 && out.pos == seen && in.pos == 0)) {
            txn_damaged(txn, "the header of mail %u cannot be read", body);
            break;
        }
        length = header_length(span_of_string(text), seen);
    }
    return g_string_free_to_bytes(length ? g_string_truncate(text, length) : text);
}

G_STATIC_ASSERT(sizeof(struct mail_row) == 40);

struct mail_scan {
    cursor_t cursor;
};

static struct key digest_key(const uint8_t digest[DIGEST_SIZE])
{
    return key_bytes((struct span){ (const char *)digest, DIGEST_SIZE });
}

static mail_id twin_at(const cursor_t *twins)
{
    return key_read(twins->key, DIGEST_SIZE, sizeof(mail_id));
}

GBytes *mail_compress(struct span content, struct mail_record *record)
{
    GString *frame = g_string_new(NULL);

    record->size = content.len;
    SHA256((const unsigned char *)content.data, content.len, record->digest);
    body_compress(frame, content);

    size_t len = frame->len;
    return g_bytes_new_take(g_realloc(g_string_free(frame, FALSE), len), len);
}

mail_id mail_find(txn_t *txn, uint16_t feed, const uint8_t digest[DIGEST_SIZE])
{
    g_auto(cursor_t) twins = cursor_open(txn, TABLE_DIGESTS, digest_key(digest));

    while (cursor_next(&twins))
        if (key_read(twins.value, 0, sizeof feed) == feed)
            return twin_at(&twins);
    return 0;
}

bool mail_is_stored(txn_t *txn, const char *source, const uint8_t digest[DIGEST_SIZE])
{
    g_auto(cursor_t) twins = cursor_open(txn, TABLE_DIGESTS, digest_key(digest));

    while (cursor_previous(&twins))
        if (g_str_equal(mail_record_get(txn, twin_at(&twins)).source, source))
            return true;
    return false;
}

static mail_id find_body(txn_t *txn, const uint8_t digest[DIGEST_SIZE])
{
    g_auto(cursor_t) twins = cursor_open(txn, TABLE_DIGESTS, digest_key(digest));

    if (!cursor_previous(&twins))
        return 0;
    mail_id twin = twin_at(&twins);
    return mail_row_get(txn, twin).flags & MAIL_PRUNED ? 0 : mail_record_get(txn, twin).body;
}

/* What a label says of a mail's bytes, as a set. */
enum side {
    SIDE_LEGITIMATE = 1 << 0,
    SIDE_SPAM = 1 << 1,
    BOTH_SIDES = SIDE_LEGITIMATE | SIDE_SPAM
};

static unsigned sides_of(const struct mail_row *row)
{
    if (row->categories == 0 || (row->flags & MAIL_EXCLUDED))
        return 0;
    if ((row->flags & MAIL_GIVEN_BOTH) && row->source != LABEL_PERSON)
        return BOTH_SIDES;
    return categories_have(row->categories, CATEGORY_SPAM) ? SIDE_SPAM : SIDE_LEGITIMATE;
}

static void compare_twins(txn_t *txn, const uint8_t digest[DIGEST_SIZE])
{
    g_auto(cursor_t) twins = cursor_open(txn, TABLE_DIGESTS, digest_key(digest));
    g_auto(cursor_t) again = cursor_open(txn, TABLE_DIGESTS, digest_key(digest));
    unsigned given = 0, decided = 0;

    while (cursor_next(&twins)) {
        struct mail_row row = mail_row_get(txn, twin_at(&twins));

        given |= sides_of(&row);
        decided |= row.source == LABEL_PERSON ? sides_of(&row) : 0;
    }
    while (cursor_next(&again)) {
        struct mail_row row = mail_row_get(txn, twin_at(&again));
        bool contested = given == BOTH_SIDES && (sides_of(&row) & ~decided);

        if (contested != ((row.flags & MAIL_CONTESTED) != 0) &&
            (row.source == LABEL_PERSON || !guard_keeps_mail(txn, twin_at(&again), &row)))
            mail_set_flag(txn, twin_at(&again), MAIL_CONTESTED, contested);
    }
}

void mail_compare_twins(txn_t *txn, mail_id mail)
{
    struct mail_record record = mail_record_get(txn, mail);

    compare_twins(txn, record.digest);
}

/* Copies MAIL_CONTESTED from an earlier mail with the same bytes and on the same side, so that a
 * flood of equal mails is not compared pair by pair. False if there are twins, but no such one. */
static bool follow_twin(txn_t *txn, const uint8_t digest[DIGEST_SIZE], struct mail_row *row)
{
    g_auto(cursor_t) twins = cursor_open(txn, TABLE_DIGESTS, digest_key(digest));
    bool is_alone = true;

    for (; cursor_previous(&twins); is_alone = false) {
        struct mail_row twin = mail_row_get(txn, twin_at(&twins));

        if (sides_of(&twin) == sides_of(row)) {
            row->flags |= twin.flags & MAIL_CONTESTED;
            return true;
        }
    }
    return is_alone;
}

static void record_fields(coder_t *coder, void *data)
{
    struct mail_record *record = data;
    struct span digest = { (const char *)record->digest, DIGEST_SIZE };

    CODE(coder, uint, record->body);
    CODE(coder, uint, record->size);
    CODE(coder, span, digest);
    if (!coder->out)
        row_read(record->digest, DIGEST_SIZE, digest);
    CODE(coder, int, record->stored);
    CODE(coder, text, record->source);
    CODE(coder, text, record->from_line);
    CODE(coder, text, record->sender);
    CODE(coder, text, record->recipient);
    CODE(coder, uint, record->has_origin);
    if (record->has_origin && coder->out)
        pack_origin(coder->out, &record->origin);
    else if (record->has_origin)
        unpack_origin(&coder->in, &record->origin);
    code_ip(coder, &record->sending_ip);
    CODE(coder, uint, record->relays);
    CODE(coder, uint, record->domain);
    coder->in.damaged |= !record->source || !record->sender || !record->recipient;
}

mail_id mail_add(txn_t *txn, const struct mail_row *row, const struct mail_record *record,
                 GBytes *compressed)
{
    mail_id mail = mail_last(txn) + 1;
    struct key feed = key_number(row->feed, sizeof row->feed);
    struct mail_record whole = *record;
    struct mail_row stored = *row;
    bool is_settled = !sides_of(row) || follow_twin(txn, record->digest, &stored);

    whole.body = find_body(txn, record->digest);
    if (!whole.body) {
        whole.body = mail;
        body_put(txn, mail, span_of_bytes(compressed));
    }

    g_autoptr(GString) packed = fields_pack(record_fields, &whole);
    table_append(txn, TABLE_MAILS, key_mail(mail), span_of_string(packed));
    table_append(txn, TABLE_LABELS, key_mail(mail), ROW_SPAN(&stored));
    flow_count(txn, row->feed, record->stored);
    table_put(txn, TABLE_DIGESTS, key_plus(digest_key(record->digest), mail, sizeof mail),
              key_span(&feed));
    if (!is_settled)
        compare_twins(txn, record->digest);
    return mail;
}

mail_id mail_last(txn_t *txn)
{
    return table_size(txn, TABLE_LABELS);
}

mail_id mail_id_parse(txn_t *txn, const char *text, GError **error)
{
    guint64 id = 0;

    if (!g_ascii_string_to_unsigned(text, 10, 1, UINT32_MAX, &id, NULL) || id > mail_last(txn)) {
        if (txn_check(txn, error))
            fail_usage(error, "there is no mail with the id \"%s\"%s", text,
                       worded("; spamlab list shows ids", ""));
        return 0;
    }
    return (mail_id)id;
}

struct mail_row mail_row_get(txn_t *txn, mail_id mail)
{
    struct mail_row row;

    if (!table_get_row(txn, TABLE_LABELS, key_mail(mail), &row, sizeof row))
        txn_damaged(txn, "mail %u has no label row", mail);
    return row;
}

void mail_row_put(txn_t *txn, mail_id mail, const struct mail_row *row)
{
    table_put(txn, TABLE_LABELS, key_mail(mail), ROW_SPAN(row));
}

void mail_set_flag(txn_t *txn, mail_id mail, enum mail_flag flag, bool on)
{
    struct mail_row row = mail_row_get(txn, mail);

    row.flags = on ? row.flags | flag : row.flags & ~flag;
    mail_row_put(txn, mail, &row);
}

struct mail_record mail_record_get(txn_t *txn, mail_id mail)
{
    struct mail_record record = { 0 };

    if (fields_unpack(record_fields, &record, table_value(txn, TABLE_MAILS, key_mail(mail))))
        return record;
    txn_damaged(txn, "the record of mail %u cannot be read", mail);
    return (struct mail_record){ .source = "", .sender = "", .recipient = "" };
}

void mail_record_put(txn_t *txn, mail_id mail, const struct mail_record *record)
{
    fields_put(txn, TABLE_MAILS, key_mail(mail), record_fields, record);
}

GBytes *mail_content(txn_t *txn, mail_id mail)
{
    return body_get(txn, mail_record_get(txn, mail).body);
}

GBytes *mail_header(txn_t *txn, mail_id mail)
{
    return body_get_header(txn, mail_record_get(txn, mail).body);
}

/* Looks at the latest twin first, since the earliest are pruned first. */
static bool body_is_needed(txn_t *txn, const struct mail_record *record)
{
    g_auto(cursor_t) twins = cursor_open(txn, TABLE_DIGESTS, digest_key(record->digest));

    while (cursor_previous(&twins)) {
        mail_id twin = twin_at(&twins);

        if (!(mail_row_get(txn, twin).flags & MAIL_PRUNED) &&
            mail_record_get(txn, twin).body == record->body)
            return true;
    }
    return false;
}

static void body_replace(txn_t *txn, mail_id body, struct span content)
{
    g_autoptr(GString) frame = g_string_new(NULL);

    body_compress(frame, content);
    body_put(txn, body, span_of_string(frame));
}

void mail_prune(txn_t *txn, mail_id mail)
{
    mail_set_flag(txn, mail, MAIL_PRUNED, true);
    table_delete(txn, TABLE_LINKS, key_mail(mail));

    struct mail_record record = mail_record_get(txn, mail);
    if (body_is_needed(txn, &record))
        return;

    g_autoptr(GBytes) header = body_get_header(txn, record.body);
    body_replace(txn, record.body, span_of_bytes(header));
}

GArray *mail_twins(txn_t *txn, mail_id mail)
{
    struct mail_record record = mail_record_get(txn, mail);
    g_auto(cursor_t) twins = cursor_open(txn, TABLE_DIGESTS, digest_key(record.digest));
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));

    while (cursor_next(&twins))
        g_array_append_vals(mails, &(mail_id){ twin_at(&twins) }, 1);
    return mails;
}

void mail_erase(txn_t *txn, mail_id mail, struct span stand_in, const char *note)
{
    struct mail_record record = mail_record_get(txn, mail);

    record.source = note;
    record.from_line = NULL;
    record.sender = record.recipient = "";
    record.has_origin = false;
    record.sending_ip = (struct ip){ 0 };
    mail_record_put(txn, mail, &record);
    mail_set_flag(txn, mail, MAIL_PRUNED | MAIL_ERASED, true);
    table_delete(txn, TABLE_LINKS, key_mail(mail));
    body_replace(txn, record.body, stand_in);
}

void mail_restore(txn_t *txn, mail_id mail, GBytes *compressed)
{
    body_put(txn, mail_record_get(txn, mail).body, span_of_bytes(compressed));
    mail_set_flag(txn, mail, MAIL_PRUNED, false);
}

mail_scan_t *mail_scan_new(txn_t *txn)
{
    mail_scan_t *scan = g_new(mail_scan_t, 1);

    scan->cursor = cursor_open(txn, TABLE_LABELS, ALL_KEYS);
    return scan;
}

bool mail_scan_next(mail_scan_t *scan, mail_id *mail, struct mail_row *row)
{
    if (!cursor_next(&scan->cursor))
        return false;
    *mail = key_read(scan->cursor.key, 0, sizeof *mail);
    row_read(row, sizeof *row, scan->cursor.value);
    return true;
}

void mail_scan_free(mail_scan_t *scan)
{
    cursor_close(&scan->cursor);
    g_free(scan);
}
