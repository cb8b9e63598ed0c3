/* received.c - one reading for the Received layouts of all common MTAs.
 *
 *   from HELO (RDNS [IP])           Postfix, Sendmail, OpenSMTPD, Haraka, Gmail
 *   from RDNS ([IP] helo=HELO)      Exim; from [IP] (helo=HELO) where there is no RDNS
 *   from RDNS (HELO HELO) (IP)      qmail; also from RDNS (HELO HELO [IP])
 *   from HELO (IP)                  Exchange
 *   from HELO [IP]                  fetchmail, IMail
 *
 * The client chooses its HELO and may make that look like any of this. But what the server writes
 * itself comes later or in a comment, so the last address in the surest place wins. */
#include "mail/received.h"

#include "base/data.h"
#include "mail/address.h"
#include "mail/scan.h"

/* Raise it when a change here can give another sending IP, so that labs derive theirs again. */
#define READER_VERSION 3

#define NO_BREAK_SPACE "\xc2\xa0"

enum place {
    PLACE_NONE,
    PLACE_FIRST_WORD,
    PLACE_LATER_WORD,
    PLACE_COMMENT,
};

/* Parentheses are not matched up, so an odd one in a HELO cannot hide the rest of the field. */
struct words {
    struct span rest;
    bool in_comment;
    struct span word, previous;
    unsigned index; /* of word in its comment, from 1 */
};

struct from_clause {
    bool by_exim;
    struct ip ip;
    enum place place;
    bool bracketed;
    struct span name; /* the word after "from" */
    struct span helo; /* where it is marked as such */
    struct span rdns; /* the word before the address in a comment */
};

static bool next_word(struct words *words)
{
    words->previous = words->word;
    while (words->rest.len > 0) {
        char c = words->rest.data[0];
        size_t len = 0;

        while (len < words->rest.len && !is_white(words->rest.data[len]) &&
               words->rest.data[len] != '(' && words->rest.data[len] != ')')
            len++;
        words->word = span_take(&words->rest, MAX(len, 1));
        if (len > 0) {
            words->index++;
            return true;
        }
        if (c == '(' || c == ')') {
            words->in_comment = c == '(';
            words->previous = (struct span){ 0 };
            words->index = 0;
        }
    }
    return false;
}

static bool is_keyword(const struct words *words, const char *keyword)
{
    return !words->in_comment && span_is(words->word, keyword);
}

/* Takes [IP], IP, name[IP] and ident@IP, with any IPv6 tag, zone or port. */
static bool parse_address(struct span word, struct ip *ip)
{
    char text[sizeof(struct ip_text)];

    if (span_starts(word, "<"))
        return false;
    word = span_after_last(span_after_last(span_trim_set(word, ",;"), '@'), '[');
    word = span_head(word, span_count_until(word, "]%"));
    span_skip(&word, "IPv6:");
    if (span_index(word, '.') < span_index(word, ':'))
        word.len = span_index(word, ':');
    if (word.len == 0 || word.len >= sizeof text || span_has(word, '\0'))
        return false;
    memcpy(text, word.data, word.len);
    text[word.len] = '\0';
    if (ip_parse(text, ip))
        return true;

    /* Exim 3 writes the port as a fifth number. */
    char *port = strrchr(text, '.');

    if (!port || !g_ascii_string_to_unsigned(port + 1, 10, 1, UINT16_MAX, NULL, NULL))
        return false;
    *port = '\0';
    return ip_parse(text, ip);
}

static void offer_address(struct from_clause *from, struct span word, enum place place,
                          struct span before)
{
    struct ip ip;

    if (place < from->place || !parse_address(word, &ip))
        return;
    from->ip = ip;
    from->place = place;
    from->bracketed = span_has(word, '[');
    word = span_head(word, span_index(word, '['));
    from->rdns = place != PLACE_COMMENT ? (struct span){ 0 } : before.len > 0 ? before : word;
}

