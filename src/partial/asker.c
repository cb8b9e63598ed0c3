/* asker.c - the queue of one product's lookups. */
#include "partial/asker.h"

#include "base/log.h"
#include "partial/judge.h"
#include "partial/lookup_types.h"

#include <errno.h>
#include <event2/event.h>

enum {
    MAX_INQUIRY_BYTES = 64 << 20,
    WINDOWS_QUEUED = 4,
    MAX_FREE_TRIES = 8, /* after a 429, while other lookups get through */
};

#define RESOLVER_REST (30 * SECOND)
#define MAX_CACHE_BYTES ((size_t)16 << 20)

/* Answers that are kept for reuse. Past MAX_CACHE_BYTES the oldest go. */
struct answer_cache {
    usec_t lifetime;
    GHashTable *by_item;
    GQueue by_age;
    size_t bytes;
};

struct entry {
    GList link;
    struct lookup lookup;
    size_t size;
    char text[];
};

struct asker {
    struct event_base *base;
    const char *name;
    const struct partial_product *product;
    const struct lookup_ops *ops;
    void *client;
    struct throttle throttle;

    GQueue all, ready; /* of struct request */
    struct event *dispatch;
    bool held, has_lacked_sockets;
    uint32_t stretch, oldest_sound;
    uint64_t requests;

    /* Of the lab's resolver, by the steady clock. */
    usec_t silent_since; /* or 0 */
    usec_t patience, cut_off_until;

    struct answer_cache cache;
    GHashTable *leaders; /* by item: the request whose answer others wait to reuse */

    usec_t last_answer_at, last_failure_at;
    enum cause last_failure;
};

struct request {
    GList in_all, in_queue;
    struct asker *asker;
    struct inquiry *inquiry;
    struct lookup *lookup;
    enum ask_kind kind;
    bool leads, wants_reason;
    unsigned failures;
    uint64_t answers_before; /* the throttle's count when it last failed, or was first sent */
    GQueue followers;
    struct event *backoff;
};

static void evict(struct answer_cache *cache, struct entry *entry)
{
    cache->bytes -= entry->size;
    g_queue_unlink(&cache->by_age, &entry->link);
    g_hash_table_remove(cache->by_item, entry->lookup.item);
}

static const char *place(char **free_space, struct span bytes)
{
    const char *start = *free_space;

    if (bytes.len > 0)
        *free_space = mempcpy(*free_space, bytes.data, bytes.len);
    return start;
}

/* Copies lookup, in place of any other of its item. */
static void answer_cache_put(struct answer_cache *cache, const struct lookup *lookup)
{
    struct span item = { lookup->item, strlen(lookup->item) + 1 };
    size_t size = sizeof(struct entry) + item.len + lookup->reply.bytes.len + lookup->reason.len;
    struct entry *old = g_hash_table_lookup(cache->by_item, lookup->item);
    struct entry *entry = g_malloc(size);
    char *free_space = entry->text;

    *entry = (struct entry){ .link.data = entry, .lookup = *lookup, .size = size };
    entry->lookup.item = place(&free_space, item);
    entry->lookup.plain = NULL;
    entry->lookup.reply.bytes.data = place(&free_space, lookup->reply.bytes);
    entry->lookup.reason.data = place(&free_space, lookup->reason);

    if (old)
        evict(cache, old);
    while (cache->by_age.head && cache->bytes + size > MAX_CACHE_BYTES)
        evict(cache, cache->by_age.head->data);
    cache->bytes += size;
    g_queue_push_tail_link(&cache->by_age, &entry->link);
    g_hash_table_insert(cache->by_item, entry->text, entry);
}

/* NULL, or borrowed until the next put. */
static const struct lookup *answer_cache_get(const struct answer_cache *cache, const char *item,
                                             usec_t now)
{
    const struct entry *entry = g_hash_table_lookup(cache->by_item, item);
    usec_t age = entry ? now - entry->lookup.asked_at : -1;

    return age >= 0 && age < cache->lifetime ? &entry->lookup : NULL;
}

static void wake(struct asker *asker)
{
    event_active(asker->dispatch, EV_TIMEOUT, 0);
}

static void put_first(struct request *request)
{
    g_queue_push_head_link(&request->asker->ready, &request->in_queue);
    wake(request->asker);
}

