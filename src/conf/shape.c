/* shape.c - the settings that shape what a run sends, as lines that can be stored and compared. */
#include "conf/parts.h"

#define EQUALS " = "
#define FEED_PREFIX "feed "

GPtrArray *shape_new(struct section *section)
{
    return section_keep(section, g_ptr_array_new_with_free_func(g_free),
                        (GDestroyNotify)g_ptr_array_unref);
}

void shape_add(GPtrArray *shape, const char *key, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(shape, g_strdup_printf("%s" EQUALS "%s", key, value));
}

const char *shape_value(const GPtrArray *shape, const char *key)
{
    g_autofree char *start = g_strconcat(key, EQUALS, NULL);

    for (guint i = 0; i < shape->len; i++)
        if (g_str_has_prefix(shape->pdata[i], start))
            return (const char *)shape->pdata[i] + strlen(start);
    return NULL;
}

char *shape_feed_key(const char *feed, const char *key)
{
    g_autofree char *folded = g_ascii_strdown(feed, -1);

    return g_strconcat(FEED_PREFIX, folded, ": ", key, NULL);
}

bool shape_is_of_feed(const char *line, const char *feed)
{
    g_autofree char *prefix = feed ? shape_feed_key(feed, "") : g_strdup(FEED_PREFIX);

    return g_str_has_prefix(line, prefix);
}

/* An empty list adds no line, so that a release with more settings finds an older run unchanged. */
void shape_add_texts(GPtrArray *shape, const char *key, const char *const *texts)
{
    for (; texts && *texts; texts++) {
        g_autofree char *folded = g_ascii_strdown(*texts, -1);

        shape_add(shape, key, "%s", folded);
    }
}

void shape_add_nets(GPtrArray *shape, const char *key, const GArray *nets)
{
    for (guint i = 0; nets && i < nets->len; i++) {
        const struct ip_net *net = &g_array_index(nets, struct ip_net, i);

        shape_add(shape, key, "%s/%u", ip_text(&net->base).str, net->prefix);
    }
}
