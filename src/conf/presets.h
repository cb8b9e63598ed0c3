/* presets.h - files of ready-made product settings. The caller frees the results. */
#ifndef CONF_PRESETS_H
#define CONF_PRESETS_H

/* In alphabetical order, and ended by NULL. */
char **preset_names(void);
char *preset_path(const char *name);

#endif
