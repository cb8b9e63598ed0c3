/* identity.c - the keys title, link, logo and awards of the "lab" group. */
#include "conf/identity.h"

#include "conf/reader.h"

#include <sys/stat.h>

#define LARGEST_LOGO (256 << 10)

static const char *picture_type(const char *path)
{
    static const char *const types[][2] = {
        { ".svg", "image/svg+xml" }, { ".png", "image/png" },   { ".jpg", "image/jpeg" },
        { ".jpeg", "image/jpeg" },   { ".webp", "image/webp" },
    };
    const char *ending = strrchr(path, '.');

    for (size_t i = 0; ending && i < G_N_ELEMENTS(types); i++)
        if (g_ascii_strcasecmp(ending, types[i][0]) == 0)
            return types[i][1];
    return NULL;
}

static bool is_web_address(const char *text)
{
    const char *scheme = g_uri_peek_scheme(text);

    return scheme && (g_str_equal(scheme, "https") || g_str_equal(scheme, "http"));
}

const struct identity *identity_read(struct section *lab)
{
    struct identity *identity = section_new0(lab, struct identity);

    identity->title = section_has(lab, "title") ? section_name(lab, "title") : NULL;
    identity->link = section_text(lab, "link", NULL);
    if (identity->link && !is_web_address(identity->link))
        section_error(lab, "link", "must begin with https:// or http://");
    identity->logo = section_path(lab, "logo");
    if (identity->logo && !picture_type(identity->logo))
        section_error(lab, "logo", "must be a file that ends in .svg, .png, .jpg or .webp");
    identity->awards =
        section_keep(lab, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     (GDestroyNotify)g_hash_table_unref);
    for (struct section *const *each = section_groups(lab, "awards"); *each; each++)
        if (!g_hash_table_insert(identity->awards, g_ascii_strdown(section_name(*each, "name"), -1),
                                 (char *)section_name(*each, "title")))
            section_error(*each, "name", "this award has a title already");
    return identity;
}

char *identity_logo(const struct identity *identity, GError **error)
{
    g_autofree char *bytes = NULL;
    struct stat file;
    gsize len;

    if (!identity->logo)
        return NULL;
    if (stat(identity->logo, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > LARGEST_LOGO ||
        !g_file_get_contents(identity->logo, &bytes, &len, NULL)) {
        fail_usage(error, "lab.logo: %s is not a readable file of at most %d KB", identity->logo,
                   LARGEST_LOGO >> 10);
        return NULL;
    }
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes, len);
    return g_strconcat("data:", picture_type(identity->logo), ";base64,", encoded, NULL);
}

const char *identity_award(const struct identity *identity, const char *name, const char *fallback)
{
    g_autofree char *key = g_ascii_strdown(name, -1);
    const char *title = g_hash_table_lookup(identity->awards, key);

    return title ? title : fallback;
}
