/* resolvers.c - a name is an entry if the resolver would not give its true address. */

#include "fileq/syntax.h"

#include "mail/scan.h"

#define SPACES " \t\r\n"
#define UNNAMED "@" /* the origin of a zone that only the server's settings name */
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Without its quotes. */
static struct span take_word(struct span *rest)
{
    span_take(rest, span_count_in(*rest, SPACES "\"'"));
    return span_take(rest, span_count_until(*rest, SPACES "\"';{("));
}

static enum entry_kind read_name(const struct entry_reader *reader, struct span name,
                                 enum sense sense, bool with_below)
{
    struct entry_reader own = *reader;

    own.sense = sense;
    own.with_below = with_below;
    own.star_is_below = true;
    return entry_read(&own, name);
}

/* dnsmasq: address=/a.example/b.example/0.0.0.0. A server or a # after server= is a way out. */
static enum entry_kind read_dnsmasq(const struct entry_reader *reader, struct span line)
{
    bool is_address = span_starts(line, "address");
    struct span value = span_after(line, span_index(line, '=') + 1);
    struct span names = take_word(&value), target = span_after_last(names, '/');
    enum sense sense = is_address || target.len == 0 ? SENSE_LISTS : SENSE_YIELDS;
    enum entry_kind best = ENTRY_BAD;

    if (!span_starts(names, "/"))
        return ENTRY_OTHER;
    names.len -= target.len;
    while (span_skip(&names, "/") && names.len > 0) {
        struct span name = span_take(&names, span_index(names, '/'));
        enum entry_kind kind = read_name(reader, name, sense, true);

        best = MAX(best, kind);
    }
    return best;
}

/* Unbound: local-zone: "a.example" always_nxdomain. */
static enum entry_kind read_local_zone(const struct entry_reader *reader, struct span rest)
{
    struct span name = take_word(&rest), type = take_word(&rest);

    if (span_listed(type, WORDS("*transparent", "inform", "noview")))
        return read_name(reader, name, span_starts(type, "always") ? SENSE_EXCEPTS : SENSE_YIELDS,
                         true);
    if (span_listed(type, WORDS("*deny", "*refuse", "*redirect", "static", "always_nxdomain",
                                "always_nodata", "always_null", "block_a")))
        return read_name(reader, name, SENSE_LISTS, true);
    return span_is(type, "nodefault") ? ENTRY_OTHER : ENTRY_BAD;
}

/* BIND: zone "a.example" { type master; file "null.zone"; }; */
static enum entry_kind read_bind_zone(const struct entry_reader *reader, struct span rest)
{
    struct span name = take_word(&rest);

    rest = span_after(rest, span_index(rest, '{') + 1);
    while (rest.len > 0 && !span_is(take_word(&rest), "type"))
        rest = span_after(rest, span_index(rest, ';') + 1);
    if (!span_listed(take_word(&rest), WORDS("master", "primary")))
        return ENTRY_NARROW;
    return read_name(reader, name, SENSE_LISTS, true);
}

bool setting_is_known(struct span line)
{
    return span_listed(span_head(line, span_count_until(line, "=:")),
                       WORDS("address", "server", "local", "local-zone", "local-data"))
               ? span_count_until(line, "=:") < line.len
               : span_starts(line, "zone \"");
}

enum entry_kind setting_read(const struct entry_reader *reader, struct span statement)
{
    if (span_skip(&statement, "local-zone:"))
        return read_local_zone(reader, statement);
    if (span_skip(&statement, "local-data:"))
        return read_name(reader, take_word(&statement), SENSE_LISTS, false);
    if (span_skip(&statement, "zone"))
        return read_bind_zone(reader, statement);
    return span_is(statement, "server:") ? ENTRY_OTHER : read_dnsmasq(reader, statement);
}

struct record {
    struct span owner; /* empty if it is that of the record above */
    struct span type, data;
};

static bool is_type(struct span word)
{
    return span_listed(word, WORDS("CNAME", "A", "AAAA", "TXT", "MX", "SOA", "NS"));
}

static bool is_ttl_or_class(struct span word)
{
    return span_is(word, "IN") || (g_ascii_isdigit(span_at(word, 0)) &&
                                   span_count_in(word, "0123456789smhdwSMHDW") == word.len);
}

static bool parse_record(struct span rest, struct record *record)
{
    struct span word = take_word(&rest);

    *record = (struct record){ 0 };
    if (!is_type(word) && !is_ttl_or_class(word)) {
        record->owner = word;
        word = take_word(&rest);
    }
    while (is_ttl_or_class(word))
        word = take_word(&rest);
    record->type = word;
    record->data = take_word(&rest);
    return is_type(word) && record->data.len > 0;
}

