/* routes.c - from a request to its reply: the gate, the choice of view, and what went wrong. */
#include "web/routes.h"

#include "base/data.h"
#include "base/error.h"
#include "web/url.h"
#include "web/views.h"

enum opening {
    OPEN_NOTHING,
    OPEN_AS_IS, /* for a view that shows no verdict */
    OPEN_WHOLE,
};

struct route {
    enum http_method method;
    enum opening opening;
    const char *path; /* a star stands for one part */
    bool (*answer)(visit_t *visit, GError **error);
    const char *fields;
    unsigned query_fields;
};

static bool send_asset(visit_t *visit, GError **error)
{
    g_autofree char *folder = data_folder("web");
    g_autofree char *path = g_build_filename(folder, visit->path, NULL);
    g_autofree char *text = NULL;
    bool is_style = g_str_has_suffix(path, ".css");

    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    visit->type = is_style ? "text/css; charset=utf-8" : "text/javascript; charset=utf-8";
    g_string_append(g_string_append(visit->out, is_style ? page_style : ""), text);
    return true;
}

#define OF_MAILS (QUERY_TRIALS | QUERY_VERSUS)
#define OF_REVIEW (QUERY_MAIL | QUERY_RUN | QUERY_METHOD | QUERY_TRACK | QUERY_PRODUCT)

static const struct route routes[] = {
    { HTTP_GET, OPEN_NOTHING, "/console.css", send_asset, "", 0 },
    { HTTP_GET, OPEN_NOTHING, "/console.js", send_asset, "", 0 },
    { HTTP_GET, OPEN_WHOLE, "/", view_overview, "", 0 },
    { HTTP_GET, OPEN_WHOLE, "/progress", view_progress, "", 0 },
    { HTTP_GET, OPEN_WHOLE, "/mails", view_mails, "before after at open", OF_MAILS },
    { HTTP_GET, OPEN_WHOLE, "/mail/*", view_mail, "", OF_MAILS },
    { HTTP_GET, OPEN_AS_IS, "/mail/*/html", view_mail_html, "", 0 },
    { HTTP_GET, OPEN_WHOLE, "/campaigns", view_campaigns, "page", OF_MAILS },
    { HTTP_GET, OPEN_WHOLE, "/review", view_review, "at", OF_REVIEW },
    { HTTP_GET, OPEN_WHOLE, "/report/*", view_report, "", QUERY_SCOPE },
    { HTTP_GET, OPEN_WHOLE, "/compare", view_compare, "a b", QUERY_SCOPE | QUERY_TRACK },
    { HTTP_GET, OPEN_WHOLE, "/rules", view_rules, "", QUERY_SCOPE | QUERY_PRODUCT },
    { HTTP_GET, OPEN_WHOLE, "/tune", view_tune, "threshold max-fp without",
      QUERY_SCOPE | QUERY_PRODUCT },
    { HTTP_GET, OPEN_AS_IS, "/disputes", view_disputes, "", 0 },
    { HTTP_GET, OPEN_WHOLE, "/dispute/*", view_dispute, "", 0 },
    { HTTP_GET, OPEN_AS_IS, "/outages", view_outages, "", 0 },
    { HTTP_POST, OPEN_WHOLE, "/mail/*", decide_mail, "token back reason label", OF_MAILS },
    { HTTP_POST, OPEN_WHOLE, "/campaign/*", decide_campaign, "token back reason label overrule",
      0 },
    { HTTP_POST, OPEN_WHOLE, "/review", decide_review, "token back reason label at next whole",
      OF_REVIEW },
    { HTTP_POST, OPEN_WHOLE, "/undo", decide_undo, "token back made", 0 },
    { HTTP_POST, OPEN_WHOLE, "/disputes", open_dispute, "token back reason mail product run late",
      0 },
    { HTTP_POST, OPEN_WHOLE, "/dispute/*", decide_dispute, "token back reason ruling", 0 },
    { HTTP_POST, OPEN_AS_IS, "/outages", add_outage,
      "token back reason public-reason product from to", 0 },
    { HTTP_POST, OPEN_AS_IS, "/outage/*", revoke_outage, "token back reason", 0 },
};

/* Sets *operand if the pattern has a star. */
static bool path_fits(const char *pattern, const char *path, struct span *operand)
{
    size_t before = strcspn(pattern, "*");

    if (!pattern[before])
        return g_str_equal(pattern, path);
    if (strncmp(pattern, path, before) != 0)
        return false;
    *operand = (struct span){ path + before, strcspn(path + before, "/") };
    return operand->len > 0 && g_str_equal(pattern + before + 1, operand->data + operand->len);
}