static void request_free(struct request *request)
{
    g_queue_unlink(&request->asker->all, &request->in_all);
    if (request->backoff)
        event_free(request->backoff);
    g_free(request);
}

/* Requests for the same item that waited for this one go back into the queue. There they reuse
 * its answer or, if it got none, the first of them is sent. */
static void finish(struct request *request)
{
    struct asker *asker = request->asker;
    struct inquiry *inquiry = request->inquiry;

    if (request->leads) {
        g_hash_table_remove(asker->leaders, request->lookup->item);
        asker_remember(asker, request->lookup);
        while (request->followers.tail)
            put_first(g_queue_pop_tail_link(&request->followers)->data);
    }
    request_free(request);
    if (--inquiry->waiting == 0)
        inquiry->done(inquiry);
}

static void finish_unsent(struct request *request, enum cause cause)
{
    struct lookup *lookup = request->lookup;

    if (lookup->tries == 0) {
        lookup->asked_at = wall_now();
        lookup->stretch = request->asker->stretch;
        lookup->reply.failure = cause;
    }
    if (lookup->tries == 0 || (cause != CAUSE_GIVEN_UP && !request->wants_reason))
        lookup->finding = finding_none(cause);
    finish(request);
}

static void on_backoff_over(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what,
                            void *request)
{
    put_first(request);
}

static void retry(struct request *request, usec_t pause)
{
    struct timeval wait = timeval_of(pause);

    if (pause == 0) {
        put_first(request);
        return;
    }
    if (!request->backoff)
        request->backoff = evtimer_new(request->asker->base, on_backoff_over, request);
    evtimer_add(request->backoff, &wait);
}

static void on_reason(const struct reply *reply, void *context)
{
    struct request *request = context;

    throttle_note_dropped(&request->asker->throttle);
    wake(request->asker);
    if (reply->failure == CAUSE_NONE)
        request->lookup->reason = inquiry_keep(request->inquiry, reply->bytes);
    finish(request);
}

/* If the lab itself can open no socket, the product is not to blame. */
static bool is_our_fault(const struct reply *reply)
{
    int error = reply->failure != CAUSE_NONE ? reply->os_error : 0;

    return error == EMFILE || error == ENFILE || error == ENOBUFS || error == ENOMEM;
}

/* It costs the product no try, and nothing of its quota. */
static void wait_for_resolver(struct request *request, usec_t now)
{
    struct asker *asker = request->asker;

    throttle_note_unsent(&asker->throttle);
    asker->requests--;
    asker->last_failure_at = wall_now();
    asker->last_failure = CAUSE_NO_RESOLVER;
    if (asker->silent_since == 0) {
        log_warning("%s: %s; no list is blamed for that", asker->name,
                    cause_text(CAUSE_NO_RESOLVER));
        asker->silent_since = now;
    }
    if (now - asker->silent_since >= asker->patience)
        asker->cut_off_until = now + RESOLVER_REST;
    retry(request, asker_is_cut_off(asker) ? 0 : SECOND);
}

static bool has_tries_left(struct request *request)
{
    const struct asker *asker = request->asker;
    const struct lookup *lookup = request->lookup;
    bool others_got_through = asker->throttle.answers != request->answers_before;

    request->answers_before = asker->throttle.answers;
    if (lookup->finding.cause == CAUSE_RATE_LIMITED && others_got_through)
        return lookup->tries <= asker->product->retries + MAX_FREE_TRIES;
    return request->failures++ < asker->product->retries;
}

static bool is_spent(struct asker *asker, bool is_test, usec_t now)
{
    return throttle_is_spent(&asker->throttle, is_test, now, (uint32_t)(wall_now() / DAY));
}

static void record_reply(struct request *request, const struct reply *reply)
{
    struct asker *asker = request->asker;
    struct lookup *lookup = request->lookup;

    lookup->tries++;
    lookup->reply = *reply;
    if (request->inquiry->bytes + reply->bytes.len > MAX_INQUIRY_BYTES)
        lookup->reply = (struct reply){ .failure = CAUSE_TOO_LARGE, .latency = reply->latency };
    lookup->reply.type = asker->product->type;
    lookup->reply.bytes = inquiry_keep(request->inquiry, lookup->reply.bytes);
    lookup->finding = request->kind == ASK_TEST_POINTS
                          ? judge_test_point(asker->product, &lookup->reply)
                          : judge_reply(asker->product, &lookup->reply);
    if (lookup->finding.answer != ANSWER_NONE) {
        asker->last_answer_at = wall_now();
    } else if (request->kind != ASK_TEST_POINTS) {
        asker->last_failure_at = wall_now();
        asker->last_failure = lookup->finding.cause;
    }
}

