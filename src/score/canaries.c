/* canaries.c - one group of keys for each product, under a digest of its name and settings. */
#include "score/canaries.h"

#include <inttypes.h>

#define FILE_NAME "canaries.ini"

static char *group_of(const struct product *product)
{
    GString *all = g_string_new(NULL);

    g_string_printf(all, "%s %" PRIu64, product->name, product->fingerprint);
    for (guint i = 0; i < product->shape->len; i++)
        g_string_append_printf(all, "\n%s", (const char *)product->shape->pdata[i]);

    g_autofree char *text = g_string_free(all, false);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

bool canaries_put(const settings_t *settings, const struct product *product,
                  const struct canaries *canaries, GError **error)
{
    g_autofree char *path = g_build_filename(settings->folder, FILE_NAME, NULL);
    g_autofree char *group = group_of(product);
    g_autoptr(GKeyFile) file = g_key_file_new();

    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    g_key_file_set_string(file, group, "product", product->name);
    g_key_file_set_int64(file, group, "checked", canaries->checked);
    g_key_file_set_uint64(file, group, "answered", canaries->answered);
    g_key_file_set_string_list(file, group, "listed", (const char *const *)canaries->listed,
                               g_strv_length(canaries->listed));
    return g_key_file_save_to_file(file, path, error);
}

bool canaries_get(const settings_t *settings, const struct product *product,
                  struct canaries *canaries)
{
    g_autofree char *path = g_build_filename(settings->folder, FILE_NAME, NULL);
    g_autofree char *group = group_of(product);
    g_autoptr(GKeyFile) file = g_key_file_new();

    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    *canaries = (struct canaries){
        .checked = g_key_file_get_int64(file, group, "checked", NULL),
        .answered = (unsigned)g_key_file_get_uint64(file, group, "answered", NULL),
        .listed = g_key_file_get_string_list(file, group, "listed", NULL, NULL),
    };
    return canaries->listed != NULL;
}
