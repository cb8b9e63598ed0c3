/* markup.h - the console's own HTML: links, forms and labels. Tables come from src/page. */
#ifndef WEB_MARKUP_H
#define WEB_MARKUP_H

#include "lab/reading/explain.h"
#include "web/visit.h"

/* Appends the format as HTML. Any bytes may be in the arguments: they stay text, in an element or
 * in a quoted attribute. It knows %s, %u and %%. */
void put(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets the visit's title too. note may be NULL. */
void put_heading(visit_t *visit, const char *title, const char *note);

/* A link that looks like a button, and that a key presses. It takes over url. */
void put_key_link(GString *out, char *url, const char *key, const char *title);

void put_label_pill(GString *out, const mail_view_t *mail);

/* Each outcome among the verdicts, and the products that had it. */
void put_outcomes(GString *out, const struct mail_verdict *verdicts, guint count);

/* Opens a form that changes the lab. */
void put_post_form(visit_t *visit, const char *action, const char *class);

/* Fields with their captions. A value may be NULL. */
void put_input(GString *out, const char *caption, const char *name, const char *value,
               const char *example);
void put_required(GString *out, const char *caption, const char *name, const char *example);
void put_checkbox(GString *out, const char *caption, const char *name, bool checked);
void put_hidden(GString *out, const char *name, const char *value);

/* Takes over choices, an array that owns its text. none is the caption for no choice, or NULL if
 * one must be made. */
void put_select(GString *out, const char *caption, const char *name, const char *value,
                const char *none, GPtrArray *choices);

#endif