static void skip_comment(struct words *words)
{
    span_take(&words->rest, span_index(words->rest, ')'));
}

/* In Sendmail's "(HELO [IP] (may be forged))" that word is a reverse name. */
static bool follows_greeting(const struct words *words)
{
    static const char *const greetings[] = { "HELO", "EHLO", "LHLO", NULL };

    return span_listed(span_trim_set(words->previous, "\""), greetings) &&
           !span_starts(span_trim(words->rest), "(may be forged");
}

static void read_comment_word(struct from_clause *from, struct words *words)
{
    static const char *const notes[] = { "account", "auth*", "user",    "envelope-*", "ident",
                                         "via",     "using", "sender*", "for",        NULL };
    struct span word = words->word;

    /* An ident, which Sendmail puts before an at sign, could imitate this. */
    if (!span_has(word, '@') && (span_skip(&word, "helo=") || span_skip(&word, "ehlo="))) {
        from->helo = word;
        skip_comment(words);
    } else if (from->by_exim && span_has(word, '=') && !span_starts(word, "port=")) {
        skip_comment(words);
    } else if (!from->helo.data && follows_greeting(words)) {
        from->helo = span_trim_set(word, "\"");
        words->word = (struct span){ 0 };
        words->index = 0;
    } else if (words->index == 2 && span_is(word, "[unknown]")) {
        from->ip = (struct ip){ 0 };
    } else if (words->index <= 2 &&
               (!span_listed(words->previous, notes) || span_starts(word, "["))) {
        /* A bare address after a word may be a version number. */
        bool is_sure = words->previous.len == 0 || span_has(word, '[');

        offer_address(from, word, is_sure ? PLACE_COMMENT : PLACE_LATER_WORD, words->previous);
    }
}

static void read_from_clause(struct span text, struct from_clause *from)
{
    struct words words = { .rest = text };

    for (bool first = true; next_word(&words); first = false) {
        if (words.in_comment) {
            read_comment_word(from, &words);
        } else if (first) {
            from->name = span_head(words.word, MAX(span_index(words.word, '['), 1));
            if (span_starts(words.word, "["))
                from->name = words.word;
            offer_address(from, words.word, PLACE_FIRST_WORD, words.previous);
        } else if (!span_is(words.previous, "id") || span_starts(words.word, "[")) {
            offer_address(from, words.word, PLACE_LATER_WORD, words.previous);
        }
    }
}

/* Up to the server's "by": the last one before the recipient, as a HELO may hold that word too. */
static size_t from_clause_length(struct span text)
{
    static const char *const later[] = { "with", "id", "via", "for", NULL };
    struct words words = { .rest = text };
    const char *by = NULL;
    const char *other = NULL;

    while (next_word(&words)) {
        if (words.word.data == text.data || words.in_comment)
            continue;
        if (by && (is_keyword(&words, "for") || span_starts(words.word, "<")))
            break;
        if (is_keyword(&words, "by"))
            by = words.word.data;
        else if (!other && span_listed(words.word, later))
            other = words.word.data;
    }
    return by ? (size_t)(by - text.data) : other ? (size_t)(other - text.data) : text.len;
}

/* The word after "by" or "with", which only the server can have written. */
static struct span word_after(struct span after_from, const char *keyword)
{
    struct words words = { .rest = after_from };

    while (next_word(&words) && !is_keyword(&words, "for"))
        if (is_keyword(&words, keyword) && next_word(&words))
            return words.word;
    return (struct span){ 0 };
}

static bool is_within_provider(struct span server, const struct ip *client)
{
    const struct data_table *providers = data_table(DATA_PROVIDERS);

    for (size_t i = 0; i < providers->count; i++) {
        char **row = providers->rows[i];
        struct ip_net net;

        if (!span_listed(span_head(server, HOST_NAME_SIZE), (const char *[]){ row[0], NULL }))
            continue;
        while (*++row)
            if (ip_net_parse(*row, &net) && ip_net_contains(&net, client))
                return true;
        break;
    }
    return false;
}

