/* evidence.c - blocks of lookups.
 *
 * A block is a zstd frame, keyed by its number. It holds, for each trial, the mail's id and then
 * the trial's record as one string. A row's evidence is the block's number, or 0 for no lookups.
 *
 * A record holds its lookups end to end, so pack_lookup can take no more fields. After them each
 * lookup has an annex, which is a string of its own: new fields go at the end of that. */
#include "store/trials/evidence.h"

#include "base/fingerprints.h"
#include "store/lmdb/squeeze.h"
#include "store/lmdb/table.h"

#include <math.h>

/* Past this size a batch starts another block, so that reading one trial stays cheap. */
#define BLOCK_SIZE (32 << 10)

struct batched {
    mail_id mail;
    struct partial_row row; /* its evidence counts the batch's own blocks, from 1 */
};

struct partial_batch {
    uint32_t run;
    uint16_t product;
    GArray *trials;    /* of struct batched */
    GPtrArray *blocks; /* of GString, not compressed yet */
    GString *record;
};

struct evidence_reader {
    uint64_t number; /* of the block at hand */
    GString *block;
    struct unpack next; /* where in it the last search ended */
    GArray *lookups;
    struct evidence evidence;
};

void pack_lookup(GString *out, const struct lookup *lookup, usec_t epoch)
{
    bool has_score = !isnan(lookup->finding.score);

    pack_text(out, lookup->item);
    pack_uint(out, lookup->source);
    pack_uint(out, lookup->round);
    pack_uint(out, lookup->tries);
    pack_uint(out, lookup->reused);
    pack_int(out, lookup->asked_at - epoch);
    pack_uint(out, lookup->reply.failure);
    pack_uint(out, lookup->reply.status);
    pack_span(out, lookup->reply.bytes);
    pack_int(out, lookup->reply.latency);
    pack_int(out, lookup->reply.retry_after);
    pack_span(out, lookup->reason);
    pack_uint(out, lookup->finding.answer);
    pack_uint(out, lookup->finding.cause);
    pack_uint(out, lookup->finding.sublists);
    pack_span(out, has_score ? ROW_SPAN(&lookup->finding.score) : span_of(""));
}

static unsigned unpack_below(struct unpack *in, unsigned limit)
{
    uint64_t value = unpack_uint(in);

    in->damaged |= value >= limit;
    return value < limit ? (unsigned)value : 0;
}

void unpack_lookup(struct unpack *in, struct lookup *lookup, usec_t epoch)
{
    *lookup = (struct lookup){ .item = unpack_text(in), .finding.score = NAN };
    lookup->source = unpack_below(in, SOURCE_COUNT);
    lookup->round = (unsigned)unpack_uint(in);
    lookup->tries = (unsigned)unpack_uint(in);
    lookup->reused = unpack_uint(in) != 0;
    lookup->asked_at = (usec_t)((uint64_t)unpack_int(in) + (uint64_t)epoch);
    lookup->reply.failure = unpack_below(in, CAUSE_COUNT);
    lookup->reply.status = (unsigned)unpack_uint(in);
    lookup->reply.bytes = unpack_span(in);
    lookup->reply.latency = unpack_int(in);
    lookup->reply.retry_after = unpack_int(in);
    lookup->reason = unpack_span(in);
    lookup->finding.answer = unpack_below(in, ANSWER_CLEAR + 1);
    lookup->finding.cause = unpack_below(in, CAUSE_COUNT);
    lookup->finding.sublists = (uint32_t)unpack_uint(in);

    struct span score = unpack_span(in);
    if (score.len > 0)
        row_read(&lookup->finding.score, sizeof(float), score);
}

void pack_lookup_annex(GString *out, const struct lookup *lookup)
{
    /* Most annexes are all zeros, which need not be written. */
    if (lookup->reply.type == LOOKUP_DNS && !lookup->plain) {
        pack_span(out, span_of(""));
        return;
    }

    g_autoptr(GString) annex = g_string_new(NULL);
    pack_uint(annex, lookup->reply.type);
    if (lookup->plain)
        pack_text(annex, lookup->plain);
    pack_span(out, span_of_string(annex));
}

