/* host.c - the host parser of the WHATWG URL standard, and the Public Suffix List. */
#include "mail/links/url.h"

#include "base/clock.h"
#include "base/ip.h"
#include "mail/scan.h"

#include <idn2.h>
#include <libpsl.h>
#include <sys/stat.h>

enum {
    NAME_MAX_BYTES = 253,
    LABEL_MAX_BYTES = 63,
    UNMAPPED_MAX_BYTES = 4096, /* before IDNA has dropped what is invisible */
    SUFFIX_MAX_LABELS = 5,
};

/* One part of an IPv4 address: decimal, octal or hexadecimal. Too big a value is UINT64_MAX. */
static bool parse_number(struct span text, uint64_t *value)
{
    if (text.len == 0)
        return false;

    unsigned base = span_skip(&text, "0x") ? 16 : text.data[0] == '0' ? 8 : 10;

    *value = 0;
    for (size_t i = 0; i < text.len; i++) {
        int digit = g_ascii_xdigit_value(text.data[i]);

        if (digit < 0 || (digit > 9 && base != 16))
            return false;
        *value = *value > UINT32_MAX || (unsigned)digit >= base ? UINT64_MAX
                                                                : *value * base + (unsigned)digit;
    }
    return true;
}

/* The last of up to four parts fills all the bytes that are left. */
static char *canonical_ipv4(struct span name)
{
    struct ip ip = { .version = 4 };
    uint64_t value;
    size_t done = 0;

    for (size_t dot; (dot = span_index(name, '.')) < name.len; span_take(&name, dot + 1)) {
        if (done == 3 || !parse_number(span_head(name, dot), &value) || value > UINT8_MAX)
            return NULL;
        ip.bytes[done++] = (uint8_t)value;
    }
    if (!parse_number(name, &value))
        return NULL;
    for (size_t i = 4; i > done; value >>= 8)
        ip.bytes[--i] = (uint8_t)value;
    return value == 0 ? g_strdup(ip_text(&ip).str) : NULL;
}

static char *canonical_literal(struct span text)
{
    struct ip ip;

    if (span_ends(text, "]") && span_skip(&text, "["))
        text.len--;
    span_skip(&text, "IPv6:");

    g_autofree char *address = span_dup(text);

    return ip_parse(address, &ip) ? g_strdup(ip_text(&ip).str) : NULL;
}

/* Browsers follow UTS 46, which allows symbols that IDNA 2008 does not. They also allow a hyphen
 * anywhere, which only GLib's encoder does. */
static bool append_mapped(GString *out, struct span label)
{
    g_autofree char *text = span_dup(label);
    char *mapped = NULL;
    int status = IDN2_OK;

    if (!g_str_is_ascii(text) &&
        (status = idn2_to_ascii_8z(text, &mapped, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL)) !=
            IDN2_OK &&
        idn2_to_ascii_8z(text, &mapped, IDN2_NFC_INPUT | IDN2_TRANSITIONAL) != IDN2_OK) {
        g_autofree char *encoded = status == IDN2_HYPHEN_STARTEND || status == IDN2_2HYPHEN
                                       ? g_hostname_to_ascii(text)
                                       : NULL;

        span_append(out, span_of(encoded));
        return encoded != NULL;
    }
    g_string_append(out, mapped ? mapped : text);
    idn2_free(mapped);
    return true;
}

/* Label by label, since libidn2 refuses ASCII labels that browsers take, such as "-a-". */
static char *to_ascii(struct span rest)
{
    g_autoptr(GString) out = g_string_new(NULL);

    for (; rest.len > 0; span_append(out, span_take(&rest, 1)))
        if (!append_mapped(out, span_take(&rest, span_index(rest, '.'))))
            return NULL;
    return g_ascii_strdown(out->str, -1);
}

/* Browsers also open names with punctuation, which a wildcard record can answer. Nobody can
 * register such a name, so the last two labels must be plain. */
static bool is_name(struct span name)
{
    unsigned labels = 0;
    size_t label_len = 0;

    if (name.len > NAME_MAX_BYTES)
        return false;
    for (size_t i = name.len; i-- > 0;) {
        char c = name.data[i];

        if (c == '.' && label_len > 0) {
            labels++;
            label_len = 0;
        } else if (++label_len > LABEL_MAX_BYTES ||
                   !(g_ascii_isalnum(c) || char_in(c, labels < 2 ? "-_" : "-_!$&'()*+,;=~"))) {
            return false;
        }
    }
    return label_len > 0;
}

