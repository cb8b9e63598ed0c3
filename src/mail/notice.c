/* notice.c - tells a failure notice from other notices, and from spam wrapped in a report. */
#include "mail/returned.h"

#include "mail/header.h"
#include "mail/mime.h"
#include "mail/scan.h"

enum {
    EXPLANATION_MAX_BYTES = 2000
};

/* What the mail says itself. An attached mail may be a notice too, and is not read. */
struct findings {
    struct span from;
    bool past_header;
    bool failed, other_action;
    bool has_mail, is_wrapper;
    GString *explanation;
};

/* RFC 3464 has an Action and a Status for each recipient. Where the first is none of its five
 * words, the second decides. Failing that too, the prose does. */
static void read_actions(struct findings *findings, struct span status)
{
    static const char *const others[] = { "delayed*", "delivered*", "relayed*", "expanded*", NULL };
    bool has_odd_action = false, has_other = false, is_permanent = false, is_other_class = false;

    while (status.len > 0) {
        struct span line = span_take_line(&status);

        if (span_skip(&line, "Status:")) {
            is_permanent |= span_starts(span_trim(line), "5");
            is_other_class |= char_in(span_at(span_trim(line), 0), "24");
        } else if (span_skip(&line, "Action:")) {
            bool is_other = span_listed(span_trim(line), others);

            findings->failed |= span_starts(span_trim(line), "fail");
            has_other |= is_other;
            has_odd_action |= !is_other;
        }
    }
    findings->failed |= is_permanent && (has_odd_action || !has_other);
    findings->other_action |= has_other || is_other_class;
}

static bool read_part(const struct mime_part *part, void *context)
{
    struct findings *findings = context;
    g_autoptr(GString) buffer = g_string_new(NULL);

    if (part->opens_mail && findings->past_header) {
        g_autofree char *inner = header_unfold(header_find(part->header, "From"));
        g_autofree char *outer = header_unfold(findings->from);

        /* A wrapper goes on in the name of the mail in it, which may be a bounce or pose as one. */
        findings->is_wrapper = g_str_equal(inner, outer);
        findings->has_mail = true;
        return false;
    }
    findings->past_header = true;
    if (part->kind == MIME_OTHER && span_starts(part->type, "application/")) {
        struct span file = transfer_decode(part->transfer, part->body, buffer);

        findings->has_mail |= header_find(file, "Received").data && header_body(file).len > 0;
    } else if (span_ends(part->type, "delivery-status")) {
        read_actions(findings, transfer_decode(part->transfer, part->body, buffer));
    } else if (!findings->explanation && (part->kind == MIME_TEXT || part->kind == MIME_HTML)) {
        findings->explanation = mime_text(part);
    }
    return true;
}

static bool says_any(struct span text, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (span_contains(text, *phrases))
            return true;
    return false;
}

/* A subject often ends with that of the mail, which must not be taken for the notice's words. */
static struct span own_words(struct span subject)
{
    struct span rest = subject;

    if (span_skip(&rest, "Warning:") || span_skip(&rest, "Returned mail:"))
        return subject;
    return span_head(subject, span_index(subject, ':'));
}

/* Up to where the mail is quoted. */
static struct span own_explanation(const GString *explanation)
{
    struct span text = explanation ? span_of_string(explanation) : span_of("");

    text = span_head(text, EXPLANATION_MAX_BYTES);
    return span_head(text, span_find(text, "Received:"));
}

static bool is_from_mail_system(struct span mail, const char *sender)
{
    static const char *const daemons[] = { "mailer-daemon", "mailer_daemon", "postmaster",
                                           "mail delivery", NULL };

    return (sender && !*sender) || says_any(span_of(sender), daemons) ||
           says_any(header_find(mail, "From"), daemons);
}

static bool is_automatic_reply(struct span mail)
{
    return span_starts(header_find(mail, "Auto-Submitted"), "auto-replied") ||
           span_contains(header_find(mail, "Content-Type"), "disposition-notification");
}

/* qmail, Exim, older Exchange, Lotus and many appliances write notices in prose alone. */
static enum notice notice_by_words(struct span mail, struct span subject, struct span explanation)
{
    static const char *const delays[] = { "delay",
                                          "warning only",
                                          "warning: message",
                                          "still undeliver",
                                          "not yet been",
                                          "will retry",
                                          "will be retried",
                                          "keep trying",
                                          "continue to try",
                                          "could not send message for past",
                                          NULL };
    static const char *const failures[] = {
        "undeliver",     "failure",          "failed",           "returned mail",
        "not delivered", "not be delivered", "wasn't delivered", "able to deliver",
        "rejected",      "blocked",          "refused",          "permanent error",
        "non-delivery",  "nondeliver",       "n't be delivered", NULL,
    };
    static const char *const successes[] = { "success", "(relay)", "delivery receipt", NULL };

    if (says_any(subject, delays))
        return NOTICE_OTHER;
    if (header_find(mail, "X-Failed-Recipients").data || says_any(subject, failures))
        return NOTICE_FAILURE;
    if (says_any(subject, successes) || says_any(explanation, delays))
        return NOTICE_OTHER;
    if (says_any(explanation, failures))
        return NOTICE_FAILURE;
    /* In any language, a mail server that writes back and promises nothing has not delivered. */
    return is_automatic_reply(mail) ? NOTICE_OTHER : NOTICE_HELD;
}

enum notice returned_notice(struct span mail, const char *sender)
{
    struct findings findings = { .from = header_find(mail, "From") };

    mime_walk_all(mail, &(struct mime_budget){ 0 }, read_part, &findings);

    static const char *const quarantines[] = { "quarant", "cuarent",  "kwarant", "karant",
                                               " held",   "withheld", "blocked", NULL };
    g_autoptr(GString) explanation = findings.explanation;
    g_autofree char *decoded =
        header_decode(span_head(header_find(mail, "Subject"), EXPLANATION_MAX_BYTES));
    struct span subject = own_words(span_of(decoded)), words = own_explanation(explanation);

    if (findings.failed || findings.other_action)
        return findings.failed ? NOTICE_FAILURE : NOTICE_OTHER;
    if (findings.is_wrapper)
        return NOTICE_NONE;
    if (is_from_mail_system(mail, sender))
        return notice_by_words(mail, subject, words);
    if (says_any(subject, quarantines) || says_any(words, quarantines))
        return NOTICE_HELD;
    if (is_automatic_reply(mail))
        return NOTICE_OTHER;
    return findings.has_mail ? NOTICE_NONE : NOTICE_HELD;
}
