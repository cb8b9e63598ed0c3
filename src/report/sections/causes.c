/* causes.c - how many independent causes each product's figures rest on, and the heaviest one. */
#include "report/sections.h"

#include "report/figure.h"
#include "report/formats.h"

static struct basis basis_of(const struct results *results, enum side side)
{
    return causes_basis(results->causes, side, results->judged, results->blocked);
}

static char *item_of(const struct results *results, mail_id mail)
{
    g_autoptr(evidence_reader_t) reader = evidence_reader_new();
    txn_t *txn = results->scope->txn;
    struct partial_row row;

    partial_row_get(txn, product_trial(results->product, mail), &row);

    const struct lookup *lookup = evidence_deciding(evidence_read(reader, txn, mail, &row));

    return lookup ? g_strdup(lookup->item) : NULL;
}

/* The item or sender of that mail. NULL for outsiders, as it comes from mail, and if unknown. */
static char *source_name(const struct results *results, mail_id mail)
{
    if (scope_is_for_outsiders(results->scope))
        return NULL;
    if (results->scope->track == TRACK_PARTIAL)
        return item_of(results, mail);

    const char *sender = mail_record_get(results->scope->txn, mail).sender;

    return sender && *sender ? g_strdup(sender) : NULL;
}

static char *heaviest_name(const struct results *results, struct basis basis)
{
    char *name = source_name(results, basis.heaviest);

    return name ? name : g_strdup(results->scope->track == TRACK_FULL ? "One sender" : "One item");
}

static char *heaviest_part(enum side side, struct basis basis)
{
    return g_strdup_printf("%s of the %s %s%s", figure_count(basis.part).str,
                           figure_count(basis.whole).str,
                           side == SIDE_SPAM ? "spams" : "legitimate mails",
                           basis.of_blocked ? " that it blocked" : "");
}

static void put_heaviest(struct grid *grid, const struct results *results, enum side side,
                         struct basis basis)
{
    g_autofree char *name = heaviest_name(results, basis), *part = heaviest_part(side, basis);

    grid_text(grid, results->name);
    grid_text(grid, name);
    grid_text(grid, part);
}

/* NULL unless there is one. */
static char *sole_sender_describe(const struct results *results)
{
    if (!results->causes->sole_sender)
        return NULL;

    g_autofree char *name = source_name(results, results->causes->sole_sender);

    return g_strdup_printf("Nearly all the ham has one sender%s%s. Its mails count apart, so the "
                           "figures hold for that sender's mail alone.",
                           name ? ", " : "", name ? name : "");
}

void warn_of_causes(GPtrArray *warnings, const struct results *results)
{
    g_autofree char *sole_sender = sole_sender_describe(results);

    if (sole_sender)
        warn(warnings, "one_sender", results, "%s", sole_sender);
    for (int side = 0; side < SIDE_COUNT; side++) {
        struct basis basis = basis_of(results, side);

        if (!basis.heaviest)
            continue;

        g_autofree char *name = heaviest_name(results, basis), *part = heaviest_part(side, basis);

        warn(warnings, "one_cause", results, "%s is behind %s.", name, part);
    }
}

void section_causes(page_t *page, enum block heading, const GPtrArray *products)
{
    const struct results *first = products->pdata[0];
    struct grid *grid = products_grid(), *heaviest = products_grid();
    g_autofree char *sole_sender = sole_sender_describe(first);

    grid_column(heaviest, COLUMN_TEXT, first->scope->track == TRACK_FULL ? "Sender" : "Item");
    grid_column(heaviest, COLUMN_TEXT, "Is behind");
    number_columns(grid, "Spam", "Its causes", "Legitimate", "Its causes", NULL);
    for (guint i = 0; i < products->len; i++) {
        const struct results *results = products->pdata[i];

        grid_text(grid, results->name);
        for (int side = 0; side < SIDE_COUNT; side++) {
            struct basis basis = basis_of(results, side);

            count_cell(grid, basis.mails);
            count_cell(grid, basis.causes);
            if (basis.heaviest)
                put_heaviest(heaviest, results, side, basis);
        }
    }
    page_section(page, heading, "Independent causes", grid,
                 first->scope->track == TRACK_FULL
                     ? "A campaign is one cause, and so is the legitimate mail of one sender."
                     : "A campaign is one cause, and so is the mail that one item decided.");
    page_grid(page, heaviest);
    if (sole_sender)
        page_put(page, BLOCK_NOTE, "%s", sole_sender);
}

void put_causes(json_object *product, const struct results *results)
{
    json_object *causes = put_object(product, "independent_causes");

    for (int side = 0; side < SIDE_COUNT; side++) {
        struct basis basis = basis_of(results, side);
        json_object *object = put_object(causes, side_words[side]);

        put_count(object, "count", basis.causes);
        if (!basis.heaviest)
            continue;

        g_autofree char *name = source_name(results, basis.heaviest);
        json_object *heaviest = put_object(object, "heaviest");

        put_text(heaviest, "name", name);
        put_count(heaviest, "mails", basis.part);
        put_count(heaviest, "of", basis.whole);
        put_bool(heaviest, "blocked", basis.of_blocked);
    }
}
