#include "report/explain_partial.h"
#include "run/partial_offline.h"
#include "run/track.h"

static void *open_track(struct runner *runner, G_GNUC_UNUSED GError **error)
{
    return runner;
}
static bool accepts(G_GNUC_UNUSED void *t, G_GNUC_UNUSED const settings_t *s,
                    G_GNUC_UNUSED GError **e)
{
    return true;
}
static void nothing(G_GNUC_UNUSED void *t)
{
}
static void pump(G_GNUC_UNUSED void *t, G_GNUC_UNUSED txn_t *x)
{
}
static bool finished(G_GNUC_UNUSED void *t, G_GNUC_UNUSED txn_t *x)
{
    return true;
}

const struct track_ops partial_track_ops = { open_track, accepts, nothing, pump,
                                             finished,   NULL,    nothing, nothing };

bool partial_rescore(G_GNUC_UNUSED store_t *store, G_GNUC_UNUSED uint32_t run,
                     G_GNUC_UNUSED const struct product *product, G_GNUC_UNUSED uint64_t *trials,
                     G_GNUC_UNUSED uint64_t *changed, GError **error)
{
    return fail(error, "the partial track is not built yet");
}
bool partial_dry_run(G_GNUC_UNUSED FILE *out, G_GNUC_UNUSED txn_t *txn,
                     G_GNUC_UNUSED const settings_t *settings, G_GNUC_UNUSED const run_t *run,
                     G_GNUC_UNUSED const struct product *product, GError **error)
{
    return fail(error, "the partial track is not built yet");
}
void explain_partial(G_GNUC_UNUSED FILE *out, G_GNUC_UNUSED txn_t *txn,
                     G_GNUC_UNUSED struct trial trial, G_GNUC_UNUSED const struct product *product)
{
}
