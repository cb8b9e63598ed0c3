/* track.h - how a track plugs into the loop. All calls are on the loop's thread. */
#ifndef RUN_TRACK_H
#define RUN_TRACK_H

#include "run/runner.h"
#include "store/trials/status.h"

struct track_ops {
    /* Takes its ports and tries its keys. There is no run yet, so a failure leaves none behind. */
    void *(*open)(struct runner *runner, GError **error);

    /* Before the loop starts, and with the store to itself: may resume and reopen trials. The
     * run and the entries of the selected products are stored by then. May be NULL. */
    bool (*begin)(void *track, GError **error);

    /* Tries the settings of a reload. If any track refuses them, each is called again with the
     * old ones, to undo what it changed. May be NULL. */
    bool (*accepts)(void *track, const settings_t *settings, GError **error);

    /* The runner's settings are new, and so may be products and entries. May be NULL. */
    void (*reload)(void *track);

    /* Begins what work there is room for. Not called while the runner is paused. */
    void (*pump)(void *track, txn_t *txn);

    /* Whether all that this run can do is done and stored. */
    bool (*finished)(void *track, txn_t *txn);

    /* Called every few seconds for each selected product, with the last values, which it
     * leaves alone unless the product is its own. May be NULL. */
    void (*status)(void *track, txn_t *txn, const struct product *product,
                   struct product_status *status);

    /* Drops its network work and submits its last jobs; close follows their callbacks. */
    void (*stop)(void *track);
    void (*close)(void *track);
};

extern const struct track_ops full_track_ops;
extern const struct track_ops partial_track_ops;

#endif
