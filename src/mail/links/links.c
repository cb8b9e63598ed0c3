/* links.c - gathers the links of all parts, each once, within the limits. */
#include "mail/links/links.h"

#include "base/data.h"
#include "base/fingerprints.h"
#include "mail/address.h"
#include "mail/encoding.h"
#include "mail/header.h"
#include "mail/links/link_search.h"
#include "mail/links/url.h"
#include "mail/mime.h"
#include "mail/scan.h"
#include "mail/spam_report.h"

/* Raise it when a change can find other links, so that labs read their mail again. */
#define READER_VERSION 3

const char *const links_limit_words[] = { "urls",  "hosts",  "domains",     "url_bytes", "nesting",
                                          "parts", "header", "attachments", NULL };

/* A list without repeats. A tree, unlike a hash table, has no worst case that mail could choose. */
struct distinct {
    GPtrArray *list;
    GTree *seen;
    size_t limit;
    bool overflowed;
};

struct gathering {
    struct distinct urls, hosts, domains, addresses, files;
    struct file_budget file_budget;
    bool url_cut;
};

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

static struct distinct distinct_new(size_t limit)
{
    return (struct distinct){ g_ptr_array_new(), g_tree_new(compare_texts), limit, false };
}

/* Returns false if the text is in the list already. */
static bool distinct_add(struct distinct *distinct, const char *text)
{
    if (!text || g_tree_lookup(distinct->seen, text))
        return false;
    if (distinct->list->len == distinct->limit) {
        distinct->overflowed = true;
        return true;
    }

    char *copy = g_strdup(text);

    g_ptr_array_add(distinct->list, copy);
    g_tree_insert(distinct->seen, copy, copy);
    return true;
}

static char **distinct_finish(struct distinct *distinct)
{
    g_tree_unref(distinct->seen);
    g_ptr_array_add(distinct->list, NULL);
    return (char **)g_ptr_array_free(distinct->list, FALSE);
}

/* Each list has its own limit, so that many links to one site cannot hide another site. */
static void add_url(struct gathering *gathering, struct url *url)
{
    if (strlen(url->text) > LINKS_MAX_URL_BYTES) {
        url->text[LINKS_MAX_URL_BYTES] = '\0';
        gathering->url_cut = true;
    }
    distinct_add(&gathering->urls, url->text);
    if (distinct_add(&gathering->hosts, url->host)) {
        g_autofree char *domain = host_domain(url->host);

        distinct_add(&gathering->domains, domain);
    }
}

static void add_link(struct span text, void *gathering)
{
    struct url url;
    bool found = url_parse(text, &url);

    for (unsigned redirects = 0; found; redirects++) {
        struct url target;

        found = redirects < LINKS_MAX_REDIRECTS && redirect_target(&url, &target);
        add_url(gathering, &url);
        url_clear(&url);
        if (found)
            url = target;
    }
}

static void add_addresses(struct distinct *addresses, struct span value)
{
    struct span address;

    while (address_next(&value, &address)) {
        g_autofree char *lower = g_ascii_strdown(address.data, (gssize)address.len);

        if (g_str_is_ascii(lower))
            distinct_add(addresses, lower);
    }
}

static bool is_in_address(char c, const char *signs)
{
    return g_ascii_isalnum(c) || char_in(c, signs);
}

/* Whether what starts here stands between a URL's // and its host, as a password does. */
static bool is_in_login(const char *text, const char *start)
{
    enum {
        LONGEST_LOGIN = 512
    };
    const char *at = start;

    while (at > text && start - at < LONGEST_LOGIN && !char_in(at[-1], "/<>\" \t\r\n"))
        at--;
    return at - text >= 2 && at[-1] == '/' && at[-2] == '/' &&
           !span_has(span_between(at, start), '?');
}

