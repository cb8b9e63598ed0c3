/* datadir.h - where the method files and presets are. */
#ifndef BASE_DATADIR_H
#define BASE_DATADIR_H

/* The folder "rules" or "presets" under $SPAMLAB_DATA, else in the source tree of a program that
 * is not installed, else in the installed data. The caller frees the result. */
char *data_folder(const char *name);

#endif
