/* probe_mail.c - the text and the origin of each probe. */
#include "relay/check/check.h"

#include "base/clock.h"

const char *const probe_words[] = { "harmless", "GTUBE", "spammy", NULL };

#define PLAIN_TEXT "MIME-Version: 1.0\nContent-Type: text/plain; charset=us-ascii\n\n"

/* Split, so that no filter takes this file for spam. */
#define GTUBE                                                                                      \
    "XJS*C4JDBQADN1.NSBN3*2IDNEN*"                                                                 \
    "GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"

/* The spammy mail has to be caught by its text and form alone: it names no real host. */
static const struct {
    const char *author, *rest;
} mails[] = {
    [PROBE_HARMLESS] = { "Robin Lee", "Subject: Notes from our meeting\n" PLAIN_TEXT "Hello,\n\n"
                                      "Thanks for your time this morning. I have written up the\n"
                                      "notes, and will bring a copy when we meet on Thursday.\n\n"
                                      "Robin\n" },
    [PROBE_GTUBE] = { "Robin Lee", "Subject: A test of the mail filter\n" PLAIN_TEXT
                                   "Filters agree to treat this line as unwanted:\n\n" GTUBE "\n" },
    [PROBE_SPAMMY] = { "\"CLAIMS DEPARTMENT!!!\"",
                       "Reply-To: <claims4821@prize.example>\n"
                       "Subject: $$$ URGENT!!! YOU HAVE WON $5,000,000 - CHEAP VIAGRA FREE!!!\n"
                       "X-Priority: 1\n"
                       "X-MSMail-Priority: High\n"
                       "X-Mailer: Microsoft Outlook Express 6.00.2600.0000\n"
                       "Content-Type: text/html\n\n"
                       "<body><font color=\"#ff0000\" size=\"7\">DEAR FRIEND, DEAR "
                       "WINNER!!!</font>\n"
                       "<p>You have won FIVE MILLION US DOLLARS (US$5,000,000.00) in our lottery.\n"
                       "This transaction is 100% risk free and strictly confidential. As next of\n"
                       "kin and beneficiary, send your full name, bank account and the transfer\n"
                       "fee by Western Union. Your urgent reply is needed.\n"
                       "<p>Buy cheap V1AGRA, Viagra, Cialis and Xanax at our online pharmacy, no\n"
                       "prescription needed! Replica Rolex watches! 100% GUARANTEED or money "
                       "back!\n"
                       "<p><a "
                       "href=\"http://203.0.113.66/claim.php\">https://www.bank.example/</a>\n"
                       "CLICK HERE NOW!!! This is not spam.</body>\n" },
};

GBytes *probe_mail(enum probe_kind kind, const char *sender, const char *recipient,
                   const char *token)
{
    g_autofree char *date = time_format_rfc5322(wall_now());
    GString *mail = g_string_new(NULL);

    g_string_printf(mail, "From: %s <%s>\nTo: <%s>\nDate: %s\nMessage-ID: <%s%s>\n%s",
                    mails[kind].author, sender, recipient, date, token, strrchr(sender, '@'),
                    mails[kind].rest);
    g_string_replace(mail, "\n", "\r\n", 0);
    return g_string_free_to_bytes(mail);
}

struct origin probe_origin(enum probe_kind kind, const char *hostname)
{
    struct origin origin = { .ip = { 4, { 203, 0, 113, 66 } }, .helo = "user-pc" };

    if (kind != PROBE_SPAMMY) {
        origin.ip = (struct ip){ 4, { 192, 0, 2, 25 } };
        g_strlcpy(origin.helo, hostname, sizeof origin.helo);
        g_strlcpy(origin.rdns, hostname, sizeof origin.rdns);
    }
    return origin;
}