static void search_text_for_addresses(const char *whole, struct distinct *addresses)
{
    const char *text = whole;

    for (const char *at; (at = strchr(text, '@')); text = at + 1) {
        const char *start = at, *end = at + 1;

        while (start > text && is_in_address(start[-1], "._+-"))
            start--;
        while (is_in_address(*end, ".-"))
            end++;

        struct span address = span_trim_set(span_between(start, end), ".-");
        g_autofree char *host = host_canonical(address_domain(address));

        /* Not logo@2x.png, nor part of a URL's path or login. */
        if (host && (host_has_known_suffix(host) || g_str_has_suffix(host, ".example")) &&
            (start == text || start[-1] != '/') && !is_in_login(whole, start))
            add_addresses(addresses, address);
    }
}

static void add_file(struct distinct *files, struct span file)
{
    static const GChecksumType kinds[] = { G_CHECKSUM_MD5, G_CHECKSUM_SHA1, G_CHECKSUM_SHA256 };
    g_autoptr(GString) digests = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *digest =
            g_compute_checksum_for_data(kinds[i], (const guchar *)file.data, file.len);

        g_string_append_printf(digests, "%s%s", i ? " " : "", digest);
    }
    distinct_add(files, digests->str);
}

static bool search_part(const struct mime_part *part, void *context)
{
    struct gathering *gathering = context;
    const struct link_sink sink = { add_link, gathering };

    if (part->kind == MIME_CONTAINER)
        return true;

    g_autofree char *name = mime_file_name(part);
    g_autoptr(GString) text = part->kind == MIME_OTHER ? g_string_new(NULL) : mime_text(part);

    if (part->kind == MIME_HTML)
        search_page_for_links(span_of_string(text), name != NULL, &sink);
    else if (part->kind == MIME_TEXT)
        search_text_for_links(text->str, &sink);
    search_text_for_addresses(text->str, &gathering->addresses);
    if (part->kind != MIME_OTHER && !name)
        return true;

    struct span file = transfer_decode(part->transfer, part->body, text);

    if (file.len > 0)
        add_file(&gathering->files, file);
    if (part->kind == MIME_OTHER)
        search_file_for_links(file, span_is(part->type, "image/svg+xml") ? ".svg" : name,
                              &gathering->file_budget, &sink);
    return true;
}

static void add_host(struct distinct *hosts, struct span name)
{
    g_autofree char *host = host_canonical(name);

    distinct_add(hosts, host);
}

static void add_address_hosts(struct distinct *hosts, struct span value)
{
    struct span address;

    while (address_next(&value, &address))
        add_host(hosts, address_domain(address));
}

/* The tag d= (RFC 6376 3.5). The signature is not verified. */
static void add_signer(struct distinct *hosts, struct span value)
{
    while (value.len > 0) {
        struct span tag = span_take(&value, span_index(value, ';'));

        if (span_is(span_trim(span_take(&tag, span_index(tag, '='))), "d"))
            add_host(hosts, span_trim(span_after(tag, 1)));
        span_take(&value, 1);
    }
}

static void read_header_hosts(struct span mail, struct links *links)
{
    struct distinct from = distinct_new(LINKS_MAX_HOSTS);
    struct distinct reply_to = distinct_new(LINKS_MAX_HOSTS);
    struct distinct dkim = distinct_new(LINKS_MAX_HOSTS);
    struct span header = header_within_limit(mail);
    struct field field;

    if (header.len < mail.len)
        links->limits |= LINKS_LIMIT_HEADER;
    while (header_next(&header, &field))
        if (span_is(field.name, "From"))
            add_address_hosts(&from, field.value);
        else if (span_is(field.name, "Reply-To"))
            add_address_hosts(&reply_to, field.value);
        else if (span_is(field.name, "DKIM-Signature"))
            add_signer(&dkim, field.value);
    if (from.overflowed || reply_to.overflowed || dkim.overflowed)
        links->limits |= LINKS_LIMIT_HOSTS;
    links->from_hosts = distinct_finish(&from);
    links->reply_to_hosts = distinct_finish(&reply_to);
    links->dkim_hosts = distinct_finish(&dkim);
}

