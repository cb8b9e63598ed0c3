/* data.c - the built-in tables, and the folder of the other data. */
#include "base/data.h"

#include "base/fingerprints.h"
#include "config.h"

#include <glib.h>

/* Defines a string with the text of a file, which is named from data/tables. */
#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ": .incbin \"" TABLES_FOLDER      \
            "/" file "\"\n.byte 0\n.popsection")

extern const char canaries_text[], entities_text[], folders_text[], providers_text[],
    redirectors_text[], refusals_text[], shared_text[];

EMBED(canaries_text, "canaries");
EMBED(entities_text, "entities");
EMBED(folders_text, "folders");
EMBED(providers_text, "providers");
EMBED(redirectors_text, "redirectors");
EMBED(refusals_text, "refusals");
EMBED(shared_text, "shared");
EMBED(page_style, "../web/page.css");
EMBED(site_style, "../web/site.css");

static const struct file {
    const char *text;
    unsigned least_cells;
} files[DATA_TABLE_COUNT] = {
    [DATA_ENTITIES] = { entities_text, 2 },   [DATA_FOLDERS] = { folders_text, 2 },
    [DATA_PROVIDERS] = { providers_text, 1 }, [DATA_REDIRECTORS] = { redirectors_text, 3 },
    [DATA_REFUSALS] = { refusals_text, 3 },   [DATA_CANARIES] = { canaries_text, 1 },
    [DATA_SHARED] = { shared_text, 2 },
};

static void *table_split(void *data)
{
    const struct file *file = data;
    g_auto(GStrv) lines = g_strsplit(file->text, "\n", -1);
    struct data_table *table = g_new0(struct data_table, 1);

    table->rows = g_new(char **, g_strv_length(lines));
    for (char **line = lines; *line; line++) {
        char ***row = &table->rows[table->count];

        if (!*g_strstrip(*line) || **line == '#')
            continue;
        if (!g_shell_parse_argv(*line, NULL, row, NULL) || g_strv_length(*row) < file->least_cells)
            g_error("a row in data/tables needs %u cells: %s", file->least_cells, *line);
        table->fingerprint = table->fingerprint * 31 + fingerprint(span_of(*line));
        table->count++;
    }
    return table;
}

const struct data_table *data_table(enum data_table_name name)
{
    static GOnce tables[DATA_TABLE_COUNT];

    return g_once(&tables[name], table_split, (void *)&files[name]);
}

char *data_folder(const char *name)
{
    const char *chosen = g_getenv("SPAMLAB_DATA");
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *beside = g_path_get_dirname(program ? program : "/");
    g_autofree char *uninstalled = g_build_filename(beside, "uninstalled-data", NULL);

    if (!chosen)
        chosen = g_file_test(uninstalled, G_FILE_TEST_IS_DIR) ? uninstalled : PKGDATADIR;
    return g_build_filename(chosen, name, NULL);
}
