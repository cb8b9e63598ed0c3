/* find.c - the store is read forwards, a stretch at a time, and the stretches backwards. So the
 * first page of a common search costs the same in a lab of any size. */
#include "lab/reading/mails.h"

#include "lab/reading/selection.h"
#include "store/official/guard.h"

enum {
    STRETCH = 4096
};

/* *mail is the one that was found before, or 0. */
static bool next_found(selection_t *selection, mail_id *mail)
{
    const struct scope_trial *trial;
    struct mail_row row;

    if (!selection_scope(selection)->run)
        return selection_next_mail(selection, mail, &row);
    do
        trial = selection_next_trial(selection, &row);
    while (trial && trial->id == *mail);
    if (trial)
        *mail = trial->id;
    return trial != NULL;
}

/* Appends what is found from last down, until mails holds that many or more. */
static void gather_older(selection_t *selection, mail_id last, guint enough, GArray *mails)
{
    mail_id stretch[STRETCH];

    for (mail_id after; last > 0 && mails->len < enough; last = after) {
        guint count = 0;

        after = last - MIN(last, STRETCH);
        selection_narrow(selection, after, last);
        for (mail_id mail = 0; next_found(selection, &mail);)
            stretch[count++] = mail;
        while (count > 0)
            g_array_append_vals(mails, &stretch[--count], 1);
    }
}

/* The last mail of the page that begins after that one. */
static mail_id end_of_page(selection_t *selection, mail_id after, mail_id last, guint size)
{
    mail_id mail = after;

    selection_narrow(selection, after, last);
    for (guint count = 0; count < size; count++)
        if (!next_found(selection, &mail))
            return last;
    return mail;
}

/* How many are found after that mail, up to most. */
static guint count_newer(selection_t *selection, mail_id after, mail_id last, guint most)
{
    guint count = 0;

    selection_narrow(selection, after, last);
    for (mail_id mail = 0; count < most && next_found(selection, &mail);)
        count++;
    return count;
}

/* The newest mail that the page may hold. */
static mail_id top_of_page(selection_t *selection, const struct find_request *request, mail_id last)
{
    if (request->before)
        return MIN(request->before - 1, last);
    if (request->after)
        return end_of_page(selection, request->after, last, request->size);
    if (!request->at || request->at > last)
        return last;

    guint newer = count_newer(selection, request->at, last, FIND_COUNTED_UP_TO);

    return end_of_page(selection, request->at, last, newer % request->size);
}

static void add_view(GArray *views, selection_t *selection, mail_id mail)
{
    const scope_t *scope = selection_scope(selection);
    mail_view_t view = mail_view_read(scope->txn, mail);
    const struct scope_trial *trial;
    struct mail_row row;

    selection_narrow(selection, mail - 1, mail);
    while (scope->run && (trial = selection_next_trial(selection, &row)))
        mail_view_add(&view, scope, trial);
    g_array_append_val(views, view);
}

bool lab_find(lab_t *lab, const struct query *query, const struct find_request *request,
              found_t *found, GError **error)
{
    struct query asked = *query;

    asked.usual_track = track_words[TRACK_FULL];

    g_autoptr(selection_t) selection =
        selection_new(lab, &asked, query_names_trials(query) ? SELECT_TRIALS : SELECT_MAIL, error);

    if (!selection)
        return false;

    const scope_t *scope = selection_scope(selection);
    mail_id last = mail_last(scope->txn);
    mail_id top = top_of_page(selection, request, last);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(mail_id));

    gather_older(selection, top, MAX(request->size, FIND_COUNTED_UP_TO) + 1, ids);

    guint newer = count_newer(selection, top, last,
                              FIND_COUNTED_UP_TO + 1 - MIN(ids->len, FIND_COUNTED_UP_TO));

    *found = (found_t){ g_array_new(FALSE, FALSE, sizeof(mail_view_t)),
                        newer > 0,
                        ids->len > request->size,
                        ids->len + newer,
                        scope->run ? g_strdup(scope->run->name) : NULL,
                        scope->track };
    g_array_set_clear_func(found->mails, (GDestroyNotify)mail_view_clear);
    for (guint i = 0; i < MIN(ids->len, request->size); i++)
        add_view(found->mails, selection, g_array_index(ids, mail_id, i));
    return txn_check(scope->txn, error);
}

const char *lab_closed_period(lab_t *lab, const struct query *query)
{
    g_autoptr(selection_t) selection = selection_new(lab, query, SELECT_MAIL, NULL);
    const struct closing *closing = NULL;
    struct mail_row row;

    if (!selection || !guard_keeps_any(selection_scope(selection)->txn))
        return NULL;
    for (mail_id mail; !closing && selection_next_mail(selection, &mail, &row);)
        closing = guard_closing(selection_scope(selection)->txn, mail, &row);
    return closing ? g_intern_string(closing->period) : NULL;
}

void found_clear(found_t *found)
{
    g_clear_pointer(&found->mails, g_array_unref);
    g_free(found->run);
}
