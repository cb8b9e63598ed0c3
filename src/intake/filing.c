/* filing.c - a label follows from all the places of a mail, and from those of its copies. */
#include "intake/filing.h"

#include "base/category.h"
#include "base/fingerprints.h"
#include "mail/scan.h"
#include "store/mail/history.h"
#include "store/official/guard.h"

#define OWNER "the mailbox's owner"

/* What one mailbox of the source has, as a set. */
enum {
    HAS_INBOX = 1 << 0,
    HAS_JUNK_NAME = 1 << 1,
    HAS_SURE_JUNK = 1 << 2,
    HAS_OWNER = 1 << 3, /* so it is no corpus */
};

enum {
    SIDE_LEGITIMATE = 1 << 0,
    SIDE_SPAM = 1 << 1,
    BOTH_SIDES = SIDE_LEGITIMATE | SIDE_SPAM
};

static void folder_free(void *data)
{
    struct folder *folder = data;

    g_free((char *)folder->as.title);
    g_free(folder);
}

filing_t *filing_new(const char *title, const char *origin, bool by_names,
                     struct import_counts *counts)
{
    filing_t *filing = g_new(filing_t, 1);

    *filing = (filing_t){ g_strdup(title),
                          fingerprint(span_of(origin)),
                          by_names,
                          .started = wall_now(),
                          .folders = g_ptr_array_new_with_free_func(folder_free),
                          .counts = counts,
                          .by_title = g_hash_table_new(g_str_hash, g_str_equal),
                          .mailboxes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .sightings = g_array_new(FALSE, FALSE, sizeof(struct sighting)),
                          .spoiled = g_array_new(FALSE, FALSE, sizeof(uint32_t)) };
    return filing;
}

void filing_free(filing_t *filing)
{
    g_free(filing->title);
    g_hash_table_unref(filing->by_title);
    g_hash_table_unref(filing->mailboxes);
    g_ptr_array_unref(filing->folders);
    g_array_unref(filing->sightings);
    g_array_unref(filing->spoiled);
    g_free(filing);
}

struct folder *filing_folder(filing_t *filing, const struct source_folder *as, bool *is_new)
{
    struct folder *folder = g_hash_table_lookup(filing->by_title, as->title);

    /* An archive may name a folder before its shelves show what it is. */
    *is_new = !folder || (as->is_maildir && !folder->as.is_maildir);
    if (!folder) {
        folder = g_new(struct folder, 1);
        *folder = (struct folder){ filing, .as.title = g_strdup(as->title) };
        g_ptr_array_add(filing->folders, folder);
        g_hash_table_insert(filing->by_title, (char *)folder->as.title, folder);
    }

    struct source_folder known = folder->as;

    folder->as = *is_new ? *as : known;
    folder->as.title = known.title;
    folder->as.junk_keywords = known.junk_keywords | as->junk_keywords;
    folder->as.ham_keywords = known.ham_keywords | as->ham_keywords;
    return folder;
}

static unsigned side_of(unsigned categories)
{
    return !categories                                  ? 0
           : categories_have(categories, CATEGORY_SPAM) ? SIDE_SPAM
                                                        : SIDE_LEGITIMATE;
}

static unsigned mailbox_has(const filing_t *filing, struct span title)
{
    g_autofree char *key = span_dup(title);

    return GPOINTER_TO_UINT(g_hash_table_lookup(filing->mailboxes, key));
}

static bool has_junk(const filing_t *filing, struct span mailbox)
{
    unsigned has = mailbox_has(filing, mailbox);

    return (has & HAS_SURE_JUNK) || ((has & HAS_JUNK_NAME) && (has & HAS_INBOX));
}

static struct span mailbox_of(const struct folder *folder)
{
    return (struct span){ folder->as.title, folder->as.mailbox_len };
}

