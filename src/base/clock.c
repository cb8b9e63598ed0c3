#include "base/clock.h"

#include "base/error.h"
#include "base/span.h"
#include "base/wording.h"

#include <time.h>

#define DURATION_MAX (36500 * DAY)

usec_t wall_now(void)
{
    return g_get_real_time();
}

usec_t steady_now(void)
{
    return g_get_monotonic_time();
}

struct timeval timeval_of(usec_t duration)
{
    duration = MAX(duration, 0);
    return (struct timeval){ .tv_sec = duration / SECOND, .tv_usec = duration % SECOND };
}

static usec_t unit_named(struct span name)
{
    static const struct {
        const char *name;
        usec_t length;
    } units[] = { { "ms", MILLISECOND }, { "s", SECOND }, { "sec", SECOND }, { "m", MINUTE },
                  { "min", MINUTE },     { "h", HOUR },   { "d", DAY } };

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (span_is(name, units[i].name))
            return units[i].length;
    return 0;
}

bool duration_parse(const char *text, usec_t *duration, GError **error)
{
    const char *p = text + strspn(text, " ");
    double total = 0;

    do {
        char *end;
        double count = g_ascii_strtod(p, &end);
        struct span unit = { end + strspn(end, " "), 0 };

        while (g_ascii_isalpha(unit.data[unit.len]))
            unit.len++;
        total += count * (double)unit_named(unit);
        if (!g_ascii_isdigit(*p) || unit_named(unit) == 0 || total > (double)DURATION_MAX)
            return fail_usage(error,
                              "\"%s\" is not a duration; write a number and one of the units "
                              "ms, s, m, h and d, such as \"20m\"",
                              text);
        p = unit.data + unit.len;
        p += strspn(p, " ");
    } while (*p);
    *duration = (usec_t)(total + 0.5);
    return true;
}

static char *format_two_units(usec_t duration, usec_t big, char big_name, usec_t small,
                              char small_name)
{
    int rest = (int)(duration % big / small);

    if (rest == 0)
        return g_strdup_printf("%d%c", (int)(duration / big), big_name);
    return g_strdup_printf("%d%c %d%c", (int)(duration / big), big_name, rest, small_name);
}

char *duration_format(usec_t duration)
{
    if (duration >= DAY)
        return format_two_units(duration, DAY, 'd', HOUR, 'h');
    if (duration >= HOUR)
        return format_two_units(duration, HOUR, 'h', MINUTE, 'm');
    if (duration >= MINUTE)
        return format_two_units(duration, MINUTE, 'm', SECOND, 's');
    if (duration >= SECOND - MILLISECOND / 2)
        return g_strdup_printf("%.3g s", (double)duration / SECOND);
    return g_strdup_printf("%.3g ms", (double)duration / MILLISECOND);
}

static GDateTime *parse_date(const char *text)
{
    static const char *const layouts[] = { "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y",
                                           "%d-%b-%Y", "%b %d %Y", "%b %d, %Y" };

    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        struct tm tm = { 0 };
        const char *end = strptime(text, layouts[i], &tm);

        /* A short year would be a day in disguise. */
        if (end && !*end && tm.tm_year >= 70)
            return g_date_time_new_utc(tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday, 0, 0, 0);
    }
    return NULL;
}

static GDateTime *parse_iso_time(const char *text)
{
    static const size_t without_seconds = sizeof "2026-03-09T14:05" - 1;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GString) iso = g_string_ascii_up(g_string_new(text));

    g_string_replace(iso, " UTC", "Z", 1);
    if (iso->len >= without_seconds && iso->str[without_seconds - 3] == ':' &&
        iso->str[without_seconds] != ':')
        g_string_insert(iso, (gssize)without_seconds, ":00");
    return g_date_time_new_from_iso8601(iso->str, utc);
}

bool time_parse(const char *text, usec_t *moment, bool *whole_day, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_autoptr(GDateTime) parsed = parse_date(trimmed);

    if (whole_day)
        *whole_day = parsed != NULL;
    if (!parsed)
        parsed = parse_iso_time(trimmed);
    if (!parsed)
        return fail_usage(error,
                          "\"%s\" is not a date, or its day and month are ambiguous; write it "
                          "as 2026-03-09 or 2026-03-09 14:05",
                          text);
    *moment = g_date_time_to_unix(parsed) * SECOND + g_date_time_get_microsecond(parsed);
    return true;
}

static struct tm utc_of(usec_t moment)
{
    time_t seconds = (time_t)(moment / SECOND);
    struct tm tm;

    gmtime_r(&seconds, &tm);
    return tm;
}

char *time_format(usec_t moment)
{
    struct tm tm = utc_of(moment);
    char text[64];

    return g_strndup(text, strftime(text, sizeof text,
                                    worded("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S UTC"), &tm));
}

char *time_format_day(usec_t moment)
{
    struct tm tm = utc_of(moment);
    char text[64];

    return g_strndup(text, strftime(text, sizeof text, "%Y-%m-%d", &tm));
}

/* The names are English because the program never sets LC_TIME. */
char *time_format_rfc5322(usec_t moment)
{
    struct tm tm = utc_of(moment);
    char text[64];

    return g_strndup(text, strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S +0000", &tm));
}
