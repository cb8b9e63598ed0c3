/* find.c - the store is read forwards, a stretch at a time, and the stretches backwards. So the
 * first page of a common search costs the same in a lab of any size. */
#include "lab/reading/find.h"

enum {
    STRETCH = 4096
};

/* *mail is the one that was found before, or 0. */
static bool next_found(selection_t *selection, mail_id *mail)
{
    const struct trial_view *view;
    struct mail_row row;

    if (!selection_entries(selection))
        return selection_next_mail(selection, mail, &row);
    do
        view = selection_next(selection);
    while (view && view->trial.mail == *mail);
    if (view)
        *mail = view->trial.mail;
    return view != NULL;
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

void selection_find(selection_t *selection, txn_t *txn, const struct find_request *request,
                    found_t *found)
{
    mail_id last = mail_last(txn);
    mail_id top = request->before  ? MIN(request->before - 1, last)
                  : request->after ? end_of_page(selection, request->after, last, request->size)
                                   : last;
    GArray *mails = g_array_new(FALSE, FALSE, sizeof(mail_id));
    guint newer = 0;

    gather_older(selection, top, MAX(request->size, FIND_COUNTED_UP_TO) + 1, mails);
    selection_narrow(selection, top, last);
    for (mail_id mail = 0;
         (newer == 0 || mails->len + newer <= FIND_COUNTED_UP_TO) && next_found(selection, &mail);)
        newer++;
    *found = (found_t){ mails, newer > 0, mails->len > request->size, mails->len + newer };
    g_array_set_size(mails, MIN(mails->len, request->size));
}

void found_clear(found_t *found)
{
    g_clear_pointer(&found->mails, g_array_unref);
}
