/* script.c - the commands from EHLO to DATA. */
#include "smtp/script.h"

#include "smtp/wire.h"

static void clear_command(void *element)
{
    struct smtp_command *command = element;

    g_free(command->line);
    g_free(command->secret);
}

void smtp_script_init(struct smtp_script *script, const struct smtp_sender_options *options,
                      bool loopback)
{
    *script = (struct smtp_script){
        .options = options,
        .loopback = loopback,
        .offers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .commands = g_array_new(FALSE, FALSE, sizeof(struct smtp_command)),
    };
    g_array_set_clear_func(script->commands, clear_command);
}

void smtp_script_clear(struct smtp_script *script)
{
    g_hash_table_unref(script->offers);
    g_array_unref(script->commands);
}

void smtp_script_greeted(struct smtp_script *script, const struct smtp_reply *reply)
{
    script->greeted = true;
    g_hash_table_remove_all(script->offers);
    for (guint i = 1; i < reply->lines->len && !script->ehlo_refused; i++) {
        const char *text = smtp_reply_text(reply, i);
        size_t len = strcspn(text, " ="); /* Old servers say AUTH=LOGIN. */
        char *keyword = g_ascii_strup(text, (gssize)len);
        const char *earlier = g_hash_table_lookup(script->offers, keyword);

        g_hash_table_replace(script->offers, keyword,
                             g_strjoin(" ", text + len + (text[len] != '\0'), earlier, NULL));
    }
}

/* The parameters of an extension, or NULL if it is not offered. */
static const char *offer(const struct smtp_script *script, const char *keyword)
{
    return g_hash_table_lookup(script->offers, keyword);
}

/* Takes line. */
static void add(struct smtp_script *script, enum smtp_step step, int expected, char *line)
{
    struct smtp_command command = { .step = step, .expected = expected };

    command.line = line;
    g_array_append_val(script->commands, command);
}

static bool give_up(struct smtp_delivery *delivery, enum smtp_step step, const char *cause)
{
    delivery->attempt.step = step;
    smtp_delivery_end(delivery, SMTP_NO_REPLY, 0, cause);
    return false;
}

static bool is_one_word(const char *text)
{
    const char *end = text;

    while (g_ascii_isgraph(*end))
        end++;
    return end > text && *end == '\0';
}

static void add_hello(struct smtp_script *script, const struct origin *origin)
{
    /* Postfix lets this EHLO replace the name that XCLIENT has just given it. */
    bool as_origin = script->xclient_sent && is_one_word(origin->helo);
    const char *name = as_origin ? origin->helo : script->options->helo;

    add(script, SMTP_STEP_HELO, 2,
        g_strdelimit(g_strconcat(script->ehlo_refused ? "HELO " : "EHLO ", name, NULL), "\r\n",
                     '_'));
}

static void add_secret(struct smtp_script *script, const char *verb, struct span secret,
                       int expected)
{
    char *encoded = g_base64_encode((const guchar *)secret.data, secret.len);
    struct smtp_command command = { SMTP_STEP_AUTH, g_strconcat(verb, encoded, NULL), expected,
                                    encoded };

    g_array_append_val(script->commands, command);
}

static bool add_login(struct smtp_script *script, struct smtp_delivery *delivery)
{
    struct span user = span_of(script->options->user);
    struct span password = span_of(script->options->password);

    if (!script->secure && !script->loopback)
        return give_up(delivery, SMTP_STEP_AUTH, "the password is not sent without TLS");
    if (smtp_words_hold(offer(script, "AUTH"), "PLAIN")) {
        g_autoptr(GString) both = g_string_new(NULL);

        span_append(g_string_append_c(both, '\0'), user);
        span_append(g_string_append_c(both, '\0'), password);
        add_secret(script, "AUTH PLAIN ", span_of_string(both), 2);
    } else if (smtp_words_hold(offer(script, "AUTH"), "LOGIN")) {
        add(script, SMTP_STEP_AUTH, 3, g_strdup("AUTH LOGIN"));
        add_secret(script, "", user, 3);
        add_secret(script, "", password, 2);
    } else {
        return give_up(delivery, SMTP_STEP_AUTH, "the server offers neither AUTH PLAIN nor LOGIN");
    }
    return true;
}

