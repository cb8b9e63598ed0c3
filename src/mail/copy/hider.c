/* hider.c - looks each host name of a text up in a table, so that many traps cost no more. */
#include "mail/copy/hider.h"

#include "mail/address.h"
#include "mail/encoding.h"
#include "mail/links/html.h"
#include "mail/links/url.h"
#include "mail/scan.h"

enum {
    LOCAL_PART_MAX = 64,
    LABEL_MAX = 63,
    USERS_MAX = 16,
    TELLING_USER_MIN = 6, /* bytes in a local part that gives a trap away by itself */
    CODE_MIN = 8,         /* a word of base64 or hex that can hold a name */
    CODE_MAX = 2048,
};

/* The local part of a hidden address, and the one that stands for it. */
struct user {
    char *name, *stand_in;
};

struct hider {
    const struct copy_options *options;
    uint64_t mail_hash;
    struct user users[USERS_MAX];
    size_t user_count;
};

/* A hidden name. Without a local part, local and separator are empty and start at the host. */
struct trace {
    struct span local, separator, host;
    char name[HOST_NAME_SIZE]; /* the host in plain lower case; only its end, if it is very long */
};

char *lab_address_for(const struct copy_options *options, uint64_t mail_hash, struct span address)
{
    static const char *const default_users[] = {
        "alex",  "anna", "ben",   "carla", "chris", "dana", "david",
        "elena", "emma", "felix", "hana",  "james", "kim",  "laura",
        "maria", "nina", "omar",  "paul",  "sara",  "tom",  NULL,
    };
    const char *const *users =
        options->addresses && options->addresses[0] ? options->addresses : default_users;
    const char *user = users[span_hash(mail_hash, address) % g_strv_length((char **)users)];

    return strchr(user, '@') ? g_strdup(user) : g_strconcat(user, "@", options->domain, NULL);
}

struct hider *hider_new(const struct copy_options *options, uint64_t mail_hash)
{
    if (traps_are_none(options->traps))
        return NULL;

    struct hider *hider = g_new(struct hider, 1);

    *hider = (struct hider){ options, .mail_hash = mail_hash };
    return hider;
}

void hider_free(struct hider *hider)
{
    for (size_t i = 0; hider && i < hider->user_count; i++) {
        g_free(hider->users[i].name);
        g_free(hider->users[i].stand_in);
    }
    g_free(hider);
}

static void copy_lower(char *out, struct span text)
{
    for (size_t i = 0; i < text.len; i++)
        out[i] = g_ascii_tolower(text.data[i]);
    out[text.len] = '\0';
}

static bool ends_in_local_part(struct span text)
{
    char last = span_at(text, text.len - 1);

    return (g_ascii_isalnum(last) || char_in(last, "-._+")) && !span_ends(text, "..");
}

static size_t escape_length(struct span text)
{
    if (span_at(text, 0) != '%' || !g_ascii_isxdigit(span_at(text, 1)) ||
        !g_ascii_isxdigit(span_at(text, 2)))
        return 0;
    return span_starts(text, "%2540") ? 5 : 3;
}

/* Of a dot between two labels, as text, URLs and HTML spell it; 0 if there is none. */
static size_t dot_length(struct span text)
{
    static const char *const dots[] = { ".", "%2E", "&#46;", "&#046;", "&#x2E;", "&period;", NULL };

    for (const char *const *dot = dots; char_in(span_at(text, 0), ".%&") && *dot; dot++)
        if (span_starts(text, *dot) && g_ascii_isalnum(span_at(text, strlen(*dot))))
            return strlen(*dot);
    return 0;
}

static struct span take_label(struct span *rest)
{
    size_t len = 0;

    while (len < rest->len && (g_ascii_isalnum(rest->data[len]) || rest->data[len] == '-'))
        len++;
    return span_take(rest, len);
}

static void add_label(struct trace *trace, struct span label)
{
    size_t len = strlen(trace->name);

    label = span_head(label, LABEL_MAX);
    if (len + 1 + label.len >= sizeof trace->name) {
        len -= LABEL_MAX + 1;
        memmove(trace->name, trace->name + LABEL_MAX + 1, len);
    }
    if (len > 0)
        trace->name[len++] = '.';
    copy_lower(trace->name + len, label);
}