static const struct route *find_route(visit_t *visit, GError **error)
{
    static const char *const methods[] = { NULL, "GET, HEAD", "POST", "GET, HEAD, POST" };
    unsigned allowed = 0;

    for (const struct route *route = routes; route < routes + G_N_ELEMENTS(routes); route++) {
        struct span operand = span_of("");

        if (!path_fits(route->path, visit->path, &operand))
            continue;
        if (route->method == visit->method) {
            visit->operand = g_strndup(operand.data, operand.len);
            return route;
        }
        allowed |= 1U << route->method;
    }
    visit->allowed = methods[allowed];
    visit->status = allowed ? HTTP_BADMETHOD : HTTP_NOTFOUND;
    fail(error, allowed ? "that method does not work on %s" : "there is no page %s", visit->path);
    return NULL;
}

/* A form sends its empty fields too, and nobody wants to keep such a URL. */
static bool tidy_url(visit_t *visit)
{
    g_autofree char *query = query_without(visit->query_text, NULL);

    return visit->method == HTTP_GET && !g_str_equal(query, visit->query_text) &&
           visit_redirect(visit, url_of(visit->path, query, NULL, NULL));
}

static bool follow_route(visit_t *visit, const char *form, GError **error)
{
    const struct route *route = find_route(visit, error);
    bool changes = visit->method == HTTP_POST;

    if (!route)
        return false;
    if (tidy_url(visit))
        return true;
    visit->query_fields = route->query_fields;
    if (!query_read(visit, visit->query_text, route->fields, route->query_fields, error) ||
        (changes && !query_read(visit, form, route->fields, 0, error)))
        return false;
    if (route->opening == OPEN_NOTHING)
        return route->answer(visit, error);

    g_autoptr(lab_t) lab = lab_open(
        visit->console->folder,
        (changes ? LAB_WRITE : LAB_READ) | (route->opening == OPEN_AS_IS ? LAB_AS_IS : 0), error);

    if (!lab) {
        visit->status = HTTP_SERVUNAVAIL;
        return false;
    }
    visit->lab = lab;

    bool answered = route->answer(visit, error);

    visit->lab = NULL;
    return answered;
}

static void refuse(visit_t *visit, int status, const char *text)
{
    visit->status = status;
    visit->type = "text/plain; charset=utf-8";
    g_string_printf(visit->out, "%s\n", text);
}

/* To a browser, a path that starts with two slashes names a host. */
static bool is_own_url(const char *url)
{
    return url && url[0] == '/' && g_ascii_isalpha(url[1]);
}

/* Whether the request may go on. If not, it has its reply. */
static bool pass_gate(visit_t *visit, struct evkeyvalq *headers, const char *form)
{
    const gate_t *gate = visit->console->gate;
    bool changes = visit->method == HTTP_POST;
    g_autofree char *token = query_find(changes ? form : visit->query_text, "token");

    if (!gate_knows_site(gate, headers)) {
        refuse(visit, HTTP_FORBIDDEN,
               "The console answers only to its own address and its own pages.");
    } else if (visit->method == HTTP_GET && (visit->set_cookie = gate_trade_token(gate, token))) {
        g_autofree char *query = query_without(visit->query_text, "token");

        visit_redirect(visit,
                       url_of(is_own_url(visit->path) ? visit->path : "/", query, NULL, NULL));
    } else if (!gate_knows_cookie(gate, headers) || (token && !changes)) {
        refuse(visit, HTTP_UNAUTHORIZED,
               "Open the link that \"spamlab web\" printed. Each start prints a new one.");
    } else if (changes && !gate_knows_form(gate, token)) {
        refuse(visit, HTTP_FORBIDDEN,
               "Nothing was changed: the form is not from this console. Load its page again.");
    } else {
        return true;
    }
    return false;
}

void routes_answer(visit_t *visit, struct evkeyvalq *headers, const char *form)
{
    g_autoptr(GError) error = NULL;

    if (!pass_gate(visit, headers, form))
        return;
    if (g_strcmp0(visit->console->reaction.url, visit->url) == 0) {
        visit->reaction = visit->console->reaction;
        visit->console->reaction = (struct reaction){ 0 };
    }
    if (follow_route(visit, form, &error)) {
        if (visit->title)
            frame_page(visit, NULL);
    } else if (is_own_url(visit_field(visit, "back"))) {
        visit_refuse_form(visit, visit_field(visit, "back"), error->message);
    } else {
        if (visit->status == HTTP_OK)
            visit->status = g_error_matches(error, SPAMLAB_ERROR, ERROR_USAGE) ? HTTP_BADREQUEST
                                                                               : HTTP_CONFLICT;
        frame_page(visit, error->message);
    }
}