/* Such as [203.0.113.xx]. Skipping that hop would mean trusting the one below it. */
static bool has_garbled_address(struct span clause)
{
    struct span literal = span_after_last(clause, '[');

    literal = span_head(literal, span_index(literal, ']'));
    return span_has(clause, '[') && span_count_until(literal, ".:") < literal.len;
}

static void copy_name(char out[HOST_NAME_SIZE], struct span name)
{
    name = span_head(name, HOST_NAME_SIZE - 1);
    for (size_t i = 0; i < name.len; i++)
        out[i] = (char)(g_ascii_iscntrl(name.data[i]) ? '?' : name.data[i]);
    out[name.len] = '\0';
}

/* Leaves out "unknown", "<unknown>", "unverified", an address, and whatever else is no name. */
static void copy_reverse_name(char out[HOST_NAME_SIZE], struct span name)
{
    struct ip ip;

    name = span_trim_set(span_after_last(name, '@'), ".");
    if ((span_has(name, '.') || span_is(name, "localhost")) &&
        span_count_until(name, "<>[]=:,") == name.len && !parse_address(name, &ip))
        copy_name(out, name);
}

static void name_client(struct origin *client, const struct from_clause *from, struct span tail)
{
    if (from->helo.data) {
        copy_name(client->helo, from->helo);
        copy_reverse_name(client->rdns, from->name);
        return;
    }
    if (!span_is(from->name, "unknown"))
        copy_name(client->helo, from->name);
    copy_reverse_name(client->rdns, from->rdns);

    /* Exim and qmail leave the HELO out where it equals the reverse name. qmail writes no id. */
    bool is_qmail = from->place == PLACE_COMMENT && !from->bracketed &&
                    !span_contains(tail, "Microsoft") && !span_contains(tail, "id ");

    if (!client->rdns[0] && (is_qmail || from->by_exim))
        copy_reverse_name(client->rdns, from->name);
}

/* Postfix, qmail and OpenSMTPD write "unknown" for a client without a name. Exim, Sendmail and
 * Gmail leave a place empty that they fill otherwise. Other servers may never have looked. */
static bool records_reverse_names(const struct from_clause *from, struct span server,
                                  struct span tail)
{
    return span_contains(from->rdns, "unknown") || span_is(from->name, "unknown") ||
           from->by_exim || span_contains(tail, " (8.") || span_is(server, "mx.google.com");
}

static void parse_hop(struct span value, struct hop *hop)
{
    /* None of these carries mail from one site to another. */
    static const char *const inner_protocols[] = { "POP*",  "APOP*", "KPOP*", "RPOP*",
                                                   "IMAP*", "LMTP*", NULL };
    static const char *const tls_protocols[] = { "*SMTPS", "*SMTPSA", NULL };
    struct from_clause from = { 0 };

    *hop = (struct hop){ 0 };
    /* The whole clause may stand in brackets. Sendmail's "(from user@host)" names no client. */
    if (span_starts(value, "[from") ||
        (span_starts(value, "(from") && span_has(span_head(value, span_index(value, ')')), '[')))
        span_take(&value, 1);
    if (!span_skip(&value, "from") || !char_in(span_at(value, 0), " \t\r\n(["))
        return;
    value = span_trim(value);

    /* The first "by": Exchange may write a second, as in "with MailboxResubmission by Antispam". */
    struct span server = span_trim_set(word_after(value, "by"), ".;");
    struct span clause = span_take(&value, from_clause_length(value));

    /* From the first address on, the words may be the sender's. */
    value = span_head(value, span_index(value, '<'));
    from.by_exim = span_contains(value, "(Exim ");
    read_from_clause(clause, &from);
    hop->is_inner =
        span_listed(word_after(value, "with"), inner_protocols) ||
        (from.ip.version && !ip_is_private(&from.ip) && is_within_provider(server, &from.ip));
    hop->is_garbled = !from.ip.version && !hop->is_inner && has_garbled_address(clause);
    hop->client.ip = from.ip;
    hop->by_tls = span_listed(span_trim_set(word_after(value, "with"), ";"), tls_protocols) ||
                  span_contains(clause, "(using TLS") || span_contains(value, "version=TLS");
    if (!from.ip.version)
        return;
    name_client(&hop->client, &from, value);
    hop->client.rdns_unrecorded =
        !*hop->client.rdns && !records_reverse_names(&from, server, value);
}

