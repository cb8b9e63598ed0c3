/* training.c - where a run's mail is split, and whether that leaves something to learn and to test.
 */
#include "lab/testing/enrol.h"

#include "base/log.h"
#include "base/text.h"
#include "conf/full_product.h"
#include "score/common_time.h"
#include "store/names.h"
#include "store/trials/lesson.h"

#include <inttypes.h>

bool training_parse(const char *train, const char *before, struct training_request *training,
                    GError **error)
{
    *training = (struct training_request){ .kind = train || before ? TRAIN_SPLIT : TRAIN_NONE };
    if (train && before)
        return fail_usage(error, "give either --train or --train-before");
    if (!train)
        return !before || time_parse(before, &training->before, NULL, error);
    if (g_ascii_strcasecmp(train, "online") == 0) {
        training->kind = TRAIN_ONLINE;
        return true;
    }

    char *end;
    training->share = g_ascii_strtod(train, &end);
    if (g_str_equal(end + strspn(end, " "), "%") && training->share > 0 && training->share < 100)
        return true;
    return fail_usage(error,
                      "--train takes \"online\", or the share of the mail to teach, such as 50%%");
}

/* Sets the first mail that is tested, and returns how many come before it. */
static guint place_split(run_t *run, const GArray *arrivals,
                         const struct training_request *training)
{
    const struct mail_arrival *all = (const void *)arrivals->data;
    guint taught = (guint)(arrivals->len * training->share / 100);

    while (training->share == 0 && taught < arrivals->len && all[taught].arrived < training->before)
        taught++;
    if (taught < arrivals->len) {
        run->split_at = all[taught].arrived;
        run->split_mail = all[taught].mail;
    }
    return taught;
}

static bool check_split(txn_t *txn, const GArray *arrivals, guint taught, GError **error)
{
    const struct mail_arrival *all = (const void *)arrivals->data;
    bool has_spam = false, has_ham = false;

    for (guint i = 0; i < taught && !(has_spam && has_ham); i++) {
        struct mail_row row = mail_row_get(txn, all[i].mail);

        if (mail_can_be_taught(&row))
            *(categories_have(row.categories, CATEGORY_SPAM) ? &has_spam : &has_ham) = true;
    }
    if (has_spam && has_ham && taught < arrivals->len)
        return true;
    if (arrivals->len == 0)
        return fail_usage(error, "the run has no mail to teach");

    g_autofree char *first = time_format_day(all[0].arrived),
                    *last = time_format_day(all[arrivals->len - 1].arrived);
    if (taught == arrivals->len)
        return fail_usage(error,
                          "all the mail would be taught, and none tested: it arrived from %s to %s",
                          first, last);
    return fail_usage(
        error,
        "the %u earliest of %u mails hold no %s to teach, and a filter must learn both kinds. "
        "The mail arrived from %s to %s; split it later, or use --train online",
        taught, arrivals->len,
        has_spam  ? "ham"
        : has_ham ? "spam"
                  : "labelled mail",
        first, last);
}

static bool check_online(const struct run_request *request, GError **error)
{
    if (request->limit)
        return fail_usage(error, "--train online takes all the mail in order; leave out --limit");
    if (request->redo)
        return fail_usage(
            error,
            "a run that trains online cannot redo a trial: the filter has been told its label");
    return true;
}

static void note_common_time(const struct common_time *common)
{
    g_autofree char *from = time_format_day(common->from), *to = time_format_day(common->to - 1);

    if (common->overlap == OVERLAP_PART)
        log_note("the run takes the mail from %s to %s, when the lab has both kinds; it leaves out "
                 "%" PRIu64 " legitimate mails and %" PRIu64 " spam of other times",
                 from, to, common->outside[SIDE_LEGITIMATE], common->outside[SIDE_SPAM]);
    else if (common->overlap == OVERLAP_NONE)
        log_warning("the ham and the spam have no time in common, so a learner can tell them apart "
                    "by the calendar");
}

static void choose_time(txn_t *txn, run_t *run, uint64_t seed)
{
    g_autoptr(GArray) spam = g_array_new(FALSE, FALSE, sizeof(usec_t)), ham = g_array_copy(spam);
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    struct time_range dated = TIME_RANGE_EMPTY;
    struct mail_row row;

    for (mail_id mail; mail_scan_next(scan, &mail, &row);) {
        if (!run_reaches(run, mail, &row) || (row.flags & (MAIL_UNDATED | MAIL_ITEM)) ||
            !mail_can_be_taught(&row))
            continue;
        g_array_append_val(categories_have(row.categories, CATEGORY_SPAM) ? spam : ham,
                           row.arrived);
        time_range_widen(&dated, row.arrived);
    }

    struct common_time common =
        common_time_among((GArray *[]){ [SIDE_SPAM] = spam, [SIDE_LEGITIMATE] = ham });

    run->is_narrowed = common.overlap == OVERLAP_PART;
    run->scatter = run->is_narrowed ? (struct scatter){ common.from, common.to, seed }
                                    : scatter_over(dated, run->created, seed);
    note_common_time(&common);
}

