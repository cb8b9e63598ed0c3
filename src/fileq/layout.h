/* layout.h - how a list's file is written: the kinds of line, and the columns that its first
 * lines show. */
#ifndef FILEQ_LAYOUT_H
#define FILEQ_LAYOUT_H

#include "fileq/entry.h"

/* Takes a line, with any of the three line ends, off *rest, and returns it trimmed. A NUL must
 * follow *rest. */
struct span line_take(struct span *rest);

bool line_is_comment(const struct entry_reader *reader, struct span line);

/* rbldnsd's, such as "$TTL 300" or ":127.0.0.2:Listed". */
bool line_is_directive(struct span line);

/* Whether it maps names to an address that leads nowhere, as "0.0.0.0 ads.example" does. */
bool line_is_of_hosts_file(struct span line);

/* Reads the entry that a line or a cell starts with, or the names of a hosts file's line. A !
 * before it is passed over. */
enum entry_kind line_read(const struct entry_reader *reader, struct span line);

struct layout {
    bool is_rbldnsd;
    char separator;      /* of a table, or 0 for an entry at the start of each line */
    unsigned columns[2]; /* from 0: the first and the last of a range, or twice the same */
};

/* Fails if the column is not there, or if several could be meant. */
bool layout_find(const struct partial_product *product, struct span text, struct layout *layout,
                 GError **error);

/* Whether a column or a member of this name holds entries, if the settings name none. */
bool layout_name_suits(const struct partial_product *product, const char *name);

#endif
