/* resample.h - intervals that allow for campaigns, by resampling whole clusters of mail. */
#ifndef SCORE_RESAMPLE_H
#define SCORE_RESAMPLE_H

#include "score/tally.h"

#define RESAMPLE_ROUNDS 1000
#define RESAMPLE_LEAST_CLUSTERS 10

/* The scores of all clusters together, with a seeded percentile bootstrap interval that is widened
 * to hold that of tally_estimates: a bootstrap sees no doubt in a rate of 0 or 100 %. A score is
 * undefined if fewer than RESAMPLE_LEAST_CLUSTERS clusters hold the mail that it is about. */
struct score_estimates resample_estimates(const struct tally *clusters, size_t count,
                                          const struct rules *rules);

#endif