/* False if there is no way to tell. An unknown origin is told too, or the lab's own address would
 * stand for it. */
static bool add_origin(struct smtp_script *script, struct smtp_delivery *delivery,
                       enum smtp_step step)
{
    const char *verb = step == SMTP_STEP_XCLIENT ? "XCLIENT" : "XFORWARD";

    if (!smtp_words_hold(offer(script, verb), "ADDR")) {
        g_autofree char *note = g_strdup_printf("%s is not offered: the origin is not told", verb);

        smtp_delivery_log(delivery, '*', note);
        return false;
    }

    struct origin origin = delivery->origin;

    /* Postfix passes ADDR=[UNAVAILABLE] to its milters as an address, and rspamd hangs up on that.
     * And a client without a name would be held against the mail. */
    if (!origin.ip.version && step == SMTP_STEP_XCLIENT) {
        origin = (struct origin){ .ip.version = 4 };
        g_strlcpy(origin.helo, script->options->helo, sizeof origin.helo);
        g_strlcpy(origin.rdns, script->options->helo, sizeof origin.rdns);
    }
    g_autofree char **lines = xclient_commands(verb, offer(script, verb), &origin);
    for (char **line = lines; *line; line++)
        add(script, step, 2, *line);
    return true;
}

static void declare(const struct smtp_script *script, struct smtp_delivery *delivery, GString *line,
                    const char *keyword, const char *parameter)
{
    if (offer(script, keyword)) {
        g_string_append(line, parameter);
    } else {
        g_autofree char *note =
            g_strdup_printf("%s is needed but not offered: the mail goes out as it is", keyword);

        smtp_delivery_log(delivery, '*', note);
    }
}

static GString *path_command(const char *verb, const char *address)
{
    GString *line = g_string_new(verb);

    smtp_path_append(line, address);
    return line;
}

static void add_transaction(struct smtp_script *script, struct smtp_delivery *delivery)
{
    GString *mail = path_command("MAIL FROM:", delivery->sender);

    if (script->options->tell == SMTP_TELL_XFORWARD)
        add_origin(script, delivery, SMTP_STEP_XFORWARD);
    if (offer(script, "SIZE"))
        g_string_append_printf(mail, " SIZE=%zu",
                               g_bytes_get_size(delivery->prefix) +
                                   g_bytes_get_size(delivery->content));
    if (smtp_delivery_is_8bit(delivery))
        declare(script, delivery, mail, "8BITMIME", " BODY=8BITMIME");
    if (smtp_delivery_is_utf8(delivery))
        declare(script, delivery, mail, "SMTPUTF8", " SMTPUTF8");
    add(script, SMTP_STEP_MAIL, 2, g_string_free(mail, FALSE));
    for (char **recipient = delivery->recipients; *recipient; recipient++)
        add(script, SMTP_STEP_RCPT, 2, g_string_free(path_command("RCPT TO:", *recipient), FALSE));
    add(script, SMTP_STEP_DATA, 3, g_strdup("DATA"));
    script->pipelined = offer(script, "PIPELINING") != NULL;
}

/* XCLIENT comes before AUTH because it ends a login. */
bool smtp_script_advance(struct smtp_script *script, struct smtp_delivery *delivery)
{
    const struct smtp_sender_options *options = script->options;
    bool wants_tls = options->tls != SMTP_TLS_NONE && !script->secure && !script->tls_refused;

    g_array_set_size(script->commands, 0);
    script->pipelined = false;
    if (!script->greeted) {
        add_hello(script, &delivery->origin);
        return true;
    }
    if (wants_tls && offer(script, "STARTTLS")) {
        add(script, SMTP_STEP_STARTTLS, 2, g_strdup("STARTTLS"));
        return true;
    }
    if (wants_tls && options->tls != SMTP_TLS_OPTIONAL)
        return give_up(delivery, SMTP_STEP_STARTTLS, "the server does not offer STARTTLS");
    if (options->tell == SMTP_TELL_XCLIENT && !script->xclient_sent && !script->authenticated &&
        add_origin(script, delivery, SMTP_STEP_XCLIENT))
        return true;
    if (options->user && !script->authenticated)
        return add_login(script, delivery);
    add_transaction(script, delivery);
    return true;
}
