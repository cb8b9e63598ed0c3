/* reader.h - typed values from a libconfig file, with errors that name file, line and key.
 *
 * Asking for a key is what makes it valid, so ask for every key, needed or not. A getter never
 * fails: it notes the first error and gives the fallback, and reader_finish reports that error or
 * an unknown key. Keys and chosen words ignore case. All results live as long as the reader. */
#ifndef CONF_READER_H
#define CONF_READER_H

#include "base/clock.h"
#include "base/ip.h"
#include "conf/pattern.h"

typedef struct reader reader_t;
struct section; /* a group in braces, or the whole file */

reader_t *reader_open(const char *path, GError **error);

/* All that it has read, with any included files, as the text of one file; the caller frees it. The
 * second reads such text as if it stood at path. */
char *reader_text(reader_t *reader);
reader_t *reader_of_text(const char *path, const char *text, GError **error);

struct section *reader_root(reader_t *reader);
bool reader_finish(reader_t *reader, GError **error);
void reader_free(reader_t *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reader_t, reader_free)

/* Frees object with the reader, and returns it. */
void *section_keep(struct section *section, void *object, GDestroyNotify destroy);
#define section_new0(section, type) ((type *)section_keep(section, g_new0(type, 1), g_free))

/* New, empty ones that go with the reader. The second ends with NULL; destroy may be NULL. */
GArray *section_array(struct section *section, guint element_size);
GPtrArray *section_list(struct section *section, GDestroyNotify destroy);

/* Notes an error at the key's line, or at the section's if key is NULL or absent. */
void section_error(struct section *section, const char *key, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Makes the key valid, and gives libconfig's value, own or inherited, or NULL. */
const struct config_setting_t *section_find(struct section *section, const char *key);

bool section_has(struct section *section, const char *key);
bool section_has_own(const struct section *section,
                     const char *key); /* not by a preset; does not make it valid */
bool section_require(struct section *section, const char *key); /* the same, and notes an error */

/* For when a missing or wrong key leaves open which others belong here. */
void section_excuse_unknown(struct section *section);

/* Keys that the section lacks are from now on taken from the top level of another file. */
void section_inherit(struct section *section, const char *path);

/* SHA-256, in hex, of keys and values, inherited ones too; layout and comments do not count. */
const char *section_digest(struct section *section);
const char *section_digest_without(struct section *section, const char *key);

/* Makes the section take the keys that it lacks from another, with all that this one inherits. */
void section_lay_over(struct section *section, struct section *base);

/* Notes an error for each key of its own that is not in the list. */
void section_allow_only(struct section *section, const char *const *keys, const char *why);

/* "spamlab.conf:12". The caller frees it. */
char *section_place(const struct section *section);

/* Adds a line "OWNER: key = value" for each key that is set, inherited ones too. A value that may
 * hold a secret is given as a digest. */
void section_list_facts(const struct section *section, const char *owner, GPtrArray *facts);

/* Differs if the value of any of these keys does. */
uint64_t section_fingerprint(const struct section *section, const char *const *keys);

/* Never NULL: an absent group is an empty one, and an absent list has no entries. A single group
 * counts as a list of one. The list ends with NULL. */
struct section *section_group(struct section *section, const char *key);
struct section *const *section_groups(struct section *section, const char *key);

/* The value's own type, for a key that takes several. */
enum value_type {
    VALUE_ABSENT,
    VALUE_TEXT,
    VALUE_NUMBER,
    VALUE_BOOL,
    VALUE_GROUP,
    VALUE_LIST
};
enum value_type section_type(struct section *section, const char *key);

const char *section_text(struct section *section, const char *key, const char *fallback);
bool section_bool(struct section *section, const char *key, bool fallback);
int64_t section_int(struct section *section, const char *key, int64_t fallback, int64_t least,
                    int64_t most);
double section_number(struct section *section, const char *key, double fallback, double least,
                      double most);

/* Ends with NULL, and is NULL if the key is absent. One value alone counts as a list, and a whole
 * number as its digits. */
const char *const *section_texts(struct section *section, const char *key);

/* Of unsigned, and never NULL. what names one of them in a message. */
GArray *section_numbers(struct section *section, const char *key, const char *what, unsigned least,
                        unsigned most);

/* The index in words, which ends with NULL. */
int section_choice(struct section *section, const char *key, const char *const *words,
                   int fallback);

/* A required name of a feed, product or period; "" after an error. */
const char *section_name(struct section *section, const char *key);

/* Relative to the file's folder; NULL if absent. */
const char *section_path(struct section *section, const char *key);

usec_t section_duration(struct section *section, const char *key, usec_t fallback);

/* A date or a time. day_length is added to a date alone. */
usec_t section_moment(struct section *section, const char *key, usec_t day_length, usec_t fallback);

/* Bytes, or "512KB", "64MB", "1GB", counted in 1,024s. */
size_t section_size(struct section *section, const char *key, size_t fallback, size_t most);

/* A number a second, or "4/m", "500/d", "1/2s"; gives the time for each, or 0 if absent. */
usec_t section_rate(struct section *section, const char *key);

/* A set of categories; 0 if absent. */
unsigned section_categories(struct section *section, const char *key);

/* NULL, or an address of version 0, if absent. */
const struct pattern *section_pattern(struct section *section, const char *key);
struct ip section_ip(struct section *section, const char *key);
GArray *section_nets(struct section *section, const char *key); /* of struct ip_net */
GArray *section_endpoints(struct section *section, const char *key, uint16_t default_port);

#endif
