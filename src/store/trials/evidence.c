/* evidence.c - blocks of lookups.
 *
 * A block is a zstd frame, keyed by its number. It holds, for each trial, the mail's id and then
 * the trial's record as one string. A row's evidence is the block's number, or 0 for no lookups.
 *
 * A record holds its lookups end to end, so code_lookup can take no more fields. After them each
 * lookup has an annex, which is a string of its own: new fields go at the end of that. */
#include "store/trials/evidence.h"

#include "base/fingerprints.h"
#include "store/fields.h"
#include "store/lmdb/squeeze.h"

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

/* As its four bytes, or none for NAN. */
static void pack_score(GString *out, float score)
{
    pack_span(out, isnan(score) ? span_of("") : ROW_SPAN(&score));
}

static float unpack_score(struct unpack *in)
{
    struct span bytes = unpack_span(in);
    float score = NAN;

    if (bytes.len > 0)
        row_read(&score, sizeof score, bytes);
    return score;
}

void code_lookup(coder_t *coder, struct lookup *lookup, usec_t epoch)
{
    if (!coder->out)
        *lookup = (struct lookup){ 0 };
    CODE(coder, text, lookup->item);
    CODE(coder, uint, lookup->source);
    CODE(coder, uint, lookup->round);
    CODE(coder, uint, lookup->tries);
    CODE(coder, uint, lookup->reused);
    if (coder->out)
        pack_int(coder->out, lookup->asked_at - epoch);
    else
        lookup->asked_at = (usec_t)((uint64_t)unpack_int(&coder->in) + (uint64_t)epoch);
    CODE(coder, uint, lookup->reply.failure);
    CODE(coder, uint, lookup->reply.status);
    CODE(coder, span, lookup->reply.bytes);
    CODE(coder, int, lookup->reply.latency);
    CODE(coder, int, lookup->reply.retry_after);
    CODE(coder, span, lookup->reason);
    CODE(coder, uint, lookup->finding.answer);
    CODE(coder, uint, lookup->finding.cause);
    CODE(coder, uint, lookup->finding.sublists);
    CODE(coder, score, lookup->finding.score);
    coder->in.damaged |= lookup->source >= SOURCE_COUNT || lookup->reply.failure >= CAUSE_COUNT ||
                         lookup->finding.answer > ANSWER_CLEAR ||
                         lookup->finding.cause >= CAUSE_COUNT;
}

static void annex_fields(coder_t *coder, void *record)
{
    struct lookup *lookup = record;

    CODE(coder, uint, lookup->reply.type);
    if (!coder->out || lookup->plain)
        CODE(coder, text, lookup->plain);
    coder->in.damaged |= lookup->reply.type >= LOOKUP_TYPE_COUNT;
}

void code_lookup_annex(coder_t *coder, struct lookup *lookup)
{
    if (!coder->out) {
        if (!fields_unpack(annex_fields, lookup, unpack_span(&coder->in)))
            coder->in.damaged = true;
        if (lookup->reply.status != 0) /* which tells the type where none is stored */
            lookup->reply.type = LOOKUP_HTTP;
    } else if (lookup->reply.type == LOOKUP_DNS && !lookup->plain) {
        pack_span(coder->out, span_of("")); /* zeros need not be written */
    } else {
        g_autoptr(GString) annex = fields_pack(annex_fields, lookup);

        pack_span(coder->out, span_of_string(annex));
    }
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
        coder_t coder = { .out = record };

        pack_text(record, evidence->problem);
        pack_uint(record, evidence->over_limit);
        pack_uint(record, evidence->parser_limits);
        pack_uint(record, evidence->count);
        for (size_t i = 0; i < evidence->count; i++)
            code_lookup(&coder, &evidence->lookups[i], row->asked_at);
        for (size_t i = 0; i < evidence->count; i++)
            code_lookup_annex(&coder, &evidence->lookups[i]);
        pack_uint(block, mail);
        pack_span(block, span_of_string(record));
        trial.row.evidence = batch->blocks->len;
    }
    g_array_append_val(batch->trials, trial);
}

static void write_block(txn_t *txn, uint64_t number, const GString *block)
{
    g_autoptr(GString) frame = g_string_new(NULL);

    squeeze(frame, span_of_string(block), span_of(NULL));
    table_append(txn, TABLE_PARTIAL_EVIDENCE, key_number(number, sizeof number),
                 span_of_string(frame));
}

static int by_mail(const void *a, const void *b)
{
    const struct batched *first = a;
    const struct batched *second = b;

    return (first->mail > second->mail) - (first->mail < second->mail);
}

void partial_batch_write(txn_t *txn, partial_batch_t *batch)
{
    uint64_t last = table_last_number(txn, TABLE_PARTIAL_EVIDENCE, ALL_KEYS, sizeof last);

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
    struct span frame;

    if (reader->number == number)
        return true;
    reader->number = 0;
    reader->next = (struct unpack){ 0 };
    if (!table_get(txn, TABLE_PARTIAL_EVIDENCE, key_number(number, sizeof number), &frame) ||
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

static bool unpack_evidence(evidence_reader_t *reader, struct span record,
                            const struct partial_row *row)
{
    struct evidence *evidence = &reader->evidence;
    coder_t coder = { .in.rest = record };

    evidence->problem = unpack_text(&coder.in);
    evidence->over_limit = (unsigned)unpack_uint(&coder.in);
    evidence->parser_limits = (unsigned)unpack_uint(&coder.in);
    evidence->count = unpack_count(&coder.in);
    evidence->lookups = (void *)g_array_set_size(reader->lookups, (guint)evidence->count)->data;
    for (size_t i = 0; i < evidence->count; i++) {
        struct lookup *lookup = &evidence->lookups[i];

        code_lookup(&coder, lookup, row->asked_at);
        coder.in.damaged |= !lookup->item;
        if ((row->flags & PARTIAL_VOIDED) && lookup->finding.answer != ANSWER_NONE)
            lookup->finding = finding_none(row->cause);
    }
    for (size_t i = 0; i < evidence->count; i++)
        code_lookup_annex(&coder, &evidence->lookups[i]);
    return !coder.in.damaged;
}

struct evidence *evidence_read(evidence_reader_t *reader, txn_t *txn, mail_id mail,
                               const struct partial_row *row)
{
    struct span record;

    if (row->evidence != 0) {
        if (load_block(reader, txn, row->evidence) && find_record(reader, mail, &record) &&
            unpack_evidence(reader, record, row))
            return &reader->evidence;
        txn_damaged(txn, "the lookups of mail %u are unreadable", mail);
    }
    reader->evidence = (struct evidence){ 0 };
    return &reader->evidence;
}
