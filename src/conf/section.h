/* section.h - what reader.c and values.c share. */
#ifndef CONF_SECTION_H
#define CONF_SECTION_H

#include "conf/reader.h"

#include <libconfig.h>

/* Makes the key valid, and gives its value, own or inherited, or NULL. */
const config_setting_t *section_find(struct section *section, const char *key);

/* The folder of the file that the reader opened. */
const char *section_folder(const struct section *section);

#endif
