/* rows.c - libcsv and json-c are fed from one buffer, and both hand over a cell at a time. */
#include "base/rows.h"

#include "base/sheet.h"

#include <csv.h>
#include <errno.h>
#include <json.h>

#define BOM "\xef\xbb\xbf"
#define CUT_SHORT "it is cut short or damaged"

enum {
    BLOCK_BYTES = 64 << 10,
    TITLE_ROWS_MAX = 20,
    NO_FIELD = -1,
};

/* What a column holds. Of several for one field, the one of the lowest rank counts. */
struct use {
    int field, rank;
};

struct rows {
    const struct rows_layout *layout;
    rows_source_fn *read;
    void *source;
    char block[BLOCK_BYTES];
    struct span rest; /* of the block */
    bool is_over, is_cut_short;

    GIConv utf16; /* or NULL. With it, rest is of the text */
    char text[2 * BLOCK_BYTES];
    gsize unconverted; /* half a character, at the start of the block */

    json_object *frame; /* while a whole table of pandas is read */
    struct json_object_iterator index, index_end;

    json_tokener *tokener; /* NULL for delimited text */
    struct csv_parser csv;
    GArray *columns; /* of struct use */

    uint64_t number;
    const char *problem;
    GString *fields[ROWS_MOST_FIELDS];
    int ranks[ROWS_MOST_FIELDS]; /* INT_MAX for a field that the row lacks */
    guint cells;
    bool row_ended, has_text, has_surplus;
};

static bool is_named(const char *title, const char *name)
{
    for (;; title++, name++) {
        while (*title && !g_ascii_isalnum(*title))
            title++;
        while (*name && !g_ascii_isalnum(*name))
            name++;
        if (!*title || g_ascii_tolower(*title) != g_ascii_tolower(*name))
            return !*title && !*name;
    }
}

static struct use use_of(const struct rows_layout *layout, const char *title)
{
    for (int field = 0; field < ROWS_MOST_FIELDS; field++)
        for (int rank = 0; layout->names[field] && layout->names[field][rank]; rank++)
            if (is_named(title, layout->names[field][rank]))
                return (struct use){ field, rank };
    return (struct use){ NO_FIELD, 0 };
}

static void offer(rows_t *rows, struct use use, struct span text)
{
    if (use.field != NO_FIELD && use.rank < rows->ranks[use.field]) {
        rows->ranks[use.field] = use.rank;
        span_append(g_string_truncate(rows->fields[use.field], 0), text);
    }
}

static bool has_needed_field(const rows_t *rows)
{
    for (unsigned field = 0; field < ROWS_MOST_FIELDS; field++)
        if ((rows->layout->needed >> field & 1) && rows->ranks[field] != INT_MAX)
            return true;
    return false;
}

static void clear_row(rows_t *rows)
{
    for (unsigned field = 0; field < ROWS_MOST_FIELDS; field++)
        rows->ranks[field] = INT_MAX;
    rows->cells = 0;
    rows->row_ended = rows->has_text = rows->has_surplus = false;
}

static void convert_block(rows_t *rows)
{
    char *in = rows->block, *out = rows->text;
    gsize left = rows->rest.len, room = sizeof rows->text;

    if (g_iconv(rows->utf16, &in, &left, &out, &room) == (gsize)-1 &&
        (errno != EINVAL || rows->is_over))
        rows->is_over = rows->is_cut_short = true;
    rows->unconverted = rows->is_over ? 0 : left;
    memmove(rows->block, in, rows->unconverted);
    rows->rest = (struct span){ rows->text, sizeof rows->text - room };
}

/* False at the end of the source. */
static bool fill(rows_t *rows)
{
    size_t len = rows->unconverted;

    if (rows->rest.len > 0)
        return true;
    while (!rows->is_over && len < BLOCK_BYTES) {
        ssize_t got = rows->read(rows->source, rows->block + len, BLOCK_BYTES - len);

        rows->is_over = got <= 0;
        rows->is_cut_short = got < 0;
        len += (size_t)MAX(got, 0);
    }
    rows->rest = (struct span){ rows->block, len };
    if (rows->utf16)
        convert_block(rows);
    return rows->rest.len > 0;
}

static enum row_status lose(rows_t *rows, enum row_status status, const char *problem)
{
    rows->problem = problem;
    return status;
}

/* Up to and with the next line end, or all that is left of the block. */
static struct span take_line(rows_t *rows)
{
    struct span line = { rows->rest.data, 1 };

    while (line.len < rows->rest.len && line.data[line.len - 1] != '\n' &&
           line.data[line.len - 1] != '\r')
        line.len++;
    span_advance(&rows->rest, line.len);
    return line;
}

static void add_cell(void *text, size_t len, void *context)
{
    rows_t *rows = context;

    rows->has_text |= len > 0;
    if (rows->cells < rows->columns->len)
        offer(rows, g_array_index(rows->columns, struct use, rows->cells++),
              (struct span){ text, len });
    else
        rows->has_surplus |= len > 0;
}

