/* copy_plan.c - decides what to change in a mail, and its new envelope. */
#include "mail/copy/copy.h"

#include "mail/address.h"
#include "mail/copy/additions.h"
#include "mail/copy/steps.h"
#include "mail/encoding.h"
#include "mail/header.h"
#include "mail/received.h"
#include "mail/scan.h"
#include "mail/spam_report.h"
#include "mail/traits.h"

#include <inttypes.h>

enum {
    PLAIN_SUBJECT_BYTES = 900 /* a longer one must be folded */
};

/* Filters hold it against a mail if its envelope's recipient is not in To or Cc. The envelope must
 * change, so the header follows, in the first way that leaves every DKIM signature valid. */
struct readdressing {
    struct span in_hops;   /* the recipient, if it may be replaced after "for" in Received fields */
    struct span original;  /* the recipient, as the header names it */
    bool by_domain;        /* original is only of the same domain, as an alias such as all@ is */
    struct span replaced;  /* the address in the header to replace, or empty */
    struct span cc;        /* or the value of a Cc field to add to */
    const char *new_field; /* or the name of a field to put on top */
};

static struct span find_address(struct span list, const char *wanted, bool whole)
{
    for (struct span address; address_next(&list, &address);)
        if (whole ? span_is(address, wanted) : span_is(address_domain(address), wanted))
            return address;
    return (struct span){ 0 };
}

/* recipient is the one that the mail had when it arrived. All but in_hops is empty if To and Cc
 * name neither it nor its domain. */
static struct readdressing readdressing_plan(struct span header, GHashTable *signs,
                                             struct span recipient)
{
    g_autofree char *address = span_dup(recipient), *domain = span_dup(address_domain(recipient));
    struct span to = header_find(header, "To"), cc = header_find(header, "Cc");
    struct span in_to = find_address(to, address, true);
    struct readdressing how = { .in_hops =
                                    is_signed(signs, span_of("Received")) ? span_of("") : recipient,
                                .original =
                                    in_to.len > 0 ? in_to : find_address(cc, address, true) };

    if (how.original.len == 0) {
        in_to = find_address(to, domain, false);
        how.original = in_to.len > 0 ? in_to : find_address(cc, domain, false);
        how.by_domain = true;
    }
    if (how.original.len == 0)
        return how;
    if (!how.by_domain && !is_signed(signs, span_of(in_to.len > 0 ? "To" : "Cc")))
        how.replaced = how.original;
    else if (is_signed(signs, span_of("Cc")))
        how.new_field =
            "Delivered-To"; /* as a mail server does that passes a mail on to an alias */
    else if (cc.data)
        how.cc = cc;
    else
        how.new_field = "Cc";
    return how;
}

struct planner {
    const struct copy_input *input;
    const struct copy_options *options;
    struct copy_plan *plan;
    struct span mail;   /* the stored one, or the one that it wraps */
    struct span header; /* as header_within_limit gives it */
    struct span hop;    /* the Received field that the lab's replaces, or empty */
    char *recipient;    /* the stored one */
    GHashTable *signs;  /* the names of the signed fields */
    bool was_received;  /* by a server before the lab */
    struct readdressing readdressing;
    struct edits edits;
    uint64_t mail_hash;
    struct hider *hider; /* NULL if nothing is hidden */

    /* Hops that start before these points are the collector's, and the list's. */
    const char *collector_end, *list_end;
    bool unlisting;
    struct list_traces list;
};

/* A mail gets the same hash with LF and with CRLF. */
static uint64_t hash_mail(struct span mail, uint64_t seed)
{
    struct span id = header_find(mail, "Message-ID");
    uint64_t hash = seed;

    if (id.len > 0)
        mail = header_section(mail);
    while (mail.len > 0)
        hash = span_hash(hash, span_trim(span_take_line(&mail)));
    return hash;
}

/* The last hop that names a client; empty, at the start of the mail, if there is none. */
static struct span last_named_hop(struct span mail)
{
    struct span last = span_head(mail, 0);

    for (struct hop hop; received_next(&mail, &hop);)
        if (hop.client.ip.version || hop.is_inner)
            last = hop.field.whole;
    return last;
}

