/* parts.h - what the files of this folder share. */
#ifndef LAB_ADVICE_PARTS_H
#define LAB_ADVICE_PARTS_H

#include "lab/lab.h"
#include "score/advice/tuning.h"

/* Gives each rule the weight that the filter's own answers show, where they are still there.
 * Returns how many rules have one. */
unsigned rule_weights_read(rule_table_t *table);

/* The folder must be new or empty, and the dialect must name its files. Without settings to write,
 * result gets a warning. */
bool settings_folder_write(const tuning_t *tuning, const char *folder, document_t *result,
                           GError **error);

#endif
