/* present_filter.c - whose marks the stored mail bears, by what each preset takes for a scan. */
#include "lab/import.h"

#include "base/category.h"
#include "base/log.h"
#include "conf/presets.h"
#include "conf/reader.h"
#include "mail/header.h"
#include "mail/recorded.h"
#include "store/names.h"

enum {
    SAMPLE = 100
};

struct suspect {
    const char *preset;
    unsigned mails;  /* of the sample, that bear its marks */
    double likeness; /* the same, each weighed by the share of its marks that it bears */
};

/* Of text, spread evenly over the lab. */
static GPtrArray *sample_excerpts(txn_t *txn, const settings_t *settings)
{
    GPtrArray *excerpts = g_ptr_array_new_with_free_func(g_free);
    mail_id last = mail_last(txn);

    for (uint64_t mail = 1; mail <= last; mail += last / SAMPLE + 1) {
        const char *feed = name_of(txn, NAME_FEED, mail_row_get(txn, mail).feed);
        GString *excerpt = g_string_new(NULL);

        recorded_excerpt(excerpt, txn, mail, settings_feed(settings, feed)->trusted_relays,
                         (const char *[]){ NULL });
        g_ptr_array_add(excerpts, g_string_free(excerpt, FALSE));
        g_free(txn_take_damage(txn));
    }
    return excerpts;
}

static struct suspect weigh_preset(const char *preset, const GPtrArray *excerpts,
                                   const char *const *appended_by)
{
    g_autofree char *path = preset_path(preset);
    g_autoptr(reader_t) reader = reader_open(path, NULL);
    struct suspect suspect = { .preset = preset };

    if (!reader)
        return suspect;
    struct section *const *conditions = section_groups(reader_root(reader), "scanned_if");

    if (!appended_by)
        appended_by = section_texts(reader_root(reader), "appended_by");
    for (guint i = 0; *conditions && i < excerpts->len; i++) {
        struct span marks = recorded_marks(span_of(excerpts->pdata[i]), appended_by);
        unsigned count = 0, found = 0;

        for (; conditions[count]; count++)
            found += header_find(marks, section_text(conditions[count], "header", "")).data != NULL;
        suspect.mails += found > 0;
        suspect.likeness += (double)found / count;
    }
    return suspect;
}

/* NULL unless one has marked at least that percentage of the mail. */
static const char *likeliest(char **presets, const GPtrArray *excerpts,
                             const char *const *appended_by, unsigned least)
{
    struct suspect best = { 0 };

    for (; *presets; presets++) {
        struct suspect suspect = weigh_preset(*presets, excerpts, appended_by);

        if (suspect.mails * 100 >= excerpts->len * least && suspect.likeness > best.likeness)
            best = suspect;
    }
    return best.preset;
}

static bool has_recorded_product(const settings_t *settings)
{
    for (guint i = 0; i < settings->products->len; i++) {
        const struct product *product = settings->products->pdata[i];

        if (product->full && product->full->transport == TRANSPORT_RECORDED)
            return true;
    }
    return false;
}

static bool has_folder_labels(txn_t *txn)
{
    g_autoptr(mail_scan_t) scan = mail_scan_new(txn);
    struct mail_row row;

    for (mail_id mail; mail_scan_next(scan, &mail, &row);)
        if (row.source == LABEL_FOLDER && categories_have(row.categories, CATEGORY_SPAM))
            return true;
    return false;
}

void lab_note_present_filter(lab_t *lab)
{
    static const char start[] = "to compare with the filter that delivered this mail, add the "
                                "product { name = \"today\"; type = \"recorded\";";

    if (has_recorded_product(lab_settings(lab)))
        return;

    g_autoptr(txn_t) txn = store_read(lab_store(lab));
    g_autoptr(GPtrArray) excerpts = sample_excerpts(txn, lab_settings(lab));
    g_auto(GStrv) presets = preset_names();
    const char *preset = likeliest(presets, excerpts, NULL, 50);

    /* A mark at the end of the header could be a sender's, unless nearly all mail bears it. */
    if (preset)
        log_note("%s preset = \"%s\"; }", start, preset);
    else if ((preset = likeliest(presets, excerpts, (const char *[]){ "*", NULL }, 95)))
        log_note("%s preset = \"%s\"; appended_by = \"HOST\"; }, if your server HOST wrote the "
                 "marks at the end of each header",
                 start, preset);
    else if (lab_settings(lab)->products->len > 0 && has_folder_labels(txn))
        log_note("%s folder = true; }", start);
}
