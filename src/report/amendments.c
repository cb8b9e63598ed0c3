/* amendments.c - what the lab changed once a period had begun: mail, dates, labels, settings. */
#include "report/formats.h"

#include "base/text.h"
#include "report/figure.h"
#include "store/mail/history.h"
#include "store/names.h"
#include "store/official/dates.h"

static void warn_of_dates(GPtrArray *warnings, const scope_t *scope)
{
    g_autoptr(GPtrArray) history = period_dates_history(scope->txn, scope->period);
    const struct period_dates *before = NULL;

    for (guint i = 0; i < history->len; before = history->pdata[i++]) {
        const struct signature *decided = &((struct period_dates *)history->pdata[i])->decided;

        if (before && decided->when)
            warn(
                warnings, "dates_changed", NULL,
                "The period had begun with the dates %s to %s UTC, which the lab changed on %s%s%s",
                figure_time(before->from).str, figure_time(before->to).str,
                figure_day(decided->when).str, scope_is_for_outsiders(scope) ? "." : ": ",
                scope_is_for_outsiders(scope) ? "" : decided->reason);
    }
    if (before && before->to != 0 && before->from <= wall_now() &&
        (before->from != scope->from || before->to != scope->to))
        warn(warnings, "dates_changed", NULL,
             "The period had the dates %s to %s UTC, and was closed again with others.",
             figure_time(before->from).str, figure_time(before->to).str);
}

static void warn_of_labels(GPtrArray *warnings, const scope_t *scope)
{
    uint64_t count = 0;

    for (mail_id mail = 0; (mail = label_next_changed(scope->txn, mail));) {
        if (scope_mail(scope, mail)->standing == STANDING_OUTSIDE)
            continue;

        g_autoptr(GArray) history = label_history(scope->txn, mail);
        struct mail_row row = mail_row_get(scope->txn, mail);
        struct label now = label_of(&row);
        struct label first =
            history->len ? g_array_index(history, struct label_change, 0).before : now;

        count += first.categories != now.categories || first.excluded != now.excluded;
    }
    if (count > 0)
        warn(warnings, "labels_changed", NULL,
             "The lab labelled, relabelled or excluded %s of this period by its own decision.",
             figure_counted(count, "mail").str);
}

static void warn_of_erasures(GPtrArray *warnings, const scope_t *scope)
{
    uint64_t count = 0;

    for (uint64_t mail = scope->first; mail <= scope->last; mail++)
        count += scope->mails[mail].standing == STANDING_SCORED && scope->mails[mail].pruned &&
                 (mail_row_get(scope->txn, (mail_id)mail).flags & MAIL_ERASED);
    if (count > 0)
        warn(warnings, "erased", NULL, "The lab erased the content of %s. The scores stand.",
             figure_counted(count, "mail").str);
}

/* Other values may name a trap, a host or a person. */
static bool anyone_may_see(const char *key)
{
    static const char *const keys[] = { "zone",        "zone6",    "category", "sample",  "pace",
                                        "threshold",   "deadline", "retries",  "timeout", "type",
                                        "retry_delay", "input",    "preset",   NULL };

    return words_find(keys, key) >= 0;
}

static bool is_shown(const scope_t *scope, const char *owner)
{
    if (!g_str_has_prefix(owner, "product "))
        return true;

    uint16_t number = name_find(scope->txn, NAME_PRODUCT, owner + strlen("product "));

    for (guint i = 0; i < scope->products->len; i++)
        if (((const struct scope_product *)scope->products->pdata[i])->entry->product == number)
            return true;
    return false;
}

/* All the keys of a product change when it comes or goes, which has a warning of its own. */
static bool came_or_went(const run_t *run, const char *time, const char *owner)
{
    g_autofree char *came = g_strdup_printf("%s %s: entered", time, owner);
    g_autofree char *went = g_strdup_printf("%s %s: left", time, owner);

    return g_ptr_array_find_with_equal_func(run->changes, came, g_str_equal, NULL) ||
           g_ptr_array_find_with_equal_func(run->changes, went, g_str_equal, NULL);
}

/* After the period's end, only judging again can reach back into it. */
static void warn_of_setting(GPtrArray *warnings, const scope_t *scope, char *const *parts)
{
    static const char *const idle[] = { "contact", "description", "note", "public", "title",
                                        "vendor",  "logo",        "link", "awards", NULL };
    const char *time = parts[1], *owner = parts[2], *key = parts[3], *change = parts[4];
    bool is_judging = g_str_equal(key, CHANGE_OF_CONDITIONS);
    usec_t when = 0, end = !is_judging      ? scope->to
                           : scope->closing ? scope->closing->closed.when + SECOND
                                            : INT64_MAX;

    if (!time_parse(time, &when, NULL, NULL) || when < scope->from || when >= end ||
        words_find(idle, key) >= 0 || !is_shown(scope, owner) ||
        came_or_went(scope->run, time, owner))
        return;
    if (!is_judging && scope_is_for_outsiders(scope) && !anyone_may_see(key))
        change = "was changed";
    warn(warnings, "settings_changed", NULL, "On %s UTC, %s: %s %s.", figure_time(when).str, owner,
         key, change);
}

void warn_of_amendments(GPtrArray *warnings, const scope_t *scope)
{
    if (scope->period)
        warn_of_erasures(warnings, scope);
    if (!scope->period || !scope->run->live)
        return;

    g_autoptr(GRegex) form =
        g_regex_new("^(\\S+) (.+?): (\\w+): (.*)", G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);

    warn_of_dates(warnings, scope);
    warn_of_labels(warnings, scope);
    for (guint i = 0; i < scope->run->changes->len; i++) {
        g_auto(GStrv) parts = g_regex_split(form, scope->run->changes->pdata[i], 0);

        if (g_strv_length(parts) > 4)
            warn_of_setting(warnings, scope, parts);
    }
}
