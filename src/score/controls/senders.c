/* senders.c - whether IP lists were asked about senders, or about the lab's own forwarders. */
#include "score/fairness.h"

#include "base/wording.h"
#include "score/relays.h"

#include <math.h>

static struct control *check_relays(fairness_t *fairness)
{
    struct control *control = control_add(fairness, "relays", NULL, NAN);
    g_autofree char *relays = relays_in_doubt(fairness->scope);

    if (!relays)
        return control;
    control_fail(
        control, "without a rank: relays in doubt",
        "Much mail came through a few addresses, with other senders below them, so IP "
        "lists have no rank yet. If they forward mail to you, add trusted_relays = [ %s ]; "
        "to the lab's settings and run again under a new %s. Put real senders, such as list "
        "servers, in not_relays.",
        relays, worded("--name", "name"));
    control->plain = g_strdup("Much mail came through addresses that may be the lab's own relays, "
                              "so IP lists have no rank.");
    return control;
}

void control_relays(fairness_t *fairness)
{
    struct control *control = NULL;

    if (fairness->scope->of_items)
        return;
    for (guint i = 0; i < fairness->products->len; i++) {
        const struct results *results = fairness->products->pdata[i];

        if (!results->product->shape.judges_senders)
            continue;
        if (!control)
            control = check_relays(fairness);
        if (!control_passed(control))
            control_withhold(control, results, CONCLUSIONS_ALL);
    }
}
