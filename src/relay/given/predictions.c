/* predictions.c - reads a file's rows by their keys, and then finds each mail's. */
#include "relay/given/given.h"

#include "base/log.h"
#include "base/rows.h"
#include "base/text.h"
#include "mail/header.h"
#include "mail/scan.h"
#include "store/mail/mail.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    ROW_MAX_BYTES = 64 << 20, /* the mail's text may stand beside its score */
    MOST_NAMED = 10,
};

/* The keys come first, the surest at the top: an id may be another lab's, or the table's own. */
enum column {
    KEY_DIGEST,
    KEY_SOURCE,
    KEY_MESSAGE_ID,
    KEY_ID,
    KEY_COUNT,
    COLUMN_SCORE = KEY_COUNT,
    COLUMN_VERDICT,
    COLUMN_LABEL,
    COLUMN_OUTCOME,
    COLUMN_PRODUCT,
};

struct row {
    struct prediction prediction;
    uint32_t number;
    uint32_t twin;  /* the place of the next row with its digest, or 0 */
    uint32_t mails; /* that it fits */
    bool is_contradicted;
};

struct file {
    const struct product *product;
    const char *path;
    enum column key;
    char *first_product; /* that the file names */
    GArray *rows;        /* of struct row, from place 1 */
    GHashTable *places;  /* by key */
    GStringChunk *keys;
    uint64_t unused;
    bool calls_some_ham; /* in a column beside scores that may be confidences */
};

static struct row *row_at(const struct file *file, guint place)
{
    return &g_array_index(file->rows, struct row, place);
}

static void name_unused(struct file *file, uint64_t number, const char *problem)
{
    if (++file->unused <= MOST_NAMED)
        log_warning("%s, row %" PRIu64 ": %s", file->path, number, problem);
}

static struct span bare_message_id(struct span value)
{
    return span_trim_set(span_trim(value), "<>");
}

static bool read_verdict(struct span cell, struct prediction *prediction)
{
    bool is_spam =
        span_listed(cell, ROWS_NAMES("spam", "1", "1.0", "true", "yes", "junk", "phish*"));

    if (!is_spam && !span_listed(cell, ROWS_NAMES("ham", "0", "0.0", "false", "no", "not spam",
                                                  "not_spam", "legit*", "safe*")))
        return cell.len == 0;
    prediction->verdict = is_spam ? PREDICTED_SPAM : PREDICTED_HAM;
    return true;
}

/* Also as a spreadsheet saves it: 0,9 or 90%. The comma of 1,234 may part thousands. */
static bool parse_score(struct span cell, double *score)
{
    g_autofree char *text = span_dup(span_trim(cell));
    char *comma = strchr(text, ',');
    const char *whole = text + (*text == '-');

    if (comma && (*whole == '0' || strspn(comma + 1, G_CSET_DIGITS) != 3))
        *comma = '.';
    if (!number_parse(text, score))
        return false;
    *score /= strchr(text, '%') ? 100 : 1;
    return true;
}

static bool read_score(struct span cell, struct prediction *prediction)
{
    prediction->has_score = cell.len > 0 && parse_score(cell, &prediction->score);
    return prediction->has_score || cell.len == 0 ||
           span_listed(cell, ROWS_NAMES("nan", "na", "null"));
}

/* Beside a score, "label" is most often the truth, which would make any model perfect. */
static struct span verdict_cell(const rows_t *rows)
{
    return rows_field(rows, COLUMN_VERDICT).data || rows_field(rows, COLUMN_SCORE).data
               ? rows_field(rows, COLUMN_VERDICT)
               : rows_field(rows, COLUMN_LABEL);
}

/* Returns what is wrong with the row, or NULL. */
static const char *read_prediction(const rows_t *rows, const struct full_product *product,
                                   struct prediction *prediction)
{
    struct span score = rows_field(rows, COLUMN_SCORE), verdict = verdict_cell(rows);

    /* As export trials has a trial in which the product said nothing. */
    if (span_listed(rows_field(rows, COLUMN_OUTCOME),
                    ROWS_NAMES("unscanned", "undelivered", "pending")))
        return NULL;
    if (!score.data && !isnan(product->threshold) && read_score(verdict, prediction))
        return NULL;
    if (!read_score(score, prediction))
        return "its score is no number";
    return read_verdict(span_trim(verdict), prediction)
               ? NULL
               : "its verdict is neither spam nor ham, 1 nor 0; for a score, set threshold";
}