/* An empty row of a spreadsheet is saved as its separators alone. */
static void end_row(G_GNUC_UNUSED int terminator, void *context)
{
    rows_t *rows = context;

    if (rows->has_text)
        rows->row_ended = true;
    else
        clear_row(rows);
}

static enum row_status next_delimited(rows_t *rows)
{
    for (size_t size = 0; !rows->row_ended && fill(rows);) {
        struct span line = take_line(rows);

        if ((size += line.len) > rows->layout->most_size)
            return lose(rows, ROW_FAILED, "a row is over the size limit, or a quote is left open");
        csv_parse(&rows->csv, line.data, line.len, add_cell, end_row, rows);
    }
    if (!rows->row_ended && rows->is_cut_short)
        return lose(rows, ROW_FAILED, CUT_SHORT);
    if (!rows->row_ended) {
        csv_parse(&rows->csv, "\n", 1, add_cell, end_row, rows);
        csv_set_opts(&rows->csv, CSV_STRICT | CSV_STRICT_FINI);
        if (csv_fini(&rows->csv, NULL, NULL, NULL) != 0)
            return lose(rows, ROW_FAILED, "a quote is never closed");
        if (!rows->row_ended)
            return ROW_END;
    }
    if (rows->has_surplus || rows->cells < rows->columns->len)
        return lose(rows, ROW_BAD, "it has more or fewer cells than the header");
    return ROW_READ;
}

/* pandas writes {"text": {"0": "a", "1": "b"}, "label": {"0": 1, "1": 0}}. If the object is such a
 * frame, this gives one of its columns, whose keys are the index. */
static json_object *frame_column(json_object *object)
{
    struct json_object_iter member;
    json_object *column = NULL;

    if (!json_object_is_type(object, json_type_object))
        return NULL;
    json_object_object_foreachC(object, member)
    {
        if (!json_object_is_type(member.val, json_type_object) ||
            (column && json_object_object_length(column) != json_object_object_length(member.val)))
            return NULL;
        column = member.val;
    }
    return column;
}

/* Given a key of the index, row is a frame, and each cell is looked up in its column. */
static enum row_status take_object(rows_t *rows, json_object *row, const char *index)
{
    struct json_object_iter member;

    if (!json_object_is_type(row, json_type_object))
        return lose(rows, rows->number == 1 ? ROW_FOREIGN : ROW_BAD, "it is no JSON object");
    json_object_object_foreachC(row, member)
    {
        json_object *cell = index ? json_object_object_get(member.val, index) : member.val;
        struct span text = span_of(json_object_get_string(cell));

        if (json_object_is_type(cell, json_type_string))
            text.len = (size_t)json_object_get_string_len(cell);
        if (!json_object_is_type(cell, json_type_object))
            offer(rows, use_of(rows->layout, member.key), text);
    }
    if (has_needed_field(rows))
        return ROW_READ;
    return lose(rows, rows->number == 1 ? ROW_FOREIGN : ROW_BAD, "it has no known key");
}

static enum row_status next_in_frame(rows_t *rows)
{
    enum row_status status =
        take_object(rows, rows->frame, json_object_iter_peek_name(&rows->index));

    json_object_iter_next(&rows->index);
    if (json_object_iter_equal(&rows->index, &rows->index_end))
        g_clear_pointer(&rows->frame, json_object_put);
    return status;
}

static enum row_status take_value(rows_t *rows, json_object *value)
{
    json_object *column = rows->number == 1 ? frame_column(value) : NULL;

    if (!column || json_object_object_length(column) == 0)
        return take_object(rows, value, NULL);
    rows->frame = json_object_get(value);
    rows->index = json_object_iter_begin(column);
    rows->index_end = json_object_iter_end(column);
    return next_in_frame(rows);
}

/* The brackets and commas of an array are passed over, so that it reads as JSON lines do. */
static enum row_status next_object(rows_t *rows)
{
    while (fill(rows) && strchr("[], \t\r\n", *rows->rest.data))
        span_advance(&rows->rest, 1);
    if (!fill(rows))
        return rows->is_cut_short ? lose(rows, ROW_FAILED, CUT_SHORT) : ROW_END;

    json_tokener_reset(rows->tokener);
    for (size_t size = 0; fill(rows);) {
        struct span line = take_line(rows);
        json_object *row = json_tokener_parse_ex(rows->tokener, line.data, (int)line.len);
        enum json_tokener_error error = json_tokener_get_error(rows->tokener);

        if (error == json_tokener_success) {
            size_t unread = line.len - json_tokener_get_parse_end(rows->tokener);
            enum row_status status = take_value(rows, row);

            rows->rest = (struct span){ rows->rest.data - unread, rows->rest.len + unread };
            json_object_put(row);
            return status;
        }
        if (error != json_tokener_continue)
            return lose(rows, ROW_FAILED, "it is no valid JSON");
        if ((size += line.len) > rows->layout->most_size)
            return lose(rows, ROW_FAILED,
                        "a row is over the size limit; from pandas, save so large a table with "
                        "orient=\"records\"");
    }
    return lose(rows, ROW_FAILED, CUT_SHORT);
}

