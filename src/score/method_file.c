/* method_file.c - a method of scoring, from its file. */
#include "score/method_file.h"

#include <math.h>

#include "base/data.h"
#include "base/error.h"
#include "conf/reader.h"

#define SUFFIX ".rules"

static milli_t read_milli(struct section *section, const char *key, milli_t fallback, double least,
                          double most)
{
    if (!section_has(section, key))
        return fallback;

    double exact = section_number(section, key, least, least, most) * MILLI;

    if (fabs(exact - round(exact)) > 1e-6)
        section_error(section, key, "%s has more than three decimals", key);
    return llround(exact);
}

static void read_award(struct section *section, struct award *award)
{
    award->name = section_name(section, "name");
    if (g_ascii_strcasecmp(award->name, "none") == 0)
        section_error(section, "name", "\"none\" stands for no award; choose another name");
    award->title = section_text(section, "title", award->name);
    award->least_final_score = read_milli(section, "final_score", NO_LIMIT, -100, 100);
    award->least_catch_rate = read_milli(section, "catch_rate", NO_LIMIT, 0, 100);
    award->most_false_positives = section_int(section, "false_positives", NO_LIMIT, 0, INT32_MAX);
    award->most_newsletter_rate = read_milli(section, "newsletter_rate", NO_LIMIT, 0, 100);
    for (int p = 0; p < PERCENTILE_COUNT; p++)
        award->slowest[p] = section_choice(section, percentile_names[p], colour_names, COLOUR_RED);
}

static void read_awards(struct section *root, method_t *method)
{
    struct section *const *groups = section_groups(root, "awards");

    while (groups[method->award_count] != NULL)
        method->award_count++;
    method->awards = section_keep(root, g_new0(struct award, method->award_count + 1), g_free);
    for (size_t i = 0; i < method->award_count; i++)
        read_award(groups[i], &method->awards[i]);
}

static void read_delay(struct section *section, usec_t *limits)
{
    static const usec_t usual[COLOUR_RED] = { 30 * SECOND, 2 * MINUTE, 10 * MINUTE };

    for (int c = 0; c < COLOUR_RED; c++) {
        limits[c] = section_duration(section, colour_names[c], usual[c]);
        if (c > 0 && limits[c] < limits[c - 1])
            section_error(section, colour_names[c], "%s must not be shorter than %s",
                          colour_names[c], colour_names[c - 1]);
    }
}

static struct procedure read_procedure(struct section *section)
{
    struct procedure procedure;

    procedure.withdrawal_notice = section_duration(section, "withdrawal_notice", 0);
    procedure.dispute_limit = section_duration(section, "dispute_limit", 7 * DAY);
    procedure.feedback_sample =
        (unsigned)section_int(section, "feedback_sample", 400, 1, INT32_MAX);
    return procedure;
}

static void read_method(struct section *root, method_t *method)
{
    method->name = section_name(root, "name");
    method->digest = section_digest_without(root, "procedure");
    section_require(root, "fp_penalty");
    method->fp_penalty = read_milli(root, "fp_penalty", 0, 0, 1000);
    method->unwanted_weight = read_milli(root, "unwanted_weight", MILLI, 0, 1);
    method->newsletters_are_ham = section_bool(root, "newsletters_are_ham", false);
    method->newsletter_weight = read_milli(root, "newsletter_weight", MILLI, 0, 1);
    method->newsletter_cap = read_milli(root, "newsletter_cap", 100 * MILLI, 0, 100);
    if (method->newsletters_are_ham &&
        (method->newsletter_weight != MILLI || method->newsletter_cap != 100 * MILLI))
        section_error(root, "newsletters_are_ham",
                      "newsletters that are ham have no weight or cap of their own");
    method->newsletters_per_subscription =
        (unsigned)section_int(root, "newsletters_per_subscription", 0, 1, INT32_MAX);
    method->false_positives_per_sender =
        (unsigned)section_int(root, "false_positives_per_sender", 0, 1, INT32_MAX);
    method->leave_out_own_domain = section_bool(root, "leave_out_own_domain", false);
    method->shared_verdict_decides = section_bool(root, "shared_verdict_decides", false);
    read_delay(section_group(root, "delay"), method->delay_limits);
    read_awards(root, method);
    method->procedure = read_procedure(section_group(root, "procedure"));
}

/* Takes over opened, which is NULL after an error. */
static method_t *method_of(reader_t *opened, GError **error)
{
    g_autoptr(reader_t) reader = opened;

    if (reader == NULL)
        return NULL;

    method_t *method = section_new0(reader_root(reader), method_t);

    read_method(reader_root(reader), method);
    if (!reader_finish(reader, error))
        return NULL;
    method->reader = g_steal_pointer(&reader);
    return method;
}

/* NULL if no method of that name comes with spamlab. */
static char *stock_path(const char *name)
{
    g_autofree char *folder = data_folder("rules");
    g_autofree char *path = g_strconcat(folder, "/", name, SUFFIX, NULL);

    if (strchr(name, '/') != NULL || !g_file_test(path, G_FILE_TEST_EXISTS))
        return NULL;
    return g_steal_pointer(&path);
}

/* An edited copy must not pass for the published method whose name it still bears. */
static void mark_edited_copy(method_t *method)
{
    g_autofree char *path = stock_path(method->name);
    g_autoptr(method_t) namesake = path ? method_of(reader_open(path, NULL), NULL) : NULL;

    if (namesake != NULL && strcmp(namesake->digest, method->digest) != 0)
        method->name = section_keep(reader_root(method->reader),
                                    g_strconcat(method->name, " (edited)", NULL), g_free);
}

method_t *method_load(const char *name, GError **error)
{
    if (name == NULL)
        name = METHOD_DEFAULT;

    g_autofree char *stock = stock_path(name);

    if (stock != NULL)
        return method_of(reader_open(stock, error), error);
    if (!g_file_test(name, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *folder = data_folder("rules");

        fail_usage(error,
                   "unknown rules \"%s\": neither a file nor a rule set in %s, such as 2.0 or 2010",
                   name, folder);
        return NULL;
    }

    method_t *method = method_of(reader_open(name, error), error);

    if (method != NULL)
        mark_edited_copy(method);
    return method;
}

bool method_is_stock(const char *name)
{
    g_autofree char *path = stock_path(name);

    return path != NULL;
}

char *method_text(const method_t *method)
{
    return reader_text(method->reader);
}

method_t *method_restore(const char *name, const char *text, GError **error)
{
    if (text == NULL)
        return method_load(name, error);

    method_t *method = method_of(reader_of_text(name, text, error), error);

    if (method != NULL && !method_is_stock(name))
        mark_edited_copy(method);
    return method;
}

void method_free(method_t *method)
{
    if (method != NULL)
        reader_free(method->reader);
}
