/* chart.h - plots, and strips for the cells of a table, as SVG that the caller frees. */
#ifndef REPORT_CHART_CHART_H
#define REPORT_CHART_CHART_H

#include "score/delay.h"
#include "score/results/ranking.h"

/* The products with their intervals, and the line of an award if that is not NULL. Appends to
 * legend what the letters stand for, if it uses any. NULL if no product has both rates. */
char *plot_products(const struct ranking *ranking, const struct award *award, GString *legend);

/* The ROC curve of a product that has one. */
char *plot_roc(const struct results *results);

/* A bar that shows part as a share of whole. */
char *strip_bar(uint64_t part, uint64_t whole);

/* One column for each value, the highest filling the strip; a NAN leaves a gap in the base line. */
char *strip_columns(const double *values, size_t count, const char *label);

/* The bins from first to last, on a scale of time. */
char *strip_delay(const struct delay *delay, int first, int last);

#endif
