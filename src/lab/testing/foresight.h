/* foresight.h - what the controls will say of the lab's mail, before a run is spent on it. */
#ifndef LAB_TESTING_FORESIGHT_H
#define LAB_TESTING_FORESIGHT_H

#include "conf/settings.h"
#include "store/store.h"

/* Gives the sentence of each control that the mail would fail, by log_warning. It first surveys the
 * feeds, as a run does, and so writes to the store. */
bool warn_of_unfair_mail(store_t *store, const settings_t *settings, GError **error);

#endif