static bool hop_is_by_tls(struct span field)
{
    struct hop hop;

    return received_next(&field, &hop) && hop.by_tls;
}

/* The hop that names the sending IP is dropped too: the lab's own Received field replaces it. */
static void trace_origin(struct planner *planner)
{
    const struct origin *client = planner->input->client;
    const GArray *trusted = planner->options->trusted;
    struct origin *origin = &planner->plan->origin;
    struct span mail = planner->header;
    struct span hop = span_head(mail, 0);

    if (client && !relay_is_trusted(&client->ip, trusted))
        *origin = *client;
    else
        hop = received_origin(mail, trusted, origin);
    if (client && !origin->ip.version)
        *origin = *client;
    planner->hop = hop.data ? hop : last_named_hop(mail);
    planner->collector_end = span_end(planner->hop);
    planner->was_received =
        client ? planner->hop.len > 0 : header_find(mail, "Received").data != NULL;
    if (planner->unlisting && hop.data)
        planner->hop = list_author_hop(mail, hop, trusted, origin);
    planner->list_end = span_end(planner->hop);
    planner->plan->by_tls = hop_is_by_tls(planner->hop);
    if (client || planner->options->renew_date)
        return;
    planner->plan->arrived = mail_arrival(planner->hop);
    if (planner->plan->arrived == 0)
        planner->plan->arrived = mail_arrival(mail);
}

static bool is_hidden(const struct planner *planner, const char *text)
{
    g_autoptr(GString) scratch = g_string_new(NULL);

    return planner->hider && hider_replace(planner->hider, span_of(text), scratch);
}

static char *with_names_hidden(const struct planner *planner, const char *text)
{
    GString *out = g_string_new(NULL);

    if (planner->hider)
        hider_replace(planner->hider, span_of(text), out);
    else
        g_string_append(out, text);
    return g_string_free(out, FALSE);
}

static void hide_between(struct planner *planner, const char *start, const char *end)
{
    if (planner->hider)
        hide_in_field(planner->hider, span_between(start, end), &planner->edits);
}

static void hide_in_name(const struct planner *planner, char name[HOST_NAME_SIZE])
{
    g_autofree char *hidden = with_names_hidden(planner, name);

    g_strlcpy(name, hidden, HOST_NAME_SIZE);
}

static void learn_traps(const struct planner *planner, const char *recipient)
{
    static const char *const names[] = { "To", "Cc", "Delivered-To", "X-Original-To" };

    hider_learn(planner->hider, span_of(recipient));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        hider_learn(planner->hider, header_find(planner->header, names[i]));
}

/* Prefers the hop's recipient, which the collector's aliases have not yet rewritten. */
static void plan_recipient(struct planner *planner, const char *recipient)
{
    struct span at_hop = received_recipient(planner->hop);
    struct readdressing readdressing = readdressing_plan(
        planner->header, planner->signs, at_hop.len > 0 ? at_hop : span_of(recipient));
    struct span to = header_find(planner->header, "To"), first;

    /* Where no client was recorded, nor was its envelope, which must then not contradict To. */
    if (readdressing.original.len == 0 && !planner->plan->origin.ip.version &&
        address_next(&to, &first))
        readdressing = readdressing_plan(planner->header, planner->signs, first);

    g_autofree char *address = span_dup(readdressing.original);

    /* The hider gives a trap the same stand-in wherever it stands. */
    if (is_hidden(planner, address))
        recipient = readdressing.by_domain ? recipient : address;
    else if (!is_hidden(planner, recipient) &&
             span_is(address_domain(span_of(recipient)), planner->options->domain))
        planner->plan->recipient = g_strdup(recipient);
    else
        planner->readdressing = readdressing;
    if (!planner->plan->recipient)
        planner->plan->recipient =
            lab_address_for(planner->options, planner->mail_hash, span_of(recipient));
}

/* Prefers the hop's sender, which the collector's forwarders have not yet rewritten. */
static char *original_sender(const struct planner *planner)
{
    const struct copy_input *input = planner->input;
    struct span at_hop = received_sender(planner->hop);

    if (planner->unlisting)
        return address_in_field(planner->header, "From");
    if (!input->client && at_hop.len > 0)
        return span_dup(at_hop);
    return input->sender ? g_strdup(input->sender) : mail_default_sender(planner->header);
}

