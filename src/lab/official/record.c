/* record.c - holds the settings to what the store has recorded of periods and names. */
#include "lab/official/record.h"

#include "base/log.h"
#include "conf/calendar.h"
#include "store/names.h"
#include "store/official/closing.h"
#include "store/official/dates.h"

static bool has_begun(const struct period_dates *dates)
{
    return dates->to != 0 && dates->from <= wall_now();
}

static struct period_dates dates_in(const struct calendar *calendar, const char *name)
{
    const struct period *period = calendar_find(calendar, name, NULL);

    return (struct period_dates){ name, period ? period->from : 0, .to = period ? period->to : 0 };
}

static bool are_same(const struct period_dates *a, const struct period_dates *b)
{
    return a->from == b->from && a->to == b->to;
}

/* Whether only a decision can lead from the stored dates to today's. A period that is moved into
 * the past would take mail whose results are known. */
static bool needs_decision(const struct period_dates *stored, const struct period_dates *today)
{
    return !are_same(stored, today) && stored->to != 0 && (has_begun(stored) || has_begun(today));
}

static bool is_closed(txn_t *txn, const char *period)
{
    g_autofree struct closing *closing = closing_find(txn, period);

    return closing != NULL;
}

static void note_period(txn_t *txn, const struct calendar *calendar, const char *name)
{
    g_autoptr(GPtrArray) history = period_dates_history(txn, name);
    const struct period_dates *last = history->len ? history->pdata[history->len - 1] : NULL;
    struct period_dates today = dates_in(calendar, name);

    if (!last || (!are_same(last, &today) && !needs_decision(last, &today)))
        period_dates_add(txn, &today);
}

/* Gives the calendar the stored dates of each period that has begun and is not closed, and warns
 * where that changes it. No other thread may have the settings yet. */
static void hold_dates(txn_t *txn, const settings_t *settings)
{
    g_autoptr(GPtrArray) known = period_dates_in_force(txn);

    for (guint i = 0; i < known->len; i++) {
        const struct period_dates *dates = known->pdata[i];
        struct period_dates today = dates_in(settings->calendar, dates->period);

        if (!needs_decision(dates, &today) || is_closed(txn, dates->period))
            continue;
        calendar_impose(settings->calendar,
                        &(struct period){ g_intern_string(dates->period), PERIOD_OFFICIAL,
                                          dates->from, dates->to });
        log_warning("the period \"%s\" has begun, so it keeps its dates, and no other can take "
                    "them. Put them back in the settings, or see spamlab period redate --help",
                    dates->period);
    }
}

void record_note_dates(txn_t *txn, const settings_t *settings)
{
    g_autoptr(GPtrArray) known = period_dates_in_force(txn);
    const struct period *period;

    hold_dates(txn, settings); /* those of a reload come straight from the file */
    for (guint i = 0; i < known->len; i++)
        note_period(txn, settings->calendar, ((struct period_dates *)known->pdata[i])->period);
    for (size_t i = 0; (period = calendar_entry(settings->calendar, i)); i++)
        if (period->kind == PERIOD_OFFICIAL)
            note_period(txn, settings->calendar, period->name);
}

static bool check_time_is_free(txn_t *txn, const struct period_dates *wanted, GError **error)
{
    g_autoptr(GPtrArray) known = period_dates_in_force(txn);

    for (guint i = 0; i < known->len; i++) {
        const struct period_dates *other = known->pdata[i];

        if (!g_str_equal(other->period, wanted->period) && has_begun(other) &&
            other->from < wanted->to && wanted->from < other->to && !is_closed(txn, other->period))
            return fail(error, "\"%s\" has some of that time; redate it first", other->period);
    }
    return true;
}

