/* presets.c - read from their files, and not checked as a product's settings are. */
#include "lab/presets.h"

#include "base/error.h"
#include "base/text.h"
#include "conf/presets.h"
#include "conf/reader.h"

static bool is_installed(char **names, GError **error)
{
    return *names || fail(error, "found no presets; is spamlab installed whole?");
}

static bool list_preset(listing_t *listing, const char *name, GError **error)
{
    g_autofree char *path = preset_path(name);
    g_autoptr(reader_t) reader = reader_open(path, error);

    if (!reader)
        return false;

    struct section *root = reader_root(reader);
    const char *key_env = section_text(root, "key_env", NULL);

    listing_text(listing, name);
    listing_text(listing, section_text(root, "type", ""));
    listing_text(listing, section_text(root, "input", "mail"));
    listing_text(listing, key_env);
    listing_say(listing, key_env ? "yes" : "");
    listing_text(listing, section_text(root, "description", ""));
    return true;
}

bool lab_presets(listing_t *listing, GError **error)
{
    static const struct listing_column columns[] = {
        { "name", .title = "PRESET" },
        { "type", .title = "TYPE" },
        { "input", .title = "INPUT" },
        { "key_env", .title = "KEY" },
        { "description", .title = "DESCRIPTION" },
        { 0 },
    };
    g_auto(GStrv) names = preset_names();

    listing_columns(listing, columns);
    for (char **name = names; *name; name++)
        if (!list_preset(listing, *name, error))
            return false;
    return is_installed(names, error);
}

char *lab_preset_text(const char *name, GError **error)
{
    g_auto(GStrv) names = preset_names();
    int index = words_find((const char *const *)names, name);
    g_autofree char *path = index >= 0 ? preset_path(names[index]) : NULL;
    char *text = NULL;

    if (path)
        g_file_get_contents(path, &text, NULL, error);
    else if (is_installed(names, error))
        fail_usage(error, "unknown preset \"%s\"; did you mean \"%s\"?", name,
                   words_nearest((const char *const *)names, name));
    return text;
}
