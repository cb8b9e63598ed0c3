/* provenance.c - what made a report, told without a trace of the products that it does not show. */
#include "report/provenance.h"

#include "config.h"

const char *provenance_version(void)
{
    return PACKAGE_VERSION;
}

const char *provenance_note(const scope_t *scope)
{
    return !scope->by_name ? scope->settings->note : NULL;
}

static void digest_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

char *provenance_settings_digest(const scope_t *scope)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    for (guint i = 0; i < scope->run->shape->len; i++)
        digest_text(sum, scope->run->shape->pdata[i]);
    for (guint i = 0; i < scope->products->len; i++) {
        const struct scope_product *product = scope->products->pdata[i];

        digest_text(sum, product->settings ? product->settings->digest : product->name);
    }
    return g_strdup(g_checksum_get_string(sum));
}
