/* given_product.c - the settings of a full product that is sent nothing. */
#include "conf/parts.h"

void recorded_read(struct section *section, const struct product *product,
                   struct full_product *full)
{
    full->given.appended_by = section_texts(section, "appended_by");
    full->given.by_folder = section_bool(section, "folder", false);
    if (full->given.by_folder)
        shape_add(product->shape, "folder", "true");

    bool reads_marks = section_has(section, "spam_if") || section_has(section, "threshold");
    if (full->given.by_folder && reads_marks)
        section_error(section, "folder",
                      "the verdict is either the folder or a mark; make that two products");
    else if (!full->given.by_folder && !reads_marks)
        section_error(section, NULL, "needs a preset, spam_if, a threshold or folder = true");
}

void predictions_read(struct section *section, struct full_product *full)
{
    static const char *const mark_keys[] = { "spam_if", "scanned_if", "score_from", "rules_from",
                                             NULL };

    section_require(section, "path");
    full->given.path = section_path(section, "path");
    full->given.product = section_text(section, "product", NULL);
    full->given.score_column = section_text(section, "score_column", NULL);
    full->given.verdict_column = section_text(section, "verdict_column", NULL);
    for (const char *const *key = mark_keys; *key; key++)
        if (section_has_own(section, *key))
            section_error(section, *key,
                          "has no use here; score_column and verdict_column name the columns");
}
