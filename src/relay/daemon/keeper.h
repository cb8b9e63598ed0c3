/* keeper.h - the parent of each server that the lab starts, which sees that none outlives the lab.
 *
 * It is spamlab itself, started under KEEPER_NAME as
 *
 *     lab-keeper FOLDER online|offline PROGRAM ARGUMENT...
 *
 * Its standard input is a socket whose other end only the lab holds. A byte on it asks for a stop.
 * An end without one means that the lab was killed, and then the keeper also removes FOLDER. Either
 * way it ends the server with all its descendants, as it does when the server dies, and then exits.
 * If it is killed itself, the server's process group dies with it. */
#ifndef RELAY_DAEMON_KEEPER_H
#define RELAY_DAEMON_KEEPER_H

#define KEEPER_NAME "lab-keeper"
#define KEEPER_ONLINE "online"
#define KEEPER_OFFLINE "offline" /* the server can open no socket but a Unix one */

/* Returns 0 if the server was asked to stop and did so in time, so that its files are whole. */
int keeper_main(char **argv);

#endif
