/* figure.c - numbers as reports print them. */
#include "report/figure.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

G_GNUC_PRINTF(1, 2) static struct figure figure(const char *format, ...)
{
    struct figure result;
    va_list args;

    va_start(args, format);
    g_vsnprintf(result.str, sizeof result.str, format, args);
    va_end(args);
    return result;
}

struct figure figure_count(uint64_t count)
{
    struct figure digits = figure("%" PRIu64, count), result = { 0 };
    char *out = result.str;

    for (const char *in = digits.str; *in != '\0'; in++) {
        if (in > digits.str && strlen(in) % 3 == 0)
            *out++ = ',';
        *out++ = *in;
    }
    return result;
}

struct figure figure_counted(uint64_t count, const char *noun)
{
    return figure("%s %s%s", figure_count(count).str, noun, count == 1 ? "" : "s");
}

enum {
    OFFICIAL_DECIMALS = 3,
    MOST_DECIMALS = 9,
};

static double rounded(double (*way)(double), double value, int decimals)
{
    /* Adding 0 takes the sign off -0. */
    return way(value * pow(10, decimals)) / pow(10, decimals) + 0.0;
}

/* Whether rounding would hide that the value is above the other, or below it. */
static bool passes_for(double value, double other, int decimals)
{
    double shown = rounded(nearbyint, value, decimals);

    return islessgreater(value, other) &&
           ((shown - other) * (value - other) <= 0 || shown == rounded(nearbyint, other, decimals));
}

static int decimals_of(struct estimate estimate, enum precision precision, double other)
{
    double value = rounded(nearbyint, estimate.value, MOST_DECIMALS),
           width = estimate.high - estimate.low;
    int decimals = 0;

    if (precision == AS_OFFICIAL)
        return OFFICIAL_DECIMALS;
    while (decimals < OFFICIAL_DECIMALS && width * pow(10, decimals) < 10)
        decimals++;
    while (decimals < MOST_DECIMALS &&
           (passes_for(value, 0, decimals) || passes_for(value, 100, decimals) ||
            passes_for(value, other, decimals)))
        decimals++;
    return decimals;
}

static struct figure number(double value, int decimals, const char *unit)
{
    if (isnan(value))
        return figure("n/a");
    return figure("%.*f%s", decimals, value, unit);
}

struct figure figure_points(struct estimate score, enum precision precision)
{
    return number(score.value, decimals_of(score, precision, NAN), "");
}

struct figure figure_rate(struct estimate rate, enum precision precision)
{
    return number(rate.value, decimals_of(rate, precision, NAN), " %");
}

struct figure figure_beside(struct estimate score, double other)
{
    return number(score.value, decimals_of(score, AS_SUPPORTED, other), "");
}

/* With few decimals it is rounded outwards, so that it never claims more than is known. */
struct figure figure_interval(struct estimate estimate, enum precision precision)
{
    int decimals = decimals_of(estimate, precision, NAN);

    if (isnan(estimate.value))
        return (struct figure){ "" };
    if (precision == AS_OFFICIAL)
        return figure("%.3f to %.3f", estimate.low, estimate.high);
    return figure("%.*f to %.*f", decimals, rounded(floor, estimate.low + 1e-9, decimals), decimals,
                  rounded(ceil, estimate.high - 1e-9, decimals));
}

struct figure figure_at_most(struct estimate estimate)
{
    int decimals = decimals_of(estimate, AS_SUPPORTED, NAN);

    return number(rounded(ceil, estimate.high - 1e-9, decimals), decimals, "");
}

struct figure figure_percent_of(double percent, uint64_t mails)
{
    /* Two standard errors of a rate of one half, which has the widest interval. */
    double margin = 100 / sqrt((double)MAX(mails, 1));

    return figure_rate((struct estimate){ percent, percent - margin, percent + margin },
                       AS_SUPPORTED);
}

struct figure figure_share(uint64_t part, uint64_t whole)
{
    return figure_percent_of(whole == 0 ? NAN : 100 * (double)part / (double)whole, whole);
}

struct figure figure_score(double score)
{
    return number(score, OFFICIAL_DECIMALS, "");
}

struct figure figure_percent(double percent)
{
    return number(percent, OFFICIAL_DECIMALS, " %");
}

struct figure figure_p(double p)
{
    return p < 0.001 ? figure("< 0.001") : figure("%.3f", p);
}

struct figure figure_duration(usec_t duration)
{
    g_autofree char *text = duration_format(duration);

    return figure("%s", text);
}

struct figure figure_day(usec_t moment)
{
    g_autofree char *text = time_format_day(moment);

    return figure("%s", text);
}

struct figure figure_time(usec_t moment)
{
    int second = (int)((moment % DAY + DAY) % DAY / SECOND);
    struct figure minute =
        figure("%s %02d:%02d", figure_day(moment).str, second / 3600, second / 60 % 60);

    return second % 60 == 0 ? minute : figure("%s:%02d", minute.str, second % 60);
}

struct figure figure_threshold(double threshold)
{
    struct figure figure = { "above all" };

    /* A model's scores may differ only in their last digit. */
    if (!isinf(threshold))
        g_ascii_formatd(figure.str, sizeof figure.str,
                        number_rounded(threshold, 15) == threshold ? "%.15g" : "%.17g", threshold);
    return figure;
}
