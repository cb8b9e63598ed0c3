/* mail_set.h - sets of mail, as one bit for each id, in words that can be combined at once. */
#ifndef SCORE_MAIL_SET_H
#define SCORE_MAIL_SET_H

#include "score/scope.h"

static inline size_t mail_set_words(const scope_t *scope)
{
    return scope->last / 64 + 1;
}

/* Empty. The caller frees it with g_free. */
static inline uint64_t *mail_set_new(const scope_t *scope)
{
    return g_new0(uint64_t, mail_set_words(scope));
}

static inline void mail_set_put(uint64_t *set, mail_id mail, bool member)
{
    set[mail / 64] |= (uint64_t)member << mail % 64;
}

static inline void mail_set_drop(uint64_t *set, mail_id mail)
{
    set[mail / 64] &= ~(UINT64_C(1) << mail % 64);
}

static inline bool mail_set_has(const uint64_t *set, mail_id mail)
{
    return set[mail / 64] >> mail % 64 & 1;
}

static inline void mail_set_join(const scope_t *scope, uint64_t *set, const uint64_t *more)
{
    for (size_t w = 0; w < mail_set_words(scope); w++)
        set[w] |= more[w];
}

static inline uint64_t mails_in(uint64_t word)
{
    return (uint64_t)__builtin_popcountll(word);
}

/* Takes the lowest mail out of word, which is not empty and is at that index of its set. */
static inline mail_id mail_take(uint64_t *word, size_t index)
{
    mail_id mail = (mail_id)(index * 64) + (mail_id)__builtin_ctzll(*word);

    *word &= *word - 1;
    return mail;
}

#endif
