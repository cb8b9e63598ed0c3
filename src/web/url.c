#include "web/url.h"

#include "base/error.h"
#include "base/text.h"
#include "score/method_file.h"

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

static bool set_field(visit_t *visit, const char *const *known, const char *name, const char *value,
                      const char *const *own, GError **error)
{
    if (words_find(known, name) < 0 && !*known)
        return fail_usage(error, "this page takes no field \"%s\"", name);
    if (words_find(known, name) < 0)
        return fail_usage(error, "this page takes no field \"%s\"; did you mean \"%s\"?", name,
                          words_nearest(known, name));
    if (!*value)
        return true;
    if (words_find(own, name) >= 0)
        return g_hash_table_insert(visit->fields, g_ascii_strdown(name, -1), g_strdup(value)) ||
               fail_usage(error, "\"%s\" is given twice", name);

    const struct query_field *field = query_fields;

    while (g_ascii_strcasecmp(field->name, name) != 0)
        field++;
    /* A link must not make the console read a file of its choosing. */
    if (field->set == QUERY_METHOD && !method_is_stock(value))
        return fail_usage(
            error, "the console scores by the rules 2.0 or 2010, or by a closed period's own");
    return query_set(&visit->query, field, value, error);
}

bool query_read(visit_t *visit, const char *text, const char *own, unsigned fields, GError **error)
{
    g_auto(GStrv) names = g_strsplit(own, " ", -1);
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autoptr(GError) problem = NULL;
    GUriParamsIter pairs;

    for (const struct query_field *field = query_fields; field->name; field++)
        if (field->set & fields)
            g_ptr_array_add(known, (char *)field->name);
    for (char **name = names; *name; name++)
        g_ptr_array_add(known, *name);
    g_uri_params_iter_init(&pairs, text, -1, "&", G_URI_PARAMS_WWW_FORM);
    for (;;) {
        g_autofree char *name = NULL, *value = NULL;

        if (!g_uri_params_iter_next(&pairs, &name, &value, &problem))
            return !problem ||
                   fail_usage(error,
                              "the query is not of the form name=value&name=value, in UTF-8");
        if (!set_field(visit, (const char *const *)known->pdata, name, g_strstrip(value),
                       (const char *const *)names, error))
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

char *query_text(const struct query *query, unsigned fields)
{
    GString *text = g_string_new(NULL);

    for (const struct query_field *field = query_fields; field->name; field++) {
        g_autofree const char **values = query_values(query, field);

        for (size_t i = 0; (field->set & fields) && values[i]; i++)
            query_add(text, field->name, values[i]);
    }
    return g_string_free(text, FALSE);
}

char *url_of(const char *path, const char *query, const char *name, const char *value)
{
    g_autoptr(GString) whole = g_string_new(query);

    query_add(whole, name, value);
    return g_strconcat(path, whole->len > 0 ? "?" : "", whole->str, NULL);
}

char *mail_url(mail_id mail, const char *query)
{
    g_autofree char *path = g_strdup_printf("/mail/%u", mail);

    return url_of(path, query, NULL, NULL);
}

char *url_with_id(const char *path, const char *query, const char *name, mail_id id)
{
    g_autofree char *number = g_strdup_printf("%u", id);

    return url_of(path, query, name, number);
}
