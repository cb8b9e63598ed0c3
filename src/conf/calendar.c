#include "conf/calendar.h"

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"
#include "conf/reader.h"

enum {
    OFFICIAL_DAYS = 16,
    MOST_DAYS = 3660,
};

struct calendar {
    GArray *periods; /* of struct period */
};

static const struct {
    const char *key, *name;
} kinds[] = {
    [PERIOD_OFFICIAL] = { "periods", "official period" },
    [PERIOD_HOLIDAY] = { "holidays", "holiday" },
    [PERIOD_MAINTENANCE] = { "maintenance", "maintenance" },
};

const char *period_kind_name(enum period_kind kind)
{
    return kinds[kind].name;
}

static struct period read_period(struct section *section, enum period_kind kind)
{
    bool official = kind == PERIOD_OFFICIAL;
    bool named = official || section_has(section, "name");
    int64_t days = section_int(section, "days", official ? OFFICIAL_DAYS : 1, 1, MOST_DAYS);
    struct period period = {
        .name = named ? section_name(section, "name") : kinds[kind].name,
        .kind = kind,
    };

    section_require(section, "from");
    period.from = section_moment(section, "from", 0, 0);
    period.to = section_has(section, "to") ? section_moment(section, "to", DAY, 0)
                                           : period.from + days * DAY;
    if (section_has(section, "to") && section_has(section, "days"))
        section_error(section, "days", "give either \"to\" or \"days\", not both");
    if (period.to <= period.from)
        section_error(section, "to", "\"%s\" must end after it begins", period.name);
    return period;
}

/* A mail may count towards one published result only. */
static void check_official(const struct calendar *calendar, struct section *section,
                           const struct period *period)
{
    const struct period *other;

    for (size_t i = 0; (other = calendar_entry(calendar, i)); i++) {
        if (g_ascii_strcasecmp(other->name, period->name) == 0)
            section_error(section, "name", "there are two periods named \"%s\"", period->name);
        else if (other->from < period->to && period->from < other->to)
            section_error(section, "from", "the periods \"%s\" and \"%s\" overlap", other->name,
                          period->name);
    }
}

static int by_start(const void *a, const void *b)
{
    const struct period *x = a, *y = b;

    return (x->from > y->from) - (x->from < y->from);
}

const struct calendar *calendar_read(struct section *root)
{
    struct calendar *calendar = section_new0(root, struct calendar);

    calendar->periods = section_array(root, sizeof(struct period));
    for (enum period_kind kind = PERIOD_OFFICIAL; kind <= PERIOD_MAINTENANCE; kind++) {
        for (struct section *const *each = section_groups(root, kinds[kind].key); *each; each++) {
            struct period period = read_period(*each, kind);

            if (kind == PERIOD_OFFICIAL)
                check_official(calendar, *each, &period);
            g_array_append_val(calendar->periods, period);
        }
    }
    g_array_sort(calendar->periods, by_start);
    return calendar;
}

void calendar_impose(const struct calendar *calendar, const struct period *period)
{
    for (guint i = calendar->periods->len; i-- > 0;) {
        const struct period *other = calendar_entry(calendar, i);

        if (other->kind == PERIOD_OFFICIAL &&
            (g_ascii_strcasecmp(other->name, period->name) == 0 ||
             (other->from < period->to && period->from < other->to)))
            g_array_remove_index(calendar->periods, i);
    }
    g_array_sort(g_array_append_vals(calendar->periods, period, 1), by_start);
}

const struct period *calendar_entry(const struct calendar *calendar, size_t index)
{
    if (index >= calendar->periods->len)
        return NULL;
    return &g_array_index(calendar->periods, struct period, index);
}

const struct period *calendar_find(const struct calendar *calendar, const char *name,
                                   GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    const struct period *period;

    for (size_t i = 0; (period = calendar_entry(calendar, i)); i++) {
        if (period->kind != PERIOD_OFFICIAL)
            continue;
        if (g_ascii_strcasecmp(period->name, name) == 0)
            return period;
        g_ptr_array_add(names, (void *)period->name);
    }
    if (names->len == 0)
        fail_usage(error, "unknown period \"%s\"; the settings have no \"periods\"", name);
    else
        fail_usage(error, "unknown period \"%s\"; did you mean \"%s\"?", name,
                   words_nearest((const char *const *)names->pdata, name));
    return NULL;
}

const struct period *calendar_at(const struct calendar *calendar, enum period_kind kind,
                                 usec_t moment)
{
    const struct period *period;

    for (size_t i = 0; (period = calendar_entry(calendar, i)); i++)
        if (period->kind == kind && period_holds(period, moment))
            return period;
    return NULL;
}

bool calendar_range(const struct calendar *calendar, const char *period, const char *from,
                    const char *to, struct period *range, GError **error)
{
    bool whole_day = false;

    *range = (struct period){ .to = INT64_MAX };
    if (period && (from || to))
        return fail_usage(error, worded("give either --period or --from and --to, not both",
                                        "choose either a period or dates, not both"));
    if (period) {
        const struct period *found = calendar_find(calendar, period, error);

        if (found)
            *range = *found;
        return found != NULL;
    }
    if ((from && !time_parse(from, &range->from, NULL, error)) ||
        (to && !time_parse(to, &range->to, &whole_day, error)))
        return false;
    if (whole_day)
        range->to += DAY;
    return range->from < range->to ||
           fail_usage(error,
                      worded("--to must be after --from", "the end must be after the beginning"));
}
