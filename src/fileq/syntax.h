/* syntax.h - lists that are written for an ad blocker or a resolver, read as that program reads
 * them. Each function takes a trimmed line or statement that is no comment. */
#ifndef FILEQ_SYNTAX_H
#define FILEQ_SYNTAX_H

#include "fileq/entry.h"

/* In adblock.c: Adblock Plus, uBlock Origin and AdGuard. */

/* Whether the line can be nothing else, as "||ads.example^" and "news.example##.banner". */
bool adblock_is_filter(struct span line);

/* The filters that a $badfilter switches off. The caller frees the table. */
GHashTable *adblock_cancelled(struct span text);

enum entry_kind adblock_read(const struct entry_reader *reader, GHashTable *cancelled,
                             struct span line);

/* In resolvers.c: the settings of dnsmasq, Unbound and BIND, and response policy zones. */

bool setting_is_known(struct span line);
enum entry_kind setting_read(const struct entry_reader *reader, struct span statement);

/* What a zone's earlier lines have said. It starts as zeros. Names have no final dot. */
struct zone {
    char *origin, *apex;
};

bool zone_is_record(struct span line);
enum entry_kind zone_read(const struct entry_reader *reader, struct zone *zone,
                          struct span statement);
void zone_clear(struct zone *zone);

/* The statement of BIND that text starts with: its first line, and all that its brackets hold. */
struct span statement_at(struct span text);

#endif