static void plan_envelope(struct planner *planner)
{
    const struct copy_input *input = planner->input;
    struct copy_plan *plan = planner->plan;
    struct span mail = planner->header;
    g_autofree char *sender = original_sender(planner);
    char *recipient = planner->recipient =
        input->recipient ? g_strdup(input->recipient) : mail_default_recipient(mail);

    if (planner->hider)
        learn_traps(planner, recipient);
    plan->sender = with_names_hidden(planner, sender ? sender : "");
    plan_recipient(planner, recipient);
    /* Spam often greets with the name of the host that it is talking to. */
    hide_in_name(planner, plan->origin.helo);
    hide_in_name(planner, plan->origin.rdns);
    stand_in_for_names(plan);
}

static bool must_drop(const struct planner *planner, const struct field *field,
                      enum copy_reason *reason)
{
    static const char *const traces[] = { "Received", "X-Received", "ARC-*", "X-Google-Smtp-Source",
                                          NULL };
    bool is_trace = span_listed(field->name, traces);

    if (span_is(field->name, FIELD_MAILBOX_LINE))
        *reason = COPY_MAILBOX_LINE;
    else if (span_is(field->name, FIELD_STRAY_LINE))
        *reason = COPY_STRAY_LINE;
    else if (is_trace && field->whole.data < planner->collector_end)
        *reason = COPY_COLLECTOR_HOP;
    else if (field_is_leftover(field->name, planner->options))
        *reason = COPY_DROPPED_FIELD;
    else if (planner->unlisting && (list_wrote_field(&planner->list, field) ||
                                    (is_trace && field->whole.data < planner->list_end)))
        *reason = COPY_UNLISTED;
    else
        return planner->was_received && field_is_addition(field->name, planner->options, reason) &&
               !is_signed(planner->signs, field->name);
    return true;
}

/* Returns the untouched rest of the subject. */
static struct span drop_plain_tags(struct planner *planner, struct span subject)
{
    enum copy_reason reason;

    for (;;) {
        struct span tag =
            subject_next_leftover(subject, planner->was_received, planner->options, &reason);

        /* A tag that comes before it may be the list's, which must not be passed. */
        if (tag.len == 0 || (tag.data > subject.data && planner->unlisting &&
                             list_subject_tag(subject).data == subject.data))
            return subject;
        hide_between(planner, subject.data, tag.data);
        edits_add(&planner->edits, tag, span_of(""), reason);
        subject = span_between(span_end(tag), span_end(subject));
    }
}

/* A tag within encoded words cannot be cut out, so the subject is written anew. */
static bool drop_encoded_tags(struct planner *planner, struct span subject)
{
    if (subject.len > SUBJECT_TAGS_BYTES || !header_find_encoded(subject, &(struct span){ 0 }))
        return false;

    g_autofree char *decoded = header_decode(subject);
    g_autoptr(GString) text = g_string_new(g_strchug(decoded));
    enum copy_reason reason = COPY_DROPPED_FIELD, next;
    struct span tag;

    while ((tag = subject_next_leftover(span_of_string(text), planner->was_received,
                                        planner->options, &next))
               .len > 0) {
        g_string_erase(text, tag.data - text->str, (gssize)tag.len);
        reason = next;
    }
    if (g_str_equal(text->str, decoded))
        return false;

    g_autofree char *hidden = with_names_hidden(planner, text->str);
    g_autofree char *valid = g_utf8_make_valid(hidden, -1);

    /* Text in ASCII stays plain, since filters charge for needless encoding. */
    if (g_str_is_ascii(valid) && strlen(valid) <= PLAIN_SUBJECT_BYTES)
        g_string_assign(text, valid);
    else
        encoded_words_append(g_string_truncate(text, 0), span_of(valid), "UTF-8", "\r\n");
    edits_add(&planner->edits, subject, span_of_string(text), reason);
    return true;
}

