/* item_file.c - picks the reader by the file's first lines. */
#include "lab/import.h"

#include "fileq/list_file.h"

bool item_file_read(const char *path, label_entry_fn *visit, void *context, GError **error)
{
    const char *name = g_str_equal(path, "-") ? "standard input" : path;
    g_autoptr(GString) text = label_file_text(path, error);
    g_autofree char *problem = NULL;

    if (!text)
        return false;

    g_autoptr(GPtrArray) items = list_text_items(span_of_string(text), &problem);
    if (!items)
        return label_text_read(span_of_string(text), name, LABELS_BY_ITEM, visit, context, error);
    if (problem)
        return fail_usage(error, "nothing is stored, since a line would be lost: %s%s", name,
                          problem);
    for (guint i = 0; i < items->len; i++) {
        if (!visit(&(struct label_entry){ .mail = items->pdata[i] }, context, error)) {
            g_prefix_error(error, "%s: ", name);
            return false;
        }
    }
    return true;
}
