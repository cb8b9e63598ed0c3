/* additions.h - what in a header the receiving side may have added: any field that is neither
 * standard nor signed, and the tags at the start of the subject.
 *
 * Each has a key, by which it is counted over a feed's mail and then dropped: a field's name in
 * lower case, or "Subject: " and a tag's letters. So [SPAM 7.3] and ***Spam(12)*** are one tag. */
#ifndef MAIL_COPY_ADDITIONS_H
#define MAIL_COPY_ADDITIONS_H

#include "base/span.h"

#define SUBJECT_TAG "Subject:"

enum {
    SUSPECTS_MAX = 100, /* of one mail */
    SUBJECT_TAGS_MAX = 4,
    SUBJECT_TAGS_BYTES = 4096, /* of a subject in encoded words, that are searched for tags */
};

/* The names that a DKIM signature covers, for is_signed. The caller frees the set. */
GHashTable *signed_names(struct span header);
bool is_signed(GHashTable *names, struct span name);

/* Takes a tag, with the blanks after it, off the front of a subject, and returns its key, which
 * the caller frees. NULL if there is none, or it only marks a reply. */
char *subject_take_tag(struct span *subject);

/* The set of the keys in a header. The caller frees it. */
GHashTable *suspects_in(struct span header);

#endif
