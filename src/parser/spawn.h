/* spawn.h - starting and ending the process of a parser. */
#ifndef PARSER_SPAWN_H
#define PARSER_SPAWN_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* Runs this program's hidden command "parser". *fd is the caller's end of its socket. */
bool parser_spawn(pid_t *pid, int *fd, GError **error);

/* Kills the process if it still runs, and returns its status as waitpid gives it. */
int parser_reap(pid_t pid);

#endif