/* Reads the next host into trace. *shorter is where it would end without its last label. */
static void take_host(struct span *rest, struct trace *trace, const char **shorter)
{
    /* The digits of an escape such as %40 are no part of the name that follows. */
    while (rest->len > 0 && !g_ascii_isalnum(rest->data[0]))
        span_take(rest, MAX(escape_length(*rest), 1));

    const char *start = rest->data;
    struct span label = take_label(rest);

    trace->name[0] = '\0';
    *shorter = NULL;
    for (size_t dot; (dot = dot_length(*rest)) > 0; label = take_label(rest)) {
        add_label(trace, label);
        *shorter = rest->data;
        span_take(rest, dot);
    }
    /* Only an A-label ends a name and has a hyphen; otherwise something new starts there. */
    if (*shorter && !span_starts(label, "xn--"))
        label.len = span_index(label, '-');
    add_label(trace, label);
    trace->host = span_between(start, span_end(label));
}

/* Also finds trap.example in "trap.example.gif", but not in trap.example.org, another domain. */
static enum trap_host take_listed_host(const struct hider *hider, struct span *rest,
                                       struct trace *trace)
{
    const char *shorter;

    take_host(rest, trace, &shorter);

    enum trap_host listing = traps_find_host(hider->options->traps, trace->name);

    if (listing != HOST_IS_NO_TRAP || !shorter)
        return listing;

    char *last_dot = strrchr(trace->name, '.');
    g_autofree char *whole = g_strdup(trace->name);

    *last_dot = '\0';
    trace->host = span_between(trace->host.data, shorter);
    listing = traps_find_host(hider->options->traps, trace->name);
    return listing == HOST_IS_NO_TRAP || host_has_known_suffix(whole) ? HOST_IS_NO_TRAP : listing;
}

/* The local part and the at sign, as mail, URLs and HTML spell it, with which before ends. */
static void find_local_part(struct span before, bool in_address, struct trace *trace)
{
    static const char *const signs[] = { "@",      "%40",      "%2540", "&#64;", "&#064;",
                                         "&#x40;", "&commat;", "=",     NULL };
    const char *const *sign = signs;

    trace->local = trace->separator = span_head(trace->host, 0);
    while (*sign && !span_ends(before, *sign))
        sign++;
    /* A list's bounce address holds the subscriber's as local=domain. */
    if (!*sign || (**sign == '=' && !in_address))
        return;

    size_t end = before.len - strlen(*sign);
    size_t start = end;

    while (end - start < LOCAL_PART_MAX && ends_in_local_part(span_head(before, start)))
        start--;
    if (start > 0 && escape_length(span_after(before, start - 1)) > 0)
        start = MIN(start + 2, end);
    start += span_count_in(span_after(span_head(before, end), start), ".-");
    if (start < end) {
        trace->local = span_after(span_head(before, end), start);
        trace->separator = span_after(before, end);
    }
}

static void spell_address(char out[ADDRESS_MAX + 2], struct span local, const char *host)
{
    copy_lower(out, local);
    out[local.len] = '@';
    copy_lower(out + local.len + 1, span_of(host));
}

/* Also with a +tag, and after the prefix that a bounce address puts before it. */
static bool narrow_to_listed_address(const struct hider *hider, struct trace *trace)
{
    char address[ADDRESS_MAX + 2];
    bool prefixed = span_is(trace->separator, "=");

    for (struct span local = trace->local; local.len > 0;) {
        spell_address(address, local, trace->name);
        if (!traps_have_address(hider->options->traps, address))
            spell_address(address, span_head(local, span_index(local, '+')), trace->name);
        if (traps_have_address(hider->options->traps, address)) {
            trace->local = local;
            return true;
        }
        span_take(&local, prefixed ? span_count_until(local, "-+_") + 1 : local.len);
    }
    return false;
}

