/* boilerplate.h - passages that unrelated mails share, such as a banner, a footer or a disclaimer.
 *
 * Copies of one text differ in a word here and there. Unrelated mails each have a text of their
 * own, all in one piece, beside what they share. That is all it goes by, so it knows no language.
 */
#ifndef STORE_MAIL_BOILERPLATE_H
#define STORE_MAIL_BOILERPLATE_H

#include "store/mail/sketch.h"
#include "store/store.h"

enum {
    PASSAGES_PER_MAIL = 16
};

/* What a mail says beside the known passages that it holds. */
enum own_text {
    OWN_NOTHING,
    OWN_LITTLE,
    OWN_NOTE, /* little, but ahead of the rest, as above a disclaimer */
    OWN_TEXT,
};

struct sighting {
    uint32_t passages[PASSAGES_PER_MAIL];
    unsigned count;
    enum own_text own;
};

/* Takes the known passages out of a mail that has a text of its own. From any other it takes only
 * those that usually come with one, since the rest may be what a campaign says. */
struct sighting boilerplate_strip(txn_t *txn, struct sketch *sketch);

/* Notes how those passages were used, once it is known whether the mail began a campaign. */
void boilerplate_count(txn_t *txn, const struct sighting *sighting, bool began_campaign);

/* If the mail has a text of its own beside what it shares with the other, what it shares becomes
 * known. Returns whether anything did. */
bool boilerplate_learn(txn_t *txn, const struct sketch *sketch, const struct sketch *other);

#endif
