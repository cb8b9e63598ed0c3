/* own_folders.c - whether a recorded filter is judged by labels that it gave itself. */
#include "score/fairness.h"

#include "base/text.h"
#include "store/mail/place.h"

#include <inttypes.h>

/* Whoever imports Junk as spam passes on the filter's opinion too. */
static bool has_own_label(txn_t *txn, mail_id mail, const struct mail_row *row)
{
    if (row->source != LABEL_IMPORT || !categories_have(row->categories, CATEGORY_SPAM))
        return row->source == LABEL_FOLDER;

    g_autoptr(GArray) places = places_of(txn, mail);

    return places->len > 0 && g_array_index(places, struct place, 0).filed == FILED_JUNK;
}

static uint64_t count_own_labels(const struct results *results)
{
    const scope_t *scope = results->scope;
    g_autoptr(mail_scan_t) scan = mail_scan_new(scope->txn);
    uint64_t count = 0;
    struct mail_row row;

    for (mail_id mail; mail_scan_next(scan, &mail, &row) && mail <= scope->last;)
        count += mail_set_has(results->judged, mail) && has_own_label(scope->txn, mail, &row);
    return count;
}

void control_own_folders(fairness_t *fairness)
{
    for (guint i = 0; i < fairness->products->len; i++) {
        const struct results *results = fairness->products->pdata[i];

        if (words_find(transport_words, results->product->shape.type) != TRANSPORT_RECORDED)
            continue;

        uint64_t own = count_own_labels(results);
        struct control *control = control_add(fairness, "own_folders", results, (double)own);

        if (own == 0)
            continue;
        control_fail(control, "by its own labels",
                     "Sorted the folders that gave %" PRIu64 " of its mails their labels, so its "
                     "mistakes do not show. To compare it with another filter, use spamlab diff.",
                     own);
        control_withhold(control, results, CONCLUSIONS_ALL);
    }
}
