/* transport.c - the settings by which a full product is reached, or its verdicts are found. */
#include "conf/parts.h"

#include "base/text.h"

#include <sys/un.h>

const char *const transport_words[] = { "smtp", "spamd",    "rspamd",      "milter", "command",
                                        "http", "recorded", "predictions", NULL };

enum {
    SMTP_PORT = 25,
    SMTPS_PORT = 465,
    SPAMD_PORT = 783,
    RSPAMD_PORT = 11333,
    RSPAMD_CONTROLLER_PORT = 11334,
    USUAL_TEXT_LIMIT = 8 << 10, /* with a prompt, it fits a small model's context */
    MOST_TEXT_LIMIT = 64 << 10,
};

/* The resolver would take "10025" or "10.1" for an address, and the mail would go astray. */
static bool is_host(const char *host)
{
    struct ip ip;

    return ip_parse(host, &ip) ||
           (host[strspn(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_")] == '\0' &&
            host[strspn(host, G_CSET_DIGITS ".")] != '\0');
}

static const char *without_prefix(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

/* Postfix's forms, "inet:host:port" and "unix:/path", are taken too. */
static void address_read(struct section *section, const char *key, uint16_t usual_port,
                         struct smtp_sender_options *server)
{
    const char *const *typed = section_texts(section, key);
    struct endpoint endpoint;
    char *host = NULL;

    if (!section_require(section, key))
        return;
    if (!typed[0] || typed[1]) {
        section_error(section, key, "must be one host and port, such as \"127.0.0.1:10025\"");
        return;
    }
    const char *path = without_prefix(*typed, "unix:"), *text = without_prefix(*typed, "inet:");
    if (*path == '/') {
        host = g_strdup(path);
        if (strlen(path) >= sizeof((struct sockaddr_un *)0)->sun_path)
            section_error(section, key, "this path is too long for a socket");
    } else if (g_ascii_string_to_unsigned(text, 10, 1, UINT16_MAX, NULL, NULL) &&
               endpoint_parse(text, usual_port, &endpoint)) {
        host = g_strdup(ip_text(&endpoint.ip).str);
        server->port = endpoint.port;
    } else if (!host_port_parse(text, usual_port, &host, &server->port) || !is_host(host)) {
        section_error(
            section, key,
            "\"%s\" is not a host and port such as 127.0.0.1:10025, nor a socket's whole path",
            *typed);
    }
    if (host)
        server->host = section_keep(section, host, g_free);
}

static void server_read(struct section *section, const struct full_product *full,
                        uint16_t usual_port, struct smtp_sender_options *server)
{
    server->host = "";
    if (full->daemon.kind == DAEMON_NONE)
        address_read(section, "server", usual_port, server);
}

static void smtp_read(struct section *section, const settings_t *settings,
                      const struct product *product, struct full_product *full)
{
    struct smtp_sender_options server = { .helo = settings->hostname, .timeout = product->timeout };

    server.user = section_text(section, "user", NULL);
    /* Mail to a hosted product crosses the Internet. */
    server.tls = section_choice(section, "tls", smtp_tls_words,
                                product->hosted ? SMTP_TLS_REQUIRED : SMTP_TLS_NONE);
    server.tls_verify = section_bool(section, "tls_verify", server.tls != SMTP_TLS_OPTIONAL);
    server.tls_ca_file = section_path(section, "tls_ca");
    server.tls_name = section_text(section, "tls_name", NULL);
    server.tell = section_choice(section, "origin", smtp_tell_words, SMTP_TELL_NONE);
    server.mails_per_connection = section_int(section, "mails_per_connection", 0, 1, INT32_MAX);
    server.source = section_ip(section, "source");
    if (!server.source.version)
        server.source = product->hosted ? settings->hosted.source : settings->local.source;
    if (server.tls == SMTP_TLS_NONE && (server.tls_ca_file || server.tls_name))
        section_error(section, server.tls_name ? "tls_name" : "tls_ca",
                      "has no effect, and mail would go in the clear, unless \"tls\" is set");
    server_read(section, full, server.tls == SMTP_TLS_IMPLICIT ? SMTPS_PORT : SMTP_PORT, &server);
    full->server = server;
    full->password_env = section_text(section, "password_env", NULL);
    if (server.user || full->password_env) {
        section_require(section, "user");
        section_require(section, "password_env");
    }
}

static void spamd_read(struct section *section, struct full_product *full)
{
    if (full->daemon.kind == DAEMON_OWN)
        return;
    server_read(section, full, SPAMD_PORT, &full->server);
    full->server.user = section_text(section, "user", NULL);
    if (full->server.user && !name_is_valid(full->server.user))
        section_error(section, "user", "must be a user's name");
    full->learns = section_bool(section, "trainable", false);
}

static void rspamd_read(struct section *section, const settings_t *settings,
                        struct full_product *full)
{
    full->server.helo = settings->hostname;
    if (full->daemon.kind == DAEMON_OWN)
        return;
    server_read(section, full, RSPAMD_PORT, &full->server);
    full->controller = full->server;
    if (full->daemon.kind == DAEMON_NONE && section_has(section, "controller"))
        address_read(section, "controller", RSPAMD_CONTROLLER_PORT, &full->controller);
    full->password_env = section_text(section, "password_env", NULL);
    full->learns = section_bool(section, "trainable", false);
}

const char *const *program_read(struct section *section, const char *key)
{
    const char *const *words = section_texts(section, key);

    if (words && (!words[0] || !*words[0]))
        section_error(section, key, "must name a program, as in [ \"./classify\", \"--fast\" ]");
    else if (words && section_type(section, key) == VALUE_TEXT && strchr(words[0], ' '))
        section_error(section, key,
                      "no shell splits it: give each word apart, as in [ \"bogofilter\", \"-v\" ]");
    return words && words[0] ? words : NULL;
}

static void exits_read(struct section *section, const char *key, enum exit_meaning meaning,
                       uint8_t *exits)
{
    const GArray *statuses = section_numbers(section, key, "exit status", 0, UINT8_MAX);

    for (guint i = 0; i < statuses->len; i++) {
        unsigned status = g_array_index(statuses, unsigned, i);

        if (exits[status] != EXIT_MEANS_FAILURE && exits[status] != meaning)
            section_error(section, key, "the status %u has another meaning already", status);
        exits[status] = meaning;
    }
}

static void command_read(struct section *section, struct full_product *full)
{
    struct filter_command *command = &full->command;

    section_require(section, "command");
    full->password_env = section_text(section, "key_env", NULL);
    command->judge = program_read(section, "command");
    command->learn_spam = program_read(section, "learn_spam");
    command->learn_ham = program_read(section, "learn_ham");
    command->prepare = program_read(section, "prepare");
    /* The preset's lessons would go to a memory that the user's own command never reads. */
    if (!section_has_own(section, "learn_spam") && !section_has_own(section, "learn_ham") &&
        !words_mention(command->judge, STATE_PLACEHOLDER)) {
        command->learn_spam = command->learn_ham = NULL;
        if (!section_has_own(section, "prepare"))
            command->prepare = NULL;
    }
    full->learns = command->learn_spam || command->learn_ham;
    if (full->learns) {
        section_require(section, "learn_spam");
        section_require(section, "learn_ham");
    }

    exits_read(section, "spam_exit", EXIT_MEANS_SPAM, command->exits);
    exits_read(section, "ham_exit", EXIT_MEANS_DONE, command->exits);
    exits_read(section, "unscanned_exit", EXIT_MEANS_UNSCANNED, command->exits);
    command->judges_by_exit = section_has(section, "spam_exit");
    if (!section_has(section, "ham_exit") && command->exits[0] == EXIT_MEANS_FAILURE)
        command->exits[0] = EXIT_MEANS_DONE;
    if (!memchr(command->exits, EXIT_MEANS_DONE, sizeof command->exits))
        section_error(section, "spam_exit",
                      "no status is left for other mail; name one in ham_exit");
}

static void check_template(struct section *section, const char *key, const char *text,
                           const struct full_product *full)
{
    g_autoptr(GError) error = NULL;
    unsigned found;

    if (!template_check(text, &found, &error))
        section_error(section, key, "%s", error->message);
    else if (found & PLACEHOLDER_ITEM)
        section_error(section, key, "{item} has no place here: the mail is the request's body");
    else if ((found & PLACEHOLDER_KEY) && !full->password_env)
        section_error(section, key, "{key} needs key_env, the variable that holds the key");
}

static void body_read(struct section *section, const struct product *product,
                      struct full_product *full)
{
    g_autoptr(GError) error = NULL;
    size_t text_limit = section_size(section, "text_limit", USUAL_TEXT_LIMIT, MOST_TEXT_LIMIT);
    unsigned found = 0;

    full->body = section_text(section, "body", NULL);
    full->model = section_text(section, "model", NULL);
    full->tokens_pointer = section_pointer(section, "tokens_from");
    if (!full->body)
        return;
    if (!template_check_body(full->body, &found, &error))
        section_error(section, "body", "%s", error->message);
    else if (!(found & PLACEHOLDERS_OF_MAIL))
        section_error(section, "body", "holds none of {mail}, {sender}, {subject} and {text}");
    else if ((found & PLACEHOLDER_KEY) && !full->password_env)
        section_error(section, "body", "{key} needs key_env, the variable that holds the key");
    if ((found & PLACEHOLDER_MODEL) && section_require(section, "model"))
        shape_add(product->shape, "model", "%s", full->model);
    if (found & PLACEHOLDER_TEXT) {
        full->text_limit = MAX(text_limit, 1);
        shape_add(product->shape, "text_limit", "%zu", text_limit);
    }
    shape_add_digest(product->shape, "body", full->body);
}

static void url_read(struct section *section, struct full_product *full)
{
    bool by_port = words_mention(full->daemon.start, PORT_PLACEHOLDER);

    full->url = section_text(section, "url", "");
    g_autoptr(GString) url = g_string_new(full->url);
    if (!section_require(section, "url"))
        return;
    if ((g_string_replace(url, ":" PORT_PLACEHOLDER, ":1", 0) > 0) != by_port)
        section_error(section, "url",
                      "must have " PORT_PLACEHOLDER " if start has, and only then, as in "
                      "http://127.0.0.1:" PORT_PLACEHOLDER "/");
    else if (check_url(section, "url", url->str))
        check_template(section, "url", url->str, full);
}

static void http_read(struct section *section, const struct product *product,
                      struct full_product *full)
{
    const char *type = NULL;

    full->password_env = section_text(section, "key_env", NULL);
    full->server.tls_verify = section_bool(section, "tls_verify", true);
    full->server.tls_ca_file = section_path(section, "ca_file");
    url_read(section, full);
    body_read(section, product, full);

    full->headers = section_list(section, NULL);
    for (const char *const *line = section_texts(section, "headers"); line && *line; line++) {
        /* A preset also serves servers that ask for no key. */
        if (!full->password_env && !section_has_own(section, "headers") && strstr(*line, "{key}"))
            continue;
        check_template(section, "headers", *line, full);
        check_request_header(section, *line);
        if (*line != without_prefix(*line, "Content-Type:"))
            type = *line;
        g_ptr_array_add(full->headers, (char *)*line);
    }
    full->body_escape = !type || strcasestr(type, "json") ? ESCAPE_JSON
                        : strcasestr(type, "urlencoded")  ? ESCAPE_PERCENT
                                                          : ESCAPE_NONE;
    if (!type)
        g_ptr_array_add(full->headers, full->body ? "Content-Type: application/json"
                                                  : "Content-Type: message/rfc822");
    if (!section_has(section, "spam_if") && !section_has(section, "threshold"))
        section_error(section, NULL,
                      "needs spam_if, or score_from and threshold, to read the reply");
}

static void recorded_read(struct section *section, const struct product *product,
                          struct full_product *full)
{
    full->given.appended_by = section_texts(section, "appended_by");
    full->given.by_folder = section_bool(section, "folder", false);
    if (full->given.by_folder)
        shape_add(product->shape, "folder", "true");

    bool reads_marks = section_has(section, "spam_if") || section_has(section, "threshold");
    if (full->given.by_folder && reads_marks)
        section_error(section, "folder",
                      "the verdict is either the folder or a mark; make that two products");
    else if (!full->given.by_folder && !reads_marks)
        section_error(section, NULL, "needs a preset, spam_if, a threshold or folder = true");
}

static void predictions_read(struct section *section, struct full_product *full)
{
    section_require(section, "path");
    full->given.path = section_path(section, "path");
    full->given.product = section_text(section, "product", NULL);
    full->given.score_column = section_text(section, "score_column", NULL);
    full->given.verdict_column = section_text(section, "verdict_column", NULL);
}

void transport_read(struct section *section, const settings_t *settings,
                    const struct product *product, struct full_product *full)
{
    static const char *const command_keys[] = { "command", "learn_spam",  "learn_ham",
                                                "prepare", "appended_by", NULL };

    /* A preset serves every way of reaching its filter. */
    for (const char *const *key = command_keys; *key; key++)
        if (!section_has_own(section, *key))
            section_has(section, *key);

    full->transport = words_find(transport_words, product->type);
    daemon_read(section, full);
    switch (full->transport) {
    case TRANSPORT_SMTP:
        smtp_read(section, settings, product, full);
        break;
    case TRANSPORT_SPAMD:
        spamd_read(section, full);
        break;
    case TRANSPORT_RSPAMD:
        rspamd_read(section, settings, full);
        break;
    case TRANSPORT_MILTER:
        server_read(section, full, 0, &full->server);
        break;
    case TRANSPORT_COMMAND:
        command_read(section, full);
        break;
    case TRANSPORT_HTTP:
        http_read(section, product, full);
        break;
    case TRANSPORT_RECORDED:
        recorded_read(section, product, full);
        break;
    case TRANSPORT_PREDICTIONS:
        predictions_read(section, full);
        break;
    }
}