char *host_canonical(struct span text)
{
    if (text.len > UNMAPPED_MAX_BYTES || !g_utf8_validate_len(text.data, text.len, NULL))
        return NULL;
    if (span_starts(text, "[") || span_has(text, ':'))
        return canonical_literal(text);

    g_autofree char *mapped = g_ascii_strdown(text.len ? text.data : "", (gssize)text.len);
    uint64_t number;

    if (!g_str_is_ascii(mapped)) {
        g_free(mapped);
        mapped = to_ascii(text);
    }

    struct span name = span_of(mapped);

    if (span_ends(name, "."))
        mapped[--name.len] = '\0';
    if (parse_number(span_after_last(name, '.'), &number))
        return canonical_ipv4(name);
    return is_name(name) ? g_steal_pointer(&mapped) : NULL;
}

static void *load_suffixes(G_GNUC_UNUSED void *unused)
{
    return psl_latest(NULL);
}

static const psl_ctx_t *suffixes(void)
{
    static GOnce list = G_ONCE_INIT;

    return g_once(&list, load_suffixes, NULL);
}

char *host_suffix_list(void)
{
    struct stat file = { 0 };
    bool is_builtin = suffixes() == psl_builtin() || stat(psl_dist_filename(), &file) != 0;
    g_autofree char *day =
        time_format_day((is_builtin ? psl_builtin_file_time() : file.st_mtime) * SECOND);

    return g_strdup_printf("%s, of %s", is_builtin ? "libpsl's own" : "the system's", day);
}

/* libpsl 0.21 takes some single letters for top-level domains with a wildcard. */
static bool is_listed_suffix(const char *name)
{
    return span_after_last(span_of(name), '.').len > 1 &&
           psl_is_public_suffix2(suffixes(), name, PSL_TYPE_ICANN | PSL_TYPE_NO_STAR_RULE);
}

char *host_in_unicode(const char *host)
{
    return g_hostname_is_ascii_encoded(host) ? g_hostname_to_unicode(host) : NULL;
}

static const char *find_domain(const char *name)
{
    const char *starts[SUFFIX_MAX_LABELS + 1];
    size_t count = 0;

    for (size_t i = strlen(name); i-- > 0 && count < G_N_ELEMENTS(starts);)
        if (i == 0 || name[i - 1] == '.')
            starts[count++] = name + i;

    /* libpsl's own search cannot leave out the private section. Any last label is a suffix. */
    size_t labels = MIN(count, SUFFIX_MAX_LABELS);

    while (labels > 1 && !is_listed_suffix(starts[labels - 1]))
        labels--;
    return labels < count ? starts[labels] : NULL;
}

char *host_domain(const char *host)
{
    struct ip ip;

    return g_strdup(ip_parse(host, &ip) ? host : find_domain(host));
}

static bool has_third_label(const char *name)
{
    return strchr(name, '.') != strrchr(name, '.');
}

struct holders host_holders(const char *host)
{
    struct ip ip;

    if (ip_parse(host, &ip))
        return (struct holders){ .domain = host };

    const char *held = has_third_label(host) ? psl_registrable_domain(suffixes(), host) : NULL;

    /* Most names have a suffix of one label, which that one search has shown. */
    const char *domain = held && !has_third_label(held) ? held : find_domain(host);

    return (struct holders){ domain, held && domain && held < domain ? held : NULL };
}

const char *host_registered(const char *host)
{
    struct holders holders = has_third_label(host) ? host_holders(host) : (struct holders){ 0 };

    return holders.tenant ? holders.tenant : holders.domain ? holders.domain : host;
}

bool host_is_inner(const char *host)
{
    static const char *const endings[] = { "local",       "internal", "lan",  "localhost",
                                           "localdomain", "intranet", "corp", "home",
                                           "private",     NULL };
    struct span name = span_of(host);
    struct ip ip;

    if (ip_parse(host, &ip))
        return ip_is_private(&ip);
    return !span_has(name, '.') || span_listed(span_after_last(name, '.'), endings) ||
           span_is(name, "home.arpa") || span_ends(name, ".home.arpa");
}

const char *const host_place_texts[] = { "on this machine", "on the local network", "outside" };

enum host_place host_place(const char *server)
{
    g_autofree char *host = host_canonical(span_of(server));
    struct ip ip;

    if (!host || !host_is_inner(host))
        return HOST_OUTSIDE;
    if (ip_parse(host, &ip) ? ip_is_loopback(&ip) : g_str_equal(host, "localhost"))
        return HOST_ON_THIS_MACHINE;
    return HOST_ON_LOCAL_NETWORK;
}

bool host_has_known_suffix(const char *host)
{
    struct span name = span_of(host);
    struct span last = span_after_last(name, '.');

    if (last.len == name.len)
        return false;

    /* Some top-level domains, such as za, are listed only with their second level. */
    struct span second = span_after_last(span_head(name, name.len - last.len - 1), '.');

    return is_listed_suffix(last.data) || is_listed_suffix(second.data);
}
