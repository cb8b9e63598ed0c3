#include "web/url.h"

#include "base/error.h"
#include "base/text.h"

char *query_find(const char *query, const char *name)
{
    g_autoptr(GHashTable) fields = g_uri_parse_params(query, -1, "&", G_URI_PARAMS_WWW_FORM, NULL);

    return fields ? g_strdup(g_hash_table_lookup(fields, name)) : NULL;
}

char *query_without(const char *query, const char *name)
{
    g_auto(GStrv) fields = g_strsplit(query, "&", -1);
    g_autofree char *start = g_strconcat(name ? name : "", "=", NULL);
    GString *rest = g_string_new(NULL);

    for (char **field = fields; *field; field++)
        if (**field && g_strcmp0(strchr(*field, '='), "=") != 0 && !g_str_has_prefix(*field, start))
            g_string_append_printf(rest, "%s%s", rest->len > 0 ? "&" : "", *field);
    return g_string_free(rest, FALSE);
}

static bool set_term(struct search *search, const struct search_term *term, const char *value,
                     GError **error)
{
    static const char *const answers[] = { "no", "yes", NULL };
    void *field = search_field(search, term);

    if (term->kind == TERM_FLAG)
        return (*(gboolean *)field = words_choose(answers, value, "answer", error)) >= 0;
    if (term->kind == TERM_LIST) {
        char ***list = field;
        guint count = *list ? g_strv_length(*list) : 0;

        *list = g_renew(char *, *list, count + 2);
        (*list)[count] = g_strdup(value);
        (*list)[count + 1] = NULL;
        return true;
    }
    if (*(char **)field)
        return fail_usage(error, "\"%s\" is given twice", term->name);
    *(char **)field = g_strdup(value);
    return true;
}

/* known has the terms first, in the order of their table. */
static bool set_field(visit_t *visit, const GPtrArray *known, guint terms, const char *name,
                      const char *value, GError **error)
{
    const char *const *words = (const char *const *)known->pdata;
    int place = words_find(words, name);

    if (place < 0 && !*words)
        return fail_usage(error, "this page takes no field \"%s\"", name);
    if (place < 0)
        return fail_usage(error, "this page takes no field \"%s\"; did you mean \"%s\"?", name,
                          words_nearest(words, name));
    if (!*value)
        return true;
    if ((guint)place < terms)
        return set_term(&visit->search, &search_terms[place], value, error);
    return g_hash_table_insert(visit->fields, g_strdup(words[place]), g_strdup(value)) ||
           fail_usage(error, "\"%s\" is given twice", name);
}

bool query_read(visit_t *visit, const char *query, const char *own, const enum search_terms *terms,
                GError **error)
{
    g_auto(GStrv) names = g_strsplit(own, " ", -1);
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autoptr(GError) problem = NULL;
    GUriParamsIter fields;

    for (const struct search_term *term = search_terms;
         terms && term->name && term->group <= *terms; term++)
        g_ptr_array_add(known, (char *)term->name);

    guint term_count = known->len;

    for (char **name = names; *name; name++)
        g_ptr_array_add(known, *name);
    g_uri_params_iter_init(&fields, query, -1, "&", G_URI_PARAMS_WWW_FORM);
    for (;;) {
        g_autofree char *name = NULL, *value = NULL;

        if (!g_uri_params_iter_next(&fields, &name, &value, &problem))
            return !problem ||
                   fail_usage(error,
                              "the query is not of the form name=value&name=value, in UTF-8");
        if (!set_field(visit, known, term_count, name, g_strstrip(value), error))
            return false;
    }
}

void query_add(GString *query, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(query, "%s%s=", query->len > 0 ? "&" : "", name);
    g_string_append_uri_escaped(query, value, NULL, FALSE);
}

const char **term_values(const struct search *search, const struct search_term *term)
{
    const void *field = search_field(search, term);
    char **list = term->kind == TERM_LIST ? *(char **const *)field : NULL;

    if (list)
        return g_memdup2(list, (g_strv_length(list) + 1) * sizeof *list);

    const char **values = g_new0(const char *, 2);

    if (term->kind == TERM_TEXT)
        values[0] = *(const char *const *)field;
    else if (term->kind == TERM_FLAG && *(const gboolean *)field)
        values[0] = "yes";
    return values;
}

char *query_of_search_without(const struct search *search, const struct search_term *term,
                              const char *value)
{
    GString *query = g_string_new(NULL);

    for (const struct search_term *each = search_terms; each->name; each++) {
        g_autofree const char **values = term_values(search, each);

        for (size_t i = 0; values[i]; i++)
            if (each != term || !g_str_equal(values[i], value))
                query_add(query, each->name, values[i]);
    }
    return g_string_free(query, FALSE);
}

char *query_of_search(const struct search *search)
{
    return query_of_search_without(search, NULL, "");
}

char *url_of(const char *path, const char *query, const char *name, const char *value)
{
    g_autoptr(GString) whole = g_string_new(query);

    query_add(whole, name, value);
    return g_strconcat(path, whole->len > 0 ? "?" : "", whole->str, NULL);
}

char *url_with_id(const char *path, const char *query, const char *name, mail_id id)
{
    g_autofree char *number = g_strdup_printf("%u", id);

    return url_of(path, query, name, number);
}