static bool check_columns(struct file *file, const rows_t *rows, GError **error)
{
    const struct full_product *product = file->product->full;
    bool has_score = rows_field(rows, COLUMN_SCORE).data, has_verdict = verdict_cell(rows).data;

    for (file->key = 0; !rows_field(rows, file->key).data;)
        file->key++;
    if (product->given.score_column && !has_score)
        return fail_usage(error, "it has no column \"%s\"", product->given.score_column);
    if (product->given.verdict_column && !rows_field(rows, COLUMN_VERDICT).data)
        return fail_usage(error, "it has no column \"%s\"", product->given.verdict_column);
    if (!has_score && !has_verdict)
        return fail_usage(error, "it has no column such as score or verdict; name yours in "
                                 "score_column or verdict_column");
    return has_verdict || !isnan(product->threshold) ||
           fail_usage(error, "it has scores, so set threshold, or else verdict_column");
}

/* A file of export trials may hold the rows of several products. */
static bool check_product(struct file *file, const rows_t *rows, GError **error)
{
    const char *name = rows_field(rows, COLUMN_PRODUCT).data;

    if (!name || file->product->full->given.product)
        return true;
    if (!file->first_product)
        file->first_product = g_strdup(name);
    return g_str_equal(name, file->first_product) ||
           fail_usage(error,
                      "it has the rows of several products; choose one, as in product = \"%s\"",
                      file->first_product);
}

static bool predictions_equal(const struct prediction *a, const struct prediction *b)
{
    return a->verdict == b->verdict && a->has_score == b->has_score && a->score == b->score;
}

static void add_row(struct file *file, struct row row, struct span key)
{
    char *kept = g_string_chunk_insert_len(file->keys, key.data, (gssize)key.len);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(file->places, kept));

    if (place == 0 || file->key == KEY_DIGEST) {
        row.twin = place;
        g_hash_table_insert(file->places, kept, GUINT_TO_POINTER(file->rows->len));
        g_array_append_val(file->rows, row);
    } else if (!predictions_equal(&row_at(file, place)->prediction, &row.prediction)) {
        row_at(file, place)->is_contradicted = true;
        name_unused(file, row.number, "an earlier row says otherwise of its mail");
    }
}

static void read_row(struct file *file, const rows_t *rows)
{
    const struct full_product *product = file->product->full;
    struct row row = { .number = (uint32_t)rows_number(rows) };
    struct span key = span_trim(rows_field(rows, file->key));
    struct span owner = rows_field(rows, COLUMN_PRODUCT);

    if (product->given.product && !span_is(owner, product->given.product))
        return;

    /* pandas writes whole numbers so, once their column has had a gap. */
    if (file->key == KEY_ID && span_ends(key, ".0"))
        key.len -= strlen(".0");

    const char *problem =
        key.len == 0 ? "it names no mail" : read_prediction(rows, product, &row.prediction);

    if (problem)
        name_unused(file, row.number, problem);
    else
        add_row(file, row, file->key == KEY_MESSAGE_ID ? bare_message_id(key) : key);
    file->calls_some_ham |=
        !product->given.score_column && !rows_field(rows, COLUMN_OUTCOME).data &&
        (row.prediction.verdict == PREDICTED_HAM ||
         span_listed(rows_field(rows, COLUMN_LABEL),
                     ROWS_NAMES("ham", "0", "label_0", "not spam", "not_spam", "legit*", "safe*")));
}

/* Many libraries give the likelier class and its chance, which is high for sure ham too. */
static bool has_confidences(const struct file *file)
{
    for (guint place = 1; place < file->rows->len; place++) {
        const struct prediction *prediction = &row_at(file, place)->prediction;

        if (prediction->has_score && (prediction->score < 0.5 || prediction->score > 1))
            return false;
    }
    return file->calls_some_ham && row_at(file, 1)->prediction.has_score;
}

/* Refuses a file whose rows can all be read, and would give wrong figures. */
static bool check_rows(const struct file *file, GError **error)
{
    if (file->rows->len == 1)
        return fail_usage(error, "it has no row for this product");
    if (file->key == KEY_ID && g_hash_table_contains(file->places, "0"))
        return fail_usage(error, "its ids start at 0, so they are not the lab's; take those that "
                                 "export mail gives");
    return !has_confidences(file) ||
           fail_usage(error, "even its ham scores from 0.5 to 1, like the confidence in a label; "
                             "give the chance of spam, or if this is it, name it in score_column");
}

static bool read_rows(struct file *file, rows_t *rows, GError **error)
{
    bool is_checked = false;

    for (enum row_status status; (status = rows_next(rows)) != ROW_END;) {
        if (status == ROW_FOREIGN)
            return fail_usage(error, "it needs a column id, source or message_id");
        if (status == ROW_FAILED)
            return fail_usage(error, "%s", rows_problem(rows));
        if (status == ROW_BAD) {
            name_unused(file, rows_number(rows), rows_problem(rows));
            continue;
        }
        if ((!is_checked && !check_columns(file, rows, error)) || !check_product(file, rows, error))
            return false;
        is_checked = true;
        read_row(file, rows);
    }
    return check_rows(file, error);
}

static ssize_t read_stream(void *stream, char *buffer, size_t size)
{
    size_t got = fread(buffer, 1, size, stream);

    return ferror(stream) ? -1 : (ssize_t)got;
}

