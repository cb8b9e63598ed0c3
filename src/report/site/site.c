/* site.c - reads the frozen public reports, and names the files of the site. */
#include "report/site/site.h"

#include <math.h>

#include "base/data.h"
#include "report/site/parts.h"
#include "store/names.h"

#define PLAIN_IN_NAMES G_CSET_a_2_z G_CSET_DIGITS "-"

const char *const track_titles[] = { "Full solutions", "Partial solutions" };

json_object *member(json_object *object, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);

    for (char **key = keys; *key; key++)
        object = json_object_object_get(object, *key);
    return object;
}

const char *member_text(json_object *object, const char *path)
{
    return json_object_get_string(member(object, path));
}

double member_number(json_object *object, const char *path)
{
    json_object *number = member(object, path);

    return number ? json_object_get_double(number) : NAN;
}

uint64_t member_count(json_object *object, const char *path)
{
    return json_object_get_uint64(member(object, path));
}

GString *site_file(struct website *site, const char *name)
{
    GString *file = g_string_new(NULL);

    g_tree_insert(site->files, g_strdup(name), file);
    return file;
}

const char *site_text(struct website *site, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return g_string_chunk_insert(site->texts, text);
}

/* The method's own titles are Virus Bulletin's marks, which no badge of another lab may bear. */
const char *site_award(const struct website *site, const char *name)
{
    return identity_award(site->settings->identity, name,
                          g_str_equal(name, "vbspam")    ? "Certified"
                          : g_str_equal(name, "vbspam+") ? "Certified+"
                                                         : name);
}

/* A name as part of a file's. One that loses a character gains a digest, so that none collide. */
static const char *slug(struct website *site, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, lower, -1);

    if (lower[strspn(lower, PLAIN_IN_NAMES)] == '\0')
        return site_text(site, "%s", lower);
    return site_text(site, "%s.%.8s", g_strcanon(lower, PLAIN_IN_NAMES, '-'), digest);
}

/* Titles are those of the report. Only an award that has none there takes today's. */
static void find_titles(const struct website *site, struct showing *showing)
{
    const char *award = member_text(showing->figures, "award");

    showing->title = member_text(showing->figures, "title");
    showing->vendor = member_text(showing->figures, "vendor");
    showing->award = member_text(showing->figures, "award_title");
    if (!showing->title)
        showing->title = member_text(showing->figures, "name");
    if (!showing->award && award && !g_str_equal(award, "none"))
        showing->award = site_award(site, award);
}

/* A product's page is named as in its earliest review, so links outlive a renaming. */
static void add_showing(struct website *site, GHashTable *histories, struct review *review,
                        json_object *figures)
{
    const char *name = member_text(figures, "name"), *track = track_words[review->track];
    uint16_t number = name_find(site->txn, NAME_PRODUCT, name);
    const char *key = site_text(site, "%s %u %s", track, number, number ? "" : name);
    GPtrArray *history = g_hash_table_lookup(histories, key);
    struct showing *showing = g_new0(struct showing, 1);

    *showing = (struct showing){ .review = review, .figures = figures };
    find_titles(site, showing);
    if (history) {
        showing->page = ((const struct showing *)history->pdata[0])->page;
    } else {
        showing->page = site_text(site, "%s_%s.html", track, slug(site, name));
        g_ptr_array_add(site->histories, history = g_ptr_array_new());
        g_hash_table_insert(histories, (char *)key, history);
    }
    if (showing->award)
        showing->badge = site_text(site, "badge_%s_%s.svg", slug(site, review->closing->period),
                                   slug(site, name));
    g_ptr_array_insert(history, 0, showing);
    g_ptr_array_add(review->showings, showing);
}

/* NULL if the period had no public product in that track. */
static GString *copy_frozen(struct website *site, const struct review *review, const char *format,
                            const char *ending)
{
    struct frozen_report wanted = { review->closing->number, review->track, true,
                                    .format = format };
    g_autofree struct frozen_report *found = frozen_report_find(site->txn, &wanted);

    return found
               ? g_string_append_len(site_file(site, site_text(site, "%s%s", review->stem, ending)),
                                     found->content.data, (gssize)found->content.len)
               : NULL;
}