static bool needs_reason(const struct request *request)
{
    const struct finding *finding = &request->lookup->finding;

    return request->asker->product->reasons &&
           (finding->cause == CAUSE_REFUSAL_CODE ||
            (finding->answer == ANSWER_LISTED && request->kind != ASK_TEST_POINTS));
}

static void on_reply(const struct reply *reply, void *context)
{
    struct request *request = context;
    struct asker *asker = request->asker;
    usec_t now = steady_now();

    wake(asker);
    if (is_our_fault(reply)) {
        if (!asker->has_lacked_sockets)
            log_warning("lookups must wait: no socket can be opened");
        asker->has_lacked_sockets = true;
        throttle_note_dropped(&asker->throttle);
        retry(request, SECOND);
        return;
    }
    if (reply->failure == CAUSE_NO_RESOLVER) {
        wait_for_resolver(request, now);
        return;
    }
    if (asker->silent_since != 0)
        log_note("%s: the lab's resolver answers again", asker->name);
    asker->silent_since = asker->cut_off_until = 0;
    record_reply(request, reply);

    usec_t pause = throttle_note_reply(&asker->throttle, reply, request->lookup->finding.cause,
                                       request->failures, now);
    request->wants_reason = needs_reason(request);
    if (request->wants_reason)
        put_first(request);
    else if (pause >= 0 && now < asker->throttle.spent_until)
        finish_unsent(request, CAUSE_OVER_QUOTA);
    else if (pause >= 0 && has_tries_left(request))
        retry(request, pause);
    else
        finish(request);
}

static void send_request(struct request *request, usec_t now)
{
    struct asker *asker = request->asker;
    struct lookup *lookup = request->lookup;

    throttle_note_sent(&asker->throttle, now);
    asker->requests++;
    if (lookup->tries == 0) {
        lookup->asked_at = wall_now();
        lookup->stretch = asker->stretch;
        request->answers_before = asker->throttle.answers;
    }
    if (request->wants_reason)
        asker->ops->ask_reason(asker->client, lookup->item, on_reason, request);
    else
        asker->ops->ask(asker->client, lookup->item, on_reply, request);
}

/* True if another lookup's answer serves this one, now or later. */
static bool reuse(struct request *request)
{
    struct asker *asker = request->asker;
    struct lookup *lookup = request->lookup;

    if (asker->product->reuse == 0 || request->kind != ASK_ITEMS || request->leads)
        return false;

    const struct lookup *known = answer_cache_get(&asker->cache, lookup->item, wall_now());
    if (known && known->stretch >= asker->oldest_sound) {
        struct lookup own = *lookup;

        *lookup = *known;
        lookup->item = own.item;
        lookup->plain = own.plain;
        lookup->source = own.source;
        lookup->reused = true;
        lookup->reply.bytes = inquiry_keep(request->inquiry, known->reply.bytes);
        lookup->reason = inquiry_keep(request->inquiry, known->reason);
        finish(request);
        return true;
    }

    struct request *leader = g_hash_table_lookup(asker->leaders, lookup->item);
    if (leader)
        g_queue_push_tail_link(&leader->followers, &request->in_queue);
    else
        request->leads = g_hash_table_insert(asker->leaders, (void *)lookup->item, request);
    return leader != NULL;
}

/* False if the request must wait, and all others behind it. */
static bool serve(struct request *request)
{
    struct asker *asker = request->asker;
    bool is_test = request->kind == ASK_TEST_POINTS;
    usec_t now = steady_now();

    if (asker->held && !is_test)
        return false;
    if (reuse(request))
        return true;

    usec_t wait = throttle_wait(&asker->throttle, now);
    if (asker_is_cut_off(asker)) {
        finish_unsent(request, CAUSE_NO_RESOLVER);
    } else if (is_spent(asker, is_test, now)) {
        finish_unsent(request, CAUSE_OVER_QUOTA);
    } else if (!is_test && throttle_has_given_up(&asker->throttle, now)) {
        finish_unsent(request, CAUSE_GIVEN_UP);
    } else if (wait == 0) {
        send_request(request, now);
    } else {
        struct timeval until = timeval_of(MAX(wait, 0));

        if (wait > 0)
            evtimer_add(asker->dispatch, &until);
        return false;
    }
    return true;
}

