/* check.c - probes the filters side by side, and then asks each partial product. */
#include "lab/testing/testing.h"

#include "base/log.h"
#include "lab/testing/enrol.h"
#include "relay/check/check.h"
#include "relay/given/given.h"
#include "smtp/listener.h"

#define DEFAULT_WAIT (30 * SECOND)

static bool check_site(const struct site *site, GError **error)
{
    return site->backends->len == 0 ||
           smtp_listener_check(&g_array_index(site->backends, struct smtp_listener_options, 0),
                               error);
}

static bool check_listeners(const settings_t *settings, GError **error)
{
    for (guint i = 0; i < settings->feeds->len; i++) {
        const struct feed *feed = settings->feeds->pdata[i];

        if (feed->listen && !smtp_listener_check(feed->listen, error)) {
            g_prefix_error(error, "feed %s: ", feed->name);
            return false;
        }
    }
    return check_site(&settings->local, error) && check_site(&settings->hosted, error);
}

static bool is_plain_address(const char *text)
{
    return g_regex_match_simple("^[\\w.+=-]+@[\\w.-]+$", text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY,
                                0);
}

static void result_free(void *element)
{
    g_autofree struct check_result *result = element;

    g_string_free(result->notes, TRUE);
}

static struct check_result *add_result(GPtrArray *results, const struct product *product)
{
    struct check_result *result = g_new(struct check_result, 1);
    g_autofree char *disclosure = disclosure_of(product);

    *result = (struct check_result){ .product = product, .notes = g_string_new(NULL) };
    g_string_printf(result->notes, "%s\n", disclosure);
    g_ptr_array_add(results, result);
    return result;
}

/* A lab without a store has no runner, and is not given one by a check. */
static store_t *open_if_stored(const settings_t *settings)
{
    g_autofree char *folder = g_build_filename(settings->folder, STORE_FOLDER, NULL);
    store_t *store = g_file_test(folder, G_FILE_TEST_IS_DIR)
                         ? store_open(settings->folder, STORE_READ, NULL)
                         : NULL;

    /* It surveys the feeds as a run would, but stores nothing. */
    if (store)
        store_begin_dry_run(store);
    return store;
}

static void check_filters(settings_t *settings, const struct check_request *request, store_t *store,
                          const GPtrArray *products, GPtrArray *results)
{
    g_autofree char *usual_sender = g_strconcat("robin@", settings->hostname, NULL);
    struct probing_options options = { request->sender ? request->sender : usual_sender,
                                       request->wait ? request->wait : DEFAULT_WAIT, store };
    g_autofree char *wait = duration_format(options.wait);

    log_note("sending three mails through each filter, and waiting up to %s for each", wait);
    g_autoptr(GPtrArray) all = probe_products(settings, products, &options);
    for (guint i = 0; i < all->len; i++) {
        const struct probed *probed = all->pdata[i];
        struct check_result *result = add_result(results, probed->product);

        result->fit = full_check(probed, request->details, result->notes);
    }
}

/* Of a filter that is sent nothing, only a file can be checked. */
static void check_given(const struct product *product, GPtrArray *results)
{
    struct check_result *result = add_result(results, product);
    g_autoptr(GError) error = NULL;
    uint64_t unused = 0;
    g_autoptr(GArray) rows =
        product->full->given.path ? predictions_load(NULL, product, &unused, &error) : NULL;

    result->fit = !error && unused == 0;
    if (!result->fit)
        check_note(result->notes, "%s", error ? error->message : "some rows cannot be used");
}

bool lab_check(settings_t *settings, const struct check_request *request, GPtrArray **results,
               GError **error)
{
    g_autoptr(GPtrArray) full = g_ptr_array_new(), partial = g_ptr_array_new(), products = NULL;

    if (request->sender && !is_plain_address(request->sender))
        return fail_usage(error, "--from: \"%s\" is no address such as robin@example.org",
                          request->sender);
    if (!check_listeners(settings, error) ||
        !(products = products_named(settings, request->products, error)))
        return false;

    g_autoptr(store_t) opened = request->store ? NULL : open_if_stored(settings);
    store_t *store = request->store ? request->store : opened;

    *results = g_ptr_array_new_with_free_func(result_free);
    for (guint i = 0; i < products->len; i++) {
        const struct product *product = products->pdata[i];

        if (product->full && transport_is_given(product->full->transport))
            check_given(product, *results);
        else
            g_ptr_array_add(product->full ? full : partial, (void *)product);
    }
    if (full->len > 0 && store && !warn_of_unfair_mail(store, settings, error))
        return false;
    if (full->len > 0)
        check_filters(settings, request, store, full, *results);
    for (guint i = 0; i < partial->len; i++) {
        struct check_result *result = add_result(*results, partial->pdata[i]);

        result->fit = list_check(settings, result->product, store, result->notes);
    }
    return true;
}