static bool add_review(struct website *site, GHashTable *histories, const struct closing *closing,
                       enum track_kind track, GError **error)
{
    struct review review = { closing, track,
                             site_text(site, "review_%s_%s", slug(site, closing->period),
                                       track_words[track]),
                             .dates = site_text(site, "%s to %s", figure_day(closing->from).str,
                                                figure_day(closing->to - 1).str) };
    GString *json = copy_frozen(site, &review, "json", ".json");

    if (!json)
        return true;
    review.report = json_tokener_parse(json->str);
    review.is_redacted = redact_report(review.report);
    if (review.is_redacted)
        json_finish(g_string_truncate(json, 0), json_object_get(review.report));
    review.showings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_insert(site->reviews, 0, g_memdup2(&review, sizeof review));

    json_object *products = member(review.report, "products");

    if (!products || (!review.is_redacted && (!copy_frozen(site, &review, "csv", ".csv") ||
                                              !copy_frozen(site, &review, "html", "_report.html"))))
        return fail(error, "a frozen report of the period \"%s\" is damaged", closing->period);
    for (size_t i = 0; i < json_object_array_length(products); i++)
        add_showing(site, histories, site->reviews->pdata[0],
                    json_object_array_get_idx(products, i));
    return true;
}

static int by_start(const void *a, const void *b)
{
    const struct closing *x = *(const void *const *)a, *y = *(const void *const *)b;

    return x->from != y->from ? (x->from > y->from ? 1 : -1) : strcmp(x->period, y->period);
}

static bool read_reviews(struct website *site, GPtrArray *closings, GError **error)
{
    g_autoptr(GHashTable) histories = g_hash_table_new(g_str_hash, g_str_equal);

    g_ptr_array_sort(closings, by_start);
    for (guint i = 0; i < closings->len; i++)
        if (!add_review(site, histories, closings->pdata[i], TRACK_PARTIAL, error) ||
            !add_review(site, histories, closings->pdata[i], TRACK_FULL, error))
            return false;
    if (!txn_check(site->txn, error))
        return false;
    if (closings->len == 0)
        return fail(error, "no period is closed, so there is nothing to publish; \"spamlab period "
                           "list\" shows those in the settings, and \"spamlab period close NAME\" "
                           "freezes one that has ended");
    return site->histories->len > 0 ||
           fail(error, "no closed period has a public product, so there is nothing to publish");
}

static void write_pages(struct website *site)
{
    g_string_printf(site_file(site, "style.css"), "%s\n%s", page_style, site_style);
    write_front(site);
    write_method(site);
    for (guint i = 0; i < site->reviews->len; i++)
        write_review(site, site->reviews->pdata[i]);
    for (guint i = 0; i < site->histories->len; i++)
        write_product(site, site->histories->pdata[i]);
}

static void review_free(void *data)
{
    struct review *review = data;

    json_object_put(review->report);
    g_ptr_array_unref(review->showings);
    g_free(review);
}

static void file_free(void *file)
{
    g_string_free(file, TRUE);
}

static int by_name(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

GTree *site_make(txn_t *txn, const settings_t *settings, GError **error)
{
    const struct identity *identity = settings->identity;
    g_autofree char *logo = identity_logo(identity, error);
    g_autoptr(GPtrArray) closings = closings_in_force(txn);
    g_autoptr(GPtrArray) reviews = g_ptr_array_new_with_free_func(review_free);
    g_autoptr(GPtrArray) histories =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GTree) files = g_tree_new_full(by_name, NULL, g_free, file_free);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    const char *title = identity->title ? identity->title : "Mail filter tests";
    struct website site = { txn, settings, title, logo, reviews, histories, files, texts };

    if ((identity->logo && !logo) || !read_reviews(&site, closings, error))
        return NULL;
    write_pages(&site);
    return g_steal_pointer(&files);
}