static bool find_trace(const struct hider *hider, struct span text, struct trace *trace)
{
    for (struct span rest = text; rest.len > 0;) {
        enum trap_host listing = take_listed_host(hider, &rest, trace);

        if (listing == HOST_IS_NO_TRAP)
            continue;
        find_local_part(span_between(text.data, trace->host.data),
                        span_starts(rest, "@") || listing == HOST_HAS_TRAPS, trace);
        if (listing == HOST_IS_TRAP || narrow_to_listed_address(hider, trace))
            return true;
    }
    return false;
}

static void append_stand_in(const struct hider *hider, const struct trace *trace, GString *out)
{
    char address[ADDRESS_MAX + 2];

    if (trace->local.len == 0) {
        g_string_append(out, hider->options->domain);
        return;
    }
    spell_address(address, trace->local, trace->name);

    g_autofree char *stand_in = lab_address_for(hider->options, hider->mail_hash, span_of(address));
    struct span domain = address_domain(span_of(stand_in));

    span_append(out, span_head(span_of(stand_in), strlen(stand_in) - domain.len - 1));
    span_append(out, trace->separator);
    span_append(out, domain);
}

static bool hide_plain(const struct hider *hider, struct span text, bool mask, GString *out)
{
    struct trace trace;
    bool found = false;

    for (; find_trace(hider, text, &trace); found = true) {
        span_append(out, span_take(&text, (size_t)(trace.local.data - text.data)));

        size_t len = span_take(&text, (size_t)(span_end(trace.host) - text.data)).len;

        for (size_t i = 0; mask && i < len; i++)
            g_string_append_c(out, 'x');
        if (!mask)
            append_stand_in(hider, &trace, out);
    }
    span_append(out, text);
    return found;
}

void hider_learn(struct hider *hider, struct span text)
{
    g_autoptr(GString) stand_in = g_string_new(NULL);

    for (struct trace trace; hider->user_count < USERS_MAX && find_trace(hider, text, &trace);) {
        text = span_between(span_end(trace.host), span_end(text));
        if (trace.local.len == 0)
            continue;
        append_stand_in(hider, &trace, g_string_truncate(stand_in, 0));
        hider->users[hider->user_count++] =
            (struct user){ span_dup(trace.local),
                           g_strndup(stand_in->str, strcspn(stand_in->str, "@%&=")) };
    }
}

static void hide_user(const struct user *user, bool mask, GString *out, size_t start)
{
    size_t len = strlen(user->name);
    g_autoptr(GString) before = g_string_new_len(out->str + start, (gssize)(out->len - start));
    struct span rest = span_of_string(before);

    g_string_truncate(out, start);
    for (size_t at; (at = span_find(rest, user->name)) < rest.len;) {
        span_append(out, span_take(&rest, at));

        bool is_word = (out->len == start || !g_ascii_isalnum(out->str[out->len - 1])) &&
                       !g_ascii_isalnum(span_at(rest, len)) && span_at(rest, len) != '@';
        struct span name = span_take(&rest, len);

        span_append(out, is_word && !mask ? span_of(user->stand_in) : name);
        if (is_word && mask)
            memset(out->str + out->len - len, 'x', len);
    }
    span_append(out, rest);
}

/* "bob" may be anyone, but not beside a trap's address, or as all of a display name. */
static bool hide_users(const struct hider *hider, bool beside_trap, bool mask, GString *out,
                       size_t start)
{
    bool found = false;

    for (const struct user *user = hider->users; user < hider->users + hider->user_count; user++) {
        struct span text = span_after(span_of_string(out), start);
        bool is_telling =
            strlen(user->name) >= TELLING_USER_MIN && strpbrk(user->name, "0123456789._+-");

        if ((is_telling || beside_trap || span_is(span_trim_set(text, "\"' "), user->name)) &&
            span_contains(text, user->name)) {
            hide_user(user, mask, out, start);
            found = true;
        }
    }
    return found;
}

/* In the base64 of ASCII text, the two signs that are no letter or digit can only end a group of
 * four, so each word decodes by itself. Letters before the code shift its groups. */
