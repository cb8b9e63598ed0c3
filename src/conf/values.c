/* values.c - one setting as text, a number, a duration, an address or a pattern. */
#include "conf/reader.h"

#include "base/category.h"
#include "base/text.h"

#include <inttypes.h>
#include <libconfig.h>
#include <math.h>

static enum value_type type_of(const config_setting_t *setting)
{
    switch (setting ? config_setting_type(setting) : CONFIG_TYPE_NONE) {
    case CONFIG_TYPE_NONE:
        return VALUE_ABSENT;
    case CONFIG_TYPE_STRING:
        return VALUE_TEXT;
    case CONFIG_TYPE_BOOL:
        return VALUE_BOOL;
    case CONFIG_TYPE_GROUP:
        return VALUE_GROUP;
    case CONFIG_TYPE_ARRAY:
    case CONFIG_TYPE_LIST:
        return VALUE_LIST;
    default:
        return VALUE_NUMBER;
    }
}

enum value_type section_type(struct section *section, const char *key)
{
    return type_of(section_find(section, key));
}

static const config_setting_t *find_typed(struct section *section, const char *key,
                                          enum value_type type, const char *wanted)
{
    const config_setting_t *setting = section_find(section, key);

    if (setting && type_of(setting) != type) {
        section_error(section, key, "must be %s", wanted);
        return NULL;
    }
    return setting;
}

static const char *find_text(struct section *section, const char *key, const char *wanted)
{
    const config_setting_t *setting = find_typed(section, key, VALUE_TEXT, wanted);

    return setting ? config_setting_get_string(setting) : NULL;
}

static double number_of(const config_setting_t *setting)
{
    return config_setting_type(setting) == CONFIG_TYPE_FLOAT
               ? config_setting_get_float(setting)
               : (double)config_setting_get_int64(setting);
}

const char *section_text(struct section *section, const char *key, const char *fallback)
{
    const char *text = find_text(section, key, "text in double quotes");

    return text ? text : fallback;
}

bool section_bool(struct section *section, const char *key, bool fallback)
{
    const config_setting_t *setting =
        find_typed(section, key, VALUE_BOOL, "true or false, without quotes");

    return setting ? config_setting_get_bool(setting) : fallback;
}

double section_number(struct section *section, const char *key, double fallback, double least,
                      double most)
{
    const config_setting_t *setting =
        find_typed(section, key, VALUE_NUMBER, "a number, without quotes");

    if (!setting)
        return fallback;
    if (number_of(setting) >= least && number_of(setting) <= most)
        return number_of(setting);
    section_error(section, key, "must be from %.15g to %.15g", least, most);
    return fallback;
}

int64_t section_int(struct section *section, const char *key, int64_t fallback, int64_t least,
                    int64_t most)
{
    const config_setting_t *setting =
        find_typed(section, key, VALUE_NUMBER, "a whole number, without quotes");

    if (!setting)
        return fallback;
    int64_t number = config_setting_get_int64(setting);
    if (config_setting_type(setting) != CONFIG_TYPE_FLOAT && number >= least && number <= most)
        return number;
    section_error(section, key, "must be a whole number from %" PRId64 " to %" PRId64, least, most);
    return fallback;
}

static const char *element_text(struct section *section, const config_setting_t *element)
{
    if (type_of(element) == VALUE_NUMBER && config_setting_type(element) != CONFIG_TYPE_FLOAT)
        return section_keep(section, g_strdup_printf("%lld", config_setting_get_int64(element)),
                            g_free);
    return config_setting_get_string(element);
}

const char *const *section_texts(struct section *section, const char *key)
{
    const config_setting_t *setting = section_find(section, key);

    if (!setting)
        return NULL;
    bool listed = type_of(setting) == VALUE_LIST;
    int count = listed ? config_setting_length(setting) : 1;
    const char **texts = section_keep(section, g_new0(const char *, count + 1), g_free);
    for (int i = 0; i < count; i++) {
        texts[i] = element_text(section, listed ? config_setting_get_elem(setting, i) : setting);
        if (!texts[i]) {
            section_error(section, key, "must be a list of texts, as in [ \"a\", \"b\" ]");
            break;
        }
    }
    return texts;
}

GArray *section_numbers(struct section *section, const char *key, const char *what, unsigned least,
                        unsigned most)
{
    GArray *numbers = section_array(section, sizeof(unsigned));
    guint64 number;

    for (const char *const *text = section_texts(section, key); text && *text; text++) {
        if (g_ascii_string_to_unsigned(*text, 10, least, most, &number, NULL))
            g_array_append_vals(numbers, &(unsigned){ (unsigned)number }, 1);
        else
            section_error(section, key, "\"%s\" is no %s from %u to %u", *text, what, least, most);
    }
    return numbers;
}

int section_choice(struct section *section, const char *key, const char *const *words, int fallback)
{
    g_autoptr(GError) problem = NULL;
    const char *word = section_text(section, key, NULL);
    int index = word ? words_choose(words, word, "value", &problem) : fallback;

    if (problem)
        section_error(section, key, "%s", problem->message);
    return problem ? fallback : index;
}

const char *section_name(struct section *section, const char *key)
{
    const char *name = section_require(section, key) ? section_text(section, key, NULL) : NULL;

    if (name && name_is_valid(name))
        return name;
    if (name)
        section_error(section, key, "must be 1 to 64 bytes of printable text");
    return "";
}

