/* dialect.c - how well-known filters print a score, and how their own settings name a threshold. */
#include "score/advice/tuning.h"

#include "base/text.h"

#include <float.h>
#include <math.h>

/* SpamAssassin reads its files by name, so this one overrides local.cf. */
#define SPAMASSASSIN_FILE "local.cf", "tuned.cf"
#define SPAMASSASSIN_RULE .rule = { SPAMASSASSIN_FILE, "score {rule} {points}" }
#define RSPAMD_ACTIONS "local.d/actions.conf", "actions.conf"

static const struct dialect dialects[] = {
    { "amavis",
      NULL,
      0,
      { "amavisd.conf, where $sa_kill_level_deflt must be no lower",
        .line = "$sa_tag2_level_deflt = {points};" },
      SPAMASSASSIN_RULE },
    { "spamassassin",
      "X-Spam-Status",
      1,
      { SPAMASSASSIN_FILE, "required_score {points}" },
      SPAMASSASSIN_RULE },
    { "spamd", NULL, 1, { SPAMASSASSIN_FILE, "required_score {points}" }, SPAMASSASSIN_RULE },
    /* Without a priority, a weight competes with the stock one, and wins only at some starts. */
    { "rspamd",
      "X-Spamd-Result",
      2,
      { RSPAMD_ACTIONS, "add_header = {points};" },
      .rule = { "local.d/groups.conf", "groups.conf",
                "symbols { \"{rule}\" { weight = {points}; priority = 10; } }" },
      .milder = { RSPAMD_ACTIONS, "greylist = {points};" },
      .harsher = { RSPAMD_ACTIONS, "reject = {points};" },
      .usual_milder = 4 },
    { "bogofilter", "X-Bogosity", 6,
      .threshold = { "bogofilter.cf, where ham_cutoff must stay lower",
                     .line = "spam_cutoff = {points}" } },
};

static bool could_have_printed(const struct dialect *dialect, const struct results *results)
{
    for (mail_id mail = results->scope->first; results->points && mail <= results->scope->last;
         mail++)
        if (!isnan(results->points[mail]) &&
            dialect_round(dialect, results->points[mail]) != results->points[mail])
            return false;
    return true;
}

static bool reads_score_from(const struct full_product *product, const char *header)
{
    for (guint i = 0; header && i < product->score_from->len; i++)
        if (span_is(span_of(g_array_index(product->score_from, struct header_condition, i).header),
                    header))
            return true;
    return false;
}

const struct dialect *dialect_of(const struct results *results)
{
    const struct product *product = results->product->settings;
    const struct dialect *end = dialects + G_N_ELEMENTS(dialects);

    if (!product || !product->full)
        return NULL;
    for (const struct dialect *dialect = dialects; dialect < end; dialect++)
        if (g_strcmp0(product->preset, dialect->name) == 0 ||
            g_str_equal(product->type, dialect->name))
            return dialect;
    /* Other filters borrow these headers, but print more digits. */
    for (const struct dialect *dialect = dialects; dialect < end; dialect++)
        if (reads_score_from(product->full, dialect->score_header) &&
            could_have_printed(dialect, results))
            return dialect;
    return NULL;
}

double dialect_step(const struct dialect *dialect)
{
    return dialect && dialect->decimals > 0 ? exp10(-dialect->decimals) : 0;
}

double dialect_round(const struct dialect *dialect, double score)
{
    if (dialect_step(dialect) == 0)
        return score;
    return round(score * exp10(dialect->decimals)) / exp10(dialect->decimals);
}

double dialect_threshold(const struct dialect *dialect, double printed)
{
    double step = dialect_step(dialect);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (step == 0 || !isfinite(printed))
        return printed;

    /* Whether a score that lies just between two is printed as the higher depends on its bits. */
    double between = (2 * round(printed / step) - 1) / (2 * exp10(dialect->decimals));
    g_snprintf(digits, sizeof digits, "%.*f", dialect->decimals, between);
    if (g_ascii_strtod(digits, NULL) > between)
        return between;
    return number_rounded(between + step / 100, DBL_DIG);
}