void unpack_lookup_annex(struct unpack *in, struct lookup *lookup)
{
    struct unpack annex = { .rest = unpack_span(in) };

    lookup->reply.type = unpack_below(&annex, LOOKUP_TYPE_COUNT);
    lookup->plain = unpack_text(&annex);
    if (lookup->reply.status != 0) /* which tells the type where none is stored */
        lookup->reply.type = LOOKUP_HTTP;
    in->damaged |= annex.damaged;
}

static void free_string(void *string)
{
    g_string_free(string, true);
}

partial_batch_t *partial_batch_new(uint32_t run, uint16_t product)
{
    partial_batch_t *batch = g_new(partial_batch_t, 1);

    *batch = (partial_batch_t){
        .run = run,
        .product = product,
        .trials = g_array_new(false, false, sizeof(struct batched)),
        .blocks = g_ptr_array_new_with_free_func(free_string),
        .record = g_string_new(NULL),
    };
    return batch;
}

void partial_batch_free(partial_batch_t *batch)
{
    g_array_unref(batch->trials);
    g_ptr_array_unref(batch->blocks);
    g_string_free(batch->record, true);
    g_free(batch);
}

static GString *open_block(partial_batch_t *batch)
{
    GPtrArray *blocks = batch->blocks;

    if (blocks->len == 0 || ((GString *)blocks->pdata[blocks->len - 1])->len >= BLOCK_SIZE)
        g_ptr_array_add(blocks, g_string_new(NULL));
    return blocks->pdata[blocks->len - 1];
}

const struct lookup *evidence_deciding(const struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->count && evidence->lookups[i].round == 0; i++)
        if (evidence->lookups[i].finding.answer == ANSWER_LISTED)
            return &evidence->lookups[i];
    return evidence->count > 0 ? evidence->lookups : NULL;
}

uint64_t evidence_decider(const struct evidence *evidence)
{
    const struct lookup *deciding = evidence_deciding(evidence);
    uint64_t sum = 0;

    if (deciding && deciding->finding.answer == ANSWER_LISTED)
        return fingerprint(span_of(deciding->item));
    for (size_t i = 0; i < evidence->count && evidence->lookups[i].round == 0; i++)
        sum += fingerprint(span_of(evidence->lookups[i].item));
    return sum;
}

void partial_batch_add(partial_batch_t *batch, mail_id mail, const struct partial_row *row,
                       const struct evidence *evidence)
{
    struct batched trial = { mail, *row };

    trial.row.evidence = 0;
    trial.row.decider = evidence_decider(evidence);
    if (evidence->count > 0 || evidence->problem || evidence->parser_limits) {
        GString *record = g_string_truncate(batch->record, 0);
        GString *block = open_block(batch);

        pack_text(record, evidence->problem);
        pack_uint(record, evidence->over_limit);
        pack_uint(record, evidence->parser_limits);
        pack_uint(record, evidence->count);
        for (size_t i = 0; i < evidence->count; i++)
            pack_lookup(record, &evidence->lookups[i], row->asked_at);
        for (size_t i = 0; i < evidence->count; i++)
            pack_lookup_annex(record, &evidence->lookups[i]);
        pack_uint(block, mail);
        pack_span(block, span_of_string(record));
        trial.row.evidence = batch->blocks->len;
    }
    g_array_append_val(batch->trials, trial);
}

static void write_block(txn_t *txn, uint64_t number, const GString *block)
{
    struct key key = key_number(number, sizeof number);
    g_autoptr(GString) frame = g_string_new(NULL);

    squeeze(frame, span_of_string(block), span_of(NULL));
    table_append(txn, TABLE_PARTIAL_EVIDENCE, &key, span_of_string(frame));
}