static void survey_mailboxes(filing_t *filing)
{
    for (guint i = 0; i < filing->folders->len; i++) {
        const struct folder *folder = filing->folders->pdata[i];
        enum folder_role role = folder->as.role;
        unsigned has = mailbox_has(filing, mailbox_of(folder));

        if (role == FOLDER_INBOX || role == FOLDER_HAM)
            has |= HAS_INBOX;
        if (role == FOLDER_INBOX || folder->as.is_declared)
            has |= HAS_OWNER;
        if (role == FOLDER_JUNK)
            has |=
                folder->as.is_declared || !folder->as.mailbox_len ? HAS_SURE_JUNK : HAS_JUNK_NAME;
        if (side_of(folder->categories) == SIDE_SPAM)
            has |= HAS_SURE_JUNK;
        g_hash_table_insert(filing->mailboxes, span_dup(mailbox_of(folder)), GUINT_TO_POINTER(has));
    }
}

/* The innermost mailbox with a junk folder that holds this title; its data is NULL without one. */
static struct span home_of(const filing_t *filing, const char *title)
{
    struct span home = span_of(title);

    while (home.len > 0 && !has_junk(filing, home))
        home.len -= MIN(span_after_last(home, '/').len + 1, home.len);
    return has_junk(filing, home) ? home : (struct span){ 0 };
}

/* Whether only an outer folder gave it its role, as to Junk/Rescued. A date changes nothing. */
static bool has_borrowed_role(const struct folder *folder)
{
    struct span title = span_after(span_of(folder->as.title), folder->as.mailbox_len);

    while (title.len > 0 && char_in(title.data[title.len - 1], G_CSET_DIGITS "/-_. "))
        title.len--;

    struct span last = span_after_last(title, '/');
    g_autofree char *name = span_dup(last);
    g_autofree char *outer = span_dup(span_head(title, title.len - last.len));

    return folder_by_title(name, FOLDER_UNKNOWN).role == FOLDER_UNKNOWN &&
           folder_by_title(outer, FOLDER_UNKNOWN).role == folder->as.role;
}

static unsigned label_by_name(const struct folder *folder)
{
    enum folder_role role = folder->as.role;
    /* A Maildir that holds the other folders is their inbox, whatever it is called. */
    bool is_top = role == FOLDER_UNKNOWN && folder->as.is_maildir &&
                  (mailbox_has(folder->filing, span_of(folder->as.title)) & HAS_SURE_JUNK);
    bool is_beside_junk = has_junk(folder->filing, mailbox_of(folder));

    if ((role == FOLDER_JUNK || role == FOLDER_ARCHIVE) && has_borrowed_role(folder) &&
        (mailbox_has(folder->filing, mailbox_of(folder)) & HAS_OWNER))
        return 0;
    if (is_top || role == FOLDER_HAM ||
        (is_beside_junk && (role == FOLDER_INBOX || role == FOLDER_ARCHIVE)))
        return category_bit(CATEGORY_HAM);
    return is_beside_junk && role == FOLDER_JUNK ? category_bit(CATEGORY_SPAM) : 0;
}

static void judge_folder(struct folder *folder)
{
    unsigned meant = folder->categories ? folder->categories : label_by_name(folder);
    enum folder_role role = folder->as.role;
    bool is_kept =
        meant || (role == FOLDER_UNKNOWN ? home_of(folder->filing, folder->as.title).data != NULL
                                         : role < FOLDER_DOUBTFUL);

    folder->label = folder->categories || folder->filing->by_names ? meant : 0;
    folder->filed = side_of(meant) == SIDE_SPAM ? FILED_JUNK : is_kept ? FILED_KEPT : FILED_UNKNOWN;
}

void filing_judge(filing_t *filing)
{
    filing->is_judged = true;
    survey_mailboxes(filing);
    for (guint i = 0; i < filing->folders->len; i++)
        judge_folder(filing->folders->pdata[i]);
}

/* A keyword that contradicts the folder is the later word. */
static unsigned label_of_sighting(const struct sighting *sighting)
{
    const struct folder *folder = sighting->folder;
    bool is_junk = sighting->keywords & (KEYWORD_JUNK | folder->as.junk_keywords);
    bool is_ham = sighting->keywords & (KEYWORD_NOT_JUNK | folder->as.ham_keywords);
    unsigned marked = category_bit(is_junk ? CATEGORY_SPAM : CATEGORY_HAM);

    if (is_junk && is_ham)
        return 0;
    return (is_junk || is_ham) && side_of(marked) != side_of(folder->label) ? marked
                                                                            : folder->label;
}

