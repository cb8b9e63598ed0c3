/* frame.c - what stands round a report's figures: title, warnings and method. */
#include "report/sections.h"

#include <gsl/gsl_version.h>

#include "conf/identity.h"
#include "config.h"
#include "mail/links/url.h"
#include "report/figure.h"
#include "report/formats.h"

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

page_t *section_opening(GString *out, const scope_t *scope, const struct report_options *options,
                        const char *title, const char *note)
{
    const struct identity *lab = scope->settings->identity;
    g_autofree char *logo = options->format == REPORT_HTML ? identity_logo(lab, NULL) : NULL;
    g_autoptr(GString) subtitle = g_string_new(scope->public_only ? "Public" : "Private");

    g_string_append(subtitle, options->summary ? " summary" : " report");
    if (lab->title != NULL)
        g_string_append_printf(subtitle, " by %s", lab->title);
    if (scope->period != NULL)
        g_string_append_printf(subtitle, " on the period %s", scope->period);
    if (!scope->run->live || !scope_is_for_outsiders(scope))
        g_string_append_printf(subtitle, " %s the run \"%s\"",
                               scope->period      ? "in"
                               : options->summary ? "of"
                                                  : "on",
                               scope->run->name);
    g_string_append_printf(subtitle, ", under rules %s: %s", scope->method->name,
                           figure_counted(scope->counts[STANDING_SCORED], scope_unit(scope)).str);
    if (scope->feed_name != NULL)
        g_string_append_printf(subtitle, " in the feed %s", scope->feed_name);
    if (scope->first_day != scope->last_day)
        g_string_append_printf(subtitle, " from %s to %s", figure_day(scope->earliest).str,
                               figure_day(scope->latest).str);
    else if (scope->counts[STANDING_SCORED] > 0)
        g_string_append_printf(subtitle, " of %s", figure_day(scope->earliest).str);
    if (scope->counts[STANDING_SCORED] > 0)
        g_string_append_printf(
            subtitle, ", %s of them legitimate",
            figure_count(scope->counts[STANDING_SCORED] - scope->categories[CATEGORY_SPAM]).str);
    g_string_append_c(subtitle, '.');

    page_t *page = report_page_begin(out, options);

    page_masthead(page, (struct masthead){ lab->title, logo, lab->link });
    page_title(page, title, subtitle->str);
    if (note != NULL)
        page_put(page, BLOCK_TEXT, "%s", note);
    return page;
}

void section_warnings(page_t *page, const scope_t *scope, const GPtrArray *warnings)
{
    g_autoptr(GPtrArray) joined = warnings_joined(warnings, scope);

    if (joined->len > 0)
        page_put(page, BLOCK_SECTION, "Warnings");
    for (guint i = 0; i < joined->len; i++)
        page_put(page, BLOCK_WARNING, "%s", ((const struct warning *)joined->pdata[i])->text);
}

char *left_out_describe(const scope_t *scope)
{
    GString *text = g_string_new(NULL);

    for (int s = STANDING_SCORED + 1; s < STANDING_COUNT; s++)
        causes_add(text, scope->counts[s], standing_text(s));
    causes_add(text, scope->untested, "not tested in this run");
    return g_string_free(text, FALSE);
}

void put_method_fact(struct grid *facts, const method_t *method)
{
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%s. ", method->name);
    if (method->unwanted_weight != MILLI)
        g_string_append_printf(text, "Unwanted mail weighs %g against other spam. ",
                               (double)method->unwanted_weight / MILLI);
    if (method->newsletters_are_ham)
        g_string_append(text, "Newsletters are ham.");
    else
        g_string_append_printf(
            text,
            "A newsletter weighs %g against ham, and at most %g %% of them count "
            "as blocked.",
            (double)method->newsletter_weight / MILLI, (double)method->newsletter_cap / MILLI);
    if (method->newsletters_per_subscription > 0)
        g_string_append_printf(text, " The first %u of each subscription are scored.",
                               method->newsletters_per_subscription);
    if (method->false_positives_per_sender > 0)
        g_string_append_printf(text, " At most %u false positives count for one sender.",
                               method->false_positives_per_sender);
    grid_fact(facts, "Rules", "%s", text->str);
}

