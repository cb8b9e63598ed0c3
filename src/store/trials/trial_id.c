/* trial_id.c - the 20 digits are the run and the mail, enciphered with the lab's secret.
 *
 * A Feistel network over two halves of ten digits is a permutation, so ids never collide and need
 * no index. The product goes into every round, so one product's id says nothing of another's. */
#include "store/trials/journal.h"

#include "store/mail/branch.h"

#include <inttypes.h>

#define HALF UINT64_C(10000000000)

enum {
    ROUNDS = 10,
    HALF_DIGITS = 10,
    PRODUCT_DIGITS = 3
};

static uint64_t round_value(GChecksum *hash, const uint8_t *secret, uint16_t product, int round,
                            uint64_t half)
{
    uint64_t input = GUINT64_TO_BE((uint64_t)round << 56 | (uint64_t)product << 40 | half);
    uint64_t digest[4];
    gsize size = sizeof digest;

    g_checksum_reset(hash);
    g_checksum_update(hash, secret, ID_SECRET_SIZE);
    g_checksum_update(hash, (const guchar *)&input, sizeof input);
    g_checksum_get_digest(hash, (guint8 *)digest, &size);
    return GUINT64_FROM_BE(digest[0]) % HALF;
}

struct trial_id trial_id_make(const uint8_t secret[ID_SECRET_SIZE], struct trial trial)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    uint64_t halves[2] = { trial.run, trial.mail };
    struct trial_id id;

    for (int round = 0; round < ROUNDS; round++) {
        uint64_t step = round_value(hash, secret, trial.product, round, halves[(round + 1) % 2]);

        halves[round % 2] = (halves[round % 2] + step) % HALF;
    }
    g_snprintf(id.text, sizeof id.text, "%010" PRIu64 "%010" PRIu64 ".%03u", halves[0], halves[1],
               trial.product);
    return id;
}

static bool read_digits(const char **text, int count, uint64_t *number)
{
    for (*number = 0; count > 0 && g_ascii_isdigit(**text); count--)
        *number = *number * 10 + g_ascii_digit_value(*(*text)++);
    return count == 0;
}

bool trial_id_read(const uint8_t secret[ID_SECRET_SIZE], const char *text, struct trial *trial)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    uint64_t halves[2], product;

    if (!read_digits(&text, HALF_DIGITS, &halves[0]) ||
        !read_digits(&text, HALF_DIGITS, &halves[1]) || *text++ != '.' ||
        !read_digits(&text, PRODUCT_DIGITS, &product) || *text)
        return false;
    for (int round = ROUNDS - 1; round >= 0; round--) {
        uint64_t step = round_value(hash, secret, product, round, halves[(round + 1) % 2]);

        halves[round % 2] = (halves[round % 2] + HALF - step) % HALF;
    }
    *trial = (struct trial){ halves[0], product, halves[1] };
    return halves[0] <= UINT32_MAX && halves[1] <= UINT32_MAX;
}

static void secret_of_branch(txn_t *txn, uint32_t mark, uint8_t secret[ID_SECRET_SIZE])
{
    journal_secret(txn, secret);
    for (size_t i = 0; i < sizeof mark; i++)
        secret[i] ^= (uint8_t)(mark >> 8 * i);
}

struct trial_id trial_id_of(txn_t *txn, struct trial trial)
{
    uint8_t secret[ID_SECRET_SIZE];

    secret_of_branch(txn, branch_mark(txn, trial.mail), secret);
    return trial_id_make(secret, trial);
}

bool trial_find(txn_t *txn, const char *text, struct trial *trial)
{
    g_autoptr(GArray) marks = branch_marks(txn);
    uint8_t secret[ID_SECRET_SIZE];
    struct full_row row;

    for (guint i = marks->len; i-- > 0;) {
        uint32_t mark = g_array_index(marks, uint32_t, i);

        secret_of_branch(txn, mark, secret);
        if (trial_id_read(secret, text, trial) && branch_mark(txn, trial->mail) == mark &&
            full_row_get(txn, *trial, &row))
            return true;
    }
    return false;
}