static int by_mail(const void *a, const void *b)
{
    const struct batched *first = a;
    const struct batched *second = b;

    return (first->mail > second->mail) - (first->mail < second->mail);
}

void partial_batch_write(txn_t *txn, partial_batch_t *batch)
{
    uint64_t last = table_last_number(txn, TABLE_PARTIAL_EVIDENCE, sizeof last);

    for (guint i = 0; i < batch->blocks->len; i++)
        write_block(txn, last + 1 + i, batch->blocks->pdata[i]);

    g_array_sort(batch->trials, by_mail); /* keys that come in order fill their pages */
    for (guint i = 0; i < batch->trials->len; i++) {
        struct batched trial = g_array_index(batch->trials, struct batched, i);

        if (trial.row.evidence != 0)
            trial.row.evidence += last;
        partial_row_put(txn, (struct trial){ batch->run, batch->product, trial.mail }, &trial.row);
    }
}

evidence_reader_t *evidence_reader_new(void)
{
    evidence_reader_t *reader = g_new0(evidence_reader_t, 1);

    reader->block = g_string_new(NULL);
    reader->lookups = g_array_new(false, false, sizeof(struct lookup));
    return reader;
}

void evidence_reader_free(evidence_reader_t *reader)
{
    g_string_free(reader->block, true);
    g_array_unref(reader->lookups);
    g_free(reader);
}

static bool load_block(evidence_reader_t *reader, txn_t *txn, uint64_t number)
{
    struct key key = key_number(number, sizeof number);
    struct span frame;

    if (reader->number == number)
        return true;
    reader->number = 0;
    reader->next = (struct unpack){ 0 };
    if (!table_get(txn, TABLE_PARTIAL_EVIDENCE, &key, &frame) ||
        !unsqueeze(g_string_truncate(reader->block, 0), frame, span_of(NULL)))
        return false;
    reader->number = number;
    return true;
}

static bool seek_record(struct unpack *in, mail_id mail, struct span *record)
{
    while (in->rest.len > 0) {
        bool found = unpack_uint(in) == mail;

        *record = unpack_span(in);
        if (found)
            return !in->damaged;
    }
    return false;
}

static bool find_record(evidence_reader_t *reader, mail_id mail, struct span *record)
{
    if (seek_record(&reader->next, mail, record))
        return true;
    reader->next = (struct unpack){ .rest = span_of_string(reader->block) };
    return seek_record(&reader->next, mail, record);
}

static bool unpack_evidence(evidence_reader_t *reader, struct unpack *in,
                            const struct partial_row *row)
{
    struct evidence *evidence = &reader->evidence;

    evidence->problem = unpack_text(in);
    evidence->over_limit = (unsigned)unpack_uint(in);
    evidence->parser_limits = (unsigned)unpack_uint(in);
    evidence->count = unpack_count(in);
    evidence->lookups = (void *)g_array_set_size(reader->lookups, (guint)evidence->count)->data;
    for (size_t i = 0; i < evidence->count; i++) {
        struct lookup *lookup = &evidence->lookups[i];

        unpack_lookup(in, lookup, row->asked_at);
        in->damaged |= !lookup->item;
        if ((row->flags & PARTIAL_VOIDED) && lookup->finding.answer != ANSWER_NONE)
            lookup->finding = finding_none(row->cause);
    }
    for (size_t i = 0; i < evidence->count; i++)
        unpack_lookup_annex(in, &evidence->lookups[i]);
    return !in->damaged;
}

struct evidence *evidence_read(evidence_reader_t *reader, txn_t *txn, mail_id mail,
                               const struct partial_row *row)
{
    struct unpack in = { 0 };

    if (row->evidence != 0) {
        if (load_block(reader, txn, row->evidence) && find_record(reader, mail, &in.rest) &&
            unpack_evidence(reader, &in, row))
            return &reader->evidence;
        txn_damaged(txn, "the lookups of mail %u are unreadable", mail);
    }
    reader->evidence = (struct evidence){ 0 };
    return &reader->evidence;
}
