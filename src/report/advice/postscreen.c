/* postscreen.c - each site gets a filter of the codes that the lab takes for a listing. Without
 * one, postscreen would count a list's refusal to answer as a listing of every client. */
#include "report/advice/advice.h"

#include "conf/partial_product.h"
#include "dns/packet.h"
#include "dnsq/codes.h"
#include "report/partial/sections.h"
#include "score/mail_set.h"
#include "store/trials/evidence.h"

enum {
    OCTETS = 256,
    TRIALS_SAMPLED = 2000
};

#define CODE(second, third, fourth) (UINT32_C(127) << 24 | (second) << 16 | (third) << 8 | (fourth))

struct octets {
    bool has[OCTETS];
};

static bool is_empty(const struct octets *octets)
{
    return memchr(octets->has, true, OCTETS) == NULL;
}

/* "2" or "[2;4..7]". */
static void append_octets(GString *out, const struct octets *octets)
{
    g_autoptr(GString) list = g_string_new(NULL);

    for (int first = 0, last; first < OCTETS; first = last + 1) {
        for (last = first; octets->has[first] && last + 1 < OCTETS && octets->has[last + 1];)
            last++;
        if (octets->has[first])
            g_string_append_printf(list, "%s%d", list->len > 0 ? ";" : "", first);
        if (last > first)
            g_string_append_printf(list, "..%d", last);
    }
    g_string_append_printf(out, strpbrk(list->str, ";.") ? "[%s]" : "%s", list->str);
}

static const struct partial_product *list_of(const struct voter *voter)
{
    return voter->product->settings ? voter->product->settings->partial : NULL;
}

static void note_codes(struct octets seen[OCTETS], const struct voter *voter,
                       const struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->count; i++) {
        struct dns_answer answer;

        dns_answer_read(evidence->lookups[i].reply.bytes, &answer);
        for (unsigned c = 0; answer.kind == DNS_CODES && c < answer.count; c++)
            if (dns_code_lists(list_of(voter), voter->sublist, answer.codes[c]))
                seen[answer.codes[c] >> 16 & UINT8_MAX].has[answer.codes[c] >> 8 & UINT8_MAX] =
                    true;
    }
}

/* By the second octet, the third octets of the codes in an even sample of its listings. */
static struct octets *codes_seen(const scope_t *scope, const struct voter *voter)
{
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    struct octets *seen = g_new0(struct octets, OCTETS);
    uint64_t listings = mail_set_count(scope, voter->votes), turn = 0;
    struct partial_row row;

    for (mail_id mail = 0; mail_set_next(scope, voter->votes, &mail);)
        if (turn++ % (listings / TRIALS_SAMPLED + 1) == 0 &&
            partial_row_get(scope->txn, product_trial(voter->product, mail), &row))
            note_codes(seen, voter, evidence_read(reader, scope->txn, mail, &row));
    seen[0].has[0] |= listings == 0;
    return seen;
}

/* One site for each set of third octets that list by the same fourth ones. Where the settings name
 * no ranges nearly any code lists, so only the sets that the list was seen to use are written. */
static void append_sites(GString *out, const struct voter *voter, int weight, unsigned second,
                         const struct octets *seen)
{
    const struct partial_product *list = list_of(voter);
    bool is_named =
        second == 0 &&
        (voter->sublist == WHOLE_LIST ? list->dns->listed : list->sublists[voter->sublist].codes)
            .ranges;
    g_autofree char *zone = zone_without_key(list->dns->zone, "{key}.");
    g_autofree struct octets *fourths = g_new0(struct octets, OCTETS);

    for (unsigned code = 0; code < OCTETS * OCTETS; code++)
        fourths[code / OCTETS].has[code % OCTETS] =
            dns_code_lists(list, voter->sublist, CODE(second, code / OCTETS, code % OCTETS));
    for (unsigned first = 0; first < OCTETS; first++) {
        const struct octets fourth = fourths[first];
        struct octets thirds = { 0 };
        bool is_wanted = is_named;

        if (is_empty(&fourth))
            continue;
        for (unsigned third = first; third < OCTETS; third++) {
            thirds.has[third] = memcmp(&fourths[third], &fourth, sizeof fourth) == 0;
            is_wanted |= thirds.has[third] && seen->has[third];
            if (thirds.has[third])
                fourths[third] = (struct octets){ 0 };
        }
        if (!is_wanted)
            continue;
        g_string_append_printf(out, "%s%s=127.%u.", out->len > 0 ? ", " : "", zone, second);
        append_octets(out, &thirds);
        append_octets(g_string_append_c(out, '.'), &fourth);
        g_string_append_printf(out, "*%d", weight);
    }
}

/* postscreen names the zone to each client that it rejects, and so would give a key away. */
static void append_public_name(GString *names, const char *zone)
{
    g_autofree char *keyed = zone_without_key(zone, "{key}."), *shown = zone_without_key(zone, "");
    g_autofree char *pair = g_strdup_printf(" %s=%s", keyed, shown);

    if (!g_str_equal(zone, shown) && !strstr(names->str, pair))
        g_string_append(names, pair);
}

GPtrArray *postscreen_settings(const combination_t *combination)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) sites = g_string_new(NULL), names = g_string_new(NULL);

    for (unsigned i = 0; i < combination->count; i++) {
        const struct voter *voter = &combination->voters[i];
        const struct partial_product *list = list_of(voter);
        int weight = combination->weights.of[i];

        if (weight == 0)
            continue;
        if (!list || !list->dns || list->input != INPUT_IP ||
            list->sources != SOURCE_BIT(SOURCE_CLIENT))
            return lines;

        g_autofree struct octets *seen = codes_seen(combination->scope, voter);
        for (unsigned second = 0; second < OCTETS; second++)
            if (second == 0 || !is_empty(&seen[second]))
                append_sites(sites, voter, weight, second, &seen[second]);
        append_public_name(names, list->dns->zone);
    }
    if (sites->len > 0) {
        g_ptr_array_add(lines, g_strconcat("postscreen_dnsbl_sites = ", sites->str, NULL));
        g_ptr_array_add(lines, g_strdup_printf("postscreen_dnsbl_threshold = %d",
                                               combination->weights.threshold));
    }
    if (sites->len > 0 && names->len > 0)
        g_ptr_array_add(lines,
                        g_strdup_printf("postscreen_dnsbl_reply_map = inline:{%s }", names->str));
    return lines;
}
