/* consult.c - a loop of its own around some askers. */
#include "partial/consult.h"

#include "partial/health_watch.h"

static void on_done(struct inquiry *inquiry)
{
    unsigned *open = inquiry->context;

    --*open;
}

static void begin(struct asker *asker, struct inquiry *inquiry, enum ask_kind kind, unsigned *open)
{
    if (inquiry->count == 0)
        return;
    ++*open;
    inquiry->done = on_done;
    inquiry->context = open;
    asker_ask(asker, inquiry, 0, kind);
}

static void conclude(struct consultation *consultation)
{
    consultation->check = test_points_read(&consultation->points, consultation->product->partial);

    enum cause health = consultation->check.health;
    for (size_t i = 0; health != CAUSE_NONE && i < consultation->items.count; i++)
        if (consultation->items.lookups[i].finding.answer != ANSWER_NONE)
            consultation->items.lookups[i].finding = finding_none(health);
}

void consult(struct consultation *consultations, size_t count)
{
    struct event_base *base = event_base_new();
    GPtrArray *askers = g_ptr_array_new_with_free_func((GDestroyNotify)asker_free);
    unsigned open = 0;

    g_ptr_array_set_size(askers, (gint)count);
    for (struct consultation *one = consultations; one < consultations + count; one++) {
        struct asker *asker = asker_new(base, one->product, (struct quota){ 0 }, &one->error);

        if (!asker)
            continue;
        asker_be_brief(asker);
        askers->pdata[one - consultations] = asker;
        test_points_add(&one->points, one->product->partial);
        begin(asker, &one->points, ASK_TEST_POINTS, &open);
        begin(asker, &one->items, ASK_ITEMS, &open);
    }
    while (open > 0)
        event_base_loop(base, EVLOOP_ONCE);
    for (size_t i = 0; i < count; i++)
        if (askers->pdata[i])
            consultations[i].account =
                asker_account(askers->pdata[i], &consultations[i].has_lost_lines);
    g_ptr_array_unref(askers);
    event_base_free(base);

    for (size_t i = 0; i < count; i++)
        if (!consultations[i].error)
            conclude(&consultations[i]);
}

void consultation_clear(struct consultation *consultation)
{
    inquiry_clear(&consultation->items);
    inquiry_clear(&consultation->points);
    g_clear_pointer(&consultation->account, g_free);
    g_clear_error(&consultation->error);
}
