/* listing.h - a table that is filled once, and shown as text, JSON lines, CSV or HTML.
 *
 * Whoever shows it makes it, and a function of src/lab gives it its columns and fills it, cell by
 * cell. Rows go out as they come, so a listing in a file takes constant memory. */
#ifndef PAGE_LISTING_H
#define PAGE_LISTING_H

#include <json.h>
#include <stdio.h>

#include "base/clock.h"
#include "page/page.h"

enum listing_format {
    LISTING_TEXT, /* a line for each row, which is never wrapped */
    LISTING_JSON, /* likewise, an object */
    LISTING_CSV,
};

extern const char *const listing_format_words[];

/* Where people see a column. */
enum listing_place {
    EVERYWHERE,
    IN_TEXT,
    IN_CONSOLE,
};

struct listing_column {
    const char *key;   /* its name in JSON and CSV; NULL if it is only for people */
    const char *title; /* NULL if it is only for programs. If all are "", text has no header. */
    enum column_kind kind;
    int width; /* in text, where a longer cell pushes its row along; 0 for that of its cells */
    enum listing_place only;
};

typedef struct listing listing_t;

/* Each borrows what it writes to, which is complete once the listing is freed. On a page it is a
 * section, with a heading unless that is NULL; without rows it leaves no mark. */
listing_t *listing_new(FILE *out, enum listing_format format);
listing_t *listing_in_array(json_object *array);
listing_t *listing_on_page(page_t *page, const char *heading);
void listing_free(listing_t *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(listing_t, listing_free)

/* Adds columns, up to one with neither key nor title. The keys must outlast the listing. */
void listing_columns(listing_t *listing, const struct listing_column *columns);

/* What text says if no row comes. It must outlast the listing. */
void listing_if_empty(listing_t *listing, const char *sentence);

/* False once the output has failed, as when its reader has closed the pipe. */
bool listing_is_read(const listing_t *listing);
bool listing_is_in_console(const listing_t *listing);

/* Each fills the next cell, and the last column ends the row. NULL, NAN and the moment 0 are null
 * in JSON, and otherwise an empty cell. */
void listing_text(listing_t *listing, const char *text);
void listing_printf(listing_t *listing, const char *format, ...) G_GNUC_PRINTF(2, 3);
void listing_count(listing_t *listing, uint64_t count);
void listing_number(listing_t *listing, double number);
void listing_seconds(listing_t *listing, bool known, usec_t duration);
void listing_bool(listing_t *listing, bool value);
void listing_time(listing_t *listing, usec_t moment);
void listing_categories(listing_t *listing, unsigned categories);

/* Takes over an array or an object, which only JSON can hold. */
void listing_json(listing_t *listing, json_object *value);

/* These change how people see the cell that was filled last. listing_say puts words in place of
 * its value; the others are as in grid.h, and text has only the detail, under the row. */
void listing_say(listing_t *listing, const char *words);
void listing_detail(listing_t *listing, const char *detail);
void listing_tone(listing_t *listing, enum tone tone);
void listing_link(listing_t *listing, const char *key, const char *value);
void listing_view(listing_t *listing, const char *path);

#endif
