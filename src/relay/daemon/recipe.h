/* recipe.h - the files and the command that make a product's daemon.
 *
 * A daemon works in a new folder under /tmp, where a socket's path is short enough, and which
 * "nobody" can reach when the lab is root's. */
#ifndef RELAY_DAEMON_RECIPE_H
#define RELAY_DAEMON_RECIPE_H

#include "conf/settings.h"

/* In that folder. Only the lab's user may enter the first. The last three are the daemon's own. */
#define DAEMON_SOCKETS "sockets"
#define DAEMON_SETTINGS "settings"
#define DAEMON_SCRATCH "scratch"
#define DAEMON_CACHE "cache"
#define DAEMON_MEMORY "memory"

#define DAEMON_SCANNER DAEMON_SOCKETS "/scanner"
#define DAEMON_CONTROLLER DAEMON_SOCKETS "/controller"

/* Whom spamd and rspamd run as, in place of root. */
#define DAEMON_USER "nobody"

typedef struct recipe {
    const struct product *product;
    char *program;
    bool offline;
    GTree *files;       /* of GBytes, by their paths in DAEMON_SETTINGS */
    GPtrArray *secrets; /* the paths of the site's files that were left out */
    char *digest;       /* of the files, or of the words of "start" */
    const char *ping;
} recipe_t;

/* Reads the settings as they are now. live says whether the mail is. */
recipe_t *recipe_new(const settings_t *settings, const struct product *product, bool live,
                     GError **error);
void recipe_free(recipe_t *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recipe_t, recipe_free)

struct daemon_place {
    const char *folder, *state;
    uint16_t port;
    const char *group; /* DAEMON_USER's, or NULL if the daemon stays the lab's user */
};

/* Free it with g_strfreev. */
char **recipe_command(const recipe_t *recipe, const struct daemon_place *place);

/* The path of "spamd" or "rspamd", or NULL. The caller frees it. */
char *daemon_find_program(const char *type);

/* Adds the daemon's version, its digest and whether its outside tests are on. It asks the program,
 * which takes a moment. */
void recipe_add_shape(const recipe_t *recipe, GPtrArray *shape);

#endif
