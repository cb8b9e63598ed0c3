/* erasure.c - keeps closed periods verifiable, and free of a mail that is erased. */
#include "lab/official/erasure.h"

#include "conf/calendar.h"
#include "lab/official/freeze.h"
#include "mail/scan.h"
#include "mail/summary.h"
#include "store/mail/catalogue.h"

#define EVIDENCE "evidence" /* the digest is stored as one more format of the frozen report */
#define FIRST_WITHOUT_SUBJECTS "1.3.0" /* earlier releases froze them into private reports */
#define WITHDRAWN                                                                                  \
    "This form of the report was withdrawn, as it may have quoted a mail that has been erased. "   \
    "Its JSON and CSV stay as they were frozen.\n"

enum {
    QUOTED_BYTES = 60 /* the least of a subject that a report shows */
};

static struct frozen_report *frozen_of(txn_t *txn, const struct closing *closing,
                                       enum track_kind track, bool is_public, const char *format)
{
    return frozen_report_find(
        txn, &(struct frozen_report){ closing->number, track, is_public, .format = format });
}

static bool is_within(txn_t *txn, const struct closing *closing, mail_id mail)
{
    return period_holds(&(struct period){ .from = closing->from, .to = closing->to },
                        mail_row_get(txn, mail).arrived);
}

struct seal seal_after_erasures(txn_t *txn, const struct closing *closing, enum track_kind track,
                                bool is_public)
{
    g_autofree struct frozen_report *left = frozen_of(txn, closing, track, is_public, EVIDENCE);
    g_autofree char *digest = left ? span_dup(left->content) : NULL;
    struct seal seal = closing->seals[track][is_public];

    if (digest)
        g_strlcpy(seal.parts[SEAL_EVIDENCE], digest, sizeof seal.parts[SEAL_EVIDENCE]);
    return seal;
}

/* One of a closing's two seals of filters. The evidence of lists is never erased. */
struct sealed {
    struct query query;
    struct frozen_report digest;
};

static struct seal seal_today(txn_t *txn, lab_t *lab, const struct query *query)
{
    g_autoptr(scope_t) scope = scope_new(txn, lab_settings(lab), query, NULL);

    return scope ? seal_make(scope, true) : (struct seal){ 0 };
}

static void add_if_whole(GPtrArray *whole, txn_t *txn, lab_t *lab, const struct closing *closing,
                         bool is_public)
{
    struct sealed sealed = {
        { .period = g_intern_string(closing->period),
          .track = track_words[TRACK_FULL],
          .public_only = is_public },
        { closing->number, TRACK_FULL, is_public, .format = EVIDENCE },
    };
    struct seal then = seal_after_erasures(txn, closing, TRACK_FULL, is_public);
    struct seal now = seal_is_empty(&then) ? then : seal_today(txn, lab, &sealed.query);

    if (!seal_is_empty(&now) && g_str_equal(now.parts[SEAL_EVIDENCE], then.parts[SEAL_EVIDENCE]))
        g_ptr_array_add(whole, g_memdup2(&sealed, sizeof sealed));
}

GPtrArray *erasure_find_whole(lab_t *lab, const char *mail)
{
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) closings = closings_in_force(txn);
    mail_id named = mail_id_parse(txn, mail, NULL);
    g_autoptr(GArray) twins = named ? mail_twins(txn, named) : NULL;
    GPtrArray *whole = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; twins && i < closings->len; i++) {
        bool is_touched = false;

        for (guint twin = 0; twin < twins->len; twin++)
            is_touched |= is_within(txn, closings->pdata[i], g_array_index(twins, mail_id, twin));
        for (int is_public = 0; is_touched && is_public <= 1; is_public++)
            add_if_whole(whole, txn, lab, closings->pdata[i], is_public);
    }
    return whole;
}

bool erasure_reseal(lab_t *lab, const GPtrArray *whole, GError **error)
{
    for (guint i = 0; i < whole->len; i++) {
        const struct sealed *sealed = whole->pdata[i];
        struct frozen_report digest = sealed->digest;
        g_autoptr(txn_t) reading = store_read(lab_store(lab));
        struct seal now = seal_today(reading, lab, &sealed->query);
        g_autofree struct frozen_report *earlier = frozen_report_find(reading, &digest);

        if (!txn_finish(reading, error))
            return false;

        g_autoptr(txn_t) writing = store_write(lab_store(lab));
        digest.number = earlier ? earlier->number : 0;
        digest.content = span_of(now.parts[SEAL_EVIDENCE]);
        frozen_report_add(writing, &digest);
        if (!txn_finish(writing, error))
            return false;
    }
    return true;
}

/* By its words, which no escaping changes. The HTML quotes all that the text does. */
static bool may_quote(const struct frozen_report *html, const char *subject)
{
    g_autofree char *start = g_strndup(subject, QUOTED_BYTES);
    g_auto(GStrv) words =
        g_strsplit(g_strcanon(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, ' '), " ", -1);

    for (char **word = words; *word; word++)
        if (!memmem(html->content.data, html->content.len, *word, strlen(*word)))
            return false;
    return true;
}

static void withdraw(txn_t *txn, const struct closing *closing, enum track_kind track, mail_id mail)
{
    g_autofree struct frozen_report *html = frozen_of(txn, closing, track, false, "html");
    g_autofree struct frozen_report *text = frozen_of(txn, closing, track, false, "text");

    if (!html || !text || !may_quote(html, summary_of(txn, mail).subject))
        return;
    html->content = text->content = span_of(WITHDRAWN);
    frozen_report_add(txn, html);
    frozen_report_add(txn, text);
}

void erasure_withdraw_reports(txn_t *txn, mail_id mail)
{
    g_autoptr(GPtrArray) closings = closings_all(txn);

    for (guint i = 0; i < closings->len; i++) {
        const struct closing *closing = closings->pdata[i];
        bool has_subjects = closing_is_before(closing, FIRST_WITHOUT_SUBJECTS);

        for (enum track_kind track = 0; has_subjects && track < TRACK_COUNT; track++)
            if (is_within(txn, closing, mail))
                withdraw(txn, closing, track, mail);
    }
}