/* Returns where the untouched rest of the subject starts. */
static const char *plan_subject(struct planner *planner, struct span subject)
{
    subject = drop_plain_tags(planner, subject);

    struct span tag = list_subject_tag(subject);

    if (planner->unlisting && tag.len > 0) {
        edits_add(&planner->edits, tag, span_of(""), COPY_UNLISTED);
        /* The list's own filter tags a mail before the list does. */
        subject = drop_plain_tags(planner, span_between(span_end(tag), span_end(subject)));
    }
    return drop_encoded_tags(planner, subject) ? span_end(subject) : subject.data;
}

static bool is_to_list(const struct planner *planner, const struct field *field)
{
    struct span value = field->value;
    struct span address;

    if (!planner->unlisting || !(span_is(field->name, "To") || span_is(field->name, "Cc")))
        return false;
    return address_next(&value, &address) &&
           span_hash(0, address) == span_hash(0, planner->list.address) &&
           !address_next(&value, &address);
}

/* The address that is put into To or Cc. */
static char *new_addressee(const struct planner *planner)
{
    const struct readdressing *how = &planner->readdressing;
    size_t user_len = how->original.len - address_domain(how->original).len;

    if (!how->by_domain)
        return g_strdup(planner->plan->recipient);
    return g_strdup_printf("%.*s%s", (int)user_len, how->original.data,
                           address_domain(span_of(planner->plan->recipient)).data);
}

/* Returns where the untouched rest of the field starts. */
static const char *plan_readdressing(struct planner *planner, const struct field *field)
{
    const struct readdressing *how = &planner->readdressing;
    bool adds = how->cc.data == field->value.data;
    struct span old = adds ? span_after(how->cc, how->cc.len) : how->replaced;

    if (!adds &&
        (old.len == 0 || old.data < field->whole.data || old.data >= span_end(field->whole)))
        return field->whole.data;

    g_autofree char *addressee = new_addressee(planner);
    g_autofree char *text = g_strconcat(!adds             ? ""
                                        : how->cc.len > 0 ? ",\r\n "
                                                          : " ",
                                        addressee, NULL);

    hide_between(planner, field->whole.data, old.data);
    edits_add(&planner->edits, old, span_of(text), COPY_RECIPIENT);
    return span_end(old);
}

/* A hop that named the real recipient would make the copy look forwarded. Returns where the
 * untouched rest of the field starts. */
static const char *plan_hop(struct planner *planner, const struct field *field)
{
    struct span named = received_recipient(field->value);
    g_autofree char *address = span_dup(named);

    if (named.len == 0 || !span_is(planner->readdressing.in_hops, address) ||
        is_hidden(planner, address))
        return field->whole.data;
    hide_between(planner, field->whole.data, named.data);
    edits_add(&planner->edits, named, span_of(planner->plan->recipient), COPY_RECIPIENT);
    return span_end(named);
}

static void plan_field(struct planner *planner, const struct field *field)
{
    struct edits *edits = &planner->edits;
    enum copy_reason reason;

    if (must_drop(planner, field, &reason)) {
        edits_add(edits, field->whole, span_of(""), reason);
    } else if (planner->options->renew_date && span_is(field->name, "Date")) {
        g_autofree char *date = time_format_rfc5322(planner->input->now);

        edits_add(edits, field->value, span_of(date), COPY_RENEWED_DATE);
    } else if (is_to_list(planner, field)) {
        edits_add(edits, field->value, span_of(planner->plan->recipient), COPY_UNLISTED);
    } else if (span_is(field->name, "Received")) {
        hide_between(planner, plan_hop(planner, field), span_end(field->whole));
    } else {
        hide_between(planner,
                     span_is(field->name, "Subject") ? plan_subject(planner, field->value)
                                                     : plan_readdressing(planner, field),
                     span_end(field->whole));
    }
}

static void plan_missing_fields(struct planner *planner)
{
    g_autoptr(GString) fields = g_string_new(NULL);
    bool completes =
        planner->options->completes && !planner->input->client && !planner->was_received;

    if (completes)
        stand_in_for_fields(planner->plan, planner->header, planner->input->now, planner->mail_hash,
                            fields);
    else if (!header_find(planner->header, "Message-ID").data)
        g_string_printf(fields, "Message-ID: <%016" PRIx64 "@%s>\r\n", planner->mail_hash,
                        planner->options->domain);
    if (fields->len == 0)
        return;
    /* In a mail without a header, the first line must not pass for part of this one. */
    if (header_section(planner->mail).len == 0)
        g_string_append(fields, "\r\n");
    edits_add(&planner->edits, span_head(planner->header, 0), span_of_string(fields),
              completes ? COPY_STAND_IN : COPY_MESSAGE_ID);
}