void filing_note(txn_t *txn, struct sighting *sighting, const char *name, unsigned categories,
                 bool is_unchecked)
{
    const struct folder *folder = sighting->folder;
    struct place place = { folder->filing->id, folder->as.title, sighting->is_new ? NULL : name,
                           folder->filing->started, .categories = categories };
    g_autoptr(GArray) places = sighting->is_new ? NULL : places_of(txn, sighting->mail);

    for (sighting->place = 0; places && sighting->place < places->len; sighting->place++) {
        const struct place *known = &g_array_index(places, struct place, sighting->place);

        if (!known->is_left && known->source == place.source &&
            g_str_equal(known->folder, place.folder))
            return;
    }
    place_put(txn, sighting->mail, sighting->place, &place);
    if (sighting->is_new && is_unchecked)
        mail_set_flag(txn, sighting->mail, MAIL_EXCLUDED, true);
}

void filing_count(const struct sighting *sighting)
{
    struct folder_sum *sum = &sighting->folder->sum;

    *(sighting->is_new ? &sum->stored : &sum->known) += 1;
    g_array_append_val(sighting->folder->filing->sightings, *sighting);
}

void filing_spoil(filing_t *filing, uint32_t first_serial, uint32_t end_serial)
{
    if (first_serial < end_serial)
        g_array_append_vals(filing->spoiled, (uint32_t[]){ first_serial, end_serial }, 2);
}

/* Counts the spoiled mail as lost, and so leaves it excluded. */
static void drop_spoiled(filing_t *filing)
{
    const uint32_t *ranges = (const uint32_t *)filing->spoiled->data;
    guint kept = 0;

    for (guint i = 0; i < filing->sightings->len; i++) {
        struct sighting sighting = g_array_index(filing->sightings, struct sighting, i);
        struct folder_sum *sum = &sighting.folder->sum;
        bool is_spoiled = false;

        for (guint r = 0; r < filing->spoiled->len; r += 2)
            is_spoiled |= ranges[r] <= sighting.serial && sighting.serial < ranges[r + 1];
        *(sighting.is_new ? &sum->stored : &sum->known) -= is_spoiled;
        sum->omitted[LOST_DAMAGED] += is_spoiled;
        if (!is_spoiled)
            g_array_index(filing->sightings, struct sighting, kept++) = sighting;
    }
    g_array_set_size(filing->sightings, kept);
}

/* One mail, and all that this import saw of it. */
struct settling {
    txn_t *txn;
    filing_t *filing;
    struct sighting *seen;
    guint count;
    GArray *places;
};

static bool was_seen_at(const struct settling *settling, guint index)
{
    for (guint i = 0; i < settling->count; i++)
        if (settling->seen[i].place == index)
            return true;
    return false;
}

/* filing_note excludes a mail until its checksum has passed. That exclusion is lifted here, but not
 * one that a person made, which shows in the history. Returns whether the mail has changed. */
static bool lift_exclusion(txn_t *txn, mail_id mail)
{
    struct mail_row row = mail_row_get(txn, mail);

    if (!(row.flags & MAIL_EXCLUDED) || guard_keeps_mail(txn, mail, &row))
        return false;

    g_autoptr(GArray) history = label_history(txn, mail);

    for (guint i = 0; i < history->len; i++)
        if (!g_array_index(history, struct label_change, i).before.excluded)
            return false;
    if (history->len > 0)
        return label_set(txn, mail, (struct label){ row.categories, row.source, false },
                         &(struct signature){ g_get_user_name(), wall_now(), "imported whole" }, 0);
    mail_set_flag(txn, mail, MAIL_EXCLUDED, false);
    mail_compare_twins(txn, mail);
    return true;
}

static bool is_opposite(const filing_t *filing, const struct place *a, const struct place *b)
{
    return !a->is_left && a->source == b->source && a->filed != FILED_UNKNOWN &&
           a->filed != b->filed &&
           span_equal(home_of(filing, a->folder), home_of(filing, b->folder));
}

/* If the mail has come to this place from the other side of its mailbox, marks the places that it
 * has left, and returns one. A mail that is on both sides at once has not moved. */
