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
    consultation->account = asker_account(consultation->asker, &consultation->has_lost_lines);
    g_clear_pointer(&consultation->asker, asker_free);
    consultation->check = test_points_read(&consultation->points, consultation->product->partial);

    enum cause health = consultation->check.health;
    for (size_t i = 0; health != CAUSE_NONE && i < consultation->items.count; i++)
        if (consultation->items.lookups[i].finding.answer != ANSWER_NONE)
            consultation->items.lookups[i].finding = finding_none(health);
}

void consult(struct consultation *consultations, size_t count)
{
    struct event_base *base = event_base_new();
    unsigned open = 0;

    for (struct consultation *one = consultations; one < consultations + count; one++) {
        one->asker = asker_new(base, one->product, (struct quota){ 0 }, &one->error);
        if (!one->asker)
            continue;
        asker_be_brief(one->asker);
        test_points_add(&one->points, one->product->partial);
        begin(one->asker, &one->points, ASK_TEST_POINTS, &open);
        begin(one->asker, &one->items, ASK_ITEMS, &open);
    }
    while (open > 0)
        event_base_loop(base, EVLOOP_ONCE);
    for (size_t i = 0; i < count; i++)
        if (consultations[i].asker)
            conclude(&consultations[i]);
    event_base_free(base);
}

void consultation_clear(struct consultation *consultation)
{
    inquiry_clear(&consultation->items);
    inquiry_clear(&consultation->points);
    g_clear_pointer(&consultation->account, g_free);
    g_clear_error(&consultation->error);
}