usec_t section_duration(struct section *section, const char *key, usec_t fallback)
{
    g_autoptr(GError) problem = NULL;
    const char *text = find_text(section, key, "a duration with a unit, such as \"30s\"");
    usec_t duration = fallback;

    if (text && !duration_parse(text, &duration, &problem))
        section_error(section, key, "%s", problem->message);
    return duration;
}

usec_t section_moment(struct section *section, const char *key, usec_t day_length, usec_t fallback)
{
    const char *text = section_text(section, key, NULL);
    g_autoptr(GError) problem = NULL;
    bool whole_day = false;
    usec_t moment = fallback;

    if (text && !time_parse(text, &moment, &whole_day, &problem))
        section_error(section, key, "%s", problem->message);
    return moment + (whole_day ? day_length : 0);
}

static double parse_size(const char *text)
{
    static const char *const units[] = { "",   "B",   "",  "K",  "KB",  "KiB", "M",
                                         "MB", "MiB", "G", "GB", "GiB", NULL };
    enum {
        SPELLINGS = 3
    };
    char *end;
    double number = g_ascii_strtod(text, &end);
    int unit = words_find(units, end + strspn(end, " "));

    return unit < 0 ? 0 : ldexp(number, 10 * (unit / SPELLINGS));
}

size_t section_size(struct section *section, const char *key, size_t fallback, size_t most)
{
    const config_setting_t *setting = section_find(section, key);

    if (!setting)
        return fallback;
    double size = type_of(setting) == VALUE_TEXT ? parse_size(config_setting_get_string(setting))
                                                 : number_of(setting);
    if (size >= 1 && size <= (double)most)
        return (size_t)size;
    section_error(section, key, "must be a size such as \"64MB\", of at most %zu bytes", most);
    return fallback;
}

/* The time for each, or 0. */
static double parse_rate(const char *text)
{
    char *end;
    double count = g_ascii_strtod(text, &end);
    usec_t span = SECOND;

    end += strspn(end, " ");
    if (*end == '/') {
        const char *unit = end + 1 + strspn(end + 1, " ");
        g_autofree char *duration = g_strconcat(g_ascii_isalpha(*unit) ? "1" : "", unit, NULL);

        if (!duration_parse(duration, &span, NULL))
            return 0;
    } else if (*end) {
        return 0;
    }
    return count > 0 ? (double)span / count : 0;
}

usec_t section_rate(struct section *section, const char *key)
{
    const config_setting_t *setting = section_find(section, key);
    double interval = 0;

    if (!setting)
        return 0;
    if (type_of(setting) == VALUE_TEXT)
        interval = parse_rate(config_setting_get_string(setting));
    else if (number_of(setting) > 0)
        interval = (double)SECOND / number_of(setting);
    if (interval > 0 && interval <= (double)(366 * DAY))
        return (usec_t)ceil(interval);
    section_error(section, key, "must be a rate such as \"10/s\", \"4/m\" or \"1/2s\"");
    return 0;
}

unsigned section_categories(struct section *section, const char *key)
{
    g_autoptr(GError) problem = NULL;
    const char *const *words = section_texts(section, key);
    g_autofree char *text = words ? g_strjoinv(",", (char **)words) : NULL;
    unsigned set = 0;

    if (text && !categories_parse(text, &set, &problem))
        section_error(section, key, "%s", problem->message);
    return set;
}

const struct pattern *section_pattern(struct section *section, const char *key)
{
    g_autoptr(GError) problem = NULL;
    const char *source = section_text(section, key, NULL);
    struct pattern *pattern = source ? pattern_new(source, &problem) : NULL;

    if (problem)
        section_error(section, key, "%s", problem->message);
    return section_keep(section, pattern, (GDestroyNotify)pattern_free);
}

struct ip section_ip(struct section *section, const char *key)
{
    const char *text = section_text(section, key, NULL);
    struct ip ip = { 0 };

    if (text && !ip_parse(text, &ip))
        section_error(section, key, "\"%s\" is not an IP address", text);
    return ip;
}

GArray *section_nets(struct section *section, const char *key)
{
    const char *const *texts = section_texts(section, key);
    GArray *nets = texts ? section_array(section, sizeof(struct ip_net)) : NULL;

    for (struct ip_net net; texts && *texts; texts++) {
        if (ip_net_parse(*texts, &net))
            g_array_append_val(nets, net);
        else
            section_error(section, key, "\"%s\" is not a network such as 192.0.2.0/28", *texts);
    }
    return nets;
}

GArray *section_endpoints(struct section *section, const char *key, uint16_t default_port)
{
    const char *const *texts = section_texts(section, key);
    GArray *endpoints = texts ? section_array(section, sizeof(struct endpoint)) : NULL;

    if (texts && !*texts)
        section_error(section, key, "the list is empty");
    for (struct endpoint endpoint; texts && *texts; texts++) {
        if (endpoint_parse(*texts, default_port, &endpoint))
            g_array_append_val(endpoints, endpoint);
        else
            section_error(section, key, "\"%s\" is not an address such as 127.0.0.1:25 or [::1]:25",
                          *texts);
    }
    return endpoints;
}
