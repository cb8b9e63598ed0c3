#include "web/filters.h"

#include "base/category.h"
#include "base/text.h"
#include "conf/calendar.h"
#include "store/names.h"
#include "store/trials/run.h"
#include "web/markup.h"
#include "web/url.h"

static void add_words(GPtrArray *choices, const char *const *words)
{
    for (; *words; words++)
        if (!g_ptr_array_find_with_equal_func(choices, *words, g_str_equal, NULL))
            g_ptr_array_add(choices, g_strdup(*words));
}

static void add_names(GPtrArray *choices, txn_t *txn, enum name_kind kind)
{
    for (unsigned number = 1; number <= name_count(txn, kind); number++)
        g_ptr_array_add(choices, g_strdup(name_of(txn, kind, (uint16_t)number)));
}

static void add_runs(GPtrArray *choices, txn_t *txn)
{
    g_autoptr(GPtrArray) runs = run_list(txn);

    for (guint i = runs->len; i-- > 0;)
        g_ptr_array_add(choices, g_strdup(((const run_t *)runs->pdata[i])->name));
}

static void add_periods(GPtrArray *choices, const struct calendar *calendar)
{
    const struct period *period;

    for (size_t i = 0; (period = calendar_entry(calendar, i)); i++)
        if (period->kind == PERIOD_OFFICIAL)
            g_ptr_array_add(choices, g_strdup(period->name));
}

GPtrArray *choices_for(const visit_t *visit, txn_t *txn, const char *term)
{
    static const char *const of_products[] = { "product", "blocked-by", "passed-by", NULL };
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);

    if (g_str_equal(term, "category")) {
        add_words(choices, category_words);
        add_words(choices, (const char *[]){ "unlabelled", "excluded", "contested", NULL });
    } else if (g_str_equal(term, "outcome")) {
        add_words(choices, full_outcome_words);
        add_words(choices, partial_outcome_words);
    } else if (g_str_equal(term, "track")) {
        add_words(choices, track_words);
    } else if (g_str_equal(term, "feed")) {
        add_names(choices, txn, NAME_FEED);
    } else if (words_find(of_products, term) >= 0) {
        add_names(choices, txn, NAME_PRODUCT);
    } else if (g_str_equal(term, "run")) {
        add_runs(choices, txn);
    } else if (g_str_equal(term, "period")) {
        add_periods(choices, lab_settings(visit->lab)->calendar);
    } else {
        return NULL;
    }
    return g_steal_pointer(&choices);
}

static char *caption_of(const char *term)
{
    char *caption = g_strdelimit(g_strdup(g_str_equal(term, "ip") ? "IP" : term), "-", ' ');

    *caption = g_ascii_toupper(*caption);
    return caption;
}

static void put_field(visit_t *visit, txn_t *txn, const char *term, const char *value)
{
    static const char *const dates[] = { "from", "to", NULL };
    g_autoptr(GPtrArray) choices = choices_for(visit, txn, term);
    g_autofree char *caption = caption_of(term);

    if (!choices)
        put_input(visit->out, caption, term, value,
                  words_find(dates, term) >= 0 ? "YYYY-MM-DD" : "");
    else if (choices->len > 0 || value)
        put_select(visit->out, caption, term, value, g_str_equal(term, "run") ? "latest" : "any",
                   g_steal_pointer(&choices));
}

static void put_term(visit_t *visit, txn_t *txn, const struct search_term *term)
{
    /* These come from a report's links, and would only crowd an empty form. */
    static const char *const rare[] = { "cause", "step", "sublist", "scored", NULL };
    g_autofree const char **values = term_values(&visit->search, term);
    g_autofree char *caption = caption_of(term->name);

    if (!*values && words_find(rare, term->name) >= 0)
        return;
    if (term->kind == TERM_FLAG)
        put_checkbox(visit->out, caption, term->name, *values != NULL);
    else
        for (size_t i = 0; i == 0 || values[i]; i++)
            put_field(visit, txn, term->name, values[i]);
}

static void put_chips(visit_t *visit, const struct search_term *term)
{
    g_autofree const char **values = term_values(&visit->search, term);
    g_autofree char *caption = caption_of(term->name);

    for (size_t i = 0; values[i]; i++) {
        g_autofree char *query = query_of_search_without(&visit->search, term, values[i]);
        g_autofree char *url = url_of(visit->path, query, NULL, NULL);

        put(visit->out,
            "<a class=\"chip\" href=\"%s\" title=\"%s. Click to drop this.\">%s <b>%s</b></a>\n",
            url, term->help, caption, term->kind == TERM_FLAG ? "" : values[i]);
    }
}

void put_search(visit_t *visit, txn_t *txn, enum search_terms terms)
{
    put(visit->out, "<div class=\"search\">\n");
    for (const struct search_term *term = search_terms; term->name; term++)
        put_chips(visit, term);
    put(visit->out,
        "<details><summary data-key=\"f\">Filter <kbd>f</kbd></summary>\n"
        "<form action=\"%s\" class=\"fields\">\n",
        visit->path);
    for (const struct search_term *term = search_terms; term->name && term->group <= terms; term++)
        put_term(visit, txn, term);
    put(visit->out, "<button class=\"primary\">Search</button></form></details></div>\n");
    visit->kept = visit->out->len;
}

void put_scope_fields(visit_t *visit, txn_t *txn)
{
    static const char *const names[] = { "run", "period", "feed", "from", "to" };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        put_field(visit, txn, names[i], visit_field(visit, names[i]));
}
