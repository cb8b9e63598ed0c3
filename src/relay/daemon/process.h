/* process.h - a server of the lab: started, awaited, listened to, and never left behind. */
#ifndef RELAY_DAEMON_PROCESS_H
#define RELAY_DAEMON_PROCESS_H

#include "base/error.h"

#include <event2/event.h>

struct process;

/* What the pointers lead to lasts as long as the process. */
struct process_options {
    char **argv, **environment;
    const char *directory; /* in which it runs */
    const char *folder;    /* to be removed if the lab is killed */
    const char *key;       /* to be masked in what it prints; or NULL */
    bool offline;

    const char *socket; /* where it will listen; NULL for that port on 127.0.0.1 */
    uint16_t port;
    const char *ping; /* it is ready once it replies to this; NULL: once it takes a connection */

    /* It has become ready, or has ended. The call may stop it. */
    void (*changed)(bool is_ready, void *context);
    void *context;
};

struct process *process_start(struct event_base *base, const struct process_options *options,
                              GError **error);

/* Waits afresh until it is ready, and says so again. */
void process_await(struct process *process);

/* The end of what it has printed; borrowed until the loop goes on. */
const char *process_output(const struct process *process);

/* Blocks until nothing of it is left, and frees it. Returns whether it came to an orderly end. */
bool process_stop(struct process *process);

#endif
