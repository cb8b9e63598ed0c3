/* layout.h - how a list's file is written: the kinds of line, and the columns that its first
 * lines show. */
#ifndef FILEQ_LAYOUT_H
#define FILEQ_LAYOUT_H

#include "fileq/entry.h"

enum {
    LIST_LINE_MAX_BYTES = 1 << 16 /* also of a row whose quoted cell goes on over several lines */
};

/* Takes a line, with any of the three line ends, off *rest, and returns it trimmed. A NUL must
 * follow *rest. */
struct span line_take(struct span *rest);

bool line_is_comment(const struct entry_reader *reader, struct span line);

/* rbldnsd's, such as "$TTL 300" or ":127.0.0.2:Listed". */
bool line_is_directive(struct span line);

/* Whether it maps names to an address that leads nowhere, as "0.0.0.0 ads.example" does. */
bool line_is_of_hosts_file(struct span line);

/* Reads the entry that a line or a cell starts with, or the names of a hosts file's line. A !
 * before the entry, or Postfix's OK after it, makes it an exception. */
enum entry_kind line_read(const struct entry_reader *reader, struct span line);

/* Whether its second word or cell is an action that blocks nothing, such as OK. */
bool line_lets_pass(struct span line);

/* Whether such an action stands indented on the next line, as Postfix allows. *line is the first
 * line of text, and then grows to hold both. */
bool line_passes_below(struct span text, struct span *line);

enum syntax {
    SYNTAX_PLAIN, /* or a table */
    SYNTAX_RBLDNSD,
    SYNTAX_HOSTS,
    SYNTAX_SETTINGS, /* a resolver's */
    SYNTAX_ADBLOCK,
    SYNTAX_ZONE,
};

struct layout {
    enum syntax syntax;
    char separator;      /* of a table, or 0 for an entry at the start of each line */
    unsigned columns[2]; /* from 0: the first and the last of a range, or twice the same */
    bool may_be_whole;   /* nothing tells its rows from URLs that all hold the separator */
};

/* By its first lines. */
enum syntax syntax_find(struct span text);

/* Fails if the column is not there, or if several could be meant. */
bool layout_find(const struct partial_product *product, struct span text, struct layout *layout,
                 GError **error);

/* Whether a column or a member of this name holds entries, if the settings name none. */
bool layout_name_suits(const struct partial_product *product, const char *name);

#endif
