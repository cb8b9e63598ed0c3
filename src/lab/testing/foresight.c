/* foresight.c - what the controls will say of the lab's mail, before a run is spent on it. */
#include "lab/testing/testing.h"

#include "base/log.h"
#include "relay/fair_copy.h"
#include "relay/survey.h"
#include "score/controls/fool.h"
#include "score/method_file.h"
#include "store/names.h"

static copy_plan_t *plan_of_today(const scope_t *scope, mail_id mail)
{
    g_autoptr(GBytes) content = mail_content(scope->txn, mail);

    return fair_copy_plan(scope->txn, scope->settings, mail, span_of_bytes(content));
}

/* That of a run which would begin now. */
static scope_t *scope_of_next_run(txn_t *txn, const settings_t *settings, GError **error)
{
    g_autoptr(scope_t) scope = scope_of_mail(txn, settings, &(struct query){ 0 }, error);
    mail_id last = mail_last(txn);

    if (!scope || !(scope->method = method_load(NULL, error)))
        return NULL;
    scope->track = TRACK_FULL;
    scope->run = run_new(txn, "");
    for (unsigned feed = 0; feed <= name_count(txn, NAME_FEED); feed++)
        g_array_append_val(scope->run->last_mail, last);
    scope_read_mail(scope);
    return g_steal_pointer(&scope);
}

static bool is_for_lists_alone(const settings_t *settings)
{
    for (guint i = 0; i < settings->products->len; i++)
        if (((const struct product *)settings->products->pdata[i])->full)
            return false;
    return settings->products->len > 0;
}

bool warn_of_unfair_mail(store_t *store, const settings_t *settings, GError **error)
{
    if (is_for_lists_alone(settings))
        return true;
    if (!survey_feeds(store, error))
        return false;

    g_autoptr(txn_t) txn = store_read(store);
    g_autoptr(scope_t) scope = scope_of_next_run(txn, settings, error);
    g_auto(GStrv) sentences = scope ? fools_foretell(scope, plan_of_today) : NULL;

    for (char **sentence = sentences; sentence && *sentence; sentence++)
        log_warning("this mail is an unfair test of filters. %s", *sentence);
    return scope && txn_check(txn, error);
}
