/* header_fools.c - what the receiving side has left in the copies, and which side it stands on.
 *
 * What an author writes is a filter's to use. So a trace counts only if it is on the mail of many
 * unrelated senders, and is neither a mail program's field nor a mailing list's. */
#include "score/controls/fool.h"

#include "base/text.h"
#include "mail/address.h"
#include "mail/copy/copy.h"
#include "mail/header.h"
#include "mail/scan.h"

enum {
    SAMPLE = 500, /* of each side */
    LEAST_SENDERS = 5,
    MOST_WORDS = 8,    /* of one field */
    MOST_TRACES = 400, /* of one mail */
    MOST_BYTES = 200,  /* of a subject, a name or a word */
};

/* Thousands of traces are tried, and chance must not pick one of them. */
#define LEAST_EVIDENCE 8.0

/* Much legitimate mail comes from a few providers, whose own fields tell nothing of the lab. */
#define LEAST_SHARE_OF_LEGITIMATE 0.8

/* A word that is bracketed, starred, set off or in capitals, in any script. */
#define TAG_PATTERN                                                                                \
    "(?<=[\\p{Ps}\\p{Pi}\\p{S}*#_])[ -]?\\K\\p{L}{2,}|\\b\\p{Lu}{4,}\\b|"                          \
    "\\b\\p{L}{4,}(?= ?[\\p{Pe}\\p{Pf}\\p{Sm}*#:]| [-\\p{Pd}]|[-!]{2})"

static const char *const authors_fields[] = {
    "From",
    "Sender",
    "Reply-To",
    "Subject",
    "Date",
    "Message-ID",
    "In-Reply-To",
    "References",
    "Thread-*",
    "MIME-Version",
    "Content-*",
    "Accept-Language",
    "List-*",
    "Feedback-ID",
    "Received",
    "Return-Path",
    "*DKIM-Signature",
    "DomainKey-Signature",
    "User-Agent",
    "X-Mailer",
    "X-MimeOLE",
    "X-Priority",
    "X-MSMail-Priority",
    NULL,
};

/* A field, a word in its value, a tag or a host. */
struct trace {
    enum clue clue;
    char *name;    /* the traces of one name make one fool */
    GArray *mails; /* of mail_id */
    uint64_t counts[SIDE_COUNT];
    uint64_t by_lists; /* legitimate mails in which a mailing list may have written it */
    uint64_t senders[LEAST_SENDERS];
    unsigned sender_count;
};

struct survey {
    const scope_t *scope;
    GRegex *tags;
    GHashTable *by_hash;
    GPtrArray *traces; /* in the order in which they were met */
    uint64_t *tried, all[SIDE_COUNT];

    /* Of the mail at hand. */
    mail_id mail;
    uint64_t sender;
    unsigned noted;
    bool by_list;
};

static void trace_free(void *data)
{
    struct trace *trace = data;

    g_array_unref(trace->mails);
    g_free(trace->name);
    g_free(trace);
}

static struct trace *trace_for(struct survey *survey, enum clue clue, struct span name,
                               struct span word)
{
    uint64_t hash = span_hash(span_hash(span_hash(clue, name), span_of(":")), word);
    struct trace *trace = g_hash_table_lookup(survey->by_hash, &hash);

    if (trace)
        return trace;
    trace = g_new(struct trace, 1);
    *trace = (struct trace){ clue, span_dup(span_head(name, MOST_BYTES)),
                             .mails = g_array_new(FALSE, FALSE, sizeof(mail_id)) };
    g_hash_table_insert(survey->by_hash, g_memdup2(&hash, sizeof hash), trace);
    g_ptr_array_add(survey->traces, trace);
    return trace;
}

