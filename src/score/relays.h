/* relays.h - addresses that look like the lab's own forwarders, and were taken for senders. */
#ifndef SCORE_RELAYS_H
#define SCORE_RELAYS_H

#include "score/scope.h"

/* The addresses, as text between quotes and commas, that hand over a tenth of the lab's spam or
 * half of its legitimate mail with other outside hops below them, and that neither trusted_relays
 * nor not_relays name. NULL if there is none; else the caller frees it. control_relays asks the
 * same of a scope. */
char *relays_in_stored_mail(txn_t *txn, const settings_t *settings);

#endif