static bool read_file(struct file *file, GError **error)
{
    const struct given_product *given = &file->product->full->given;
    const char *const *scores =
        ROWS_NAMES("score", "spam_score", "spam_probability", "spam_prob", "p_spam", "probability",
                   "proba", "prob", "y_score", "p");
    const char *const *verdicts = ROWS_NAMES("blocked", "verdict", "prediction", "predicted_label",
                                             "predicted", "pred", "y_pred");
    const struct rows_layout layout = {
        { [KEY_DIGEST] = ROWS_NAMES("digest"),
          [KEY_SOURCE] = ROWS_NAMES("source"),
          [KEY_MESSAGE_ID] = ROWS_NAMES("message_id"),
          [KEY_ID] = ROWS_NAMES("id", "mail_id", "spamlab_id"),
          [COLUMN_SCORE] = given->score_column ? ROWS_NAMES(given->score_column) : scores,
          [COLUMN_VERDICT] = given->verdict_column ? ROWS_NAMES(given->verdict_column) : verdicts,
          [COLUMN_LABEL] = ROWS_NAMES("label", "is_spam", "spam"),
          [COLUMN_OUTCOME] = ROWS_NAMES("outcome"),
          [COLUMN_PRODUCT] = ROWS_NAMES("product") },
        (1U << KEY_COUNT) - 1,
        ROW_MAX_BYTES,
    };
    FILE *stream = fopen(file->path, "rbe");

    if (!stream)
        return fail_usage(error, "%s", g_strerror(errno));

    g_autoptr(rows_t) rows = rows_new(&layout, read_stream, stream);
    bool is_read = read_rows(file, rows, error);

    (void)fclose(stream);
    return is_read;
}

static void write_key(GString *key, txn_t *txn, mail_id mail, enum column kind)
{
    g_string_truncate(key, 0);
    if (kind == KEY_ID) {
        g_string_printf(key, "%u", mail);
    } else if (kind == KEY_SOURCE) {
        g_string_append(key, mail_record_get(txn, mail).source);
    } else if (kind == KEY_DIGEST) {
        g_string_append(key, digest_text(mail_record_get(txn, mail).digest).str);
    } else {
        g_autoptr(GBytes) header = mail_header(txn, mail);

        span_append(key, bare_message_id(header_find(span_of_bytes(header), "Message-ID")));
    }
    g_free(txn_take_damage(txn)); /* such a mail has no trial */
}

/* A source may leave out the folders at its start. Mails with one digest share its rows in turn. */
static guint find_place(struct file *file, const char *key)
{
    void *kept, *found = NULL;

    while (!g_hash_table_lookup_extended(file->places, key, &kept, &found) &&
           file->key == KEY_SOURCE && strchr(key, '/'))
        key = strchr(key, '/') + 1;

    struct row *row = row_at(file, GPOINTER_TO_UINT(found));

    if (row->twin)
        g_hash_table_insert(file->places, kept, GUINT_TO_POINTER(row->twin));
    row->mails = file->key == KEY_DIGEST ? 1 : row->mails + 1;
    return GPOINTER_TO_UINT(found);
}

static void match_mails(struct file *file, txn_t *txn, GArray *predictions)
{
    mail_id last = mail_last(txn);
    g_autofree guint *places = g_new0(guint, (size_t)last + 1);
    g_autoptr(GString) key = g_string_new(NULL);

    g_array_set_size(predictions, last + 1);
    for (mail_id mail = 1; mail <= last; mail++) {
        write_key(key, txn, mail, file->key);
        places[mail] = find_place(file, key->str);
    }
    for (mail_id mail = 1; mail <= last; mail++) {
        const struct row *row = row_at(file, places[mail]);

        if (row->mails == 1 && !row->is_contradicted)
            g_array_index(predictions, struct prediction, mail) = row->prediction;
    }
    for (guint place = 1; place < file->rows->len; place++) {
        const struct row *row = row_at(file, place);

        if (row->mails != 1)
            name_unused(file, row->number,
                        row->mails == 0 ? "it fits no mail" : "it fits more than one mail");
    }
}

GArray *predictions_load(txn_t *txn, const struct product *product, uint64_t *unused,
                         GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(struct row));
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) keys = g_string_chunk_new(1 << 20);
    struct file file = { product, product->full->given.path, .rows = g_array_set_size(rows, 1),
                         .places = places, .keys = keys };
    GArray *predictions =
        read_file(&file, error) ? g_array_new(FALSE, TRUE, sizeof(struct prediction)) : NULL;

    if (!predictions)
        g_prefix_error(error, "product %s: %s: ", product->name, file.path);
    else if (txn)
        match_mails(&file, txn, predictions);
    g_free(file.first_product);
    *unused = file.unused;
    return predictions;
}
