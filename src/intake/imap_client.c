/* imap_client.c - counts literals and matches tags. libcurl's own FETCH would set \Seen. */
#include "intake/imap.h"

#include <curl/curl.h>
#include <poll.h>

#include "base/error.h"
#include "mail/scan.h"

enum {
    SILENCE_MAX_SECONDS = 120,
    LINE_MAX_BYTES = 64 << 20, /* a SEARCH names every mail of a folder on one line */
};

struct imap {
    CURL *curl;
    char problem[CURL_ERROR_SIZE];
    size_t max_literal;
    unsigned serial;
    bool alive;

    char block[64 << 10];
    struct span unread; /* of block */
};

/* mechanism is one of SASL; "" leaves the choice to libcurl, and NULL only connects. */
static CURLcode connect_by(imap_t *imap, const struct imap_account *account, const char *mechanism)
{
    bool as_token = g_strcmp0(mechanism, "AUTH=XOAUTH2") == 0;

    curl_easy_cleanup(imap->curl);
    imap->unread.len = 0;

    CURL *curl = imap->curl = curl_easy_init();

    curl_easy_setopt(curl, CURLOPT_URL, account->url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_USE_SSL, (long)CURLUSESSL_ALL);
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)SILENCE_MAX_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, imap->problem);
    if (mechanism) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, account->user);
        curl_easy_setopt(curl, as_token ? CURLOPT_XOAUTH2_BEARER : CURLOPT_PASSWORD,
                         account->secret);
        curl_easy_setopt(curl, CURLOPT_LOGIN_OPTIONS, *mechanism ? mechanism : NULL);
    }
    if (account->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, account->ca_file);
    return curl_easy_perform(curl);
}

char *imap_quote(const char *text)
{
    GString *quoted = g_string_new(text);

    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_strdelimit(quoted->str, "\r\n", ' ');
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '"'), '"'), FALSE);
}

static bool note_kerberos(const struct imap_reply *reply, void *is_offered,
                          G_GNUC_UNUSED GError **error)
{
    *(bool *)is_offered |= span_contains(span_of(reply->text), "AUTH=GSSAPI");
    return true;
}

/* libcurl prefers Kerberos wherever it is offered, and gives up without a ticket. */
static CURLcode log_in_by_password(imap_t *imap, const struct imap_account *account)
{
    g_autofree char *user = imap_quote(account->user), *password = imap_quote(account->secret);
    g_autofree char *login = g_strconcat("LOGIN ", user, " ", password, NULL);
    CURLcode code = connect_by(imap, account, "");
    bool has_kerberos = false;

    if (code != CURLE_AUTH_ERROR && code != CURLE_LOGIN_DENIED)
        return code;
    if (connect_by(imap, account, NULL) == CURLE_OK)
        imap_command(imap, "CAPABILITY", note_kerberos, &has_kerberos, NULL);
    if (!has_kerberos)
        return code;
    return imap_command(imap, login, NULL, NULL, NULL) ? CURLE_OK
                                                       : connect_by(imap, account, "AUTH=PLAIN");
}

imap_t *imap_open(const struct imap_account *account, size_t max_literal, GError **error)
{
    g_autoptr(imap_t) imap = g_new0(imap_t, 1);
    CURLcode code = log_in_by_password(imap, account);

    /* Only the server can tell a token from a password. */
    if (code == CURLE_LOGIN_DENIED && connect_by(imap, account, "AUTH=XOAUTH2") == CURLE_OK)
        code = CURLE_OK;
    imap->max_literal = max_literal;
    imap->alive = true;
    if (code == CURLE_OK)
        return g_steal_pointer(&imap);
    if (code == CURLE_LOGIN_DENIED)
        fail(error, "%s refused the login of %s: check the password or token", account->url,
             account->user);
    else
        fail(error, "cannot connect to %s: %s%s", account->url,
             *imap->problem ? imap->problem : curl_easy_strerror(code),
             code == CURLE_PEER_FAILED_VERIFICATION ? "; --tls-ca names a certificate to trust"
                                                    : "");
    return NULL;
}

void imap_close(imap_t *imap)
{
    curl_easy_cleanup(imap->curl);
    g_free(imap);
}

bool imap_is_alive(const imap_t *imap)
{
    return imap->alive;
}

