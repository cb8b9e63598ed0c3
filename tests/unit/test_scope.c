/* test_scope.c - which mail and which trials count, at times that the test chooses. */
#include "../lib/scratch.h"
#include "../lib/unit.h"

#include "base/category.h"
#include "score/assessment.h"
#include "store/names.h"
#include "store/official/ruling.h"

#define START (20454 * DAY) /* 1 January 2026 */

static const char settings_text[] =
    "products = ( { name = \"acme\"; type = \"smtp\"; server = \"127.0.0.1:9\"; } );"
    "periods = ( { name = \"Q1\"; from = \"2026-01-01\"; }, { name = \"Q2\"; from = "
    "\"2026-04-01\"; } );";

struct world {
    scratch_t lab;
    txn_t *txn;
    settings_t *settings;
    const char *method;
};

/* A live run, in which acme has been from the start. */
static int set_up(void **state)
{
    struct world *world = *state = g_new0(struct world, 1);

    world->lab = scratch_new();
    world->txn = store_write(world->lab.store);
    world->settings = settings_from(settings_text, NULL);

    g_autoptr(run_t) run = run_new(world->txn, RUN_LIVE);
    g_autoptr(entry_t) entry =
        entry_new(run->number, TRACK_FULL, name_register(world->txn, NAME_PRODUCT, "acme"), "acme");
    struct mail_range all = { 1, UINT32_MAX };

    run->live = true;
    entry->entered = START;
    g_array_append_val(entry->ranges, all);
    run_put(world->txn, run);
    entry_put(world->txn, entry);
    return 0;
}

static int tear_down(void **state)
{
    struct world *world = *state;

    txn_free(world->txn);
    settings_unref(world->settings);
    scratch_clear(&world->lab);
    g_free(world);
    return 0;
}

/* With a trial in which acme marked it. */
static mail_id add(struct world *world, enum category category, struct mail_row row)
{
    struct mail_record record = { .source = "s", .sender = "", .recipient = "r" };
    g_autoptr(GBytes) compressed = mail_compress(span_of("A: b\n"), &record);
    struct full_row marked = { .outcome = FULL_MARKED };

    row.feed = name_register(world->txn, NAME_FEED, "feed");
    row.categories |= category_bit(category);
    row.flags |= MAIL_LIVE;

    mail_id mail = mail_add(world->txn, &row, &record, compressed);

    full_row_put(world->txn, (struct trial){ 1, 1, mail }, &marked, &marked);
    return mail;
}

static scope_t *scope_of(const struct world *world, const char *period, bool public_only)
{
    struct query query = {
        .period = period, .method = world->method, .track = "full", .public_only = public_only
    };

    return scope_new(world->txn, world->settings, &query, NULL);
}

TEST(a_period_holds_its_first_moment_and_not_its_end)
{
    const usec_t moments[] = { START - 1, START, START + 16 * DAY - 1, START + 16 * DAY };

    for (size_t i = 0; i < G_N_ELEMENTS(moments); i++)
        add(*state, CATEGORY_SPAM, (struct mail_row){ .arrived = moments[i] });

    g_autoptr(scope_t) scope = scope_of(*state, "q1", false);

    assert_true(scope->first == 2 && scope->last == 3 && scope->counts[STANDING_SCORED] == 2);
}

TEST(mail_is_left_out_for_the_first_reason_that_fits)
{
    static const struct {
        struct mail_row row;
        enum standing standing;
    } cases[] = {
        { { .flags = MAIL_EXCLUDED, .categories = 1 << CATEGORY_MALWARE }, STANDING_EXCLUDED },
        { { .flags = MAIL_CLAIMS_LAB }, STANDING_SCORED },
        { { .categories = 1 << CATEGORY_MALWARE }, STANDING_MALWARE_IN_HAM },
        { { .flags = MAIL_HELD }, STANDING_OUTSIDE },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        mail_id mail = add(*state, CATEGORY_HAM, cases[i].row);
        g_autoptr(scope_t) scope = scope_of(*state, NULL, false);

        assert_int_equal(scope_mail(scope, mail)->standing, cases[i].standing);
    }
}

TEST(a_subscription_counts_with_the_three_that_arrived_first)
{
    for (int day = 4; day > 0; day--)
        add(*state, CATEGORY_NEWSLETTER,
            (struct mail_row){ .arrived = START + day * DAY, .subscription = 7 });

    g_autoptr(scope_t) scope = scope_of(*state, "Q1", false);

    assert_true(scope_mail(scope, 1)->standing == STANDING_SUBSCRIPTION &&
                scope->counts[STANDING_SCORED] == 3);
}

TEST(an_outage_takes_out_what_arrived_during_it)
{
    struct world *world = *state;
    struct outage outage = {
        .product = "acme", .from = START + DAY, .to = START + 3 * DAY, .accepted = { .when = START }
    };

    for (int day = 0; day < 5; day++)
        add(world, CATEGORY_HAM, (struct mail_row){ .arrived = START + day * DAY });
    outage_put(world->txn, &outage);

    g_autoptr(scope_t) scope = scope_of(world, "Q1", false);

    g_autoptr(assessment_t) assessment = assessment_new(scope, scope->products, DEPTH_RANKS);
    const struct results *results = assessment->products->pdata[0];

    assert_true(results->left_out[COUNTING_OUTAGE] == 2 && results->took_part);
    assert_int_equal(results->wrong[0], 1 << 1 | 1 << 4 | 1 << 5);
}

TEST(a_product_is_as_public_as_it_was_when_the_period_began)
{
    struct world *world = *state;

    publicity_note(world->txn, &(struct publicity){ "acme", START - DAY, false });
    publicity_note(world->txn, &(struct publicity){ "acme", START + DAY, true });

    g_autoptr(scope_t) first = scope_of(world, "Q1", true);
    g_autoptr(scope_t) second = scope_of(world, "Q2", true);

    assert_true(first->products->len == 0 && second->products->len == 1);
}

#define IN_WORLD(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(a_period_holds_its_first_moment_and_not_its_end),
        IN_WORLD(mail_is_left_out_for_the_first_reason_that_fits),
        IN_WORLD(a_subscription_counts_with_the_three_that_arrived_first),
        IN_WORLD(an_outage_takes_out_what_arrived_during_it),
        IN_WORLD(a_product_is_as_public_as_it_was_when_the_period_began),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
