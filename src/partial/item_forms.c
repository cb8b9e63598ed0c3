/* item_forms.c - cuts, normalises and hashes as each product's settings say. */

#include "partial/items.h"

#include "apiq/http_client.h"
#include "conf/pattern.h"
#include "mail/address.h"
#include "mail/encoding.h"
#include "mail/links/url.h"
#include "mail/scan.h"

bool product_cuts_queries(const struct product *product)
{
    const struct partial_product *partial = product->partial;

    if (partial->input != INPUT_URL && partial->input != INPUT_HOST)
        return false;
    if (partial->url_queries != QUERIES_UNLESS_OUTSIDE)
        return partial->url_queries == QUERIES_NEVER;
    return partial->http && partial->hash == HASH_NONE &&
           (product->hosted || http_is_outside(partial->http));
}

struct item_sink item_sink_start(const struct product *product, item_fn *take, void *context)
{
    return (struct item_sink){ product->partial, product_cuts_queries(product), take, context };
}

bool product_takes_ip(const struct partial_product *product, const struct ip *ip)
{
    return (product->input == INPUT_IP || product->ip_hosts) &&
           (ip->version == 4 ? product->ipv4 : ip->version == 6 && product->ipv6);
}

static void give(const struct item_sink *sink, const char *text)
{
    enum item_hash hash = sink->product->hash;
    g_autofree char *digest = hash == HASH_NONE ? NULL : item_hash_of(hash, text);

    sink->take(digest ? digest : text, digest ? text : NULL, sink->context);
}

/* Filters ask about both blogspot.com and evil.blogspot.com, since lists hold the second. */
static void give_domains(const struct item_sink *sink, const char *host)
{
    struct holders holders = host_holders(host);

    if (holders.domain)
        give(sink, holders.domain);
    if (holders.tenant)
        give(sink, holders.tenant);
}

static bool redirects_inside(const struct url *url)
{
    g_auto(url_t) target = { 0 };

    return redirect_target(url, &target) && host_is_inner(target.host);
}

/* Also where a redirector spells the name with dashes, as in wiki-corp-local.translate.goog. */
static bool names_inner_host(const char *host)
{
    g_auto(url_t) target = { 0 };

    return host_is_inner(host) || (strchr(host, '-') && redirect_target_of_host(host, &target) &&
                                   host_is_inner(target.host));
}

void items_of_host(const struct item_sink *sink, const char *host)
{
    enum input input = sink->product->input;
    struct ip ip;

    if (input > INPUT_HOST || names_inner_host(host))
        return;

    bool is_address = ip_parse(host, &ip);
    if (is_address ? product_takes_ip(sink->product, &ip) : input == INPUT_HOST)
        give(sink, sink->cuts_queries ? host_public(host) : host);
    else if (input == INPUT_DOMAIN && !is_address)
        give_domains(sink, host);
}

/* Its scheme, host and port, without the first bytes of the host. */
static char *site_of(const struct url *url, ptrdiff_t dropped)
{
    const char *host = strstr(url->text, "//") + strlen("//"), *kept = host + dropped;

    return g_strdup_printf("%.*s%.*s/", (int)(host - url->text), url->text, (int)strcspn(kept, "/"),
                           kept);
}

/* What the product may see of a link, or NULL: of a redirector to an inner name, only its site. */
static char *shown_part(const struct item_sink *sink, const char *link)
{
    g_auto(url_t) url = { 0 };

    if (!url_parse(span_of(link), &url))
        return sink->cuts_queries ? NULL : g_strdup(link);
    if (names_inner_host(url.host))
        return NULL;
    if (sink->cuts_queries)
        return site_of(&url, host_public(url.host) - url.host);
    return redirects_inside(&url) ? site_of(&url, 0) : g_strdup(link);
}

static void give_form(const struct item_sink *sink, const struct url_form *form, const char *url)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct span part = { 0 };

    if (!pattern_match(form->match, span_of(url), &part) || part.len == 0)
        return;
    if (form->decode)
        unescape_append(text, part, '%');
    else
        span_append(text, part);
    give(sink, (form->lowercase ? g_string_ascii_down(text) : text)->str);
}

void items_of_url(const struct item_sink *sink, const char *url)
{
    const GArray *forms = sink->product->url_forms;
    g_autofree char *shown = sink->product->input == INPUT_URL ? shown_part(sink, url) : NULL;

    if (!shown)
        return;
    if (forms->len == 0)
        give(sink, shown);
    for (guint i = 0; i < forms->len; i++)
        give_form(sink, &g_array_index(forms, struct url_form, i), shown);
}

void items_of_address(const struct item_sink *sink, const char *address)
{
    g_autofree char *host = host_canonical(address_domain(span_of(address)));

    if (sink->product->input != INPUT_EMAIL || !host || host_is_inner(host))
        return;

    g_autofree char *text = sink->product->normalize ? address_normalized(span_of(address))
                                                     : g_ascii_strdown(address, -1);
    give(sink, text);
}

void items_of_file(const struct item_sink *sink, const char *digests)
{
    g_auto(GStrv) each = g_strsplit(digests, " ", -1);

    for (char **hex = each; sink->product->input == INPUT_ATTACHMENT && *hex; hex++) {
        g_autofree char *item = item_hash_from_hex(sink->product->hash, *hex);

        if (item)
            sink->take(item, NULL, sink->context);
    }
}