static const struct place *leave_other_side(const struct settling *settling, const struct place *to)
{
    struct place *places = (struct place *)settling->places->data;
    const struct place *from = NULL;

    for (guint i = 0; i < settling->places->len; i++)
        if (is_opposite(settling->filing, &places[i], to) &&
            (was_seen_at(settling, i) || places[i].found >= to->found))
            return NULL;
    for (guint i = 0; i < settling->places->len; i++) {
        if (!is_opposite(settling->filing, &places[i], to))
            continue;
        places[i].is_left = true;
        place_put(settling->txn, settling->seen->mail, i, &places[i]);
        from = &places[i];
    }
    return from;
}

static const char *shown_title(const filing_t *filing, const struct place *place)
{
    return *place->folder ? place->folder : filing->title;
}

/* The owner's move gives the label. It outranks the folders and any earlier move, but not what the
 * lab's user has said. */
static void follow_move(const struct settling *settling, const struct place *from,
                        const struct place *to)
{
    mail_id mail = settling->seen->mail;
    struct mail_row row = mail_row_get(settling->txn, mail);
    struct label_change last;
    bool is_owners =
        label_last_change(settling->txn, mail, &last) && g_strcmp0(last.signature.who, OWNER) == 0;
    g_autofree char *reason =
        g_strdup_printf("moved from %s to %s", shown_title(settling->filing, from),
                        shown_title(settling->filing, to));

    if ((!label_is_automatic(row.source) && !is_owners) || (row.flags & MAIL_EXCLUDED) ||
        guard_keeps_mail(settling->txn, mail, &row))
        return;
    label_set(settling->txn, mail, (struct label){ to->categories, LABEL_PERSON, false },
              &(struct signature){ OWNER, wall_now(), reason }, 0);
    settling->seen->is_changed = true;
    settling->filing->counts->moved++;
}

static void judge_place(const struct settling *settling, const struct sighting *sighting)
{
    struct place *place = &g_array_index(settling->places, struct place, sighting->place);
    struct place before = *place;
    const struct place *from = NULL;

    if (place->filed == FILED_UNKNOWN)
        place->filed = sighting->folder->filed;
    if (sighting->message)
        place->categories = label_of_sighting(sighting);
    if (sighting->message && place->filed != before.filed)
        from = leave_other_side(settling, place);
    if (from) {
        unsigned meant = category_bit(place->filed == FILED_JUNK ? CATEGORY_SPAM : CATEGORY_HAM);

        place->categories =
            side_of(place->categories) == side_of(meant) ? place->categories : meant;
        follow_move(settling, from, place);
    }
    if (place->filed != before.filed || place->categories != before.categories)
        place_put(settling->txn, sighting->mail, sighting->place, place);
}

/* A mail keeps its folder's label while any place still gives it; else it takes the first. */
static unsigned label_by_places(const GArray *places, const struct mail_row *row)
{
    unsigned first = 0;

    for (guint i = 0; i < places->len; i++) {
        const struct place *place = &g_array_index(places, struct place, i);

        if (place->is_left || !place->categories)
            continue;
        if (place->categories == row->categories && row->source == LABEL_FOLDER)
            return place->categories;
        first = first ? first : place->categories;
    }
    return first;
}

static void take_folders_label(const struct settling *settling)
{
    txn_t *txn = settling->txn;
    struct sighting *first = settling->seen;
    struct mail_row row = mail_row_get(txn, first->mail);
    struct label label = { label_by_places(settling->places, &row), LABEL_FOLDER, false };

    if (!label.categories || !label_is_automatic(row.source) || row.source == LABEL_VOTE)
        return;
    if (first->is_new && !guard_keeps_mail(txn, first->mail, &row)) {
        row.categories = (uint8_t)label.categories;
        row.source = LABEL_FOLDER;
        mail_row_put(txn, first->mail, &row);
        mail_compare_twins(txn, first->mail);
    } else if (label_set(txn, first->mail, label,
                         &(struct signature){ g_get_user_name(), wall_now(), "imported again" },
                         0)) {
        first->is_changed = true;
        settling->filing->counts->first_label += row.categories == 0;
    }
}

