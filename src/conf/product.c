/* product.c - the settings that every product has, and its preset. */
#include "conf/parts.h"

#include "base/text.h"
#include "conf/partial_product.h"
#include "conf/presets.h"

static const char *const type_words[] = { "smtp", "spamd", "rspamd", "milter", "command",
                                          "dns",  "http",  "file",   NULL };

static const char *apply_preset(struct section *section)
{
    const char *typed = section_text(section, "preset", NULL);

    if (!typed)
        return NULL;
    g_auto(GStrv) names = preset_names();
    int index = words_find((const char *const *)names, typed);
    if (index < 0) {
        const char *nearest = words_nearest((const char *const *)names, typed);

        if (nearest)
            section_error(section, "preset", "unknown preset \"%s\"; did you mean \"%s\"?", typed,
                          nearest);
        else
            section_error(section, "preset", "no presets are installed");
        return NULL;
    }
    g_autofree char *path = preset_path(names[index]);
    section_inherit(section, path);
    return section_keep(section, g_strdup(names[index]), g_free);
}

static enum track_kind track_of(struct section *section, const char *type)
{
    if (g_str_equal(type, "http"))
        return g_ascii_strcasecmp(section_text(section, "input", ""), "mail") == 0 ? TRACK_FULL
                                                                                   : TRACK_PARTIAL;
    return words_find(transport_words, type) >= 0 ? TRACK_FULL : TRACK_PARTIAL;
}

static struct product *read_undated(struct section *section, const settings_t *settings)
{
    struct product *product = section_new0(section, struct product);

    product->name = section_name(section, "name");
    product->preset = apply_preset(section);
    product->description = section_text(section, "description", NULL);
    product->contact = section_text(section, "contact", NULL);
    product->changes = section_texts(section, "changes");
    product->is_public = section_bool(section, "public", false);
    product->hosted = section_bool(section, "hosted", false);
    product->concurrency = section_int(section, "concurrency", 0, 1, 4096);
    product->timeout = section_duration(section, "timeout", 0);
    if (section_has(section, "timeout") && product->timeout == 0)
        section_error(section, "timeout", "must be more than 0");
    product->digest = section_digest(section);
    product->rules = section_fingerprint(section, judging_keys);
    product->shape = shape_new(section);

    int type = section_choice(section, "type", type_words, -1);
    if (!section_require(section, "type") || type < 0) {
        section_excuse_unknown(section);
        return product;
    }
    product->type = type_words[type];
    product->track = track_of(section, product->type);
    shape_add(product->shape, "type", "%s", product->type);
    if (product->track == TRACK_FULL)
        product->full = full_product_read(section, settings, product);
    else
        product->partial = partial_product_read(section, settings, product);
    return product;
}

const struct product *product_read(struct section *section, const settings_t *settings)
{
    /* A dated condition may take what it lacks from the preset. */
    apply_preset(section);
    return dated_product_read(section, settings, read_undated);
}