static void plan_new_fields(struct planner *planner)
{
    plan_missing_fields(planner);
    note_age(planner->plan, planner->header);
    if (planner->readdressing.new_field) {
        const struct readdressing *how = &planner->readdressing;
        g_autofree char *value =
            g_str_equal(how->new_field, "Cc") ? new_addressee(planner) : span_dup(how->original);
        g_autofree char *added = g_strdup_printf("%s: %s\r\n", how->new_field, value);

        edits_add(&planner->edits, span_head(planner->header, 0), span_of(added), COPY_RECIPIENT);
    }
}

static void plan_header(struct planner *planner)
{
    struct span mail = planner->header;

    if (!planner->options->only_hides)
        plan_new_fields(planner);
    for (struct field field; header_next(&mail, &field);)
        if (planner->options->only_hides)
            hide_between(planner, field.whole.data, span_end(field.whole));
        else
            plan_field(planner, &field);
    edits_flush(&planner->edits);
}

/* The footer is cut out of the text, which is then encoded again. */
static void plan_encoded_footer(struct planner *planner)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GString) hidden = g_string_new(NULL);
    struct span text = transfer_decode(TRANSFER_BASE64, planner->list.footer, buffer);

    text.len -= planner->list.encoded_footer_len;
    if (!planner->hider || !hider_replace(planner->hider, text, hidden))
        span_append(g_string_truncate(hidden, 0), text);
    base64_append(g_string_truncate(buffer, 0), span_of_string(hidden), "\r\n");
    edits_add(&planner->edits, planner->list.footer,
              span_of_string(g_string_append(buffer, "\r\n")), COPY_UNLISTED);
}

static void plan_body(struct planner *planner)
{
    struct span footer = planner->list.footer;
    struct span mail = planner->mail, stored = planner->edits.original;

    if (planner->hider)
        planner->plan->hiding_cut_short =
            !hide_in_body(planner->hider, span_head(mail, mail.len - footer.len),
                          span_end(header_section(planner->header)), &planner->edits);
    if (planner->list.encoded_footer_len > 0)
        plan_encoded_footer(planner);
    else if (footer.len > 0)
        edits_add(&planner->edits, footer, span_of(""), COPY_UNLISTED);
    if (span_end(mail) < span_end(stored))
        edits_add(&planner->edits, span_between(span_end(mail), span_end(stored)), span_of(""),
                  COPY_SPAM_REPORT);
    edits_flush(&planner->edits);
}

struct copy_plan *copy_plan_new(const struct copy_input *input, const struct copy_options *options)
{
    struct copy_plan *plan = g_new0(struct copy_plan, 1);
    struct span stored = input->stored.len > 0 ? input->stored : span_of("");
    struct span mail = spam_report_original(stored);
    struct span header = header_within_limit(mail);
    struct planner planner = { input,
                               options,
                               plan,
                               mail,
                               header,
                               .edits = { stored, .list = edit_list_new() },
                               .mail_hash = hash_mail(header, options->seed) };
    g_autoptr(GString) edited = g_string_sized_new(mail.len);

    plan->edits = planner.edits.list;
    if (mail.data > stored.data)
        edits_add(&planner.edits, span_between(stored.data, mail.data), span_of(""),
                  COPY_SPAM_REPORT);
    planner.hider = hider_new(options, planner.mail_hash);
    planner.signs = signed_names(header);
    planner.unlisting = options->unlist && list_traces_find(header, &planner.list);
    trace_origin(&planner);
    plan_envelope(&planner);
    plan_header(&planner);
    plan_body(&planner);
    hider_free(planner.hider);
    g_hash_table_unref(planner.signs);
    g_free(planner.recipient);
    edit_list_apply(plan->edits, stored, edited);
    plan->mended_ends = line_ends_mend(span_of_string(edited), NULL);
    return plan;
}
