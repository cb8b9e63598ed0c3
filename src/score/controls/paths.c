/* paths.c - whether a list of URLs was shown the paths of links, by which it tells pages apart. */
#include "score/fairness.h"

#include "base/wording.h"
#include "conf/shape.h"
#include "score/results/partial_result.h"

#include <math.h>

static bool lists_urls(const struct scope_product *product)
{
    g_autoptr(GHashTable) shape = shape_by_key(product->entry->shape);

    return g_strcmp0(g_hash_table_lookup(shape, "input"), "url") == 0;
}

/* Advice stays, since the rates are those of the product as it is set up. */
void control_paths(fairness_t *fairness)
{
    for (guint i = 0; i < fairness->products->len; i++) {
        const struct partial_result *result = fairness->products->pdata[i];

        if (result->without_queries == 0 || !lists_urls(result->results.product))
            continue;

        struct control *control = control_add(fairness, "paths", &result->results, NAN);
        control_fail(control, "without a rank: it was shown no paths",
                     "It lists URLs, but was shown only the site of each link, so it has no rank. "
                     "If your mail holds nothing private, give it url_queries = true; and run "
                     "again under a new %s.",
                     worded("--name", "name"));
        control->plain = g_strdup("It lists URLs, but was shown only the site of each link, so it "
                                  "has no rank.");
        control_withhold(control, &result->results, CONCLUSION_RANK | CONCLUSION_CLAIMS);
    }
}