static void note(struct survey *survey, enum clue clue, struct span name, struct span word)
{
    if (name.len == 0 || survey->noted++ >= MOST_TRACES)
        return;

    struct trace *trace = trace_for(survey, clue, name, word);
    enum side side = side_of(&survey->scope->mails[survey->mail]);
    bool is_new_sender = trace->sender_count < LEAST_SENDERS;

    if (trace->mails->len > 0 &&
        g_array_index(trace->mails, mail_id, trace->mails->len - 1) == survey->mail)
        return;
    g_array_append_val(trace->mails, survey->mail);
    trace->counts[side]++;
    trace->by_lists += survey->by_list && side == SIDE_LEGITIMATE;
    for (unsigned i = 0; i < trace->sender_count; i++)
        is_new_sender &= trace->senders[i] != survey->sender;
    if (is_new_sender)
        trace->senders[trace->sender_count++] = survey->sender;
}

/* A score counts by its whole part. */
static void note_field(struct survey *survey, const struct field *field)
{
    static const char gaps[] = " \t\r\n,;:=/|()[]<>\"";
    struct span rest = field->value;

    note(survey, CLUE_FIELD, field->name, span_of(""));
    for (int i = 0; i < MOST_WORDS && rest.len > 0; i++) {
        span_take(&rest, span_count_in(rest, gaps));

        struct span word = span_take(&rest, span_count_until(rest, gaps));

        note(survey, CLUE_FIELD, field->name, span_head(word, span_index(word, '.')));
    }
}