static void settle_mail(struct settling *settling)
{
    g_autoptr(GArray) places = settling->places = places_of(settling->txn, settling->seen->mail);
    bool is_by_folder = false;

    if (lift_exclusion(settling->txn, settling->seen->mail))
        settling->seen->is_changed = true;
    for (guint i = 0; i < settling->count && settling->seen[i].place < places->len; i++) {
        judge_place(settling, &settling->seen[i]);
        is_by_folder |= settling->seen[i].message != 0;
    }
    if (is_by_folder)
        take_folders_label(settling);
}

static unsigned sides_of_mail(txn_t *txn, mail_id mail)
{
    struct mail_row row = mail_row_get(txn, mail);
    g_autoptr(GArray) places = places_of(txn, mail);
    unsigned sides = side_of(row.categories);

    for (guint i = 0; i < places->len && row.source != LABEL_PERSON; i++)
        if (!g_array_index(places, struct place, i).is_left)
            sides |= side_of(g_array_index(places, struct place, i).categories);
    return row.flags & MAIL_EXCLUDED ? 0 : sides;
}

/* Ham in one place and spam in another contests each copy that has only a folder's label. */
static void compare_copies(txn_t *txn, uint64_t message)
{
    g_autoptr(GArray) copies = message_copies(txn, message);
    unsigned sides = 0;

    for (guint i = 0; i < copies->len; i++)
        sides |= sides_of_mail(txn, g_array_index(copies, mail_id, i));
    for (guint i = 0; i < copies->len; i++) {
        mail_id mail = g_array_index(copies, mail_id, i);
        struct mail_row row = mail_row_get(txn, mail);
        bool has_both = row.flags & MAIL_GIVEN_BOTH;
        bool is_both = row.source == LABEL_FOLDER
                           ? sides == BOTH_SIDES
                           : has_both || sides_of_mail(txn, mail) == BOTH_SIDES;

        if (is_both == has_both || guard_keeps_mail(txn, mail, &row))
            continue;
        mail_set_flag(txn, mail, MAIL_GIVEN_BOTH, is_both);
        mail_compare_twins(txn, mail);
    }
}

static void count_label(txn_t *txn, const struct sighting *sighting, bool is_first)
{
    struct mail_row row = mail_row_get(txn, sighting->mail);
    struct folder_sum *sum = &sighting->folder->sum;

    sum->legitimate += sighting->is_new && side_of(row.categories) == SIDE_LEGITIMATE;
    sum->spam += sighting->is_new && side_of(row.categories) == SIDE_SPAM;
    sum->unlabelled += row.categories == 0;
    sum->changed += !sighting->is_new && sighting->is_changed;
    sighting->folder->filing->counts->contested += is_first && (row.flags & MAIL_CONTESTED);
}

/* The sort is stable, so the sighting that stored a mail is its first. */
static int by_mail(const void *first, const void *second)
{
    const struct sighting *a = first, *b = second;

    return (a->mail > b->mail) - (a->mail < b->mail);
}

/* The sightings of one message stay in the order of their mails. */
static int by_message(const void *first, const void *second)
{
    const struct sighting *a = first, *b = second;

    return (a->message > b->message) - (a->message < b->message);
}

bool filing_settle(filing_t *filing, store_t *store, GError **error)
{
    filing_judge(filing);
    drop_spoiled(filing);
    if (filing->sightings->len == 0)
        return true;

    g_autoptr(txn_t) txn = store_write(store);
    struct sighting *all = (struct sighting *)filing->sightings->data;
    guint count = filing->sightings->len;
    bool is_shared = store_has_runner(store);

    g_array_sort(filing->sightings, by_mail);
    for (guint i = 0, end = 0; i < count; i = end) {
        while (end < count && all[end].mail == all[i].mail)
            end++;
        settle_mail(&(struct settling){ txn, filing, &all[i], end - i, NULL });
        if (is_shared)
            txn_yield(txn);
    }
    g_array_sort(filing->sightings, by_message);
    for (guint i = 0; i < count; i++) {
        if (all[i].message && (i == 0 || all[i].message != all[i - 1].message))
            compare_copies(txn, all[i].message);
        count_label(txn, &all[i], i == 0 || all[i].mail != all[i - 1].mail);
        if (is_shared)
            txn_yield(txn);
    }
    g_array_set_size(filing->sightings, 0);
    return txn_finish(txn, error);
}
