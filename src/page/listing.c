/* listing.c - for people the cells go into a grid, and for programs into one record at a time. */
#include "page/listing.h"

#include <inttypes.h>
#include <math.h>

#include "base/category.h"
#include "page/csv.h"
#include "page/writer.h"

enum {
    ROWS_ALIGNED = 500, /* text holds back so many, to see how wide they are */
    GAP = 2,
};

const char *const listing_format_words[] = { "text", "json", "csv", NULL };

/* A column of the listing, as its format has it. */
struct slot {
    const char *key;
    bool is_shown, is_fixed;
    int width;
};

struct listing {
    FILE *out; /* it goes to one of these three */
    json_object *array;
    page_t *page;
    const char *heading, *if_empty;

    GArray *slots;
    guint next;
    bool has_header; /* it is written */

    struct grid *grid; /* what is not yet written is in one of these three */
    json_object *object;
    GString *csv;
    bool is_last_in_grid; /* the cell that was filled last */
};

static listing_t *listing_like(listing_t listing)
{
    listing.slots = g_array_new(FALSE, FALSE, sizeof(struct slot));
    return g_memdup2(&listing, sizeof listing);
}

listing_t *listing_new(FILE *out, enum listing_format format)
{
    return listing_like((listing_t){
        .out = out,
        .grid = format == LISTING_TEXT ? grid_new(GRID_RECORDS) : NULL,
        .object = format == LISTING_JSON ? json_object_new_object() : NULL,
        .csv = format == LISTING_CSV ? g_string_new(NULL) : NULL,
    });
}

listing_t *listing_in_array(json_object *array)
{
    return listing_like((listing_t){ .array = array, .object = json_object_new_object() });
}

listing_t *listing_on_page(page_t *page, const char *heading)
{
    return listing_like(
        (listing_t){ .page = page, .heading = heading, .grid = grid_new(GRID_RECORDS) });
}

void listing_columns(listing_t *listing, const struct listing_column *columns)
{
    for (const struct listing_column *column = columns; column->key || column->title; column++) {
        bool for_people = column->title && column->only != (listing->page ? IN_TEXT : IN_CONSOLE);
        struct slot slot = { column->key, listing->grid ? for_people : column->key != NULL,
                             column->width > 0, column->width };

        g_array_append_val(listing->slots, slot);
        if (slot.is_shown && listing->grid)
            grid_column(listing->grid, column->kind, column->title);
        if (slot.is_shown && listing->csv)
            csv_text(listing->csv, column->key);
    }
}

void listing_if_empty(listing_t *listing, const char *sentence)
{
    listing->if_empty = sentence;
}

bool listing_is_read(const listing_t *listing)
{
    return !listing->out || !ferror(listing->out);
}

bool listing_is_in_console(const listing_t *listing)
{
    return listing->page != NULL;
}

/* Row -1 is the header. */
static const char *text_at(const struct grid *grid, int row, guint column)
{
    return row < 0 ? grid_column_at(grid, column)->title
                   : grid_cell_at(grid, (guint)row, column)->text;
}

/* Columns only ever widen, so that later rows stay in line with earlier ones where they can. */
static void measure(listing_t *listing, int *widths)
{
    for (guint i = 0, column = 0; i < listing->slots->len; i++) {
        struct slot *slot = &g_array_index(listing->slots, struct slot, i);

        if (!slot->is_shown)
            continue;
        for (int row = -1; !slot->is_fixed && row < (int)grid_rows(listing->grid); row++)
            slot->width = MAX(slot->width, width_of(text_at(listing->grid, row, column)));
        widths[column++] = slot->width;
    }
}

static void write_line(const listing_t *listing, int row, const int *widths)
{
    const struct grid *grid = listing->grid;
    g_autoptr(GString) line = g_string_new(NULL);

    for (guint column = 0; column < grid->columns->len; column++) {
        const char *text = text_at(grid, row, column);
        int padding = MAX(widths[column] - width_of(text), 0);
        int before = grid_column_at(grid, column)->kind == COLUMN_NUMBER ? padding : 0;

        g_string_append_printf(line, "%*s%s%*s", before, "", text, padding - before + GAP, "");
    }
    if (*g_strchomp(line->str) || row >= 0)
        (void)fprintf(listing->out, "%s\n", line->str);
    for (guint column = 0; row >= 0 && column < grid->columns->len; column++)
        if (grid_cell_at(grid, (guint)row, column)->detail)
            (void)fprintf(listing->out, "  %s\n", grid_cell_at(grid, (guint)row, column)->detail);
}

static void write_lines(listing_t *listing)
{
    g_autofree int *widths = g_new0(int, listing->slots->len);

    measure(listing, widths);
    for (int row = listing->has_header ? 0 : -1; row < (int)grid_rows(listing->grid); row++)
        write_line(listing, row, widths);
    listing->has_header = true;
    g_array_set_size(listing->grid->cells, 0);
}

/* The first is the header, which listing_columns has gathered. */
static void write_csv_row(listing_t *listing)
{
    csv_end_row(listing->csv);
    (void)fputs(listing->csv->str, listing->out);
    g_string_truncate(listing->csv, 0);
    listing->has_header = true;
}

static void end_record(listing_t *listing)
{
    const int style = JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE;

    if (listing->csv) {
        write_csv_row(listing);
    } else if (listing->array) {
        json_object_array_add(listing->array, listing->object);
        listing->object = json_object_new_object();
    } else {
        (void)fprintf(listing->out, "%s\n", json_object_to_json_string_ext(listing->object, style));
    }
}

