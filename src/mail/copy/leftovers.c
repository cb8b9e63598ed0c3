/* leftovers.c - each of these would tell a filter the mail's label, or where it has been. */
#include "mail/copy/steps.h"

#include "base/text.h"
#include "mail/copy/additions.h"
#include "mail/scan.h"

// clang-format off
static const char *const leftovers[] = {
    /* Final delivery. */
    "Return-Path", "Delivered-To", "X-Delivered-To", "X-Original-To", "Envelope-To",
    "X-Envelope-To", "X-Envelope-From", "Delivery-Date", "X-Sieve", "X-Apparently-To",
    "X-Resolved-To", "X-Mail-From",
    /* Mailboxes and mail programs. */
    "Status", "X-Status", "X-Keywords", "X-Label", "X-UID", "X-UIDL", "X-IMAP", "X-IMAPbase",
    "Content-Length", "X-Mozilla-*", "X-Account-Key", "X-Evolution*", "X-Gmail-Labels",
    "X-GM-THRID", "X-Folder", "X-Apple-MoveToFolder", "X-Apple-Action", "Status-Mailbox",
    /* Earlier checks, and any filter that names its job. */
    "Authentication-Results*", "X-*Authentication-Results", "Received-SPF", "X-*Spam*", "X-*Junk*",
    "X-*Virus*", "X-*Phish*", "X-*MailScanner*", "X-Scanned-By", "X-Greylist*", "X-Quarantine-ID",
    "Spam*", "X-*Malware*", "X-*-Score", "X-*-Verdict", "DKIM-Filter", "DMARC-Filter", "DKIMCheck",
    /* Filters that do not. */
    "X-Amavis-*", "X-Bogosity", "X-CRM114-*", "X-Barracuda-*", "X-ASG-*", "X-Proofpoint-*",
    "X-Vade*", "X-VR-*", "X-CMAE-*", "X-CM-Analysis", "X-CNFS-Analysis", "X-Brightmail-Tracker",
    "X-TM-AS-*", "X-TMASE-*", "X-KLMS-*", "X-KSMG-*", "X-KSE-*", "X-CTCH-*", "X-Purgate*",
    "X-MagicMail-*", "X-CanIt-*", "X-Bayes-*", "X-PMX-*", "X-SASI-*", "X-FEAS-*", "X-SmartScreen*",
    "X-Mimecast-Bulk-Signature", "X-Mimecast-Impersonation-Protect", "X-Recommended-Action",
    "X-Authority-Analysis", "X-CM-Envelope", "IronPort-*", "X-IronPort-*", "X-IPAS-Result",
    "X-Talos-*", "X-Filter-ID", "X-Filter-Label", "X-StarScan-*", "X-MC-Relay", "X-Razor*",
    "X-Pyzor", "X-DCC-*", "X-BitDefender*", "X-EsetResult", "X-Sophos-*", "X-LASED-*",
    /* Mailbox providers. */
    "X-MS-Exchange-Organization-*", "X-MS-Exchange-CrossTenant-*", "X-MS-Exchange-Transport-*",
    "X-MS-Exchange-Processed-By-*", "X-MS-Exchange-EOPDirect", "X-MS-Office365-Filtering-*",
    "X-MS-PublicTrafficType", "X-MS-TrafficTypeDiagnostic", "X-MS-UserLastLogonTime", "X-EOP*",
    "X-MS-Exchange-CrossPremises-*", "X-MS-Exchange-SLBlob-*", "X-MS-Exchange-ATP*",
    "X-Incoming*Header*", "X-Message-Delivery*", "X-Message-Info", "X-SID-*", "X-Sender-IP",
    "X-Pm-*", "X-YahooFilteredBulk", "X-YMailISG", "X-ICL-*", "X-CLX-*", "X-UI-Filterresults",
    "UI-InboundReport", "X-ME-VS*", "X-Mras", "X-7FA49CB5", "X-Zoho-*Score",

    "Subject: [SPAM]", "Subject: [SPAM?]", "Subject: {Spam?}", "Subject: ***SPAM***",
    "Subject: *** SPAM ***", "Subject: *****SPAM*****", "Subject: **SPAM**",
    "Subject: {SPAM}", "Subject: [JUNK]", "Subject: [BULK]", "Subject: [PHISHING]",
    "Subject: [SUSPECTED SPAM]", "Subject: [POSSIBLE SPAM]", "Subject: [PROBABLE SPAM]",
    NULL,
};
// clang-format on

bool field_is_leftover(struct span name, const struct copy_options *options)
{
    return (span_listed(name, leftovers) || span_listed(name, options->drop)) &&
           !span_listed(name, options->keep);
}

static bool skip_tag(struct span *subject, const char *const *list, const char *const *keep)
{
    for (; list && *list; list++) {
        struct span tag = span_of(*list);

        if (!span_skip(&tag, SUBJECT_TAG) || (keep && words_find(keep, *list) >= 0))
            continue;
        span_take(&tag, span_count_in(tag, " "));
        if (tag.len > 0 && span_skip(subject, tag.data)) {
            span_take(subject, span_count_in(*subject, " \t"));
            return true;
        }
    }
    return false;
}

static bool was_found(const char *key, const struct copy_options *options, enum copy_reason *reason)
{
    if (options->on_junk && g_strv_contains(options->on_junk, key))
        *reason = COPY_ON_JUNK;
    else if (options->on_many && g_strv_contains(options->on_many, key))
        *reason = COPY_ON_MANY;
    else
        return false;
    return true;
}

bool field_is_addition(struct span name, const struct copy_options *options,
                       enum copy_reason *reason)
{
    g_autofree char *key = g_ascii_strdown(name.data, (gssize)name.len);

    return was_found(key, options, reason) && !span_listed(name, options->keep);
}

static bool tag_is_kept(const char *key, const char *const *keep)
{
    for (; keep && *keep; keep++) {
        struct span tag = span_of(*keep);

        if (!span_skip(&tag, SUBJECT_TAG))
            continue;
        tag = span_trim(tag);

        g_autofree char *kept = subject_take_tag(&tag);

        if (g_strcmp0(kept, key) == 0)
            return true;
    }
    return false;
}

struct span subject_next_leftover(struct span subject, bool was_received,
                                  const struct copy_options *options, enum copy_reason *reason)
{
    for (int i = 0; i < SUBJECT_TAGS_MAX; i++) {
        const char *start = subject.data;

        *reason = COPY_DROPPED_FIELD;
        if (skip_tag(&subject, leftovers, options->keep) ||
            skip_tag(&subject, options->drop, options->keep))
            return span_between(start, subject.data);

        g_autofree char *key = was_received ? subject_take_tag(&subject) : NULL;

        if (!key)
            break;
        if (was_found(key, options, reason) && !tag_is_kept(key, options->keep))
            return span_between(start, subject.data);
    }
    return (struct span){ 0 };
}
