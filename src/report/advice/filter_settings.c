/* filter_settings.c - what tune advises, as lines for the filter's own settings. */
#include "report/advice/advice.h"

#include "report/figure.h"

#include <math.h>

/* For a filter that spamlab does not know, the words of spamlab.conf. */
static const struct dialect *words_of(const tuning_t *tuning)
{
    static const struct dialect filter = {
        .threshold = { "spamlab.conf, or in the filter's own words in its settings",
                       .line = "threshold = {points};" },
        .rule = { "the filter's settings, in its own words", .line = "{rule} = {points}" },
    };
    static const struct dialect service = {
        .threshold = { "the product's listed_if, and wherever you act on its score",
                       .line = "at_least = {points};" },
    };

    if (tuning->dialect && (tuning->dialect->rule.line || tuning->changes->len == 0))
        return tuning->dialect;
    return tuning->results->scope->track == TRACK_FULL ? &filter : &service;
}

static void add_setting(GArray *settings, const struct phrase *phrase, const char *rule,
                        double points)
{
    GString *line = g_string_new(phrase->line);

    g_string_replace(line, "{rule}", rule, 1);

    size_t points_at = (size_t)(g_strrstr(line->str, "{points}") - line->str);
    g_string_erase(line, (gssize)points_at, strlen("{points}"));
    g_string_insert(line, (gssize)points_at, figure_threshold(points).str);
    g_array_append_vals(settings,
                        &(struct setting){ phrase, g_string_free(line, FALSE), points_at }, 1);
}

/* rspamd takes the action with the highest threshold that a score reaches. So greylisting above the
 * new threshold would pass spam, and rejecting below it would block ham. */
static void add_neighbours(GArray *settings, const tuning_t *tuning, double threshold)
{
    const struct dialect *dialect = tuning->dialect;
    const struct cutoff *cutoff = &tuning->cutoff;

    if (!dialect || !dialect->milder.line)
        return;
    if (threshold <= dialect->usual_milder)
        add_setting(settings, &dialect->milder, "", floor(threshold) - 1);
    if (!cutoff->is_stated && cutoff->named <= threshold)
        add_setting(settings, &dialect->harsher, "", ceil(threshold + cutoff->named));
}

static void clear_setting(void *setting)
{
    g_free(((struct setting *)setting)->line);
}

GArray *tuning_settings(const tuning_t *tuning)
{
    const struct dialect *dialect = words_of(tuning);
    GArray *settings = g_array_new(FALSE, FALSE, sizeof(struct setting));
    bool is_advised = tuning_has_advice(tuning) && isnan(tuning->tried);
    double threshold = is_advised ? tuning->advice.threshold : tuning->tried;
    const struct what_if *what_if = &tuning->what_if;

    g_array_set_clear_func(settings, clear_setting);
    /* A change that the user tried gets its lines too, unless it is a loss. */
    if (!is_advised && (!what_if->is_asked ||
                        what_if->scores.final_score.value < what_if->before.final_score.value))
        return settings;
    for (guint i = 0; i < tuning->changes->len; i++) {
        const struct rule_change *change = &g_array_index(tuning->changes, struct rule_change, i);

        add_setting(settings, &dialect->rule, change->rule->name, change->weight);
    }
    if (isfinite(threshold)) {
        add_setting(settings, &dialect->threshold, "", threshold);
        add_neighbours(settings, tuning, threshold);
    }
    return settings;
}

void section_filter_settings(page_t *page, const tuning_t *tuning)
{
    g_autoptr(GArray) settings = tuning_settings(tuning);
    const char *last = "";

    if (settings->len > 0)
        page_put(page, BLOCK_SECTION, "The settings%s",
                 tuning_has_advice(tuning) && isnan(tuning->tried) ? "" : " that you tried");
    for (guint i = 0; i < settings->len; i++) {
        const struct setting *setting = &g_array_index(settings, struct setting, i);

        if (!g_str_equal(setting->phrase->place, last))
            page_put(page, BLOCK_TEXT, "In %s:", setting->phrase->place);
        page_put(page, BLOCK_LINE, "%s", setting->line);
        last = setting->phrase->place;
    }
}