bool training_settle(txn_t *txn, run_t *run, bool is_new, uint64_t seed,
                     const struct run_request *request, GError **error)
{
    run_t asked = { .training = request->training.kind };

    if (is_new && asked.training != TRAIN_NONE)
        choose_time(txn, run, seed);
    if (asked.training == TRAIN_SPLIT) {
        g_autoptr(GArray) arrivals = run_arrivals(txn, run);
        guint taught = place_split(&asked, arrivals, &request->training);

        if (is_new && !check_split(txn, arrivals, taught, error))
            return false;
    }
    if (is_new) {
        run->training = asked.training;
        run->split_at = asked.split_at;
        run->split_mail = asked.split_mail;
    } else if (asked.training != TRAIN_NONE &&
               (asked.training != run->training || asked.split_mail != run->split_mail)) {
        return fail_usage(error,
                          "run \"%s\" was begun with %s training; begin a new run with --name",
                          run->name, run->training == TRAIN_NONE ? "no" : "other");
    }
    return run->training != TRAIN_ONLINE || check_online(request, error);
}

static bool is_of_feeds(txn_t *txn, const struct mail_row *row, char *const *feeds)
{
    return !feeds ||
           words_find((const char *const *)feeds, name_of(txn, NAME_FEED, row->feed)) >= 0;
}

bool training_admits_new_mail(txn_t *txn, const run_t *run, char *const *feeds, GError **error)
{
    if (run->training == TRAIN_NONE)
        return true;

    g_autoptr(GArray) arrivals = run_arrivals(txn, run);
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    const struct mail_arrival *all = (const void *)arrivals->data;
    const struct mail_arrival *last = arrivals->len ? &all[arrivals->len - 1] : NULL;
    unsigned untested = 0, early = 0;
    struct mail_row row;

    for (mail_id mail; mail_scan_next(scan, &mail, &row);) {
        if (run_reaches(run, mail, &row) || !is_of_feeds(txn, &row, feeds))
            continue;
        untested += !(row.flags & MAIL_PRUNED);
        early += last && track_takes(TRACK_FULL, &row) &&
                 mail_arrival_compare(&(struct mail_arrival){ run_moment(run, mail, &row), mail },
                                      last) < 0;
    }
    if (untested == 0 || (run->training == TRAIN_ONLINE && early == 0 && !run->is_narrowed))
        return true;
    return fail(error, "run %s cannot test %u further mail%s: %s. Begin a new run with --name",
                run->name, untested, untested == 1 ? "" : "s",
                run->training == TRAIN_SPLIT ? "its split was fixed when it began"
                : run->is_narrowed
                    ? "its dates were fixed when it began"
                    : "it trains in the order of arrival, and already has later mail");
}

static void note_untaught(const settings_t *settings, const struct run_request *request)
{
    bool any_learns = false;

    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        if (!product->full || !request_selects(request, product))
            continue;
        any_learns |= product->full->learns;
        if (!product->full->learns && full_gives_own_verdict(product->full))
            log_note("%s is tested as it stands: a daemon is taught only with trainable = true",
                     product->name);
    }
    if (!any_learns)
        log_warning("no product of this run can learn, so nothing is taught");
}

static bool has_empty_memory(const struct product *product)
{
    return product->full && product->full->learns && product->full->transport == TRANSPORT_COMMAND;
}

char **training_choose_products(store_t *store, const settings_t *settings,
                                const struct run_request *request)
{
    g_autoptr(txn_t) txn = store_read(store);
    g_autoptr(run_t) run = run_find(txn, request->name, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    guint empty = 0;

    if (request->training.kind != TRAIN_NONE)
        note_untaught(settings, request);
    if (request->products || request->training.kind != TRAIN_NONE ||
        (run && run->training != TRAIN_NONE))
        return g_strdupv(request->products);

    for (guint i = 0; i < settings->products->len; i++)
        empty += has_empty_memory(settings->products->pdata[i]);
    if (empty == 0 || empty == settings->products->len)
        return NULL;
    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        if (has_empty_memory(product))
            log_note("%s is left out, as it has learnt nothing yet; test it with spamlab run "
                     "--name trained --train 50%%",
                     product->name);
        else
            g_strv_builder_add(names, product->name);
    }
    return g_strv_builder_end(names);
}