bool lab_period_redate(lab_t *lab, const char *period, struct signature who, document_t *result,
                       GError **error)
{
    /* The lab's own settings have the dates that stand. */
    g_autoptr(settings_t) written = settings_load(lab_settings(lab)->folder, error);

    if (!written || !signature_needs_reason(&who, error))
        return false;

    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    g_autoptr(GPtrArray) history = period_dates_history(txn, period);
    const struct period_dates *last = history->len ? history->pdata[history->len - 1] : NULL;
    struct period_dates today = dates_in(written->calendar, last ? last->period : period);
    g_autofree char *from = time_format(today.from), *to = time_format(today.to);

    if (is_closed(txn, period))
        return fail(error, "\"%s\" is closed; period close --again takes new dates", period);
    if (last && are_same(last, &today))
        return fail(error, "first give \"%s\" its new dates in %s", period, SETTINGS_FILE);
    if (!last || !needs_decision(last, &today))
        return fail(error, "no period \"%s\" has begun in the live test", period);
    if (!check_time_is_free(txn, &today, error))
        return false;
    today.decided = who;
    period_dates_add(txn, &today);
    document_init(result);
    if (today.to == 0)
        g_string_append_printf(result->text, "%s has left the calendar.\n", today.period);
    else
        g_string_append_printf(result->text, "%s is now from %s until %s. Its reports say so.\n",
                               today.period, from, to);
    return txn_finish(txn, error);
}

/* A product or a feed of the settings. */
struct naming {
    enum name_kind kind;
    const char *name, *was;
    uint16_t number; /* in the store, or 0 */
};

static bool check_naming(txn_t *txn, const GArray *earlier, const struct naming *naming,
                         GError **error)
{
    uint16_t former = naming->was ? name_find(txn, naming->kind, naming->was) : 0;

    if (former && former != naming->number)
        return fail_usage(error,
                          "\"%s\" and \"%s\" each have a history, so \"was\" cannot join "
                          "them",
                          naming->name, naming->was);
    for (guint i = 0; naming->number && i < earlier->len; i++) {
        const struct naming *other = &g_array_index(earlier, struct naming, i);

        if (other->kind == naming->kind && other->number == naming->number)
            return fail_usage(error,
                              "\"%s\" and \"%s\" are two names with one history; give one "
                              "of them a new name",
                              other->name, naming->name);
    }
    return true;
}

/* Of struct naming: those that the store has under another name. NULL comes with an error. */
static GArray *find_renamed(txn_t *txn, const settings_t *settings, GError **error)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct naming));
    g_autoptr(GArray) renamed = g_array_new(FALSE, FALSE, sizeof(struct naming));
    guint products = settings->products->len;

    for (guint i = 0; i < products + settings->feeds->len; i++) {
        const struct product *product = i < products ? settings->products->pdata[i] : NULL;
        const struct feed *feed = product ? NULL : settings->feeds->pdata[i - products];
        struct naming naming = product
                                   ? (struct naming){ NAME_PRODUCT, product->name, product->was, 0 }
                                   : (struct naming){ NAME_FEED, feed->name, feed->was, 0 };

        naming.number = name_find(txn, naming.kind, naming.name);
        if (!naming.number && naming.was)
            naming.number = name_find(txn, naming.kind, naming.was);
        if (!check_naming(txn, all, &naming, error))
            return NULL;
        g_array_append_val(all, naming);
        if (naming.number &&
            g_ascii_strcasecmp(name_of(txn, naming.kind, naming.number), naming.name) != 0)
            g_array_append_val(renamed, naming);
    }
    return g_steal_pointer(&renamed);
}

bool record_follow_names(txn_t *txn, const settings_t *settings, GError **error)
{
    g_autoptr(GArray) renamed = find_renamed(txn, settings, error);

    for (guint i = 0; renamed && i < renamed->len; i++) {
        const struct naming *naming = &g_array_index(renamed, struct naming, i);

        name_change(txn, naming->kind, naming->number, naming->name);
    }
    return renamed != NULL;
}

/* Damage is left for the command to find, which may be verify. */
bool record_open(store_t *store, const settings_t *settings, GError **error)
{
    g_autoptr(txn_t) txn = store_read(store);
    g_autoptr(GArray) renamed = find_renamed(txn, settings, error);

    hold_dates(txn, settings);
    if (!renamed)
        return false;
    if (!txn_finish(txn, NULL) || renamed->len == 0 || store_has_runner(store) ||
        !store_allow_writes(store, NULL))
        return true;

    g_autoptr(txn_t) writing = store_write(store);

    return record_follow_names(writing, settings, error) && txn_finish(writing, error);
}
