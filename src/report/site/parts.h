/* parts.h - what the pages of the site share. For this folder alone. */
#ifndef REPORT_SITE_PARTS_H
#define REPORT_SITE_PARTS_H

#include "conf/identity.h"
#include "page/json_put.h"
#include "report/figure.h"
#include "report/sections.h"
#include "report/site/site.h"
#include "store/official/closing.h"

/* One track of a closed period. */
struct review {
    const struct closing *closing; /* the latest */
    enum track_kind track;
    const char *stem; /* of its files' names */
    const char *dates;
    json_object *report; /* the frozen public one, from which every figure is taken */
    GPtrArray *showings; /* in the report's order */
    bool is_redacted;    /* then its frozen CSV and HTML are not for the site */
};

/* How one product did in one review. */
struct showing {
    const struct review *review;
    json_object *figures;
    const char *title, *vendor; /* vendor may be NULL */
    const char *award, *badge;  /* its title and its file, or NULL */
    const char *page;           /* the product's */
};

struct website {
    txn_t *txn;
    const settings_t *settings;
    const char *title, *logo;
    GPtrArray *reviews;   /* the latest first */
    GPtrArray *histories; /* for each product, an array of its showings, the latest first */
    GTree *files;
    GStringChunk *texts;
};

extern const char *const track_titles[];

/* In site.c. A new, empty file; and text that lasts as long as the site. */
GString *site_file(struct website *site, const char *name);
const char *site_text(struct website *site, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What the site calls the award of that name today. */
const char *site_award(const struct website *site, const char *name);

/* The member at a path such as "mail.scored". Where there is none: NULL, NAN or 0. */
json_object *member(json_object *object, const char *path);
const char *member_text(json_object *object, const char *path);
double member_number(json_object *object, const char *path);
uint64_t member_count(json_object *object, const char *path);

/* In redact.c. Takes out what an earlier release froze and is private today. False if nothing. */
bool redact_report(json_object *report);

/* In frame.c. Appends markup, in which every argument stays text. */
void markup_printf(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Begins the file with the lab's masthead; its body goes on the result, or straight to out. */
page_t *frame_begin(struct website *site, GString *out, const char *title, const char *subtitle);
void frame_end(const struct website *site, GString *out, page_t *page);
void link_cell(struct grid *grid, const char *target, const char *text);

/* In review.c. The columns of a showing that follow its name, and the badges of those that won. */
void showing_columns(struct grid *grid, enum track_kind track);
void showing_cells(struct website *site, struct grid *grid, const struct showing *showing);
void put_badges(page_t *page, GString *out, const GPtrArray *showings);

void write_front(struct website *site);
void write_review(struct website *site, const struct review *review);
void write_product(struct website *site, const GPtrArray *history);
void write_badge(struct website *site, const struct showing *showing);
void write_method(struct website *site);

#endif
