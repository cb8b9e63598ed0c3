/* visit.h - one request to the console, its reply, and the little that lasts between requests. */
#ifndef WEB_VISIT_H
#define WEB_VISIT_H

#include "lab/lab.h"
#include "web/gate.h"

/* Statuses that evhttp has no name for. */
enum {
    HTTP_SEE_OTHER = 303,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_CONFLICT = 409,
};

/* A decision on labels that can still be taken back. */
struct undoable {
    usec_t when;
    char *url;  /* where it was made */
    char *what; /* "mail 7" */
};

/* What became of a form that was sent, for the page that comes next. */
struct reaction {
    char *url;         /* of that page; NULL if there is none */
    document_t result; /* what the change did */

    /* Or else why it was refused, and the form as it was filled in. */
    char *problem, *action;
    GHashTable *typed;
};

void reaction_clear(struct reaction *reaction);

/* One person uses a console, so it has one of each of these. */
struct console {
    const char *folder, *who;
    gate_t *gate;
    GArray *undoable; /* of struct undoable, the latest last */
    struct reaction reaction;
    GArray *queue;     /* of struct doubt: the review that is going on, or NULL */
    char *queue_terms; /* its search */
};

void console_init(struct console *console, const char *folder, const char *who);
void console_clear(struct console *console);

enum http_method {
    HTTP_GET,
    HTTP_POST,
    HTTP_OTHER,
};

/* Declare it with g_auto. */
typedef struct visit {
    struct console *console;
    enum http_method method;
    const char *path, *query_text;
    char *url;          /* both together */
    char *operand;      /* the part of the path for which the route has a star */
    GHashTable *fields; /* the route's own, from the query and the form */
    struct query query;
    unsigned query_fields; /* those that the route takes */
    lab_t *lab;

    int status;
    const char *type, *set_cookie, *allowed;
    char *location;
    bool is_mail; /* the reply is a mail's own HTML */
    char *title;  /* with it, the reply is put into the console's frame */
    GString *out;

    /* The form beside which a problem is shown: the page's search, or else the one that was
     * refused. */
    struct reaction reaction;
    bool in_refused_form;
    size_t form_end,
        kept; /* in out: its last place, and what stays of the page if the view fails */
    GHashTable *field_ends; /* likewise, by the field's value in quotes */
} visit_t;

/* Borrows all three. The last two may be NULL. */
visit_t visit_begin(struct console *console, const char *path, const char *query);
void visit_clear(visit_t *visit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(visit_t, visit_clear)

/* NULL if it is absent or empty. */
const char *visit_field(const visit_t *visit, const char *name);

/* A mail's id in a field, which need not be in the store; 0 if it is absent. */
bool visit_id_field(const visit_t *visit, const char *name, mail_id *id, GError **error);

void visit_title(visit_t *visit, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes over url. Both return true, for "return visit_redirect(...)". The second has the page there
 * show what a change did, and takes that over too. */
bool visit_redirect(visit_t *visit, char *url);
bool visit_report(visit_t *visit, char *url, document_t *result);

/* Leads back to the page that held the form, which will show the problem. */
void visit_refuse_form(visit_t *visit, const char *url, const char *problem);

/* Now, by the console's user, for the reason in the form. */
struct signature visit_signature(const visit_t *visit);

#endif