static void *find_version(G_GNUC_UNUSED void *unused)
{
    g_autofree char *suffixes = host_suffix_list();
    uint64_t version =
        fingerprint(span_of(suffixes)) + data_table(DATA_REDIRECTORS)->fingerprint + READER_VERSION;

    /* Three bytes in each stored record are enough to tell versions apart. */
    return GUINT_TO_POINTER(version % (1 << 20) + 1);
}

uint64_t links_version(void)
{
    static GOnce version = G_ONCE_INIT;

    return GPOINTER_TO_UINT(g_once(&version, find_version, NULL));
}

bool links_preload(GError **error)
{
    links_version();
    charset_preload();
    return pdf_library_load(error);
}

struct links *links_read(struct span mail)
{
    struct gathering gathering = { distinct_new(LINKS_MAX_URLS), distinct_new(LINKS_MAX_HOSTS),
                                   distinct_new(LINKS_MAX_DOMAINS),
                                   distinct_new(LINKS_MAX_ADDRESSES),
                                   .files = distinct_new(MIME_MAX_PARTS) };
    struct links *links = g_new0(struct links, 1);
    struct mime_budget budget = { 0 };

    mail = spam_report_original(mail);
    add_addresses(&gathering.addresses, header_find(header_within_limit(mail), "From"));
    add_addresses(&gathering.addresses, header_find(header_within_limit(mail), "Reply-To"));
    mime_walk_all(mail, &budget, search_part, &gathering);
    links->limits = (gathering.urls.overflowed ? LINKS_LIMIT_URLS : 0) |
                    (gathering.hosts.overflowed ? LINKS_LIMIT_HOSTS : 0) |
                    (gathering.domains.overflowed ? LINKS_LIMIT_DOMAINS : 0) |
                    (gathering.url_cut ? LINKS_LIMIT_URL_BYTES : 0) |
                    (budget.too_deep ? LINKS_LIMIT_NESTING : 0) |
                    (budget.too_many ? LINKS_LIMIT_PARTS : 0) |
                    (gathering.file_budget.exceeded ? LINKS_LIMIT_ATTACHMENTS : 0);
    links->version = links_version();
    links->addresses = distinct_finish(&gathering.addresses);
    links->files = distinct_finish(&gathering.files);
    links->urls = distinct_finish(&gathering.urls);
    links->hosts = distinct_finish(&gathering.hosts);
    links->domains = distinct_finish(&gathering.domains);
    read_header_hosts(mail, links);
    return links;
}

void links_free(struct links *links)
{
    if (!links)
        return;
    g_strfreev(links->urls);
    g_strfreev(links->hosts);
    g_strfreev(links->domains);
    g_strfreev(links->from_hosts);
    g_strfreev(links->reply_to_hosts);
    g_strfreev(links->dkim_hosts);
    g_strfreev(links->addresses);
    g_strfreev(links->files);
    g_free(links);
}

void pack_links(GString *out, const struct links *links)
{
    char **lists[] = { links->urls,       links->hosts,          links->domains,
                       links->from_hosts, links->reply_to_hosts, links->dkim_hosts };

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        pack_texts(out, (const char *const *)lists[i]);
    pack_uint(out, links->limits);
    pack_uint(out, links->version);
    pack_texts(out, (const char *const *)links->addresses);
    pack_texts(out, (const char *const *)links->files);
}

struct links *unpack_links(struct unpack *in)
{
    struct links *links = g_new(struct links, 1);

    links->urls = unpack_texts(in);
    links->hosts = unpack_texts(in);
    links->domains = unpack_texts(in);
    links->from_hosts = unpack_texts(in);
    links->reply_to_hosts = unpack_texts(in);
    links->dkim_hosts = unpack_texts(in);
    links->limits = (unsigned)unpack_uint(in);
    links->version = unpack_uint(in);
    links->addresses = unpack_texts(in);
    links->files = unpack_texts(in);
    return links;
}
