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

/* Likewise. */
static inline uint64_t *mail_set_copy(const scope_t *scope, const uint64_t *set)
{
    return g_memdup2(set, mail_set_words(scope) * sizeof *set);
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

/* Visits the members by rising id: for (mail_id mail = 0; mail_set_next(scope, set, &mail);) */
static inline bool mail_set_next(const scope_t *scope, const uint64_t *set, mail_id *mail)
{
    for (uint64_t from = (uint64_t)*mail + 1; from <= scope->last; from = (from | 63) + 1) {
        uint64_t rest = set[from / 64] >> from % 64;

        if (rest != 0) {
            *mail = (mail_id)from + (mail_id)__builtin_ctzll(rest);
            return true;
        }
    }
    return false;
}

/* Keeps only what the other has too, and returns the set. */
static inline uint64_t *mail_set_keep(const scope_t *scope, uint64_t *set, const uint64_t *other)
{
    for (size_t w = 0; w < mail_set_words(scope); w++)
        set[w] &= other[w];
    return set;
}

/* A new set. */
static inline uint64_t *mail_set_both(const scope_t *scope, const uint64_t *a, const uint64_t *b)
{
    return mail_set_keep(scope, mail_set_copy(scope, a), b);
}

static inline void mail_set_subtract(const scope_t *scope, uint64_t *set, const uint64_t *other)
{
    for (size_t w = 0; w < mail_set_words(scope); w++)
        set[w] &= ~other[w];
}

/* A mask for one word of a set of scored mail. */
static inline uint64_t mails_of_side(const scope_t *scope, enum side side, size_t word)
{
    return side == SIDE_SPAM ? scope->spam[word] : ~scope->spam[word];
}

static inline uint64_t mails_in(uint64_t word)
{
    return (uint64_t)__builtin_popcountll(word);
}

static inline uint64_t mail_set_count_both(const scope_t *scope, const uint64_t *a,
                                           const uint64_t *b)
{
    uint64_t count = 0;

    for (size_t w = 0; w < mail_set_words(scope); w++)
        count += mails_in(a[w] & b[w]);
    return count;
}

static inline uint64_t mail_set_count(const scope_t *scope, const uint64_t *set)
{
    return mail_set_count_both(scope, set, set);
}

#endif
