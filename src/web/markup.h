/* markup.h - the console's own HTML: links, forms and labels. Tables come from src/page. */
#ifndef WEB_MARKUP_H
#define WEB_MARKUP_H

#include "lab/reading/explain.h"
#include "web/visit.h"

/* Appends the format as HTML. Any bytes may be in the arguments: they stay text, in an element or
 * in a quoted attribute. It knows %s, %u and %%. */
void put(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets the visit's title too. The purpose is a sentence on what the page is for. */
void put_heading(visit_t *visit, const char *title, const char *purpose);

/* A link that looks like a button, and that a key presses. It takes over url. */
void put_key_link(GString *out, char *url, const char *key, const char *title);

void put_label_pill(GString *out, const mail_view_t *mail);

/* Each outcome among the verdicts, and the products that had it. */
void put_outcomes(GString *out, const struct mail_verdict *verdicts, guint count);

/* A form that changes the lab. If it is refused, it comes back as it was filled in. The button may
 * be NULL. */
void open_post_form(visit_t *visit, const char *action, const char *class);
void close_post_form(visit_t *visit, const char *button);

struct field_spec {
    const char *caption, *name;
    const char *value;   /* or NULL */
    const char *example; /* or NULL; in a list of choices, the caption for none */
    bool is_required;
};

void put_input(visit_t *visit, struct field_spec field);
void put_checkbox(visit_t *visit, struct field_spec field);
void put_hidden(GString *out, const char *name, const char *value);

/* A choice is its value, and after a tab perhaps its caption. */
void put_select(visit_t *visit, struct field_spec field, const GPtrArray *choices);

#endif
