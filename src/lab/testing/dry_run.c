/* dry_run.c - the run is enrolled in memory, and its pending trials are counted. */
#include "lab/testing/dry_run.h"

#include "base/log.h"
#include "base/text.h"
#include "lab/testing/check.h"
#include "lab/testing/enrol.h"
#include "lab/testing/training.h"
#include "partial/offline.h"
#include "store/names.h"
#include "store/trials/full.h"

#include <inttypes.h>

static void count_deliveries(FILE *out, txn_t *txn, const run_t *run, const struct product *product)
{
    struct trial trial = { run->number, name_find(txn, NAME_PRODUCT, product->name), 0 };

    struct full_row result;
    uint64_t pending = 0;

    for (mail_id last = mail_last(txn); ++trial.mail <= last; txn_yield(txn)) {
        struct mail_row row = mail_row_get(txn, trial.mail);
        if (run_covers(run, trial.mail, &row) && !(row.flags & (MAIL_PRUNED | MAIL_ITEM))) {
            full_row_get(txn, trial, &result);
            pending += result.outcome == FULL_PENDING;
        }
    }
    fprintf(out, "%s: %" PRIu64 " mails to send\n", product->name, pending);
}

static bool write_costs(FILE *out, lab_t *lab, const struct run_request *request, GError **error)
{
    const settings_t *settings = lab_settings(lab);
    g_autoptr(GError) left_out = NULL;

    if (!run_request_check(request, settings, error))
        return false;
    store_begin_dry_run(lab_store(lab));
    g_autoptr(txn_t) txn = store_write(lab_store(lab));
    g_autoptr(run_t) run = enrol(txn, request, settings, error);
    if (!run)
        return false;
    if (!training_admits_new_mail(txn, run, request->feeds, &left_out))
        log_warning("%s", left_out->message);
    run_narrow(txn, run, request->feeds);
    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        if (!request_selects(request, product))
            continue;
        if (product->full)
            count_deliveries(out, txn, run, product);
        else if (!partial_dry_run(out, txn, settings, run, product, error))
            return false;

        g_autofree char *disclosure = disclosure_of(product);
        g_autofree char *line = text_printable(span_of(disclosure));
        fprintf(out, "  %s\n", line);
    }
    return txn_finish(txn, error);
}

bool lab_dry_run(lab_t *lab, const struct run_request *request, char **text, GError **error)
{
    size_t size;
    FILE *out = open_memstream(text, &size);

    if (!out)
        return fail(error, "out of memory");
    bool counted = write_costs(out, lab, request, error);
    fclose(out);
    return counted;
}