/* A header that was copied from a web page has no-break spaces. */
void received_parse(struct span value, struct hop *hop)
{
    g_autoptr(GString) spaced =
        span_has(value, '\xa0') ? g_string_new_len(value.data, (gssize)value.len) : NULL;

    if (spaced) {
        for (char *c = spaced->str; c < spaced->str + spaced->len; c++)
            if (*c == '\xa0' || g_str_has_prefix(c, NO_BREAK_SPACE))
                *c = ' ';
        value = span_trim(span_of_string(spaced));
    }
    parse_hop(value, hop);
}

bool received_next(struct span *rest, struct hop *hop)
{
    for (struct field field; header_next(rest, &field);) {
        if (span_is(field.name, "Received")) {
            received_parse(field.value, hop);
            hop->field = field;
            return true;
        }
    }
    return false;
}

bool relay_is_trusted(const struct ip *ip, const GArray *trusted)
{
    return ip_is_private(ip) || ip_nets_contain(trusted, ip);
}

static struct span report_entry(struct span report, const char *key)
{
    while (report.len > 0) {
        struct span entry =
            span_trim_set(span_take(&report, span_index(report, ';') + 1), "; \t\r\n");

        if (span_skip(&entry, key))
            return entry;
    }
    return report;
}

/* Microsoft notes it apart from the hop. A report on another address is the sending side's. */
static void find_reverse_name(struct span header, struct origin *origin)
{
    struct span report = header_find(header, "X-Forefront-Antispam-Report");
    struct span name = report_entry(report, "PTR:");
    struct ip ip;

    if (!parse_address(report_entry(report, "CIP:"), &ip) || !ip_equal(&ip, &origin->ip))
        return;
    copy_reverse_name(origin->rdns, span_head(name, span_index(name, ',')));
    origin->rdns_unrecorded = !*origin->rdns && !span_is(name, "InfoDomainNonexistent") &&
                              !span_is(name, "InfoNoRecords");
}

struct span received_origin(struct span mail, const GArray *trusted, struct origin *origin)
{
    struct hop hop;

    mail = header_within_limit(mail);
    for (struct span rest = mail; received_next(&rest, &hop) && !hop.is_garbled;) {
        if (hop.client.ip.version && !hop.is_inner && !relay_is_trusted(&hop.client.ip, trusted)) {
            *origin = hop.client;
            if (origin->rdns_unrecorded)
                find_reverse_name(mail, origin);
            return hop.field.whole;
        }
    }
    *origin = (struct origin){ 0 };
    return (struct span){ 0 };
}

struct span received_recipient(struct span value)
{
    struct words words = { .rest = span_head(value, value.len - span_after_last(value, ';').len) };
    struct span address = { 0 };

    while (next_word(&words))
        if (is_keyword(&words, "for") && next_word(&words))
            address_next(&words.word, &address);
    return address;
}

struct span received_sender(struct span value)
{
    struct words words = { .rest = span_after(value, span_find(value, "by ")) };
    struct span address = { 0 };

    while (next_word(&words))
        if (words.index == 2 && span_is(words.previous, "envelope-from"))
            address_next(&words.word, &address);
    return address;
}

uint64_t received_version(void)
{
    return data_table(DATA_PROVIDERS)->fingerprint + READER_VERSION;
}