/* Takes the next line of the sheet for the header, if more of its titles are known than before. */
static void try_header(rows_t *rows, struct sheet sheet, char separator, unsigned *most_known)
{
    g_auto(GStrv) titles = sheet_next(&sheet, separator);
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(struct use));
    unsigned fields = 0, known = 0;

    for (char **title = titles; title && *title; title++) {
        struct use use = use_of(rows->layout, *title);

        g_array_append_val(columns, use);
        fields |= use.field == NO_FIELD ? 0 : 1U << use.field;
        known += use.field != NO_FIELD;
    }
    if (!(fields & rows->layout->needed) || known <= *most_known)
        return;
    *most_known = known;
    g_array_unref(rows->columns);
    rows->columns = g_steal_pointer(&columns);
    rows->rest = sheet.rest;
    csv_set_delim(&rows->csv, (unsigned char)separator);
}

static bool find_header(rows_t *rows)
{
    struct sheet sheet = sheet_start(rows->rest);
    unsigned known = 0;

    for (unsigned line = 0; line < TITLE_ROWS_MAX && known == 0; line++) {
        for (const char *separator = ",\t;|"; *separator; separator++)
            try_header(rows, sheet, *separator, &known);
        g_strfreev(sheet_next(&sheet, '\n'));
    }
    return known > 0;
}

static bool starts_with(struct span text, const char *start)
{
    return text.len >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

bool rows_are_parquet(struct span head)
{
    return starts_with(head, "PAR1");
}

/* Returns what keeps the table from being read, or NULL. */
static const char *begin(rows_t *rows)
{
    fill(rows);
    if (rows_are_parquet(rows->rest))
        return "it is Parquet; convert it with: python3 -c 'import pandas; "
               "pandas.read_parquet(\"in.parquet\").to_csv(\"out.csv\", index=False)'";
    if (starts_with(rows->rest, "\xff\xfe") || starts_with(rows->rest, "\xfe\xff")) {
        GIConv converter = g_iconv_open("UTF-8", "UTF-16");

        if ((intptr_t)converter == -1)
            return "it is UTF-16, for which this system has no converter";
        rows->utf16 = converter;
        convert_block(rows);
    }
    if (starts_with(rows->rest, BOM))
        span_advance(&rows->rest, strlen(BOM));
    while (rows->rest.len > 0 && strchr(" \r\n", *rows->rest.data))
        span_advance(&rows->rest, 1);
    if (starts_with(rows->rest, "[") || starts_with(rows->rest, "{"))
        rows->tokener = json_tokener_new();
    return NULL;
}

enum row_status rows_next(rows_t *rows)
{
    const char *problem = rows->number > 0 ? NULL : begin(rows);

    if (problem)
        return lose(rows, ROW_FAILED, problem);
    if (rows->number == 0 && !rows->tokener && !find_header(rows))
        return ROW_FOREIGN;
    clear_row(rows);
    rows->number++;
    if (rows->frame)
        return next_in_frame(rows);
    return rows->tokener ? next_object(rows) : next_delimited(rows);
}

uint64_t rows_number(const rows_t *rows)
{
    return rows->number;
}

const char *rows_problem(const rows_t *rows)
{
    return rows->problem;
}

struct span rows_field(const rows_t *rows, unsigned field)
{
    return rows->ranks[field] == INT_MAX ? (struct span){ 0 } : span_of_string(rows->fields[field]);
}

rows_t *rows_new(const struct rows_layout *layout, rows_source_fn *read, void *source)
{
    rows_t *rows = g_new0(rows_t, 1);

    rows->layout = layout;
    rows->read = read;
    rows->source = source;
    rows->columns = g_array_new(FALSE, FALSE, sizeof(struct use));
    for (unsigned field = 0; field < ROWS_MOST_FIELDS; field++)
        rows->fields[field] = g_string_new(NULL);
    csv_init(&rows->csv, 0);
    csv_set_blk_size(&rows->csv, BLOCK_BYTES);
    return rows;
}

void rows_free(rows_t *rows)
{
    for (unsigned field = 0; field < ROWS_MOST_FIELDS; field++)
        g_string_free(rows->fields[field], TRUE);
    g_clear_pointer(&rows->tokener, json_tokener_free);
    g_clear_pointer(&rows->utf16, g_iconv_close);
    json_object_put(rows->frame);
    g_array_unref(rows->columns);
    csv_free(&rows->csv);
    g_free(rows);
}
