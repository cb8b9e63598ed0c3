/* table.c - the usual names of columns and labels. No message quotes a row: it is private mail. */
#include "mail/mailbox/formats.h"

#include "base/category.h"
#include "base/log.h"
#include "base/rows.h"
#include "base/text.h"
#include "mail/encoding.h"
#include "mail/header.h"
#include "mail/scan.h"

#include <inttypes.h>

enum {
    MOST_NAMED = 10
};

enum column {
    COLUMN_BODY,
    COLUMN_SUBJECT,
    COLUMN_SENDER,
    COLUMN_RECIPIENT,
    COLUMN_DATE,
    COLUMN_MESSAGE_ID,
    COLUMN_LABEL,
};

static const struct rows_layout columns = {
    {
        [COLUMN_BODY] = ROWS_NAMES("raw", "raw_email", "raw_text", "body", "email_body",
                                   "email_text", "text_combined", "message", "text",
                                   "email_content", "content", "email", "mail", "v2"),
        [COLUMN_SUBJECT] = ROWS_NAMES("subject", "email_subject"),
        [COLUMN_SENDER] = ROWS_NAMES("from", "sender", "sender_email"),
        [COLUMN_RECIPIENT] = ROWS_NAMES("to", "receiver", "recipient"),
        [COLUMN_DATE] = ROWS_NAMES("date", "timestamp"),
        [COLUMN_MESSAGE_ID] = ROWS_NAMES("message_id"),
        [COLUMN_LABEL] =
            ROWS_NAMES("label_text", "label", "labels", "spam/ham", "email_type", "is_spam", "spam",
                       "is_phishing", "category", "categories", "class", "target", "type", "v1"),
    },
    1U << COLUMN_BODY,
    SIZE_MAX,
};

struct table {
    const struct source_mail *file;
    struct source_reader *reader;
    rows_t *rows;
    bool has_labels; /* a row has had one that could be read */
    uint64_t unlabelled, lost;
};

static ssize_t read_span(void *rest, char *buffer, size_t size)
{
    struct span part = span_take(rest, size);

    if (part.len > 0)
        memcpy(buffer, part.data, part.len);
    return (ssize_t)part.len;
}

bool is_table(struct span start, const char *name)
{
    g_autoptr(GString) converted = g_string_new(NULL);

    if (charset_wide_name(start, NULL)) {
        charset_append_utf8(converted, start, NULL);
        start = span_of_string(converted);
    }
    span_skip(&start, UTF8_BOM);

    struct span line = span_head(start, span_count_until(start, "\r\n"));

    if (rows_are_parquet(start) || span_starts(start, "{\"") || span_starts(start, "[{") ||
        span_listed(span_after_last(span_of(name), '/'),
                    ROWS_NAMES("*.csv", "*.tsv", "*.json", "*.jsonl", "*.ndjson", "*.csv.*",
                               "*.tsv.*", "*.json.*", "*.jsonl.*")))
        return !span_ends(span_of(name), ".eml");
    if (span_has(line, ':') || span_count_until(line, ",;\t") == line.len)
        return false;

    g_autoptr(rows_t) rows = rows_new(&columns, read_span, &line);

    return rows_next(rows) == ROW_END;
}

static unsigned categories_by_word(struct span word)
{
    g_autofree char *text = span_dup(word);
    unsigned categories = 0;

    if (span_listed(word,
                    ROWS_NAMES("safe", "safe email", "legit", "legitimate*", "benign", "normal",
                               "not spam", "not_spam", "non-spam", "nonspam", "ham email")))
        return category_bit(CATEGORY_HAM);
    if (span_listed(word, ROWS_NAMES("junk", "spam email", "scam", "fraud", "malicious")))
        return category_bit(CATEGORY_SPAM);
    categories_parse(span_listed(word, ROWS_NAMES("phish", "phishing email")) ? "phishing" : text,
                     &categories, NULL);
    return categories;
}

/* One of two values, of which the table does not say which is spam. */
static bool is_flag(struct span cell)
{
    return span_listed(cell,
                       ROWS_NAMES("0", "1", "-1", "0.0", "1.0", "true", "false", "yes", "no"));
}

static bool is_spam_label(struct span cell, const char *labels)
{
    g_auto(GStrv) each = g_strsplit(labels, ",", -1);

    if (span_ends(cell, ".0"))
        cell.len -= strlen(".0");
    for (char **label = each; *label; label++)
        if (span_is(cell, g_strstrip(*label)))
            return true;
    return false;
}