static void on_dispatch(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *context)
{
    struct asker *asker = context;

    for (GList *link; (link = g_queue_pop_head_link(&asker->ready));) {
        if (!serve(link->data)) {
            g_queue_push_head_link(&asker->ready, link);
            return;
        }
    }
}

struct asker *asker_new(struct event_base *base, const struct product *product, struct quota quota,
                        GError **error)
{
    const struct partial_product *partial = product->partial;
    const struct lookup_ops *ops = lookup_ops_of(partial->type);
    const char *key;

    if (!partial_product_key(product, &key, error))
        return NULL;

    void *client = ops->open(base, partial, key, error);
    if (!client) {
        g_prefix_error(error, "%s: ", product->name);
        return NULL;
    }

    struct asker *asker = g_new(struct asker, 1);
    *asker = (struct asker){
        .base = base,
        .name = product->name,
        .product = partial,
        .patience = partial->give_up_after,
        .ops = ops,
        .client = client,
        .throttle = throttle_start(partial, quota),
        .dispatch = evtimer_new(base, on_dispatch, asker),
        .cache = { partial->reuse,
                   .by_item = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free) },
        .leaders = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return asker;
}

void asker_free(struct asker *asker)
{
    if (!asker)
        return;
    asker->ops->close(asker->client);
    while (asker->all.head)
        request_free(asker->all.head->data);
    g_hash_table_unref(asker->leaders);
    g_hash_table_unref(asker->cache.by_item);
    event_free(asker->dispatch);
    g_free(asker);
}

void asker_ask(struct asker *asker, struct inquiry *inquiry, size_t first, enum ask_kind kind)
{
    inquiry->waiting = inquiry->count - first;
    for (size_t i = first; i < inquiry->count; i++) {
        struct request *request = g_new(struct request, 1);

        *request = (struct request){
            .in_all.data = request,
            .in_queue.data = request,
            .asker = asker,
            .inquiry = inquiry,
            .lookup = &inquiry->lookups[i],
            .kind = kind,
        };
        g_queue_push_tail_link(&asker->all, &request->in_all);
        if (kind == ASK_TEST_POINTS)
            g_queue_push_head_link(&asker->ready, &request->in_queue);
        else
            g_queue_push_tail_link(&asker->ready, &request->in_queue);
    }
    wake(asker);
}

bool asker_has_room(const struct asker *asker)
{
    return asker->all.length < WINDOWS_QUEUED * asker->product->concurrency;
}

bool asker_is_spent(struct asker *asker)
{
    return is_spent(asker, false, steady_now());
}

bool asker_is_cut_off(const struct asker *asker)
{
    return asker->cut_off_until != 0 && steady_now() < asker->cut_off_until;
}

void asker_be_brief(struct asker *asker)
{
    asker->patience = 0;
}

uint64_t asker_requests(const struct asker *asker)
{
    return asker->requests;
}

char *asker_account(const struct asker *asker, bool *has_lost_lines)
{
    return asker->ops->account ? asker->ops->account(asker->client, has_lost_lines) : NULL;
}

struct quota asker_quota(const struct asker *asker)
{
    return asker->throttle.quota;
}

void asker_hold(struct asker *asker)
{
    asker->held = true;
}

void asker_enter_stretch(struct asker *asker, uint32_t stretch, uint32_t oldest_sound)
{
    asker->held = false;
    asker->stretch = stretch;
    asker->oldest_sound = oldest_sound;
    wake(asker);
}

void asker_remember(struct asker *asker, const struct lookup *lookup)
{
    if (lookup->finding.answer != ANSWER_NONE && !lookup->reused)
        answer_cache_put(&asker->cache, lookup);
}

void asker_status(const struct asker *asker, struct product_status *status)
{
    if (asker->last_answer_at != 0)
        status->last_answer_at = asker->last_answer_at;
    if (asker->last_failure_at > status->last_error_at) {
        status->last_error_at = asker->last_failure_at;
        g_strlcpy(status->last_error, cause_text(asker->last_failure), sizeof status->last_error);
    }
    status->failing = asker->last_failure_at > asker->last_answer_at;
}