static void put_mail(struct grid *facts, const scope_t *scope)
{
    g_autoptr(GString) scored = g_string_new(NULL);
    g_autoptr(GString) kinds = g_string_new(NULL);
    g_autofree char *left_out = left_out_describe(scope);

    if (scope->from != 0)
        grid_fact(facts, "From", "%s UTC", figure_time(scope->from).str);
    if (scope->to != 0)
        grid_fact(facts, "Before", "%s UTC", figure_time(scope->to).str);
    for (int c = 0; c < CATEGORY_COUNT; c++)
        causes_add(c > CATEGORY_SPAM ? kinds : scored, scope->categories[c], category_words[c]);
    if (kinds->len > 0)
        g_string_append_printf(scored, " (of which %s)", kinds->str);
    grid_fact(facts, scope->of_items ? "Scored items" : "Scored mail", "%s",
              scored->len > 0 ? scored->str : "none");
    grid_fact(facts, "Left out", "%s", *left_out ? left_out : "none");
    if (scope->feed_name != NULL)
        grid_fact(facts, "Feed", "%s", scope->feed_name);
    if (scope->rebuilt > 0)
        grid_fact(facts, "Rebuilt", "%s, from files that do not keep a mail's own bytes",
                  figure_counted(scope->rebuilt, "mail").str);
    if (scope->voted > 0)
        grid_fact(facts, "Labelled by vote", "%s, by a verdict that all filters shared",
                  figure_counted(scope->voted, "mail").str);
}

static void put_products(page_t *page, const scope_t *scope)
{
    struct grid *facts = grid_new(GRID_FACTS);

    for (guint i = 0; i < scope->products->len; i++) {
        const struct scope_product *product = scope->products->pdata[i];
        const struct product *settings = product->settings;
        g_autoptr(GString) text = g_string_new(NULL);

        if (settings == NULL) {
            grid_fact(facts, product->name, "no longer in the settings");
            continue;
        }
        if (settings->title != NULL)
            g_string_append_printf(text, "%s; ", settings->title);
        if (settings->vendor != NULL)
            g_string_append_printf(text, "by %s; ", settings->vendor);
        g_string_append(text, product->is_public ? "public" : "private");
        if (settings->track == TRACK_FULL)
            g_string_append(text, settings->hosted ? ", hosted" : ", local");
        if (settings->description != NULL)
            g_string_append_printf(text, "; %s", settings->description);
        if (settings->contact != NULL && !scope->public_only)
            g_string_append_printf(text, "; contact: %s", settings->contact);
        for (size_t c = 0; settings->changes != NULL && settings->changes[c] != NULL; c++)
            g_string_append_printf(text, "; declared change: %s", settings->changes[c]);
        grid_fact(facts, product->name, "%s", text->str);
    }
    page_section(page, BLOCK_SECTION, "Products", facts, NULL);
}

void section_method(page_t *page, const scope_t *scope, const struct report_options *options)
{
    struct grid *facts = grid_new(GRID_FACTS);
    g_autofree char *digest = provenance_settings_digest(scope);

    put_method_fact(facts, scope->method);
    put_mail(facts, scope);
    if (options->closing != NULL)
        grid_fact(facts, "Period", "%s", options->closing);
    if (!options->summary) {
        put_products(page, scope);
        grid_fact(facts, "Intervals",
                  "95 %%. Clopper-Pearson on the effective number of mails, which allows for "
                  "common causes; "
                  "for a weighted rate and the final score, those of its parts combined by MOVER.");
        if (scope->track == TRACK_PARTIAL) {
            g_autofree char *suffixes = host_suffix_list();

            grid_fact(facts, "Public Suffix List", "%s", suffixes);
        }
        grid_fact(facts, "Made by", "spamlab %s, with GSL %s", PACKAGE_VERSION, gsl_version);
        grid_fact(facts, "Rules digest", "%s", scope->method->digest);
        grid_fact(facts, "Settings digest", "%s", digest);
    }
    page_put(page, BLOCK_SECTION, "Method");
    page_grid(page, facts);
    page_put(page, BLOCK_NOTE, DISCLAIMER);
}