static bool mask_base64(const struct hider *hider, char *word, size_t len)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t shift = 0; shift < 4 && len >= CODE_MIN; shift++, word++, len--) {
        struct span plain = transfer_decode(TRANSFER_BASE64, (struct span){ word, len }, buffer);

        if (hide_plain(hider, plain, true, g_string_truncate(text, 0))) {
            g_autofree char *code = g_base64_encode((const guchar *)text->str, text->len);

            memcpy(word, code, MIN(len, strcspn(code, "=")));
            return true;
        }
    }
    return false;
}

static bool mask_hex(const struct hider *hider, char *word, size_t len)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char plain[CODE_MAX / 2];

    for (size_t shift = 0; shift < 2; shift++, word++, len--) {
        for (size_t i = 0; i < len / 2; i++)
            plain[i] = (char)(g_ascii_xdigit_value(word[2 * i]) << 4 |
                              g_ascii_xdigit_value(word[2 * i + 1]));
        if (!hide_plain(hider, (struct span){ plain, len / 2 }, true, g_string_truncate(text, 0)))
            continue;
        for (size_t i = 0; i < text->len; i++) {
            if (text->str[i] != plain[i]) {
                word[2 * i] = '7';
                word[2 * i + 1] = '8';
            }
        }
        return true;
    }
    return false;
}

/* A name whose very letters are escaped, as in %74rap or &#116;rap. */
static bool mask_escaped(const struct hider *hider, char *word, size_t len)
{
    if (!memchr(word, '%', len) && !memchr(word, '&', len))
        return false;

    g_autoptr(GString) once = g_string_new(NULL);
    g_autoptr(GString) twice = g_string_new(NULL);
    struct trace trace;

    entities_decode(once, (struct span){ word, len }, false);
    unescape_append(twice, span_of_string(once), '%');
    if (!find_trace(hider, span_of_string(twice), &trace))
        return false;
    memset(word, 'x', len);
    return true;
}

static bool is_base64_digit(char c)
{
    return g_ascii_isalnum(c);
}

static bool is_hex_digit(char c)
{
    return g_ascii_isxdigit(c);
}

static bool is_of_escaped_name(char c)
{
    return g_ascii_isalnum(c) || char_in(c, "%&#;.-_+@");
}

/* Links to unsubscribe often spell the address in a code. It is overwritten in that code. */
static bool mask_codes(const struct hider *hider, char *text, size_t size)
{
    static const struct {
        bool (*holds)(char c);
        bool (*mask)(const struct hider *hider, char *word, size_t len);
    } codes[] = { { is_of_escaped_name, mask_escaped },
                  { is_hex_digit, mask_hex },
                  { is_base64_digit, mask_base64 } };
    bool found = false;

    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++) {
        for (size_t at = 0, len; at < size; at += MAX(len, 1)) {
            for (len = 0; at + len < size && codes[i].holds(text[at + len]);)
                len++;
            /* A longer word is read in pieces that overlap. */
            for (size_t done = 0; done + CODE_MIN <= len; done += CODE_MAX / 2)
                found |= codes[i].mask(hider, text + at + done, MIN(len - done, CODE_MAX));
        }
    }
    return found;
}

static bool mask_international(const struct hider *hider, char *text, size_t size)
{
    const GPtrArray *names = traps_international(hider->options->traps);
    bool found = false;

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        size_t len = strlen(name);

        for (size_t at = 0; (at += span_find((struct span){ text + at, size - at }, name)) < size;
             at += len) {
            if (at > 0 && g_ascii_isalnum(text[at - 1]))
                continue;
            memset(text + at, 'x', len);
            found = true;
        }
    }
    return found;
}

static bool hide(const struct hider *hider, struct span text, bool mask, GString *out)
{
    size_t start = out->len;
    bool found = hide_plain(hider, text, mask, out);

    found |= hide_users(hider, found, mask, out, start);
    found |= mask_international(hider, out->str + start, out->len - start);
    return mask_codes(hider, out->str + start, out->len - start) || found;
}

bool hider_replace(struct hider *hider, struct span text, GString *out)
{
    return hide(hider, text, false, out);
}

bool hider_mask(struct hider *hider, struct span bytes, GString *out)
{
    return hide(hider, bytes, true, out);
}
