/* file_product.c - reads the settings of a list in a file. */
#include "conf/parts.h"

void file_product_read(struct section *section, G_GNUC_UNUSED const settings_t *settings,
                       struct partial_product *partial, GPtrArray *shape)
{
    struct file_product *file = section_new0(section, struct file_product);
    const char *const *columns = section_texts(section, "column");
    guint count = columns ? g_strv_length((char **)columns) : 0;

    section_require(section, "path");
    file->path = section_path(section, "path");
    file->is_rbldnsd = section_bool(section, "rbldnsd", false);
    file->subdomains = section_bool(section, "subdomains", false);
    file->from_urls = section_bool(section, "from_urls", false);
    if (file->from_urls && partial->input != INPUT_DOMAIN && partial->input != INPUT_HOST)
        section_error(section, "from_urls", "from_urls is for the inputs domain and host");
    if (file->from_urls)
        shape_add(shape, "from_urls", "true");
    if (count > (partial->input == INPUT_IP ? 2 : 1))
        section_error(section, "column",
                      "column names one column, or for IPs the first and the last of a range");
    for (guint i = 0; i < MIN(count, G_N_ELEMENTS(file->columns)); i++) {
        if (g_regex_match_simple("^(-?0*|-[0-9]+)$", columns[i], G_REGEX_RAW, 0))
            section_error(section, "column", "a column is a name, or a number from 1");
        file->columns[i] = columns[i];
        shape_add(shape, "column", "%s", columns[i]);
    }
    if (partial->url_forms->len > 0 && partial->hash == HASH_NONE)
        section_error(section, "url_forms", "for a file, url_forms needs a hash");
    partial->file = file;

    shape_add(shape, "path", "%s", section_text(section, "path", ""));
    shape_add_bool(shape, "subdomains", file->subdomains);
}