static void put_on_page(listing_t *listing)
{
    /* A terminal's titles may be in lower case. */
    for (guint column = 0; column < listing->grid->columns->len; column++) {
        char *title = grid_column_at(listing->grid, column)->title;

        *title = g_ascii_toupper(*title);
    }
    if (grid_rows(listing->grid) == 0 && listing->if_empty && !listing->heading)
        page_put(listing->page, BLOCK_NOTE, "%s", listing->if_empty);
    if (listing->heading)
        page_section(listing->page, BLOCK_SECTION, listing->heading, listing->grid, NULL);
    else
        page_grid(listing->page, listing->grid);
}

void listing_free(listing_t *listing)
{
    if (listing->page) {
        put_on_page(listing);
    } else if (listing->grid) {
        if (grid_rows(listing->grid) > 0)
            write_lines(listing);
        else if (listing->if_empty)
            (void)fprintf(listing->out, "%s\n", listing->if_empty);
        grid_free(listing->grid);
    } else if (listing->csv) {
        if (listing->csv->len > 0)
            write_csv_row(listing);
        g_string_free(listing->csv, TRUE);
    }
    json_object_put(listing->object);
    g_array_unref(listing->slots);
    g_free(listing);
}

/* A row is written only when the next begins, since its last cell may yet be changed. */
static void begin_row(listing_t *listing)
{
    if (listing->csv && !listing->has_header)
        write_csv_row(listing);
    if (listing->grid && listing->out && grid_rows(listing->grid) == ROWS_ALIGNED)
        write_lines(listing);
}

/* Every cell comes here. It takes over value, which is for JSON; text is for the other formats. */
static void fill(listing_t *listing, json_object *value, const char *text, bool is_number)
{
    const struct slot *slot = &g_array_index(listing->slots, struct slot, listing->next);

    if (listing->next == 0)
        begin_row(listing);
    listing->is_last_in_grid = slot->is_shown && listing->grid;
    if (listing->is_last_in_grid)
        grid_text(listing->grid, text);
    else if (slot->is_shown && listing->object)
        json_object_object_add(listing->object, slot->key, g_steal_pointer(&value));
    else if (slot->is_shown && is_number)
        g_string_append_printf(listing->csv, "%s,", text); /* a minus starts no formula here */
    else if (slot->is_shown)
        csv_text(listing->csv, text);
    json_object_put(value);
    listing->next = (listing->next + 1) % listing->slots->len;
    if (listing->next == 0 && !listing->grid)
        end_record(listing);
}

void listing_text(listing_t *listing, const char *text)
{
    g_autofree char *valid = listing->object && text ? g_utf8_make_valid(text, -1) : NULL;

    fill(listing, valid ? json_object_new_string(valid) : NULL, text, false);
}

void listing_printf(listing_t *listing, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    listing_text(listing, text);
}

void listing_count(listing_t *listing, uint64_t count)
{
    char digits[sizeof "18446744073709551615"];

    g_snprintf(digits, sizeof digits, "%" PRIu64, count);
    fill(listing, listing->object ? json_object_new_uint64(count) : NULL, digits, true);
}

void listing_number(listing_t *listing, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd(digits, sizeof digits, "%.15g", number);
    if (isfinite(number))
        fill(listing, listing->object ? json_object_new_double_s(number, digits) : NULL, digits,
             true);
    else
        listing_text(listing, NULL);
}

void listing_seconds(listing_t *listing, bool known, usec_t duration)
{
    listing_number(listing, known ? (double)duration / SECOND : NAN);
}

void listing_bool(listing_t *listing, bool value)
{
    fill(listing, json_object_new_boolean(value), value ? "true" : "false", false);
}

void listing_time(listing_t *listing, usec_t moment)
{
    g_autofree char *text = moment ? time_format(moment) : NULL;

    listing_text(listing, text);
}

void listing_categories(listing_t *listing, unsigned categories)
{
    g_autofree char *text = categories ? categories_format(categories) : NULL;
    json_object *array = listing->object ? json_object_new_array() : NULL;

    for (enum category category = 0; array && category < CATEGORY_COUNT; category++)
        if (categories_have(categories, category))
            json_object_array_add(array, json_object_new_string(category_words[category]));
    fill(listing, array, text, false);
}

void listing_json(listing_t *listing, json_object *value)
{
    fill(listing, value, NULL, false);
}

void listing_say(listing_t *listing, const char *words)
{
    if (!listing->is_last_in_grid)
        return;
    g_array_set_size(listing->grid->cells, listing->grid->cells->len - 1);
    grid_text(listing->grid, words);
}

void listing_detail(listing_t *listing, const char *detail)
{
    if (listing->is_last_in_grid && detail)
        grid_detail(listing->grid, "%s", detail);
}

void listing_tone(listing_t *listing, enum tone tone)
{
    if (listing->is_last_in_grid)
        grid_tone(listing->grid, tone);
}

void listing_link(listing_t *listing, const char *key, const char *value)
{
    if (listing->is_last_in_grid)
        grid_link(listing->grid, key, "%s", value);
}

void listing_view(listing_t *listing, const char *path)
{
    if (listing->is_last_in_grid)
        grid_view(listing->grid, path);
}
