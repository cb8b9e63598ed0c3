/* program.c - finds a product's program, and gives it its words and its environment. */
#include "relay/program.h"

#include "base/error.h"
#include "conf/partial_product.h"

bool program_check(const settings_t *settings, const char *const *words, GError **error)
{
    if (!words)
        return true;
    bool is_path = strchr(*words, '/');
    g_autofree char *lab = g_canonicalize_filename(settings->folder, NULL);
    g_autofree char *path = is_path ? g_canonicalize_filename(*words, lab) : g_strdup(*words);
    g_autofree char *found = g_find_program_in_path(path);
    return found || fail_usage(error,
                               is_path ? "%s is no program that can be run"
                                       : "there is no program %s in PATH",
                               path);
}

char **program_expand(const char *const *words, const char *placeholder, const char *value)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

    for (; *words; words++) {
        g_autoptr(GString) word = g_string_new(*words);

        g_string_replace(word, placeholder, value, 0);
        g_strv_builder_add(argv, word->str);
    }
    return g_strv_builder_end(argv);
}

char **program_environment(const settings_t *settings, const struct full_product *product,
                           const char *state)
{
    static const char *const ways_home[] = { "BOGOFILTER_DIR", "XDG_DATA_HOME", "XDG_STATE_HOME" };
    char **variables = g_environ_setenv(g_get_environ(), "SPAMLAB_STATE", state, TRUE);

    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *other = settings->products->pdata[i];
        const char *secret = other->full ? other->full->password_env : other->partial->key_env;

        if (secret && g_strcmp0(secret, product->password_env) != 0)
            variables = g_environ_unsetenv(variables, secret);
    }
    if (!full_has_own_memory(product))
        return variables;

    /* A learner's home is its state, so that its defaults cannot lead it to the user's memory. */
    for (size_t i = 0; i < G_N_ELEMENTS(ways_home); i++)
        variables = g_environ_unsetenv(variables, ways_home[i]);
    return g_environ_setenv(variables, "HOME", state, TRUE);
}
