/* given.c - the one event of such a trial. */
#include "relay/given/given.h"

#include "mail/recorded.h"
#include "relay/attempt.h"
#include "store/mail/place.h"
#include "store/names.h"

/* As short as it can be and still give the same number, since models' scores crowd near 1. */
static void append_score(GString *out, double score)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", score), NULL) != score)
        g_ascii_dtostr(text, sizeof text, score);
    g_string_append(out, text);
}

static void write_prediction(GString *reply, const GArray *predictions, mail_id mail)
{
    static const char *const verdicts[] = { "", "ham", "spam" };
    struct prediction prediction = { 0 };

    if (mail < predictions->len)
        prediction = g_array_index(predictions, struct prediction, mail);
    g_string_append(reply, verdicts[prediction.verdict]);
    if (prediction.has_score)
        append_score(g_string_append(reply, reply->len > 0 ? " " : ""), prediction.score);
}

/* By the first folder that the mail was found in, since a later one may be its owner's doing. */
static void write_folder(GString *reply, txn_t *txn, mail_id mail)
{
    static const char *const verdicts[] = {
        [FILED_UNKNOWN] = "", [FILED_KEPT] = "ham", [FILED_JUNK] = "spam"
    };
    g_autoptr(GArray) places = places_of(txn, mail);

    for (guint i = 0; i < places->len && reply->len == 0; i++)
        g_string_append(reply, verdicts[g_array_index(places, struct place, i).filed]);
}

static void add_names(GPtrArray *names, const GArray *conditions)
{
    for (guint i = 0; i < conditions->len; i++)
        g_ptr_array_add(names,
                        (char *)g_array_index(conditions, struct header_condition, i).header);
}

static void write_marks(GString *marks, txn_t *txn, const settings_t *settings,
                        const struct full_product *product, mail_id mail)
{
    const struct feed *feed =
        settings_feed(settings, name_of(txn, NAME_FEED, mail_row_get(txn, mail).feed));
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    add_names(names, product->spam_if);
    add_names(names, product->scanned_if);
    add_names(names, product->score_from);
    add_names(names, product->rules_from);
    g_ptr_array_add(names, "X-Spam*"); /* where rules are looked for by default */
    g_ptr_array_add(names, NULL);
    recorded_excerpt(marks, txn, mail, feed->trusted_relays, (const char *const *)names->pdata);
}

bool given_record(txn_t *txn, const settings_t *settings, const struct full_product *product,
                  const GArray *predictions, struct trial trial, struct moment now)
{
    g_autoptr(GString) reply = g_string_new(NULL), marks = g_string_new(NULL);
    g_auto(dossier_t) dossier = dossier_read(txn, trial);
    const GPtrArray *events = dossier.events;
    const struct full_event *last = events->len > 0 ? events->pdata[events->len - 1] : NULL;
    uint64_t before = dossier.row.last_event;

    if (predictions)
        write_prediction(reply, predictions, trial.mail);
    else if (product->given.by_folder)
        write_folder(reply, txn, trial.mail);
    else
        write_marks(marks, txn, settings, product, trial.mail);
    if (attempt_set_aside(txn, trial, now) ||
        (last && last->kind == EVENT_ENDED && g_str_equal(last->reply, reply->str)))
        return false;

    struct full_event found = { .kind = EVENT_ENDED,
                                .at = now,
                                .result = SMTP_ACCEPTED,
                                .reply = reply->str,
                                .text = span_of_string(marks),
                                .answer = span_of(""),
                                .transport = product->transport };

    dossier_update(txn, &dossier, &found, product);
    return dossier.row.last_event != before;
}