bool zone_is_record(struct span line)
{
    struct record record;

    return parse_record(line, &record) && span_listed(record.type, WORDS("CNAME", "SOA"));
}

static char *whole_name(const struct zone *zone, struct span name)
{
    const char *origin = zone->origin ? zone->origin : UNNAMED;

    if (span_is(name, "@") || name.len == 0)
        return g_strdup(origin);
    if (span_ends(name, ".") || !*origin)
        return span_dup(span_head(name, name.len - span_ends(name, ".")));
    return g_strdup_printf("%.*s.%s", (int)name.len, name.data, origin);
}

static enum entry_kind read_directive(struct zone *zone, struct span line)
{
    if (!span_skip(&line, "$ORIGIN"))
        return span_starts(line, "$TTL") ? ENTRY_OTHER : ENTRY_BAD;

    char *origin = whole_name(zone, take_word(&line));

    g_free(zone->origin);
    zone->origin = origin;
    if (g_strcmp0(zone->apex, UNNAMED) == 0)
        g_clear_pointer(&zone->apex, g_free);
    return ENTRY_OTHER;
}

/* 24.0.2.0.192 is 192.0.2.0/24, and 48.zz.bad.db8.2001 is 2001:db8:bad::/48. */
static char *trigger_network(struct span labels)
{
    struct span prefix = span_take(&labels, span_index(labels, '.'));
    g_autofree char *text = span_dup(span_after(labels, 1));
    g_auto(GStrv) parts = g_strsplit(text, ".", -1);
    guint count = g_strv_length(parts);
    const char *joint = count == 4 && !strstr(text, "zz") ? "." : ":";
    GString *network = g_string_new(NULL);

    for (guint i = count; i-- > 0;) {
        if (!g_str_equal(parts[i], "zz"))
            g_string_append(network, parts[i]);
        else if (i == 0 || i == count - 1)
            g_string_append(network, joint);
        g_string_append(network, i > 0 ? joint : "/");
    }
    span_append(network, prefix);
    return g_string_free(network, false);
}

static enum entry_kind read_trigger(const struct entry_reader *reader, struct span name,
                                    enum sense sense)
{
    struct span last = span_after_last(name, '.');

    if (!span_starts(last, "rpz-") || last.len == name.len)
        return read_name(reader, name, sense, false);
    if (!span_is(last, "rpz-ip"))
        return ENTRY_NARROW; /* about the name's servers, or about who asks */

    g_autofree char *network = trigger_network(span_head(name, name.len - strlen(".rpz-ip")));
    return read_name(reader, span_of(network), sense, false);
}

enum entry_kind zone_read(const struct entry_reader *reader, struct zone *zone,
                          struct span statement)
{
    struct record record;

    if (span_starts(statement, "$"))
        return read_directive(zone, statement);
    if (!parse_record(statement, &record))
        return ENTRY_BAD;
    if (!zone->apex)
        zone->apex = whole_name(zone, span_is(record.type, "SOA") ? record.owner : span_of("@"));

    g_autofree char *owner = whole_name(zone, record.owner);
    g_autofree char *suffix = g_strconcat(*zone->apex ? "." : "", zone->apex, NULL);
    struct span name = span_of(owner);

    if (record.owner.len == 0 || span_is(name, zone->apex) || span_is(record.type, "NS"))
        return ENTRY_OTHER;
    if (!span_ends(name, suffix))
        return ENTRY_BAD; /* servers ignore what is outside the zone */
    name.len -= strlen(suffix);

    /* A CNAME to the name itself is the older way to let it pass. */
    bool passes = span_is(record.type, "CNAME") &&
                  (span_listed(record.data, WORDS("rpz-passthru.", "rpz-tcp-only.")) ||
                   span_equal(span_trim_set(record.data, "."), name));
    return read_trigger(reader, name, passes ? SENSE_EXCEPTS : SENSE_LISTS);
}

void zone_clear(struct zone *zone)
{
    g_clear_pointer(&zone->origin, g_free);
    g_clear_pointer(&zone->apex, g_free);
}

struct span statement_at(struct span text)
{
    enum {
        MAX_LINES = 40
    };
    bool is_setting = span_starts(text, "zone \""), in_comment = false;
    const char *brackets = is_setting ? "{}" : "()";
    int depth = 0, lines = 0;
    size_t len = 0;

    for (; len < text.len && lines < MAX_LINES; len++) {
        char c = text.data[len];

        if (char_in(c, "\r\n") && depth <= 0)
            break;
        lines += char_in(c, "\r\n");
        in_comment = !char_in(c, "\r\n") && (in_comment || c == (is_setting ? '#' : ';'));
        depth += in_comment ? 0 : (c == brackets[0]) - (c == brackets[1]);
    }
    return span_head(text, depth <= 0 ? len : span_count_until(text, "\r\n"));
}
