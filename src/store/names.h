/* names.h - the numbers, from 1, by which the store knows feeds and products. */
#ifndef STORE_NAMES_H
#define STORE_NAMES_H

#include "base/clock.h"
#include "store/store.h"

#include <stdint.h>

enum name_kind {
    NAME_FEED,
    NAME_PRODUCT
};

/* A product's number is the three digits that end the id in its Received header. */
enum {
    MAX_FEEDS = 65535,
    MAX_PRODUCTS = 999
};

/* By today's name or an earlier one. 0 if the store does not know it. */
uint16_t name_find(txn_t *txn, enum name_kind kind, const char *name);

/* Finds or adds it. Past the limit the transaction fails. */
uint16_t name_register(txn_t *txn, enum name_kind kind, const char *name);

/* Borrowed from the transaction. */
const char *name_of(txn_t *txn, enum name_kind kind, uint16_t number);

/* Its earlier names still find it. */
void name_change(txn_t *txn, enum name_kind kind, uint16_t number, const char *name);

/* Every name that the bearer of this one has had, oldest first. Free them with g_strfreev. */
char **name_history(txn_t *txn, enum name_kind kind, const char *name);

/* When a feed or a product was last renamed; 0 for never. */
usec_t names_last_changed(txn_t *txn);

/* The highest number in use. */
uint16_t name_count(txn_t *txn, enum name_kind kind);

/* Like name_find, but 0 comes with a usage error that suggests a name. */
uint16_t name_choose(txn_t *txn, enum name_kind kind, const char *name, GError **error);

#endif