static void note_tags(struct survey *survey, struct span value)
{
    g_autofree char *subject = header_decode(span_head(value, (size_t)4 * MOST_BYTES));
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;

    for (g_regex_match(survey->tags, subject, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        if (g_match_info_fetch_pos(match, 0, &start, &end))
            note(survey, CLUE_TAG, span_between(subject + start, subject + end), span_of(""));
}

static void note_host(struct survey *survey, struct span host)
{
    if (!host_is_within(host, survey->scope->settings->domain))
        note(survey, CLUE_COLLECTOR, host, span_of(""));
}

/* Their domains need no dot: a corpus may have put one such as "pot" in place of its own. */
static void note_recipients(struct survey *survey, struct span list)
{
    struct span address;

    for (int i = 0; i < MOST_WORDS && address_next(&list, &address); i++)
        note_host(survey, address_domain(address));
}

/* The host that wrote a Received field. */
static struct span writer_of(struct span hop)
{
    static const char white[] = " \t\r\n;";

    for (bool is_next = false; hop.len > 0; span_take(&hop, span_count_in(hop, white))) {
        struct span word = span_take(&hop, span_count_until(hop, white));

        if (is_next)
            return word;
        is_next = span_is(word, "by");
    }
    return hop;
}

/* A list writes at and below its own hop, which is the first that the copy keeps. */
static void note_copy(struct survey *survey, struct span header, bool is_of_list)
{
    static const char *const recipients_fields[] = { "To", "Cc", "Bcc", "Delivered-To", NULL };
    struct span from = header_find(header, "From"), address = { 0 };
    struct span writer = writer_of(header_find(header, "Received"));
    bool is_past_hop = !header_find(header, "Received").data;

    address_next(&from, &address);
    survey->sender = span_hash(0, address_domain(address));
    survey->noted = 0;
    survey->by_list = is_of_list;
    if (span_has(writer, '.'))
        note_host(survey, writer);
    note_tags(survey, header_find(header, "Subject"));
    for (struct field field; header_next(&header, &field);) {
        is_past_hop |= span_is(field.name, "Received");
        survey->by_list = is_of_list && is_past_hop;
        if (span_listed(field.name, recipients_fields))
            note_recipients(survey, field.value);
        else if (!span_listed(field.name, authors_fields))
            note_field(survey, &field);
    }
}

static void read_copy(struct survey *survey, mail_id mail, plan_source *plan_of)
{
    const scope_t *scope = survey->scope;
    struct copy_plan *plan = plan_of(scope, mail);

    if (!plan)
        return;

    g_autoptr(GBytes) stored =
        copy_is_unwrapped(plan) ? mail_content(scope->txn, mail) : mail_header(scope->txn, mail);
    g_autoptr(GBytes) copy = copy_apply(plan, span_of_bytes(stored));
    struct span original = span_of_bytes(stored);

    survey->mail = mail;
    survey->all[side_of(&scope->mails[mail])]++;
    mail_set_put(survey->tried, mail, true);
    note_copy(survey, header_within_limit(span_of_bytes(copy)),
              header_find(original, "List-Id").data || header_find(original, "List-Post").data ||
                  header_find(original, "Mailing-List").data);
    copy_plan_free(plan);
}

/* Evenly spread over each side. Damage is for store verify to report. */
static void read_sample(struct survey *survey, const uint64_t *mails, plan_source *plan_of)
{
    const scope_t *scope = survey->scope;
    uint64_t total[SIDE_COUNT] = { 0 }, due[SIDE_COUNT] = { 0 };

    for (mail_id mail = 0; mail_set_next(scope, mails, &mail);)
        total[side_of(&scope->mails[mail])]++;
    for (mail_id mail = 0; MIN(total[0], total[1]) > 0 && mail_set_next(scope, mails, &mail);) {
        enum side side = side_of(&scope->mails[mail]);

        if ((due[side] += SAMPLE) < total[side])
            continue;
        due[side] %= total[side];
        read_copy(survey, mail, plan_of);
        g_free(txn_take_damage(scope->txn));
    }
}

/* 1 for spam, -1 for legitimate mail, and 0 if it says nothing. */
static int leaning_of(const struct survey *survey, const struct trace *trace)
{
    if (trace->sender_count < LEAST_SENDERS)
        return 0;
    if (fool_evidence(trace->counts, survey->all, SIDE_SPAM) >= LEAST_EVIDENCE)
        return 1;
    return -(fool_evidence(trace->counts, survey->all, SIDE_LEGITIMATE) >= LEAST_EVIDENCE &&
             (double)(trace->counts[SIDE_LEGITIMATE] - trace->by_lists) >=
                 LEAST_SHARE_OF_LEGITIMATE * (double)survey->all[SIDE_LEGITIMATE]);
}

static struct fool *fool_for(GPtrArray *fools, const struct survey *survey,
                             const struct trace *trace)
{
    g_autofree char *name = text_printable(span_of(trace->name));

    for (guint i = 0; i < fools->len; i++) {
        struct fool *fool = fools->pdata[i];

        if (fool->clue == trace->clue && g_ascii_strcasecmp(fool->name, name) == 0)
            return fool;
    }

    struct fool *fool = fool_new(survey->scope, trace->clue, survey->tried);

    fool->name = g_steal_pointer(&name);
    g_ptr_array_add(fools, fool);
    return fool;
}

/* Where a field's words disagree, that for spam wins. */
static void take_side(struct fool *fool, const struct trace *trace, enum side side)
{
    for (guint i = 0; i < trace->mails->len; i++) {
        mail_id mail = g_array_index(trace->mails, mail_id, i);

        mail_set_put(fool->takes[side], mail, true);
        if (mail_set_has(fool->takes[SIDE_SPAM], mail))
            mail_set_drop(fool->takes[SIDE_LEGITIMATE], mail);
    }
}

void fools_of_headers(GPtrArray *fools, const scope_t *scope, const uint64_t *mails,
                      plan_source *plan_of)
{
    g_autoptr(GRegex) tags = g_regex_new(TAG_PATTERN, 0, 0, NULL);
    g_autoptr(GHashTable) by_hash =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(trace_free);
    g_autofree uint64_t *tried = mail_set_new(scope);
    struct survey survey = { scope, tags, by_hash, traces, .tried = tried };

    read_sample(&survey, mails, plan_of);
    for (guint i = 0; i < traces->len; i++) {
        int leaning = leaning_of(&survey, traces->pdata[i]);

        if (leaning != 0)
            take_side(fool_for(fools, &survey, traces->pdata[i]), traces->pdata[i],
                      leaning > 0 ? SIDE_SPAM : SIDE_LEGITIMATE);
    }
}
