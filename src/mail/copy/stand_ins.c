/* stand_ins.c - no protocol can say "not recorded". Filters read a name or a field that is left out
 * as one that the sender lacked, and charge for it. So the plainest value takes its place. */
#include "mail/copy/steps.h"

#include "mail/scan.h"
#include "mail/traits.h"

#include <inttypes.h>

#define NAMELESS_DOMAIN "unrecorded.invalid"
#define NAMELESS_SENDER "sender@" NAMELESS_DOMAIN

/* SpamAssassin charges for a name of over 14 characters that differs from the HELO. */
#define NAMELESS_HOST "no.ptr.invalid"

/* Whether a HELO may serve as the reverse name. One that spells an address may not: filters would
 * charge for it a second time, as the name of a dial-up line. */
static bool is_plain_host_name(const char *name)
{
    unsigned numbers = 0;

    for (const char *c = name; *c; c++) {
        if (!g_ascii_isalnum(*c) && !char_in(*c, ".-"))
            return false;
        numbers += g_ascii_isdigit(c[0]) && !g_ascii_isdigit(c[1]);
    }
    return numbers < 4 && strchr(name, '.') && g_ascii_isalpha(name[strlen(name) - 1]) &&
           !span_starts(span_of(name), "localhost");
}

/* A well-run server greets with its reverse name, so each stands in for the other. */
void stand_in_for_names(struct copy_plan *plan)
{
    struct origin *origin = &plan->origin;

    if (!origin->ip.version) {
        plan->origin.gaps |= gap_bit(GAP_CLIENT);
        return;
    }
    if (!*origin->helo) {
        plan->origin.gaps |= gap_bit(GAP_HELO);
        g_strlcpy(origin->helo, *origin->rdns ? origin->rdns : NAMELESS_HOST, HOST_NAME_SIZE);
    }
    if (origin->rdns_unrecorded) {
        plan->origin.gaps |= gap_bit(GAP_REVERSE_NAME);
        g_strlcpy(origin->rdns, is_plain_host_name(origin->helo) ? origin->helo : NAMELESS_HOST,
                  HOST_NAME_SIZE);
        origin->rdns_unrecorded = false;
    }
}

void stand_in_for_fields(struct copy_plan *plan, struct span header, usec_t now, uint64_t hash,
                         GString *out)
{
    if (plan->arrived == 0)
        plan->arrived = now;
    if (!header_find(header, "From").data && !*plan->sender) {
        g_free(plan->sender);
        plan->sender = g_strdup(NAMELESS_SENDER);
    }

    g_autofree char *date = time_format_rfc5322(plan->arrived);
    g_autofree char *id = g_strdup_printf("<%016" PRIx64 "@" NAMELESS_HOST ">", hash);
    const char *const fields[][2] = {
        { "Date", date },         { "From", plan->sender }, { "To", plan->recipient },
        { "Subject", "Message" }, { "Message-ID", id },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (!header_find(header, fields[i][0]).data) {
            plan->origin.gaps |= gap_bit(GAP_FIELDS);
            g_string_append_printf(out, "%s: %s\r\n", fields[i][0], fields[i][1]);
        }
    }
}

/* A Date's age is the store's doing, and is excused, unless it was over a day old on arrival. */
void note_age(struct copy_plan *plan, struct span header)
{
    usec_t written = gaps_have(plan->origin.gaps, GAP_FIELDS) ? plan->arrived : 0;

    for (struct field field; header_next(&header, &field);)
        if (span_is(field.name, "Date"))
            written = mail_arrival(field.whole);
    if (plan->arrived != 0 && plan->arrived - written <= DAY)
        plan->origin.gaps |= gap_bit(GAP_AGE);
}