static bool wait_for(const imap_t *imap, short events, GError **error)
{
    curl_socket_t socket = CURL_SOCKET_BAD;

    curl_easy_getinfo(imap->curl, CURLINFO_ACTIVESOCKET, &socket);
    return poll(&(struct pollfd){ .fd = socket, .events = events }, 1,
                SILENCE_MAX_SECONDS * 1000) != 0 ||
           fail(error, "the server said nothing for %d s", SILENCE_MAX_SECONDS);
}

static bool send_all(imap_t *imap, struct span text, GError **error)
{
    while (text.len > 0) {
        size_t sent = 0;
        CURLcode code = curl_easy_send(imap->curl, text.data, text.len, &sent);

        if (code != CURLE_OK && code != CURLE_AGAIN)
            return fail(error, "the connection was lost");
        if (code == CURLE_AGAIN && !wait_for(imap, POLLOUT, error))
            return false;
        span_take(&text, sent);
    }
    return true;
}

static bool fill(imap_t *imap, GError **error)
{
    while (imap->unread.len == 0) {
        size_t got = 0;
        CURLcode code = curl_easy_recv(imap->curl, imap->block, sizeof imap->block, &got);

        if (code != CURLE_AGAIN && got == 0)
            return fail(error, "the connection was lost");
        if (code == CURLE_AGAIN && !wait_for(imap, POLLIN, error))
            return false;
        imap->unread = (struct span){ imap->block, got };
    }
    return true;
}

/* Appends the line without its line end. */
static bool read_line(imap_t *imap, GString *text, GError **error)
{
    do {
        if (text->len > LINE_MAX_BYTES)
            return fail(error, "the server sent a line of over %d MB", LINE_MAX_BYTES >> 20);
        if (!fill(imap, error))
            return false;
        span_append(text, span_take_line(&imap->unread));
    } while (text->str[text->len - 1] != '\n');
    g_string_truncate(text, span_chomp(span_of_string(text)).len);
    return true;
}

/* literal is NULL to drop the bytes. */
static bool read_literal(imap_t *imap, size_t len, GString *literal, GError **error)
{
    while (len > 0) {
        if (!fill(imap, error))
            return false;

        struct span part = span_take(&imap->unread, len);

        len -= part.len;
        if (literal)
            span_append(literal, part);
    }
    return true;
}

static bool read_reply(imap_t *imap, GString *text, GString *literal, struct imap_reply *reply,
                       GError **error)
{
    bool has_mail = false;

    *reply = (struct imap_reply){ 0 };
    g_string_truncate(text, 0);
    for (size_t start = 0; read_line(imap, text, error); start = text->len) {
        const char *brace = strrchr(text->str + start, '{');
        char *end = NULL;
        size_t len = brace ? g_ascii_strtoull(brace + 1, &end, 10) : 0;

        reply->text = text->str;
        if (!brace || !g_str_equal(end, "}"))
            return true;
        if (has_mail) {
            if (!read_literal(imap, len, NULL, error))
                return false;
            continue;
        }
        has_mail = span_ends(span_between(text->str, brace), "BODY[] ");
        reply->too_big = len > imap->max_literal;
        if (!read_literal(imap, len, reply->too_big ? NULL : g_string_truncate(literal, 0), error))
            return false;
        reply->literal = reply->too_big ? (struct span){ 0 } : span_of_string(literal);
    }
    return false;
}

bool imap_command(imap_t *imap, const char *command, imap_reply_fn *visit, void *context,
                  GError **error)
{
    g_autofree char *tag = g_strdup_printf("s%u ", ++imap->serial);
    g_autofree char *line = g_strconcat(tag, command, "\r\n", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) literal = g_string_new(NULL);
    struct imap_reply reply;

    imap->alive = false;
    if (!send_all(imap, span_of(line), error))
        return false;
    while (read_reply(imap, text, literal, &reply, error)) {
        struct span rest = span_of(reply.text);
        bool is_last = span_skip(&rest, tag);

        if (span_skip(&rest, "* BYE"))
            return fail(error, "the connection was closed:%.200s", rest.data);
        if (!is_last && !span_skip(&rest, "* "))
            continue;
        reply.text = rest.data;
        if (visit && !visit(&reply, context, error))
            return false;
        if (is_last) {
            imap->alive = true;
            return span_starts(rest, "OK") || fail(error, "the server said: %.200s", rest.data);
        }
    }
    return false;
}
