/* choices.c - the names and words that a form can offer for each field of a query. */
#include "lab/reading/mails.h"

#include "base/category.h"
#include "base/text.h"
#include "conf/calendar.h"
#include "store/names.h"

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

GPtrArray *lab_choices(lab_t *lab, const char *field)
{
    static const char *const of_products[] = { "product", "blocked-by", "passed-by", "judged-by",
                                               NULL };
    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);

    if (g_str_equal(field, "category")) {
        add_words(choices, category_words);
        add_words(choices, (const char *[]){ "unlabelled", "excluded", "contested", NULL });
    } else if (g_str_equal(field, "outcome")) {
        add_words(choices, full_outcome_words);
        add_words(choices, partial_outcome_words);
    } else if (g_str_equal(field, "track")) {
        add_words(choices, track_words);
    } else if (g_str_equal(field, "feed")) {
        add_names(choices, txn, NAME_FEED);
    } else if (words_find(of_products, field) >= 0) {
        add_names(choices, txn, NAME_PRODUCT);
    } else if (g_str_equal(field, "run") || g_str_equal(field, "versus")) {
        add_runs(choices, txn);
    } else if (g_str_equal(field, "period")) {
        add_periods(choices, lab_settings(lab)->calendar);
    } else if (g_str_equal(field, "rules")) {
        add_words(choices, (const char *[]){ "2.0", "2010", NULL });
    } else {
        return NULL;
    }
    return g_steal_pointer(&choices);
}