static bool read_label(struct table *table, unsigned *categories, GError **error)
{
    const char *spam_label = table->reader->spam_label;
    struct span cell = span_trim(rows_field(table->rows, COLUMN_LABEL));

    if (cell.len == 0 || table->reader->has_own_labels)
        return true;
    *categories = categories_by_word(cell);
    if (spam_label && is_spam_label(cell, spam_label))
        *categories =
            categories_have(*categories, CATEGORY_SPAM) ? *categories : category_bit(CATEGORY_SPAM);
    else if (spam_label && is_flag(cell))
        *categories = category_bit(CATEGORY_HAM);
    else if (!spam_label && !table->has_labels &&
             (is_flag(cell) || span_count_in(cell, G_CSET_DIGITS) == cell.len))
        return fail_usage(error,
                          "%s does not say which of its labels is spam; name that one, as in "
                          "--spam-label 1",
                          table->file->name);
    table->has_labels |= *categories != 0;
    if (*categories == 0 && ++table->unlabelled <= MOST_NAMED)
        log_warning("%s, row %" PRIu64 ": its label is not known, so it gets none; --spam-label "
                    "names those that mean spam",
                    table->file->name, rows_number(table->rows));
    return true;
}

static bool is_whole_mail(struct span text)
{
    static const char *const usual[] = { "From",     "To",          "Date",         "Message-ID",
                                         "Received", "Return-Path", "MIME-Version", NULL };
    unsigned found = 0;

    /* A text that was cut into words may have lines such as "to : bob". */
    for (struct field field; found < 3 && header_next(&text, &field) &&
                             field.name.data == field.whole.data &&
                             span_at(field.whole, field.name.len) == ':';)
        found += span_listed(field.name, usual) || span_is(field.name, "Subject");
    return found == 3;
}

static bool give_row(struct table *table, const char *name, GError **error)
{
    const rows_t *rows = table->rows;
    struct mail_cells cells = {
        rows_field(rows, COLUMN_SENDER),     rows_field(rows, COLUMN_RECIPIENT),
        rows_field(rows, COLUMN_DATE),       rows_field(rows, COLUMN_SUBJECT),
        rows_field(rows, COLUMN_MESSAGE_ID), rows_field(rows, COLUMN_BODY)
    };
    g_autoptr(GString) built = g_string_new(NULL);
    struct source_mail mail = *table->file;

    mail.name = name;
    mail.bytes = cells.body;
    mail.is_row = true;
    /* Beside a subject, a header at the top of the body is that of a forwarded mail. */
    if (!is_whole_mail(cells.body) ||
        (cells.subject.data && !header_find(cells.body, "Message-ID").data)) {
        mail_build(built, &cells);
        mail.bytes = span_of_string(built);
        mail.rebuilt = true;
    }
    if (mail.bytes.len <= table->reader->max_size)
        return read_label(table, &mail.categories, error) &&
               source_give(table->reader, &mail, error);
    source_omit_too_big(table->reader, &mail.folder, name);
    return true;
}

bool table_read(const struct source_mail *file, mbox_read_fn *read, void *source,
                struct source_reader *reader, GError **error)
{
    struct rows_layout layout = columns;
    g_autoptr(GString) name = g_string_new(NULL);

    layout.most_size = 2 * reader->max_size + (1 << 20); /* a quote in a cell is doubled */

    g_autoptr(rows_t) rows = rows_new(&layout, read, source);
    struct table table = { file, reader, .rows = rows };
    enum row_status status;

    while ((status = rows_next(rows)) == ROW_READ || status == ROW_BAD) {
        g_string_printf(name, "%s:%" PRIu64, file->name, rows_number(rows));
        if (status == ROW_BAD && ++table.lost > MOST_NAMED)
            source_omit(reader, &file->folder, LOST_UNREADABLE, 1);
        else if (status == ROW_BAD)
            source_omit_named(reader, &file->folder, LOST_UNREADABLE, name->str,
                              rows_problem(rows));
        else if (!give_row(&table, name->str, error))
            return false;
    }
    g_string_printf(name, "all from %s:%" PRIu64, file->name, rows_number(rows));
    if (status == ROW_FAILED)
        source_omit_named(reader, &file->folder, LOST_UNREADABLE,
                          rows_number(rows) > 0 ? name->str : file->name, rows_problem(rows));
    if (status == ROW_FOREIGN)
        source_omit_named(reader, &file->folder, SKIPPED_NOT_MAIL, file->name,
                          "it is not mail, nor a table with a column such as body or text");
    return true;
}
